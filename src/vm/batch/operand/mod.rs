//! What the batch VM's stack holds.

mod blend;
mod dictionary;
mod items;
mod lazy;

pub(crate) use self::blend::blend;
use self::blend::{kind, sample};
pub(crate) use self::dictionary::Dictionary;
use self::lazy::LazyColumn;
use crate::bytecode::Address;
use crate::ir::{Domain, Test, Truth};
use crate::value::{Scratch, Value};
use crate::vector::{Lanes, Rows, Vector};
use crate::vm::batch::columns::TextLayout;
use crate::vm::batch::select::Ordered;
use crate::vm::batch::text::TextBlock;

#[derive(Clone, Copy)]
#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost an allocation for each instruction"
)]
pub(crate) enum Operand<'a> {
    Plain(Vector<'a>),
    /// Text as it is stored, and the rows that are cut into strings if a kernel needs that.
    Text(&'a TextBlock<'a>, &'a Rows),
    /// Any other column that is costly to decode, and the rows that are wanted of it.
    Lazy(&'a LazyColumn<'a>, &'a Rows),
    /// The result of a kernel that has run once for each value of a dictionary.
    Dictionary(&'a Dictionary<'a>),
}

/// A test's answers for some rows.
pub(crate) struct Truths {
    /// The rows for which the test is not NULL.
    pub(crate) known: Rows,
    /// The known rows for which it is true.
    pub(crate) trues: Rows,
}

impl Truths {
    #[inline]
    pub(crate) fn negated(self) -> Truths {
        Truths { known: self.known, trues: self.known - self.trues }
    }
}

impl<'a> Operand<'a> {
    pub(crate) fn boolean(Truths { known, trues }: Truths, scratch: &'a Scratch) -> Operand<'a> {
        Operand::Plain(Vector { present: known, lanes: Lanes::Bool(scratch.arena().alloc(trues)) })
    }

    /// The same operand, which need be decoded for the `wanted` rows alone.
    pub(crate) fn wanting(&self, wanted: &Rows, scratch: &'a Scratch) -> Operand<'a> {
        match *self {
            Operand::Text(block, _) => Operand::Text(block, scratch.arena().alloc(*wanted)),
            Operand::Lazy(lazy, _) => {
                Operand::Lazy(lazy, scratch.arena().alloc(lazy.present & *wanted))
            }
            other => other,
        }
    }

    /// Whether the values of both are all of one kind, which untyped numbers need not be.
    pub(crate) fn is_stored_like(&self, other: &Operand<'a>) -> bool {
        matches!((self, other), (Operand::Plain(a), Operand::Plain(b)) if kind(&sample(a)) == kind(&sample(b)))
    }

    pub(crate) fn into_vector(self, scratch: &'a Scratch) -> Vector<'a> {
        match self {
            Operand::Plain(vector) => vector,
            Operand::Text(block, wanted) => block.vector_of(wanted),
            Operand::Lazy(lazy, wanted) => lazy.vector(wanted),
            Operand::Dictionary(dictionary) => dictionary.decoded(scratch),
        }
    }

    pub(crate) fn as_dictionary(&self) -> Option<&'a Dictionary<'a>> {
        match *self {
            Operand::Dictionary(dictionary) => Some(dictionary),
            Operand::Lazy(lazy, _) => lazy.dictionary(),
            _ => None,
        }
    }

    /// The value, if it is the same in every row.
    pub(crate) fn repeated(&self) -> Option<Value<'a>> {
        match self {
            Operand::Plain(Vector { lanes: Lanes::Repeated(value), .. }) => Some(*value),
            _ => None,
        }
    }

    pub(crate) fn as_text(&self, len: usize, scratch: &'a Scratch) -> Option<&'a TextBlock<'a>> {
        let (text, present) = match *self {
            Operand::Text(block, _) => return Some(block),
            Operand::Plain(Vector { lanes: Lanes::Text(texts), present }) => {
                (TextLayout::Slices(texts), present)
            }
            Operand::Plain(Vector { lanes: Lanes::Repeated(Value::Text(text)), present }) => {
                (TextLayout::Repeated(text), present)
            }
            _ => return None,
        };
        Some(TextBlock::new(text, 0..len, present, scratch))
    }

    /// The `active` rows that are not NULL.
    #[inline(always)]
    pub(crate) fn present(&self, active: &Rows) -> Rows {
        let present = match self {
            Operand::Plain(vector) => &vector.present,
            Operand::Text(block, _) => &block.present,
            Operand::Lazy(lazy, _) => &lazy.present,
            Operand::Dictionary(dictionary) => {
                return dictionary.rows_with(&dictionary.values.present, active);
            }
        };
        *present & *active
    }

    /// The `present` rows that are true.
    pub(crate) fn trues(&self, present: &Rows) -> Rows {
        match self {
            Operand::Plain(vector) => vector.trues(present),
            Operand::Text(..) => Rows::NONE,
            Operand::Lazy(lazy, _) => lazy.vector(present).trues(present),
            Operand::Dictionary(dictionary) => {
                let values = dictionary.values.present & Rows::first(dictionary.count);
                dictionary.rows_with(&dictionary.values.trues(&values), present)
            }
        }
    }

    /// As [`Operand::select`], for the test of the instruction at an address.
    #[inline]
    pub(crate) fn select_at(
        &self,
        test: (Address, &Test),
        present: &Rows,
        len: usize,
        scratch: &'a Scratch,
    ) -> Rows {
        match self {
            Operand::Lazy(lazy, _) if let Some(rows) = lazy.select_by_key(test, present) => rows,
            _ => self.select(test.1, present, len, scratch),
        }
    }

    /// The `present` rows that pass `test`.
    pub(crate) fn select(
        &self,
        test: &Test,
        present: &Rows,
        len: usize,
        scratch: &'a Scratch,
    ) -> Rows {
        let vector = match self {
            Operand::Plain(vector) => vector,
            Operand::Text(block, _) => return block.select(test, present),
            Operand::Lazy(lazy, _) => &lazy.vector(present),
            Operand::Dictionary(dictionary @ Dictionary { values, count, .. }) => {
                let known = values.present & Rows::first(*count);
                let passed = Operand::Plain(*values).select(test, &known, *count, scratch);
                return dictionary.rows_with(&passed, present);
            }
        };
        match (test, Ordered::of_vector(vector), vector.lanes) {
            (Test::Ranges(ranges), Some(values), _) if ranges.domain() == Domain::Typed => {
                values.in_ranges(ranges, present)
            }
            // A pass for each range costs less than a search for each row only while they are few.
            (Test::Ranges(ranges), _, Lanes::Numbers(numbers)) if ranges.as_slice().len() <= 8 => {
                let mut passed = Rows::NONE;
                for range in ranges.in_units(numbers.scale) {
                    passed |= Ordered::Full(numbers.units).within(range, present);
                }
                passed
            }
            (Test::Ranges(ranges), _, Lanes::Numbers(numbers)) => {
                present.filter(|row| ranges.holds(&numbers.get(row)) == Some(true))
            }
            (Test::Ranges(ranges), _, Lanes::Bool(trues)) => {
                let passing =
                    |ordinal, rows| if ranges.contains(ordinal) { rows } else { Rows::NONE };
                let mut passed = passing(0, *present - *trues);
                passed |= passing(1, *present & *trues);
                passed
            }
            (Test::Ranges(ranges), _, Lanes::Values(values)) => {
                let ordinal = |row: usize| ranges.domain().ordinal(values[row]).unwrap_or_default();
                match *ranges.as_slice() {
                    [(low, high)] => present.filter(|row| {
                        ordinal(row).wrapping_sub(low).cast_unsigned()
                            <= high.wrapping_sub(low).cast_unsigned()
                    }),
                    _ => present.filter(|row| ranges.holds(&values[row]) == Some(true)),
                }
            }
            (
                Test::Texts(_) | Test::Like(_) | Test::Regex(_) | Test::Cased(_),
                _,
                Lanes::Text(_) | Lanes::Values(_),
            ) => {
                let texts = TextLayout::Slices(vector.lanes_of::<&str>(len, scratch));
                TextBlock::new(texts, 0..len, vector.present, scratch).select(test, present)
            }
            (_, _, Lanes::Repeated(value)) => match test.apply(&value, scratch) {
                Truth::True => *present,
                _ => Rows::NONE,
            },
            _ => present.filter(|row| test.apply(&vector.get(row), scratch) == Truth::True),
        }
    }
}
