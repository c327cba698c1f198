//! The first stage: each input as a stream of bytes, whatever its format.

mod encoding;
mod format;
mod pipe;
mod source;

pub(super) use encoding::encode;
pub use format::Format;
pub(super) use format::extension;
pub(super) use source::{STANDARD_INPUT, Source, can_reopen, mark_length, open_regular};
