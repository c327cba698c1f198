//! Checks an object's text, and finds the values that are read.
//!
//! The text from one value to the next is predicted (`leads`), and common values are measured with
//! vectors (`measure`). Everything else is left to a full parser (`skip`).

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::leads::{Found, Leads, Role};
use super::measure::{nested_length, plain_length};
use super::projection::Projection;
use super::skip::{fault_of, skip_spaces, value_length, with_parser};
use super::span::{Form, Span};
use crate::value::{Fault, Limits, Value, fold_name_into};

/// The vector code needs this many bytes behind an object, whatever they are. Without them the last
/// few values go to the full parser.
pub(crate) const LOOKAHEAD_BYTES: usize = 32;

/// The most that an entry of an array or an object takes, once it is built.
const ENTRY_BYTES: usize = size_of::<(Value, Value)>();

pub(crate) struct Scanner {
    projection: Arc<Projection>,
    limits: Limits,
    level: Level,
    leads: Leads,
    slots: Vec<SlotState>,
    /// Buffers for one key: as it is written with escapes undone, and folded.
    tape: Vec<u8>,
    folded: String,
    /// A folded key that no row should have, and whether one has had it.
    reserved: Option<(String, bool)>,
}

#[derive(Clone, Copy, Default)]
struct SlotState {
    /// While the scan is inside this slot's object, the number of the lead before that object.
    lead: u32,
    /// Whether any row has had the key.
    was_met: bool,
    /// Whether any row has had an array here, whose objects the scan does not enter.
    was_array: bool,
}

/// Why a scan ended early.
enum Halt {
    /// The text is not an object, is not JSON, or is nested too deeply.
    Invalid,
    /// The keys of the leads that start at these positions name one field.
    Ambiguous(usize, usize),
}

impl Scanner {
    pub(crate) fn new(projection: Arc<Projection>, limits: Limits) -> Scanner {
        let count = projection.slots().len();
        Scanner {
            projection,
            limits,
            level: Level::new(),
            leads: Leads::new(count),
            slots: vec![SlotState::default(); count],
            tape: Vec::new(),
            folded: String::new(),
            reserved: None,
        }
    }

    /// Checks that `text[row]` is one JSON object, and fills in `spans`, which must have an empty
    /// span for each slot. `text` must be shorter than 4 GiB.
    #[inline]
    pub(crate) fn scan(
        &mut self,
        text: &str,
        row: Range<usize>,
        spans: &mut [Span],
    ) -> Result<(), Fault> {
        debug_assert!(spans.len() == self.slots.len() && u32::try_from(text.len()).is_ok());
        if self.leads.is_full() {
            self.leads.forget();
        }
        let bytes = &text.as_bytes()[..text.len().min(row.end + LOOKAHEAD_BYTES)];
        match dispatch!(self.level, simd => self.scan_with(simd, bytes, row.clone(), spans)) {
            Ok(()) if row.len() <= self.limits.value_bytes / ENTRY_BYTES => Ok(()),
            Ok(()) => self.check_size(bytes, spans),
            Err(Halt::Invalid) => Err(fault_of(&bytes[row], self.limits.nesting)),
            Err(Halt::Ambiguous(first, second)) => {
                Err(Fault::ambiguous_keys(&key_of(&bytes[first..]), &key_of(&bytes[second..])))
            }
        }
    }

    /// A value or a lead may be found to run past the row's end. The row is then invalid, as the
    /// scan cannot come to close it there.
    #[inline(always)]
    fn scan_with<S: Simd>(
        &mut self,
        simd: S,
        bytes: &[u8],
        row: Range<usize>,
        spans: &mut [Span],
    ) -> Result<(), Halt> {
        let (own, mut at) = (&bytes[..row.end], row.start);
        // The slot of the object that the scan is in, and the levels left for its values.
        let (mut object, mut levels) = (None, self.limits.nesting);
        let mut previous = Leads::opener(None);
        loop {
            let lead = match self.leads.predict(simd, previous, &bytes[at..]) {
                Some(lead) => lead,
                None => self.read_lead(own, at, object, previous).ok_or(Halt::Invalid)?,
            };
            let (lead_start, mut start) = (at as u32, at + lead.length);
            previous = lead.number;
            if lead.role == Role::Close {
                at = start;
                let Some(slot) = object else {
                    return (skip_spaces(own, at) == row.end).then_some(()).ok_or(Halt::Invalid);
                };
                spans[slot as usize].end = at as u32;
                previous = self.slots[slot as usize].lead;
                (object, levels) = (self.projection.slots()[slot as usize].parent, levels + 1);
                continue;
            }
            let mut form = Form::Plain;
            if let Some(length) = plain_length(simd, &bytes[start..]) {
                at = start + length;
            } else {
                start = skip_spaces(own, start);
                let first = *own.get(start).ok_or(Halt::Invalid)?;
                if let Role::Enter(slot) = lead.role {
                    self.slots[slot as usize].was_array |= first == b'[';
                    if first == b'{' && levels > 0 {
                        let (start, form) = (start as u32, Form::Partial);
                        let span = Span { lead: lead_start, start, end: start, form };
                        note(span, slot, object, bytes, spans)?;
                        self.slots[slot as usize].lead = lead.number;
                        (object, levels, at) = (Some(slot), levels - 1, start as usize);
                        previous = Leads::opener(object);
                        continue;
                    }
                }
                let length = nested_length(simd, &bytes[start..], levels)
                    .or_else(|| value_length(&own[start..], levels, &mut self.tape));
                at = start + length.ok_or(Halt::Invalid)?;
                if matches!(first, b'"' | b'[' | b'{') {
                    form = Form::Whole;
                }
            }
            if let Role::Read(slot) | Role::Enter(slot) = lead.role {
                let span = Span { lead: lead_start, start: start as u32, end: at as u32, form };
                note(span, slot, object, bytes, spans)?;
            }
        }
    }

    /// Reads the lead at `from`, which was not predicted. `None` means that the text is invalid.
    #[inline(never)]
    fn read_lead(
        &mut self,
        text: &[u8],
        from: usize,
        object: Option<u32>,
        previous: u32,
    ) -> Option<Found> {
        let is_first = previous == Leads::opener(object);
        let mark = skip_spaces(text, from);
        let key_start = skip_spaces(text, mark + 1);
        let close = match (is_first, text.get(mark)?) {
            (false, b'}') => Some(mark),
            (true, b'{') if text.get(key_start)? == &b'}' => Some(key_start),
            (true, b'{') | (false, b',') => None,
            _ => return None,
        };
        let Scanner { projection, leads, slots, tape, folded, reserved, .. } = self;
        if let Some(close) = close {
            return Some(leads.learn(object, previous, &text[from..=close], || Role::Close));
        }
        let key_length = with_parser(&text[key_start..], tape, |parser| {
            fold_name_into(parser.next_str().ok()?, folded);
            Some(parser.current_index())
        })?;
        let colon = skip_spaces(text, key_start + key_length);
        (text.get(colon)? == &b':').then_some(())?;
        let role = || {
            if let (None, Some((key, was_met))) = (object, reserved) {
                *was_met |= key == folded;
            }
            let Some(slot) = projection.slot_of_key(object, folded) else { return Role::Skip };
            slots[slot as usize].was_met = true;
            let has_members = !projection.slots()[slot as usize].member_slots.is_empty();
            if has_members { Role::Enter(slot) } else { Role::Read(slot) }
        };
        Some(leads.learn(object, previous, &text[from..skip_spaces(text, colon + 1)], role))
    }

    /// Fails a row whose arrays and objects would outgrow the limit once they are built.
    #[cold]
    fn check_size(&self, bytes: &[u8], spans: &[Span]) -> Result<(), Fault> {
        let built = spans.iter().zip(self.projection.slots()).filter(|(span, slot)| {
            span.form == Form::Whole || span.form == Form::Partial && slot.is_whole
        });
        let entries = built.map(|(span, _)| match &bytes[span.range()] {
            [b'"', ..] => 0,
            nested => memchr::memchr3_iter(b',', b'[', b'{', nested).count(),
        });
        if entries.sum::<usize>() > self.limits.value_bytes / ENTRY_BYTES {
            return Err(Fault::limit("value_bytes", self.limits.value_bytes));
        }
        Ok(())
    }
}

/// What the rows so far have had, for warnings about misspelt names.
#[cfg(feature = "files")]
impl Scanner {
    /// Looks out for a top-level key, which need not be in the projection.
    pub(crate) fn reserve_key(&mut self, key: &str) {
        self.reserved = Some((crate::value::folded_name(key), false));
    }

    /// The reserved key, once a row has had it.
    #[inline]
    pub(crate) fn taken_key(&self) -> Option<&str> {
        self.reserved.as_ref().filter(|(_, was_met)| *was_met).map(|(key, _)| key.as_str())
    }

    /// Whether a row has had the value in `slot`, or may have had it inside an array.
    pub(crate) fn has_met(&self, slot: usize) -> bool {
        let parent = self.projection.slots()[slot].parent;
        self.slots[slot].was_met
            || std::iter::successors(parent, |&at| self.projection.slots()[at as usize].parent)
                .any(|ancestor| self.slots[ancestor as usize].was_array)
    }

    /// Some of the keys that were met where the value in `slot` is looked for.
    pub(crate) fn keys_beside(&self, slot: usize) -> impl Iterator<Item = String> {
        let leads = self.leads.texts_in(self.projection.slots()[slot].parent);
        leads.map(key_of).filter(|key| !key.is_empty())
    }
}

/// Puts the span of a value of `object` in its slot.
#[inline(always)]
fn note(
    span: Span,
    slot: u32,
    object: Option<u32>,
    bytes: &[u8],
    spans: &mut [Span],
) -> Result<(), Halt> {
    let earlier = std::mem::replace(&mut spans[slot as usize], span);
    if earlier.form == Form::Missing {
        return Ok(());
    }
    note_repeat(earlier.lead as usize, slot, object, bytes, spans)
}

/// Of two equal keys the last counts, as in most readers. Two fields that differ only in letter case
/// fail the row. A nested object may hold both, so it is built in full and the VM decides.
#[cold]
fn note_repeat(
    first: usize,
    slot: u32,
    object: Option<u32>,
    bytes: &[u8],
    spans: &mut [Span],
) -> Result<(), Halt> {
    let span = &mut spans[slot as usize];
    let second = span.lead as usize;
    // After a repeated key, the members' spans may point into the first value, so this one is
    // decoded whole.
    if span.form == Form::Partial {
        span.form = Form::Whole;
    }
    match object {
        Some(object) => spans[object as usize].form = Form::Whole,
        None if key_of(&bytes[first..]) == key_of(&bytes[second..]) => {}
        None => return Err(Halt::Ambiguous(first, second)),
    }
    Ok(())
}

/// The key in the lead that `text` starts with; empty if the lead closes an object.
fn key_of(text: &[u8]) -> String {
    let key = &text[skip_spaces(text, 0) + 1..];
    with_parser(key, &mut Vec::new(), |parser| parser.next_str().unwrap_or_default().to_owned())
}
