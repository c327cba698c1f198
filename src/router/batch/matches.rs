//! Where the rows of a batch go, as a list of streams for each row.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{BooleanArray, ListArray, UInt32Array};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, OffsetBuffer, ScalarBuffer};
use arrow_schema::{ArrowError, DataType, Field};

use super::tally::Tally;
use crate::router::Failure;
use crate::vector::BLOCK_ROWS;

/// The streams that each row of a batch matches. It takes four bytes for each row and four for each
/// match, however many streams there are.
#[derive(Clone, Debug)]
#[must_use = "rows that fail or match nothing are lost unless the outcome is looked at"]
pub struct BatchMatches {
    offsets: OffsetBuffer<i32>,
    streams: ScalarBuffer<u32>,
    failed: BooleanBuffer,
    pub(super) failures: Vec<(usize, Failure)>,
}

impl BatchMatches {
    /// The positions of the streams that this row matches, in ascending order.
    ///
    /// # Panics
    /// If the batch has no such row.
    pub fn row(&self, row: usize) -> &[u32] {
        &self.streams[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// [`BatchMatches::row`] for every row, as lists of `UInt32` without NULLs. Nothing is copied.
    pub fn streams(&self) -> ListArray {
        let item = Arc::new(Field::new_list_field(DataType::UInt32, false));
        let streams = Arc::new(UInt32Array::new(self.streams.clone(), None));
        ListArray::new(item, self.offsets.clone(), streams, None)
    }

    /// The rows for which some condition could not be evaluated.
    pub fn failed(&self) -> BooleanArray {
        self.failed.clone().into()
    }

    /// Each failure with its row, in the order of rows and then of streams.
    pub fn failures(&self) -> &[(usize, Failure)] {
        &self.failures
    }
}

/// Builds [`BatchMatches`] from one block after another.
pub(super) struct MatchLists {
    offsets: Vec<i32>,
    streams: Vec<u32>,
    failed: BooleanBufferBuilder,
}

impl MatchLists {
    pub(super) fn new(len: usize) -> MatchLists {
        let mut offsets = Vec::with_capacity(len + 1);
        offsets.push(0);
        MatchLists { offsets, streams: Vec::new(), failed: BooleanBufferBuilder::new(len) }
    }

    /// A counting sort of the block's matches by row.
    pub(super) fn add_block(&mut self, block: Range<usize>, tally: &Tally) {
        let mut matches: Vec<_> = tally.matches().collect();
        matches.sort_unstable_by_key(|&(stream, _)| stream);
        let (mut next, mut end) = ([0; BLOCK_ROWS], self.streams.len());
        matches.iter().for_each(|(_, rows)| rows.for_each(|row| next[row] += 1));
        self.offsets.extend(next[..block.len()].iter_mut().map(|next| {
            end += std::mem::replace(next, end);
            // `finish` refuses a total that does not fit.
            end as i32
        }));
        self.streams.resize(end, 0);
        for (stream, rows) in matches {
            rows.for_each(|row| {
                self.streams[next[row]] = stream as u32;
                next[row] += 1;
            });
        }
        self.failed.append_n(block.len(), false);
        if let Some(rows) = tally.failed() {
            rows.for_each(|row| self.failed.set_bit(block.start + row, true));
        }
    }

    pub(super) fn finish(mut self) -> Result<BatchMatches, ArrowError> {
        if i32::try_from(self.streams.len()).is_err() {
            let message = "more matches than an Arrow list holds; route smaller batches";
            return Err(ArrowError::InvalidArgumentError(message.to_owned()));
        }
        Ok(BatchMatches {
            offsets: OffsetBuffer::new(self.offsets.into()),
            streams: self.streams.into(),
            failed: self.failed.finish(),
            failures: Vec::new(),
        })
    }
}
