//! Delimited text. A quote opens a cell only at its start, and is text anywhere else.

mod cut;
mod dialect;
mod header;
mod record;
mod scan;

pub(super) use cut::likely_record_end;
pub(super) use dialect::Dialect;
pub(super) use header::Header;
pub(super) use record::CsvReader;
