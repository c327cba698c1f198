//! The loops that run a kernel over a block of rows.

use fearless_simd::{Level, dispatch};

use super::arguments::Arguments;
use super::lane::Lane;
use super::nullable::{STRETCH, Vector};
use super::rows::Rows;
use crate::value::{Fault, Scratch};

/// The rows that a kernel is to run on, and where it reports those that fail.
pub(crate) struct BlockCall<'a, 'run> {
    pub(crate) len: usize,
    pub(crate) active: &'run Rows,
    pub(crate) scratch: &'a Scratch,
    pub(crate) faults: &'run mut Vec<(usize, Fault)>,
}

/// What the loops must know about a kernel besides its body.
#[derive(Clone, Copy)]
pub(crate) struct CallRules {
    /// A bit for each argument that may be NULL; the last bit also stands for all after it.
    pub(crate) accepted_nulls: u32,
    /// Whether the body must run exactly once for each active row.
    pub(crate) is_volatile: bool,
    pub(crate) null_on_fault: bool,
    /// The scale of the result, if it is a decimal.
    pub(crate) scale: u8,
}

/// A kernel's results, while they are being computed.
pub(crate) struct Results<'a, R: Lane> {
    lanes: &'a mut [R::Of<'a>],
    /// The rows that have a result, or are to get one.
    rows: Rows,
    /// Those that have not got it yet.
    pending: Rows,
}

impl<'a> BlockCall<'a, '_> {
    /// Room for the active rows in which no argument is a NULL that makes the result NULL.
    #[inline(never)]
    pub(crate) fn start<R: Lane>(
        &self,
        rules: CallRules,
        arguments: &[Vector<'a>],
    ) -> Results<'a, R> {
        let strict = arguments
            .iter()
            .enumerate()
            .filter(|&(at, _)| (rules.accepted_nulls >> at.min(31)) & 1 == 0);
        let rows = strict.fold(*self.active, |rows, (_, argument)| rows & argument.present);
        let lanes = self.scratch.arena().alloc_slice_fill_copy(self.len, R::Of::default());
        Results { lanes, rows, pending: rows }
    }

    /// If most rows are pending, computes all in a plain loop, which the compiler can vectorize.
    /// Those that fail stay pending, as do those after the last whole stretch.
    #[inline]
    pub(crate) fn compute_every_row<A: Arguments, R: Lane>(
        &self,
        rules: CallRules,
        results: &mut Results<'a, R>,
        columns: A::Columns<'a>,
        body: &impl Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>,
    ) {
        if rules.is_volatile || results.pending.count() < self.len / 2 {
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
    pub(crate) fn compute_pending<R: Lane>(
        &mut self,
        rules: CallRules,
        mut results: Results<'a, R>,
        mut compute: impl FnMut(usize) -> Result<R::Of<'a>, Fault>,
    ) -> Vector<'a> {
        results.pending.for_each(|row| match compute(row) {
            Ok(result) => results.lanes[row] = result,
            Err(fault) => self.fail(rules, row, fault, &mut results.rows),
        });
        self.finish::<R>(rules, results)
    }

    #[cold]
    fn fail(&mut self, rules: CallRules, row: usize, fault: Fault, computed: &mut Rows) {
        computed.remove(row);
        if !rules.null_on_fault || fault.is_limit() {
            self.faults.push((row, fault));
        }
    }

    #[inline(never)]
    fn finish<R: Lane>(&self, rules: CallRules, results: Results<'a, R>) -> Vector<'a> {
        let Results { lanes, rows: mut present, .. } = results;
        if R::HOLDS_NULL {
            let flags = lanes.iter().map(|&lane| !R::into_value(lane, 0).is_null());
            present = present & Rows::from_flags(self.scratch.arena().alloc_slice_fill_iter(flags));
        }
        Vector { present, lanes: R::into_lanes(lanes, rules.scale, self.scratch) }
    }
}
