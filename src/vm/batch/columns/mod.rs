//! The columns of a batch, resolved once to layouts that read their buffers in place.

mod column;
mod layout;
mod retype;
#[allow(dead_code, reason = "only readers of text build untyped columns")]
mod untyped;

pub(crate) use column::{Column, Columns, bits};
pub(crate) use layout::{Ints, Layout, TextLayout, filled, widened};
pub(crate) use untyped::{SHORT_CELL_BYTES, TextColumn, copy_cell};
