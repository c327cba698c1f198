//! CSV and JSON Lines: rows that are lines of text, and are copied as bytes.

mod block;
mod chunks;
mod csv;
mod document;
mod halt;
mod head;
mod json;
mod lines;
mod names;
mod oddities;
mod outline;
mod piece;
mod pipeline;
mod position;
mod reader;
mod sample;
mod tag;
mod worker;

pub(super) use chunks::TextInput;
