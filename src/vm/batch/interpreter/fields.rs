//! The fields of one block: their values, and tests that read their columns in place.

use std::ops::Range;

use crate::bytecode::Address;
use crate::ir::{Comparison, Domain, Ranges, Test};
use crate::value::Scratch;
use crate::vector::Rows;
use crate::vm::batch::columns::Columns;
use crate::vm::batch::operand::{Operand, Truths};
use crate::vm::batch::select::{Ordered, bools_in_ranges};

pub(crate) struct Fields<'a> {
    pub(crate) columns: &'a Columns<'a>,
    pub(crate) rows: Range<usize>,
    scratch: &'a Scratch,
    /// What has been decoded so far, by field.
    operands: &'a mut [Option<&'a Operand<'a>>],
}

impl<'a> Fields<'a> {
    pub(crate) fn new(
        columns: &'a Columns<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Fields<'a> {
        let operands = scratch.arena().alloc_slice_fill_copy(columns.width(), None);
        Fields { columns, rows, scratch, operands }
    }

    #[inline(always)]
    pub(crate) fn present(&self, field: u32, active: &Rows) -> Rows {
        self.columns.column(field).present(self.rows.clone()) & *active
    }

    pub(crate) fn operand(&mut self, field: u32, active: &Rows) -> Operand<'a> {
        let (column, rows, scratch) = (self.columns.column(field), self.rows.clone(), self.scratch);
        let decode =
            || &*scratch.arena().alloc(Operand::of_column(column, rows, &Rows::ALL, scratch));
        self.operands[field as usize].get_or_insert_with(decode).wanting(active)
    }

    pub(crate) fn ordered(&self, field: u32) -> Option<Ordered<'a>> {
        Ordered::of_column(self.columns.column(field), self.rows.clone(), self.scratch)
    }

    pub(crate) fn test(
        &mut self,
        field: u32,
        (address, test): (Address, &Test),
        active: &Rows,
    ) -> Truths {
        let known = self.present(field, active);
        let in_place = match test {
            Test::Ranges(ranges) => match self.ordered(field) {
                Some(values) => Some(values.in_ranges(ranges, &known)),
                None => {
                    bools_in_ranges(self.columns.column(field), self.rows.clone(), ranges, &known)
                }
            },
            _ => None,
        };
        let trues = in_place.unwrap_or_else(|| {
            self.operand(field, active).select_at(
                (address, test),
                &known,
                self.rows.len(),
                self.scratch,
            )
        });
        Truths { known, trues }
    }

    #[inline(always)]
    pub(crate) fn within(
        &mut self,
        field: u32,
        (address, range): (Address, (i128, i128)),
        active: &Rows,
    ) -> Truths {
        let Some(values) = self.ordered(field) else {
            let test = Test::Ranges(Ranges::new(Domain::Typed, vec![range]));
            return self.test(field, (address, &test), active);
        };
        let known = self.present(field, active);
        Truths { trues: values.within(range, &known), known }
    }

    pub(crate) fn compare(
        &mut self,
        left: u32,
        comparison: Comparison,
        right: u32,
        active: &Rows,
    ) -> Truths {
        let known = self.present(left, &self.present(right, active));
        if let (Some(left), Some(right)) = (self.ordered(left), self.ordered(right)) {
            return Truths { trues: left.compare(comparison, right, &known, self.scratch), known };
        }
        let [left, right] = [left, right]
            .map(|field| self.operand(field, active).into_vector(self.rows.len(), self.scratch));
        Truths {
            trues: known.filter(|row| comparison.accepts(left.get(row).compare(&right.get(row)))),
            known,
        }
    }
}
