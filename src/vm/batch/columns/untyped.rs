//! Columns of untyped fields, which the readers of text files fill without going through Arrow.

use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::column::{Column, Columns};
use super::layout::Layout;
use super::text_layout::TextLayout;
use crate::value::{Type, Value};
use crate::vector::Numbers;

/// Copying this much, needed or not, is cheaper than a copy of unknown length.
pub(crate) const SHORT_CELL_BYTES: usize = 32;

/// Copies the cell that `text` starts with to the start of `room`.
#[inline(always)]
pub(crate) fn copy_cell(room: &mut [u8], length: usize, text: &[u8]) {
    match (room.first_chunk_mut::<SHORT_CELL_BYTES>(), text.first_chunk()) {
        (Some(place), Some(ample)) if length <= SHORT_CELL_BYTES => *place = *ample,
        _ => room[..length].copy_from_slice(&text[..length]),
    }
}

/// Room for the cells of one column, which is used again for each block.
#[derive(Default)]
pub(crate) struct TextColumn {
    offsets: Vec<i32>,
    /// Longer than the cells in it.
    bytes: Vec<u8>,
}

impl TextColumn {
    /// Each cell is a length, and UTF-8 that starts with the cell and may go on behind it.
    #[inline(always)]
    pub(crate) fn fill<'t>(&mut self, cells: impl ExactSizeIterator<Item = (usize, &'t [u8])>) {
        self.offsets.resize(cells.len() + 1, 0);
        let (mut room, mut end) = (self.bytes.as_mut_slice(), 0);
        for (offset, (length, text)) in self.offsets[1..].iter_mut().zip(cells) {
            if room.len() < end + length + SHORT_CELL_BYTES {
                self.bytes.resize((end + length) / 4 * 5 + 4 * SHORT_CELL_BYTES, 0);
                room = &mut self.bytes;
            }
            copy_cell(&mut room[end..], length, text);
            end += length;
            *offset = end as i32;
        }
    }
}

impl<'b> Columns<'b> {
    /// An empty cell is NULL.
    pub(crate) fn add_texts(&mut self, field: usize, column: &'b TextColumn) {
        let (offsets, ends) = (&column.offsets[..], &column.offsets[1..]);
        let present = BooleanBuffer::collect_bool(ends.len(), |row| offsets[row] != ends[row]);
        self.add_strings(field, column, present);
    }

    pub(crate) fn add_strings(
        &mut self,
        field: usize,
        column: &'b TextColumn,
        present: BooleanBuffer,
    ) {
        let offsets = &column.offsets[..];
        let bytes = &column.bytes[..offsets[present.len()] as usize];
        let text = simdutf8::basic::from_utf8(bytes).expect("each cell is UTF-8");
        self.add(field, untyped(present, Layout::Text(TextLayout::Cells(offsets, text))));
    }

    pub(crate) fn add_numbers(
        &mut self,
        field: usize,
        numbers: &'b Numbers<'b>,
        present: BooleanBuffer,
    ) {
        self.add(field, untyped(present, Layout::Numbers(numbers)));
    }

    pub(crate) fn add_values(&mut self, field: usize, values: &'b [Value<'b>]) {
        let present = BooleanBuffer::collect_bool(values.len(), |row| !values[row].is_null());
        self.add(field, untyped(present, Layout::Values(values)));
    }
}

fn untyped(present: BooleanBuffer, layout: Layout<'_>) -> Column<'_> {
    Column::of(Type::Any, present.len(), Some(NullBuffer::new(present)), layout)
}
