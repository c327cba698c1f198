//! Tests of a block of text, which go to single rows only for what is left to decide.
//!
//! Short strings and prefixes are compared as one word a row. A search runs over the block's whole
//! buffer, and the rows that it hits are then tested.

use super::block::{LEAST_PASS, TextBlock};
use super::scan::Sought;
use crate::ir::{Comparison, Test};
use crate::pattern::text_set::{HEAD_BYTES, head};
use crate::pattern::{Like, Needle, Regex, TextSet};
use crate::vector::Rows;
use crate::vm::batch::select::{compare_by, select, select_pairs};

/// A set with more members than this costs less to look up than to compare with each.
const MOST_PASSES: usize = 10;

impl<'a> TextBlock<'a> {
    /// The `active` rows, none of them NULL, that pass `test`.
    pub(crate) fn select(&self, test: &Test, active: &Rows) -> Rows {
        let one_by_one =
            |rows: Rows| rows.filter(|row| test.holds_for_text(self.get(row), self.scratch));
        if !self.is_worth_a_pass(active) {
            return one_by_one(*active);
        }
        match test {
            Test::Texts(texts) => self.members(texts, active),
            Test::Like(like) => match self.like_candidates(like, active) {
                (rows, true) => rows,
                (rows, false) => one_by_one(rows),
            },
            Test::Regex(regex) => self.matching(regex, active),
            Test::Cased(cased) => {
                let unusual = match cased.unusual.as_deref() {
                    Some([]) => Rows::NONE,
                    chars => self
                        .scan(&Sought::Characters(chars), active)
                        .unwrap_or_else(|| active.filter(|row| !self.get(row).is_ascii())),
                };
                let passed = self.select(&cased.on_unmapped, &(*active - unusual));
                let (mut passed, mut to_map) = if cased.unmapped_decides {
                    (passed, Rows::NONE)
                } else {
                    (Rows::NONE, passed)
                };
                to_map |= unusual;
                passed |= to_map.filter(|row| cased.holds_once_mapped(self.get(row), self.scratch));
                passed
            }
            Test::Null | Test::Ranges(_) => Rows::NONE,
        }
    }

    fn matching(&self, regex: &Regex, active: &Rows) -> Rows {
        let mut rows = *active;
        if let (least, most @ ..255) = regex.lengths() {
            let lengths = least as u64..=most as u64;
            rows = select(self.heads(), active, move |head| lengths.contains(&(head >> 56)));
        }
        let containing_one = |needles: &[Needle]| {
            needles.iter().try_fold(Rows::NONE, |mut found, needle| {
                found |= self.containing(needle, &rows)?;
                Some(found)
            })
        };
        match regex.prefilters().filter(|_| self.is_worth_a_pass(&rows)).and_then(containing_one) {
            Some(rows) => regex.searching(|search| rows.filter(|row| search(self.get(row)))),
            None => regex.searching(|search| {
                rows.filter(|row| regex.may_match(self.get(row)) && search(self.get(row)))
            }),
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
        passed |= alike.filter(|row| comparison.accepts(self.get(row).cmp(other.get(row))));
        passed
    }

    fn members(&self, texts: &TextSet, active: &Rows) -> Rows {
        let heads = self.heads();
        let is_member =
            |row: usize| texts.position_by_head(heads[row], || self.get(row).as_bytes()).is_some();
        if texts.iter().len() > MOST_PASSES {
            return active.filter(is_member);
        }
        let mut passed = Rows::NONE;
        for member in texts.iter() {
            let case_bits = texts.case_bits(member);
            let wanted = head(member.as_bytes());
            let alike = select(heads, active, move |head| head | case_bits == wanted);
            // A head tells the length too, up to 255.
            passed |= match member.len() {
                ..=HEAD_BYTES => alike,
                len => match (len < 255 && alike.count() > LEAST_PASS)
                    .then(|| texts.needle(member))
                    .flatten()
                {
                    Some(needle) => self.edged_by(&needle, false, &alike),
                    None => alike.filter(is_member),
                },
            };
        }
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
                let found = texts.position_by_head(head, || self.get(row).as_bytes());
                found.map_or(0, |at| at as u32 + 1)
            })),
        }
    }

    /// The rows that may match, and whether they all do.
    fn like_candidates(&self, like: &Like, active: &Rows) -> (Rows, bool) {
        if let Some(prefix) = like.start() {
            let known = prefix.len().min(HEAD_BYTES);
            let (kept, case_bits) = ((1 << (8 * known)) - 1, prefix.case_bits());
            let wanted = head(prefix.as_str().as_bytes()) & kept;
            let starts = move |head: u64| {
                ((head | case_bits) & kept == wanted) & (head >> 56 >= known as u64)
            };
            let rows = select(self.heads(), active, starts);
            return (
                if known < prefix.len() { self.edged_by(prefix, false, &rows) } else { rows },
                like.is_prefix(),
            );
        }
        if let Some((suffix, alone)) = like.suffix().filter(|(suffix, _)| suffix.len() > 0) {
            return (self.edged_by(suffix, true, active), alone);
        }
        let longest = like.literals().max_by_key(|needle| needle.len()).filter(|_| like.searches());
        match longest.and_then(|needle| self.containing(needle, active)) {
            Some(rows) => (rows, like.as_substring().is_some()),
            None => (*active, false),
        }
    }

    /// The `active` rows that contain `needle`, if one pass can find them.
    fn containing(&self, needle: &Needle, active: &Rows) -> Option<Rows> {
        (needle.len() > 0 && needle.is_short())
            .then(|| self.scan(&Sought::Needle(needle), active))?
    }
}
