//! Sets of the rows of a block.

use std::ops::{BitAnd, BitOrAssign, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::value::Scratch;

/// Enough rows to hide the cost of dispatch, and few enough for their vectors to stay in cache.
pub(crate) const BLOCK_ROWS: usize = 2048;
const BLOCK_WORDS: usize = BLOCK_ROWS / 64;

/// A set of the rows of a block, as a bitmap.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Rows(pub(crate) [u64; BLOCK_WORDS]);

impl Rows {
    pub(crate) const NONE: Rows = Rows([0; BLOCK_WORDS]);
    pub(crate) const ALL: Rows = Rows([u64::MAX; BLOCK_WORDS]);

    /// The first `len` rows.
    #[inline]
    pub(crate) fn first(len: usize) -> Rows {
        if len == BLOCK_ROWS {
            return Rows::ALL;
        }
        let mut rows = Rows::NONE;
        rows.0[..len / 64].fill(u64::MAX);
        if let Some(last) = rows.0.get_mut(len / 64) {
            *last = (1 << (len % 64)) - 1;
        }
        rows
    }

    /// The rows whose flag is set.
    pub(crate) fn from_flags(flags: &[bool]) -> Rows {
        let mut rows = Rows::NONE;
        rows.set_from(0, flags);
        rows
    }

    /// Adds the rows whose flag is set, counting from `start`, which is a multiple of 64.
    pub(crate) fn set_from(&mut self, start: usize, flags: &[bool]) {
        debug_assert!(start.is_multiple_of(64));
        let (whole, rest) = bytemuck::cast_slice::<bool, u8>(flags).as_chunks::<64>();
        dispatch!(Level::new(), simd => {
            for (word, flags) in self.0[start / 64..].iter_mut().zip(whole) {
                *word |= u8x64::from_slice(simd, flags).simd_eq(u8x64::splat(simd, 1)).to_bitmask();
            }
        });
        let last = flags.len() - rest.len()..flags.len();
        last.filter(|&at| flags[at]).for_each(|at| self.insert(start + at));
    }

    /// A flag for each of the first `len` rows.
    pub(crate) fn flags<'a>(&self, len: usize, scratch: &'a Scratch) -> &'a [bool] {
        let flags = scratch.arena().alloc_slice_fill_copy(len.next_multiple_of(64), false);
        for (flags, word) in flags.as_chunks_mut::<64>().0.iter_mut().zip(self.0) {
            *flags = std::array::from_fn(|bit| (word >> bit) & 1 != 0);
        }
        &flags[..len]
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(crate) fn count(&self) -> usize {
        // The baseline of x86-64 has no instruction that counts bits.
        dispatch!(Level::new(), _ => {
            let mut count = 0;
            for word in &self.0 {
                count += word.count_ones() as usize;
            }
            count
        })
    }

    pub(crate) fn lowest(&self) -> Option<usize> {
        let at = self.0.iter().position(|&word| word != 0)?;
        Some(64 * at + self.0[at].trailing_zeros() as usize)
    }

    #[inline]
    pub(crate) fn contains(&self, row: usize) -> bool {
        (self.0[row / 64] >> (row % 64)) & 1 != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: usize) {
        self.0[row / 64] &= !(1 << (row % 64));
    }

    #[inline(always)]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (at, &word) in self.0.iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                visit(at * 64 + rest.trailing_zeros() as usize);
                rest &= rest - 1;
            }
        }
    }

    /// Visits the rows in order, until one gives `None`.
    #[inline(always)]
    pub(crate) fn try_for_each(&self, mut visit: impl FnMut(usize) -> Option<()>) -> Option<()> {
        for (at, &word) in self.0.iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                visit(at * 64 + rest.trailing_zeros() as usize)?;
                rest &= rest - 1;
            }
        }
        Some(())
    }

    /// The rows of this set that pass `test`.
    #[inline(always)]
    pub(crate) fn filter(&self, mut test: impl FnMut(usize) -> bool) -> Rows {
        let mut passed = Rows::NONE;
        for (at, (&word, passed)) in self.0.iter().zip(&mut passed.0).enumerate() {
            let (mut rest, mut bits) = (word, 0);
            while rest != 0 {
                let bit = rest.trailing_zeros();
                bits |= u64::from(test(at * 64 + bit as usize)) << bit;
                rest &= rest - 1;
            }
            *passed = bits;
        }
        passed
    }
}

impl BitAnd for Rows {
    type Output = Rows;

    #[inline]
    fn bitand(self, other: Rows) -> Rows {
        Rows(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl Sub for Rows {
    type Output = Rows;

    #[inline]
    fn sub(self, other: Rows) -> Rows {
        Rows(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }
}

impl BitOrAssign for Rows {
    #[inline]
    fn bitor_assign(&mut self, other: Rows) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}
