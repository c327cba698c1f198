//! The columns of a batch, resolved once to layouts that read their buffers in place.

mod column;
mod layout;
mod offsets;
mod packed;
mod retype;
mod text_layout;
#[allow(dead_code, reason = "only readers of text build untyped columns")]
mod untyped;
mod utf8;

pub(crate) use column::{Column, Columns};
pub(crate) use layout::Layout;
pub(crate) use offsets::{lengths, longest};
pub(crate) use packed::PackedText;
pub(crate) use text_layout::{INLINE_BYTES, TextLayout};
pub(crate) use untyped::TextColumn;
