//! Where the rows of a batch go, as a bitmap for each stream.

use std::ops::Range;

use arrow_array::{BooleanArray, RecordBatch};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_schema::ArrowError;
use arrow_select::filter::filter_record_batch;

use super::tally::Tally;
use crate::router::Failure;
use crate::vector::Rows;

/// A bitmap of a batch's rows for each stream, for `default` and for `failed`.
#[derive(Clone, Debug)]
#[must_use = "rows that fail or match nothing are lost unless the outcome is looked at"]
pub struct BatchOutcome {
    /// All the bitmaps, one after another, each a whole number of words.
    bitmaps: Buffer,
    streams: usize,
    len: usize,
    pub(super) failures: Vec<(usize, Failure)>,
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

    fn bitmap(&self, at: usize) -> BooleanArray {
        let bytes = self.len.div_ceil(64) * 8;
        BooleanBuffer::new(self.bitmaps.slice_with_length(at * bytes, bytes), 0, self.len).into()
    }
}

/// Builds a [`BatchOutcome`] from one block after another.
pub(super) struct Bitmaps {
    /// Allocated as zeros, so that the pages of streams without matches are never touched.
    words: Vec<u64>,
    streams: usize,
    len: usize,
}

impl Bitmaps {
    pub(super) fn new(streams: usize, len: usize) -> Bitmaps {
        Bitmaps { words: vec![0; (streams + 2) * len.div_ceil(64)], streams, len }
    }

    pub(super) fn add_block(&mut self, block: Range<usize>, tally: &Tally) {
        let mut write = |bitmap: usize, rows: &Rows| {
            let start = bitmap * self.len.div_ceil(64) + block.start / 64;
            let words = &mut self.words[start..][..block.len().div_ceil(64)];
            words.iter_mut().zip(&rows.0).for_each(|(word, rows)| *word = rows.to_le());
        };
        tally.matches().for_each(|(stream, rows)| write(stream, rows));
        write(self.streams, &(Rows::first(block.len()) - *tally.decided()));
        if let Some(failed) = tally.failed() {
            write(self.streams + 1, failed);
        }
    }

    pub(super) fn finish(self) -> BatchOutcome {
        let Bitmaps { words, streams, len } = self;
        BatchOutcome { bitmaps: Buffer::from_vec(words), streams, len, failures: Vec::new() }
    }
}
