//! The text of a block's rows, end to end, so that one pass can serve them all.

use std::hint::{cold_path, select_unpredictable};
use std::ops::Range;

use arrow_array::StringViewArray;
use fearless_simd::{Level, dispatch};

use crate::pattern::Needle;
use crate::pattern::text_set::{HEAD_BYTES, head, head_of_word};
use crate::value::Scratch;
use crate::vector::Rows;
use crate::vm::batch::columns::{SHORT_CELL_BYTES, TextLayout, copy_cell};
use crate::vm::batch::select::{select, select_pairs};

/// A view holds a length, and then a string of up to this many bytes itself.
pub(crate) const INLINE_BYTES: usize = 12;
/// Cells that add up to more are so long that a copy costs more than it saves.
const MOST_COPIED: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct PackedText<'a> {
    /// It may hold other rows too.
    pub(crate) bytes: &'a [u8],
    /// Where the first row starts, and then where each row ends.
    pub(crate) offsets: &'a [i32],
}

impl<'a> PackedText<'a> {
    /// `None` unless the text lies end to end already.
    pub(crate) fn in_place(
        text: TextLayout<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Option<PackedText<'a>> {
        let rows = rows.start..=rows.end;
        Some(match text {
            TextLayout::Small(array) => {
                PackedText { bytes: array.value_data(), offsets: &array.value_offsets()[rows] }
            }
            TextLayout::Cells(offsets, text) => {
                PackedText { bytes: text.as_bytes(), offsets: &offsets[rows] }
            }
            TextLayout::Large(array) => {
                let wide = &array.value_offsets()[rows];
                let first = wide[0];
                i32::try_from(wide.last()? - first).ok()?;
                let offsets = wide.iter().map(|&offset| (offset - first) as i32);
                PackedText {
                    bytes: &array.value_data()[first as usize..],
                    offsets: scratch.arena().alloc_slice_fill_iter(offsets),
                }
            }
            TextLayout::View(_) | TextLayout::Slices(_) | TextLayout::Repeated(_) => return None,
        })
    }

    /// Puts scattered text end to end, if that pays.
    pub(crate) fn copied(
        text: TextLayout<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Option<PackedText<'a>> {
        match text {
            TextLayout::View(array) => {
                let total = view_lengths(array, rows.clone()).sum();
                PackedText::of_cells(view_cells(array, rows), total, scratch)
            }
            TextLayout::Slices(texts) => {
                let cells = texts[rows].iter().map(|text| (text.len(), text.as_bytes()));
                PackedText::of_cells(cells.clone(), cells.map(|(length, _)| length).sum(), scratch)
            }
            _ => None,
        }
    }

    #[inline]
    fn of_cells<'t>(
        cells: impl ExactSizeIterator<Item = (usize, &'t [u8])>,
        total: usize,
        scratch: &'a Scratch,
    ) -> Option<PackedText<'a>> {
        let room = (total <= MOST_COPIED).then_some(total + SHORT_CELL_BYTES)?;
        let (arena, mut end) = (scratch.arena(), 0);
        let bytes = arena.alloc_slice_fill_copy(room, 0);
        let offsets = arena.alloc_slice_fill_copy(cells.len() + 1, 0);
        for (offset, (length, text)) in offsets[1..].iter_mut().zip(cells) {
            copy_cell(&mut bytes[end..], length, text);
            end += length;
            *offset = end as i32;
        }
        Some(PackedText { bytes, offsets })
    }

    pub(crate) fn starts(self) -> &'a [i32] {
        &self.offsets[..self.offsets.len() - 1]
    }

    pub(crate) fn ends(self) -> &'a [i32] {
        &self.offsets[1..]
    }

    #[inline]
    pub(crate) fn span(self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    pub(crate) fn longest(self) -> usize {
        let lengths = self.starts().iter().zip(self.ends()).map(|(start, end)| end - start);
        dispatch!(Level::new(), _ => lengths.fold(0, i32::max) as usize)
    }

    /// That of all the rows.
    pub(crate) fn whole_span(self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[self.offsets.len() - 1] as usize
    }

    /// The eight bytes that are `shift` past each of some rising places. Those outside are arbitrary.
    fn words(self, places: &[i32], shift: i32, scratch: &'a Scratch) -> &'a mut [u64] {
        let words = scratch.arena().alloc_slice_fill_copy(places.len(), 0);
        for (word, &place) in words.iter_mut().zip(places) {
            let place = place.wrapping_add(shift) as u32 as usize;
            *word = match self.bytes.get(place..place + 8).and_then(<[u8]>::first_chunk) {
                Some(window) => u64::from_le_bytes(*window),
                None => {
                    cold_path();
                    head(self.bytes.get(place..).unwrap_or_default())
                }
            };
        }
        words
    }

    /// The head of each row's text.
    pub(crate) fn heads(self, scratch: &'a Scratch) -> &'a [u64] {
        let heads = self.words(self.starts(), 0, scratch);
        dispatch!(Level::new(), _ => {
            for ((word, &start), &end) in heads.iter_mut().zip(self.starts()).zip(self.ends()) {
                *word = head_of_word(*word, (end - start) as usize);
            }
        });
        heads
    }

    /// Those of `rows` that end with `needle`. If not `at_end`, those that start with it, as their
    /// heads are known to do.
    pub(crate) fn rows_edged_by(
        self,
        needle: &Needle,
        at_end: bool,
        rows: &Rows,
        scratch: &'a Scratch,
    ) -> Rows {
        let (width, starts, ends) = (needle.len(), self.starts(), self.ends());
        let least = i32::try_from(width).unwrap_or(i32::MAX);
        let mut rows = select_pairs(starts, ends, rows, move |start, end| end - start >= least);
        let (places, shift) = if at_end { (ends, -least) } else { (starts, 0) };
        let Some(words) = needle.words().filter(|_| 3 * rows.count() > places.len()) else {
            let place = |row: usize| (places[row] + shift) as usize;
            return rows.filter(|row| needle.is_at(self.bytes, place(row)));
        };
        let is_known = !at_end && (9..=8 + HEAD_BYTES).contains(&width);
        for &word in &words[usize::from(is_known)..] {
            let found = self.words(places, shift + word.offset as i32, scratch);
            rows = select(found, &rows, move |found| word.is(found));
        }
        rows
    }
}

pub(crate) fn view_lengths(
    array: &StringViewArray,
    rows: Range<usize>,
) -> impl Iterator<Item = usize> {
    array.views()[rows].iter().map(|&view| view as u32 as usize)
}

/// Each cell's length, and bytes that start with it.
fn view_cells(
    array: &StringViewArray,
    rows: Range<usize>,
) -> impl ExactSizeIterator<Item = (usize, &[u8])> {
    let (views, raw) = (array.views(), array.views().inner().as_slice());
    rows.map(move |row| {
        let [length, _, buffer, offset] =
            [0, 32, 64, 96].map(|at| (views[row] >> at) as u32 as usize);
        let is_inline = length <= INLINE_BYTES;
        let outside = array.data_buffers().get(select_unpredictable(is_inline, 0, buffer));
        let outside = outside.map(|bytes| bytes.as_slice()).unwrap_or_default();
        let (bytes, start) =
            select_unpredictable(is_inline, (raw, 16 * row + 4), (outside, offset));
        // The view of a NULL may point anywhere.
        let rest = bytes.get(start..).unwrap_or_default();
        (length.min(rest.len()), rest)
    })
}
