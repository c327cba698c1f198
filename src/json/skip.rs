//! Passing over any JSON with a full parser, which also gives every verdict against a text.

use std::mem::take;

use jiter::{Jiter, JiterError, Peek};

use crate::value::{Fault, fault, recurse};

/// The position of the first byte from `from` on that is not white space.
#[inline]
pub(super) fn skip_spaces(text: &[u8], from: usize) -> usize {
    let rest = text.get(from..).unwrap_or_default();
    from + rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count()
}

/// Runs `work` on a parser for `text`. `tape` is its buffer for strings with escapes, which is kept
/// so that a warm call allocates nothing.
pub(super) fn with_parser<T>(
    text: &[u8],
    tape: &mut Vec<u8>,
    work: impl FnOnce(&mut Jiter) -> T,
) -> T {
    let mut parser = Jiter::with_tape(text, take(tape)).with_allow_inf_nan();
    let result = work(&mut parser);
    *tape = parser.into_tape();
    result
}

/// The length of the value that `text` starts with, if it is valid and has at most `levels` levels.
#[inline(never)]
pub(super) fn value_length(text: &[u8], levels: usize, tape: &mut Vec<u8>) -> Option<usize> {
    /// How deep the parser's own, quicker way of skipping goes.
    const PARSER_LEVELS: usize = 201;
    let quickly = |parser: &mut Jiter| parser.next_skip().ok().map(|()| parser.current_index());
    let by_level = |parser: &mut Jiter| skip(parser, levels).ok().map(|()| parser.current_index());
    let length = if levels >= PARSER_LEVELS { with_parser(text, tape, quickly) } else { None };
    length.or_else(|| with_parser(text, tape, by_level))
}

/// Why `text` is not a JSON object whose values have at most `nesting` levels.
#[cold]
pub(super) fn fault_of(text: &[u8], nesting: usize) -> Fault {
    let skipped = with_parser(text, &mut Vec::new(), |parser| {
        skip(parser, nesting.saturating_add(1))?;
        Ok(parser.finish()?)
    });
    match skipped {
        Err(Stop::TooDeep) => Fault::limit("nesting", nesting),
        Err(Stop::Invalid(error)) => {
            fault!("MALFORMED_JSON_RECORD", "invalid JSON: {}", error.error_type)
        }
        Ok(()) => fault!("MALFORMED_JSON_RECORD", "the row is not a JSON object"),
    }
}

enum Stop {
    Invalid(JiterError),
    TooDeep,
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Stop {
        Stop::Invalid(error)
    }
}

fn skip(parser: &mut Jiter, levels: usize) -> Result<(), Stop> {
    let peek = parser.peek()?;
    if !matches!(peek, Peek::Array | Peek::Object) {
        return Ok(parser.known_skip(peek)?);
    }
    let inner = levels.checked_sub(1).ok_or(Stop::TooDeep)?;
    let is_array = peek == Peek::Array;
    let mut has_part =
        if is_array { parser.known_array()?.is_some() } else { parser.known_object()?.is_some() };
    while has_part {
        recurse(|| skip(parser, inner))?;
        has_part =
            if is_array { parser.array_step()?.is_some() } else { parser.next_key()?.is_some() };
    }
    Ok(())
}
