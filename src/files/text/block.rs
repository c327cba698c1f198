//! Some neighbouring records, with the fields that are read laid out as columns for the batch VM.

use crate::Fault;
use crate::vector::BLOCK_ROWS;
use crate::vm::batch::Columns;

/// The most records in a block. Blocks then start at multiples of 64, as bitmaps need.
pub(super) const BLOCK_RECORDS: usize = BLOCK_ROWS;

pub(super) struct Block<'b> {
    /// Its first record's number in the piece. Blank lines count as records.
    pub(super) first: usize,
    /// Where each record starts in `bytes`, and where the last ends.
    pub(super) bounds: &'b [u32],
    pub(super) bytes: &'b [u8],
    pub(super) columns: Columns<'b>,
    /// The records that are NULL in every column and must not be routed, in order.
    pub(super) skipped: &'b [Skipped],
}

/// A record's number in its block, and why it is malformed; without a fault, it is blank.
pub(super) type Skipped = (usize, Option<Fault>);

impl Block<'_> {
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn text(&self, record: usize) -> &[u8] {
        &self.bytes[self.bounds[record] as usize..self.bounds[record + 1] as usize]
    }

    /// The records that are not blank, each with its fault if it is malformed.
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, Option<&Fault>)> {
        let mut skipped = self.skipped.iter().peekable();
        (0..self.len()).filter_map(move |record| match skipped.next_if(|(at, _)| *at == record) {
            Some((_, fault)) => Some((record, Some(fault.as_ref()?))),
            None => Some((record, None)),
        })
    }
}
