//! Rows that arrive as the text of a JSON object, in a message or in a line of a file.
//!
//! A [`Projection`] lists the fields and nested members that conditions read. The [`Scanner`] checks
//! the whole text and notes a [`Span`] for each of those, and the [`Decoder`] builds only them.
//! Besides standard JSON, the tokens `NaN`, `Infinity` and `-Infinity` are taken, as Python writes them.

mod decode;
mod leads;
mod measure;
mod projection;
mod scan;
mod skip;
mod span;

pub(crate) use decode::Decoder;
pub(crate) use projection::Projection;
pub(crate) use scan::{LOOKAHEAD_BYTES, Scanner};
pub(crate) use span::Span;
