//! Finds every cell's end in one pass, 64 bytes at a time, with a bit for each byte.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::dialect::{Dialect, Padding};
use crate::files::text::bitmasks::{equal, prefix_parity};
use crate::value::set_bits;

const BLOCK: usize = 64;

/// Stands before the first cell, so that adding one gives that cell's start.
pub(super) const BEFORE_START: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Structure {
    /// The position of each delimiter and of each line end's last byte, outside quotes. The list
    /// is longer than its content, so that a block can be written without counting.
    separators: Vec<u32>,
    /// The length of that content.
    count: usize,
    /// The indices of the separators that end records.
    ends: Vec<u32>,
    /// The positions at which a quoted cell is more than its text between two quotes.
    pub(super) escapes: Vec<u32>,
    /// All line ends, quoted or not.
    pub(super) lines: u64,
    pub(super) has_quoted_line_end: bool,
}

/// What one block tells the next. Each is 0 or 1, but `inside`, which is no bits or all.
#[derive(Default)]
struct Carry {
    inside: u64,
    may_open: u64,
    has_closed: u64,
    is_escaped: u64,
    /// Whether the last byte is a boundary, or padding that follows one.
    before_cell: u64,
    has_ended_line: u64,
    is_in_comment: u64,
}

/// The bytes of one block that have a meaning, unless they turn out to be text.
#[derive(Clone, Copy)]
struct Marks {
    quotes: u64,
    escapes: u64,
    /// The comment characters that start a line.
    comments: u64,
    /// Delimiters, and both bytes of a line end.
    boundaries: u64,
    line_ends: u64,
    /// The spaces between a boundary and a cell.
    padding: u64,
}

impl Structure {
    pub(super) fn of(bytes: &[u8], dialect: Dialect, is_last: bool) -> Structure {
        let mut structure = Structure::default();
        structure.scan(bytes, dialect, is_last);
        structure
    }

    /// The end of the input ends its last record, unless a quote is open.
    pub(super) fn scan(&mut self, bytes: &[u8], dialect: Dialect, is_last: bool) {
        self.ends.clear();
        self.escapes.clear();
        self.separators.resize(self.separators.len().max(2 * BLOCK), 0);
        self.separators[0] = BEFORE_START;
        let (count, is_quoted) =
            dispatch!(Level::new(), simd => self.scan_with(simd, bytes, dialect));
        self.count = count;
        if is_last && !is_quoted && !matches!(bytes.last(), None | Some(b'\n' | b'\r')) {
            self.separators.resize(self.separators.len().max(count + 1), 0);
            self.separators[count] = bytes.len() as u32;
            self.ends.push(count as u32);
            self.count += 1;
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

    /// The positions within `bytes` at which a cell goes on behind its closing quote.
    pub(super) fn after_closing_quotes(
        &self,
        bytes: &[u8],
        dialect: Dialect,
    ) -> impl Iterator<Item = usize> {
        let is_quote = move |at: usize| Some(bytes[at]) == dialect.quote;
        let escapes = self.escapes.iter().map(|&at| at as usize).take_while(|&at| at < bytes.len());
        escapes.filter(move |&at| is_quote(at - 1) && !is_quote(at))
    }

    /// The cell that holds the byte at `position`, if that cell is complete.
    pub(super) fn cell_around(&self, position: usize) -> Option<Range<usize>> {
        let separators = &self.separators[..self.count];
        let before = separators[1..].partition_point(|&at| (at as usize) < position);
        Some(separators[before].wrapping_add(1) as usize..*separators.get(before + 1)? as usize)
    }

    #[inline(always)]
    fn scan_with<S: Simd>(&mut self, simd: S, bytes: &[u8], dialect: Dialect) -> (usize, bool) {
        let mut carry =
            Carry { may_open: 1, before_cell: 1, has_ended_line: 1, ..Carry::default() };
        let (mut count, mut ended, mut lines, mut quoted_line_ends) = (1, 0, 0, 0);
        let is_usual =
            (dialect.escape, dialect.comment, dialect.padding) == (None, None, Padding::None);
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

            let (quotes, boundaries) =
                (equal_if(simd, block, dialect.quote), delimiters | feeds | returns);
            let marks =
                Marks { quotes, escapes: 0, comments: 0, boundaries, line_ends, padding: 0 };
            // `resolve` is compiled twice, so that ordinary CSV pays nothing for escapes, comments
            // or padding.
            let (quoted, escaped) = if is_usual {
                carry.resolve::<false>(marks)
            } else {
                let space = (dialect.padding != Padding::None).then_some(b' ');
                let line_starts = line_ends << 1 | carry.has_ended_line;
                carry.has_ended_line = line_ends >> 63;
                let padding = carry.padding(equal_if(simd, block, space), boundaries);
                carry.resolve::<true>(Marks {
                    escapes: equal_if(simd, block, dialect.escape),
                    comments: equal_if(simd, block, dialect.comment) & line_starts,
                    padding,
                    ..marks
                })
            };
            quoted_line_ends |= line_ends & quoted;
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
        (self.lines, self.has_quoted_line_end) = (lines, quoted_line_ends != 0);
        (count, carry.inside != 0)
    }
}

#[inline(always)]
fn equal_if<S: Simd>(simd: S, block: u8x64<S>, byte: Option<u8>) -> u64 {
    match byte {
        Some(byte) => equal(simd, block, byte),
        None => 0,
    }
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
    /// The runs of `spaces` that follow a boundary. Adding a run's first bit carries through it.
    #[inline(always)]
    fn padding(&mut self, spaces: u64, boundaries: u64) -> u64 {
        let firsts = spaces & (boundaries << 1 | self.before_cell);
        let padding = spaces & !spaces.wrapping_add(firsts);
        self.before_cell = (boundaries | padding) >> 63;
        padding
    }

    /// The bytes inside quotes, and those that make their cell more than a slice of the input.
    ///
    /// Counting quotes is right up to the first that is mere text, the first escape or the first
    /// comment. Each round settles that one, so the result is exact, and a usual block takes one.
    #[inline(always)]
    fn resolve<const HAS_RARE_MARKS: bool>(&mut self, marks: Marks) -> (u64, u64) {
        let Marks { mut quotes, mut escapes, mut comments, boundaries, line_ends, padding } = marks;
        let mut escaped = 0;
        if HAS_RARE_MARKS {
            escaped = std::mem::take(&mut self.is_escaped);
            comments |= std::mem::take(&mut self.is_in_comment);
        }
        loop {
            (quotes, escapes) = (quotes & !escaped, escapes & !escaped);
            let inside = prefix_parity(quotes) ^ self.inside;
            let may_open = boundaries | padding | quotes;
            let stray = quotes & inside & !(may_open << 1 | self.may_open);
            let comment_starts = comments & !(inside ^ quotes);
            let unsettled = stray | escapes & inside | comment_starts;
            if unsettled == 0 {
                let closing = quotes & !inside;
                let goes_on = (closing << 1 | self.has_closed) & !boundaries;
                self.inside = (inside as i64 >> 63) as u64;
                (self.may_open, self.has_closed) = (may_open >> 63, closing >> 63);
                return (inside, escaped | goes_on);
            }
            std::hint::cold_path();
            let mut text = unsettled & unsettled.wrapping_neg();
            if text & comment_starts != 0 {
                let later_ends = line_ends & text.wrapping_neg();
                self.is_in_comment = u64::from(later_ends == 0);
                text |= (later_ends & later_ends.wrapping_neg()).wrapping_sub(text);
            } else if text & stray == 0 {
                escaped |= text << 1;
                self.is_escaped = text >> 63;
            }
            (quotes, escapes, comments) = (quotes & !text, escapes & !text, comments & !text);
        }
    }
}
