//! Parquet. Only the columns that conditions read become Arrow arrays. Rows are copied beneath
//! Arrow, as the bytes that their values are stored as, so the outputs have the input's schema.
//!
//! `read` cuts a file into slices and decodes each to [`column::LeafColumn`]s. `write` encodes some rows
//! of those columns as a row group of an output.

mod column;
mod hybrid;
mod nesting;
mod read;
mod table;
mod thrift;
mod write;

pub(super) use table::ParquetTable;
