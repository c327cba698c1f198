#![doc = include_str!("../docs/embedding.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bytecode;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod coerce;
#[cfg(feature = "files")]
pub mod files;
mod functions;
mod hop;
mod index;
mod ir;
mod json;
mod mask;
mod number_mask;
mod optimize;
mod pattern;
mod router;
mod rules;
mod syntax;
mod time;
mod value;
mod vector;
mod vm;

pub use functions::{
    Function, HostArgument, HostFunction, HostResult, IntoHostFunction, functions,
};
pub use mask::StreamMask;
#[cfg(feature = "arrow")]
pub use router::{BatchMatches, BatchOutcome};
pub use router::{
    Builder, Converted, Dialect, Expression, Failure, Filter, Outcome, Router, Setting, Takes, Vm,
};
pub use rules::Rules;
pub use syntax::{CompileError, Warning};
pub use value::{
    Date, DayTimeUnit, Decimal, Fault, Field, Interval, Limits, Schema, Scratch, Timestamp, Type,
    Value, YearMonthUnit, folded_name,
};
pub use vm::{FieldRef, Row, TryRow};

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
