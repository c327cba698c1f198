//! The built-in functions and operators, a family to a file.
//!
//! An entry documents a function and binds a call of it: it checks and coerces the arguments,
//! prepares what is constant, and gives an expression, most often the call of one
//! [`Kernel`](crate::ir::Kernel). Adding a function is adding an entry.

mod call;
mod matching;
mod nested;
mod prepared;
mod regex;
mod registry;
mod text;

pub(crate) use call::{Argument, Call};
pub(crate) use nested::access::extract;
pub(crate) use regex::regex_match;
pub(crate) use registry::find;
pub use registry::{Function, functions};

/// Each family's title and entries, in the order of the manual.
const FAMILIES: &[(&str, &[Function])] = &[
    // Operators and conditionals
    // Numbers
    // Text
    ("Matching", matching::FUNCTIONS),
    ("Regular expressions", regex::FUNCTIONS),
    ("Letter case", text::case::FUNCTIONS),
    ("Parts of a text", text::parts::FUNCTIONS),
    ("Trimming", text::trim::FUNCTIONS),
    // Time
    // Collections
];
