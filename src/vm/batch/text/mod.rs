//! Blocks of text, and tests that pass over all their rows at once.

mod block;
mod markers;
mod predicates;
mod probes;
mod search;
mod words;

pub(crate) use block::TextBlock;
