//! Search for a fixed string, optionally ignoring ASCII letter case.
//!
//! `memchr` cannot ignore case, and its set-up costs more than the search on a cell of a few dozen
//! bytes. This compares three of the needle's bytes at many positions at once, and verifies the hits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u64x2};
use memchr::memmem;

use super::text_set::head;
use crate::value::set_bits;

/// Longer needles go to `memchr`, whose time is linear whatever the text.
const LONGEST_PROBED: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Needle {
    /// The needle, in lower case if `blind`.
    text: Box<str>,
    blind: bool,
    probes: [Probe; 3],
    /// The first eight bytes and the last, which are the whole of most needles.
    words: [NeedleWord; 2],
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

/// Up to eight of the needle's bytes.
#[derive(Clone, Copy, Debug)]
struct NeedleWord {
    offset: usize,
    bytes: u64,
    /// The bits of the word that the bytes fill.
    filled: u64,
    folds: u64,
}

impl NeedleWord {
    /// Whether a text has these bytes, given its eight bytes at their offset.
    #[inline(always)]
    fn is(&self, found: u64) -> bool {
        (found | self.folds) & self.filled == self.bytes
    }

    #[inline(always)]
    fn is_in(&self, text: &[u8]) -> Option<bool> {
        Some(self.is(u64::from_le_bytes(*text.get(self.offset..)?.first_chunk()?)))
    }
}

/// The probes, spread over vectors.
struct Probes<V>([(usize, V, V); 3]);

impl Needle {
    pub(crate) fn new(text: &str) -> Needle {
        Needle::build(text.into(), false)
    }

    /// The same needle, ignoring ASCII letter case; `None` if it is too long for that.
    pub(crate) fn blind(&self) -> Option<Needle> {
        self.is_short().then(|| Needle::build(self.text.to_ascii_lowercase().into(), true))
    }

    fn build(text: Box<str>, blind: bool) -> Needle {
        let bytes = text.as_bytes();
        let probe = |offset: usize| {
            let byte = bytes.get(offset).copied().unwrap_or_default();
            Probe { offset, byte, fold: if blind && byte.is_ascii_lowercase() { 0x20 } else { 0 } }
        };
        let last = bytes.len().saturating_sub(1);
        let rare = memchr::arch::all::packedpair::Pair::new(bytes);
        let rare = rare.map_or([0, 0], |pair| [pair.index1(), pair.index2()].map(usize::from));
        let inner =
            rare.into_iter().find(|&offset| 0 < offset && offset < last).unwrap_or(last / 2);
        let words = [0, bytes.len().saturating_sub(8)].map(|offset| {
            let word = |byte: fn(Probe) -> u8| {
                (0..bytes.len().min(8))
                    .map(|at| u64::from(byte(probe(offset + at))) << (8 * at))
                    .sum()
            };
            NeedleWord {
                offset,
                bytes: word(|probe| probe.byte),
                filled: word(|_| 0xff),
                folds: word(|probe| probe.fold),
            }
        });
        let long = (bytes.len() > LONGEST_PROBED)
            .then(|| Box::new(memmem::Finder::new(bytes).into_owned()));
        Needle { probes: [0, inner, last].map(probe), words, text, blind, long }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn is_blind(&self) -> bool {
        self.blind
    }

    /// Whether probing for the needle takes time in step with the text alone.
    pub(crate) fn is_short(&self) -> bool {
        self.long.is_none()
    }

    /// Whether the needle stands at `start`.
    #[inline]
    pub(crate) fn is_at(&self, text: &[u8], start: usize) -> bool {
        let rest = text.get(start..).unwrap_or_default();
        match self.words[0].is_in(rest).zip(self.words[1].is_in(rest)) {
            Some((first, last)) if self.len() <= 16 => first & last,
            Some((false, _)) => false,
            None if rest.len() < 8 => {
                (self.len() <= rest.len()) & self.words[0].is(head(rest)) & (start <= text.len())
            }
            _ => self.is_at_bytewise(text, start),
        }
    }

    /// Whether `text` ends with the needle.
    #[inline]
    pub(crate) fn ends(&self, text: &[u8]) -> bool {
        match (text.last_chunk(), self.len()) {
            (Some(last), len @ 1..8) => {
                self.words[0].is(u64::from_le_bytes(*last) >> (64 - 8 * len))
            }
            (_, len) => text.len().checked_sub(len).is_some_and(|start| self.is_at(text, start)),
        }
    }

    fn is_at_bytewise(&self, text: &[u8], start: usize) -> bool {
        let needle = self.text.as_bytes();
        text.get(start..start + needle.len()).is_some_and(|found| match self.blind {
            true => found.eq_ignore_ascii_case(needle),
            false => found.first() == needle.first() && found == needle,
        })
    }

    /// Where the needle first stands in a cell.
    #[inline(always)]
    pub(crate) fn find(&self, text: &[u8]) -> Option<usize> {
        match (&self.long, self.text.as_bytes()) {
            (Some(finder), _) => finder.find(text),
            (_, &[byte]) if !self.blind => memchr::memchr(byte, text),
            _ => self.find_by_probes(text),
        }
    }

    #[inline]
    fn find_by_probes(&self, text: &[u8]) -> Option<usize> {
        let last_start = text.len().checked_sub(self.len())?;
        match last_start.checked_sub(15).filter(|_| self.len() > 0) {
            Some(last_chunk) => {
                dispatch!(Level::baseline(), simd => self.find_by_chunks(simd, text, last_chunk))
            }
            None if self.len() == 0 => Some(0),
            None if text.len() <= 16 => self.find_in_register(text, last_start),
            None => self.find_in_short(text, last_start),
        }
    }

    #[inline(always)]
    fn probes<S: Simd, V: SimdInt<S, Element = u8>>(&self, simd: S) -> Probes<V> {
        let [a, b, c] = self.probes;
        Probes([
            (a.offset, V::splat(simd, a.fold), V::splat(simd, a.byte)),
            (b.offset, V::splat(simd, b.fold), V::splat(simd, b.byte)),
            (c.offset, V::splat(simd, c.fold), V::splat(simd, c.byte)),
        ])
    }

    /// Takes 64 places at a time, in chunks that overlap where the text ends sooner. So most cells
    /// take one turn of the loop, whatever their length.
    #[inline(always)]
    fn find_by_chunks<S: Simd>(&self, simd: S, text: &[u8], last_chunk: usize) -> Option<usize> {
        let (probes, mut from) = (self.probes::<S, u8x16<S>>(simd), 0);
        loop {
            let mut hits = 0;
            for step in [0, 16, 32, 48] {
                let chunk = (from + step).min(last_chunk);
                hits |= probes.hits(simd, text, chunk) << (chunk - from);
            }
            while hits != 0 {
                let start = from + hits.trailing_zeros() as usize;
                if self.is_at(text, start) {
                    return Some(start);
                }
                hits &= hits - 1;
            }
            if from + 48 >= last_chunk {
                return None;
            }
            from = (from + 64).min(last_chunk);
        }
    }

    /// Searches a text of up to 16 bytes in a register, as reading back a copy in memory would stall.
    #[inline]
    fn find_in_register(&self, text: &[u8], last_start: usize) -> Option<usize> {
        let word = |bytes: &[u8; 8]| u128::from(u64::from_le_bytes(*bytes));
        let all = match (text.first_chunk(), text.last_chunk()) {
            (Some(first), Some(last)) => word(first) | word(last) << (8 * (text.len() - 8)),
            _ => head(text).into(),
        };
        let hits = dispatch!(Level::baseline(), simd => {
            let bytes: u8x16<_> = u64x2::from_slice(simd, &[all as u64, (all >> 64) as u64]).bitcast();
            self.probes::<_, u8x16<_>>(simd).0.iter().fold(u64::MAX, |hits, &(offset, fold, byte)| {
                hits & (bytes | fold).simd_eq(byte).to_bitmask() >> offset
            })
        });
        let has =
            |word: &NeedleWord, start: usize| word.is((all >> (8 * (start + word.offset))) as u64);
        set_bits(hits & ((2 << last_start) - 1))
            .find(|&start| has(&self.words[0], start) & has(&self.words[1], start))
    }

    /// Searches a text with at most 15 places for the needle, in a copy that gives the probes room.
    fn find_in_short(&self, text: &[u8], last_start: usize) -> Option<usize> {
        let mut padded = [0; LONGEST_PROBED + 16];
        padded[..text.len()].copy_from_slice(text);
        let hits = dispatch!(Level::baseline(), simd => self.probes::<_, u8x16<_>>(simd).hits(simd, &padded, 0));
        set_bits(hits & ((2 << last_start) - 1)).find(|&start| self.is_at(&padded, start))
    }
}

impl<V> Probes<V> {
    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, [first, inner, last]: [&[u8]; 3]) -> u64
    where
        V: SimdInt<S, Element = u8>,
    {
        let [a, b, c] = &self.0;
        let first = (V::from_slice(simd, first) | a.1).simd_eq(a.2);
        let inner = (V::from_slice(simd, inner) | b.1).simd_eq(b.2);
        let last = (V::from_slice(simd, last) | c.1).simd_eq(c.2);
        (first & inner & last).to_bitmask()
    }

    /// A bit for each place from `chunk` on where all the probes match.
    #[inline(always)]
    fn hits<S: Simd>(&self, simd: S, text: &[u8], chunk: usize) -> u64
    where
        V: SimdInt<S, Element = u8>,
    {
        let [_, (inner, ..), (last, ..)] = self.0;
        let text = &text[chunk..chunk + last + V::LEN];
        self.compare(simd, [&text[..V::LEN], &text[inner..][..V::LEN], &text[last..]])
    }
}
