//! Where the rows of a batch go.

use std::ops::Range;

use arrow_array::{BooleanArray, RecordBatch};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_schema::ArrowError;
use arrow_select::filter::filter_record_batch;
use fearless_simd::{Level, dispatch};

use super::{Failure, Outcome};
use crate::vector::{BLOCK_ROWS, Rows};
use crate::vm::batch::{Matches, OverBudget};

/// A bitmap of a batch's rows for each stream, for `default` and for `failed`.
#[derive(Clone, Debug)]
#[must_use = "rows that fail or match nothing are lost unless the outcome is looked at"]
pub struct BatchOutcome {
    /// All the bitmaps, one after another, each a whole number of words.
    bitmaps: Buffer,
    streams: usize,
    len: usize,
    failures: Vec<(usize, Failure)>,
}

impl BatchOutcome {
    /// The rows that match the stream at this position.
    ///
    /// # Panics
    /// If the router has no such stream.
    pub fn stream(&self, stream: usize) -> BooleanArray {
        assert!(stream < self.streams, "there is no stream {stream}");
        self.bitmap(stream)
    }

    /// The rows that matched nothing and failed nothing.
    pub fn default(&self) -> BooleanArray {
        self.bitmap(self.streams)
    }

    /// The rows for which some condition could not be evaluated.
    pub fn failed(&self) -> BooleanArray {
        self.bitmap(self.streams + 1)
    }

    /// The rows of each stream in order, then of `default`, then of `failed`.
    pub fn bitmaps(&self) -> impl ExactSizeIterator<Item = BooleanArray> {
        (0..self.streams + 2).map(|at| self.bitmap(at))
    }

    /// Each failure with its row, in the order of rows and then of streams.
    pub fn failures(&self) -> &[(usize, Failure)] {
        &self.failures
    }

    /// The rows of `batch` for each stream in order, then for `default`, then for `failed`.
    /// `batch` is the one that was routed, or other columns of the same rows.
    pub fn split(&self, batch: &RecordBatch) -> Result<Vec<RecordBatch>, ArrowError> {
        if batch.num_rows() != self.len {
            let message = format!("{} rows were routed, not {}", self.len, batch.num_rows());
            return Err(ArrowError::InvalidArgumentError(message));
        }
        self.bitmaps().map(|rows| filter_record_batch(batch, &rows)).collect()
    }

    /// The little-endian words of each stream's bitmap, then of `default` and of `failed`.
    #[cfg(feature = "files")]
    pub(crate) fn bitmap_words(&self) -> impl Iterator<Item = &[u64]> {
        self.bitmaps.typed_data().chunks(self.len.div_ceil(64).max(1))
    }

    pub(super) fn with_failures(self, failures: Vec<(usize, Failure)>) -> BatchOutcome {
        BatchOutcome { failures, ..self }
    }

    fn bitmap(&self, at: usize) -> BooleanArray {
        let bytes = self.len.div_ceil(64) * 8;
        BooleanBuffer::new(self.bitmaps.slice_with_length(at * bytes, bytes), 0, self.len).into()
    }
}

/// An outcome that is being filled in, a block at a time. Rows count from the block's start.
pub(super) struct Tally {
    words: Vec<u64>,
    streams: usize,
    len: usize,
    failures: Vec<(usize, Failure)>,
    block: Range<usize>,
    /// For each stream, whether any of this block's rows have been added.
    written: Vec<bool>,
    matched: Rows,
    failed: Rows,
}

impl Tally {
    pub(super) fn new(streams: usize, len: usize) -> Tally {
        Tally {
            words: vec![0; (streams + 2) * len.div_ceil(64)],
            streams,
            len,
            failures: Vec::new(),
            block: 0..0,
            written: vec![false; streams],
            matched: Rows::NONE,
            failed: Rows::NONE,
        }
    }

    /// The current block's part of a bitmap.
    #[inline]
    fn words(&mut self, bitmap: usize) -> &mut [u64] {
        let start = bitmap * self.len.div_ceil(64) + self.block.start / 64;
        &mut self.words[start..][..self.block.len().div_ceil(64)]
    }

    fn write(&mut self, bitmap: usize, rows: &Rows) {
        self.words(bitmap).iter_mut().zip(&rows.0).for_each(|(word, rows)| *word = rows.to_le());
    }

    pub(super) fn start_block(&mut self, block: Range<usize>) {
        self.block = block;
        (self.matched, self.failed) = (Rows::NONE, Rows::NONE);
        self.written.fill(false);
    }

    /// Forgets what is known of the current block.
    pub(super) fn restart_block(&mut self) {
        if !self.matched.is_empty() {
            (0..self.streams).for_each(|stream| self.write(stream, &Rows::NONE));
        }
        self.failures.clear();
        self.start_block(self.block.clone());
    }

    pub(super) fn add_failure(&mut self, row: usize, failure: Failure) -> Result<(), OverBudget> {
        /// They have to wait to be sorted. With more, the block's rows are run one at a time.
        const MOST_FAILURES: usize = 4 * BLOCK_ROWS;
        self.failed.insert(row);
        self.failures.push((row, failure));
        if self.failures.len() > MOST_FAILURES { Err(OverBudget) } else { Ok(()) }
    }

    /// The block's failures, in the order of rows and then of streams.
    pub(super) fn take_failures(&mut self) -> Vec<(usize, Failure)> {
        self.failures.sort_by_key(|(row, failure)| (*row, failure.stream()));
        std::mem::take(&mut self.failures)
    }

    pub(super) fn record(&mut self, row: usize, outcome: Outcome<'_>) {
        outcome.matched().for_each(|stream| self.add_row(stream, row));
        if !outcome.failures().is_empty() {
            self.failed.insert(row);
        }
    }

    /// The rows that have matched or failed.
    pub(super) fn decided(&self) -> Rows {
        let mut decided = self.matched;
        decided |= self.failed;
        decided
    }

    pub(super) fn finish_block(&mut self) {
        self.write(self.streams, &(Rows::first(self.block.len()) - self.decided()));
        if !self.failed.is_empty() {
            self.write(self.streams + 1, &self.failed.clone());
        }
    }

    pub(super) fn finish(self) -> BatchOutcome {
        let Tally { words, streams, len, .. } = self;
        BatchOutcome { bitmaps: Buffer::from_vec(words), streams, len, failures: Vec::new() }
    }
}

impl Matches for Tally {
    fn add_rows(&mut self, stream: usize, rows: &Rows) {
        // Reading a fresh page before writing it would fault twice.
        let is_blank = !std::mem::replace(&mut self.written[stream], true);
        dispatch!(Level::new(), _ => {
            let words = self.words(stream).iter_mut().zip(&rows.0);
            if is_blank {
                words.for_each(|(word, rows)| *word = rows.to_le());
            } else {
                words.for_each(|(word, rows)| *word |= rows.to_le());
            }
            self.matched |= *rows;
        });
    }

    #[inline]
    fn add_row(&mut self, stream: usize, row: usize) {
        self.words(stream)[row / 64] |= (1u64 << (row % 64)).to_le();
        self.written[stream] = true;
        self.matched.insert(row);
    }
}
