//! The look-up for up to a few thousand clauses: each class of each key has a bit for every clause
//! that allows it, and a row's clauses are the AND of its classes' bits.
//!
//! A stream's first clause has the stream's own bit, so most of the result needs no translation.

use super::clauses::{Clause, Cover};
use super::keys::Keys;
use super::word_table::{ExtraClauses, WordTable};
use super::{Class, Classes, NULL_CLASS, UNKNOWN_CLASS};
use crate::mask::{CHUNK, Chunk, StreamMask};
use crate::value::set_bits;

/// A larger table would not stay in the second-level cache, where groups do.
const MOST_WORDS: usize = 1 << 17;
/// With more clauses, most of the ANDed words are zero, and groups skip those.
const MOST_CLAUSES: usize = 4096;
/// Each key has entries for [`UNKNOWN_CLASS`] and [`NULL_CLASS`] before that of its class 0.
const SPECIAL_CLASSES: u32 = UNKNOWN_CLASS.wrapping_neg();

#[inline(always)]
fn and(a: Chunk, b: Chunk) -> Chunk {
    std::array::from_fn(|at| a[at] & b[at])
}

fn entry_count(keys: &Keys) -> usize {
    keys.class_counts.iter().map(|count| (count + SPECIAL_CLASSES) as usize).sum()
}

/// The bit of the first clause that is not a stream's first, and the number of words in an entry.
fn layout(covers: &[Cover], keys: &Keys) -> (usize, usize) {
    let extras: usize = covers.iter().map(|cover| cover.clauses.len().saturating_sub(1)).sum();
    if covers.len() + extras <= 64 && !keys.has_any_further_classes() {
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

pub(super) struct ClauseTable {
    /// For each entry, `width` words with a bit for each clause.
    allowed: Vec<u64>,
    width: usize,
    keys: Vec<KeyEntries>,
    /// A bit for each clause that makes a row a match, and for each that makes it a candidate.
    exact: Vec<u64>,
    inexact: Vec<u64>,
    has_inexact: bool,
    has_further_classes: bool,
    /// For each chunk of streams, the words that hold their first clauses, if there are several words.
    firsts: Vec<Chunk>,
    /// The bit of the first clause that is not a stream's first, and the stream of each such clause.
    first_extra: usize,
    extra_streams: Vec<u32>,
}

impl ClauseTable {
    /// Whether a table of these clauses would be small enough.
    pub(super) fn fits(covers: &[Cover], keys: &Keys) -> bool {
        let (_, width) = layout(covers, keys);
        64 * width <= MOST_CLAUSES && entry_count(keys) * width <= MOST_WORDS
    }

    pub(super) fn new(covers: &[Cover], keys: &Keys) -> ClauseTable {
        let ((first_extra, width), class_counts) = (layout(covers, keys), &keys.class_counts);
        let entries = (0..).zip(class_counts).scan(0, |next, (key, count)| {
            let first = *next + SPECIAL_CLASSES;
            *next = first + count;
            Some(KeyEntries { first, has_further_classes: keys.has_further_classes(key) })
        });
        let firsts_in = |chunk: usize| {
            std::array::from_fn(
                |at| if 64 * (CHUNK * chunk + at) < covers.len() { u64::MAX } else { 0 },
            )
        };
        let mut table = ClauseTable {
            allowed: vec![u64::MAX; entry_count(keys) * width],
            width,
            keys: entries.collect(),
            exact: vec![0; width],
            inexact: vec![0; width],
            has_inexact: false,
            has_further_classes: keys.has_any_further_classes(),
            firsts: (0..covers.len().div_ceil(64 * CHUNK)).map(firsts_in).collect(),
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
    #[inline(always)]
    pub(super) fn find_satisfied(&self, classes: &Classes, satisfied: &mut [u64]) {
        let keys = self.keys.iter().zip(&classes.by_key);
        let (chunks, stride) = (self.allowed.as_chunks::<CHUNK>().0, self.width / CHUNK);
        match satisfied {
            [only] => {
                *only =
                    keys.fold(u64::MAX, |all, (key, &class)| all & self.allowed[key.entry(class)]);
            }
            [_, _, _, _] if !self.has_further_classes => {
                let all = keys.fold([u64::MAX; CHUNK], |all, (key, &class)| {
                    and(all, chunks[key.entry(class)])
                });
                satisfied.copy_from_slice(&all);
            }
            _ => {
                for (chunk, all) in satisfied.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
                    *all = self.satisfied_in(classes, |entry| chunks[entry * stride + chunk]);
                }
            }
        }
    }

    /// The clauses of one chunk that all keys allow, given that chunk of each entry.
    #[inline(never)]
    fn satisfied_in(&self, classes: &Classes, chunk_of: impl Fn(usize) -> Chunk) -> Chunk {
        let mut all = [u64::MAX; CHUNK];
        for (number, (key, &class)) in (0..).zip(self.keys.iter().zip(&classes.by_key)) {
            let mut allowed = chunk_of(key.entry(class));
            if key.has_further_classes {
                for more in classes.further(number).map(|class| chunk_of(key.entry(class))) {
                    allowed = std::array::from_fn(|at| allowed[at] | more[at]);
                }
            }
            all = and(all, allowed);
        }
        all
    }

    #[inline(always)]
    pub(super) fn find_matches(&self, satisfied: &[u64], matches: &mut StreamMask) {
        self.find_streams(satisfied, &self.exact, matches);
    }

    #[inline(never)]
    pub(super) fn find_candidates(&self, satisfied: &[u64], candidates: &mut StreamMask) {
        self.find_streams(satisfied, &self.inexact, candidates);
    }

    /// Makes `streams` those of the clauses that are both `satisfied` and `chosen`.
    #[inline(always)]
    fn find_streams(&self, satisfied: &[u64], chosen: &[u64], streams: &mut StreamMask) {
        if let [only] = satisfied {
            return streams.set_word(0, self.streams_of(only & chosen[0]));
        }
        let (satisfied_chunks, chosen_chunks) = (satisfied.as_chunks().0, chosen.as_chunks().0);
        for (at, &firsts) in self.firsts.iter().enumerate() {
            streams.set_chunk(at, and(and(satisfied_chunks[at], chosen_chunks[at]), firsts));
        }
        for word in 0..self.extra_streams.len().div_ceil(64) {
            let at = self.first_extra / 64 + word;
            for bit in set_bits(satisfied[at] & chosen[at]) {
                streams.insert(self.extra_streams[64 * word + bit] as usize);
            }
        }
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
