//! Some rows of a column, which are decoded only as far as their use asks.
//!
//! A struct's member is a column of its own, a list's size is in its offsets, and a dictionary's
//! values are fewer than its rows.

use std::cell::OnceCell;
use std::ops::Range;

use super::Operand;
use super::dictionary::{Dictionary, rows_with_keys};
use super::items::Items;
use crate::bytecode::Address;
use crate::ir::Test;
use crate::value::{Scratch, Value};
use crate::vector::{BLOCK_ROWS, Lanes, Rows, Vector};
use crate::vm::batch::columns::{Column, Layout, lengths};
use crate::vm::batch::text::TextBlock;

/// Lists with more items between them are built one by one, and only for the rows that need them,
/// which bounds a block's memory.
const MOST_ITEMS: usize = 32 * BLOCK_ROWS;

pub(crate) struct LazyColumn<'a> {
    column: &'a Column<'a>,
    rows: Range<usize>,
    pub(crate) present: Rows,
    scratch: &'a Scratch,
    members: &'a [OnceCell<&'a Operand<'a>>],
    items: OnceCell<Option<Items<'a>>>,
    keys: OnceCell<&'a [i32]>,
    dictionary: OnceCell<&'a Dictionary<'a>>,
    decoded: OnceCell<Lanes<'a>>,
}

impl<'a> Operand<'a> {
    /// Rows outside `within` count as NULL, as the members of a NULL struct do.
    pub(crate) fn of_column(
        column: &'a Column<'a>,
        rows: Range<usize>,
        within: &Rows,
        scratch: &'a Scratch,
    ) -> &'a Operand<'a> {
        let (arena, present) = (scratch.arena(), column.present(rows.clone()) & *within);
        match &column.layout {
            &Layout::Text(text) => {
                let block = TextBlock::new(text, rows, present, scratch);
                arena.alloc_with(|| Operand::Text(block, &block.present))
            }
            layout if column.is_read_by_row() => {
                let count = if let Layout::Struct(members) = layout { members.len() } else { 0 };
                let members = &*arena.alloc_slice_fill_default(count);
                let (items, keys, dictionary, decoded) = Default::default();
                let present = present & Rows::first(rows.len());
                let lazy = &*arena.alloc(LazyColumn {
                    column,
                    rows,
                    present,
                    scratch,
                    members,
                    items,
                    keys,
                    dictionary,
                    decoded,
                });
                arena.alloc_with(|| Operand::Lazy(lazy, &lazy.present))
            }
            _ => {
                let lanes = column.lanes(rows, &present, scratch);
                arena.alloc_with(|| Operand::Plain(Vector { present, lanes }))
            }
        }
    }
}

impl<'a> LazyColumn<'a> {
    pub(crate) fn member(&self, at: usize) -> Option<&'a Operand<'a>> {
        let Layout::Struct(members) = &self.column.layout else { return None };
        let member =
            || Operand::of_column(&members[at], self.rows.clone(), &self.present, self.scratch);
        Some(self.members.get(at)?.get_or_init(member))
    }

    pub(crate) fn sizes(&self) -> Option<Vector<'a>> {
        let (Layout::List(spans, _) | Layout::Map(spans, _)) = &self.column.layout else {
            return None;
        };
        let (_, offsets) = spans.block(self.rows.clone(), self.scratch)?;
        Some(Vector {
            present: self.present,
            lanes: Lanes::NarrowInt(lengths(offsets, self.scratch)),
        })
    }

    /// The items of all the rows' lists, if testing them all pays for the `active` rows. Looking at
    /// one row by itself costs as much as testing the items of `row_cost` rows in blocks.
    pub(crate) fn items(&self, active: &Rows, row_cost: usize) -> Option<&Items<'a>> {
        let Layout::List(_, items) = &self.column.layout else { return None };
        let cut =
            || self.offsets().map(|(base, offsets)| Items::new(items, base, offsets, self.scratch));
        (active.count() * row_cost > self.rows.len())
            .then(|| self.items.get_or_init(cut).as_ref())?
    }

    /// The column as a dictionary, if it is one with so few values that a block repeats them.
    pub(super) fn dictionary(&self) -> Option<&'a Dictionary<'a>> {
        let (keys, values) = self.keys(self.rows.len() / 2)?;
        Some(self.dictionary.get_or_init(|| {
            let count = values.len;
            let lanes = values.lanes(0..count, &Rows::first(count), self.scratch);
            let values = Vector { present: values.present(0..count), lanes };
            self.scratch.arena().alloc(Dictionary { keys, keyed: self.present, values, count })
        }))
    }

    /// The values, of which only the `wanted` ones need be right.
    pub(crate) fn vector(&self, wanted: &Rows) -> Vector<'a> {
        let of = |rows| self.column.lanes(self.rows.clone(), rows, self.scratch);
        let all = || match self.dictionary() {
            Some(dictionary) => dictionary.decoded(self.scratch).lanes,
            None => self.all_at_once().unwrap_or_else(|| of(&self.present)),
        };
        let lanes = match self.decoded.get() {
            None if 2 * wanted.count() < self.rows.len() => of(wanted),
            _ => *self.decoded.get_or_init(all),
        };
        Vector { present: self.present, lanes }
    }

    /// A dictionary's keys and values, if the values are no more than `most`.
    fn keys(&self, most: usize) -> Option<(&'a [i32], &'a Column<'a>)> {
        let Layout::Dictionary(keys, values) = &self.column.layout else { return None };
        (1..=most.min(i32::MAX as usize)).contains(&values.len).then(|| {
            (*self.keys.get_or_init(|| keys.narrow(self.rows.clone(), self.scratch)), &**values)
        })
    }

    /// The offsets of the rows' lists or maps and their base, unless the items are many.
    fn offsets(&self) -> Option<(usize, &'a [i32])> {
        let (Layout::List(spans, _) | Layout::Map(spans, _)) = &self.column.layout else {
            return None;
        };
        let (base, offsets) = spans.block(self.rows.clone(), self.scratch)?;
        ((offsets[self.rows.len()] - offsets[0]) as usize <= MOST_ITEMS).then_some((base, offsets))
    }

    /// Decodes all rows' items in one loop, and gives each row its part of them.
    fn all_at_once(&self) -> Option<Lanes<'a>> {
        let (scratch, arena) = (self.scratch, self.scratch.arena());
        let (base, offsets) = self.offsets()?;
        let first = offsets[0];
        let all = base + first as usize..base + offsets[self.rows.len()] as usize;
        let parts = offsets
            .array_windows()
            .map(|[start, end]| (start - first) as usize..(end - first) as usize);
        let decode = |items: &'a Column<'a>| items.values(all.clone(), scratch);
        Some(Lanes::Values(match &self.column.layout {
            Layout::Map(_, entries) => {
                let (keys, values) = (decode(&entries[0]), decode(&entries[1]));
                let entries = arena.alloc_slice_fill_copy(keys.len(), (Value::Null, Value::Null));
                for ((entry, key), value) in entries.iter_mut().zip(keys).zip(values) {
                    (entry.0, entry.1) = (*key, *value);
                }
                let entries = &*entries;
                arena.alloc_slice_fill_iter(parts.map(|part| Value::Map(&entries[part])))
            }
            Layout::List(_, items) => {
                let items = decode(items);
                arena.alloc_slice_fill_iter(parts.map(|part| Value::Array(&items[part])))
            }
            _ => return None,
        }))
    }

    /// The `present` rows that pass `test`, if the column is a dictionary whose values repeat. They
    /// are then tested once for the whole batch, and the answers kept for the instruction at `address`.
    pub(super) fn select_by_key(
        &self,
        (address, test): (Address, &Test),
        present: &Rows,
    ) -> Option<Rows> {
        // This block gives an estimate of the batch's active rows. If the dictionary has more
        // values than that, testing the rows is quicker.
        let expected_rows = self.column.len / self.rows.len() * present.count();
        let (keys, values) = self.keys(expected_rows)?;
        let mut tested = values.tested.borrow_mut();
        let passed = tested.entry(address).or_insert_with(|| {
            let block = |start: usize| {
                let rows = start..values.len.min(start + BLOCK_ROWS);
                let (len, all) = (rows.len(), Rows::first(rows.len()));
                let values = Operand::of_column(values, rows, &all, self.scratch);
                // Long texts are left to the rows, because each row's budget must pay for them.
                let is_long =
                    matches!(values, Operand::Text(it, _) if self.scratch.is_long(it.longest()));
                (!is_long).then(|| values.select(test, &values.present(&all), len, self.scratch))
            };
            (0..values.len).step_by(BLOCK_ROWS).map(block).collect()
        });
        Some(rows_with_keys(keys, passed.as_deref()?, values.len, present))
    }

    /// Whether the column is a dictionary of texts that are all too short for work on them to count.
    pub(crate) fn has_only_short_texts(&self) -> bool {
        let Layout::Dictionary(_, values) = &self.column.layout else { return false };
        let Layout::Text(text) = values.layout else { return false };
        let longest = || (0..values.len).map(|at| text.bytes(at).len()).max().unwrap_or(0);
        values.len <= self.column.len
            && !self.scratch.is_long(*values.longest_text.get_or_init(longest))
    }
}
