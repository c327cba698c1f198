//! Lines as columns. Only the values that conditions read are decoded.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::Vec as BumpVec;
use jiter::{Jiter, JiterResult, Peek};

use super::keys::KeysSeen;
use super::scan::{Member, Scanner};
use crate::files::text::block::{BLOCK_RECORDS, Block};
use crate::files::text::lines::next_line_end;
use crate::files::text::reader::{Text, Visitor};
use crate::value::number::parse_untyped;
use crate::value::recurse;
use crate::vm::batch::Columns;
use crate::{Fault, Limits, Value};

/// What an entry of an array or an object can come to, once it is built.
const ENTRY_BYTES: usize = size_of::<(Value, Value)>();

pub(in crate::files::text) struct JsonReader<'r> {
    fields: &'r [(usize, String)],
    nulls: &'r [String],
    limits: Limits,
    scanner: Scanner,
    /// For each line of a block, `width` members: one for each field up to the last that is read.
    members: Vec<Member>,
    width: usize,
    arena: Bump,
}

impl<'r> JsonReader<'r> {
    pub(in crate::files::text) fn new(
        fields: &'r [(usize, String)],
        nulls: &'r [String],
        limits: Limits,
    ) -> JsonReader<'r> {
        let width = fields.last().map_or(0, |(field, _)| field + 1);
        let (scanner, arena) = (Scanner::new(fields, limits.nesting), Bump::new());
        JsonReader { fields, nulls, limits, scanner, width, members: Vec::new(), arena }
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
        visit: &mut Visitor,
    ) -> u64 {
        let (bytes, mut next, mut skipped) = (text.bytes, 0, Vec::new());
        let unended =
            |start| (is_last && start < bytes.len()).then_some((bytes.len(), bytes.len()));
        let mut lines = std::iter::from_fn(|| {
            let (end, behind) = next_line_end(bytes, next).or_else(|| unended(next))?;
            Some((std::mem::replace(&mut next, behind)..end, behind))
        });
        loop {
            let first = bounds.len() - 1;
            self.members.clear();
            skipped.clear();
            for (record, (line, behind)) in lines.by_ref().take(BLOCK_RECORDS).enumerate() {
                bounds.push(behind as u32);
                skipped.extend(self.add_line(text, line).err().map(|fault| (record, fault)));
            }
            let len = bounds.len() - 1 - first;
            if len == 0 {
                return first as u64;
            }
            self.arena.reset();
            let mut columns = Columns::empty();
            for &(field, _) in self.fields {
                let value = |row| self.value(&text.string, self.members[row * self.width + field]);
                columns.add_values(field, self.arena.alloc_slice_fill_with(len, value));
            }
            visit(&Block { first, bounds: &bounds[first..], bytes, columns, skipped: &skipped });
        }
    }

    /// A line that is no row gets missing members, and gives its fault unless it is blank.
    #[inline]
    fn add_line(&mut self, text: &Text, line: Range<usize>) -> Result<(), Option<Fault>> {
        let own = self.members.len();
        self.members.resize(own + self.width, Member::default());
        if text.bytes[line.clone()].iter().all(|byte| matches!(byte, b' ' | b'\t')) {
            return Err(None);
        }
        let is_long = line.len() > self.limits.value_bytes / ENTRY_BYTES;
        let mut checked = self.scanner.scan(&text.string, line, &mut self.members[own..]);
        if is_long || !text.is_valid() {
            checked = checked.and_then(|()| self.check_values(text, &self.members[own..]));
        }
        checked.inspect_err(|_| self.members[own..].fill(Member::default())).map_err(Some)
    }

    #[cold]
    fn check_values(&self, text: &Text, members: &[Member]) -> Result<(), Fault> {
        let mut entries = 0;
        for (field, name) in self.fields {
            let span = members[*field].value();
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

    #[inline(always)]
    fn value<'t>(&'t self, text: &'t str, member: Member) -> Value<'t> {
        let json = &text[member.value()];
        let value = match json.as_bytes().first() {
            None | Some(b'n') => Value::Null,
            _ if !member.is_plain => built(json, &self.arena),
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

#[inline]
fn number(json: &str) -> Value<'static> {
    parse_untyped(json, b'.').unwrap_or_default()
}

#[inline(never)]
fn built<'t>(json: &str, arena: &'t Bump) -> Value<'t> {
    let mut parser = Jiter::new(json.as_bytes());
    // The scan has checked the text.
    parser.peek().and_then(|peek| build(&mut parser, peek, arena)).unwrap_or_default()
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
