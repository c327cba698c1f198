//! Runs the prologue, which sorts a row into the index's classes.

use std::hint::{cold_path, select_unpredictable};

use super::{Machine, Stop};
use crate::bytecode::{Op, Register, Source, State};
use crate::index::{KeySlot, NULL_CLASS, Sink, Sorter, UNKNOWN_CLASS};
use crate::value::{Type, Value, float_ordinal};
use crate::vm::Row;

/// A field holds a value that is not of its type, and cannot be converted to it.
pub(crate) struct UnfitField;

impl<'a, R: Row + ?Sized> Machine<'a, R> {
    /// Gives `sink` the class of every key. `registers` started as the prologue's own.
    #[inline(always)]
    pub(crate) fn run_prologue(
        &mut self,
        registers: &mut [Register],
        sink: &mut impl Sink,
    ) -> Result<(), UnfitField> {
        for probe in &self.program.prologue.probes {
            let number = match probe.op {
                Op::Int(field) => self.load(field, |value| match value {
                    Value::Int(number) => Some(number),
                    _ => None,
                })?,
                Op::Float(field) => self.load(field, |value| match value {
                    Value::Float(number) => Some(number.to_bits().cast_signed()),
                    _ => None,
                })?,
                Op::Decimal { field, scale } => self.load(field, |value| match value {
                    Value::Decimal(it) if it.scale() == scale => it.units().try_into().ok(),
                    _ => None,
                })?,
                Op::Date(field) => self.load(field, |value| match value {
                    Value::Date(date) => Some(date.0.into()),
                    _ => None,
                })?,
                Op::Timestamp(field) => self.load(field, |value| match value {
                    Value::Timestamp(time) => Some(time.0),
                    _ => None,
                })?,
                Op::Bool(field) => self.load(field, |value| match value {
                    Value::Bool(truth) => Some(truth.into()),
                    _ => None,
                })?,
                Op::Call { ref kernel, operands } => {
                    let [a, b] = operands.map(|operand| registers[operand as usize]);
                    let state = a.state.max(b.state);
                    match kernel.run_narrow([a.bits, b.bits], self.scratch) {
                        Some(bits) => Register { bits, state },
                        None if state == State::Null => Register { bits: 0, state },
                        None => Register::FAILED,
                    }
                }
                Op::Number(ref source) => {
                    self.fetch(source)?.map_or(Register::FAILED, Register::of)
                }
                Op::Text { field, slot, ref texts } => {
                    let class = match self.read(field) {
                        Value::Text(text) => texts.rank(text),
                        Value::Null => NULL_CLASS,
                        _ => match self.convert_field(field)? {
                            Value::Text(text) => texts.rank(text),
                            _ => NULL_CLASS,
                        },
                    };
                    sink.put(slot, class);
                    continue;
                }
                Op::Sort(ref source, ref sorting) => {
                    self.sort(source, sorting.as_ref(), sink)?;
                    continue;
                }
            };
            registers[probe.register as usize] = number;
            let Some((slot, bounds)) = &probe.key else { continue };
            if number.state == State::Failed {
                cold_path();
                sink.fail(slot.key);
                continue;
            }
            let ordinal = match probe.is_float {
                true => float_ordinal(f64::from_bits(number.bits.cast_unsigned())),
                false => number.bits,
            };
            let is_null = number.state == State::Null;
            sink.put(*slot, select_unpredictable(is_null, NULL_CLASS, bounds.class(ordinal)));
        }
        Ok(())
    }

    /// The typed ones of `fields` whose values cannot be converted to their types, with the cause.
    pub(crate) fn unfit_fields(&mut self, fields: &[usize]) -> Vec<(u32, Stop<'a>)> {
        let all = &self.program.fields;
        let typed =
            fields.iter().filter(|&&at| *all[at].arriving_ty() != Type::Any).map(|&at| at as u32);
        typed.filter_map(|field| Some((field, *self.field(field, 0).err()?))).collect()
    }

    /// A field as a number. `bits_of` knows the values that need no conversion.
    #[inline(always)]
    fn load(
        &mut self,
        field: u32,
        bits_of: impl FnOnce(Value<'a>) -> Option<i64>,
    ) -> Result<Register, UnfitField> {
        let value = self.read(field);
        let (bits, is_null) = (bits_of(value), value.is_null());
        if bits.is_none() & !is_null {
            return self.convert_field(field).map(Register::of);
        }
        let state = select_unpredictable(is_null, State::Null, State::Known);
        Ok(Register { bits: bits.unwrap_or(0), state })
    }

    #[cold]
    #[inline(never)]
    fn convert_field(&mut self, field: u32) -> Result<Value<'a>, UnfitField> {
        self.field(field, 0).map_err(|_| UnfitField)
    }

    /// A probe's value, or `None` if computing it fails.
    #[inline(always)]
    fn value_of(&mut self, source: &Source) -> Result<Option<Value<'a>>, UnfitField> {
        Ok(match *source {
            Source::Field(field) => Some(self.field(field, 0).map_err(|_| UnfitField)?),
            Source::Collection { field, slot } => {
                let value = self.field(field, 0).map_err(|_| UnfitField)?;
                self.keep(slot, value);
                Some(value)
            }
            Source::Member { slot, ref path } => {
                self.kept(slot).map(|root| path.iter().fold(root, |of, &at| of.member(at)))
            }
            Source::Untyped(read, routine) => match self.read(read.field) {
                value if read.keeps(value) => Some(value),
                _ => routine.and_then(|start| self.evaluate(start).ok()),
            },
            Source::Routine(start) => self.evaluate(start).ok(),
        })
    }

    // These two are out of line, to keep the loop over the usual probes small.
    #[inline(never)]
    fn fetch(&mut self, source: &Source) -> Result<Option<Value<'a>>, UnfitField> {
        self.value_of(source)
    }

    #[inline(never)]
    fn sort(
        &mut self,
        source: &Source,
        sorting: Option<&(Sorter, Box<[KeySlot]>)>,
        sink: &mut impl Sink,
    ) -> Result<(), UnfitField> {
        match (self.value_of(source)?, sorting) {
            (_, None) => {}
            (None, Some((_, slots))) => slots.iter().for_each(|slot| sink.fail(slot.key)),
            (Some(value), Some((Sorter::Classifier(classifier), slots))) => {
                sink.put_value(slots[0], classifier, value);
            }
            (Some(value), Some((Sorter::Tests(tests), slots))) => {
                tests.classify(value, self.scratch, |nth, class| match class {
                    UNKNOWN_CLASS => sink.doubt(slots[nth].key),
                    _ => sink.put(slots[nth], class),
                });
            }
        }
        Ok(())
    }
}
