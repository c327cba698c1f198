//! Tests of a block of a text column, which go to single rows only for what is left to decide.
//!
//! Short strings and prefixes are compared as one word a row. A search runs over the block's whole
//! buffer, and the rows that it hits are then tested.

use std::cell::OnceCell;
use std::ops::Range;

use arrow_array::StringViewArray;
use fearless_simd::{Level, dispatch};

use super::layout::Text;
use super::scan::{Buffer, Sought};
use super::select::select;
use crate::ir::Test;
use crate::ir::vector::Rows;
use crate::pattern::text_set::{HEAD_BYTES, head, head_of_word};
use crate::pattern::{Like, Needle, TextSet};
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
    scratch: &'a Scratch,
    heads: OnceCell<&'a [u64]>,
    longest: OnceCell<usize>,
}

/// Evaluates `$packed` on the block's buffer, whatever its offsets' type, or `$viewed` on its views.
macro_rules! by_layout {
    ($block:expr, $buffer:ident => $packed:expr, $views:pat => $viewed:expr) => {{
        macro_rules! packed {
            ($offsets:expr, $bytes:expr) => {{
                let $buffer = Buffer::new($offsets, $bytes, $block.rows.clone());
                $packed
            }};
        }
        match $block.text {
            Text::Small(array) => packed!(array.value_offsets(), array.value_data()),
            Text::Large(array) => packed!(array.value_offsets(), array.value_data()),
            #[cfg(feature = "files")]
            Text::Cells(offsets, text) => packed!(offsets, text.as_bytes()),
            Text::View($views) => $viewed,
        }
    }};
}

impl<'a> TextBlock<'a> {
    pub(super) fn new(text: Text<'a>, rows: Range<usize>, scratch: &'a Scratch) -> TextBlock<'a> {
        TextBlock { text, rows, scratch, heads: OnceCell::new(), longest: OnceCell::new() }
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &'a str {
        self.text.get(self.rows.start + row)
    }

    /// The length of the longest text, NULL or not.
    pub(super) fn longest(&self) -> usize {
        *self.longest.get_or_init(|| {
            let of_view = |view: &u128| *view as u32 as usize;
            by_layout!(self,
                buffer => buffer.longest(),
                array => array.views()[self.rows.clone()].iter().map(of_view).max().unwrap_or(0)
            )
        })
    }

    /// The `active` rows, none of them NULL, that pass `test`.
    pub(super) fn select(&self, test: &Test, active: &Rows) -> Rows {
        let one_by_one =
            |rows: Rows| rows.filter(|row| test.holds_for_text(self.get(row), self.scratch));
        if active.count() * SPARSE < self.rows.len().max(LEAST_PASS) {
            return one_by_one(*active);
        }
        match test {
            Test::Texts(texts) => self.members(texts, active),
            Test::Like(like) => match self.like_candidates(like, active) {
                (rows, true) => rows,
                (rows, false) => one_by_one(rows),
            },
            Test::Regex(regex) => {
                match regex.required().and_then(|needle| self.containing(needle, active)) {
                    Some(rows) => rows.filter(|row| regex.search(self.get(row))),
                    None => one_by_one(*active),
                }
            }
            Test::Cased(cased) => {
                let unusual = match cased.unusual.as_deref() {
                    Some([]) => Rows::NONE,
                    chars => self.scan(&Sought::Characters(chars)).map_or_else(
                        || active.filter(|row| !self.get(row).is_ascii()),
                        |rows| rows & *active,
                    ),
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
        self.heads.get_or_init(|| by_layout!(self, buffer => buffer.heads(self.scratch), array => view_heads(array, self.rows.clone(), self.scratch)))
    }

    /// Those of `rows` that start with `needle`, or with `at_end` end with it.
    fn edged_by(&self, needle: &Needle, at_end: bool, rows: &Rows) -> Rows {
        let one = |row| {
            let text = self.get(row).as_bytes();
            needle.is_at(text, if at_end { text.len().saturating_sub(needle.len()) } else { 0 })
        };
        by_layout!(self, buffer => buffer.rows_edged_by(needle, at_end, rows), _ => rows.filter(one))
    }

    /// The `active` rows that contain `needle`, if one pass can find them.
    fn containing(&self, needle: &Needle, active: &Rows) -> Option<Rows> {
        let suits = needle.len() > 0 && needle.is_short();
        suits.then(|| self.scan(&Sought::Needle(needle)))?.map(|rows| rows & *active)
    }

    /// `None` unless the block's text lies in one buffer.
    fn scan(&self, sought: &Sought<'_>) -> Option<Rows> {
        by_layout!(self, buffer => Some(buffer.rows_with(sought, self.scratch)), _ => None)
    }
}

fn view_heads<'a>(array: &StringViewArray, rows: Range<usize>, scratch: &'a Scratch) -> &'a [u64] {
    /// A view holds a length, and then a string of up to this many bytes itself.
    const INLINE_BYTES: u32 = 12;
    let views = &array.views()[rows.clone()];
    let (heads, mut longest) = (scratch.arena().alloc_slice_fill_copy(rows.len(), 0), 0);
    dispatch!(Level::new(), _ => {
        for (word, &view) in heads.iter_mut().zip(views) {
            *word = head_of_word((view >> 32) as u64, view as u32 as usize);
            longest = longest.max(view as u32);
        }
    });
    if longest > INLINE_BYTES {
        let outside = rows.zip(&mut *heads).filter(|(_, word)| **word >> 56 > INLINE_BYTES.into());
        outside.for_each(|(row, word)| *word = head(array.value(row).as_bytes()));
    }
    heads
}
