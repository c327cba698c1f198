//! From decoded columns to the row groups and the footer of an output.

mod bounds;
mod columns;
mod encode;
mod footer;
mod key_values;
mod merge;
mod pages;
mod template;

pub(in crate::files) use columns::Columns;
pub(in crate::files) use footer::MAGIC;
pub(in crate::files) use pages::Codec;
pub(in crate::files) use template::Template;
