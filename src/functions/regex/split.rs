//! Splitting a text at the matches of a regex.

use bumpalo::collections::Vec as BumpVec;

use super::call::{RegexCall, prepare};
use crate::coerce::Bound;
use crate::functions::Call;
use crate::functions::nested::maps::MapBuilder;
use crate::functions::text::strict_text;
use crate::ir::{Array, Expr, Kernel};
use crate::pattern::Searcher;
use crate::value::{Fault, Scratch, Type, Value};

pub(super) fn bind(call: &Call<'_>) -> Bound {
    let (search, searcher) = RegexCall::new(call)?;
    let kernel = Kernel::fallible::<(&str, &str, i64), Array>(
        "split",
        move |scratch, (text, regex, limit)| {
            let limit = if limit > 0 { limit as usize } else { usize::MAX };
            searcher.with_regex(scratch, regex, |searcher| {
                split(scratch, text, (regex, searcher), limit)
            })
        },
    );
    search.with(call.arg_or(2, &Type::Int, -1)?).call(kernel, Type::array(Type::String))
}

pub(super) fn bind_map(call: &Call<'_>) -> Bound {
    let regex = |index: usize, default: &str| match index < call.len() {
        true => strict_text(call, index),
        false => Ok(Expr::constant(default, Type::String)),
    };
    let arguments = [strict_text(call, 0)?, regex(1, ",")?, regex(2, ":")?];
    let (between, within) = (prepare(call, &arguments[1])?, prepare(call, &arguments[2])?);
    let kernel = Kernel::fallible::<(&str, &str, &str), Value>(
        call.name,
        move |scratch, (text, outer, inner)| {
            let entries = between.with_regex(scratch, outer, |searcher| {
                split(scratch, text, (outer, searcher), usize::MAX)
            })?;
            within.with_regex(scratch, inner, |searcher| {
                let mut map = MapBuilder::new(scratch, entries.len())?;
                for entry in entries {
                    let Value::Text(entry) = entry else { continue };
                    let parts = split(scratch, entry, (inner, searcher), 2)?;
                    map.put(parts[0], parts.get(1).copied().unwrap_or_default())?;
                }
                map.finish()
            })
        },
    );
    Ok(kernel.call(arguments, Type::map(Type::String, Type::String)))
}

/// Splits `text` into at least one part and at most `limit`.
fn split<'a>(
    scratch: &'a Scratch,
    text: &'a str,
    (regex, searcher): (&str, &Searcher),
    limit: usize,
) -> Result<&'a [Value<'a>], Fault> {
    if regex.is_empty() && !text.is_empty() {
        return characters(scratch, text, limit);
    }
    let mut matches = searcher.matches(scratch, text, 0);
    let mut parts: BumpVec<'_, Value<'_>> = scratch.vec(limit.min(8));
    while parts.len() + 1 < limit
        && let Some(part) = matches.advance()?
    {
        if parts.len() == parts.capacity() {
            scratch.reserve::<Value>(parts.len())?;
        }
        // An empty match at the very start makes no part.
        if !matches.is_at_start() {
            parts.push(Value::Text(part));
        }
    }
    parts.push(Value::Text(matches.rest()));
    Ok(parts.into_bump_slice())
}

fn characters<'a>(
    scratch: &'a Scratch,
    text: &'a str,
    limit: usize,
) -> Result<&'a [Value<'a>], Fault> {
    scratch.reserve::<Value>(text.len().min(limit))?;
    let parts = text.char_indices().zip(1..=limit).map(|((at, char), number)| {
        Value::Text(if number == limit { &text[at..] } else { &text[at..at + char.len_utf8()] })
    });
    Ok(scratch.collect(parts))
}
