//! JSON Lines, and documents that are turned into it.
//!
//! Every line is checked in full, but only the values that rules read are decoded.

mod columns;
mod document;
mod keys;
mod nesting;
mod outline;
mod record;

pub(super) use document::DocumentRows;
pub(super) use keys::KeysSeen;
pub(super) use outline::is_document;
pub(super) use record::JsonReader;
