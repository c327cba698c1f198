//! Sets of ordered values, as ranges of integers.
//!
//! Every ordered type but text maps to integers that sort the same way. So one kind of test serves
//! `=`, `<`, BETWEEN and IN on all of them, and tests can be merged and indexed without a type.

use super::Comparison;
use crate::value::decimal::power_of_ten;
use crate::value::{Date, Decimal, Timestamp, Type, Value, float_from_ordinal, float_ordinal};

/// How values map to ordinals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Domain {
    /// Values of one type, whose ordinal is their integer form.
    Typed,
    /// Untyped numbers, each of its own scale. A number with at most 18 places has an even
    /// ordinal, and all numbers between two such neighbours share the odd ordinal between theirs.
    Untyped,
}

const UNTYPED_SCALE: u8 = 18;
const UNTYPED_ONE: i128 = 2 * 10i128.pow(UNTYPED_SCALE as u32);
/// Untyped ordinals stop here, and no constant's reaches it.
const UNTYPED_END: i128 = 1 << 126;

impl Domain {
    pub(crate) fn of(ty: &Type) -> Option<Domain> {
        match ty {
            Type::Number => Some(Domain::Untyped),
            Type::Boolean | Type::Date | Type::Timestamp | Type::TimestampNtz => {
                Some(Domain::Typed)
            }
            Type::YearMonth(..) | Type::DayTime(..) => Some(Domain::Typed),
            _ => ty.is_numeric().then_some(Domain::Typed),
        }
    }

    /// `None` for NULL.
    #[inline(always)]
    pub(crate) fn ordinal(self, value: Value<'_>) -> Option<i128> {
        Some(match (self, value) {
            (Domain::Typed, Value::Int(number)) => number.into(),
            (Domain::Typed, Value::Float(number)) => float_ordinal(number).into(),
            (Domain::Typed, Value::Decimal(number)) => number.units(),
            (Domain::Untyped, Value::Int(number)) => i128::from(number) * UNTYPED_ONE,
            (Domain::Untyped, Value::Decimal(number)) => untyped_ordinal(number),
            (Domain::Untyped, Value::Float(number)) => untyped_float_ordinal(number),
            (_, Value::Date(date)) => date.0.into(),
            (_, Value::Timestamp(time)) => time.0.into(),
            (_, Value::Bool(value)) => value.into(),
            _ => return None,
        })
    }

    /// The value of an ordered type that has this typed ordinal.
    pub(crate) fn value_at(ty: &Type, ordinal: i128) -> Value<'static> {
        match ty {
            Type::Boolean => Value::Bool(ordinal != 0),
            Type::Decimal(_, scale) => Decimal::of_type(ordinal, *scale).into(),
            Type::Float | Type::Double => float_from_ordinal(ordinal as i64).into(),
            Type::Date => Date(ordinal as i32).into(),
            Type::Timestamp | Type::TimestampNtz => Timestamp(ordinal as i64).into(),
            _ => Value::Int(ordinal as i64),
        }
    }

    /// The ordinal of a constant, unless it shares that with unequal values.
    pub(crate) fn exact_ordinal(self, value: Value<'_>) -> Option<i128> {
        let ordinal = self.ordinal(value)?;
        (self == Domain::Typed || (ordinal % 2 == 0 && ordinal.abs() < UNTYPED_END))
            .then_some(ordinal)
    }
}

#[inline]
fn untyped_ordinal(number: Decimal) -> i128 {
    let (units, scale) = (number.units(), number.scale());
    let ordinal = match (UNTYPED_SCALE.checked_sub(scale), i64::try_from(units)) {
        (Some(shift), Ok(small)) => i128::from(small) * i128::from(2 * power_of_ten(shift) as i64),
        (Some(shift), Err(_)) => units.saturating_mul(2 * power_of_ten(shift)),
        (None, _) => {
            let step = power_of_ten(scale - UNTYPED_SCALE);
            2 * units.div_euclid(step) + i128::from(units % step != 0)
        }
    };
    ordinal.clamp(-UNTYPED_END, UNTYPED_END)
}

fn untyped_float_ordinal(number: f64) -> i128 {
    // No two decimals of up to 15 digits give one double, so if these digits give it, they are its shortest.
    let millionths = (number * 1e6 + 0.5_f64.copysign(number)) as i64;
    if number.abs() < 1e9 && millionths as f64 / 1e6 == number {
        return untyped_ordinal(Decimal::of_type(millionths.into(), 6));
    }
    let magnitude = match Decimal::from_float(number) {
        Some(digits) => return untyped_ordinal(digits),
        None if number.abs() < 1.0 => 1,
        None => UNTYPED_END,
    };
    if number < 0.0 { -magnitude } else { magnitude }
}

/// A set of ordinals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ranges {
    domain: Domain,
    /// Inclusive, in order, and with a gap between any two.
    ranges: Box<[(i128, i128)]>,
    /// A quicker look-up, for many ranges that lie close together.
    bitmap: Option<Box<Bitmap>>,
    /// For many untyped ranges, the integers in them, which are more likely to lie close together.
    integers: Option<Box<Ranges>>,
}

/// A bit for each ordinal from the first on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Bitmap {
    first: i128,
    words: Box<[u64]>,
}

impl Ranges {
    /// The union of inclusive ranges.
    pub(crate) fn new(domain: Domain, mut ranges: Vec<(i128, i128)>) -> Ranges {
        ranges.retain(|(low, high)| low <= high);
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        let integers = (domain == Domain::Untyped && ranges.len() > 2).then(|| {
            let above =
                |low: i128| low.div_euclid(UNTYPED_ONE) + i128::from(low % UNTYPED_ONE != 0);
            let inside = ranges.iter().map(|&(low, high)| {
                let low = if low == i128::MIN { low } else { above(low) };
                (low, if high == i128::MAX { high } else { high.div_euclid(UNTYPED_ONE) })
            });
            Box::new(Ranges::new(Domain::Typed, inside.collect()))
        });
        Ranges { domain, bitmap: bitmap(&ranges), integers, ranges: ranges.into() }
    }

    /// The ordinals that compare so with `at`.
    pub(crate) fn comparing(domain: Domain, comparison: Comparison, at: i128) -> Option<Ranges> {
        let parts = [(i128::MIN, at.checked_sub(1)?), (at, at), (at.checked_add(1)?, i128::MAX)];
        let accepted = parts.into_iter().filter(|(low, _)| comparison.accepts(low.cmp(&at)));
        Some(Ranges::new(domain, accepted.collect()))
    }

    pub(crate) fn domain(&self) -> Domain {
        self.domain
    }

    pub(crate) fn as_slice(&self) -> &[(i128, i128)] {
        &self.ranges
    }

    /// The untyped ranges as ranges of the units of numbers with this `scale`, which is at most 18.
    #[cfg(feature = "arrow")]
    pub(crate) fn in_units(&self, scale: u8) -> impl Iterator<Item = (i128, i128)> {
        debug_assert!(self.domain == Domain::Untyped);
        let unit = 2 * power_of_ten(UNTYPED_SCALE - scale);
        self.ranges.iter().map(move |&(low, high)| {
            (low.div_euclid(unit) + i128::from(low % unit != 0), high.div_euclid(unit))
        })
    }

    /// Whether the set has a value; `None` for NULL.
    #[inline(always)]
    pub(crate) fn holds(&self, value: &Value<'_>) -> Option<bool> {
        match (&self.integers, value) {
            (Some(integers), &Value::Int(number)) => Some(integers.contains(number.into())),
            _ => self.domain.ordinal(*value).map(|at| self.contains(at)),
        }
    }

    #[inline]
    pub(crate) fn contains(&self, ordinal: i128) -> bool {
        match (&*self.ranges, &self.bitmap) {
            (&[(low, high)], _) => (low <= ordinal) & (ordinal <= high),
            (_, None) => self.covers((ordinal, ordinal)),
            (_, Some(bitmap)) => {
                // The last word stands for every ordinal outside the bitmap.
                let offset = ordinal.wrapping_sub(bitmap.first).cast_unsigned();
                let word = (offset / 64).min(bitmap.words.len() as u128 - 1) as usize;
                (bitmap.words[word] >> (offset % 64)) & 1 != 0
            }
        }
    }

    /// Whether the set contains all of an inclusive range.
    #[inline]
    pub(crate) fn covers(&self, (low, high): (i128, i128)) -> bool {
        let first_reaching = self.ranges.partition_point(|range| range.1 < high);
        self.ranges.get(first_reaching).is_some_and(|range| range.0 <= low)
    }

    pub(crate) fn complement(&self) -> Ranges {
        let after = self.ranges.iter().map(|&(_, high)| high.checked_add(1));
        let before = self.ranges.iter().map(|&(low, _)| low.checked_sub(1));
        let starts = [Some(i128::MIN)].into_iter().chain(after);
        let ends = before.chain([Some(i128::MAX)]);
        Ranges::new(self.domain, starts.zip(ends).filter_map(|(low, high)| low.zip(high)).collect())
    }
}

/// A bitmap of four or more ranges that lie close together. If the first and the last are endless,
/// as in a NOT IN, the bitmap covers what lies between them.
fn bitmap(ranges: &[(i128, i128)]) -> Option<Box<Bitmap>> {
    /// A bitmap may take up to four times the memory of the ranges that it stands for.
    const WORDS_PER_RANGE: usize = 16;
    let [(least, after_first), _, _, .., (before_last, greatest)] = *ranges else { return None };
    let is_open = (least, greatest) == (i128::MIN, i128::MAX);
    let (first, last) = if is_open { (after_first, before_last) } else { (least, greatest) };
    let count = usize::try_from(last.checked_sub(first)? / 64 + 2).ok()?;
    let mut words = (count <= WORDS_PER_RANGE * ranges.len()).then(|| vec![0; count])?;
    let end = first.checked_add(64 * count as i128 - 1)?;
    for at in ranges.iter().flat_map(|&(low, high)| low.max(first)..=high.min(end)) {
        let offset = (at - first) as usize;
        words[offset / 64] |= 1 << (offset % 64);
    }
    Some(Box::new(Bitmap { first, words: words.into() }))
}
