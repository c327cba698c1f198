//! The first stage: each input as a stream of bytes, whatever its format.

mod encoding;
mod format;
mod gzip;
mod pipe;
mod source;

pub(super) use encoding::{decode, encode, encode_addition};
pub(super) use format::extension;
pub use format::{Format, Quote};
pub(super) use source::{InputBytes, mark_length};
