//! From a file to slices of its rows: as Arrow batches for the conditions, and as columns to copy.

mod calendar;
mod convert;
mod data_page;
mod decode;
mod field_reader;
mod fields;
mod file;
mod footer;
mod group;
mod pages;
mod range_index;
mod shared_file;
mod slices;
mod spark;
mod statistics;

pub(in crate::files) use file::ParquetFile;
pub(in crate::files) use group::Reading;
pub(in crate::files) use slices::{Slice, Slices};

pub(super) use fields::leaves_of;
pub(super) use footer::Footer;
pub(super) use pages::first_dictionary;
pub(super) use range_index::{PANDAS_KEY, RangeIndex};
pub(super) use spark::SPARK_SCHEMA_KEY;
