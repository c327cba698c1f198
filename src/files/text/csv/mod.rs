//! Delimited text. A quote opens a cell only at its start, and is text anywhere else.

mod cells;
mod cut;
mod dialect;
mod header;
mod layout;
mod line;
mod record;
mod scan;
mod search;
mod strays;

pub(super) use cut::likely_record_end;
pub(super) use header::Header;
pub(super) use record::CsvReader;
