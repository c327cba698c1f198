//! Passes over the whole buffer of a block of text.
//!
//! Hits are too frequent for the processor to predict, so each step runs over all of them in turn
//! without branching on any: find likely places, verify them, then find their rows.

use std::ops::Range;

use arrow_array::OffsetSizeTrait;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::select::select;
use crate::ir::vector::Rows;
use crate::pattern::Needle;
use crate::pattern::text_set::{head, head_of_word};
use crate::value::{Scratch, set_bits};

/// Places are found for this many chunks of 64 bytes at a time, which bounds their memory.
const CHUNKS: usize = 1024;

const NEAR: usize = 16;

/// The text of some rows, end to end.
pub(super) struct Buffer<'a, O> {
    bytes: &'a [u8],
    /// The column's buffer, of which `bytes` is a part.
    whole: &'a [u8],
    /// Where `bytes` starts in that, and then where each row ends.
    offsets: &'a [O],
}

/// What a pass looks for.
pub(super) enum Sought<'s> {
    Needle(&'s Needle),
    /// One of these characters beyond ASCII, or with `None` any.
    Characters(Option<&'s [char]>),
}

impl<'a, O: OffsetSizeTrait> Buffer<'a, O> {
    pub(super) fn new(offsets: &'a [O], whole: &'a [u8], rows: Range<usize>) -> Buffer<'a, O> {
        let offsets = &offsets[rows.start..=rows.end];
        Buffer {
            bytes: &whole[offsets[0].as_usize()..offsets[rows.len()].as_usize()],
            whole,
            offsets,
        }
    }

    pub(super) fn longest(&self) -> usize {
        let lengths = self.offsets.iter().zip(&self.offsets[1..]).map(|(&start, &end)| end - start);
        dispatch!(Level::new(), _ => lengths.fold(O::zero(), O::max).as_usize())
    }

    /// The head of each row's text.
    pub(super) fn heads(&self, scratch: &'a Scratch) -> &'a [u64] {
        let (bytes, offsets, starts) =
            (self.whole, self.offsets, &self.offsets[..self.offsets.len() - 1]);
        let heads = scratch.arena().alloc_slice_fill_copy(starts.len(), 0);
        // Only the last few rows of a buffer have fewer than eight bytes from their start on.
        let roomy = starts.partition_point(|start| start.as_usize() + 8 <= bytes.len()) / 8 * 8;
        for (words, starts) in
            heads[..roomy].as_chunks_mut::<8>().0.iter_mut().zip(starts.as_chunks::<8>().0)
        {
            for (word, start) in words.iter_mut().zip(starts) {
                let window = bytes.array_windows::<8>().nth(start.as_usize());
                *word = u64::from_le_bytes(*window.expect("the row is roomy"));
            }
        }
        for (word, start) in heads.iter_mut().zip(starts).skip(roomy) {
            *word = head(&bytes[start.as_usize()..]);
        }
        dispatch!(Level::new(), _ => {
            for ((word, &start), &end) in heads.iter_mut().zip(starts).zip(&offsets[1..]) {
                *word = head_of_word(*word, (end - start).as_usize());
            }
        });
        heads
    }

    /// Those of `rows` that start with `needle`, or with `at_end` end with it.
    pub(super) fn rows_edged_by(&self, needle: &Needle, at_end: bool, rows: &Rows) -> Rows {
        rows.filter(|row| {
            let (start, end) = (self.offsets[row].as_usize(), self.offsets[row + 1].as_usize());
            let place = if at_end { end.saturating_sub(needle.len()) } else { start };
            (end - start >= needle.len()) & needle.is_at(self.whole, place)
        })
    }

    pub(super) fn rows_with(&self, sought: &Sought<'_>, scratch: &Scratch) -> Rows {
        let (mut rows, mut places) = (Rows::NONE, scratch.vec(CHUNKS.min(self.bytes.len())));
        let width = match sought {
            Sought::Needle(needle) => needle.len(),
            Sought::Characters(_) => 1,
        };
        let (start, ends, mut row) = (self.offsets[0].as_usize(), &self.offsets[1..], 0);
        for from in (0..self.bytes.len()).step_by(64 * CHUNKS) {
            places.clear();
            self.likely_places(sought, from, |place| places.push(place));
            let mut verified = 0;
            for at in 0..places.len() {
                let place = places[at];
                places[verified] = place;
                verified += usize::from(self.is_at(sought, place));
            }
            // Where hits are close together, the next one's row is among the next few.
            let is_dense =
                verified * NEAR / 3 * self.bytes.len().div_ceil(64 * CHUNKS) > ends.len();
            for &place in &places[..verified] {
                let at = O::usize_as(start + place);
                row = match ends[row..].first_chunk::<NEAR>() {
                    Some(near) if is_dense && at < near[NEAR - 1] => {
                        row + near.iter().map(|&end| u32::from(end <= at)).sum::<u32>() as usize
                    }
                    _ => ends.partition_point(|&end| end <= at),
                };
                let inside = start + place + width <= ends[row].as_usize();
                rows.0[row / 64] |= u64::from(inside) << (row % 64);
            }
        }
        rows
    }

    #[inline]
    fn is_at(&self, sought: &Sought<'_>, place: usize) -> bool {
        match sought {
            Sought::Needle(needle) => needle.is_at(self.bytes, place),
            Sought::Characters(None) => self.bytes[place] >= 0xc0,
            Sought::Characters(Some(chars)) => chars.iter().any(|char| {
                let mut encoded = [0; 4];
                let encoded = char.encode_utf8(&mut encoded).as_bytes();
                self.bytes[place] == encoded[0] && self.bytes[place..].starts_with(encoded)
            }),
        }
    }

    /// Gives the places in one stretch where what is sought may be.
    #[inline]
    fn likely_places(&self, sought: &Sought<'_>, from: usize, mut found: impl FnMut(usize)) {
        let reach = match sought {
            Sought::Needle(needle) => needle.len() - 1,
            Sought::Characters(_) => 0,
        };
        let bytes = &self.bytes[from..self.bytes.len().min(from + 64 * CHUNKS + reach)];
        let whole_chunks = bytes.len().saturating_sub(reach) / 64;
        let hits = &mut [0; CHUNKS][..whole_chunks];
        dispatch!(Level::new(), simd => match sought {
            Sought::Needle(_) if hits.is_empty() => {}
            Sought::Needle(needle) => needle.probes::<_, u8x64<_>>(simd).hits_by_chunk(simd, bytes, hits),
            Sought::Characters(_) => {
                for (hits, bytes) in hits.iter_mut().zip(bytes.as_chunks::<64>().0) {
                    *hits = u8x64::from_slice(simd, bytes).simd_ge(u8x64::splat(simd, 0xc0)).to_bitmask();
                }
            }
        });
        select(hits, &Rows::ALL, |hits| hits != 0).for_each(|chunk| {
            set_bits(hits[chunk]).for_each(|bit| found(from + 64 * chunk + bit));
        });
        (64 * whole_chunks..bytes.len().saturating_sub(reach))
            .for_each(|place| found(from + place));
    }
}
