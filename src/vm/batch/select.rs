//! Tests of ordered values over a whole block, in vector instructions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::ir::{Comparison, Domain, Ranges};
use crate::value::{Scratch, float_ordinal};
use crate::vector::{Lanes, Rows, Vector};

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

/// A block's values, in the narrowest form that has their order.
#[derive(Clone, Copy)]
pub(crate) enum Ordered<'a> {
    Narrow(&'a [i32]),
    Full(&'a [i64]),
    Wide(&'a [i128]),
    Doubles(&'a [f64]),
}

impl<'a> Ordered<'a> {
    pub(crate) fn of_vector(vector: &Vector<'a>) -> Option<Ordered<'a>> {
        Some(match vector.lanes {
            Lanes::Date(days) => Ordered::Narrow(bytemuck::cast_slice(days)),
            Lanes::NarrowInt(values) => Ordered::Narrow(values),
            Lanes::Int(values) | Lanes::ShortDecimal(values, _) => Ordered::Full(values),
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
            Ordered::Wide(values) => values[row],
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
                let (low, span) = (low as $int, (high as $int).abs_diff(low as $int));
                select($values, active, move |value| {
                    $ordinal(value).wrapping_sub(low).cast_unsigned() <= span
                })
            }};
        }
        match self {
            Ordered::Narrow(values) => within!(values, i32, i32::from),
            Ordered::Full(values) => within!(values, i64, i64::from),
            Ordered::Wide(values) => within!(values, i128, i128::from),
            Ordered::Doubles(values) => within!(values, i64, float_ordinal),
        }
    }

    pub(crate) fn in_ranges(self, ranges: &Ranges, active: &Rows) -> Rows {
        debug_assert_eq!(ranges.domain(), Domain::Typed);
        // With more ranges, looking up each row costs less than a pass for each range.
        let most_passes = match self {
            Ordered::Narrow(_) => 48,
            Ordered::Full(_) => 24,
            Ordered::Doubles(_) => 16,
            Ordered::Wide(_) => 2,
        };
        if ranges.as_slice().len() > most_passes {
            return active.filter(|row| ranges.contains(self.ordinal(row)));
        }
        if let [range] = *ranges.as_slice() {
            return self.within(range, active);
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
            (Ordered::Wide(a), Ordered::Wide(b)) => {
                compare_by((a, b), comparison, active, i128::from)
            }
            (Ordered::Doubles(a), Ordered::Doubles(b)) => {
                compare_by((a, b), comparison, active, float_ordinal)
            }
            (Ordered::Narrow(a), Ordered::Full(b)) => {
                let a = scratch.arena().alloc_slice_fill_iter(a.iter().map(|&it| it.into()));
                compare_by((&*a, b), comparison, active, i64::from)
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

/// For each offset, how many of `bits` come before it. The first bit stands for the offset `origin`.
pub(crate) fn ranks(bits: &[u64], offsets: &[i32], origin: i32) -> Vec<i32> {
    let (mut counted, mut ranks) = (vec![(0, 0); bits.len()], vec![0; offsets.len()]);
    dispatch!(Level::new(), _ => {
        let (counted, mut before) = (counted.as_mut_slice(), 0);
        for (counted, &word) in counted.iter_mut().zip(bits) {
            *counted = (word, before);
            before += word.count_ones();
        }
        for (rank, &offset) in ranks.iter_mut().zip(offsets) {
            let place = (offset - origin) as u32;
            let (word, before) = counted[place as usize / 64];
            *rank = (before + (word & ((1 << (place % 64)) - 1)).count_ones()) as i32;
        }
    });
    ranks
}

/// The rows that have one of `bits` between their two offsets, which count as for [`ranks`].
pub(crate) fn rows_with_bits(bits: &[u64], offsets: &[i32], origin: i32) -> Rows {
    let ranks = ranks(bits, offsets, origin);
    select_pairs(&ranks[..ranks.len() - 1], &ranks[1..], &Rows::ALL, |start, end| start != end)
}
