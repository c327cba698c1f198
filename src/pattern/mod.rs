//! Matching of text: LIKE patterns, Java's regular expressions, and the searches under both.

mod automaton;
mod like;
mod like_set;
mod needle;
mod needle_set;
mod regex;
#[cfg(feature = "arrow")]
pub(crate) mod steps;
mod text_map;
pub(crate) mod text_set;

pub(crate) use automaton::{Automaton, Pattern};
pub(crate) use like::Like;
pub(crate) use like_set::LikeSet;
pub(crate) use needle::Needle;
pub(crate) use needle_set::{NeedleSet, Sought};
pub(crate) use regex::{CharSet, CompiledRegex, Extent, Matcher, Regex, Searcher};
pub(crate) use text_map::{Code, Signature, Sketch, TextMap};
pub(crate) use text_set::TextSet;
