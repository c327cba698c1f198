//! Some neighbouring records, with the fields that are read laid out as columns for the batch VM.

use crate::Fault;
use crate::vector::BLOCK_ROWS;
use crate::vm::batch::Columns;

pub(super) type Visitor<'v> = dyn FnMut(&Block) + 'v;

/// The most records in a block. Blocks then start at multiples of 64, as bitmaps need.
pub(super) const BLOCK_RECORDS: usize = BLOCK_ROWS;

pub(super) struct Block<'b> {
    /// The number of its first record in the piece. Blank lines count as records.
    pub(super) first: usize,
    pub(super) len: usize,
    pub(super) columns: Columns<'b>,
    /// The records that are NULL in every column and must not be routed, in order.
    pub(super) skipped: &'b [Skipped],
}

/// A record's number in its block, and why it is malformed; without a fault, it is blank.
pub(super) type Skipped = (usize, Option<Fault>);

impl Block<'_> {
    /// The records that are not blank, each with its fault if it is malformed.
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, Option<&Fault>)> {
        let mut skipped = self.skipped.iter().peekable();
        (0..self.len).filter_map(move |record| match skipped.next_if(|(at, _)| *at == record) {
            Some((_, fault)) => Some((record, Some(fault.as_ref()?))),
            None => Some((record, None)),
        })
    }
}
