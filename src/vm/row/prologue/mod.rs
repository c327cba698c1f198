//! Runs the prologue, which sorts a row into the index's classes.

mod sink;
mod values;

use std::hint::cold_path;

pub(crate) use self::sink::Sink;
use super::interpreter::KeptValues;
use crate::bytecode::{CallProbe, Form, Key, NumberUse, Program, Register, State};
use crate::index::AnswerCache;
use crate::pattern::{Sketch, TextMap};
use crate::value::{Scratch, Value, float_ordinal, is_single_precision};
use crate::vm::{FieldRef, Row};

/// A field holds a value that is not in the form of its type.
pub(crate) struct Misfit;

/// What one thread keeps for the prologue from row to row.
pub(crate) struct Probing {
    registers: Box<[Register]>,
    caches: Box<[AnswerCache]>,
}

impl Probing {
    pub(crate) fn new(program: &Program) -> Probing {
        let caches = std::iter::repeat_with(AnswerCache::default).take(program.prologue.test_sets);
        Probing {
            registers: program.prologue.registers.as_slice().into(),
            caches: caches.collect(),
        }
    }

    /// Gives `sink` the class of every key.
    #[inline(always)]
    pub(crate) fn run<'a, R: Row + ?Sized>(
        &mut self,
        (program, row, scratch): (&'a Program, &'a R, &'a Scratch),
        kept: &mut KeptValues<'a>,
        sink: &mut impl Sink,
    ) -> Result<(), Misfit> {
        let prologue = &program.prologue;
        let read = |field: &u32| {
            row.value(FieldRef { index: *field as usize, fields: &program.fields }, scratch)
        };
        for &(ref field, (least, greatest), ref uses) in &prologue.integers {
            match read(field) {
                Value::Int(number) if least <= number && number <= greatest => {
                    self.known(uses, (number, number), sink)
                }
                Value::Null => self.unknown(uses, Register::NULL, sink),
                _ => return misfit(),
            }
        }
        for (field, form, uses) in &prologue.numbers {
            let twice = |number: i64| (number, number);
            let float = |number: f64| of_float(number.to_bits().cast_signed());
            let number = match (*form, read(field)) {
                (Form::Date, Value::Date(date)) => twice(date.0.into()),
                (Form::Decimal { precision, scale }, Value::Decimal(number))
                    if number.is_of_type(precision, scale) =>
                {
                    let Ok(units) = number.units().try_into() else {
                        cold_path();
                        self.unknown(uses, Register::FAILED, sink);
                        continue;
                    };
                    twice(units)
                }
                (Form::Double, Value::Float(number)) => float(number),
                (Form::Float, Value::Float(number)) if is_single_precision(number) => float(number),
                (Form::Timestamp, Value::Timestamp(time)) => twice(time.0),
                (Form::Bool, Value::Bool(truth)) => twice(truth.into()),
                (_, Value::Null) => {
                    self.unknown(uses, Register::NULL, sink);
                    continue;
                }
                _ => return misfit(),
            };
            self.known(uses, number, sink);
        }
        run_text_probes(&prologue.codes, read, sink)?;
        run_text_probes(&prologue.texts, read, sink)?;
        if !prologue.values.is_empty() {
            sink.lend(|sink| self.run_value_probes(program, row, scratch, kept, sink))?;
        }
        for call in &prologue.calls {
            self.call(call, scratch, sink);
        }
        if !prologue.patterns.is_empty() {
            sink.lend(|sink| self.run_pattern_probes(program, row, scratch, sink))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn call(&mut self, call: &CallProbe, scratch: &Scratch, sink: &mut impl Sink) {
        let [a, b] = call.operands.map(|operand| self.registers[operand as usize]);
        let unknown = match (a.state, b.state) {
            (State::Known, State::Known) => match call.kernel.run_narrow([a.bits, b.bits], scratch)
            {
                Some(bits) => {
                    let number = if call.is_float { of_float(bits) } else { (bits, bits) };
                    return self.known(&call.result, number, sink);
                }
                None => Register::FAILED,
            },
            (State::Failed, _) | (_, State::Failed) => Register::FAILED,
            _ => Register::NULL,
        };
        self.unknown(&call.result, unknown, sink);
    }

    /// Uses a number, given its bits and its ordinal.
    #[inline(always)]
    fn known(&mut self, uses: &NumberUse, (bits, ordinal): (i64, i64), sink: &mut impl Sink) {
        if let Some(register) = uses.register {
            self.registers[register as usize] = Register { bits, state: State::Known };
        }
        sink.put(uses.key.number, uses.key.by_class.token(ordinal));
    }

    /// Uses a number that is NULL or has failed.
    #[inline(always)]
    fn unknown(&mut self, uses: &NumberUse, number: Register, sink: &mut impl Sink) {
        if let Some(register) = uses.register {
            self.registers[register as usize] = number;
        }
        if number.state == State::Null {
            sink.put(uses.key.number, uses.key.on_null)
        } else {
            sink.fail(uses.key.number)
        }
    }
}

/// The bits of a float and its ordinal, as the bits do not sort as integers do.
#[inline(always)]
fn of_float(bits: i64) -> (i64, i64) {
    (bits, float_ordinal(f64::from_bits(bits.cast_unsigned())))
}

#[inline(always)]
fn put_text(key: &Key<TextMap<impl Sketch>>, text: &str, sink: &mut impl Sink) {
    sink.put(key.number, key.by_class.get(text));
}

#[inline(always)]
fn run_text_probes<'a>(
    probes: &[(u32, Key<TextMap<impl Sketch>>)],
    read: impl Fn(&u32) -> Value<'a>,
    sink: &mut impl Sink,
) -> Result<(), Misfit> {
    for (field, key) in probes {
        match read(field) {
            Value::Text(text) => put_text(key, text, sink),
            Value::Null => sink.put(key.number, key.on_null),
            _ => return misfit(),
        }
    }
    Ok(())
}

#[inline(always)]
fn misfit() -> Result<(), Misfit> {
    cold_path();
    Err(Misfit)
}
