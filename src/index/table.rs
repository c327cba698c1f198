//! The look-up for up to a few thousand clauses: each class of each key has a bit for every clause
//! that allows it, and a row's clauses are the AND of its classes' bits.
//!
//! A stream's first clause has the stream's own bit, so most of the result needs no translation.

use super::clauses::{Clause, Cover};
use super::keys::Keys;
use super::{Class, Classes, KeySlot, NULL_CLASS, Sink, UNKNOWN_CLASS, Verdict};
use crate::value::set_bits;

/// The words that are ANDed in one pass over the keys; they fit in two SSE registers.
const CHUNK: usize = 4;
/// A larger table would not stay in the second-level cache, where groups do.
const MOST_WORDS: usize = 1 << 17;
/// With more clauses, most of the ANDed words are zero, and groups skip those.
const MOST_CLAUSES: usize = 4096;
/// Each key has entries for [`UNKNOWN_CLASS`] and [`NULL_CLASS`] before that of its class 0.
const SPECIAL_CLASSES: u32 = UNKNOWN_CLASS.wrapping_neg();

/// The slot of each key.
pub(super) fn slots(class_counts: &[Class]) -> impl Iterator<Item = KeySlot> {
    (0..).zip(class_counts).scan(0_u32, |next, (key, count)| {
        let entry = next.wrapping_add(SPECIAL_CLASSES);
        *next = entry.wrapping_add(*count);
        Some(KeySlot { key, entry })
    })
}

#[inline(always)]
fn entry(slot: KeySlot, class: Class) -> usize {
    slot.entry.wrapping_add(class) as usize
}

fn entry_count(keys: &Keys) -> usize {
    keys.class_counts.iter().map(|count| (count + SPECIAL_CLASSES) as usize).sum()
}

/// The bit of the first clause that is not a stream's first, and the number of words in an entry.
fn layout(covers: &[Cover], keys: &Keys) -> (usize, usize) {
    let extras: usize = covers.iter().map(|cover| cover.clauses.len().saturating_sub(1)).sum();
    let has_further_classes =
        (0..keys.subjects.len() as u32).any(|it| keys.has_further_classes(it));
    if covers.len() + extras <= 64 && !has_further_classes {
        return (covers.len(), 1);
    }
    let first_extra = covers.len().next_multiple_of(64);
    (first_extra, (first_extra + extras).div_ceil(64).next_multiple_of(CHUNK))
}

pub(super) struct Table {
    /// For each entry, `width` words with a bit for each clause.
    allowed: Vec<u64>,
    width: usize,
    /// Each key's slot, and whether a value can have several of its classes.
    keys: Vec<(KeySlot, bool)>,
    /// For each word, the clauses that there are, as a verdict on their streams.
    clauses: Vec<Verdict>,
    /// The bit of the first clause that is not a stream's first, and the stream of each such clause.
    first_extra: usize,
    extra_streams: Vec<u32>,
}

impl Table {
    /// Whether a table of these clauses would be small enough.
    pub(super) fn fits(covers: &[Cover], keys: &Keys) -> bool {
        let (_, width) = layout(covers, keys);
        64 * width <= MOST_CLAUSES && entry_count(keys) * width <= MOST_WORDS
    }

    pub(super) fn new(covers: &[Cover], keys: &Keys) -> Table {
        let ((first_extra, width), class_counts) = (layout(covers, keys), &keys.class_counts);
        let mut table = Table {
            allowed: vec![u64::MAX; entry_count(keys) * width],
            width,
            keys: slots(class_counts).map(|it| (it, keys.has_further_classes(it.key))).collect(),
            clauses: vec![Verdict::default(); width],
            first_extra,
            extra_streams: Vec::new(),
        };
        for (stream, cover) in covers.iter().enumerate() {
            for (nth, clause) in cover.clauses.iter().enumerate() {
                let bit = if nth == 0 { stream } else { first_extra + table.extra_streams.len() };
                table.extra_streams.extend((nth > 0).then_some(stream as u32));
                table.add(bit, clause, class_counts);
            }
        }
        table
    }

    fn add(&mut self, bit: usize, clause: &Clause, class_counts: &[Class]) {
        let (word, mask) = (bit / 64, 1 << (bit % 64));
        self.clauses[word] |= Verdict::of(mask, clause.exact);
        for constraint in &clause.constraints {
            let (slot, _) = self.keys[constraint.key as usize];
            let mut flip = |class| self.allowed[entry(slot, class) * self.width + word] ^= mask;
            // Every class starts out allowed, so those that stay allowed are flipped twice.
            (0..class_counts[constraint.key as usize]).for_each(&mut flip);
            constraint.classes.iter().flat_map(|&(low, high)| low..=high).for_each(&mut flip);
            if !constraint.null {
                flip(NULL_CLASS);
            }
        }
    }

    /// Gives the verdict on each word of streams, perhaps in several parts.
    #[inline(always)]
    pub(super) fn look_up(&self, classes: &Classes, mut visit: impl FnMut(usize, Verdict)) {
        if self.width == 1 {
            let allowing = |&(slot, _): &(KeySlot, bool)| {
                self.allowed[entry(slot, classes.by_key[slot.key as usize])]
            };
            let satisfied = self.keys.iter().map(allowing).fold(u64::MAX, |all, one| all & one);
            return visit(0, self.streams_of_one_word(self.clauses[0].among(satisfied)));
        }
        let (chunks, stride) = (self.allowed.as_chunks::<CHUNK>().0, self.width / CHUNK);
        for (chunk, clauses) in self.clauses.as_chunks::<CHUNK>().0.iter().enumerate() {
            let mut satisfied = [u64::MAX; CHUNK];
            for (&(slot, has_further), &class) in self.keys.iter().zip(&classes.by_key) {
                let of = |class| chunks[entry(slot, class) * stride + chunk];
                let mut allowed = of(class);
                if has_further {
                    for more in classes.further(slot.key).map(of) {
                        allowed = std::array::from_fn(|at| allowed[at] | more[at]);
                    }
                }
                satisfied = std::array::from_fn(|at| satisfied[at] & allowed[at]);
            }
            for at in 0..CHUNK {
                let (word, verdict) = (chunk * CHUNK + at, clauses[at].among(satisfied[at]));
                match (64 * word).checked_sub(self.first_extra) {
                    None => visit(word, verdict),
                    Some(first) => verdict.for_each(|bit, is_match| {
                        let stream = self.extra_streams[first + bit] as usize;
                        visit(stream / 64, Verdict::of(1 << (stream % 64), is_match));
                    }),
                }
            }
        }
    }

    fn streams_of_one_word(&self, clauses: Verdict) -> Verdict {
        Verdict {
            matches: self.streams_of(clauses.matches),
            candidates: self.streams_of(clauses.candidates),
        }
    }

    fn streams_of(&self, clauses: u64) -> u64 {
        let stream = |bit: usize| match bit.checked_sub(self.first_extra) {
            Some(extra) => self.extra_streams.get(extra).map_or(0, |&stream| 1 << stream),
            None => 1 << bit,
        };
        set_bits(clauses).map(stream).fold(0, |all, one| all | one)
    }
}

/// A [`Table`] of at most 64 clauses. A row's classes are ANDed as they are found, and never stored.
pub(crate) struct WordTable {
    allowed: Box<[u64]>,
    clauses: Verdict,
    /// The bits of the streams' first clauses, and how many those are.
    firsts: u64,
    first_extra: u32,
    /// For each byte of the other clauses, the streams of every value that it can have.
    extra_streams: Box<[[u64; 256]]>,
    /// For each key, the streams that ask about it.
    askers: Box<[u64]>,
}

impl WordTable {
    pub(super) fn of(table: &Table, askers: impl Iterator<Item = u64>) -> Option<WordTable> {
        let bytes = (0..table.extra_streams.len()).step_by(8).map(|extra| {
            std::array::from_fn(|byte| {
                table.streams_of((byte as u64) << (table.first_extra + extra))
            })
        });
        (table.width == 1).then(|| WordTable {
            allowed: table.allowed.as_slice().into(),
            clauses: table.clauses[0],
            firsts: !u64::MAX.unbounded_shl(table.first_extra as u32),
            first_extra: table.first_extra as u32,
            extra_streams: bytes.collect(),
            askers: askers.collect(),
        })
    }

    #[inline(always)]
    pub(crate) fn start_row(&self) -> WordLookUp<'_> {
        WordLookUp { table: self, satisfied: u64::MAX, failed: 0, doubted: 0 }
    }

    #[inline(always)]
    fn streams_of(&self, clauses: u64) -> u64 {
        let (mut streams, mut extras) =
            (clauses & self.firsts, clauses.wrapping_shr(self.first_extra));
        for of_byte in &self.extra_streams {
            streams |= of_byte[usize::from(extras as u8)];
            extras >>= 8;
        }
        streams
    }
}

/// One row on its way through a [`WordTable`].
#[derive(Clone, Copy)]
pub(crate) struct WordLookUp<'t> {
    table: &'t WordTable,
    satisfied: u64,
    /// The streams that ask about a key that failed, and about one whose class is unknown.
    failed: u64,
    doubted: u64,
}

impl WordLookUp<'_> {
    #[inline(always)]
    pub(crate) fn verdict(self) -> Verdict {
        let clauses = self.table.clauses.among(self.satisfied);
        let matches = self.table.streams_of(clauses.matches);
        if clauses.candidates | self.failed | self.doubted == 0 {
            return Verdict { matches, candidates: 0 };
        }
        let verdict = Verdict { matches, candidates: self.table.streams_of(clauses.candidates) };
        verdict.doubting(self.doubted).reopening(self.failed)
    }
}

impl Sink for WordLookUp<'_> {
    #[inline(always)]
    fn put(&mut self, slot: KeySlot, class: Class) {
        self.satisfied &= self.table.allowed[entry(slot, class)];
    }

    #[inline(always)]
    fn fail(&mut self, key: u32) {
        self.failed |= self.table.askers[key as usize];
    }

    #[inline(always)]
    fn doubt(&mut self, key: u32) {
        self.doubted |= self.table.askers[key as usize];
    }
}
