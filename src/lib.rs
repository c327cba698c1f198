//! Sends each row to every stream whose condition it matches.

#![warn(missing_docs)]

mod bind;
mod check;
mod functions;
mod ir;
mod pattern;
mod syntax;
mod value;

pub use functions::{Function, functions};
pub use value::{
    Date, DayTimeUnit, Decimal, Fault, Field, Interval, Limits, Schema, Scratch, Timestamp, Type,
    Value, YearMonthUnit,
};
