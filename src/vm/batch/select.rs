//! Tests of ordered values over a whole block, in vector instructions.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::columns::{Column, Ints, Layout, bits, filled, widened};
use crate::ir::{Comparison, Domain, Ranges};
use crate::value::{Scratch, Type, float_ordinal};
use crate::vector::{Lanes, Rows, Vector};

/// More ranges than this cost less to look up for each row than to test one by one.
const MOST_PASSES: usize = 16;

/// A bit for each flag that is set.
#[inline(always)]
fn pack<S: Simd>(simd: S, flag: impl Fn(usize) -> bool) -> u64 {
    let mut flags = [0; 64];
    for (at, byte) in flags.iter_mut().enumerate() {
        *byte = u8::from(flag(at));
    }
    u8x64::from_slice(simd, &flags).simd_eq(u8x64::splat(simd, 1)).to_bitmask()
}

/// The `active` rows whose pair of values passes `test`, which must be safe on any row.
#[inline]
pub(crate) fn select_pairs<T: Copy>(
    left: &[T],
    right: &[T],
    active: &Rows,
    test: impl Fn(T, T) -> bool,
) -> Rows {
    let mut passed = Rows::NONE;
    let (lefts, rights) = (left.as_chunks::<64>().0, right.as_chunks::<64>().0);
    dispatch!(Level::new(), simd => {
        let words = passed.0.iter_mut().zip(&active.0);
        for ((left, right), (passed, &active)) in lefts.iter().zip(rights).zip(words) {
            if active != 0 {
                *passed = active & pack(simd, #[inline(always)] |at| test(left[at], right[at]));
            }
        }
    });
    if let Some(last) = passed.0.get_mut(lefts.len()) {
        let rest = (lefts.len() * 64..left.len()).rev();
        *last = active.0[lefts.len()]
            & rest.fold(0, |word, row| word << 1 | u64::from(test(left[row], right[row])));
    }
    passed
}

#[inline]
pub(crate) fn select<T: Copy>(values: &[T], active: &Rows, test: impl Fn(T) -> bool) -> Rows {
    select_pairs(values, values, active, move |value, _| test(value))
}

/// The `active` rows in which the keys of two values compare so.
pub(crate) fn compare_by<T: Copy, Key: Ord>(
    (left, right): (&[T], &[T]),
    comparison: Comparison,
    active: &Rows,
    key: impl Fn(T) -> Key + Copy,
) -> Rows {
    let less = |a, b| select_pairs(a, b, active, move |a, b| key(a) < key(b));
    let equal = || select_pairs(left, right, active, move |a, b| key(a) == key(b));
    match comparison {
        Comparison::Less => less(left, right),
        Comparison::Greater => less(right, left),
        Comparison::LessOrEqual => *active - less(right, left),
        Comparison::GreaterOrEqual => *active - less(left, right),
        Comparison::Equal => equal(),
        Comparison::NotEqual => *active - equal(),
    }
}

#[inline(always)]
fn low_half(units: i128) -> i64 {
    units as i64
}

/// A block's values, in the narrowest form that has their order.
#[derive(Clone, Copy)]
pub(crate) enum Ordered<'a> {
    Narrow(&'a [i32]),
    Full(&'a [i64]),
    /// Decimals of so few digits that they fit in 64 bits.
    Padded(&'a [i128]),
    Wide(&'a [i128]),
    Doubles(&'a [f64]),
}

impl<'a> Ordered<'a> {
    pub(crate) fn of_ints(
        ints: &Ints<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Ordered<'a> {
        match ints {
            Ints::Narrow(values) => Ordered::Narrow(&values[rows]),
            _ => Ordered::Full(ints.block(rows, scratch)),
        }
    }

    pub(crate) fn of_column(
        column: &Column<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> Option<Ordered<'a>> {
        Some(match &column.layout {
            Layout::Ints(ints) => Ordered::of_ints(ints, rows, scratch),
            Layout::Wide(values) if matches!(column.ty, Type::Decimal(..=18, _)) => {
                Ordered::Padded(&values[rows])
            }
            Layout::Wide(values) => Ordered::Wide(&values[rows]),
            Layout::Doubles(values) => Ordered::Doubles(&values[rows]),
            Layout::Floats(fill) => Ordered::Doubles(filled(fill, rows, scratch)),
            _ => return None,
        })
    }

    pub(crate) fn of_vector(vector: &Vector<'a>) -> Option<Ordered<'a>> {
        Some(match vector.lanes {
            Lanes::Date(days) => Ordered::Narrow(bytemuck::cast_slice(days)),
            Lanes::Int(values) => Ordered::Full(values),
            Lanes::Timestamp(micros) => Ordered::Full(bytemuck::cast_slice(micros)),
            Lanes::Decimal(units, _) => Ordered::Wide(units),
            Lanes::Float(values) => Ordered::Doubles(values),
            _ => return None,
        })
    }

    #[inline]
    pub(crate) fn ordinal(self, row: usize) -> i128 {
        match self {
            Ordered::Narrow(values) => values[row].into(),
            Ordered::Full(values) => values[row].into(),
            Ordered::Padded(values) | Ordered::Wide(values) => values[row],
            Ordered::Doubles(values) => float_ordinal(values[row]).into(),
        }
    }

    /// The `active` rows whose ordinal is in `low..=high`.
    pub(crate) fn within(self, (low, high): (i128, i128), active: &Rows) -> Rows {
        macro_rules! within {
            ($values:expr, $int:ty, $ordinal:expr) => {{
                let (low, high) = (low.max(<$int>::MIN.into()), high.min(<$int>::MAX.into()));
                if low > high {
                    return Rows::NONE;
                }
                let (low, high) = (low as $int, high as $int);
                let width = high.wrapping_sub(low).cast_unsigned();
                select($values, active, move |value| {
                    $ordinal(value).wrapping_sub(low).cast_unsigned() <= width
                })
            }};
        }
        match self {
            Ordered::Narrow(values) => within!(values, i32, i32::from),
            Ordered::Full(values) => within!(values, i64, i64::from),
            Ordered::Padded(values) => within!(values, i64, low_half),
            Ordered::Wide(values) => within!(values, i128, i128::from),
            Ordered::Doubles(values) => within!(values, i64, float_ordinal),
        }
    }

    pub(crate) fn in_ranges(self, ranges: &Ranges, active: &Rows) -> Rows {
        debug_assert_eq!(ranges.domain(), Domain::Typed);
        if ranges.as_slice().len() > MOST_PASSES
            || matches!(self, Ordered::Wide(_) if ranges.as_slice().len() > 2)
        {
            return active.filter(|row| ranges.contains(self.ordinal(row)));
        }
        let mut passed = Rows::NONE;
        ranges.as_slice().iter().for_each(|&range| passed |= self.within(range, active));
        passed
    }

    /// The `active` rows in which these values compare so with `other`'s.
    pub(crate) fn compare(
        self,
        comparison: Comparison,
        other: Ordered<'a>,
        active: &Rows,
        scratch: &'a Scratch,
    ) -> Rows {
        match (self, other) {
            (Ordered::Narrow(a), Ordered::Narrow(b)) => {
                compare_by((a, b), comparison, active, i32::from)
            }
            (Ordered::Full(a), Ordered::Full(b)) => {
                compare_by((a, b), comparison, active, i64::from)
            }
            (Ordered::Padded(a), Ordered::Padded(b)) => {
                compare_by((a, b), comparison, active, low_half)
            }
            (Ordered::Padded(a) | Ordered::Wide(a), Ordered::Padded(b) | Ordered::Wide(b)) => {
                compare_by((a, b), comparison, active, i128::from)
            }
            (Ordered::Doubles(a), Ordered::Doubles(b)) => {
                compare_by((a, b), comparison, active, float_ordinal)
            }
            (Ordered::Narrow(a), Ordered::Full(b)) => {
                compare_by((widened(a, scratch), b), comparison, active, i64::from)
            }
            (Ordered::Full(_), Ordered::Narrow(_)) => {
                other.compare(comparison.mirrored(), self, active, scratch)
            }
            _ => {
                active.filter(|row| comparison.accepts(self.ordinal(row).cmp(&other.ordinal(row))))
            }
        }
    }
}

/// The `active` rows of a boolean column that are in `ranges`.
pub(crate) fn bools_in_ranges(
    column: &Column<'_>,
    rows: Range<usize>,
    ranges: &Ranges,
    active: &Rows,
) -> Option<Rows> {
    let Layout::Bools(flags) = column.layout else { return None };
    let (trues, mut passed) = (*active & bits(flags, rows), Rows::NONE);
    for (ordinal, rows) in [(0, *active - trues), (1, trues)] {
        if ranges.contains(ordinal) {
            passed |= rows;
        }
    }
    Some(passed)
}
