//! The text of a block's rows, end to end, so that one pass can serve them all.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::text_layout::{INLINE_BYTES, TextLayout, Views, decode};
use crate::value::Scratch;

/// Cells that add up to more are so long that a copy costs more than it saves.
const MOST_COPIED: usize = 1 << 20;
/// Copying this much, needed or not, is cheaper than a copy of unknown length.
const COPIED_AT_ONCE: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct PackedText<'a> {
    /// The buffer that holds the rows, and maybe others before and after them.
    pub(crate) bytes: &'a [u8],
    /// Where the first row starts, and then where each row ends.
    pub(crate) offsets: &'a [i32],
}

impl<'a> PackedText<'a> {
    /// `None` unless the layout has its text end to end.
    pub(crate) fn in_place(
        text: TextLayout<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Option<PackedText<'a>> {
        match text {
            TextLayout::Packed(offsets, bytes) => {
                let (base, offsets) = offsets.block(rows, scratch)?;
                Some(PackedText { bytes: &bytes[base..], offsets })
            }
            TextLayout::Cells(offsets, text) => Some(PackedText {
                bytes: text.as_bytes(),
                offsets: &offsets[rows.start..=rows.end],
            }),
            TextLayout::Views(_) | TextLayout::Slices(_) | TextLayout::Repeated(_) => None,
        }
    }

    /// Puts scattered text end to end, unless it is too long for that to pay.
    pub(crate) fn gathered(
        text: TextLayout<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Option<PackedText<'a>> {
        match text {
            TextLayout::Views(views) => PackedText::of_adjacent_views(views, rows.clone(), scratch)
                .or_else(|| {
                    let total = views.lengths(rows.clone()).map(|length| length as usize).sum();
                    PackedText::copied(
                        rows,
                        total,
                        scratch,
                        #[inline(always)]
                        |row| views.locate(row),
                    )
                }),
            TextLayout::Slices(texts) => {
                let total = texts[rows.clone()].iter().map(|text| text.len()).sum();
                PackedText::copied(
                    rows,
                    total,
                    scratch,
                    #[inline(always)]
                    |row| (texts[row].as_bytes(), 0..texts[row].len()),
                )
            }
            _ => None,
        }
    }

    /// Views of long strings mostly point at one string after another, and then need no copy.
    fn of_adjacent_views(
        text: Views<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Option<PackedText<'a>> {
        let views = &text.views[rows];
        let first = *views.iter().find(|&&view| view as u32 as usize > INLINE_BYTES)?;
        let (buffer, start) = ((first >> 64) as u32, (first >> 96) as u64);
        let offsets = scratch.arena().alloc_slice_fill_copy(views.len() + 1, start as i32);
        let mut end = start;
        for (offset, &view) in offsets[1..].iter_mut().zip(views) {
            let length = view as u32;
            let is_next = (view >> 64) as u64 == end << 32 | u64::from(buffer);
            if !((length == 0) | (is_next & (length as usize > INLINE_BYTES))) {
                return None;
            }
            end += u64::from(length);
            *offset = end as i32;
        }
        let bytes = text.buffers.get(buffer as usize)?.as_slice();
        (end <= bytes.len().min(i32::MAX as usize) as u64).then_some(PackedText { bytes, offsets })
    }

    #[inline(always)]
    fn copied<'t>(
        rows: Range<usize>,
        total: usize,
        scratch: &'a Scratch,
        locate: impl Fn(usize) -> (&'t [u8], Range<usize>),
    ) -> Option<PackedText<'a>> {
        let room = (total <= MOST_COPIED).then_some(total + COPIED_AT_ONCE)?;
        let bytes = scratch.arena().alloc_slice_fill_copy(room, 0);
        let offsets = scratch.arena().alloc_slice_fill_copy(rows.len() + 1, 0);
        dispatch!(Level::new(), _ => {
            let (bytes, mut end) = (&mut *bytes, 0);
            for (offset, row) in offsets[1..].iter_mut().zip(rows) {
                let (source, span) = locate(row);
                let length = span.end - span.start;
                match source.get(span.start..span.start + COPIED_AT_ONCE) {
                    Some(ample) if length <= COPIED_AT_ONCE => {
                        bytes[end..end + COPIED_AT_ONCE].copy_from_slice(ample);
                    }
                    _ => {
                        let cell = source.get(span).unwrap_or_default();
                        bytes[end..end + cell.len()].copy_from_slice(cell);
                    }
                }
                end += length;
                *offset = end as i32;
            }
        });
        Some(PackedText { bytes, offsets })
    }

    pub(crate) fn starts(self) -> &'a [i32] {
        &self.offsets[..self.offsets.len() - 1]
    }

    pub(crate) fn ends(self) -> &'a [i32] {
        &self.offsets[1..]
    }

    /// The span of all the rows together.
    pub(crate) fn whole_span(self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[self.offsets.len() - 1] as usize
    }

    /// Each row as a string. One check of the whole buffer serves them all.
    pub(crate) fn slices(self, scratch: &'a Scratch) -> &'a [&'a str] {
        let first = self.offsets[0];
        let text = simdutf8::basic::from_utf8(&self.bytes[self.whole_span()]).unwrap_or_default();
        scratch.arena().alloc_slice_fill_iter(self.offsets.array_windows().map(|&[start, end]| {
            text.get((start - first) as usize..(end - first) as usize)
                .unwrap_or_else(|| decode(&self.bytes[start as usize..end as usize], scratch))
        }))
    }
}

impl<'a> TextLayout<'a> {
    /// Each of `rows` as a string.
    pub(crate) fn slices(self, rows: Range<usize>, scratch: &'a Scratch) -> &'a [&'a str] {
        if let TextLayout::Slices(texts) = self {
            return &texts[rows];
        }
        let packed = PackedText::in_place(self, rows.clone(), scratch);
        match packed.or_else(|| PackedText::gathered(self, rows.clone(), scratch)) {
            Some(packed) => packed.slices(scratch),
            None => scratch.arena().alloc_slice_fill_iter(rows.map(|row| self.get(row, scratch))),
        }
    }
}
