//! The loops that run a kernel over a block of rows.

use fearless_simd::{Level, dispatch};

use super::lane::{Arguments, Lane};
use super::vector::STRETCH;
use super::{Kernel, Purity, Rows, Vector};
use crate::value::{Fault, Scratch};

/// The rows that a kernel is to run on, and where it reports those that fail.
pub(crate) struct Block<'a, 'run> {
    pub(crate) len: usize,
    pub(crate) active: &'run Rows,
    pub(crate) scratch: &'a Scratch,
    pub(crate) faults: &'run mut Vec<(usize, Fault)>,
}

/// A kernel's results, while they are being computed.
pub(super) struct Results<'a, R: Lane> {
    lanes: &'a mut [R::Of<'a>],
    /// The rows that have a result, or are to get one.
    rows: Rows,
    /// Those that have not got it yet.
    pending: Rows,
}

impl<'a> Block<'a, '_> {
    /// Room for the active rows in which no argument is a NULL that makes the result NULL.
    #[inline(never)]
    pub(super) fn start<R: Lane>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
    ) -> Results<'a, R> {
        let strict = arguments.iter().enumerate().filter(|&(at, _)| !kernel.accepts_null(at));
        let rows = strict.fold(*self.active, |rows, (_, argument)| rows & argument.present);
        let lanes = self.scratch.arena().alloc_slice_fill_copy(self.len, R::Of::default());
        Results { lanes, rows, pending: rows }
    }

    /// If most rows are pending, computes all in a plain loop, which the compiler can vectorize.
    /// Those that fail stay pending, as do those after the last whole stretch.
    #[inline]
    pub(super) fn compute_every_row<A: Arguments, R: Lane>(
        &self,
        kernel: &Kernel,
        results: &mut Results<'a, R>,
        columns: A::Columns<'a>,
        body: &impl Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>,
    ) {
        if kernel.purity() == Purity::Volatile || results.pending.count() < self.len / 2 {
            return;
        }
        let (scratch, stretches) = (self.scratch, results.lanes.as_chunks_mut::<STRETCH>().0);
        let mut left = Rows::ALL - Rows::first(stretches.len() * STRETCH);
        dispatch!(Level::new(), _ => {
            for (at, lanes) in stretches.iter_mut().enumerate() {
                let (columns, mut failed, mut any) = (A::stretch(columns, at * STRETCH), [false; STRETCH], false);
                for row in 0..STRETCH {
                    let computed = body(scratch, A::at(columns, row));
                    failed[row] = computed.is_err();
                    any |= computed.is_err();
                    lanes[row] = computed.unwrap_or_default();
                }
                if any {
                    left.set_from(at * STRETCH, &failed);
                }
            }
        });
        results.pending = results.pending & left;
    }

    #[inline]
    pub(super) fn compute_pending<R: Lane>(
        &mut self,
        kernel: &Kernel,
        mut results: Results<'a, R>,
        mut compute: impl FnMut(usize) -> Result<R::Of<'a>, Fault>,
    ) -> Vector<'a> {
        results.pending.for_each(|row| match compute(row) {
            Ok(result) => results.lanes[row] = result,
            Err(fault) => self.fail(kernel, row, fault, &mut results.rows),
        });
        self.finish::<R>(kernel, results)
    }

    #[cold]
    fn fail(&mut self, kernel: &Kernel, row: usize, fault: Fault, computed: &mut Rows) {
        computed.remove(row);
        if !kernel.forgives(&fault) {
            self.faults.push((row, fault));
        }
    }

    #[inline(never)]
    fn finish<R: Lane>(&self, kernel: &Kernel, results: Results<'a, R>) -> Vector<'a> {
        let Results { lanes, rows: mut present, .. } = results;
        if R::HOLDS_NULL {
            let flags = lanes.iter().map(|&lane| !R::into_value(lane, 0).is_null());
            present = present & Rows::from_flags(self.scratch.arena().alloc_slice_fill_iter(flags));
        }
        Vector { present, lanes: R::into_lanes(lanes, kernel.scale(), self.scratch) }
    }
}
