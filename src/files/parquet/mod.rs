//! Parquet. Only the columns that conditions read become Arrow arrays. Rows are copied beneath
//! Arrow, as the bytes that their values are stored as, so the outputs have the input's schema.
//!
//! `read` cuts a file into slices and decodes each to [`column::Column`]s. `write` encodes some rows
//! of those columns as a row group of an output.

mod column;
mod hybrid;
mod nesting;
mod pipeline;
mod read;
mod thrift;
mod write;

pub(super) use pipeline::ParquetInput;
pub(super) use read::{ParquetFile, Reading, Slice, Slices};
#[allow(unused_imports)]
pub(super) use write::{Codec, Columns, MAGIC, Template};
