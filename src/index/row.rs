//! The look-up of one row, for any number of streams.

use super::{Classes, ClauseLookUp, Index, Verdict};
use crate::value::set_bits;

/// One thread's space for looking up rows.
pub(crate) struct RowLookUp {
    /// The classes of the row, which the program's prologue fills in.
    pub(crate) classes: Classes,
    /// The verdict on each word of streams. All are empty between rows.
    verdicts: Box<[Verdict]>,
    /// A bit for each verdict that has been added to.
    touched: Box<[u64]>,
}

impl RowLookUp {
    pub(crate) fn new(index: &Index, streams: usize) -> RowLookUp {
        let words = streams.div_ceil(64).max(1);
        RowLookUp {
            classes: Classes::new(index.slots.len()),
            verdicts: vec![Verdict::default(); words].into(),
            touched: vec![0; words.div_ceil(64)].into(),
        }
    }

    /// Gives the verdicts on the row, in order, each with the position of its word of streams.
    /// Words of streams that are all ruled out may be skipped.
    #[inline(always)]
    pub(crate) fn for_each_verdict(
        &mut self,
        index: &Index,
        mut visit: impl FnMut(usize, Verdict),
    ) {
        self.collect(index);
        for (group, touched) in self.touched.iter_mut().enumerate() {
            for at in set_bits(std::mem::take(touched)).map(|at| 64 * group + at) {
                visit(at, std::mem::take(&mut self.verdicts[at]));
            }
        }
    }

    fn collect(&mut self, index: &Index) {
        let RowLookUp { classes, verdicts, touched } = self;
        let mut add = |at: usize, verdict| {
            verdicts[at] |= verdict;
            touched[at / 64] |= 1 << (at % 64);
        };
        index.satisfied_clauses(classes, &mut add);
        if matches!(index.clauses, ClauseLookUp::Groups(_)) {
            for &stream in &index.unindexed {
                add(stream as usize / 64, Verdict::of(1 << (stream % 64), false));
            }
        }
        for &(at, streams) in classes.doubted.iter().flat_map(|&key| &index.askers[key as usize]) {
            verdicts[at as usize] = verdicts[at as usize].doubting(streams);
        }
        for &(at, streams) in classes.failed.iter().flat_map(|&key| &index.askers[key as usize]) {
            let at = at as usize;
            verdicts[at] = verdicts[at].reopening(streams);
            touched[at / 64] |= 1 << (at % 64);
        }
    }
}
