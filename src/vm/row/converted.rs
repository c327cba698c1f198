//! A row whose values have been converted to their fields' types.

use super::interpreter::{KeptValues, RowVm, Stop};
use crate::bytecode::Program;
use crate::value::{Scratch, Value};
use crate::vm::{FieldRef, FieldsRead, Row};

/// The fields that are read from a row in which some value was not in the form of its type.
#[derive(Clone, Copy)]
pub(crate) struct ConvertedRow<'a> {
    positions: &'a [usize],
    values: &'a [Value<'a>],
}

/// A field whose value cannot be converted, and the cause.
pub(crate) type Unfit<'a> = (u32, Stop<'a>);

impl<'a> ConvertedRow<'a> {
    /// A field that cannot be converted is listed, and is NULL in the result.
    #[cold]
    pub(crate) fn new<R: Row + ?Sized>(
        (program, row, scratch): (&'a Program, &'a R, &'a Scratch),
        FieldsRead { positions, fields, .. }: FieldsRead<'a>,
        kept: &mut KeptValues<'a>,
    ) -> (&'a ConvertedRow<'a>, Vec<Unfit<'a>>) {
        let mut unfit = Vec::new();
        let values = scratch.collect(positions.iter().map(|&index| {
            let value = row.value(FieldRef { index, fields }, scratch);
            if value.fits(fields[index].arriving_ty()) {
                return value;
            }
            let no_fields: &[Value<'_>] = &[];
            RowVm::new(program, no_fields, scratch, kept).convert(index, value).unwrap_or_else(
                |stop| {
                    unfit.push((index as u32, *stop));
                    Value::Null
                },
            )
        }));
        (scratch.arena().alloc(ConvertedRow { positions, values }), unfit)
    }
}

impl Row for ConvertedRow<'_> {
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        self.positions.binary_search(&field.index()).map_or(Value::Null, |at| self.values[at])
    }
}
