//! Text as bitmasks, with a bit for each of 64 bytes.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

#[inline(always)]
pub(super) fn equal<S: Simd>(simd: S, block: u8x64<S>, byte: u8) -> u64 {
    block.simd_eq(u8x64::splat(simd, byte)).to_bitmask()
}

/// Each bit tells whether an odd number of bits is set up to and including it. For quotes, that
/// marks each opening one and the text behind it.
#[inline(always)]
pub(super) fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
