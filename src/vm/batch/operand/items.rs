//! The items of a block's lists, which are tested in blocks of their own.

use super::{Operand, Truths};
use crate::value::{Pace, Scratch, Value};
use crate::vector::{BLOCK_ROWS, Lanes, Rows, Vector};
use crate::vm::batch::columns::{Column, longest};
use crate::vm::batch::select::rows_with_bits;

pub(crate) struct Items<'a> {
    /// Where each row's items are; the first block of items starts at the first offset.
    offsets: &'a [i32],
    /// Each block of items, and its length.
    blocks: &'a [(&'a Operand<'a>, usize)],
}

impl<'a> Items<'a> {
    /// The items of `column` that `offsets` point to, counted from `base`.
    pub(super) fn new(
        column: &'a Column<'a>,
        base: usize,
        offsets: &'a [i32],
        scratch: &'a Scratch,
    ) -> Items<'a> {
        let all = base + offsets[0] as usize..base + offsets[offsets.len() - 1] as usize;
        let blocks = all.clone().step_by(BLOCK_ROWS).map(|start| {
            let items = start..all.end.min(start + BLOCK_ROWS);
            (Operand::of_column(column, items.clone(), &Rows::ALL, scratch), items.len())
        });
        Items { offsets, blocks: scratch.arena().alloc_slice_fill_iter(blocks) }
    }

    pub(crate) fn longest_list(&self) -> usize {
        longest(self.offsets)
    }

    /// A bound on the work of looking at any one row's list, unless the items are nested or untyped.
    pub(crate) fn most_work(&self, scratch: &Scratch) -> Option<usize> {
        let bytes = self.blocks.iter().try_fold(0, |most, (items, _)| match items {
            Operand::Text(texts, _) => Some(texts.longest().max(most)),
            Operand::Plain(Vector { lanes, .. }) if !matches!(lanes, Lanes::Values(_)) => {
                Some(most)
            }
            _ => None,
        })?;
        let for_any_item = scratch.work_on(Value::Array(&[Value::Null]), Pace::Linear);
        Some(self.longest_list().saturating_mul(for_any_item + bytes))
    }

    /// SQL's OR over the items of each of `rows`. `test` gives the truths of a block of items.
    pub(crate) fn any(
        &self,
        rows: &Rows,
        mut test: impl FnMut(&'a Operand<'a>, usize) -> Option<Truths>,
    ) -> Option<Truths> {
        let room = || Vec::with_capacity(self.blocks.len() + 1);
        let (mut trues, mut nulls) = (room(), room());
        for &(items, len) in self.blocks {
            let block = test(items, len)?;
            trues.push(block.trues);
            nulls.push(Rows::first(len) - block.known);
        }
        let rows_with = |mut items: Vec<Rows>| {
            if items.iter().all(Rows::is_empty) {
                return Rows::NONE;
            }
            items.push(Rows::NONE);
            *rows & rows_with_bits(bytemuck::cast_slice(&items), self.offsets, self.offsets[0])
        };
        let trues = rows_with(trues);
        Some(Truths { known: *rows - (rows_with(nulls) - trues), trues })
    }
}
