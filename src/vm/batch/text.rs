//! Tests of a block of a text column, which go to single rows only for what is left to decide.
//!
//! Short strings and prefixes are compared as one word a row. A search runs over the block's whole
//! buffer, and the rows that it hits are then tested.

use std::cell::OnceCell;
use std::ops::Range;

use arrow_array::{GenericStringArray, OffsetSizeTrait, StringViewArray};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::layout::Text;
use super::select::select;
use crate::ir::Test;
use crate::ir::vector::Rows;
use crate::pattern::text_set::{HEAD_BYTES, head, head_of_word};
use crate::pattern::{Like, Needle, TextSet};
use crate::value::Scratch;

/// With fewer active rows than one in this many, looking at each beats a pass over the block.
const SPARSE: usize = 8;
/// A set with more members than this costs less to look up than to compare with each.
const MOST_PASSES: usize = 10;

pub(super) struct TextBlock<'a> {
    text: Text<'a>,
    rows: Range<usize>,
    scratch: &'a Scratch,
    heads: OnceCell<&'a [u64]>,
    beyond_ascii: OnceCell<Rows>,
}

impl<'a> TextBlock<'a> {
    pub(super) fn new(text: Text<'a>, rows: Range<usize>, scratch: &'a Scratch) -> TextBlock<'a> {
        TextBlock { text, rows, scratch, heads: OnceCell::new(), beyond_ascii: OnceCell::new() }
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &'a str {
        self.text.get(self.rows.start + row)
    }

    /// The `active` rows, none of them NULL, that pass `test`.
    pub(super) fn select(&self, test: &Test, active: &Rows) -> Rows {
        let one_by_one =
            |rows: Rows| rows.filter(|row| test.holds_for_text(self.get(row), self.scratch));
        if active.count() * SPARSE < self.rows.len() {
            return one_by_one(*active);
        }
        match test {
            Test::Texts(texts) => self.members(texts, active),
            Test::Like(like) => match self.like_candidates(like, active) {
                (rows, true) => rows,
                (rows, false) => one_by_one(rows),
            },
            Test::Regex(regex) => one_by_one(
                regex
                    .required()
                    .and_then(|needle| self.containing(needle, active))
                    .unwrap_or(*active),
            ),
            Test::Cased(cased) => {
                let to_map = (*active & self.beyond_ascii())
                    .filter(|row| cased.needs_mapping(self.get(row)));
                let mut passed =
                    to_map.filter(|row| cased.holds_once_mapped(self.get(row), self.scratch));
                if let Some(unmapped) = &cased.on_unmapped {
                    passed |= self.select(unmapped, &(*active - to_map));
                }
                passed
            }
            Test::Null | Test::Ranges(_) => Rows::NONE,
        }
    }

    fn members(&self, texts: &TextSet, active: &Rows) -> Rows {
        let heads = self.heads();
        let is_member =
            |row: usize| texts.position_by_head(heads[row], || self.get(row).as_bytes()).is_some();
        if texts.iter().len() > MOST_PASSES {
            return active.filter(is_member);
        }
        let mut passed = Rows::NONE;
        for member in texts.iter() {
            let case_bits = texts.case_bits(member);
            let wanted = head(member.as_bytes());
            let alike = select(heads, active, move |head| head | case_bits == wanted);
            passed |= if member.len() > HEAD_BYTES { alike.filter(is_member) } else { alike };
        }
        passed
    }

    /// For each row, its position among `texts` counted from 1, or else 0.
    pub(super) fn positions(&self, texts: &TextSet) -> &'a mut [u32] {
        let (arena, heads) = (self.scratch.arena(), self.heads().iter().enumerate());
        match texts.heads_alone() {
            Some(table) => arena.alloc_slice_fill_iter(heads.map(|(_, &head)| {
                let (at, found) = table.probe(head);
                (at as u32 + 1) * u32::from(found)
            })),
            None => arena.alloc_slice_fill_iter(heads.map(|(row, &head)| {
                let found = texts.position_by_head(head, || self.get(row).as_bytes());
                found.map_or(0, |at| at as u32 + 1)
            })),
        }
    }

    /// The rows that may match, and whether they all do.
    fn like_candidates(&self, like: &Like, active: &Rows) -> (Rows, bool) {
        if let Some(prefix) = like.prefix() {
            let known = prefix.len().min(HEAD_BYTES);
            let (kept, case_bits) = ((1 << (8 * known)) - 1, prefix.case_bits());
            let wanted = head(prefix.as_str().as_bytes()) & kept;
            let starts = move |head: u64| {
                ((head | case_bits) & kept == wanted) & (head >> 56 >= known as u64)
            };
            return (
                select(self.heads(), active, starts),
                like.is_prefix() && known == prefix.len(),
            );
        }
        let longest = like.literals().max_by_key(|needle| needle.len()).filter(|_| like.searches());
        match longest.and_then(|needle| self.containing(needle, active)) {
            Some(rows) => (rows, like.as_substring().is_some()),
            None => (*active, false),
        }
    }

    pub(super) fn heads(&self) -> &'a [u64] {
        self.heads.get_or_init(|| {
            let heads = self.scratch.arena().alloc_slice_fill_copy(self.rows.len(), 0);
            match self.text {
                Text::Small(array) => packed_heads(packed(array), self.rows.clone(), heads),
                Text::Large(array) => packed_heads(packed(array), self.rows.clone(), heads),
                Text::View(array) => view_heads(array, self.rows.clone(), heads),
                #[cfg(feature = "files")]
                Text::Cells(offsets, text) => {
                    packed_heads((offsets, text.as_bytes()), self.rows.clone(), heads)
                }
            }
            heads
        })
    }

    /// The `active` rows that contain `needle`, if the block's text lies in one buffer.
    fn containing(&self, needle: &Needle, active: &Rows) -> Option<Rows> {
        let found = self.search(needle.len(), |buffer, found| needle.scan(buffer, found));
        found.filter(|_| needle.len() > 0).map(|rows| rows & *active)
    }

    fn beyond_ascii(&self) -> Rows {
        *self.beyond_ascii.get_or_init(|| {
            self.search(1, |buffer, found| scan_beyond_ascii(buffer, found)).unwrap_or_else(|| {
                Rows::first(self.rows.len()).filter(|row| !self.get(row).is_ascii())
            })
        })
    }

    fn search(
        &self,
        width: usize,
        scan: impl FnOnce(&[u8], &mut dyn FnMut(usize) -> usize),
    ) -> Option<Rows> {
        match self.text {
            Text::Small(array) => Some(search(packed(array), self.rows.clone(), width, scan)),
            Text::Large(array) => Some(search(packed(array), self.rows.clone(), width, scan)),
            Text::View(_) => None,
            #[cfg(feature = "files")]
            Text::Cells(offsets, text) => {
                Some(search((offsets, text.as_bytes()), self.rows.clone(), width, scan))
            }
        }
    }
}

fn packed<O: OffsetSizeTrait>(array: &GenericStringArray<O>) -> (&[O], &[u8]) {
    (array.value_offsets(), array.value_data())
}

/// The rows in which `scan` finds something `width` bytes long.
fn search<O: OffsetSizeTrait>(
    (offsets, bytes): (&[O], &[u8]),
    rows: Range<usize>,
    width: usize,
    scan: impl FnOnce(&[u8], &mut dyn FnMut(usize) -> usize),
) -> Rows {
    let offsets = &offsets[rows.start..=rows.end];
    let (start, ends) = (offsets[0].as_usize(), &offsets[1..]);
    let (mut found, mut row) = (Rows::NONE, 0);
    scan(&bytes[start..offsets[rows.len()].as_usize()], &mut |hit| {
        let at = O::usize_as(start + hit);
        while let Some(next) = ends[row..].first_chunk::<16>() {
            let passed = next.iter().filter(|&&end| end <= at).count();
            row += passed;
            if passed < next.len() {
                break;
            }
        }
        row += ends[row..].iter().take_while(|&&end| end <= at).count();
        let Some(end) = ends.get(row).map(|end| end.as_usize() - start) else { return usize::MAX };
        if hit + width <= end {
            found.insert(row);
        }
        end
    });
    found
}

fn scan_beyond_ascii(buffer: &[u8], found: &mut dyn FnMut(usize) -> usize) {
    let mut from = 0;
    dispatch!(Level::new(), simd => {
        while let Some(chunk) = buffer.get(from..).and_then(<[u8]>::first_chunk::<64>) {
            let high = u8x64::from_slice(simd, chunk).simd_gt(u8x64::splat(simd, 0x7f)).to_bitmask();
            from = if high == 0 { from + 64 } else { found(from + high.trailing_zeros() as usize) };
        }
    });
    while let Some(byte) = buffer.get(from) {
        from = if byte.is_ascii() { from + 1 } else { found(from) };
    }
}

fn packed_heads<O: OffsetSizeTrait>(
    (offsets, bytes): (&[O], &[u8]),
    rows: Range<usize>,
    heads: &mut [u64],
) {
    let offsets = &offsets[rows.start..=rows.end];
    // Only the last few rows of a buffer have fewer than eight bytes from their start on.
    let roomy = offsets[..rows.len()].partition_point(|start| start.as_usize() + 8 <= bytes.len());
    if let Some(last_start) = bytes.len().checked_sub(8) {
        for (word, start) in heads.iter_mut().zip(&offsets[..roomy]) {
            let first = bytes[start.as_usize().min(last_start)..].first_chunk();
            *word = first.map_or(0, |first| u64::from_le_bytes(*first));
        }
    }
    dispatch!(Level::new(), _ => {
        for ((word, &start), &end) in heads.iter_mut().zip(offsets).zip(&offsets[1..]) {
            *word = head_of_word(*word, (end - start).as_usize());
        }
    });
    for (row, word) in heads.iter_mut().enumerate().skip(roomy) {
        *word = head(&bytes[offsets[row].as_usize()..offsets[row + 1].as_usize()]);
    }
}

fn view_heads(array: &StringViewArray, rows: Range<usize>, heads: &mut [u64]) {
    /// A view holds a length, and then a string of up to this many bytes itself.
    const INLINE_BYTES: u32 = 12;
    let views = &array.views()[rows.clone()];
    let mut longest = 0;
    dispatch!(Level::new(), _ => {
        for (word, &view) in heads.iter_mut().zip(views) {
            *word = head_of_word((view >> 32) as u64, view as u32 as usize);
            longest = longest.max(view as u32);
        }
    });
    if longest > INLINE_BYTES {
        let outside = rows.zip(heads).filter(|(_, word)| **word >> 56 > INLINE_BYTES.into());
        outside.for_each(|(row, word)| *word = head(array.value(row).as_bytes()));
    }
}
