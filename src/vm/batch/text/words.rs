//! Eight bytes of each row as one word, so that texts can be compared as numbers are.

use std::hint::cold_path;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::value::Scratch;

/// The eight bytes from `place` on, with zeros for any that are outside `bytes`.
#[inline(always)]
pub(super) fn word_at(bytes: &[u8], place: isize) -> u64 {
    match bytes.get(place as usize..).and_then(<[u8]>::first_chunk) {
        Some(word) => u64::from_le_bytes(*word),
        None => {
            cold_path();
            let byte = |at: usize| bytes.get(at.wrapping_add_signed(place)).copied().unwrap_or(0);
            u64::from_le_bytes(std::array::from_fn(byte))
        }
    }
}

/// [`word_at`] for the place that is `shift` past each of some rising offsets.
pub(super) fn words_at<'a>(
    bytes: &[u8],
    offsets: &[i32],
    shift: isize,
    scratch: &'a Scratch,
) -> &'a mut [u64] {
    debug_assert!(offsets.is_sorted());
    let words = scratch.arena().alloc_slice_fill_copy(offsets.len(), 0);
    let mut done = 0;
    if permutes_bytes() {
        done = dispatch!(Level::new(), simd => permute(simd, bytes, offsets, shift, words));
    }
    load(bytes, &offsets[done..], shift, &mut words[done..]);
    words
}

/// Fills in one word at a time. Only the first and last few can reach outside `bytes`, so the main
/// loop has no branch, and those are loaded again.
#[inline(never)]
fn load(bytes: &[u8], offsets: &[i32], shift: isize, words: &mut [u64]) {
    let place = |offset: i32| offset as isize + shift;
    let last = bytes.len().checked_sub(8);
    if let Some(last) = last {
        for (word, &offset) in words.iter_mut().zip(offsets) {
            let inside = &bytes[last.min(place(offset) as usize)..];
            *word = inside.first_chunk().copied().map_or(0, u64::from_le_bytes);
        }
    }
    let is_outside = |&&offset: &&i32| last.is_none_or(|last| place(offset) as usize > last);
    let front = offsets.iter().take_while(is_outside).count();
    let back = offsets[front..].iter().rev().take_while(is_outside).count();
    for at in (0..front).chain(offsets.len() - back..offsets.len()) {
        words[at] = word_at(bytes, place(offsets[at]));
    }
}

/// Whether one instruction picks any 64 of 128 bytes. Emulating it is slower than a load for each row.
fn permutes_bytes() -> bool {
    #[cfg(target_arch = "x86_64")]
    return Level::new().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Fills in eight words at a time, for as long as rows are short enough for eight to lie within 128
/// bytes. Gives the number of words that are done.
#[inline(always)]
fn permute<S: Simd>(
    simd: S,
    bytes: &[u8],
    offsets: &[i32],
    shift: isize,
    words: &mut [u64],
) -> usize {
    /// For each byte of the result, where the low byte of its row's offset is.
    const LOW_BYTES: [u64; 8] = {
        const ONES: u64 = u64::MAX / 0xff;
        [0, 4 * ONES, 8 * ONES, 12 * ONES, 16 * ONES, 20 * ONES, 24 * ONES, 28 * ONES]
    };
    const STEPS: [u64; 8] = [0x0706_0504_0302_0100; 8];
    let low_bytes = u8x64::from_slice(simd, bytemuck::cast_slice(&LOW_BYTES));
    let steps = u8x64::from_slice(simd, bytemuck::cast_slice(&STEPS));
    let mut done = 0;
    while let Some(group) = offsets[done..].first_chunk::<16>().filter(|it| it[7] - it[0] <= 120) {
        let (start, words) = (group[0] as isize + shift, &mut words[done..done + 8]);
        if let Some(near) = bytes.get(start as usize..).and_then(<[u8]>::first_chunk::<128>) {
            let starts =
                u8x64::from_slice(simd, bytemuck::cast_slice(group)).swizzle_dyn(low_bytes);
            let places = starts - u8x64::splat(simd, group[0] as u8) + steps;
            let (low, high) =
                (u8x64::from_slice(simd, &near[..64]), u8x64::from_slice(simd, &near[64..]));
            low.concat_swizzle_dyn(high, places).store_slice(bytemuck::cast_slice_mut(words));
        } else {
            cold_path();
            for (word, &offset) in words.iter_mut().zip(group) {
                *word = word_at(bytes, offset as isize + shift);
            }
        }
        done += 8;
    }
    done
}
