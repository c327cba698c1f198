//! The look-up of one row among at most 64 clauses. The prologue's probes hold the entries of the
//! [`ClauseTable`](super::table::ClauseTable), and AND them as they find the row's classes.

#[derive(Clone)]
pub(crate) struct WordTable {
    /// A bit for each clause that makes a row a match, and for each that makes it a candidate.
    pub(super) exact: u64,
    pub(super) inexact: u64,
    pub(super) extras: Option<Box<ExtraClauses>>,
    /// For each key, the streams that ask about it.
    pub(super) askers: Box<[u64]>,
}

/// The clauses after each stream's first, which has the stream's own bit.
#[derive(Clone)]
pub(super) struct ExtraClauses {
    pub(super) first: u32,
    pub(super) count: usize,
    /// For each byte of these clauses, the streams of every value that it can have.
    pub(super) streams: [[u64; 256]; 8],
}

impl WordTable {
    #[inline(always)]
    pub(crate) fn start_row(&self) -> WordLookUp<'_> {
        WordLookUp { table: self, satisfied: u64::MAX, failed: 0, doubted: 0 }
    }

    #[inline(always)]
    fn streams_of(&self, clauses: u64) -> u64 {
        let Some(extras) = &self.extras else { return clauses };
        let own = clauses >> extras.first;
        let of_byte = |nth: usize| extras.streams[nth][usize::from(own.to_le_bytes()[nth])];
        let streams = clauses ^ own << extras.first | of_byte(0) | of_byte(1);
        if extras.count <= 16 { streams } else { (2..8).map(of_byte).fold(streams, |a, b| a | b) }
    }
}

/// One row on its way through a [`WordTable`].
#[derive(Clone, Copy)]
pub(crate) struct WordLookUp<'t> {
    table: &'t WordTable,
    /// The clauses that every key so far allows.
    pub(crate) satisfied: u64,
    /// The streams that ask about a key that failed, and about one whose class is unknown.
    failed: u64,
    doubted: u64,
}

impl WordLookUp<'_> {
    /// Takes note that computing a key failed.
    #[inline(always)]
    pub(crate) fn note_failure(&mut self, key: u32) {
        self.failed |= self.table.askers[key as usize];
    }

    /// Takes note that a key was not computed.
    #[inline(always)]
    pub(crate) fn note_doubt(&mut self, key: u32) {
        self.doubted |= self.table.askers[key as usize];
    }

    /// The row's sure matches, and the streams that their bytecode must decide.
    #[inline(always)]
    pub(crate) fn matches_and_candidates(self) -> (u64, u64) {
        let matches = self.table.streams_of(self.satisfied & self.table.exact);
        let inexact = self.satisfied & self.table.inexact;
        if inexact | self.failed | self.doubted == 0 {
            return (matches, 0);
        }
        let reopened = self.failed | matches & self.doubted;
        let matches = matches & !reopened;
        (matches, (self.table.streams_of(inexact) | reopened) & !matches)
    }
}
