//! Some rows of a column, which are decoded only as far as their use asks.
//!
//! A struct's member is a column of its own, a list's size is in its offsets, and a dictionary's
//! values are fewer than its rows.

use std::cell::OnceCell;
use std::ops::Range;

use super::{Dictionary, Operand, Truths};
use crate::bytecode::Address;
use crate::ir::Test;
use crate::value::{Scratch, Value};
use crate::vector::{BLOCK_ROWS, Lanes, Rows, Vector};
use crate::vm::batch::columns::{Column, Layout};
use crate::vm::batch::select::Ordered;
use crate::vm::batch::text::TextBlock;

/// Lists with more items between them are built one by one, and only for the rows that need them.
const MOST_ITEMS: usize = 32 * BLOCK_ROWS;

pub(crate) struct LazyColumn<'a> {
    column: &'a Column<'a>,
    rows: Range<usize>,
    pub(crate) present: Rows,
    scratch: &'a Scratch,
    members: &'a [OnceCell<&'a Operand<'a>>],
    decoded: OnceCell<Lanes<'a>>,
}

impl<'a> Operand<'a> {
    /// Rows outside `within` count as NULL, as those of a NULL struct's members do.
    pub(crate) fn of_column(
        column: &'a Column<'a>,
        rows: Range<usize>,
        within: &Rows,
        scratch: &'a Scratch,
    ) -> Operand<'a> {
        let (arena, present) = (scratch.arena(), column.present(rows.clone()) & *within);
        match &column.layout {
            Layout::Dictionary(keys, values) if (1..=rows.len() / 2).contains(&values.len) => {
                let keys = match Ordered::of_ints(keys, rows.clone(), scratch) {
                    Ordered::Narrow(keys) => keys,
                    wide => arena.alloc_slice_fill_with(rows.len(), |row| wide.ordinal(row) as i32),
                };
                let count = values.len;
                let values = values.vector(0..count, &Rows::first(count), scratch);
                Operand::Dictionary(arena.alloc(Dictionary { keys, keyed: present, values, count }))
            }
            &Layout::Text(text) => Operand::Text(TextBlock::new(text, rows, present, scratch)),
            layout if column.is_read_by_row() => {
                let count = if let Layout::Struct(members) = layout { members.len() } else { 0 };
                let (members, decoded) = (&*arena.alloc_slice_fill_default(count), OnceCell::new());
                let present = present & Rows::first(rows.len());
                Operand::Lazy(
                    arena.alloc(LazyColumn { column, rows, present, scratch, members, decoded }),
                    present,
                )
            }
            _ => Operand::Plain(Vector { present, ..column.vector(rows, &present, scratch) }),
        }
    }

    /// The same operand, which need be decoded for the `wanted` rows alone.
    pub(crate) fn wanting(self, wanted: &Rows) -> Operand<'a> {
        match self {
            Operand::Lazy(stored, _) => Operand::Lazy(stored, stored.present & *wanted),
            other => other,
        }
    }
}

impl<'a> LazyColumn<'a> {
    pub(crate) fn member(&self, at: usize) -> Option<Operand<'a>> {
        let Layout::Struct(members) = &self.column.layout else { return None };
        Some(**self.members.get(at)?.get_or_init(|| {
            let member =
                Operand::of_column(&members[at], self.rows.clone(), &self.present, self.scratch);
            self.scratch.arena().alloc(member)
        }))
    }

    pub(crate) fn sizes(&self) -> Option<Vector<'a>> {
        let (Layout::List(span, _) | Layout::Map(span, _)) = &self.column.layout else {
            return None;
        };
        let sizes = self.rows.clone().map(|row| span(row).len() as i64);
        Some(Vector {
            present: self.present,
            lanes: Lanes::Int(self.scratch.arena().alloc_slice_fill_iter(sizes)),
        })
    }

    pub(crate) fn vector(&self, wanted: &Rows) -> Vector<'a> {
        let of = |rows| self.column.vector(self.rows.clone(), rows, self.scratch).lanes;
        let lanes = match self.decoded.get() {
            None if 2 * wanted.count() < self.rows.len() => of(wanted),
            _ => *self
                .decoded
                .get_or_init(|| self.all_at_once().unwrap_or_else(|| of(&self.present))),
        };
        Vector { present: self.present, lanes }
    }

    /// The items of all the rows' lists or maps, and each row's part of those, unless they are many.
    fn spans(&self) -> Option<(Range<usize>, &'a [Range<usize>])> {
        let (Layout::List(span, _) | Layout::Map(span, _)) = &self.column.layout else {
            return None;
        };
        let spans = self.scratch.arena().alloc_slice_fill_iter(self.rows.clone().map(span));
        let all = spans.iter().map(|it| it.start).min()?..spans.iter().map(|it| it.end).max()?;
        spans.iter_mut().for_each(|span| *span = span.start - all.start..span.end - all.start);
        (all.len() <= MOST_ITEMS).then_some((all, spans))
    }

    /// SQL's OR over the items of each row's list. `test` gives the truths of a block of items.
    pub(crate) fn any_item(
        &self,
        test: impl Fn(&Operand<'a>, usize) -> Option<Truths>,
    ) -> Option<Truths> {
        let Layout::List(_, items) = &self.column.layout else { return None };
        let ((all, parts), scratch) = (self.spans()?, self.scratch);
        let (mut trues, mut nulls) = (scratch.vec(0), scratch.vec(0));
        for start in all.clone().step_by(BLOCK_ROWS) {
            let rows = start..all.end.min(start + BLOCK_ROWS);
            let block =
                test(&Operand::of_column(items, rows.clone(), &Rows::ALL, scratch), rows.len())?;
            trues.push(block.trues.0);
            nulls.push((Rows::first(rows.len()) - block.known).0);
        }
        let trues = self.present.filter(|row| any_bit(trues.as_flattened(), &parts[row]));
        let unknown = match items.nulls {
            Some(_) => {
                (self.present - trues).filter(|row| any_bit(nulls.as_flattened(), &parts[row]))
            }
            None => Rows::NONE,
        };
        Some(Truths { known: self.present - unknown, trues })
    }

    /// Decodes all rows' items in one loop, and gives each row its part of them.
    fn all_at_once(&self) -> Option<Lanes<'a>> {
        let (scratch, arena) = (self.scratch, self.scratch.arena());
        let Some((all, parts)) = self.spans() else { return self.coded_texts() };
        let parts = parts.iter().cloned();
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

    fn coded_texts(&self) -> Option<Lanes<'a>> {
        let Layout::Dictionary(keys, values) = &self.column.layout else { return None };
        let Layout::Text(text) = values.layout else { return None };
        let keys = keys.block(self.rows.clone(), self.scratch).iter().map(|&key| key as usize);
        // The key of a NULL is arbitrary.
        let texts = keys.map(|key| if key < values.len { text.get(key) } else { "" });
        Some(Lanes::Text(self.scratch.arena().alloc_slice_fill_iter(texts)))
    }

    /// Those of the `present` rows that pass `test`, if they are a dictionary's and many. Its values
    /// are then tested once for the whole batch, and for the instruction at `address`.
    pub(crate) fn select_by_key(
        &self,
        (address, test): (Address, &Test),
        present: &Rows,
    ) -> Option<Rows> {
        let Layout::Dictionary(keys, values) = &self.column.layout else { return None };
        if values.len > self.column.len / 2 || 2 * present.count() < self.rows.len() {
            return None;
        }
        let mut tested = values.tested.borrow_mut();
        let passed = tested.entry(address).or_insert_with(|| {
            let block = |start: usize| {
                let rows = start..values.len.min(start + BLOCK_ROWS);
                let (len, all) = (rows.len(), Rows::first(rows.len()));
                let values = Operand::of_column(values, rows, &all, self.scratch);
                // Work on long texts is counted for each row.
                let is_long =
                    matches!(values, Operand::Text(it) if self.scratch.is_long(it.longest()));
                (!is_long).then(|| values.select(test, &values.present(&all), len, self.scratch))
            };
            (0..values.len).step_by(BLOCK_ROWS).map(block).collect()
        });
        let (passed, keys) = (passed.as_deref()?, keys.block(self.rows.clone(), self.scratch));
        Some(present.filter(|row| {
            let key = keys[row] as usize;
            passed[key / BLOCK_ROWS].contains(key % BLOCK_ROWS)
        }))
    }
}

#[inline]
fn any_bit(words: &[u64], bits: &Range<usize>) -> bool {
    let word = |at: usize| u128::from(words.get(at).copied().unwrap_or_default());
    let from = |start: usize| {
        let window = (word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64);
        window & ((1 << (bits.end - start).min(64)) - 1) != 0
    };
    if bits.len() <= 64 { from(bits.start) } else { bits.clone().step_by(64).any(from) }
}
