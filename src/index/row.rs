//! The look-up of one row, for any number of streams.

use super::{Classes, ClauseLookUp, Index};
use crate::mask::StreamMask;

/// One thread's space for looking up rows.
pub(crate) struct RowLookUp {
    /// The classes of the row, which the program's prologue fills in.
    pub(crate) classes: Classes,
    /// The streams that the last look-up left to their bytecode. Some may be matches too.
    pub(crate) candidates: StreamMask,
    /// The clauses of a table that the row satisfies.
    satisfied: Box<[u64]>,
}

impl RowLookUp {
    pub(crate) fn new(index: &Index, streams: usize) -> RowLookUp {
        let width = match &index.clauses {
            ClauseLookUp::Table(table) => table.width(),
            ClauseLookUp::Groups(_) => 0,
        };
        RowLookUp {
            classes: Classes::new(index.askers.len()),
            candidates: StreamMask::new(streams),
            satisfied: vec![0; width].into(),
        }
    }

    /// Finds the row's sure `matches` and its candidates, and tells whether it may have any of those.
    #[inline(always)]
    pub(crate) fn run(&mut self, index: &Index, matches: &mut StreamMask) -> bool {
        let RowLookUp { classes, candidates, satisfied } = self;
        let has_open_keys = !(classes.doubted.is_empty() && classes.failed.is_empty());
        match &index.clauses {
            ClauseLookUp::Table(table) => {
                table.find_satisfied(classes, satisfied);
                table.find_matches(satisfied, matches);
                if table.decides_all() && !has_open_keys {
                    return false;
                }
                table.find_candidates(satisfied, candidates);
            }
            ClauseLookUp::Groups(groups) => {
                matches.clear();
                candidates.clear();
                index.unindexed.iter().for_each(|&stream| candidates.insert(stream as usize));
                groups.look_up(classes, |stream, is_match| {
                    std::hint::select_unpredictable(is_match, &mut *matches, &mut *candidates)
                        .insert(stream);
                });
            }
        }
        if has_open_keys {
            self.reopen(index, matches);
        }
        true
    }

    /// Makes candidates of the matches that rest on an unknown class, and of every stream that asks
    /// about a key that failed.
    #[inline(never)]
    fn reopen(&mut self, index: &Index, matches: &mut StreamMask) {
        let doubted = self.classes.doubted.iter().map(|&key| (key, false));
        for (key, has_failed) in doubted.chain(self.classes.failed.iter().map(|&key| (key, true))) {
            for &(at, askers) in &index.askers[key as usize] {
                let (at, matched) = (at as usize, matches.words()[at as usize]);
                let reopened = if has_failed { askers } else { askers & matched };
                matches.set_word(at, matched & !reopened);
                self.candidates.set_word(at, self.candidates.words()[at] | reopened);
            }
        }
    }
}
