//! The instructions that read a field, test it and branch.

use super::{Machine, Run};
use crate::bytecode::{Address, Exits, Instruction, Program, widen_bound};
use crate::ir::{Domain, Truth};
use crate::pattern::text_set::{SKETCH_BYTES, sketch};
use crate::value::{Scratch, Value, float_ordinal};
use crate::vm::Row;

impl<'a, R: Row + ?Sized> Machine<'a, R> {
    /// A field's value, converted if it is not of the field's type.
    #[inline(always)]
    pub(super) fn field(&mut self, field: u32, address: Address) -> Run<'a, Value<'a>> {
        let value = self.read(field);
        if value.fits(self.program.fields[field as usize].arriving_ty()) {
            return Ok(value);
        }
        self.convert(field as usize, value, address)
    }

    #[inline(always)]
    fn ordinal(&mut self, field: u16, address: Address) -> Run<'a, Option<i128>> {
        let value = self.read(field);
        if value.fits(self.program.fields[usize::from(field)].arriving_ty()) {
            return Ok(Domain::Typed.ordinal(value));
        }
        self.convert(field.into(), value, address).map(|value| Domain::Typed.ordinal(value))
    }

    /// Runs a fused instruction, unless it is another kind or meets a value of an unexpected type,
    /// or one so long that the work on it counts.
    #[inline(always)]
    pub(super) fn step_fused(&self, instruction: &Instruction) -> Option<Address> {
        let within = |ordinal: i64, low: i64, high: i64, exits: &Exits| {
            Some(exits.on_bool(ordinal.wrapping_sub(low) as u64 <= high.wrapping_sub(low) as u64))
        };
        let if_null =
            |value: Value<'_>, exits: &Exits| value.is_null().then(|| exits.on(Truth::Null));
        match *instruction {
            Instruction::FieldIsNull { field, ref exits } => {
                Some(exits.on_bool(self.read(field).is_null()))
            }
            Instruction::IntIn { field, ref exits, low, high } => match self.read(field) {
                Value::Int(number) => within(number, low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::FloatIn { field, ref exits, low, high } => match self.read(field) {
                Value::Float(number) => within(float_ordinal(number), low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::DecimalIn { scale, field, ref exits, low, high } => match self.read(field)
            {
                Value::Decimal(number) if number.scale() == scale => {
                    within(i64::try_from(number.units()).ok()?, low, high, exits)
                }
                other => if_null(other, exits),
            },
            Instruction::DateIn { field, ref exits, low, high } => match self.read(field) {
                Value::Date(date) => within(date.0.into(), low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::TimestampIn { field, ref exits, low, high } => match self.read(field) {
                Value::Timestamp(time) => within(time.0, low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::TextTest { field, test, ref exits } => match self.read(field) {
                Value::Text(text) if !self.scratch.is_long(text.len()) => {
                    Some(exits.on_bool(test_text(self.program, test, text, self.scratch)))
                }
                other => if_null(other, exits),
            },
            Instruction::Shortcut { kind, field, test, ref exits } => {
                let value = self.read(field);
                (kind.holds(value) && !self.scratch.is_large(&value))
                    .then(|| exits.on(test_value(self.program, test, &value, self.scratch)))
            }
            Instruction::TextIn { field, test, ref exits, sketches: [a, b, c] } => {
                match self.read(field) {
                    Value::Text(text) => {
                        let own = sketch(text.as_bytes());
                        let alike = (own == a) | (own == b) | (own == c);
                        if alike & (text.len() > SKETCH_BYTES) {
                            return Some(exits.on_bool(test_text(
                                self.program,
                                test,
                                text,
                                self.scratch,
                            )));
                        }
                        Some(exits.on_bool(alike))
                    }
                    other => if_null(other, exits),
                }
            }
            _ => None,
        }
    }

    /// Runs any fused instruction, whatever its fields hold.
    #[inline(never)]
    pub(super) fn step_on_fields(
        &mut self,
        instruction: &Instruction,
        address: Address,
    ) -> Run<'a, Address> {
        self.step_fused(instruction).map_or_else(|| self.step_unfused(instruction, address), Ok)
    }

    /// Runs what [`Machine::step_fused`] does not. An instruction that needs the stack is run with
    /// the rest of its routine.
    #[inline(never)]
    pub(super) fn step_unfused(
        &mut self,
        instruction: &Instruction,
        address: Address,
    ) -> Run<'a, Address> {
        Ok(match *instruction {
            Instruction::FieldTest { field, test, ref exits }
            | Instruction::TextTest { field, test, ref exits }
            | Instruction::TextIn { field, test, ref exits, .. } => {
                let value = self.field(field.into(), address)?;
                exits.on(self.test(test, &value, address)?)
            }
            Instruction::IntIn { field, exits, low, high }
            | Instruction::FloatIn { field, exits, low, high }
            | Instruction::DecimalIn { field, exits, low, high, .. }
            | Instruction::DateIn { field, exits, low, high }
            | Instruction::TimestampIn { field, exits, low, high } => {
                let ordinal = self.ordinal(field, address)?;
                let range = widen_bound(low)..=widen_bound(high);
                exits.on(ordinal.map(|at| range.contains(&at)).into())
            }
            Instruction::CompareFields { comparison, left, right, ref exits } => {
                let (left, right) = (self.ordinal(left, address)?, self.ordinal(right, address)?);
                exits.on(left
                    .zip(right)
                    .map(|(left, right)| comparison.accepts(left.cmp(&right)))
                    .into())
            }
            Instruction::Shortcut { .. } => address + 1,
            _ => self.with_stack(|machine, stack| machine.run(address, stack))?,
        })
    }
}

// These two are out of line, to keep the loop of fused instructions small.
#[inline(never)]
fn test_text(program: &Program, test: u32, text: &str, scratch: &Scratch) -> bool {
    program.tests[test as usize].holds_for_text(text, scratch)
}

#[inline(never)]
fn test_value(program: &Program, test: u32, value: &Value<'_>, scratch: &Scratch) -> Truth {
    program.tests[test as usize].apply(value, scratch)
}
