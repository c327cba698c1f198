//! The loops that run a kernel over a block of rows.

use fearless_simd::{Level, dispatch};

use super::arguments::Arguments;
use super::lane::Lane;
use super::nullable::{STRETCH, Vector};
use super::rows::Rows;
use crate::value::{Fault, Scratch, fault};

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
    /// Whether the body is a few vector instructions, and so worth running on mostly inactive rows.
    pub(crate) is_cheap: bool,
    /// Whether the result's type is one whose values seldom fit in compact lanes.
    pub(crate) is_wide: bool,
    pub(crate) null_on_fault: bool,
    /// The scale of the result, if it is a decimal.
    pub(crate) scale: u8,
}

/// A kernel's results, while they are being computed.
pub(crate) struct Results<'a, R: Lane> {
    lanes: &'a mut [R::Of<'a>],
    /// The rows that have a result, or are to get one.
    rows: Rows,
    /// The rows that are still to get their result.
    pending: Rows,
}

impl<'a> BlockCall<'a, '_> {
    /// Runs a kernel's body on the active rows.
    #[inline]
    pub(crate) fn run<A: Arguments, R: Lane>(
        &mut self,
        rules: CallRules,
        arguments: &[Vector<'a>],
        body: &impl Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>,
    ) -> Vector<'a> {
        if const { A::FIXED_WIDTH && R::FIXED_WIDTH && (A::HAS_COMPACT || R::HAS_COMPACT) }
            && !(rules.is_volatile || rules.is_wide)
            && A::are_compact(arguments)
            && let Some(compact) = self.run_compact::<A, R>(rules, arguments, body)
        {
            return compact;
        }
        let scratch = self.scratch;
        let columns = A::columns(arguments, self.len, scratch);
        let mut results = self.start::<R>(rules, arguments);
        if const { A::FIXED_WIDTH && R::FIXED_WIDTH } {
            self.compute_every_row::<A, R>(rules, &mut results, columns, body);
        }
        self.compute_pending(rules, results, move |row| body(scratch, A::at(columns, row)))
    }

    /// Runs the body from compact lanes to compact lanes. `None` if an active row fails, or has a
    /// result that does not fit.
    #[inline]
    fn run_compact<A: Arguments, R: Lane>(
        &self,
        rules: CallRules,
        arguments: &[Vector<'a>],
        body: &impl Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>,
    ) -> Option<Vector<'a>> {
        let columns = <A::Compact as Arguments>::columns(arguments, self.len, self.scratch);
        let compact_body = std::convert::identity(
            #[inline(always)]
            |scratch: &'a Scratch, arguments| {
                R::narrow(body(scratch, A::widen(arguments))?).ok_or_else(|| fault!("", "too wide"))
            },
        );
        let at = |row| compact_body(self.scratch, <A::Compact as Arguments>::at(columns, row)).ok();
        let mut results = self.start::<R::Compact>(rules, arguments);
        // Where results are too wide, as quotients with many places are, the first one tells.
        at(results.pending.lowest()?)?;
        self.compute_every_row::<A::Compact, R::Compact>(
            rules,
            &mut results,
            columns,
            &compact_body,
        );
        let mut all_fit = true;
        results.pending.for_each(|row| match at(row) {
            Some(result) => results.lanes[row] = result,
            None => all_fit = false,
        });
        all_fit.then(|| self.finish::<R::Compact>(rules, results))
    }

    /// Room for the active rows in which no argument is a NULL that makes the result NULL.
    #[inline(never)]
    pub(crate) fn start<R: Lane>(
        &self,
        rules: CallRules,
        arguments: &[Vector<'a>],
    ) -> Results<'a, R> {
        let mut rows = *self.active;
        for (at, argument) in arguments.iter().enumerate() {
            if (rules.accepted_nulls >> at.min(31)) & 1 == 0 {
                rows = rows & argument.present;
            }
        }
        let lanes = self.scratch.arena().alloc_slice_fill_copy(self.len, R::Of::default());
        Results { lanes, rows, pending: rows }
    }

    /// If enough rows are pending, computes all in a plain loop, which the compiler can vectorize.
    /// Rows that fail stay pending, as do the rows after the last whole stretch.
    #[inline]
    fn compute_every_row<A: Arguments, R: Lane>(
        &self,
        rules: CallRules,
        results: &mut Results<'a, R>,
        columns: A::Columns<'a>,
        body: &impl Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>,
    ) {
        // Picking out one row costs about as much as a cheap body does on 16 in vector registers.
        let sparsest = if rules.is_cheap { 16 } else { 2 };
        if rules.is_volatile || results.pending.count() < self.len / sparsest {
            return;
        }
        let (scratch, stretches) = (self.scratch, results.lanes.as_chunks_mut::<STRETCH>().0);
        let mut left = Rows::ALL - Rows::first(stretches.len() * STRETCH);
        dispatch!(Level::new(), _ => {
            for (at, lanes) in stretches.iter_mut().enumerate() {
                let columns = A::stretch(columns, at * STRETCH);
                let (mut failed, mut any) = ([false; STRETCH], false);
                // Stores to a local array cannot change what the body has captured, so the compiler
                // may keep that in registers, without which it does not vectorize the loop.
                let mut results = [R::Of::default(); STRETCH];
                for row in 0..STRETCH {
                    let computed = body(scratch, A::at(columns, row));
                    failed[row] = computed.is_err();
                    any |= computed.is_err();
                    results[row] = computed.unwrap_or_default();
                }
                *lanes = results;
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
