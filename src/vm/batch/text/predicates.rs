//! Tests of a block of text, which go to single rows only for what is left to decide.
//!
//! Short strings, prefixes and suffixes are compared as one or two words a row. Any other pattern is
//! followed through the block's whole buffer.

use super::block::{TextBlock, tail};
use super::words::words_at;
use crate::ir::{Cased, Comparison, Test};
use crate::pattern::steps::{Doubt, Steps};
use crate::pattern::text_set::{HEAD_BYTES, head};
use crate::pattern::{Like, Needle, Regex, TextSet};
use crate::vector::Rows;
use crate::vm::batch::select::{compare_by, select, select_pairs};

/// A set with more members than this costs less to look up than to compare with each.
const MOST_PASSES: usize = 24;

// Testing one row by itself costs about as much as a pass of the same test over so many rows.
const WORD_TEST_COST: usize = 16;
const LIKE_COST: usize = 8;
const REGEX_COST: usize = 12;

impl<'a> TextBlock<'a> {
    /// The `active` rows, none of them NULL, that pass `test`.
    pub(crate) fn select(&self, test: &Test, active: &Rows) -> Rows {
        match test {
            Test::Texts(texts) => self.members(texts, active),
            Test::Like(like) => self.like(like, active),
            Test::Regex(regex) => self.matching(regex, active),
            Test::Cased(cased) => self.cased(cased, active),
            Test::Null | Test::Ranges(_) => Rows::NONE,
        }
    }

    /// The `active` rows, none of them NULL, in which this text compares so with `other`'s.
    pub(crate) fn compare(
        &self,
        comparison: Comparison,
        other: &TextBlock<'a>,
        active: &Rows,
    ) -> Rows {
        const LONG: u64 = (HEAD_BYTES as u64 + 1) << 56;
        let (left, right) = (self.heads(), other.heads());
        // With its bytes reversed a head sorts as its text does, unless two long texts start alike.
        let alike =
            select_pairs(left, right, active, |a, b| ((a ^ b) << 8 == 0) & (a.min(b) >= LONG));
        let mut passed = compare_by((left, right), comparison, &(*active - alike), u64::swap_bytes);
        passed |= alike.filter(|row| comparison.accepts(self.bytes(row).cmp(other.bytes(row))));
        passed
    }

    /// The `active` rows that are `text`. If `is_blind`, that is in lower case and ASCII case is ignored.
    pub(crate) fn equal_to(&self, text: &str, is_blind: bool, active: &Rows) -> Rows {
        let (text, heads) = (text.as_bytes(), self.heads());
        let (wanted, folds) = (head(text), case_bits(head(text) << 8 >> 8, is_blind));
        let alike = select(heads, active, move |head| head | folds == wanted);
        if text.len() <= HEAD_BYTES || alike.is_empty() {
            return alike;
        }
        let alike = with_bytes(self.tails(), (tail(text), u64::MAX), is_blind, &alike);
        match is_blind {
            _ if text.len() <= HEAD_BYTES + 8 => alike,
            true => alike.filter(|row| self.bytes(row).eq_ignore_ascii_case(text)),
            false => alike.filter(|row| self.bytes(row) == text),
        }
    }

    fn members(&self, texts: &TextSet, active: &Rows) -> Rows {
        if !self.is_worth_a_pass(active, WORD_TEST_COST) {
            let position = |text: &[u8]| texts.position_by_head(head(text), || text);
            return active.filter(|row| position(self.bytes(row)).is_some());
        }
        if texts.iter().len() > MOST_PASSES {
            return select(self.positions(texts), active, |position| position != 0);
        }
        let mut passed = Rows::NONE;
        texts.iter().for_each(|text| passed |= self.equal_to(text, texts.is_blind(), active));
        passed
    }

    /// For each row, its position among `texts` counted from 1, or else 0.
    pub(crate) fn positions(&self, texts: &TextSet) -> &'a mut [u32] {
        let (arena, heads) = (self.scratch.arena(), self.heads().iter().enumerate());
        match texts.heads_alone() {
            Some(table) => arena.alloc_slice_fill_iter(heads.map(|(_, &head)| {
                let (at, found) = table.probe(head);
                (at as u32 + 1) * u32::from(found)
            })),
            None => arena.alloc_slice_fill_iter(heads.map(|(row, &head)| {
                texts.position_by_head(head, || self.bytes(row)).map_or(0, |at| at as u32 + 1)
            })),
        }
    }

    fn like(&self, like: &Like, active: &Rows) -> Rows {
        let mut rows = *active;
        if let Some(prefix) = like.start() {
            rows = self.starting_with(prefix, &rows);
            if like.is_prefix() {
                return rows;
            }
        }
        if let Some((suffix, is_enough)) = like.suffix().filter(|(suffix, _)| suffix.len() > 0) {
            rows = self.ending_with(suffix, &rows);
            if is_enough {
                return rows;
            }
        }
        match (self.search(|| like.steps(), &rows, LIKE_COST), like.as_substring()) {
            (Some((mut sure, doubtful)), _) => {
                sure |= self.filter(&doubtful, |text| like.matches(text));
                sure
            }
            (None, Some(needle)) => rows.filter(|row| needle.find(self.bytes(row)).is_some()),
            (None, None) => self.filter(&rows, |text| like.matches(text)),
        }
    }

    fn starting_with(&self, prefix: &Needle, active: &Rows) -> Rows {
        let mut rows = *active;
        if self.is_worth_a_pass(active, WORD_TEST_COST) {
            let (text, is_blind) = (prefix.as_str().as_bytes(), prefix.is_blind());
            let kept = (1 << (8 * text.len().min(HEAD_BYTES))) - 1;
            rows = with_bytes(self.heads(), (head(text), kept), is_blind, active);
            // A shorter text has zeros in its head, so only a prefix with a zero byte can be too long.
            if text.len() <= HEAD_BYTES && !text.contains(&0) {
                return rows;
            }
            if let Some(packed) = self.packed_already()
                && (8..=HEAD_BYTES + 8).contains(&text.len())
                && self.is_worth_a_pass(&rows, 4)
            {
                let words =
                    words_at(packed.bytes, packed.starts(), text.len() as isize - 8, self.scratch);
                return self.at_least(
                    text.len(),
                    &with_bytes(words, (tail(text), u64::MAX), is_blind, &rows),
                );
            }
        }
        rows.filter(|row| prefix.is_at(self.bytes(row), 0))
    }

    fn ending_with(&self, suffix: &Needle, active: &Rows) -> Rows {
        let mut rows = *active;
        if self.is_worth_a_pass(active, WORD_TEST_COST) {
            let kept = u64::MAX << (8 * (8 - suffix.len().min(8)));
            let wanted = tail(suffix.as_str().as_bytes());
            rows = with_bytes(self.tails(), (wanted, kept), suffix.is_blind(), active);
            if suffix.len() <= 8 {
                return self.at_least(suffix.len(), &rows);
            }
        }
        rows.filter(|row| suffix.ends(self.bytes(row)))
    }

    /// The `rows` that have at least `bytes` bytes; `bytes` is no more than two words hold.
    fn at_least(&self, bytes: usize, rows: &Rows) -> Rows {
        let least = bytes as i32;
        match self.packed_already() {
            Some(text) => select_pairs(text.starts(), text.ends(), rows, move |start, end| {
                end - start >= least
            }),
            None => rows.filter(|row| self.bytes(row).len() >= bytes),
        }
    }

    fn matching(&self, regex: &Regex, active: &Rows) -> Rows {
        let Some((mut sure, mut doubtful)) = self.search(|| regex.steps(), active, REGEX_COST)
        else {
            return regex.searching(|search| {
                self.filter(active, |text| regex.may_match(text) && search(text))
            });
        };
        if regex.may_end_before_line_end() {
            // Each of Java's line ends has one of these as its last byte.
            let ends_line = |tail: u64| {
                let last = tail >> 56;
                (last.wrapping_sub(0x0a) <= 3) | (last == 0x85) | (last | 1 == 0xa9)
            };
            doubtful |= select(self.tails(), &(*active - sure), ends_line);
        }
        sure |= regex.searching(|search| self.filter(&doubtful, search));
        sure
    }

    /// The `active` rows that match for sure, and those that the pattern has to confirm. `None`
    /// unless a search of the whole block pays.
    fn search<'s>(
        &self,
        steps: impl FnOnce() -> Option<&'s Steps>,
        active: &Rows,
        row_cost: usize,
    ) -> Option<(Rows, Rows)> {
        let Steps { steps, doubt } = self.is_worth_a_pass(active, row_cost).then(steps)??;
        let found = *active & self.haystack(active, row_cost)?.rows_matching(steps);
        let doubtful = match doubt {
            Doubt::None => Rows::NONE,
            // Bytes that are not UTF-8 need not start a character, so each row is looked at.
            Doubt::BeyondAscii if !self.is_ascii() => {
                found.filter(|row| !self.bytes(row).is_ascii())
            }
            Doubt::BeyondAscii => Rows::NONE,
            Doubt::All => found,
        };
        Some((found - doubtful, doubtful))
    }

    fn is_ascii(&self) -> bool {
        self.packed_already().is_some_and(|text| text.bytes[text.whole_span()].is_ascii())
    }

    fn cased(&self, cased: &Cased, active: &Rows) -> Rows {
        let mut to_map = match cased.unusual.as_deref() {
            Some([]) => Rows::NONE,
            chars => self.rows_beyond_ascii(chars, active),
        };
        let mut passed = self.select(&cased.on_unmapped, &(*active - to_map));
        if !cased.unmapped_decides {
            to_map |= std::mem::replace(&mut passed, Rows::NONE);
        }
        passed |= self.filter(&to_map, |text| cased.holds_once_mapped(text, self.scratch));
        passed
    }
}

/// The `active` rows whose word has the bytes of `wanted` wherever `kept` has bits.
fn with_bytes(words: &[u64], (wanted, kept): (u64, u64), is_blind: bool, active: &Rows) -> Rows {
    let (folds, wanted) = (case_bits(wanted, is_blind) | !kept, wanted | !kept);
    select(words, active, move |word| word | folds == wanted)
}

/// If `is_blind`, what to set in a text's word so that it equals this lower-case one in either case.
fn case_bits(word: u64, is_blind: bool) -> u64 {
    u64::from_le_bytes(
        word.to_le_bytes().map(|byte| u8::from(is_blind && byte.is_ascii_lowercase()) << 5),
    )
}
