//! CSV and JSON Lines: rows that are lines of text, and are copied as bytes.

mod bitmasks;
mod chunks;
mod csv;
mod cursor;
mod halt;
mod head;
mod json;
mod lines;
mod names;
mod oddities;
mod piece;
mod position;
mod reader;
mod table;
mod tag;

pub(super) use table::TextTable;
