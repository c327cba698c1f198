//! Where each row's bytes or items are.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::value::Scratch;

/// Arrow's offsets: where the first row starts, and then where each row ends.
#[derive(Clone, Copy)]
pub(crate) enum Offsets<'b> {
    Small(&'b [i32]),
    Large(&'b [i64]),
}

impl<'b> Offsets<'b> {
    /// From the start of the first of `rows` to the end of the last.
    #[inline]
    pub(crate) fn span(self, rows: Range<usize>) -> Range<usize> {
        match self {
            Offsets::Small(offsets) => offsets[rows.start] as usize..offsets[rows.end] as usize,
            Offsets::Large(offsets) => offsets[rows.start] as usize..offsets[rows.end] as usize,
        }
    }

    /// A base, and the offsets of `rows` counted from it, unless they need more than 32 bits.
    pub(crate) fn block(
        self,
        rows: Range<usize>,
        scratch: &'b Scratch,
    ) -> Option<(usize, &'b [i32])> {
        let wide = match self {
            Offsets::Small(offsets) => return Some((0, &offsets[rows.start..=rows.end])),
            Offsets::Large(offsets) => &offsets[rows.start..=rows.end],
        };
        let first = wide[0];
        i32::try_from(wide[rows.len()] - first).ok()?;
        let narrow = scratch.arena().alloc_slice_fill_copy(wide.len(), 0);
        dispatch!(Level::new(), _ => {
            for (narrow, &offset) in narrow.iter_mut().zip(wide) {
                *narrow = (offset - first) as i32;
            }
        });
        Some((first as usize, narrow))
    }
}

/// The items of each row's list or map.
pub(crate) enum Spans<'b> {
    Offsets(Offsets<'b>),
    /// For list views and lists of a fixed size.
    Computed(Box<dyn Fn(usize) -> Range<usize> + 'b>),
}

impl<'b> Spans<'b> {
    #[inline]
    pub(crate) fn get(&self, row: usize) -> Range<usize> {
        match self {
            Spans::Offsets(offsets) => offsets.span(row..row + 1),
            Spans::Computed(span) => span(row),
        }
    }

    /// As [`Offsets::block`], if each row's items follow those of the row before.
    pub(crate) fn block(
        &self,
        rows: Range<usize>,
        scratch: &'b Scratch,
    ) -> Option<(usize, &'b [i32])> {
        if let Spans::Offsets(offsets) = self {
            return offsets.block(rows, scratch);
        }
        let first = self.get(rows.clone().next()?).start;
        let offsets = scratch.arena().alloc_slice_fill_copy(rows.len() + 1, 0);
        for (at, span) in rows.map(|row| self.get(row)).enumerate() {
            (span.start == first + offsets[at] as usize).then_some(())?;
            offsets[at + 1] = i32::try_from(span.end - first).ok()?;
        }
        Some((first, offsets))
    }
}

/// The length of each row, given a block's offsets.
pub(crate) fn lengths<'a>(offsets: &[i32], scratch: &'a Scratch) -> &'a mut [i32] {
    let lengths = offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start);
    scratch.arena().alloc_slice_fill_iter(lengths)
}

/// The length of the longest row, given a block's offsets.
pub(crate) fn longest(offsets: &[i32]) -> usize {
    let lengths = offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start);
    dispatch!(Level::new(), _ => lengths.fold(0, i32::max) as usize)
}
