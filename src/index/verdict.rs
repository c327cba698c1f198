//! What the index says of 64 streams for one row.

use std::ops::BitOrAssign;

use crate::value::set_bits;

/// A bit for each stream that is a match, and for each that its bytecode must decide. A stream with
/// both bits is a match.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    pub(crate) matches: u64,
    pub(crate) candidates: u64,
}

impl Verdict {
    #[inline(always)]
    pub(super) fn of(streams: u64, are_matches: bool) -> Verdict {
        let matches = streams & u64::from(are_matches).wrapping_neg();
        Verdict { matches, candidates: streams ^ matches }
    }

    /// The verdict on these streams alone.
    #[inline(always)]
    pub(super) fn among(self, streams: u64) -> Verdict {
        Verdict { matches: self.matches & streams, candidates: self.candidates & streams }
    }

    /// Makes candidates of the matches among these streams.
    #[inline(always)]
    pub(super) fn doubting(self, streams: u64) -> Verdict {
        self.reopening(self.matches & streams)
    }

    /// Makes candidates of these streams, whatever was said of them.
    #[inline(always)]
    pub(super) fn reopening(self, streams: u64) -> Verdict {
        Verdict { matches: self.matches & !streams, candidates: self.candidates | streams }
    }

    /// Gives the position of each match and candidate, and whether it is a match.
    #[inline(always)]
    pub(super) fn for_each(self, mut visit: impl FnMut(usize, bool)) {
        set_bits(self.matches | self.candidates)
            .for_each(|at| visit(at, self.matches >> at & 1 != 0));
    }
}

impl BitOrAssign for Verdict {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Verdict) {
        self.matches |= other.matches;
        self.candidates |= other.candidates;
    }
}
