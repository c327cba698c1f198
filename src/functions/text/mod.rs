//! Functions of strings, and of binaries where Spark takes either.

pub(super) mod build;
pub(super) mod case;
pub(super) mod characters;
pub(super) mod charset;
pub(super) mod parts;
pub(super) mod radix;
pub(super) mod search;
pub(super) mod similarity;
pub(super) mod transfer;
pub(super) mod trim;

use super::Call;
use crate::coerce::Bound;
use crate::syntax::Diagnostic;
use crate::value::Type;

/// Whether the arguments at these positions, where given, make this a call on binaries.
fn takes_binary(call: &Call<'_>, positions: &[usize]) -> bool {
    let mut given = positions.iter().filter_map(|&at| call.arg(at).ok());
    given.all(|argument| *argument.ty() == Type::Binary)
}

/// An argument that is a binary, or else is cast to a string.
fn text_or_binary(call: &Call<'_>, index: usize) -> Bound {
    if takes_binary(call, &[index]) { call.arg(index) } else { call.arg_as(index, &Type::String) }
}

/// A string argument of one of the few functions for which Spark casts nothing to a string.
pub(super) fn strict_text(call: &Call<'_>, index: usize) -> Bound {
    match call.arg(index)?.ty() {
        Type::String | Type::Null | Type::Any => call.arg_as(index, &Type::String),
        _ => Err(call.bad_argument(index, "a string")),
    }
}

/// A string argument that is known at compile time; `None` if it is NULL.
pub(super) fn constant_text(call: &Call<'_>, index: usize) -> Result<Option<String>, Diagnostic> {
    let argument = call.arg_as(index, &Type::String)?;
    let value = argument.value().map(|_| argument.text().map(str::to_owned));
    value.ok_or_else(|| call.bad_argument(index, "a constant"))
}

#[inline]
pub(super) fn char_count(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// The byte offset after the first `count` characters, or the text's length if it has fewer.
#[inline]
pub(super) fn after_chars(text: &str, count: usize) -> usize {
    let bytes = count.min(text.len());
    if text.as_bytes()[..bytes].is_ascii() {
        return bytes;
    }
    text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)
}

/// The byte offset of the last `count` characters, or 0 if the text has fewer.
#[inline]
fn before_chars(text: &str, count: usize) -> usize {
    let start = text.len().saturating_sub(count);
    if text.as_bytes()[start..].is_ascii() {
        return start;
    }
    text.char_indices().nth_back(count - 1).map_or(0, |(at, _)| at)
}

/// A count as a `usize`, with 0 for a negative one.
#[inline]
pub(super) fn at_least_zero(count: i64) -> usize {
    usize::try_from(count).unwrap_or(0)
}
