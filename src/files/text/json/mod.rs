//! JSON Lines. Every line is checked in full, but only the values that rules read are decoded.

mod keys;
mod measure;
mod record;
mod scan;

pub(super) use keys::KeysSeen;
pub(super) use record::JsonReader;
