//! Imports tables from the Arrow C Data Interface, for the bindings.
//!
//! Only the columns that are asked for are looked at, and a buffer is copied only if it is
//! misaligned. Text is passed on unchecked, because the router reads Arrow's strings as bytes and
//! fails the rows that are not UTF-8. A binding must therefore never take a `&str` from a column.

mod batch;
mod schema;
mod views;

pub use batch::import_columns;
pub use schema::{extension_name, import_fields, import_schema};
