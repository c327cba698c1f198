//! The lengths of the commonest JSON values. `None` means only that a full parser has to decide.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

/// The length of a string without escapes, a short number, or a keyword.
#[inline(always)]
pub(super) fn plain_length<S: Simd>(simd: S, text: &[u8]) -> Option<usize> {
    let first = text.first_chunk::<32>()?;
    match first {
        [b'"', ..] => {
            let mut at = 1;
            loop {
                let part = u8x32::from_slice(simd, text[at..].first_chunk::<32>()?);
                let quotes = part.simd_eq(u8x32::splat(simd, b'"'));
                let escapes = part.simd_eq(u8x32::splat(simd, b'\\'));
                let controls = part.simd_le(u8x32::splat(simd, 0x1F));
                let stops = (quotes | escapes | controls).to_bitmask();
                if stops != 0 {
                    at += stops.trailing_zeros() as usize;
                    return (text[at] == b'"').then_some(at + 1);
                }
                at += 32;
            }
        }
        [b'-' | b'0'..=b'9', ..] => {
            let offsets = u8x32::from_slice(simd, first) - u8x32::splat(simd, b'0');
            let digits = offsets.simd_le(u8x32::splat(simd, 9)).to_bitmask();
            let sign = usize::from(first[0] == b'-');
            let whole = (digits >> sign).trailing_ones() as usize;
            let mut end = sign + whole;
            if whole == 0 || whole > 1 && first[sign] == b'0' {
                return None;
            }
            if first.get(end) == Some(&b'.') {
                end += 1 + std::num::NonZero::new((digits >> (end + 1)).trailing_ones())?.get()
                    as usize;
            }
            first.get(end).is_some_and(|next| next | 0x20 != b'e').then_some(end)
        }
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(5),
        _ => None,
    }
}

/// The length of an array or object of plain values, with no spaces but one after a comma or colon.
#[inline(always)]
pub(super) fn nested_length<S: Simd>(simd: S, text: &[u8], nesting: usize) -> Option<usize> {
    let behind = |mark: usize| mark + 1 + usize::from(text.get(mark + 1) == Some(&b' '));
    // A bit for each open level, innermost last, which is set for an object.
    let (mut at, mut objects, mut depth) = (0, 0u64, 0);
    loop {
        if objects & 1 != 0 {
            (*text.get(at)? == b'"').then_some(())?;
            at += plain_length(simd, &text[at..])?;
            at = (*text.get(at)? == b':').then(|| behind(at))?;
        }
        if let &bracket @ (b'[' | b'{') = text.get(at)? {
            (at, objects, depth) = (at + 1, objects << 1 | u64::from(bracket == b'{'), depth + 1);
            (depth <= nesting.min(64)).then_some(())?;
            if !matches!(text.get(at)?, b']' | b'}') {
                continue;
            }
        } else {
            (depth > 0).then_some(())?;
            at += plain_length(simd, &text[at..])?;
        }
        while *text.get(at)? == if objects & 1 != 0 { b'}' } else { b']' } {
            (at, objects, depth) = (at + 1, objects >> 1, depth - 1);
            if depth == 0 {
                return Some(at);
            }
        }
        at = (text[at] == b',').then(|| behind(at))?;
    }
}
