//! Functions of strings, and of binaries where Spark takes either.

pub(super) mod case;
pub(super) mod parts;
pub(super) mod trim;

use super::Call;
use crate::bind::Bound;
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

#[inline]
fn char_count(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// Where the first `count` characters end, or the text does.
#[inline]
fn after_chars(text: &str, count: usize) -> usize {
    let bytes = count.min(text.len());
    if text.as_bytes()[..bytes].is_ascii() {
        return bytes;
    }
    text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)
}

/// A count, of which a negative one is none.
#[inline]
fn at_least_zero(count: i64) -> usize {
    usize::try_from(count).unwrap_or(0)
}
