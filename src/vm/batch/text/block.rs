//! A block of text, and the forms of it that passes over all its rows need. Each form is made when
//! it is first needed, and then serves every stream.

use std::cell::OnceCell;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::markers::Chunk;
use super::search::Haystack;
use super::words::{word_at, words_at};
use crate::pattern::steps::{ByteClass, Run};
use crate::pattern::text_set::{head, head_of_word};
use crate::value::Scratch;
use crate::vector::{Lanes, Rows, Vector};
use crate::vm::batch::columns::{INLINE_BYTES, PackedText, TextLayout, longest};

/// A pass has a fixed cost too, of about this many rows.
const LEAST_PASS: usize = 128;
/// Copying scattered text end to end makes a pass about so many times as costly.
const COPY_COST: usize = 2;

pub(crate) struct TextBlock<'a> {
    text: TextLayout<'a>,
    rows: Range<usize>,
    /// The rows that are not NULL.
    pub(crate) present: Rows,
    pub(super) scratch: &'a Scratch,
    packed: OnceCell<Option<PackedText<'a>>>,
    haystack: OnceCell<Option<&'a Haystack<'a>>>,
    wide_characters: OnceCell<&'a [Chunk]>,
    heads: OnceCell<&'a [u64]>,
    tails: OnceCell<&'a [u64]>,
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
        let packed = in_place.map_or_else(OnceCell::new, |packed| Some(packed).into());
        let (haystack, wide_characters, heads, tails, longest, slices) = Default::default();
        scratch.arena().alloc(TextBlock {
            text,
            rows,
            present,
            scratch,
            packed,
            haystack,
            wide_characters,
            heads,
            tails,
            longest,
            slices,
        })
    }

    #[inline(always)]
    pub(super) fn bytes(&self, row: usize) -> &'a [u8] {
        self.text.bytes(self.rows.start + row)
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &'a str {
        match self.slices.get() {
            Some(slices) => slices[row],
            None => self.text.get(self.rows.start + row, self.scratch),
        }
    }

    /// The `rows` whose text passes `test`, one by one.
    #[inline]
    pub(super) fn filter(&self, rows: &Rows, mut test: impl FnMut(&'a str) -> bool) -> Rows {
        // Checking one short row for UTF-8 costs about as much as cutting four out of checked text.
        if self.is_worth_a_pass(rows, 4) {
            self.vector();
        }
        rows.filter(|row| test(self.get(row)))
    }

    /// The length of the longest text, NULL or not.
    pub(crate) fn longest(&self) -> usize {
        *self.longest.get_or_init(|| match (self.packed_already(), self.text) {
            (Some(packed), _) => longest(packed.offsets),
            (_, TextLayout::Views(views)) => {
                dispatch!(Level::new(), _ => views.lengths(self.rows.clone()).fold(0, u32::max) as usize)
            }
            _ => (0..self.rows.len()).map(|row| self.bytes(row).len()).max().unwrap_or(0),
        })
    }

    pub(crate) fn vector(&self) -> Vector<'a> {
        let slices = self.slices.get_or_init(|| match (self.packed_already(), self.text) {
            (Some(packed), TextLayout::Packed(..) | TextLayout::Views(_)) => {
                packed.slices(self.scratch)
            }
            _ => self.text.slices(self.rows.clone(), self.scratch),
        });
        Vector { present: self.present, lanes: Lanes::Text(slices) }
    }

    /// The vector, of which only the `wanted` rows need be right.
    pub(crate) fn vector_of(&self, wanted: &Rows) -> Vector<'a> {
        // Checking one short row for UTF-8 costs about as much as cutting eight out of checked text.
        if self.slices.get().is_some() || self.is_worth_a_pass(wanted, 8) {
            return self.vector();
        }
        let slices = self.scratch.arena().alloc_slice_fill_copy(self.rows.len(), "");
        (*wanted & self.present).for_each(|row| slices[row] = self.get(row));
        Vector { present: self.present, lanes: Lanes::Text(slices) }
    }

    /// Whether a pass over the whole block costs less than looking at each of `rows`, if looking at
    /// one costs as much as passing over `row_cost` rows.
    pub(crate) fn is_worth_a_pass(&self, rows: &Rows, row_cost: usize) -> bool {
        rows.count() * row_cost >= self.rows.len().max(LEAST_PASS)
    }

    pub(super) fn packed_already(&self) -> Option<PackedText<'a>> {
        self.packed.get().copied().flatten()
    }

    /// The text end to end, if a pass over that pays for `rows`.
    pub(crate) fn packed(&self, rows: &Rows, row_cost: usize) -> Option<PackedText<'a>> {
        let row_cost = if self.packed.get().is_some() { row_cost } else { row_cost / COPY_COST };
        let gathered = || PackedText::gathered(self.text, self.rows.clone(), self.scratch);
        self.is_worth_a_pass(rows, row_cost).then(|| *self.packed.get_or_init(gathered))?
    }

    /// The text as it is searched, if a search of all of it pays for `rows`.
    pub(super) fn haystack(&self, rows: &Rows, row_cost: usize) -> Option<&'a Haystack<'a>> {
        let (packed, scratch) = (self.packed(rows, row_cost)?, self.scratch);
        *self.haystack.get_or_init(|| Some(scratch.arena().alloc(Haystack::new(packed, scratch)?)))
    }

    /// The number of characters in each row, if counting them all pays for `rows`.
    pub(crate) fn character_counts(&self, rows: &Rows) -> Option<&'a [i32]> {
        Some(self.haystack(rows, 8)?.character_counts())
    }

    /// The `rows` that have one of `chars`, which are beyond ASCII, or with `None` any such character.
    /// Where the rows are few, it gives all of them that are not ASCII.
    pub(crate) fn rows_beyond_ascii(&self, chars: Option<&[char]>, rows: &Rows) -> Rows {
        let Some(haystack) = self.haystack(rows, 8) else {
            return rows.filter(|row| !self.bytes(row).is_ascii());
        };
        let places =
            self.wide_characters.get_or_init(|| self.scratch.slice(&haystack.wide_characters()));
        let run = |char: &char| {
            Run::new(
                char.encode_utf8(&mut [0; 4])
                    .bytes()
                    .map(|it| ByteClass::between(it, it))
                    .collect(),
            )
        };
        match chars {
            _ if places.is_empty() => Rows::NONE,
            Some(chars) => *rows & haystack.rows_with_one_at(chars.iter().map(run), places),
            None => {
                *rows
                    & haystack
                        .rows_with_one_at([Run::new(vec![ByteClass::LEADING])].into_iter(), places)
            }
        }
    }

    /// Each row's length and first seven bytes.
    pub(super) fn heads(&self) -> &'a [u64] {
        let (rows, arena) = (self.rows.clone(), self.scratch.arena());
        self.heads.get_or_init(|| match (self.packed_already(), self.text) {
            (Some(packed), _) => {
                let heads = words_at(packed.bytes, packed.starts(), 0, self.scratch);
                dispatch!(Level::new(), _ => {
                    for ((word, start), end) in heads.iter_mut().zip(packed.starts()).zip(packed.ends()) {
                        *word = head_of_word(*word, (end - start) as usize);
                    }
                });
                heads
            }
            (_, TextLayout::Views(views)) => {
                let heads = arena.alloc_slice_fill_copy(rows.len(), 0);
                let longest = dispatch!(Level::new(), _ => {
                    let mut longest = 0;
                    let halves = bytemuck::cast_slice::<_, [u64; 2]>(&views.views[rows.clone()]);
                    for (word, &[low, high]) in heads.iter_mut().zip(halves) {
                        *word = head_of_word(low >> 32 | high << 32, low as u32 as usize);
                        longest = longest.max(low & u64::from(u32::MAX));
                    }
                    longest
                });
                if longest as usize > INLINE_BYTES {
                    for (word, row) in heads.iter_mut().zip(rows) {
                        let (bytes, span) = views.locate(row);
                        *word = head_of_word(word_at(bytes, span.start as isize), span.end - span.start);
                    }
                }
                heads
            }
            (_, TextLayout::Repeated(text)) => arena.alloc_slice_fill_copy(rows.len(), head(text.as_bytes())),
            (_, text) => arena.alloc_slice_fill_iter(rows.map(|row| head(text.bytes(row)))),
        })
    }

    /// The eight bytes up to the end of each row. The bytes before a shorter row are arbitrary.
    pub(super) fn tails(&self) -> &'a [u64] {
        let (rows, arena) = (self.rows.clone(), self.scratch.arena());
        self.tails.get_or_init(|| match (self.packed_already(), self.text) {
            (Some(packed), _) => words_at(packed.bytes, packed.ends(), -8, self.scratch),
            (_, TextLayout::Views(views)) => arena.alloc_slice_fill_iter(rows.map(|row| {
                let (bytes, span) = views.locate(row);
                word_at(bytes, span.end as isize - 8)
            })),
            (_, text) => arena.alloc_slice_fill_iter(rows.map(|row| tail(text.bytes(row)))),
        })
    }
}

/// The last eight bytes of a text, with zeros before a shorter one.
#[inline]
pub(super) fn tail(text: &[u8]) -> u64 {
    match text.last_chunk() {
        Some(last) => u64::from_le_bytes(*last),
        None => head(text) << 8 << (8 * (7 - text.len())),
    }
}
