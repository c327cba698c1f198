//! The ways in which a column's text is stored.
//!
//! Arrow's strings are read as bytes, because an array from another runtime or from a file may not
//! be UTF-8. Where a `&str` is needed, invalid bytes become U+FFFD; `utf8.rs` says which rows fail.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrow_buffer::Buffer;

use super::offsets::Offsets;
use crate::value::Scratch;

/// A view holds a length, and then a string of up to this many bytes itself.
pub(crate) const INLINE_BYTES: usize = 12;

#[derive(Clone, Copy)]
pub(crate) enum TextLayout<'b> {
    Packed(Offsets<'b>, &'b [u8]),
    Views(Views<'b>),
    /// Offsets into text that is known to be UTF-8.
    Cells(&'b [i32], &'b str),
    /// The results of a kernel.
    Slices(&'b [&'b str]),
    Repeated(&'b str),
}

/// Arrow's string views, and the buffers that the long ones point into.
#[derive(Clone, Copy)]
pub(crate) struct Views<'b> {
    pub(crate) views: &'b [u128],
    pub(crate) buffers: &'b [Buffer],
}

impl<'b> Views<'b> {
    /// The bytes among which a row's text is, and its span in them. The span of a NULL may be outside.
    #[inline(always)]
    pub(crate) fn locate(self, row: usize) -> (&'b [u8], Range<usize>) {
        let view = self.views[row];
        let [length, buffer, offset] = [0, 64, 96].map(|at| (view >> at) as u32 as usize);
        let is_inline = length <= INLINE_BYTES;
        let outside = self.buffers.get(select_unpredictable(is_inline, 0, buffer));
        let outside = outside.map(Buffer::as_slice).unwrap_or_default();
        let inline = (bytemuck::cast_slice(self.views), 16 * row + 4);
        let (bytes, start) = select_unpredictable(is_inline, inline, (outside, offset));
        (bytes, start..start + length)
    }

    #[inline(always)]
    pub(crate) fn lengths(self, rows: Range<usize>) -> impl ExactSizeIterator<Item = u32> {
        self.views[rows].iter().map(|&view| view as u32)
    }
}

impl<'b> TextLayout<'b> {
    #[inline(always)]
    pub(crate) fn bytes(self, row: usize) -> &'b [u8] {
        let (bytes, span) = match self {
            TextLayout::Packed(offsets, bytes) => (bytes, offsets.span(row..row + 1)),
            TextLayout::Views(views) => views.locate(row),
            TextLayout::Cells(offsets, text) => {
                (text.as_bytes(), offsets[row] as usize..offsets[row + 1] as usize)
            }
            TextLayout::Slices(texts) => return texts[row].as_bytes(),
            TextLayout::Repeated(text) => return text.as_bytes(),
        };
        bytes.get(span).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn get(self, row: usize, scratch: &'b Scratch) -> &'b str {
        match self {
            TextLayout::Packed(..) | TextLayout::Views(_) => decode(self.bytes(row), scratch),
            // Only a NULL can start or end within a character.
            TextLayout::Cells(offsets, text) => {
                text.get(offsets[row] as usize..offsets[row + 1] as usize).unwrap_or_default()
            }
            TextLayout::Slices(texts) => texts[row],
            TextLayout::Repeated(text) => text,
        }
    }
}

/// The bytes as text, with U+FFFD for each sequence that is not UTF-8.
#[inline]
pub(crate) fn decode<'a>(bytes: &'a [u8], scratch: &'a Scratch) -> &'a str {
    simdutf8::basic::from_utf8(bytes)
        .unwrap_or_else(|_| scratch.text(&String::from_utf8_lossy(bytes)))
}
