//! A block of text, and the forms of it that passes over all its rows need.

use std::cell::OnceCell;
use std::ops::Range;

use arrow_array::StringViewArray;
use fearless_simd::{Level, dispatch};

use super::packed::{INLINE_BYTES, PackedText, view_lengths};
use super::scan::Sought;
use crate::pattern::Needle;
use crate::pattern::text_set::{head, head_of_word};
use crate::value::Scratch;
use crate::vector::{Lanes, Rows, Vector};
use crate::vm::batch::columns::TextLayout;
use crate::vm::batch::select::select;

/// With fewer active rows than one in this many, looking at each beats a pass over the block.
const SPARSE: usize = 8;
/// A pass has a fixed cost too, of about this many rows.
pub(crate) const LEAST_PASS: usize = 128;

pub(crate) struct TextBlock<'a> {
    text: TextLayout<'a>,
    rows: Range<usize>,
    /// The rows that are not NULL.
    pub(crate) present: Rows,
    pub(crate) scratch: &'a Scratch,
    buffer: OnceCell<Option<PackedText<'a>>>,
    heads: OnceCell<&'a [u64]>,
    longest: OnceCell<usize>,
    slices: OnceCell<&'a [&'a str]>,
}

impl<'a> TextBlock<'a> {
    pub(crate) fn new(
        text: TextLayout<'a>,
        rows: Range<usize>,
        present: Rows,
        scratch: &'a Scratch,
    ) -> &'a TextBlock<'a> {
        let in_place = PackedText::in_place(text, rows.clone(), scratch);
        let buffer = in_place.map_or_else(OnceCell::new, |buffer| Some(buffer).into());
        let (heads, longest, slices) = Default::default();
        scratch.arena().alloc(TextBlock {
            text,
            rows,
            present,
            scratch,
            buffer,
            heads,
            longest,
            slices,
        })
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &'a str {
        self.text.get(self.rows.start + row)
    }

    /// The length of the longest text, NULL or not.
    pub(crate) fn longest(&self) -> usize {
        *self.longest.get_or_init(|| match (self.buffer.get(), self.text) {
            (Some(Some(buffer)), _) => buffer.longest(),
            (_, TextLayout::View(array)) => {
                view_lengths(array, self.rows.clone()).max().unwrap_or(0)
            }
            _ => (0..self.rows.len()).map(|row| self.get(row).len()).max().unwrap_or(0),
        })
    }

    pub(crate) fn vector(&self) -> Vector<'a> {
        let slices = self.slices.get_or_init(|| self.text.block(self.rows.clone(), self.scratch));
        Vector { present: self.present, lanes: Lanes::Text(slices) }
    }

    /// Whether a pass over the whole block costs less than looking at each of `rows`.
    pub(crate) fn is_worth_a_pass(&self, rows: &Rows) -> bool {
        rows.count() * SPARSE >= self.rows.len().max(LEAST_PASS)
    }

    /// The text end to end. If it is scattered, it is copied only for enough `active` rows.
    pub(crate) fn buffer(&self, active: &Rows) -> Option<PackedText<'a>> {
        if self.buffer.get().is_none() && 2 * active.count() < self.rows.len() {
            return None;
        }
        *self.buffer.get_or_init(|| PackedText::copied(self.text, self.rows.clone(), self.scratch))
    }

    pub(crate) fn heads(&self) -> &'a [u64] {
        let (rows, arena) = (self.rows.clone(), self.scratch.arena());
        self.heads.get_or_init(|| match (self.buffer.get(), self.text) {
            (Some(Some(buffer)), _) => buffer.heads(self.scratch),
            (_, TextLayout::View(array)) => view_heads(array, rows, &self.present, self.scratch),
            (_, TextLayout::Repeated(text)) => {
                arena.alloc_slice_fill_copy(rows.len(), head(text.as_bytes()))
            }
            (_, text) => {
                let texts = text.block(rows, self.scratch).iter();
                arena.alloc_slice_fill_iter(texts.map(|text| head(text.as_bytes())))
            }
        })
    }

    /// Those of `rows` that start with `needle`, or with `at_end` end with it.
    pub(crate) fn edged_by(&self, needle: &Needle, at_end: bool, rows: &Rows) -> Rows {
        if let Some(Some(buffer)) = self.buffer.get() {
            return buffer.rows_edged_by(needle, at_end, rows, self.scratch);
        }
        rows.filter(|row| {
            let text = self.get(row).as_bytes();
            if at_end { needle.ends(text) } else { needle.is_at(text, 0) }
        })
    }

    /// The `active` rows that contain what is sought, if one pass can find them.
    pub(crate) fn scan(&self, sought: &Sought<'_>, active: &Rows) -> Option<Rows> {
        self.buffer(active)?.rows_with(sought, active, self.scratch)
    }
}

fn view_heads<'a>(
    array: &StringViewArray,
    rows: Range<usize>,
    present: &Rows,
    scratch: &'a Scratch,
) -> &'a [u64] {
    let heads = scratch.arena().alloc_slice_fill_copy(rows.len(), 0);
    dispatch!(Level::new(), _ => {
        for (word, &view) in heads.iter_mut().zip(&array.views()[rows.clone()]) {
            *word = head_of_word((view >> 32) as u64, view as u32 as usize);
        }
    });
    let outside = select(heads, present, |head| head >> 56 > INLINE_BYTES as u64);
    outside.for_each(|row| heads[row] = head(array.value(rows.start + row).as_bytes()));
    heads
}
