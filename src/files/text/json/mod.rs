//! JSON Lines. Every line is checked in full, but only the values that rules read are decoded.

mod keys;
mod record;

pub(super) use keys::KeysSeen;
pub(super) use record::JsonReader;
