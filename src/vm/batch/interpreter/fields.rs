//! The fields of one block, each of which becomes an operand when it is first needed.

use std::ops::Range;

use crate::value::Scratch;
use crate::vector::Rows;
use crate::vm::batch::columns::Columns;
use crate::vm::batch::operand::Operand;

pub(crate) struct Fields<'a> {
    pub(crate) columns: &'a Columns<'a>,
    pub(crate) rows: Range<usize>,
    scratch: &'a Scratch,
    operands: &'a mut [Option<&'a Operand<'a>>],
}

impl<'a> Fields<'a> {
    #[inline]
    pub(crate) fn new(
        columns: &'a Columns<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Fields<'a> {
        let operands = scratch.arena().alloc_slice_fill_copy(columns.width(), None);
        Fields { columns, rows, scratch, operands }
    }

    /// The `active` rows in which the field is not NULL. This reads the validity bitmap alone.
    #[inline(always)]
    pub(crate) fn present(&self, field: u32, active: &Rows) -> Rows {
        self.columns.column(field).present(self.rows.clone()) & *active
    }

    #[inline(always)]
    pub(crate) fn operand(&mut self, field: u32) -> &'a Operand<'a> {
        if let Some(operand) = self.operands[field as usize] {
            return operand;
        }
        let operand = Operand::of_column(
            self.columns.column(field),
            self.rows.clone(),
            &Rows::ALL,
            self.scratch,
        );
        self.operands[field as usize] = Some(operand);
        operand
    }
}
