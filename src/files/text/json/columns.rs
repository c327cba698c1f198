//! One field of a block of JSON rows as a column. A field that has only strings, or only short
//! numbers, is laid out so that the batch VM reads the whole block at once.

use std::ops::Range;

use arrow_buffer::BooleanBuffer;

use crate::Value;
use crate::json::{Decoder, Projection, Span};
use crate::vector::{Numbers, Rows};
use crate::vm::batch::{Columns, TextColumn};

/// The scanned rows of one block.
pub(super) struct ScannedRows<'b> {
    pub(super) text: &'b str,
    /// For each row, a span for each of the projection's slots.
    pub(super) spans: &'b [Span],
    pub(super) len: usize,
    pub(super) projection: &'b Projection,
    pub(super) decoder: &'b Decoder,
}

impl<'b> ScannedRows<'b> {
    /// Adds the field in `slot`. `room` takes its text.
    pub(super) fn add_column(&self, slot: usize, room: &'b mut TextColumn, to: &mut Columns<'b>) {
        let (field, bytes) = (self.projection.positions()[slot], self.text.as_bytes());
        let arena = self.decoder.arena();
        // A value's first byte tells its kind, and a missing one counts as `null`.
        let kinds = arena.alloc_slice_fill_with(self.len, |row| {
            bytes[self.span(row, slot)].first().copied().unwrap_or(b'n')
        });
        let present = BooleanBuffer::collect_bool(self.len, |row| kinds[row] != b'n');
        let others = kinds.iter().filter(|&&kind| kind != b'n' && kind != b'"').count();
        if others == 0 {
            room.fill((0..self.len).map(|row| self.string(row, slot, kinds[row])));
            return to.add_strings(field, room, present);
        }
        let rows =
            Rows::from_flags(arena.alloc_slice_fill_iter(kinds.iter().map(|&it| it != b'n')));
        match Numbers::parse((bytes, |row| self.span(row, slot)), b'.', (&rows, self.len), arena) {
            Some(numbers) => to.add_numbers(field, numbers, present),
            None => {
                let value = |row| self.value(row, slot);
                to.add_values(field, arena.alloc_slice_fill_with(self.len, value));
            }
        }
    }

    #[inline(always)]
    fn span(&self, row: usize, slot: usize) -> Range<usize> {
        self.spans[row * self.projection.slots().len() + slot].range()
    }

    #[inline(always)]
    fn value(&self, row: usize, slot: usize) -> Value<'b> {
        let spans = &self.spans[row * self.projection.slots().len()..];
        self.decoder.value(self.projection, self.text, spans, slot)
    }

    /// The length of a string or a NULL, and text that starts with it.
    #[inline(always)]
    fn string(&self, row: usize, slot: usize, kind: u8) -> (usize, &'b [u8]) {
        let span = self.spans[row * self.projection.slots().len() + slot];
        if span.is_plain() || kind != b'"' {
            let range = span.range();
            let length = if kind == b'"' { range.len() - 2 } else { 0 };
            return (length, self.text.as_bytes().get(range.start + 1..).unwrap_or_default());
        }
        match self.value(row, slot) {
            Value::Text(text) => (text.len(), text.as_bytes()),
            _ => unreachable!("a value that starts with a quote is a string"),
        }
    }
}
