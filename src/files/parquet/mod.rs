//! Parquet. Only the columns that conditions read become Arrow arrays. Rows are copied beneath
//! Arrow, as physical values, so the outputs have exactly the input's schema.

mod calendar;
mod column;
mod file;
mod flat;
mod footer;
mod leveled;
mod pipeline;
mod slices;
mod statistics;
mod template;
mod writer;

pub(super) use slices::ParquetInput;
