//! What the batch VM's stack holds.

mod lazy;

use std::mem::{Discriminant, discriminant};

use self::lazy::LazyColumn;
use crate::bytecode::Address;
use crate::ir::{Domain, Test, Truth};
use crate::value::{Date, Scratch, Timestamp, Value};
use crate::vector::{Lane, Lanes, Rows, Vector};
use crate::vm::batch::columns::TextLayout;
use crate::vm::batch::select::Ordered;
use crate::vm::batch::text::TextBlock;

#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    Plain(Vector<'a>),
    /// Text as it is stored. It is cut into strings only if a kernel needs them.
    Text(&'a TextBlock<'a>),
    /// Any other column that is costly to decode, and the rows that are wanted of it.
    Lazy(&'a LazyColumn<'a>, Rows),
    /// A dictionary column, or what is computed from one: work on it is done once for each value.
    Dictionary(&'a Dictionary<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Dictionary<'a> {
    /// Arbitrary in the rows that are not `keyed`.
    pub(crate) keys: &'a [i32],
    /// The rows that were not NULL in the column.
    pub(crate) keyed: Rows,
    pub(crate) values: Vector<'a>,
    pub(crate) count: usize,
}

/// A test's answers for some rows.
pub(crate) struct Truths {
    /// The rows for which it is not NULL.
    pub(crate) known: Rows,
    pub(crate) trues: Rows,
}

/// Calls `$generic::<L>` with the lane type that stores `$value`.
macro_rules! by_lane {
    ($value:expr, $generic:ident($($argument:expr),*)) => {
        match $value {
            Value::Bool(_) => $generic::<bool>(0, $($argument),*),
            Value::Int(_) => $generic::<i64>(0, $($argument),*),
            Value::Float(_) => $generic::<f64>(0, $($argument),*),
            Value::Decimal(number) => $generic::<i128>(number.scale(), $($argument),*),
            Value::Date(_) => $generic::<Date>(0, $($argument),*),
            Value::Timestamp(_) => $generic::<Timestamp>(0, $($argument),*),
            Value::Text(_) => $generic::<&str>(0, $($argument),*),
            _ => $generic::<Value>(0, $($argument),*),
        }
    };
}

/// A value of the kind that all of a vector's have, or NULL if they may differ.
fn sample<'a>(vector: &Vector<'a>) -> Value<'a> {
    match vector.lanes {
        Lanes::Values(_) => Value::Null,
        _ => Vector { present: Rows::ALL, ..*vector }.get(0),
    }
}

/// Values of one kind are stored alike.
fn kind<'a>(value: &Value<'a>) -> (Discriminant<Value<'a>>, u8) {
    match value {
        Value::Decimal(number) => (discriminant(value), number.scale()),
        _ => (discriminant(value), 0),
    }
}

impl<'a> Operand<'a> {
    /// Whether the values of both are all of one kind, which untyped numbers need not be.
    pub(crate) fn is_stored_like(&self, other: &Operand<'a>) -> bool {
        matches!((self, other), (Operand::Plain(a), Operand::Plain(b)) if kind(&sample(a)) == kind(&sample(b)))
    }

    pub(crate) fn into_vector(self, len: usize, scratch: &'a Scratch) -> Vector<'a> {
        fn gather<'a, L: Lane>(
            scale: u8,
            coded: &Dictionary<'a>,
            scratch: &'a Scratch,
        ) -> Lanes<'a> {
            let values = coded.values.lanes_of::<L>(coded.count, scratch);
            let rows =
                coded.keys.iter().map(|&key| values.get(key as usize).copied().unwrap_or_default());
            L::into_lanes(scratch.arena().alloc_slice_fill_iter(rows), scale, scratch)
        }
        match self {
            Operand::Plain(vector) => vector,
            Operand::Text(block) => block.vector(),
            Operand::Lazy(stored, wanted) => stored.vector(&wanted),
            Operand::Dictionary(coded) => Vector {
                present: coded.rows_with(&coded.values.present, &Rows::first(len)),
                lanes: by_lane!(sample(&coded.values), gather(coded, scratch)),
            },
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
            Operand::Text(block) => return Some(block),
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

    /// Those of the `active` rows that are not NULL.
    pub(crate) fn present(&self, active: &Rows) -> Rows {
        match self {
            Operand::Plain(vector) => vector.present & *active,
            Operand::Text(block) => block.present & *active,
            Operand::Lazy(stored, _) => stored.present & *active,
            Operand::Dictionary(coded) => coded.rows_with(&coded.values.present, active),
        }
    }

    /// Those of the `present` rows that are true.
    pub(crate) fn trues(&self, present: &Rows) -> Rows {
        match self {
            Operand::Plain(Vector { lanes: Lanes::Bool(trues), .. }) => **trues & *present,
            Operand::Plain(Vector { lanes: Lanes::Repeated(Value::Bool(true)), .. }) => *present,
            Operand::Text(_) | Operand::Plain(Vector { lanes: Lanes::Repeated(_), .. }) => {
                Rows::NONE
            }
            Operand::Plain(vector) => {
                present.filter(|row| Truth::from(vector.get(row)) == Truth::True)
            }
            Operand::Lazy(stored, _) => Operand::Plain(stored.vector(present)).trues(present),
            Operand::Dictionary(coded) => {
                coded.through(present, |values, present| values.trues(present))
            }
        }
    }

    /// As [`Operand::select`], for the test of the instruction at an address.
    pub(crate) fn select_at(
        &self,
        test: (Address, &Test),
        present: &Rows,
        len: usize,
        scratch: &'a Scratch,
    ) -> Rows {
        match self {
            Operand::Lazy(stored, _) if let Some(rows) = stored.select_by_key(test, present) => {
                rows
            }
            _ => self.select(test.1, present, len, scratch),
        }
    }

    /// Those of the `present` rows that pass `test`.
    pub(crate) fn select(
        &self,
        test: &Test,
        present: &Rows,
        len: usize,
        scratch: &'a Scratch,
    ) -> Rows {
        let vector = match self {
            Operand::Plain(vector) => vector,
            Operand::Text(block) => return block.select(test, present),
            Operand::Lazy(stored, _) => &stored.vector(present),
            Operand::Dictionary(coded) => {
                return coded.through(present, |values, present| {
                    values.select(test, present, coded.count, scratch)
                });
            }
        };
        match (test, Ordered::of_vector(vector), vector.lanes) {
            (Test::Ranges(ranges), Some(values), _) if ranges.domain() == Domain::Typed => {
                values.in_ranges(ranges, present)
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

impl<'a> Dictionary<'a> {
    /// The `active` rows whose value is among those that `choose` picks from the present ones.
    fn through(&self, active: &Rows, choose: impl FnOnce(Operand<'a>, &Rows) -> Rows) -> Rows {
        let present = self.values.present & Rows::first(self.count);
        self.rows_with(&choose(Operand::Plain(self.values), &present), active)
    }

    /// The `active` rows whose key is one of `chosen`.
    pub(crate) fn rows_with(&self, chosen: &Rows, active: &Rows) -> Rows {
        const MOST_PASSES: usize = 6;
        let (chosen, active) = (*chosen & Rows::first(self.count), *active & self.keyed);
        let others = Rows::first(self.count) - chosen;
        let having = |keys: Rows| {
            let mut rows = Rows::NONE;
            keys.for_each(|key| {
                rows |= Ordered::Narrow(self.keys).within((key as i128, key as i128), &active)
            });
            rows
        };
        if chosen.count() <= MOST_PASSES {
            having(chosen)
        } else if others.count() <= MOST_PASSES {
            active - having(others)
        } else {
            active.filter(|row| chosen.contains(self.keys[row] as usize))
        }
    }
}

/// One vector out of several that each hold the values of some rows.
pub(crate) fn blend<'a>(
    parts: &[(Rows, Vector<'a>)],
    len: usize,
    scratch: &'a Scratch,
) -> Vector<'a> {
    fn scatter<'a, L: Lane>(
        scale: u8,
        parts: &[(Rows, Vector<'a>)],
        len: usize,
        scratch: &'a Scratch,
    ) -> Lanes<'a> {
        // The part with most rows is copied whole, and the others are written over it.
        let largest = (0..parts.len()).max_by_key(|&at| parts[at].0.count()).unwrap_or_default();
        let lanes =
            scratch.arena().alloc_slice_copy(&parts[largest].1.lanes_of::<L>(len, scratch)[..len]);
        for (_, (rows, vector)) in parts.iter().enumerate().filter(|&(at, _)| at != largest) {
            let rows = *rows & vector.present;
            match L::borrow(vector.lanes) {
                Some(part) => rows.for_each(|row| lanes[row] = part[row]),
                None => rows.for_each(|row| {
                    lanes[row] = L::from_value(vector.get(row)).unwrap_or_default()
                }),
            }
        }
        L::into_lanes(lanes, scale, scratch)
    }
    let (mut present, mut common) = (Rows::NONE, None);
    for (rows, vector) in parts.iter().filter(|(rows, vector)| !(*rows & vector.present).is_empty())
    {
        present |= *rows & vector.present;
        let own = sample(vector);
        common = Some(if common.is_none_or(|common| kind(&common) == kind(&own)) {
            own
        } else {
            Value::Null
        });
    }
    match common {
        Some(common) => Vector { present, lanes: by_lane!(common, scatter(parts, len, scratch)) },
        None => Vector::repeated(Value::Null),
    }
}
