//! A set of streams.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::value::set_bits;

/// A bit for each stream of a router, in the order in which they were added.
///
/// A second level marks the words that are in use, so walking or clearing a mask of many streams
/// costs in step with its members.
#[derive(Clone, PartialEq, Eq)]
pub struct StreamMask {
    words: SmallVec<[u64; 2]>,
    /// A bit for each word that may not be zero.
    occupied: SmallVec<[u64; 2]>,
}

impl StreamMask {
    pub(crate) fn new(streams: usize) -> StreamMask {
        let words = streams.div_ceil(64).max(1);
        StreamMask {
            words: smallvec![0; words],
            occupied: smallvec![u64::from(words == 1); words.div_ceil(64)],
        }
    }

    /// Whether the stream at this position is a member.
    #[inline]
    pub fn contains(&self, stream: usize) -> bool {
        self.words.get(stream / 64).is_some_and(|word| (word >> (stream % 64)) & 1 != 0)
    }

    /// Whether it has no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match self.words[..] {
            [only] => only == 0,
            _ => self.occupied.iter().all(|&words| words == 0),
        }
    }

    /// The members' positions, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        Members {
            words: &self.words,
            occupied: &self.occupied,
            next_group: 0,
            group: 0,
            base: 0,
            word: 0,
        }
    }

    /// The bits: stream `i` is bit `i % 64` of word `i / 64`.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[cfg(feature = "arrow")]
    #[inline]
    pub(crate) fn insert(&mut self, stream: usize) {
        self.insert_word(stream / 64, 1 << (stream % 64));
    }

    #[inline]
    pub(crate) fn insert_word(&mut self, at: usize, bits: u64) {
        self.words[at] |= bits;
        self.occupied[at / 64] |= u64::from(bits != 0) << (at % 64);
    }

    /// Replaces all members of a mask of at most 64 streams, which has never been cleared.
    #[inline(always)]
    pub(crate) fn set_only_word(&mut self, bits: u64) {
        self.words[0] = bits;
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        for (group, occupied) in self.occupied.iter_mut().enumerate() {
            set_bits(std::mem::take(occupied)).for_each(|at| self.words[group * 64 + at] = 0);
        }
    }
}

struct Members<'m> {
    words: &'m [u64],
    occupied: &'m [u64],
    next_group: usize,
    /// The words of the current group that are still to come.
    group: u64,
    /// The first stream of the current word, and its members that are still to come.
    base: usize,
    word: u64,
}

impl Iterator for Members<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            while self.group == 0 {
                self.group = *self.occupied.get(self.next_group)?;
                self.next_group += 1;
            }
            let at = (self.next_group - 1) * 64 + self.group.trailing_zeros() as usize;
            self.group &= self.group - 1;
            (self.base, self.word) = (at * 64, self.words[at]);
        }
        let stream = self.base + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(stream)
    }
}

impl fmt::Debug for StreamMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
