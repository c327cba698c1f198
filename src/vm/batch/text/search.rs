//! Matching a pattern against all the rows of a block at once, 64 bytes of text at a time.
//!
//! A *marker* stands after each byte up to which the steps so far match. A step keeps the markers
//! whose next bytes are in its classes, and moves them on; a repetition does that with one addition,
//! whose carry runs through the bytes of the class. This is the method of Cameron and others'
//! Parabix. Only chunks that still have markers are looked at, so most steps see little of the text.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::markers::{Chunk, Markers, advanced, bitmap, union, update};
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
    /// A bit where each row starts and where the last one ends, and then a word to spare.
    boundaries: &'a [u64],
    len: usize,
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
        let boundaries = scratch.arena().alloc_slice_fill_copy(span.len() / 64 + 2, 0);
        dispatch!(Level::new(), _ => {
            // A word is built up in a register, as reading back the last store would wait for it.
            let (mut last, mut word) = (0, 0);
            for &offset in text.offsets {
                let place = offset as usize - span.start;
                word = std::hint::select_unpredictable(place / 64 == last, word, 0) | 1 << (place % 64);
                last = place / 64;
                boundaries[last] = word;
            }
        });
        Some(Haystack { text, bytes, whole_chunks, padded, boundaries, len: span.len() })
    }

    /// The rows in which `steps` match. They must not be able to match an empty text.
    pub(super) fn rows_matching(&self, steps: &[Step]) -> Rows {
        let (markers, beginning) = self.follow(steps, Markers::new(), Beginning::Anywhere);
        debug_assert!(beginning == Beginning::Nowhere);
        self.rows_of(&markers)
    }

    /// The places where a character beyond ASCII starts.
    pub(super) fn wide_characters(&self) -> Markers {
        let mut markers = self.everywhere();
        self.keep(&mut markers, &Run::new(vec![ByteClass::LEADING]));
        markers
    }

    /// The rows in which one of `runs` stands at one of `places`.
    pub(super) fn rows_with_one_at(
        &self,
        runs: impl Iterator<Item = Run>,
        places: &[Chunk],
    ) -> Rows {
        let found = runs.map(|run| self.after(places.to_vec(), &run));
        self.rows_of(&found.fold(Markers::new(), union))
    }

    /// The number of characters in each row.
    pub(super) fn character_counts(&self, scratch: &'a Scratch) -> &'a [i32] {
        let (counts, mut continuing) = (lengths(self.text.offsets, scratch), self.everywhere());
        self.keep(&mut continuing, &Run::new(vec![ByteClass::CONTINUING]));
        if !continuing.is_empty() {
            let bits = bitmap(&continuing, self.boundaries.len());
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
        for step in steps {
            (markers, beginning) = match (step, beginning) {
                (_, Beginning::Nowhere) if markers.is_empty() => break,
                (Step::Start, _) => (Markers::new(), beginning.min(Beginning::AtRowStart)),
                (Step::End, _) => {
                    update(&mut markers, |chunk| chunk.bits & self.boundaries[chunk.at]);
                    (markers, Beginning::Nowhere)
                }
                (Step::Run(run), Beginning::Anywhere) => {
                    (self.after(self.everywhere(), run), Beginning::Nowhere)
                }
                (Step::Run(run), _) => {
                    // A marker on a boundary is at the end of its row.
                    update(&mut markers, |chunk| chunk.bits & !self.boundaries[chunk.at]);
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
        let mut starts = self.everywhere();
        update(&mut starts, |chunk| chunk.bits & self.boundaries[chunk.at]);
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

    /// Keeps the markers from which on the bytes are in the classes of `run`, whichever rows they are in.
    fn keep(&self, markers: &mut Markers, run: &Run) {
        dispatch!(Level::new(), simd => {
            // Three ranges at a time leave few enough chunks, and still fit in registers.
            for group in run.ranges().chunks(3) {
                let [(i, a), (j, b), (k, c)] = [group[0], group[group.len() / 2], group[group.len() - 1]];
                let (a, b, c) = (Probe::new(simd, a), Probe::new(simd, b), Probe::new(simd, c));
                update(markers, #[inline(always)] |chunk| {
                    let window = self.window(chunk.at);
                    chunk.bits & a.hits(simd, window, i) & b.hits(simd, window, j) & c.hits(simd, window, k)
                });
            }
            for (offset, class) in run.others() {
                update(markers, #[inline(always)] |chunk| {
                    chunk.bits & members(simd, class, self.window(chunk.at), *offset)
                });
            }
        });
    }

    /// The ends of the matches of `run` that start at `markers` and stay in one row.
    fn after(&self, mut markers: Markers, run: &Run) -> Markers {
        self.keep(&mut markers, run);
        let inner = run.width() - 1;
        dispatch!(Level::new(), _ => {
            if let Some(doublings) = inner.checked_ilog2() {
                update(&mut markers, #[inline(always)] |chunk| {
                    let pair = &self.boundaries[chunk.at..chunk.at + 2];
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
        let mut reached = Markers::with_capacity(2 * markers.len());
        dispatch!(Level::new(), simd => {
            let (mut next, mut at, mut carry) = (0, 0, false);
            while carry || next < markers.len() {
                let waiting = markers.get(next).copied().unwrap_or_default();
                at = std::hint::select_unpredictable(carry, at + 1, waiting.at);
                let own = waiting.bits * u64::from(waiting.at == at);
                next += usize::from(waiting.at == at);
                let passable = members(simd, class, self.window(at), 0) & !self.boundaries[at];
                let sum = u128::from(own & passable) + u128::from(passable) + u128::from(carry);
                reached.push(Chunk { at, bits: (sum as u64 ^ passable) | own });
                carry = sum >> 64 != 0;
            }
        });
        reached
    }

    /// The rows that hold the byte before some marker.
    fn rows_of(&self, markers: &[Chunk]) -> Rows {
        /// A binary search for one marker's row costs about as much as counting markers in so many rows.
        const SEARCH_COST: usize = 8;
        let (first, ends) = (self.text.offsets[0], self.text.ends());
        let count = || markers.iter().map(|chunk| chunk.bits.count_ones() as usize).sum::<usize>();
        if markers.len() * SEARCH_COST > ends.len() || count() * SEARCH_COST > ends.len() {
            return rows_with_bits(
                &bitmap(markers, self.boundaries.len()),
                self.text.offsets,
                first - 1,
            );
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

/// A [`ByteRange`], spread over vectors.
struct Probe<S: Simd> {
    fold: u8x64<S>,
    low: u8x64<S>,
    span: u8x64<S>,
}

impl<S: Simd> Probe<S> {
    #[inline(always)]
    fn new(simd: S, ByteRange { fold, low, span }: ByteRange) -> Probe<S> {
        Probe {
            fold: u8x64::splat(simd, fold),
            low: u8x64::splat(simd, low),
            span: u8x64::splat(simd, span),
        }
    }

    #[inline(always)]
    fn hits(&self, simd: S, window: &[u8], offset: usize) -> u64 {
        let bytes = u8x64::from_slice(simd, &window[offset % 64..][..64]);
        ((bytes | self.fold) - self.low).simd_le(self.span).to_bitmask()
    }
}

/// A bit for each of the 64 bytes from `offset` on that is in `class`.
#[inline(always)]
fn members<S: Simd>(simd: S, class: &ByteClass, window: &[u8], offset: usize) -> u64 {
    const ROW_BITS: [[u8; 16]; 4] = [[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]; 4];
    match *class {
        ByteClass::Range(range) => Probe::new(simd, range).hits(simd, window, offset),
        ByteClass::Table { columns, beyond_ascii } => {
            let bytes = u8x64::from_slice(simd, &window[offset % 64..][..64]);
            let columns = u8x64::from_slice(simd, [columns; 4].as_flattened());
            let column = columns.swizzle_dyn_within_blocks(bytes & u8x64::splat(simd, 15));
            let row = u8x64::from_slice(simd, ROW_BITS.as_flattened())
                .swizzle_dyn_within_blocks(bytes >> 4_u32);
            let ascii = !(column & row).simd_eq(u8x64::splat(simd, 0)).to_bitmask();
            let high = bytes.simd_ge(u8x64::splat(simd, 0x80)).to_bitmask();
            ascii | (high * u64::from(beyond_ascii))
        }
    }
}
