//! Finds every cell's end in one pass, 64 bytes at a time, with a bit for each byte.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::dialect::{Dialect, QUOTE};
use crate::value::set_bits;

const BLOCK: usize = 64;

/// Stands before the first cell, so that adding one gives that cell's start.
pub(super) const BEFORE_START: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Structure {
    /// The position of each delimiter and of each line end's last byte, outside quotes. The list
    /// is longer than its content, so that a block can be written without counting.
    separators: Vec<u32>,
    /// Which of those end records.
    ends: Vec<u32>,
    /// The positions at which a quoted cell is more than its text between two quotes.
    pub(super) escapes: Vec<u32>,
    /// All line ends, quoted or not.
    pub(super) lines: u64,
}

/// What one block tells the next. Each is 0 or 1, but `inside`, which is no bits or all.
struct Carry {
    inside: u64,
    may_open: u64,
    has_closed: u64,
    is_escaped: u64,
}

impl Structure {
    /// The end of the input ends its last record, unless a quote is open.
    pub(super) fn scan(&mut self, bytes: &[u8], dialect: Dialect, is_last: bool) {
        self.ends.clear();
        self.escapes.clear();
        self.separators.resize(self.separators.len().max(2 * BLOCK), 0);
        self.separators[0] = BEFORE_START;
        let (count, is_quoted) =
            dispatch!(Level::new(), simd => self.scan_with(simd, bytes, dialect));
        if is_last && !is_quoted && !matches!(bytes.last(), None | Some(b'\n' | b'\r')) {
            self.separators.resize(self.separators.len().max(count + 1), 0);
            self.separators[count] = bytes.len() as u32;
            self.ends.push(count as u32);
        }
    }

    /// For each record, the separator before it and then the one behind each of its cells.
    #[inline]
    pub(super) fn records(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        let mut previous = 0;
        self.ends.iter().map(move |&end| {
            &self.separators[std::mem::replace(&mut previous, end as usize)..=end as usize]
        })
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&mut self, simd: S, bytes: &[u8], dialect: Dialect) -> (usize, bool) {
        let mut carry = Carry { inside: 0, may_open: 1, has_closed: 0, is_escaped: 0 };
        let (mut count, mut ended, mut lines) = (1, 0, 0);
        let mut padded = [0xFF; BLOCK];
        for base in (0..bytes.len()).step_by(BLOCK) {
            let block = bytes[base..].first_chunk().unwrap_or_else(|| {
                padded[..bytes.len() - base].copy_from_slice(&bytes[base..]);
                &padded
            });
            let block = u8x64::from_slice(simd, block);
            let (feeds, returns) = (equal(simd, block, b'\n'), equal(simd, block, b'\r'));
            let delimiters = equal(simd, block, dialect.delimiter);
            let before_feed = feeds >> 1 | u64::from(bytes.get(base + BLOCK) == Some(&b'\n')) << 63;
            let line_ends = feeds | returns & !before_feed;
            lines += u64::from(line_ends.count_ones());

            let escapes = match dialect.escape {
                Some(escape) => equal(simd, block, escape),
                None => 0,
            };
            let quotes = equal(simd, block, QUOTE);
            let (quoted, escaped) = carry.resolve(quotes, escapes, delimiters | feeds | returns);
            if escaped != 0 {
                self.escapes.extend(set_bits(escaped).map(|bit| (base + bit) as u32));
            }

            let (separators, ends) = ((delimiters | line_ends) & !quoted, line_ends & !quoted);
            let before = count as u32;
            let number =
                |ends: u64| before + (separators & !ends & ends.wrapping_sub(1)).count_ones();
            append::<2>(&mut self.ends, &mut ended, ends, number);
            let position = |separators: u64| base as u32 + separators.trailing_zeros();
            append::<8>(&mut self.separators, &mut count, separators, position);
        }
        self.ends.truncate(ended);
        self.lines = lines;
        (count, carry.inside != 0)
    }
}

#[inline(always)]
fn equal<S: Simd>(simd: S, block: u8x64<S>, byte: u8) -> u64 {
    block.simd_eq(u8x64::splat(simd, byte)).to_bitmask()
}

/// Writes `entry` of the lowest bit for each of `bits`. Writing `N` at a time, needed or not,
/// spares a branch that the processor could not predict.
#[inline(always)]
fn append<const N: usize>(
    list: &mut Vec<u32>,
    length: &mut usize,
    mut bits: u64,
    entry: impl Fn(u64) -> u32,
) {
    if list.len() < *length + BLOCK {
        std::hint::cold_path();
        list.resize(*length + 16 * BLOCK, 0);
    }
    let (groups, _) = list[*length..][..BLOCK].as_chunks_mut::<N>();
    *length += bits.count_ones() as usize;
    for group in groups {
        for slot in group {
            *slot = entry(bits);
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
}

impl Carry {
    /// The bytes inside quotes, and those that make their cell more than a slice of the input.
    ///
    /// Counting quotes is right up to the first that is mere text, or the first escape. Each round
    /// settles that one, so the result is exact, and a usual block takes one round.
    #[inline(always)]
    fn resolve(&mut self, mut quotes: u64, mut escapes: u64, boundaries: u64) -> (u64, u64) {
        let mut escaped = std::mem::take(&mut self.is_escaped);
        loop {
            (quotes, escapes) = (quotes & !escaped, escapes & !escaped);
            let inside = prefix_parity(quotes) ^ self.inside;
            let may_open = boundaries | quotes;
            let stray = quotes & inside & !(may_open << 1 | self.may_open);
            let unsettled = stray | escapes & inside;
            if unsettled == 0 {
                let closing = quotes & !inside;
                let goes_on = (closing << 1 | self.has_closed) & !boundaries;
                self.inside = (inside as i64 >> 63) as u64;
                (self.may_open, self.has_closed) = (may_open >> 63, closing >> 63);
                return (inside, escaped | goes_on);
            }
            std::hint::cold_path();
            let first = unsettled & unsettled.wrapping_neg();
            if first & stray == 0 {
                escaped |= first << 1;
                self.is_escaped = first >> 63;
            }
            (quotes, escapes) = (quotes & !first, escapes & !first);
        }
    }
}

/// Each bit tells whether an odd number of bits is set up to and including it.
#[inline(always)]
fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
