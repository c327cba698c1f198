//! Checks a line, and finds the values of the fields that are read.
//!
//! Lines mostly have the same keys in the same order, so the text from one value to the next is
//! compared with the previous line's in one step. Common values are measured with vectors.
//! All else, and every verdict against a line, is left to `jiter`.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use jiter::{Jiter, JiterError, Peek};

use super::keys::Keys;
use super::measure::{nested_length, plain_length};
use crate::value::{Fault, fault, recurse};

const LEAD_BYTES: usize = 32;

/// Later members of an object are not predicted.
const MOST_LEADS: usize = 1024;

pub(super) struct Scanner {
    pub(super) keys: Keys,
    leads: Vec<Lead>,
    level: Level,
    /// The most levels in one value.
    nesting: usize,
}

/// What stood before a value: a brace or comma, the key, the colon, and any spaces.
#[derive(Clone, Copy)]
struct Lead {
    bytes: [u8; LEAD_BYTES],
    /// A bit for each of those bytes that counts. A lead that is too long has one that cannot match.
    mask: u64,
    length: u32,
    field: Option<u32>,
}

/// Where a field is in the line. One that is missing has an empty value.
#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    lead: u32,
    start: u32,
    end: u32,
    /// Whether the value is anything but a string with escapes, an array or an object.
    pub(super) is_plain: bool,
}

impl Member {
    #[inline]
    pub(super) fn value(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Why the scan of a line ended early.
enum Halt {
    Invalid,
    TooDeep,
    /// Two keys that differ only in case; these are the starts of their leads.
    Ambiguous(usize, usize),
}

impl Scanner {
    pub(super) fn new(fields: &[(usize, String)], nesting: usize) -> Scanner {
        Scanner { keys: Keys::new(fields), leads: Vec::new(), level: Level::new(), nesting }
    }

    /// Fills in `members`, by field. Vectors may look past the line's end, into the rest of `text`.
    #[inline]
    pub(super) fn scan(
        &mut self,
        text: &str,
        line: Range<usize>,
        members: &mut [Member],
    ) -> Result<(), Fault> {
        let scanned =
            dispatch!(self.level, simd => self.scan_with(simd, text, line.clone(), members));
        scanned.map_err(|halt| halt.explain(text, line, self.nesting))
    }

    #[inline(always)]
    fn scan_with<S: Simd>(
        &mut self,
        simd: S,
        text: &str,
        line: Range<usize>,
        members: &mut [Member],
    ) -> Result<(), Halt> {
        let (bytes, mut at) = (text.as_bytes(), line.start);
        for number in 0.. {
            let (start, field) = match self.leads.get(number) {
                Some(lead) if lead.is_at(simd, &bytes[at..]) => {
                    (at + lead.length as usize, lead.field)
                }
                _ if number > 0 && at + 1 == line.end && bytes[at] == b'}' => break,
                _ => match self.read_lead(&text[..line.end], at, number)? {
                    Some(found) => found,
                    None => break,
                },
            };
            let (start, end, is_plain) = match plain_length(simd, &bytes[start..]) {
                Some(length) => (start, start + length, true),
                None if let Some(length) = nested_length(simd, &bytes[start..], self.nesting) => {
                    (start, start + length, false)
                }
                None => skip_value(&bytes[..line.end], start, self.nesting)?,
            };
            if let Some(field) = field {
                let member =
                    Member { lead: at as u32, start: start as u32, end: end as u32, is_plain };
                let earlier = std::mem::replace(&mut members[field as usize], member);
                if earlier.end != 0 {
                    check_same_key(text, earlier.lead as usize, at)?;
                }
            }
            at = end;
        }
        Ok(())
    }

    /// Where the next value starts, and its field; `None` if the object and the line end.
    #[inline(never)]
    fn read_lead(
        &mut self,
        line: &str,
        from: usize,
        number: usize,
    ) -> Result<Option<(usize, Option<u32>)>, Halt> {
        let bytes = line.as_bytes();
        let closes =
            |at: usize| bytes.get(at) == Some(&b'}') && skip_spaces(bytes, at + 1) == bytes.len();
        let mark = skip_spaces(bytes, from);
        if bytes.get(mark) != Some(if number == 0 { &b'{' } else { &b',' }) {
            return if number > 0 && closes(mark) { Ok(None) } else { Err(Halt::Invalid) };
        }
        if number == 0 && closes(skip_spaces(bytes, mark + 1)) {
            return Ok(None);
        }
        let (key, key_end) = read_key(line, from).ok_or(Halt::Invalid)?;
        let colon = skip_spaces(bytes, key_end);
        if bytes.get(colon) != Some(&b':') {
            return Err(Halt::Invalid);
        }
        let (start, field) = (skip_spaces(bytes, colon + 1), self.keys.field(&key));
        if number < MOST_LEADS {
            let lead = Lead::new(&bytes[from..start], field);
            self.leads.resize(self.leads.len().max(number + 1), lead);
            self.leads[number] = lead;
        }
        Ok(Some((start, field)))
    }
}

impl Lead {
    fn new(text: &[u8], field: Option<u32>) -> Lead {
        let (mut bytes, kept) = ([0; LEAD_BYTES], text.len().min(LEAD_BYTES));
        bytes[..kept].copy_from_slice(&text[..kept]);
        let mask = (1 << text.len().min(LEAD_BYTES + 1)) - 1;
        Lead { bytes, mask, length: text.len() as u32, field }
    }

    #[inline(always)]
    fn is_at<S: Simd>(&self, simd: S, text: &[u8]) -> bool {
        let Some(found) = text.first_chunk::<LEAD_BYTES>() else { return false };
        let same = u8x32::from_slice(simd, found).simd_eq(u8x32::from_slice(simd, &self.bytes));
        self.mask & !same.to_bitmask() == 0
    }
}

/// The start and end of any value, and whether it is plain.
#[inline(never)]
fn skip_value(line: &[u8], from: usize, nesting: usize) -> Result<(usize, usize, bool), Halt> {
    /// How deep the parser's own, quicker way of skipping goes.
    const PARSERS_NESTING: usize = 201;
    let start = skip_spaces(line, from);
    let mut parser = Jiter::new(&line[start..]);
    if nesting < PARSERS_NESTING || parser.next_skip().is_err() {
        parser = Jiter::new(&line[start..]);
        let peek = parser.peek().map_err(|_| Halt::Invalid)?;
        skip_levels(&mut parser, peek, nesting).map_err(|error| match error {
            Some(_) => Halt::Invalid,
            None => Halt::TooDeep,
        })?;
    }
    Ok((start, start + parser.current_index(), !b"\"[{".contains(&line[start])))
}

/// Skips a value of at most so many `levels`. A deeper one gives no error of the parser's.
fn skip_levels(parser: &mut Jiter, peek: Peek, levels: usize) -> Result<(), Option<JiterError>> {
    if !matches!(peek, Peek::Array | Peek::Object) {
        return Ok(parser.known_skip(peek)?);
    }
    let inner = levels.checked_sub(1).ok_or(None)?;
    if peek == Peek::Array {
        let mut next = parser.known_array()?;
        while let Some(peek) = next {
            recurse(|| skip_levels(parser, peek, inner))?;
            next = parser.array_step()?;
        }
    } else {
        let mut has_member = parser.known_object()?.is_some();
        while has_member {
            let peek = parser.peek()?;
            recurse(|| skip_levels(parser, peek, inner))?;
            has_member = parser.next_key()?.is_some();
        }
    }
    Ok(())
}

fn skip_spaces(line: &[u8], from: usize) -> usize {
    from + line[from..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// The key of the lead that starts at `lead`, and the position behind it.
fn read_key(line: &str, lead: usize) -> Option<(Cow<'_, str>, usize)> {
    let bytes = line.as_bytes();
    let start = skip_spaces(bytes, skip_spaces(bytes, lead) + 1);
    let content = line[start..].strip_prefix('"')?;
    let length = content.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
    if content.as_bytes()[length] == b'"' {
        return Some((content[..length].into(), start + length + 2));
    }
    let mut parser = Jiter::new(&bytes[start..]);
    let key = parser.next_str().ok()?.to_owned();
    Some((key.into(), start + parser.current_index()))
}

/// Of two equal keys the last counts, as in most readers.
#[cold]
fn check_same_key(text: &str, first: usize, second: usize) -> Result<(), Halt> {
    let key = |lead| read_key(text, lead).map(|(key, _)| key);
    if key(first) == key(second) { Ok(()) } else { Err(Halt::Ambiguous(first, second)) }
}

impl Halt {
    #[cold]
    fn explain(self, text: &str, line: Range<usize>, nesting: usize) -> Fault {
        let too_deep = || Fault::limit("nesting", nesting);
        match self {
            Halt::TooDeep => too_deep(),
            Halt::Ambiguous(first, second) => {
                let key = |lead| read_key(text, lead).unwrap_or_default().0;
                Fault::ambiguous_keys(&key(first), &key(second))
            }
            Halt::Invalid => {
                let mut parser = Jiter::new(text[line].as_bytes());
                let skipped = (parser.peek().map_err(Some))
                    .and_then(|peek| skip_levels(&mut parser, peek, nesting.saturating_add(1)))
                    .and_then(|()| Ok(parser.finish()?));
                match skipped {
                    Err(None) => too_deep(),
                    Err(Some(error)) => {
                        fault!("MALFORMED_JSON_RECORD", "invalid JSON: {}", error.error_type)
                    }
                    Ok(()) => fault!("MALFORMED_JSON_RECORD", "the line is not a JSON object"),
                }
            }
        }
    }
}
