//! Searches of the whole buffer of a block of text.
//!
//! Hits are too frequent for the processor to predict, so each step runs over all of them in turn
//! without branching on any: find likely places, verify them, then find their rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::packed::PackedText;
use crate::pattern::Needle;
use crate::value::{Scratch, set_bits};
use crate::vector::{BLOCK_ROWS, Rows};
use crate::vm::batch::select::select;

/// Cells that add up to more are so long that searching each is as fast.
const MOST_SCANNED: usize = 2 << 20;

/// Where hits are close together, the next one's row is among this many.
const NEAR: usize = 16;

/// What a pass looks for.
pub(crate) enum Sought<'s> {
    Needle(&'s Needle),
    /// One of these characters beyond ASCII, or with `None` any.
    Characters(Option<&'s [char]>),
}

impl Sought<'_> {
    /// How many bytes from its place on must be in the row.
    fn width(&self) -> usize {
        match self {
            Sought::Needle(needle) => needle.len(),
            Sought::Characters(_) => 1,
        }
    }

    #[inline]
    fn is_at(&self, bytes: &[u8], place: usize) -> bool {
        match self {
            Sought::Needle(needle) => needle.is_at(bytes, place),
            Sought::Characters(None) => bytes[place] >= 0xc0,
            Sought::Characters(Some(chars)) => chars.iter().any(|char| {
                let mut encoded = [0; 4];
                let encoded = char.encode_utf8(&mut encoded).as_bytes();
                bytes[place] == encoded[0] && bytes[place..].starts_with(encoded)
            }),
        }
    }

    /// A bit for each place where it may be, and how many those are.
    fn likely_places<'a>(&self, bytes: &[u8], scratch: &'a Scratch) -> (&'a [u64], usize) {
        let places = (bytes.len() + 1).saturating_sub(self.width());
        let all = scratch.arena().alloc_slice_fill_copy(places / 64 + 1, 0);
        let (hits, last) = all.split_at_mut(places / 64);
        last[0] = (1 << (places % 64)) - 1;
        let count = dispatch!(Level::new(), simd => {
            match self {
                Sought::Needle(_) if hits.is_empty() => {}
                Sought::Needle(needle) => {
                    needle.probes::<_, u8x64<_>>(simd).hits_by_chunk(simd, bytes, hits);
                }
                Sought::Characters(Some(chars)) => {
                    let first_byte = |char: &char| char.encode_utf8(&mut [0; 4]).as_bytes()[0];
                    for alike in chars.chunk_by(|a, b| first_byte(a) == first_byte(b)) {
                        let first = u8x64::splat(simd, first_byte(&alike[0]));
                        for (hits, bytes) in hits.iter_mut().zip(bytes.as_chunks::<64>().0) {
                            *hits |= u8x64::from_slice(simd, bytes).simd_eq(first).to_bitmask();
                        }
                    }
                }
                Sought::Characters(None) => {
                    let least = u8x64::splat(simd, 0xc0);
                    for (hits, bytes) in hits.iter_mut().zip(bytes.as_chunks::<64>().0) {
                        *hits = u8x64::from_slice(simd, bytes).simd_ge(least).to_bitmask();
                    }
                }
            }
            let mut count = places % 64;
            for hits in &*hits {
                count += hits.count_ones() as usize;
            }
            count
        });
        (all, count)
    }
}

impl PackedText<'_> {
    /// The `active` rows that contain what is sought, unless the rows are too long for a pass.
    pub(crate) fn rows_with(
        self,
        sought: &Sought<'_>,
        active: &Rows,
        scratch: &Scratch,
    ) -> Option<Rows> {
        let span = Some(self.whole_span()).filter(|span| span.len() <= MOST_SCANNED)?;
        let (hits, count) = sought.likely_places(&self.bytes[span], scratch);
        Some(if 3 * count > 2 * active.count() {
            self.search_rows(sought, hits, active)
        } else {
            self.rows_of_hits(sought, hits, count, scratch) & *active
        })
    }

    /// The number of characters in each row, unless the rows are too long for a pass.
    pub(crate) fn lengths(self, scratch: &Scratch) -> Option<&[i64]> {
        let span = Some(self.whole_span()).filter(|span| span.len() <= MOST_SCANNED)?;
        let (first, (chunks, rest)) = (span.start as i32, self.bytes[span].as_chunks::<64>());
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        // For each chunk, the bytes that continue a character, and how many did before it.
        let marks = scratch.arena().alloc_slice_fill_copy(chunks.len() + 1, (0, 0));
        let lengths = scratch.arena().alloc_slice_fill_copy(self.ends().len(), 0);
        dispatch!(Level::new(), simd => {
            let (mut count, mut characters) = (0, 0);
            for (marks, bytes) in marks.iter_mut().zip(chunks.iter().chain([&last])) {
                let high = u8x64::from_slice(simd, bytes) & u8x64::splat(simd, 0xc0);
                *marks = (high.simd_eq(u8x64::splat(simd, 0x80)).to_bitmask(), count);
                count += marks.0.count_ones();
            }
            for (length, &end) in lengths.iter_mut().zip(self.ends()) {
                let bytes = (end - first) as u32;
                let (bits, earlier) = marks[bytes as usize / 64];
                let so_far = bytes - earlier - (bits & ((1 << (bytes % 64)) - 1)).count_ones();
                *length = (so_far - std::mem::replace(&mut characters, so_far)).into();
            }
        });
        Some(lengths)
    }

    /// For more hits than rows: it stops at each row's first.
    fn search_rows(self, sought: &Sought<'_>, hits: &[u64], active: &Rows) -> Rows {
        let (first, width) = (self.whole_span().start, sought.width());
        active.filter(|row| {
            let span = self.span(row);
            let (mut at, end) = (span.start - first, span.end - first);
            while at + width <= end {
                let next = u128::from(hits.get(at / 64 + 1).copied().unwrap_or_default());
                let ahead = ((next << 64 | u128::from(hits[at / 64])) >> (at % 64)) as u64;
                at += ahead.trailing_zeros() as usize;
                if ahead != 0 && at + width <= end && sought.is_at(self.bytes, first + at) {
                    return true;
                }
                at += usize::from(ahead != 0);
            }
            false
        })
    }

    fn rows_of_hits(
        self,
        sought: &Sought<'_>,
        hits: &[u64],
        count: usize,
        scratch: &Scratch,
    ) -> Rows {
        let (places, mut found) = (scratch.arena().alloc_slice_fill_copy(count, 0), 0);
        for (at, hits) in hits.chunks(BLOCK_ROWS).enumerate() {
            let first = self.whole_span().start + 64 * BLOCK_ROWS * at;
            select(hits, &Rows::ALL, |hits| hits != 0).for_each(|chunk| {
                for bit in set_bits(hits[chunk]) {
                    places[found] = first + 64 * chunk + bit;
                    found += 1;
                }
            });
        }
        let mut verified = 0;
        for at in 0..count {
            let place = places[at];
            places[verified] = place;
            verified += usize::from(sought.is_at(self.bytes, place));
        }
        let (mut rows, ends, mut row) = (Rows::NONE, self.ends(), 0);
        let is_dense = verified * NEAR / 3 > ends.len();
        for &place in &places[..verified] {
            let at = place as i32;
            row = match ends[row..].first_chunk::<NEAR>() {
                Some(near) if is_dense && at < near[NEAR - 1] => {
                    row + near.iter().map(|&end| u32::from(end <= at)).sum::<u32>() as usize
                }
                _ => ends.partition_point(|&end| end <= at),
            };
            let inside = place + sought.width() <= ends[row] as usize;
            rows.0[row / 64] |= u64::from(inside) << (row % 64);
        }
        rows
    }
}
