//! Matching a pattern against all the rows of a block at once, 64 bytes of text at a time.
//!
//! A *marker* stands after each byte up to which the steps so far match. A step keeps the markers
//! whose next bytes are in its classes, and moves them on; a repetition does that with one addition,
//! whose carry runs through the bytes of the class. This is the method of Cameron and others'
//! Parabix. Only chunks that still have markers are looked at, so most steps see little of the text.

use std::cell::OnceCell;
use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch};

use super::markers::{Chunk, Markers, advanced, bitmap, sparse, union, update};
use super::probes::{Probes, members};
use crate::pattern::steps::{ByteClass, ByteRange, Run, Step};
use crate::value::{Scratch, set_bits};
use crate::vector::Rows;
use crate::vm::batch::columns::{PackedText, lengths};
use crate::vm::batch::select::{ranks, rows_with_bits};

/// Cells that add up to more are so long that searching each is as fast.
const MOST_SEARCHED: usize = 2 << 20;

/// Where a match may begin, if the steps so far can match nothing at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Beginning {
    Nowhere,
    AtRowStart,
    Anywhere,
}

/// A block's text, made ready for searches. Places count from the start of its first row.
pub(super) struct Haystack<'a> {
    text: PackedText<'a>,
    /// The rows' bytes, and whatever follows them in their buffer.
    bytes: &'a [u8],
    /// How many chunks have 128 bytes from their start in `bytes`. The others are in `padded`.
    whole_chunks: usize,
    padded: [u8; 192],
    boundaries: OnceCell<&'a [u64]>,
    len: usize,
    scratch: &'a Scratch,
}

impl<'a> Haystack<'a> {
    pub(super) fn new(text: PackedText<'a>, scratch: &'a Scratch) -> Option<Haystack<'a>> {
        let span = Some(text.whole_span()).filter(|span| span.len() <= MOST_SEARCHED)?;
        let bytes = &text.bytes[span.start..];
        let whole_chunks = bytes.len().saturating_sub(64) / 64;
        let (mut padded, rest) = ([0; 192], &bytes[64 * whole_chunks..]);
        if whole_chunks <= span.len() / 64 {
            padded[..rest.len()].copy_from_slice(rest);
        }
        let boundaries = OnceCell::new();
        Some(Haystack { text, bytes, whole_chunks, padded, boundaries, len: span.len(), scratch })
    }

    /// The number of words in a bitmap of the places, with one to spare.
    fn words(&self) -> usize {
        self.len / 64 + 2
    }

    /// A bit where each row starts, and where the last one ends.
    fn boundaries(&self) -> &'a [u64] {
        self.boundaries.get_or_init(|| {
            let boundaries = self.scratch.arena().alloc_slice_fill_copy(self.words(), 0);
            dispatch!(Level::new(), _ => {
                // A word is built up in a register, as reading back the last store would wait for it.
                let (words, first, mut last, mut word) = (&mut *boundaries, self.text.offsets[0], 0, 0);
                for &offset in self.text.offsets {
                    let place = (offset - first) as usize;
                    word = select_unpredictable(place / 64 == last, word, 0) | 1 << (place % 64);
                    last = place / 64;
                    words[last] = word;
                }
            });
            boundaries
        })
    }

    /// The rows in which `steps` match. They must not be able to match an empty text.
    pub(super) fn rows_matching(&self, steps: &[Step]) -> Rows {
        let (markers, beginning) = self.follow(steps, Markers::new(), Beginning::Anywhere);
        debug_assert!(beginning == Beginning::Nowhere);
        self.rows_of(&markers)
    }

    /// The places where a character beyond ASCII starts.
    pub(super) fn wide_characters(&self) -> Markers {
        self.starts_of(&Run::new(vec![ByteClass::LEADING]))
    }

    /// The rows in which one of `runs`, each of which is within a character, stands at one of `places`.
    pub(super) fn rows_with_one_at(
        &self,
        runs: impl Iterator<Item = Run>,
        places: &[Chunk],
    ) -> Rows {
        let found = runs.map(|run| {
            let mut starts = places.to_vec();
            self.keep(&mut starts, run.ranges(), run.others());
            advanced(&starts, 1)
        });
        self.rows_of(&found.fold(Markers::new(), union))
    }

    /// The number of characters in each row.
    pub(super) fn character_counts(&self) -> &'a [i32] {
        let counts = lengths(self.text.offsets, self.scratch);
        let continuing = self.starts_of(&Run::new(vec![ByteClass::CONTINUING]));
        if !continuing.is_empty() {
            let bits = bitmap(&continuing, self.words());
            let before = ranks(&bits, self.text.offsets, self.text.offsets[0]);
            counts
                .iter_mut()
                .zip(before.array_windows())
                .for_each(|(count, [a, b])| *count -= b - a);
        }
        counts
    }

    fn follow(
        &self,
        steps: &[Step],
        mut markers: Markers,
        mut beginning: Beginning,
    ) -> (Markers, Beginning) {
        let boundaries = self.boundaries();
        for step in steps {
            (markers, beginning) = match (step, beginning) {
                (_, Beginning::Nowhere) if markers.is_empty() => break,
                (Step::Start, _) => (Markers::new(), beginning.min(Beginning::AtRowStart)),
                (Step::End, _) => {
                    update(&mut markers, |chunk| chunk.bits & boundaries[chunk.at]);
                    (markers, Beginning::Nowhere)
                }
                (Step::Run(run), Beginning::Anywhere) => {
                    (self.ends_within_rows(self.starts_of(run), run), Beginning::Nowhere)
                }
                (Step::Run(run), _) => {
                    // A marker on a boundary is at the end of its row.
                    update(&mut markers, |chunk| chunk.bits & !boundaries[chunk.at]);
                    if beginning == Beginning::AtRowStart {
                        markers = union(markers, self.row_starts());
                    }
                    (self.after(markers, run), Beginning::Nowhere)
                }
                (Step::Repeat(_), Beginning::Anywhere) => (markers, beginning),
                (Step::Repeat(class), _) => {
                    if beginning == Beginning::AtRowStart {
                        markers =
                            union(markers, self.after(self.row_starts(), &Run::new(vec![*class])));
                    }
                    (self.spread(&markers, class), beginning)
                }
                (Step::Either(choices), _) => {
                    let outcomes =
                        choices.iter().map(|steps| self.follow(steps, markers.clone(), beginning));
                    outcomes.fold((Markers::new(), Beginning::Nowhere), |a, b| {
                        (union(a.0, b.0), a.1.max(b.1))
                    })
                }
            };
        }
        (markers, beginning)
    }

    fn everywhere(&self) -> Markers {
        let mut all: Markers =
            (0..self.len.div_ceil(64)).map(|at| Chunk { at, bits: u64::MAX }).collect();
        if let Some(last) = all.last_mut() {
            last.bits >>= self.len.wrapping_neg() % 64;
        }
        all
    }

    fn row_starts(&self) -> Markers {
        let (mut starts, boundaries) = (self.everywhere(), self.boundaries());
        update(&mut starts, |chunk| chunk.bits & boundaries[chunk.at]);
        starts
    }

    /// The bytes from the start of a chunk on.
    #[inline(always)]
    fn window(&self, chunk: usize) -> &[u8] {
        match chunk.checked_sub(self.whole_chunks) {
            None => &self.bytes[64 * chunk..][..128],
            Some(beyond) => &self.padded[64 * beyond..][..128],
        }
    }

    /// Every place from which on the bytes are in the classes of `run`, whichever rows they are in.
    fn starts_of(&self, run: &Run) -> Markers {
        let (first, later) = run.ranges().split_at(run.ranges().len().min(3));
        if first.is_empty() {
            let mut markers = self.everywhere();
            self.keep(&mut markers, later, run.others());
            return markers;
        }
        // This pass reads the text from memory, so its loop is kept short for loads to run far ahead.
        let mut words = vec![0; self.len.div_ceil(64)];
        dispatch!(Level::new(), simd => {
            let (probes, whole) = (Probes::new(simd, first), self.whole_chunks.min(words.len()));
            for (word, window) in words[..whole].iter_mut().zip(self.bytes.windows(128).step_by(64)) {
                *word = probes.hits(simd, window);
            }
            for (at, word) in words.iter_mut().enumerate().skip(whole) {
                *word = probes.hits(simd, self.window(at));
            }
        });
        if let Some(last) = words.last_mut() {
            *last &= u64::MAX >> (self.len.wrapping_neg() % 64);
        }
        let mut markers = sparse(&words);
        self.keep(&mut markers, later, run.others());
        markers
    }

    /// Keeps the markers from which each offset leads to a byte of its class, whichever row that is in.
    fn keep(
        &self,
        markers: &mut Markers,
        ranges: &[(usize, ByteRange)],
        others: &[(usize, ByteClass)],
    ) {
        dispatch!(Level::new(), simd => {
            // Three ranges at a time leave few enough chunks, and still fit in registers.
            for group in ranges.chunks(3) {
                let probes = Probes::new(simd, group);
                update(markers, #[inline(always)] |chunk| chunk.bits & probes.hits(simd, self.window(chunk.at)));
            }
            for (offset, class) in others {
                update(markers, #[inline(always)] |chunk| {
                    chunk.bits & members(simd, class, self.window(chunk.at), *offset)
                });
            }
        });
    }

    /// The ends of the matches of `run` that start at `markers` and stay in one row.
    fn after(&self, mut markers: Markers, run: &Run) -> Markers {
        self.keep(&mut markers, run.ranges(), run.others());
        self.ends_within_rows(markers, run)
    }

    /// Moves markers from the starts of matches of `run` to their ends, unless those are in another row.
    fn ends_within_rows(&self, mut markers: Markers, run: &Run) -> Markers {
        let (inner, boundaries) = (run.width() - 1, self.boundaries());
        dispatch!(Level::new(), _ => {
            if let Some(doublings) = inner.checked_ilog2() {
                update(&mut markers, #[inline(always)] |chunk| {
                    let pair = &boundaries[chunk.at..chunk.at + 2];
                    let mut near = (u128::from(pair[1]) << 64 | u128::from(pair[0])) >> 1;
                    for doubling in 0..doublings {
                        near |= near >> ((1 << doubling) & 63);
                    }
                    chunk.bits & !((near | near >> ((inner - (1 << doublings)) & 63)) as u64)
                });
            }
            advanced(&markers, run.width())
        })
    }

    /// The markers, and every place that they reach by bytes of `class` within their row.
    fn spread(&self, markers: &[Chunk], class: &ByteClass) -> Markers {
        let boundaries = self.boundaries();
        dispatch!(Level::new(), simd => {
            let (mut reached, class, mut carry) = (Markers::with_capacity(2 * markers.len()), *class, false);
            for (next, &Chunk { mut at, mut bits }) in (1..).zip(markers) {
                let next_at = markers.get(next).map_or(usize::MAX, |chunk| chunk.at);
                loop {
                    let passable = members(simd, &class, self.window(at), 0) & !boundaries[at];
                    let sum = u128::from(bits & passable) + u128::from(passable) + u128::from(carry);
                    reached.push(Chunk { at, bits: (sum as u64 ^ passable) | bits });
                    (carry, at, bits) = (sum >> 64 != 0, at + 1, 0);
                    // A carry into the next chunk with markers waits for that chunk's own turn.
                    if !carry | (at == next_at) {
                        break;
                    }
                }
            }
            reached
        })
    }

    /// The rows that hold the byte before some marker.
    fn rows_of(&self, markers: &[Chunk]) -> Rows {
        /// A binary search for one marker's row costs about as much as counting markers in so many rows.
        const SEARCH_COST: usize = 24;
        let (first, ends) = (self.text.offsets[0], self.text.ends());
        let count = || markers.iter().map(|chunk| chunk.bits.count_ones() as usize).sum::<usize>();
        if markers.len() * SEARCH_COST > ends.len() || count() * SEARCH_COST > ends.len() {
            return rows_with_bits(&bitmap(markers, self.words()), self.text.offsets, first - 1);
        }
        let mut rows = Rows::NONE;
        for chunk in markers {
            for place in set_bits(chunk.bits).map(|bit| first + (64 * chunk.at + bit) as i32) {
                rows.insert(ends.partition_point(|&end| end < place));
            }
        }
        rows
    }
}
