//! Columns of untyped fields, which the readers of text files fill without going through Arrow.

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::column::{Column, Columns};
use super::layout::{Layout, Text};
use crate::value::{Type, Value};

/// Copying this much, needed or not, is cheaper than a copy of unknown length.
const SHORT_CELL_BYTES: usize = 24;

/// Cells of text, one after the other. An empty one is NULL.
pub(crate) struct TextColumn {
    pub(super) offsets: Vec<i32>,
    pub(super) text: String,
}

impl TextColumn {
    pub(crate) fn new() -> TextColumn {
        TextColumn { offsets: vec![0], text: String::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.offsets.truncate(1);
        self.text.clear();
    }

    /// Adds `source[span]` to the cell that is being made.
    #[inline(always)]
    pub(crate) fn append(&mut self, source: &str, span: Range<usize>) {
        let end = self.text.len() + span.len();
        match source.get(span.start..span.start + SHORT_CELL_BYTES) {
            Some(ample) if span.len() <= SHORT_CELL_BYTES => {
                self.text.push_str(ample);
                self.text.truncate(end);
            }
            _ => self.text.push_str(&source[span]),
        }
    }

    /// Ends the cell, as NULL if it is one of `nulls`.
    #[inline(always)]
    pub(crate) fn end_cell(&mut self, nulls: &[String]) {
        if !nulls.is_empty() {
            let start = self.offsets[self.offsets.len() - 1] as usize;
            if nulls.iter().any(|null| *null == self.text[start..]) {
                self.text.truncate(start);
            }
        }
        self.offsets.push(self.text.len() as i32);
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &str {
        &self.text[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

/// Fields must come in the order of their positions.
impl<'b> Columns<'b> {
    pub(crate) fn add_texts(&mut self, field: usize, cells: &'b TextColumn) {
        let (starts, ends) = (&cells.offsets[..], &cells.offsets[1..]);
        let present = BooleanBuffer::collect_bool(ends.len(), |row| starts[row] != ends[row]);
        self.add(field, untyped(present, Layout::Text(Text::Cells(cells))));
    }

    pub(crate) fn add_values(&mut self, field: usize, values: &'b [Value<'b>]) {
        let present = BooleanBuffer::collect_bool(values.len(), |row| !values[row].is_null());
        self.add(field, untyped(present, Layout::Values(values)));
    }
}

fn untyped(present: BooleanBuffer, layout: Layout<'_>) -> Column<'_> {
    Column { ty: Type::Any, len: present.len(), nulls: Some(NullBuffer::new(present)), layout }
}
