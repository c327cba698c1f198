//! A set of streams.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::value::set_bits;

/// The words that are handled together; they fit in two SSE registers.
pub(crate) const CHUNK: usize = 4;
pub(crate) type Chunk = [u64; CHUNK];

/// A bit for each stream of a router, in the order in which they were added.
#[derive(Clone, PartialEq, Eq)]
pub struct StreamMask(Words);

#[derive(Clone, PartialEq, Eq)]
enum Words {
    One(u64),
    /// `occupied` has a bit for each word that is not zero, so walking or clearing a mask of many
    /// streams costs in step with its members.
    Many {
        /// A whole number of chunks, of which the first `len` words are in use.
        words: Box<[u64]>,
        len: usize,
        occupied: SmallVec<[u64; 2]>,
    },
}

impl StreamMask {
    pub(crate) fn new(streams: usize) -> StreamMask {
        StreamMask(match streams.div_ceil(64) {
            0 | 1 => Words::One(0),
            count => Words::Many {
                words: vec![0; count.next_multiple_of(CHUNK)].into(),
                len: count,
                occupied: smallvec![0; count.div_ceil(64)],
            },
        })
    }

    /// Whether the stream at this position is a member.
    #[inline]
    pub fn contains(&self, stream: usize) -> bool {
        self.words().get(stream / 64).is_some_and(|word| (word >> (stream % 64)) & 1 != 0)
    }

    /// Whether it has no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match &self.0 {
            Words::One(word) => *word == 0,
            Words::Many { occupied, .. } => occupied.iter().all(|&words| words == 0),
        }
    }

    /// The members' positions, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (word, words, occupied) = match &self.0 {
            Words::One(word) => (*word, &[][..], &[][..]),
            Words::Many { words, occupied, .. } => (0, &words[..], &occupied[..]),
        };
        Members { words, occupied, next_group: 0, group: 0, base: 0, word }
    }

    /// The bits: stream `i` is bit `i % 64` of word `i / 64`.
    #[inline]
    pub fn words(&self) -> &[u64] {
        match &self.0 {
            Words::One(word) => std::slice::from_ref(word),
            Words::Many { words, len, .. } => &words[..*len],
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, stream: usize) {
        let (at, bit) = (stream / 64, 1 << (stream % 64));
        match &mut self.0 {
            Words::One(word) => *word |= bit,
            Words::Many { words, occupied, .. } => {
                words[at] |= bit;
                occupied[at / 64] |= 1 << (at % 64);
            }
        }
    }

    /// Replaces the members among 64 streams.
    #[inline(always)]
    pub(crate) fn set_word(&mut self, at: usize, bits: u64) {
        match &mut self.0 {
            Words::One(word) => *word = bits,
            Words::Many { words, occupied, .. } => {
                words[at] = bits;
                let (group, bit) = (&mut occupied[at / 64], at % 64);
                *group = *group & !(1 << bit) | u64::from(bits != 0) << bit;
            }
        }
    }

    /// Replaces the members in one chunk of words. No bit may be set past the last stream.
    #[inline(always)]
    pub(crate) fn set_chunk(&mut self, at: usize, chunk: Chunk) {
        match &mut self.0 {
            Words::One(word) => *word = chunk[0],
            Words::Many { words, occupied, .. } => {
                words.as_chunks_mut().0[at] = chunk;
                let own = chunk.iter().rfold(0, |later, &word| 2 * later + u64::from(word != 0));
                let (group, shift) = (&mut occupied[at * CHUNK / 64], at * CHUNK % 64);
                *group = *group & !(((1 << CHUNK) - 1) << shift) | own << shift;
            }
        }
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        /// So few words are cleared sooner than a loop over the occupied ones is predicted.
        const FEW_WORDS: usize = 32;
        match &mut self.0 {
            Words::One(word) => *word = 0,
            Words::Many { words, occupied, .. } if words.len() <= FEW_WORDS => {
                words.fill(0);
                occupied[0] = 0;
            }
            Words::Many { words, occupied, .. } => {
                for (group, occupied) in occupied.iter_mut().enumerate() {
                    set_bits(std::mem::take(occupied)).for_each(|at| words[group * 64 + at] = 0);
                }
            }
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
