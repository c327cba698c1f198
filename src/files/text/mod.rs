//! CSV and JSON Lines: rows that are lines of text, and are copied as bytes.

mod block;
mod chunks;
mod csv;
mod head;
mod json;
mod lines;
mod oddities;
mod pipeline;
mod reader;
mod sample;
mod tag;
mod worker;

pub(super) use chunks::TextInput;
