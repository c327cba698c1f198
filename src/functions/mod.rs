//! The built-in functions and operators, a family to a file.
//!
//! An entry documents a function and binds a call of it: it checks and coerces the arguments,
//! prepares what is constant, and gives an expression, most often the call of one
//! [`Kernel`](crate::ir::Kernel). Adding a function is adding an entry.

mod call;
mod conditional;
mod conversion;
mod entry;
mod format;
mod hash;
mod host;
mod json;
mod logic;
mod matching;
mod nested;
mod network;
mod numbers;
mod prepared;
mod regex;
mod text;
mod time;
mod url;

use std::sync::LazyLock;

use hashbrown::HashMap;

pub(crate) use call::{Argument, Call};
pub use entry::Function;
pub(crate) use host::HostFunctions;
pub use host::{HostArgument, HostFunction, HostResult, IntoHostFunction};
pub(crate) use matching::like_any;
pub(crate) use nested::access::{extract, follow};
pub(crate) use regex::regex_match;
pub(crate) use time::literal as time_literal;

/// Each family's title and entries, in the order of the manual.
const FAMILIES: &[(&str, &[Function])] = &[
    // Operators and conditionals
    ("Comparison and logic", logic::FUNCTIONS),
    ("Conditionals", conditional::FUNCTIONS),
    ("Conversion", conversion::FUNCTIONS),
    // Numbers
    ("Arithmetic", numbers::arithmetic::FUNCTIONS),
    ("Sign", numbers::sign::FUNCTIONS),
    ("Rounding", numbers::rounding::FUNCTIONS),
    ("Powers and logarithms", numbers::powers::FUNCTIONS),
    ("Trigonometry", numbers::trigonometry::FUNCTIONS),
    ("Bits", numbers::bitwise::FUNCTIONS),
    // Text
    ("Matching", matching::FUNCTIONS),
    ("Regular expressions", regex::FUNCTIONS),
    ("Letter case", text::case::FUNCTIONS),
    ("Parts of a text", text::parts::FUNCTIONS),
    ("Searching a text", text::search::FUNCTIONS),
    ("Trimming", text::trim::FUNCTIONS),
    ("Building a text", text::build::FUNCTIONS),
    ("Characters", text::characters::FUNCTIONS),
    ("Similarity", text::similarity::FUNCTIONS),
    ("Character sets", text::charset::FUNCTIONS),
    ("Binaries as text", text::transfer::FUNCTIONS),
    ("Number bases", text::radix::FUNCTIONS),
    ("Formats", format::FUNCTIONS),
    ("JSON", json::FUNCTIONS),
    ("URLs", url::FUNCTIONS),
    ("Hashes", hash::FUNCTIONS),
    #[cfg(feature = "hashes")]
    ("Digests", hash::digest::FUNCTIONS),
    // Time
    ("Parts of a date or time", time::parts::FUNCTIONS),
    ("Calendar arithmetic", time::calendar::FUNCTIONS),
    ("Truncating dates and times", time::truncate::FUNCTIONS),
    ("Dates and times as text", time::patterns::FUNCTIONS),
    ("Dates and times as numbers", time::epoch::FUNCTIONS),
    ("Making dates, times and intervals", time::make::FUNCTIONS),
    ("The clock and zones", time::clock::FUNCTIONS),
    // Collections
    ("Joining and reversing", nested::joining::FUNCTIONS),
    ("Making arrays", nested::arrays::FUNCTIONS),
    ("Sequences", time::sequence::FUNCTIONS),
    ("Searching arrays and maps", nested::search::FUNCTIONS),
    ("Arrays as sets", nested::sets::FUNCTIONS),
    ("Ordering arrays", nested::ordering::FUNCTIONS),
    ("Maps and structs", nested::maps::FUNCTIONS),
    ("Lambdas", nested::lambdas::FUNCTIONS),
    ("Vectors", nested::vectors::FUNCTIONS),
    ("Networks (rowshunt's own, not Spark's)", network::FUNCTIONS),
];

/// Every built-in function, with the title of its family.
///
/// ```
/// let (_, like) = rowshunt::functions().find(|(_, function)| function.name() == "like").unwrap();
/// assert_eq!(like.signature, "like(text, pattern[, escape])");
/// ```
pub fn functions() -> impl Iterator<Item = (&'static str, &'static Function)> {
    FAMILIES.iter().flat_map(|&(family, entries)| entries.iter().map(move |entry| (family, entry)))
}

/// The function that answers to a lower-case name.
pub(crate) fn find(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
        functions().flat_map(|(_, entry)| entry.names().map(move |name| (name, entry))).collect()
    });
    BY_NAME.get(name).copied()
}
