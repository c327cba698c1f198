//! Search for a fixed string, optionally ignoring ASCII letter case.
//!
//! `memchr` cannot ignore case, and its set-up costs more than the search on a cell of a few dozen
//! bytes. This compares two of the needle's bytes at many positions at once, and verifies the hits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};
use memchr::memmem;

/// Longer needles go to `memchr`, whose time is linear whatever the text.
const LONGEST_PROBED: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Needle {
    /// In lower case, if `blind`.
    text: Box<str>,
    blind: bool,
    probes: [Probe; 2],
    long: Option<Box<memmem::Finder<'static>>>,
}

/// One of the needle's bytes.
#[derive(Clone, Copy, Debug, Default)]
struct Probe {
    offset: usize,
    byte: u8,
    /// Set in a text's byte before it is compared, to make a letter lower case.
    fold: u8,
}

impl Needle {
    pub(crate) fn new(text: &str) -> Needle {
        Needle::build(text.into(), false)
    }

    /// The same needle, ignoring ASCII letter case; `None` if it is too long for that.
    pub(crate) fn blind(&self) -> Option<Needle> {
        self.long.is_none().then(|| Needle::build(self.text.to_ascii_lowercase().into(), true))
    }

    fn build(text: Box<str>, blind: bool) -> Needle {
        let bytes = text.as_bytes();
        let probe = |offset: usize| {
            let byte = bytes.get(offset).copied().unwrap_or_default();
            Probe { offset, byte, fold: if blind && byte.is_ascii_lowercase() { 0x20 } else { 0 } }
        };
        let rare = memchr::arch::all::packedpair::Pair::new(bytes);
        let offsets = rare.map_or([0, 0], |pair| [pair.index1(), pair.index2()].map(usize::from));
        let long = (bytes.len() > LONGEST_PROBED)
            .then(|| Box::new(memmem::Finder::new(bytes).into_owned()));
        Needle { probes: offsets.map(probe), text, blind, long }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    /// What to set in a text's head, so that it equals the needle's in either letter case.
    #[cfg(feature = "arrow")]
    pub(crate) fn case_bits(&self) -> u64 {
        if self.blind { super::text_set::case_bits(&self.text) } else { 0 }
    }

    /// Whether the needle stands at `start`.
    #[inline]
    pub(crate) fn is_at(&self, text: &[u8], start: usize) -> bool {
        let needle = self.text.as_bytes();
        text.get(start..start + needle.len()).is_some_and(|found| match self.blind {
            true => found.eq_ignore_ascii_case(needle),
            false => found.first() == needle.first() && found == needle,
        })
    }

    /// Where the needle first stands in a cell.
    #[inline]
    pub(crate) fn find(&self, text: &[u8]) -> Option<usize> {
        if let Some(finder) = &self.long {
            return finder.find(text);
        }
        dispatch!(Level::baseline(), simd => self.find_with::<_, u8x16<_>>(simd, text))
    }

    /// Calls `found` with the needle's first place in a long buffer; it answers where to go on.
    #[cfg(feature = "arrow")]
    pub(crate) fn scan(&self, buffer: &[u8], mut found: impl FnMut(usize) -> usize) {
        dispatch!(Level::new(), simd => {
            let mut from = 0;
            while let Some(rest) = buffer.get(from..) {
                let hit = match &self.long {
                    Some(finder) => finder.find(rest),
                    None => self.find_with::<_, u8x64<_>>(simd, rest),
                };
                let Some(hit) = hit else { break };
                from = found(from + hit);
            }
        });
    }

    #[inline(always)]
    fn find_with<S: Simd, V>(&self, simd: S, text: &[u8]) -> Option<usize>
    where
        V: SimdInt<S, Element = u8>,
    {
        let last_start = text.len().checked_sub(self.len())?;
        let Some(last_chunk) = (last_start + 1).checked_sub(V::LEN).filter(|_| self.len() > 0)
        else {
            return self.find_in_short(text, last_start);
        };
        let [first, second] = self.probes;
        let mut chunk = 0;
        loop {
            let mut hits = (first.hits::<S, V>(simd, text, chunk)
                & second.hits::<S, V>(simd, text, chunk))
            .to_bitmask();
            while hits != 0 {
                let start = chunk + hits.trailing_zeros() as usize;
                if self.is_at(text, start) {
                    return Some(start);
                }
                hits &= hits - 1;
            }
            if chunk == last_chunk {
                return None;
            }
            // The last chunk overlaps the one before it.
            chunk = (chunk + V::LEN).min(last_chunk);
        }
    }

    #[inline]
    fn find_in_short(&self, text: &[u8], last_start: usize) -> Option<usize> {
        let Probe { offset, byte, fold } = self.probes[0];
        let probed = |start: usize| self.len() == 0 || text[start + offset] | fold == byte;
        (0..=last_start).find(|&start| probed(start) && self.is_at(text, start))
    }
}

impl Probe {
    #[inline(always)]
    fn hits<S: Simd, V>(self, simd: S, text: &[u8], chunk: usize) -> V::Mask
    where
        V: SimdInt<S, Element = u8>,
    {
        let bytes = V::from_slice(simd, &text[chunk + self.offset..][..V::LEN]);
        (bytes | V::splat(simd, self.fold)).simd_eq(V::splat(simd, self.byte))
    }
}
