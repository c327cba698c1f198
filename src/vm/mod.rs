//! The loops that run a program, for one row or for a block of them.

mod machine;
mod mask;
mod row;

pub(crate) use machine::{Machine, Stop};
pub use mask::StreamMask;
pub use row::{FieldRef, Row};
