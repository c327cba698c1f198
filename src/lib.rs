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
/// Makes a struct a [`Row`](trait@Row), and gives it the function `schema()` to compile routers with.
///
/// [`ToValue`] lists the types that a field can have. Structs, newtypes and enums without data that
/// derive `Row` are among them.
///
/// | Attribute | Meaning |
/// |---|---|
/// | `#[row(rename = "State")]` | The name of a field or a variant in conditions |
/// | `#[row(skip)]` | Conditions cannot read the field, which may then be of any type |
/// | `#[row(decimal(12, 2))]` | The field is of this SQL type, and is rounded to it |
///
/// ```
/// #[derive(rowshunt::Row)]
/// struct Order { #[row(rename = "State")] region: String, #[row(skip)] log: std::io::Stderr }
///
/// assert_eq!(Order::schema(), rowshunt::Schema::parse("State string")?);
/// # Ok::<(), rowshunt::CompileError>(())
/// ```
///
/// A field that has no SQL type is an error, which points at the field:
///
/// ```compile_fail,E0277
/// #[derive(rowshunt::Row)]
/// struct Order { region: String, log: std::io::Stderr }
/// ```
#[cfg(feature = "derive")]
pub use rowshunt_derive::Row;
pub use rules::Rules;
pub use syntax::{CompileError, Warning};
pub use value::{
    Date, DayTimeUnit, Decimal, Fault, Field, Interval, Limits, OwnedValue, Schema, Scratch,
    Timestamp, ToValue, Type, Value, YearMonthUnit, folded_name,
};
#[doc(hidden)]
pub use vm::FieldsRead;
pub use vm::{FieldRef, Row, TryRow};

/// The crates whose types are in this one's API, in the versions that it was built with.
#[cfg(feature = "arrow")]
pub use {arrow_array, arrow_schema};
pub use {rust_decimal, serde_json};

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
