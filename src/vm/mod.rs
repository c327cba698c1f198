//! The two drivers of a program, for one row and for a block of rows, and the rows that hosts give.

#[cfg(feature = "arrow")]
pub(crate) mod batch;
mod host;
mod row;

pub use host::{FieldRef, FieldsRead, Row, TryRow};
pub(crate) use row::{ConvertedRow, KeptValues, Misfit, Probing, RowVm, Stop};
