//! The second stage: what is done with each row, and the record of where the rows of a piece go.

mod selection;
mod sheet;
mod summary;
mod task;

pub(super) use sheet::Sheet;
pub use summary::{Cause, Place, Summary};
pub use task::Notation;
pub(super) use task::{Engine, Task, listed, names_of, write_json_string};
