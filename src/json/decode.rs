//! Builds values from text that the scanner has checked.

use std::cell::RefCell;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;

use super::projection::Projection;
use super::skip::with_parser;
use super::span::{Form, Span};
use crate::value::number::parse_untyped;
use crate::value::{Value, recurse};

/// Holds what values cannot borrow from the text, until it is reset.
#[derive(Default)]
pub(crate) struct Decoder {
    arena: Bump,
    tape: RefCell<Vec<u8>>,
}

impl Decoder {
    pub(crate) fn reset(&mut self) {
        self.arena.reset();
    }

    pub(crate) fn arena(&self) -> &Bump {
        &self.arena
    }

    /// The value in `slot` of the row of `text` that has these `spans`.
    #[inline(always)]
    pub(crate) fn value<'t>(
        &'t self,
        projection: &'t Projection,
        text: &'t str,
        spans: &[Span],
        slot: usize,
    ) -> Value<'t> {
        let span = spans[slot];
        match span.form {
            Form::Missing => Value::Null,
            Form::Plain => plain(&text[span.range()], || projection.slots()[slot].is_untyped),
            Form::Whole | Form::Partial => self.built(projection, text, spans, slot),
        }
    }

    #[inline(never)]
    fn built<'t>(
        &'t self,
        projection: &'t Projection,
        text: &'t str,
        spans: &[Span],
        slot: usize,
    ) -> Value<'t> {
        let (span, slots) = (spans[slot], projection.slots());
        if span.form == Form::Whole || slots[slot].is_whole {
            let (rest, is_untyped) = (&text[span.range()], slots[slot].is_untyped);
            let parts = BumpVec::new_in(&self.arena);
            return Decoding { decoder: self, rest, is_untyped, parts }.value();
        }
        // A missing member gives NULL as a NULL one does, so every object can have the same keys.
        let entries = slots[slot].member_slots.iter().map(|&member| {
            let member = member as usize;
            let value = || self.value(projection, text, spans, member);
            let value = if spans[member].form == Form::Partial { recurse(value) } else { value() };
            (Value::Text(&slots[member].name), value)
        });
        Value::Map(self.arena.alloc_slice_fill_iter(entries))
    }
}

/// A number, a keyword, or a string without escapes.
#[inline(always)]
fn plain(json: &str, is_untyped: impl FnOnce() -> bool) -> Value<'_> {
    match json.as_bytes()[0] {
        b'"' => Value::Text(&json[1..json.len() - 1]),
        b'n' => Value::Null,
        b't' => Value::Bool(true),
        b'f' => Value::Bool(false),
        b'N' => (!is_untyped()).then_some(f64::NAN).into(),
        b'I' => Value::Float(f64::INFINITY),
        _ => parse_untyped(json, b'.')
            .unwrap_or_else(|| (json == "-Infinity").then_some(f64::NEG_INFINITY).into()),
    }
}

/// Builds all of one value. The text is valid, so commas and colons are passed over like spaces.
struct Decoding<'t> {
    decoder: &'t Decoder,
    rest: &'t str,
    is_untyped: bool,
    /// The keys and values so far of every array and object that is open.
    parts: BumpVec<'t, Value<'t>>,
}

impl<'t> Decoding<'t> {
    #[inline(always)]
    fn value(&mut self) -> Value<'t> {
        let bytes = self.rest.as_bytes();
        let length = match bytes[0] {
            b'[' | b'{' => return recurse(|| self.nested()),
            b'"' => match memchr::memchr2(b'"', b'\\', &bytes[1..]) {
                Some(at) if bytes[1 + at] == b'"' => at + 2,
                _ => return self.escaped(),
            },
            _ => bytes
                .iter()
                .take_while(|byte| !matches!(byte, 0..=b' ' | b',' | b']' | b'}'))
                .count(),
        };
        let json;
        (json, self.rest) = self.rest.split_at(length);
        plain(json, || self.is_untyped)
    }

    fn nested(&mut self) -> Value<'t> {
        let (is_array, first) = (self.rest.starts_with('['), self.parts.len());
        self.rest = &self.rest[1..];
        loop {
            let gap = self.rest.bytes().take_while(|byte| matches!(byte, 0..=b' ' | b',' | b':'));
            self.rest = &self.rest[gap.count()..];
            if matches!(self.rest.as_bytes()[0], b']' | b'}') {
                break;
            }
            let part = self.value();
            self.parts.push(part);
        }
        self.rest = &self.rest[1..];
        let (arena, parts) = (&self.decoder.arena, &self.parts[first..]);
        let value = if is_array {
            Value::Array(arena.alloc_slice_copy(parts))
        } else {
            let entries = parts.as_chunks().0.iter().map(|&[key, value]| (key, value));
            Value::Map(arena.alloc_slice_fill_iter(entries))
        };
        self.parts.truncate(first);
        value
    }

    #[inline(never)]
    fn escaped(&mut self) -> Value<'t> {
        let Decoder { arena, tape } = self.decoder;
        let (text, length) = with_parser(self.rest.as_bytes(), &mut tape.borrow_mut(), |parser| {
            let text = arena.alloc_str(parser.next_str().expect("the scan has checked the string"));
            (&*text, parser.current_index())
        });
        self.rest = &self.rest[length..];
        Value::Text(text)
    }
}
