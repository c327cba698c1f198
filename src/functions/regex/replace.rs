//! `regexp_replace`, and the syntax of Java's replacements.

use super::call::RegexCall;
use crate::coerce::Bound;
use crate::functions::Call;
use crate::functions::text::{after_chars, at_least_zero};
use crate::ir::Kernel;
use crate::pattern::Searcher;
use crate::value::{Fault, Scratch, Type, Value, fault};

pub(super) fn bind(call: &Call<'_>) -> Bound {
    let (mut search, searcher) = RegexCall::new(call)?;
    let (replacement, start) = (call.arg_as(2, &Type::String)?, call.arg_or(3, &Type::Int, 1)?);
    if !matches!(start.value(), Some(Value::Int(1..) | Value::Null)) {
        return Err(call.bad_argument(3, "a positive constant"));
    }
    search.is_safe &=
        searcher.constant().zip(replacement.text()).is_some_and(|(searcher, replacement)| {
            pieces(replacement, searcher).all(|piece| piece.is_ok())
        });
    let kernel = Kernel::fallible::<(&str, &str, &str, i64), &str>(
        call.name,
        move |scratch, (text, regex, replacement, start)| {
            searcher.with_regex(scratch, regex, |searcher| {
                replace(scratch, searcher, text, replacement, start)
            })
        },
    );
    search.with(replacement).with(start).call(kernel, Type::String)
}

fn replace<'a>(
    scratch: &'a Scratch,
    searcher: &Searcher,
    text: &'a str,
    replacement: &str,
    start: i64,
) -> Result<&'a str, Fault> {
    let (kept, searched) = text.split_at(after_chars(text, at_least_zero(start - 1)));
    if start > 1 && searched.is_empty() {
        return Ok(text);
    }
    let last_group = if replacement.contains('$') { searcher.last_group() } else { 0 };
    let mut matches = searcher.matches(scratch, searched, last_group);
    let Some(first_gap) = matches.advance()? else { return Ok(text) };
    if pieces(replacement, searcher).all(|piece| matches!(piece, Ok(ReplacementPiece::Group(_)))) {
        // An empty match inside a surrogate pair would insert nothing, so the pair can stay whole.
        matches.keep_pairs();
    }
    let mut out = scratch.string(text.len() + replacement.len());
    out.push_str(kept);
    let (mut gap, mut count) = (Some(first_gap), 0);
    while let Some(before) = gap {
        // A long replacement of empty groups fills no memory, but takes time.
        count += 1;
        scratch.afford_comparisons(count, replacement.len())?;
        out.push_str(before);
        for piece in pieces(replacement, searcher) {
            let text = match piece? {
                ReplacementPiece::Text(text) => text,
                ReplacementPiece::Group(group) => matches.group(group),
            };
            scratch.reserve::<u8>(text.len())?;
            out.push_str(text);
        }
        gap = matches.advance()?;
    }
    out.push_str(matches.rest());
    Ok(out.into_bump_str())
}

enum ReplacementPiece<'r> {
    Text(&'r str),
    Group(usize),
}

fn pieces<'r>(
    mut rest: &'r str,
    searcher: &Searcher,
) -> impl Iterator<Item = Result<ReplacementPiece<'r>, Fault>> {
    std::iter::from_fn(move || {
        let piece = match rest.as_bytes().first()? {
            b'$' => group(&rest[1..], searcher),
            b'\\' if rest.len() == 1 => None,
            first => {
                let text = &rest[usize::from(*first == b'\\')..];
                let more = text.bytes().skip(1).take_while(|byte| !matches!(byte, b'$' | b'\\'));
                let (text, after) = text.split_at(1 + more.count());
                Some((ReplacementPiece::Text(text), after))
            }
        };
        rest = piece.as_ref().map_or("", |(_, after)| after);
        Some(piece.map(|(piece, _)| piece).ok_or_else(|| {
            fault!(
                "INVALID_REGEXP_REPLACE",
                r"in a replacement `$` must name a group of the regex, and `\` must escape a character"
            )
        }))
    })
}

/// Reads what follows a `$`: a name in braces, or as many digits as make the number of a group.
fn group<'r>(text: &'r str, searcher: &Searcher) -> Option<(ReplacementPiece<'r>, &'r str)> {
    if let Some(text) = text.strip_prefix('{') {
        let (name, after) = text.split_once('}')?;
        return Some((ReplacementPiece::Group(searcher.group_named(name)?), after));
    }
    let digits = text.chars().map_while(|char| char.to_digit(10));
    let numbers = digits.scan(0, |number, digit| {
        *number = *number * 10 + digit as usize;
        (*number <= searcher.last_group()).then_some(*number)
    });
    numbers.enumerate().last().map(|(at, group)| (ReplacementPiece::Group(group), &text[at + 1..]))
}
