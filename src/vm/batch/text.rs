//! Tests of a block of a text column, which go to single rows only for what is left to decide.
//!
//! Short strings and prefixes are compared as one word a row. A search runs over the block's whole
//! buffer, and the rows that it hits are then tested.

use std::cell::OnceCell;
use std::ops::Range;

use arrow_array::StringViewArray;
use fearless_simd::{Level, dispatch};

use super::buffer::{Buffer, INLINE_BYTES, view_lengths};
use super::layout::Text;
use super::scan::Sought;
use super::select::{compare_by, select, select_pairs};
use crate::ir::{Comparison, Lanes, Rows, Test, Vector};
use crate::pattern::text_set::{HEAD_BYTES, head, head_of_word};
use crate::pattern::{Like, Needle, Regex, TextSet};
use crate::value::Scratch;

/// With fewer active rows than one in this many, looking at each beats a pass over the block.
const SPARSE: usize = 8;
/// A pass has a fixed cost too, of about this many rows.
const LEAST_PASS: usize = 128;
/// A set with more members than this costs less to look up than to compare with each.
const MOST_PASSES: usize = 10;

pub(super) struct TextBlock<'a> {
    text: Text<'a>,
    rows: Range<usize>,
    /// The rows that are not NULL.
    pub(super) present: Rows,
    scratch: &'a Scratch,
    buffer: OnceCell<Option<Buffer<'a>>>,
    heads: OnceCell<&'a [u64]>,
    longest: OnceCell<usize>,
    slices: OnceCell<&'a [&'a str]>,
}

impl<'a> TextBlock<'a> {
    pub(super) fn new(
        text: Text<'a>,
        rows: Range<usize>,
        present: Rows,
        scratch: &'a Scratch,
    ) -> &'a TextBlock<'a> {
        let in_place = Buffer::in_place(text, rows.clone(), scratch);
        let buffer = in_place.map_or_else(OnceCell::new, |buffer| Some(buffer).into());
        let (heads, longest, slices) = Default::default();
        scratch.arena().alloc(TextBlock {
            text,
            rows,
            present,
            scratch,
            buffer,
            heads,
            longest,
            slices,
        })
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &'a str {
        self.text.get(self.rows.start + row)
    }

    /// The length of the longest text, NULL or not.
    pub(super) fn longest(&self) -> usize {
        *self.longest.get_or_init(|| match (self.buffer.get(), self.text) {
            (Some(Some(buffer)), _) => buffer.longest(),
            (_, Text::View(array)) => view_lengths(array, self.rows.clone()).max().unwrap_or(0),
            _ => (0..self.rows.len()).map(|row| self.get(row).len()).max().unwrap_or(0),
        })
    }

    pub(super) fn vector(&self) -> Vector<'a> {
        let slices = self.slices.get_or_init(|| self.text.block(self.rows.clone(), self.scratch));
        Vector { present: self.present, lanes: Lanes::Text(slices) }
    }

    /// Whether a pass over the whole block costs less than looking at each of `rows`.
    pub(super) fn is_worth_a_pass(&self, rows: &Rows) -> bool {
        rows.count() * SPARSE >= self.rows.len().max(LEAST_PASS)
    }

    /// The text end to end. If it is scattered, it is copied only for enough `active` rows.
    pub(super) fn buffer(&self, active: &Rows) -> Option<Buffer<'a>> {
        if self.buffer.get().is_none() && 2 * active.count() < self.rows.len() {
            return None;
        }
        *self.buffer.get_or_init(|| Buffer::copied(self.text, self.rows.clone(), self.scratch))
    }

    /// The `active` rows, none of them NULL, that pass `test`.
    pub(super) fn select(&self, test: &Test, active: &Rows) -> Rows {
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
    pub(super) fn compare(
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
    pub(super) fn positions(&self, texts: &TextSet) -> &'a mut [u32] {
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
        if let Some(prefix) = like.prefix() {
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

    fn heads(&self) -> &'a [u64] {
        let (rows, arena) = (self.rows.clone(), self.scratch.arena());
        self.heads.get_or_init(|| match (self.buffer.get(), self.text) {
            (Some(Some(buffer)), _) => buffer.heads(self.scratch),
            (_, Text::View(array)) => view_heads(array, rows, &self.present, self.scratch),
            (_, Text::Repeated(text)) => {
                arena.alloc_slice_fill_copy(rows.len(), head(text.as_bytes()))
            }
            (_, text) => {
                let texts = text.block(rows, self.scratch).iter();
                arena.alloc_slice_fill_iter(texts.map(|text| head(text.as_bytes())))
            }
        })
    }

    /// Those of `rows` that start with `needle`, or with `at_end` end with it.
    fn edged_by(&self, needle: &Needle, at_end: bool, rows: &Rows) -> Rows {
        if let Some(Some(buffer)) = self.buffer.get() {
            return buffer.rows_edged_by(needle, at_end, rows, self.scratch);
        }
        rows.filter(|row| {
            let text = self.get(row).as_bytes();
            if at_end { needle.ends(text) } else { needle.is_at(text, 0) }
        })
    }

    /// The `active` rows that contain `needle`, if one pass can find them.
    fn containing(&self, needle: &Needle, active: &Rows) -> Option<Rows> {
        (needle.len() > 0 && needle.is_short())
            .then(|| self.scan(&Sought::Needle(needle), active))?
    }

    /// The `active` rows that contain what is sought, if one pass can find them.
    pub(super) fn scan(&self, sought: &Sought<'_>, active: &Rows) -> Option<Rows> {
        self.buffer(active)?.rows_with(sought, active, self.scratch)
    }
}

fn view_heads<'a>(
    array: &StringViewArray,
    rows: Range<usize>,
    present: &Rows,
    scratch: &'a Scratch,
) -> &'a [u64] {
    let heads = scratch.arena().alloc_slice_fill_copy(rows.len(), 0);
    dispatch!(Level::new(), _ => {
        for (word, &view) in heads.iter_mut().zip(&array.views()[rows.clone()]) {
            *word = head_of_word((view >> 32) as u64, view as u32 as usize);
        }
    });
    let outside = select(heads, present, |head| head >> 56 > INLINE_BYTES as u64);
    outside.for_each(|row| heads[row] = head(array.value(rows.start + row).as_bytes()));
    heads
}
