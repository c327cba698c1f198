//! The storage of a vector.

use super::numbers::Numbers;
use super::rows::Rows;
use crate::value::{Date, Timestamp, Value};

/// A value for each row of a block, stored by type.
#[derive(Clone, Copy)]
pub(crate) enum Lanes<'a> {
    /// The rows that are true.
    Bool(&'a Rows),
    Int(&'a [i64]),
    NarrowInt(&'a [i32]),
    Float(&'a [f64]),
    /// Units and their scale.
    Decimal(&'a [i128], u8),
    ShortDecimal(&'a [i64], u8),
    /// Untyped numbers, each of its own scale.
    Numbers(&'a Numbers<'a>),
    Date(&'a [Date]),
    Timestamp(&'a [Timestamp]),
    Text(&'a [&'a str]),
    Values(&'a [Value<'a>]),
    /// One value for every row.
    Repeated(Value<'a>),
}
