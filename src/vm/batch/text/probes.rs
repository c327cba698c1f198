//! Which of 64 bytes are in a class. A *window* is the 128 bytes from the start of a chunk on.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::pattern::steps::{ByteClass, ByteRange};

/// A [`ByteRange`], spread over vectors.
struct Probe<S: Simd> {
    fold: u8x64<S>,
    low: u8x64<S>,
    span: u8x64<S>,
}

impl<S: Simd> Probe<S> {
    #[inline(always)]
    fn new(simd: S, ByteRange { fold, low, span }: ByteRange) -> Probe<S> {
        Probe {
            fold: u8x64::splat(simd, fold),
            low: u8x64::splat(simd, low),
            span: u8x64::splat(simd, span),
        }
    }

    #[inline(always)]
    fn hits(&self, simd: S, window: &[u8], offset: usize) -> u64 {
        let bytes = u8x64::from_slice(simd, &window[offset % 64..][..64]);
        ((bytes | self.fold) - self.low).simd_le(self.span).to_bitmask()
    }
}

/// One to three probes, each with its offset.
pub(super) struct Probes<S: Simd>([(usize, Probe<S>); 3]);

impl<S: Simd> Probes<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, ranges: &[(usize, ByteRange)]) -> Probes<S> {
        let [(i, a), (j, b), (k, c)] =
            [ranges[0], ranges[ranges.len() / 2], ranges[ranges.len() - 1]];
        Probes([(i, Probe::new(simd, a)), (j, Probe::new(simd, b)), (k, Probe::new(simd, c))])
    }

    #[inline(always)]
    pub(super) fn hits(&self, simd: S, window: &[u8]) -> u64 {
        let [(i, a), (j, b), (k, c)] = &self.0;
        a.hits(simd, window, *i) & b.hits(simd, window, *j) & c.hits(simd, window, *k)
    }
}

/// A bit for each of the 64 bytes from `offset` on that is in `class`.
#[inline(always)]
pub(super) fn members<S: Simd>(simd: S, class: &ByteClass, window: &[u8], offset: usize) -> u64 {
    const ROW_BITS: [[u8; 16]; 4] = [[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]; 4];
    match *class {
        ByteClass::Range(range) => Probe::new(simd, range).hits(simd, window, offset),
        ByteClass::Table { columns, beyond_ascii } => {
            let bytes = u8x64::from_slice(simd, &window[offset % 64..][..64]);
            let columns = u8x64::from_slice(simd, [columns; 4].as_flattened());
            let column = columns.swizzle_dyn_within_blocks(bytes & u8x64::splat(simd, 15));
            let row = u8x64::from_slice(simd, ROW_BITS.as_flattened())
                .swizzle_dyn_within_blocks(bytes >> 4_u32);
            let ascii = !(column & row).simd_eq(u8x64::splat(simd, 0)).to_bitmask();
            let high = bytes.simd_ge(u8x64::splat(simd, 0x80)).to_bitmask();
            ascii | (high * u64::from(beyond_ascii))
        }
    }
}
