//! Untyped values, which each use reads in its own way.
//!
//! Guessing a column's type from a sample misroutes the rows that the sample missed. So `total > 5`
//! reads `total` as a number, `year(day)` reads `day` as a date, and any other use reads text.

mod advice;
mod compare;
mod literal;
mod nulls;
mod reading;
mod time_of_day;
mod types;
mod whole;

pub(super) use advice::{not_a_boolean, not_a_number, not_an_integer};
pub(crate) use reading::UntypedReader;
pub(super) use types::{is_untyped, mismatch, reading_for};
