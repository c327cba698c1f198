//! Blocks of text, and tests that pass over all their rows at once.

mod block;
mod packed;
mod predicates;
mod scan;

pub(crate) use block::TextBlock;
pub(crate) use packed::PackedText;
pub(crate) use scan::Sought;
