//! Matching of text: LIKE patterns, Java's regular expressions, and the searches under both.

mod like;
mod needle;
mod regex;

pub(crate) use like::Like;
pub(crate) use needle::Needle;
pub(crate) use regex::Regex;
