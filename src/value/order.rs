//! Spark's ordering of values, and the equality and hashing that agree with it.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{Decimal, Value};

/// An integer that sorts as Spark sorts doubles: the two zeros are equal, and NaN is last.
#[inline]
pub(crate) fn float_ordinal(number: f64) -> i64 {
    // Adding zero turns -0.0 into 0.0.
    let bits = if number.is_nan() { i64::MAX } else { (number + 0.0).to_bits() as i64 };
    bits ^ ((bits >> 63) & i64::MAX)
}

pub(crate) fn float_from_ordinal(ordinal: i64) -> f64 {
    f64::from_bits((ordinal ^ ((ordinal >> 63) & i64::MAX)) as u64)
}

impl Value<'_> {
    /// Orders two values of one type, with NULL first. Untyped numbers of different kinds compare
    /// exactly, a double counting as the digits that it prints as.
    pub(crate) fn compare(&self, other: &Value<'_>) -> Ordering {
        match (*self, *other) {
            (Value::Bool(a), Value::Bool(b)) => a.cmp(&b),
            (Value::Int(a), Value::Int(b)) => a.cmp(&b),
            (Value::Float(a), Value::Float(b)) => float_ordinal(a).cmp(&float_ordinal(b)),
            (Value::Decimal(a), Value::Decimal(b)) => a.cmp(&b),
            (Value::Int(a), Value::Decimal(b)) => Decimal::from(a).cmp(&b),
            (Value::Float(a), Value::Int(b)) => compare_float(a, b.into()),
            (Value::Float(a), Value::Decimal(b)) => compare_float(a, b),
            (Value::Decimal(_), Value::Int(_))
            | (Value::Int(_) | Value::Decimal(_), Value::Float(_)) => other.compare(self).reverse(),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Binary(a), Value::Binary(b)) => a.cmp(b),
            (Value::Date(a), Value::Date(b)) => a.cmp(&b),
            (Value::Timestamp(a), Value::Timestamp(b))
            | (Value::LocalTimestamp(a), Value::LocalTimestamp(b)) => a.cmp(&b),
            (Value::Interval(a), Value::Interval(b)) => {
                (a.months, a.days, a.micros).cmp(&(b.months, b.days, b.micros))
            }
            (Value::Array(a), Value::Array(b)) | (Value::Struct(a), Value::Struct(b)) => {
                compare_lists(a, b, |a, b| a.compare(b))
            }
            (Value::Map(a), Value::Map(b)) => {
                compare_lists(a, b, |a, b| a.0.compare(&b.0).then_with(|| a.1.compare(&b.1)))
            }
            _ => self.kind_rank().cmp(&other.kind_rank()),
        }
    }

    /// The rank of the value's kind, which keeps the order total for untyped lists of mixed kinds.
    fn kind_rank(&self) -> u8 {
        match self {
            Value::Null => 0,
            Value::Bool(_) => 1,
            Value::Int(_) | Value::Float(_) | Value::Decimal(_) => 2,
            Value::Text(_) => 3,
            Value::Binary(_) => 4,
            Value::Date(_) => 5,
            Value::Timestamp(_) => 6,
            Value::LocalTimestamp(_) => 7,
            Value::Interval(_) => 8,
            Value::Array(_) => 9,
            Value::Map(_) => 10,
            Value::Struct(_) => 11,
        }
    }

    /// Hashes so that values which compare equal hash alike.
    pub(crate) fn hash_into(&self, state: &mut impl Hasher) {
        match *self {
            Value::Null => state.write_u8(0),
            Value::Bool(value) => value.hash(state),
            Value::Int(number) => Decimal::from(number).hash(state),
            Value::Decimal(number) => number.hash(state),
            Value::Float(number) => match Decimal::from_float(number) {
                Some(digits) => digits.hash(state),
                None => float_ordinal(number).hash(state),
            },
            Value::Text(text) => text.hash(state),
            Value::Binary(bytes) => bytes.hash(state),
            Value::Date(date) => date.hash(state),
            Value::Timestamp(time) | Value::LocalTimestamp(time) => time.hash(state),
            Value::Interval(interval) => interval.hash(state),
            Value::Array(items) | Value::Struct(items) => {
                items.iter().for_each(|item| item.hash_into(state));
            }
            Value::Map(entries) => entries.iter().for_each(|(key, value)| {
                key.hash_into(state);
                value.hash_into(state);
            }),
        }
    }
}

fn compare_float(float: f64, exact: Decimal) -> Ordering {
    match Decimal::from_float(float) {
        Some(digits) => digits.cmp(&exact),
        None => float_ordinal(float).cmp(&float_ordinal(exact.to_float())),
    }
}

fn compare_lists<A, B>(a: &[A], b: &[B], compare: impl Fn(&A, &B) -> Ordering) -> Ordering {
    let first_difference = a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|order| order.is_ne());
    first_difference.unwrap_or_else(|| a.len().cmp(&b.len()))
}
