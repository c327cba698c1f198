//! One leaf column of a slice, decoded once so that each output can take its rows.

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::schema::types::ColumnDescPtr;

use super::file::Slice;
use super::flat::FlatColumn;
use super::leveled;

/// A column chunk, whose offsets count from its own start.
pub(super) type Encoded = (Bytes, ColumnChunkMetaData);

pub(super) trait Column {
    /// Encodes these rows, which are in order and not none.
    fn encode(
        &mut self,
        rows: &[u32],
        descriptor: ColumnDescPtr,
        properties: &WriterPropertiesPtr,
    ) -> Result<Encoded>;
}

pub(super) fn decode(slice: &Slice, column: usize) -> Result<Box<dyn Column>> {
    match FlatColumn::decode(slice, column) {
        Some(flat) => Ok(Box::new(flat)),
        None => leveled::decode(slice, column),
    }
}
