//! The matches and failures of one block, which are collected before they join a batch's outcome.

use crate::index::Matches;
use crate::router::{Failure, Outcome};
use crate::vector::{BLOCK_ROWS, Rows};
use crate::vm::batch::OverBudget;

/// Failures are held until the block ends, to be sorted by row. A block with more than this many is
/// routed a row at a time instead, which keeps memory flat.
const MOST_FAILURES: usize = 4 * BLOCK_ROWS;

/// Rows are counted from the start of the block.
pub(super) struct Tally {
    /// For each stream, its position in `streams` and `sets` counted from 1, or else 0.
    slots: Vec<u32>,
    /// The streams that rows have been added to, in order of arrival.
    streams: Vec<usize>,
    sets: Vec<Rows>,
    failures: Vec<(usize, Failure)>,
    /// The rows that have matched or failed.
    decided: Rows,
    /// `None` until a row fails.
    failed: Option<Rows>,
}

impl Tally {
    pub(super) fn new(streams: usize) -> Tally {
        Tally {
            slots: vec![0; streams],
            streams: Vec::new(),
            sets: Vec::new(),
            failures: Vec::new(),
            decided: Rows::NONE,
            failed: None,
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.streams.drain(..).for_each(|stream| self.slots[stream] = 0);
        self.sets.clear();
        self.failures.clear();
        self.decided = Rows::NONE;
        self.failed = None;
    }

    pub(super) fn add_failure(&mut self, row: usize, failure: Failure) -> Result<(), OverBudget> {
        self.fail(row);
        self.failures.push((row, failure));
        if self.failures.len() > MOST_FAILURES { Err(OverBudget) } else { Ok(()) }
    }

    /// Adds the outcome of a row that the row VM has routed. Its failures are not kept.
    pub(super) fn record(&mut self, row: usize, outcome: Outcome<'_>) {
        outcome.matched().for_each(|stream| self.add_row(stream, row));
        if !outcome.failures().is_empty() {
            self.fail(row);
        }
    }

    fn fail(&mut self, row: usize) {
        self.failed.get_or_insert(Rows::NONE).insert(row);
        self.decided.insert(row);
    }

    /// The failures, in the order of rows and then of streams.
    pub(super) fn take_failures(&mut self) -> Vec<(usize, Failure)> {
        self.failures.sort_by_key(|(row, failure)| (*row, failure.stream()));
        std::mem::take(&mut self.failures)
    }

    /// The rows of each stream that may have any, in no particular order.
    pub(super) fn matches(&self) -> impl Iterator<Item = (usize, &Rows)> {
        self.streams.iter().copied().zip(&self.sets)
    }

    pub(super) fn decided(&self) -> &Rows {
        &self.decided
    }

    pub(super) fn failed(&self) -> Option<&Rows> {
        self.failed.as_ref()
    }

    #[inline(always)]
    fn open(&mut self, stream: usize, rows: &Rows) {
        self.streams.push(stream);
        self.sets.push(*rows);
        self.slots[stream] = self.sets.len() as u32;
    }
}

impl Matches for Tally {
    #[inline(always)]
    fn add_rows(&mut self, stream: usize, rows: &Rows) {
        match self.slots[stream] as usize {
            0 => self.open(stream, rows),
            slot => self.sets[slot - 1] |= *rows,
        }
        self.decided |= *rows;
    }

    #[inline]
    fn add_row(&mut self, stream: usize, row: usize) {
        if self.slots[stream] == 0 {
            self.open(stream, &Rows::NONE);
        }
        self.sets[self.slots[stream] as usize - 1].insert(row);
        self.decided.insert(row);
    }
}
