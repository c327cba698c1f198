//! The loops that run a program, for one row or for a block of them.

#[cfg(feature = "arrow")]
pub(crate) mod batch;
mod json;
mod machine;
mod row;

pub(crate) use machine::{Machine, Stop, UnfitField};
pub(crate) use row::FieldsRead;
pub use row::{FieldRef, Row, TryRow};
