//! One thread's memory of the answers that a set of tests gave for recent texts.
//!
//! Names, cities and the like repeat, and finding one here costs less than scanning it. The cache
//! turns itself off for a while when it seldom hits.

use crate::pattern::{Signature, Sketch};

/// So many entries take 64 KiB. With more, a hit would mostly wait for memory.
const ENTRIES: usize = 1024;
/// The hits are judged after each so many misses.
const MISSES_IN_A_TRIAL: u32 = 2 * ENTRIES as u32;
/// The look-ups to skip after a trial with too few hits, so that trials cost about 1%.
const SKIPPED: u32 = 64 * MISSES_IN_A_TRIAL;
/// A miss costs a mispredicted branch beside the scan, so it takes so many hits to pay for one.
const HITS_FOR_A_MISS: u32 = 3;

#[derive(Default)]
pub(crate) struct AnswerCache {
    /// Made for the first row, as a VM that sees only batches never needs them.
    entries: Option<Box<[Entry; ENTRIES]>>,
    hits: u32,
    misses: u32,
    to_skip: u32,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Entry {
    text: Words,
    answers: u64,
}

/// All the bytes of a text of up to 48, some of them perhaps twice, and then its length.
type Words = [u64; 7];

#[inline(always)]
fn words_of(text: &[u8]) -> Option<Words> {
    let len = text.len();
    let Some(last) = len.checked_sub(16) else {
        let Signature([front, back, len]) = Signature::of(text);
        return Some([front, back, 0, 0, 0, 0, len]);
    };
    let sixteen = |at: usize| text.get(at..)?.first_chunk().map(|it| u128::from_le_bytes(*it));
    let (a, b, c) = (sixteen(0).filter(|_| len <= 48)?, sixteen(last / 2)?, sixteen(last)?);
    let [a, b, c] = [a, b, c].map(|it| [it as u64, (it >> 64) as u64]);
    Some([a[0], a[1], b[0], b[1], c[0], c[1], len as u64])
}

#[inline(always)]
fn position([a, b, c, d, e, f, len]: Words) -> usize {
    const ODD: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD134_2543_DE82_EF95];
    let first = (a ^ c.rotate_left(19) ^ e.rotate_left(41) ^ len).wrapping_mul(ODD[0]);
    let second = (b ^ d.rotate_left(23) ^ f.rotate_left(37)).wrapping_mul(ODD[1]);
    (first.wrapping_add(second) >> (64 - ENTRIES.ilog2())) as usize
}

impl AnswerCache {
    /// The answers for `text`, which `compute` gives if they are not kept. `None` if the text is too
    /// long to keep, or the cache is off.
    #[inline(always)]
    pub(super) fn answers(&mut self, text: &str, compute: impl FnOnce() -> u64) -> Option<u64> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return None;
        }
        let entries = self.entries.get_or_insert_with(no_entries);
        let words = words_of(text.as_bytes())?;
        let entry = &mut entries[position(words)];
        if entry.text.iter().zip(words).fold(0, |differences, (a, b)| differences | a ^ b) == 0 {
            self.hits = self.hits.saturating_add(1);
            return Some(entry.answers);
        }
        *entry = Entry { text: words, answers: compute() };
        self.misses += 1;
        if self.misses == MISSES_IN_A_TRIAL {
            self.to_skip = if self.hits < HITS_FOR_A_MISS * self.misses { SKIPPED } else { 0 };
            (self.hits, self.misses) = (0, 0);
        }
        Some(entry.answers)
    }
}

#[cold]
fn no_entries() -> Box<[Entry; ENTRIES]> {
    // An empty entry claims a length that no text has, so it never matches.
    let entries = vec![Entry { text: [u64::MAX; 7], answers: 0 }; ENTRIES].into_boxed_slice();
    entries.try_into().unwrap_or_else(|_| unreachable!("the vector has that length"))
}
