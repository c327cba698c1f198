//! A line as a row. A value is decoded only when a condition reads it.

use std::cell::{Cell, OnceCell};

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use jiter::{Jiter, JiterResult, Peek};

use super::keys::KeysSeen;
use super::scan::{Member, Scanner};
use crate::files::text::lines::next_line_end;
use crate::files::text::reader::{Text, Visitor};
use crate::value::number::parse_untyped;
use crate::value::recurse;
use crate::{Fault, FieldRef, Limits, Row, Scratch, Value};

/// What an entry of an array or an object can come to, once it is built.
const ENTRY_BYTES: usize = size_of::<(Value, Value)>();

pub(in crate::files::text) struct JsonReader<'r> {
    fields: &'r [(usize, String)],
    nulls: &'r [String],
    limits: Limits,
    scanner: Scanner,
    arena: Bump,
}

struct Record<'t> {
    text: &'t str,
    members: &'t [Member],
    nulls: &'t [String],
    arena: &'t Bump,
    /// What has been built, by field, so that many conditions on one object build it once.
    built: OnceCell<&'t [Cell<Option<Value<'t>>>]>,
}

impl<'r> JsonReader<'r> {
    pub(in crate::files::text) fn new(
        fields: &'r [(usize, String)],
        nulls: &'r [String],
        limits: Limits,
    ) -> JsonReader<'r> {
        JsonReader { fields, nulls, limits, scanner: Scanner::new(fields), arena: Bump::new() }
    }

    pub(in crate::files::text) fn into_keys_seen(self) -> KeysSeen {
        self.scanner.keys.seen
    }

    /// Adds each line's end to `bounds`, and gives their number.
    pub(in crate::files::text) fn read(
        &mut self,
        text: &Text,
        is_last: bool,
        bounds: &mut Vec<u32>,
        visitor: &mut impl Visitor,
    ) -> u64 {
        let (bytes, string, mut next) = (text.bytes, &*text.string, 0);
        let unended =
            |start| (is_last && start < bytes.len()).then_some((bytes.len(), bytes.len()));
        let surely_small = self.limits.value_bytes / ENTRY_BYTES;
        while let Some((end, behind)) = next_line_end(bytes, next).or_else(|| unended(next)) {
            let (number, start) = (bounds.len() - 1, std::mem::replace(&mut next, behind));
            bounds.push(next as u32);
            if bytes[start..end].iter().all(|byte| matches!(byte, b' ' | b'\t')) {
                continue;
            }
            let mut checked = self.scanner.scan(string, start..end);
            if !text.is_valid() || end - start > surely_small {
                checked = checked.and_then(|()| self.check_values(text));
            }
            if let Err(fault) = checked {
                visitor.malformed(number, &bytes[start..next], fault);
                continue;
            }
            let (members, nulls, arena) = (&*self.scanner.members, self.nulls, &self.arena);
            let record = Record { text: string, members, nulls, arena, built: OnceCell::new() };
            visitor.row(number, &bytes[start..next], &record);
            if record.built.get().is_some() {
                self.arena.reset();
            }
        }
        bounds.len() as u64 - 1
    }

    #[cold]
    fn check_values(&self, text: &Text) -> Result<(), Fault> {
        let mut entries = 0;
        for (field, name) in self.fields {
            let span = self.scanner.members[*field].value();
            text.check_field(name, span.clone())?;
            if let nested @ [b'[' | b'{', ..] = &text.bytes[span] {
                entries += memchr::memchr3_iter(b',', b'[', b'{', nested).count();
            }
        }
        if entries > self.limits.value_bytes / ENTRY_BYTES {
            return Err(Fault::limit("value_bytes", self.limits.value_bytes));
        }
        Ok(())
    }
}

impl Row for Record<'_> {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        let member = self.members[field.index()];
        let json = &self.text[member.value()];
        let value = match json.as_bytes().first() {
            None | Some(b'n') => Value::Null,
            _ if !member.is_plain => self.built(field.index(), json),
            Some(b'"') => Value::Text(&json[1..json.len() - 1]),
            Some(b't') => Value::Bool(true),
            Some(b'f') => Value::Bool(false),
            Some(_) => number(json),
        };
        match value {
            Value::Text(text) if self.nulls.iter().any(|null| null == text) => Value::Null,
            _ => value,
        }
    }
}

impl<'t> Record<'t> {
    #[inline(never)]
    fn built(&self, field: usize, json: &'t str) -> Value<'t> {
        let all = || &*self.arena.alloc_slice_fill_default(self.members.len());
        let kept = &self.built.get_or_init(all)[field];
        let value = kept.get().unwrap_or_else(|| {
            let mut parser = Jiter::new(json.as_bytes());
            // The scan has checked the text.
            parser.peek().and_then(|peek| build(&mut parser, peek, self.arena)).unwrap_or_default()
        });
        kept.set(Some(value));
        value
    }
}

#[inline(never)]
fn number(json: &str) -> Value<'static> {
    parse_untyped(json, b'.').unwrap_or_default()
}

fn build<'t>(parser: &mut Jiter, peek: Peek, arena: &'t Bump) -> JiterResult<Value<'t>> {
    Ok(match peek {
        Peek::Null => parser.known_null().map(|()| Value::Null)?,
        Peek::True | Peek::False => Value::Bool(parser.known_bool(peek)?),
        Peek::String => Value::Text(arena.alloc_str(parser.known_str()?)),
        Peek::Array => {
            let (mut items, mut next) = (BumpVec::new_in(arena), parser.known_array()?);
            while let Some(peek) = next {
                items.push(recurse(|| build(parser, peek, arena))?);
                next = parser.array_step()?;
            }
            Value::Array(items.into_bump_slice())
        }
        Peek::Object => {
            let keep = |key: &str| Value::Text(arena.alloc_str(key));
            let (mut entries, mut next) =
                (BumpVec::new_in(arena), parser.known_object()?.map(keep));
            while let Some(key) = next {
                let peek = parser.peek()?;
                entries.push((key, recurse(|| build(parser, peek, arena))?));
                next = parser.next_key()?.map(keep);
            }
            Value::Map(entries.into_bump_slice())
        }
        _ => number(str::from_utf8(parser.known_number_bytes(peek)?).unwrap_or_default()),
    })
}
