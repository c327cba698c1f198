//! The second stage: where the rows of a piece go, whatever their format.
//!
//! Outputs are numbered: the streams, then `default`, then `failed`.

mod engine;
mod keys;
mod log;
mod notation;
mod plan;
mod selection;
mod sheet;
mod tags;
mod totals;

pub(super) use engine::{Block, Engine};
pub(super) use keys::Keys;
pub(super) use log::{Spool, spool};
pub use notation::Notation;
pub(super) use notation::write_json_string;
pub(super) use plan::{Plan, Task};
pub(super) use selection::Selection;
pub(super) use sheet::Sheet;
pub(super) use tags::Tags;
pub(super) use totals::Totals;
pub use totals::{Cause, Summary};
