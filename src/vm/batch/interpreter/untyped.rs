//! Reads a whole block of untyped values into lanes of one type.
//!
//! This covers the plain spellings, which most files have throughout. A block with any other, or
//! with a value that fails its row, goes to the kernel.

use super::whole_call::WholeCall;
use crate::ir::{Comparison, PlainReading};
use crate::time::{Reading, Zone, parse_plain_iso};
use crate::value::{Date, Timestamp};
use crate::vector::{Lanes, Numbers, Rows, Vector};
use crate::vm::batch::columns::PackedText;
use crate::vm::batch::operand::{Operand, Truths};
use crate::vm::batch::select::compare_by;

/// Only text that must first be gathered is left to the kernel, and only for very few rows.
const ROW_COST: usize = 256;

impl<'a> WholeCall<'a, '_> {
    pub(super) fn read_plain(
        &self,
        reading: PlainReading,
        arguments: &[Operand<'a>],
    ) -> Option<Operand<'a>> {
        let all = *self.active & Rows::first(self.len);
        let present = arguments.iter().fold(all, |rows, argument| argument.present(&rows));
        let lanes = match (reading, arguments) {
            (PlainReading::Text, [text @ Operand::Text(..)]) => return Some(*text),
            (PlainReading::Number { point }, [operand]) => {
                Lanes::Numbers(self.numbers(operand, point, &present)?)
            }
            (PlainReading::Date, [operand]) => {
                let date = |reading: Reading| reading.zone.is_none().then_some(reading.clock.date);
                Lanes::Date(self.times::<Date>(operand, &present, date)?)
            }
            (PlainReading::Instant(zone), [operand]) => {
                Lanes::Timestamp(self.instants(operand, zone, &present)?)
            }
            (PlainReading::Order { comparison, point, zone }, [left, right]) => {
                let trues = match self.instants(left, zone, &present) {
                    Some(left) => {
                        let sides = (left, self.instants(right, zone, &present)?);
                        compare_by(sides, comparison, &present, |instant| instant.0)
                    }
                    None => self.compare_numbers([left, right], comparison, point, &present)?,
                };
                return Some(Operand::boolean(Truths { known: present, trues }, self.scratch));
            }
            _ => return None,
        };
        Some(Operand::Plain(Vector { present, lanes }))
    }

    fn numbers(&self, operand: &Operand<'a>, point: u8, rows: &Rows) -> Option<&'a Numbers<'a>> {
        if let Operand::Plain(Vector { lanes: Lanes::Numbers(numbers), .. }) = operand {
            return Some(numbers);
        }
        let PackedText { bytes, offsets, .. } = packed(operand, rows)?;
        let span = |row: usize| offsets[row] as usize..offsets[row + 1] as usize;
        Numbers::parse((bytes, span), point, (rows, self.len), self.scratch.arena())
    }

    fn compare_numbers(
        &self,
        [left, right]: [&Operand<'a>; 2],
        comparison: Comparison,
        point: u8,
        rows: &Rows,
    ) -> Option<Rows> {
        let (left, right) = (self.numbers(left, point, rows)?, self.numbers(right, point, rows)?);
        if left.scale == right.scale {
            return Some(compare_by((left.units, right.units), comparison, rows, |units| units));
        }
        let scale = left.scale.max(right.scale);
        let at = |side: &Numbers, row: usize| {
            i128::from(side.units[row]) * i128::from(side.factor_to(scale))
        };
        Some(rows.filter(|row| comparison.accepts(at(left, row).cmp(&at(right, row)))))
    }

    fn instants(&self, operand: &Operand<'a>, zone: Zone, rows: &Rows) -> Option<&'a [Timestamp]> {
        self.times(operand, rows, |reading| reading.instant(zone))
    }

    #[inline(always)]
    fn times<T: Copy + Default>(
        &self,
        operand: &Operand<'a>,
        rows: &Rows,
        convert: impl Fn(Reading) -> Option<T>,
    ) -> Option<&'a [T]> {
        let PackedText { bytes, offsets, .. } = packed(operand, rows)?;
        let times = self.scratch.arena().alloc_slice_fill_copy(self.len, T::default());
        rows.try_for_each(|row| {
            let text = bytes.get(offsets[row] as usize..offsets[row + 1] as usize)?;
            times[row] = parse_plain_iso(text, &convert)?;
            Some(())
        })?;
        Some(times)
    }
}

fn packed<'a>(operand: &Operand<'a>, rows: &Rows) -> Option<PackedText<'a>> {
    let Operand::Text(block, _) = operand else { return None };
    block.packed(rows, ROW_COST)
}
