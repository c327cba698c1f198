//! Vectors: lanes with a validity bitmap.

use super::lane::Lane;
use super::lanes::Lanes;
use super::rows::Rows;
use crate::value::{Decimal, Scratch, Value};

/// Dense loops take this many rows at a time: enough to fill any vector registers, and few enough
/// that spreading a constant over them costs little.
pub(super) const STRETCH: usize = 128;

/// An expression's values. A row that it was not computed for has an arbitrary value.
#[derive(Clone, Copy)]
pub(crate) struct Vector<'a> {
    /// The rows that are not NULL.
    pub(crate) present: Rows,
    pub(crate) lanes: Lanes<'a>,
}

impl<'a> Vector<'a> {
    pub(crate) fn repeated(value: Value<'a>) -> Vector<'a> {
        let present = if value.is_null() { Rows::NONE } else { Rows::ALL };
        Vector { present, lanes: Lanes::Repeated(value) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> Value<'a> {
        if !self.present.contains(row) {
            return Value::Null;
        }
        match self.lanes {
            Lanes::Bool(trues) => Value::Bool(trues.contains(row)),
            Lanes::Int(lanes) => Value::Int(lanes[row]),
            Lanes::NarrowInt(lanes) => Value::Int(lanes[row].into()),
            Lanes::ShortDecimal(lanes, scale) => {
                Value::Decimal(Decimal::of_type(lanes[row].into(), scale))
            }
            Lanes::Float(lanes) => Value::Float(lanes[row]),
            Lanes::Decimal(lanes, scale) => Value::Decimal(Decimal::of_type(lanes[row], scale)),
            Lanes::Numbers(numbers) => numbers.get(row),
            Lanes::Date(lanes) => Value::Date(lanes[row]),
            Lanes::Timestamp(lanes) => Value::Timestamp(lanes[row]),
            Lanes::Text(lanes) => Value::Text(lanes[row]),
            Lanes::Values(lanes) => lanes[row],
            Lanes::Repeated(value) => value,
        }
    }

    /// The rows among `present` whose value is true.
    pub(crate) fn trues(&self, present: &Rows) -> Rows {
        match self.lanes {
            Lanes::Bool(trues) => *trues & *present,
            Lanes::Repeated(Value::Bool(true)) => *present,
            Lanes::Repeated(_) => Rows::NONE,
            _ => present.filter(|row| matches!(self.get(row), Value::Bool(true))),
        }
    }

    /// The first `len` values as a slice of `L`, without a copy if they are stored that way.
    pub(crate) fn lanes_of<L: Lane>(&self, len: usize, scratch: &'a Scratch) -> &'a [L::Of<'a>] {
        fn converted<'a, L: Lane>(
            values: &[impl Copy + Into<Value<'a>>],
            scratch: &'a Scratch,
        ) -> &'a [L::Of<'a>] {
            let lanes = values.iter().map(|&value| L::from_value(value.into()).unwrap_or_default());
            scratch.arena().alloc_slice_fill_iter(lanes)
        }
        let convert = |value| L::from_value(value).unwrap_or_default();
        match (L::borrow(self.lanes), self.lanes) {
            (Some(lanes), _) => lanes,
            _ if L::HAS_COMPACT
                && let Some(compact) = <L::Compact as Lane>::borrow(self.lanes) =>
            {
                scratch.arena().alloc_slice_fill_iter(compact.iter().map(|&lane| L::widen(lane)))
            }
            // A kernel that does not accept NULL never uses the value of a NULL row.
            (_, Lanes::Repeated(value)) if !L::ACCEPTS_NULL => {
                scratch.arena().alloc_slice_fill_copy(len, convert(value))
            }
            (_, Lanes::Bool(trues)) if !L::ACCEPTS_NULL => {
                converted::<L>(trues.flags(len, scratch), scratch)
            }
            (_, Lanes::Int(ints)) if !L::ACCEPTS_NULL => converted::<L>(&ints[..len], scratch),
            (_, Lanes::Numbers(numbers)) if !L::ACCEPTS_NULL => {
                scratch.arena().alloc_slice_fill_with(len, |row| convert(numbers.get(row)))
            }
            (_, Lanes::Text(texts)) if !L::ACCEPTS_NULL => converted::<L>(&texts[..len], scratch),
            (_, Lanes::Values(all)) if !L::ACCEPTS_NULL => converted::<L>(&all[..len], scratch),
            _ => scratch.arena().alloc_slice_fill_with(len, |row| convert(self.get(row))),
        }
    }

    /// Whether the values can be read as the compact form of `L` as they are.
    pub(crate) fn is_compact<L: Lane>(&self) -> bool {
        match self.lanes {
            _ if !L::HAS_COMPACT => true,
            Lanes::Repeated(value) => {
                value.is_null() || <L::Compact as Lane>::from_value(value).is_some()
            }
            lanes => <L::Compact as Lane>::borrow(lanes).is_some(),
        }
    }

    pub(super) fn argument<L: Lane>(
        &self,
        len: usize,
        scratch: &'a Scratch,
    ) -> Argument<'a, L::Of<'a>> {
        let (len, mask) = match self.lanes {
            Lanes::Repeated(_) => (len.min(STRETCH), STRETCH - 1),
            _ => (len, usize::MAX),
        };
        Argument { lanes: self.lanes_of::<L>(len, scratch), mask }
    }
}

/// One of a kernel's arguments, in the type that it takes.
#[derive(Clone, Copy)]
pub(crate) struct Argument<'a, T> {
    lanes: &'a [T],
    /// Turns a row into its position in `lanes`.
    mask: usize,
}

impl<'a, T: Copy> Argument<'a, T> {
    #[inline(always)]
    pub(super) fn at(self, row: usize) -> T {
        self.lanes[row & self.mask]
    }

    /// The rows of the stretch from `start`. A loop over these needs no bounds checks.
    #[inline(always)]
    pub(super) fn stretch(self, start: usize) -> Argument<'a, T> {
        Argument { lanes: &self.lanes[start & self.mask..][..STRETCH], mask: STRETCH - 1 }
    }
}
