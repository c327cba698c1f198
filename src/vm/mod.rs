//! The loops that run a program, for one row or for a block of them.

#[cfg(feature = "arrow")]
pub(crate) mod batch;
mod converted;
mod json;
mod machine;
mod prologue;
mod row;

pub(crate) use converted::ConvertedRow;
pub(crate) use machine::{KeptValues, Machine, Stop};
pub(crate) use prologue::{Misfit, Probing};
pub use row::{FieldRef, FieldsRead, Row, TryRow};
