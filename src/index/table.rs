//! The look-up for up to a few thousand clauses: each class of each key has a bit for every clause
//! that allows it, and a row's clauses are the AND of its classes' bits.
//!
//! A stream's first clause has the stream's own bit, so most of the result needs no translation.

use super::clauses::{Clause, Cover};
use super::keys::Keys;
use super::word_table::{ExtraClauses, WordTable};
use super::{Class, Classes, NULL_CLASS, UNKNOWN_CLASS};
use crate::mask::StreamMask;
use crate::value::set_bits;

/// The words that are ANDed in one pass over the keys; they fit in two SSE registers.
const CHUNK: usize = 4;
/// A larger table would not stay in the second-level cache, where groups do.
const MOST_WORDS: usize = 1 << 17;
/// With more clauses, most of the ANDed words are zero, and groups skip those.
const MOST_CLAUSES: usize = 4096;
/// Each key has entries for [`UNKNOWN_CLASS`] and [`NULL_CLASS`] before that of its class 0.
const SPECIAL_CLASSES: u32 = UNKNOWN_CLASS.wrapping_neg();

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

/// Where one key's entries are.
#[derive(Clone, Copy)]
struct KeyEntries {
    /// The entry of class 0.
    first: u32,
    has_further_classes: bool,
}

impl KeyEntries {
    #[inline(always)]
    fn entry(self, class: Class) -> usize {
        self.first.wrapping_add(class) as usize
    }
}

pub(super) struct Table {
    /// For each entry, `width` words with a bit for each clause.
    allowed: Vec<u64>,
    width: usize,
    keys: Vec<KeyEntries>,
    /// A bit for each clause that makes a row a match, and for each that makes it a candidate.
    exact: Vec<u64>,
    inexact: Vec<u64>,
    has_inexact: bool,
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
        let entries = (0..).zip(class_counts).scan(0, |next, (key, count)| {
            let first = *next + SPECIAL_CLASSES;
            *next = first + count;
            Some(KeyEntries { first, has_further_classes: keys.has_further_classes(key) })
        });
        let mut table = Table {
            allowed: vec![u64::MAX; entry_count(keys) * width],
            width,
            keys: entries.collect(),
            exact: vec![0; width],
            inexact: vec![0; width],
            has_inexact: false,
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
        *if clause.exact { &mut self.exact[word] } else { &mut self.inexact[word] } |= mask;
        self.has_inexact |= !clause.exact;
        for constraint in &clause.constraints {
            let key = self.keys[constraint.key as usize];
            let mut flip = |class| self.allowed[key.entry(class) * self.width + word] ^= mask;
            // Every class starts out allowed, so those that stay allowed are flipped twice.
            (0..class_counts[constraint.key as usize]).for_each(&mut flip);
            constraint.classes.iter().flat_map(|&(low, high)| low..=high).for_each(&mut flip);
            if !constraint.null {
                flip(NULL_CLASS);
            }
        }
    }

    /// The clauses that allow a class of a key, in a table of one word; for no such key, all.
    pub(super) fn allowing(&self, key: u32, class: Class) -> u64 {
        let key = self.keys.get(key as usize);
        key.and_then(|key| self.allowed.get(key.entry(class))).copied().unwrap_or(u64::MAX)
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// Whether no stream needs its bytecode, unless a key is unknown.
    #[inline(always)]
    pub(super) fn decides_all(&self) -> bool {
        !self.has_inexact
    }

    /// Sets a bit in `satisfied`, which has the table's width, for each clause that all keys allow.
    #[inline]
    pub(super) fn find_satisfied(&self, classes: &Classes, satisfied: &mut [u64]) {
        let keys = self.keys.iter().zip(&classes.by_key);
        if let [only] = satisfied {
            *only = keys.fold(u64::MAX, |all, (key, &class)| all & self.allowed[key.entry(class)]);
            return;
        }
        let (chunks, stride) = (self.allowed.as_chunks::<CHUNK>().0, self.width / CHUNK);
        for (chunk, satisfied) in satisfied.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
            *satisfied =
                (0..).zip(keys.clone()).fold([u64::MAX; CHUNK], |all, (number, (key, &class))| {
                    let of = |class| chunks[key.entry(class) * stride + chunk];
                    let mut allowed = of(class);
                    if key.has_further_classes {
                        for more in classes.further(number).map(of) {
                            allowed = std::array::from_fn(|at| allowed[at] | more[at]);
                        }
                    }
                    std::array::from_fn(|at| all[at] & allowed[at])
                });
        }
    }

    #[inline(always)]
    pub(super) fn find_matches(&self, satisfied: &[u64], matches: &mut StreamMask) {
        self.find_streams(satisfied, &self.exact, matches);
    }

    #[inline(always)]
    pub(super) fn find_candidates(&self, satisfied: &[u64], candidates: &mut StreamMask) {
        self.find_streams(satisfied, &self.inexact, candidates);
    }

    /// Makes `streams` those of the clauses that are both `satisfied` and `chosen`.
    #[inline]
    fn find_streams(&self, satisfied: &[u64], chosen: &[u64], streams: &mut StreamMask) {
        if self.width == 1 {
            return streams.set_word(0, self.streams_of(satisfied[0] & chosen[0]));
        }
        streams.overwrite(|words| {
            let mut clauses = satisfied.iter().zip(chosen).map(|(a, b)| a & b);
            words.iter_mut().zip(&mut clauses).for_each(|(word, firsts)| *word = firsts);
            for (extra_streams, extras) in self.extra_streams.chunks(64).zip(clauses) {
                for stream in set_bits(extras).map(|bit| extra_streams[bit] as usize) {
                    words[stream / 64] |= 1 << (stream % 64);
                }
            }
        });
    }

    /// The streams of some clauses, in a table of one word.
    fn streams_of(&self, clauses: u64) -> u64 {
        let stream = |bit: usize| match bit.checked_sub(self.first_extra) {
            Some(extra) => self.extra_streams.get(extra).map_or(0, |&stream| 1 << stream),
            None => 1 << bit,
        };
        set_bits(clauses).map(stream).fold(0, |all, one| all | one)
    }

    /// The form of a table of one word that a row is looked up in.
    pub(super) fn to_word_table(&self, askers: impl Iterator<Item = u64>) -> Option<WordTable> {
        let of_byte = |nth: usize, byte: usize| {
            self.streams_of((byte as u64).unbounded_shl((self.first_extra + 8 * nth) as u32))
        };
        let extras = || ExtraClauses {
            first: self.first_extra as u32,
            count: self.extra_streams.len(),
            streams: std::array::from_fn(|nth| std::array::from_fn(|byte| of_byte(nth, byte))),
        };
        (self.width == 1).then(|| WordTable {
            exact: self.exact[0],
            inexact: self.inexact[0],
            extras: (!self.extra_streams.is_empty()).then(|| Box::new(extras())),
            askers: askers.collect(),
        })
    }
}
