//! Joining the values of rows that took different branches.

use std::mem::{Discriminant, discriminant};

use crate::value::{Date, Scratch, Timestamp, Value};
use crate::vector::{Lane, Lanes, Rows, Vector};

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

pub(super) use by_lane;

/// A value of the kind that all of a vector's have, or NULL if they may differ.
pub(super) fn sample<'a>(vector: &Vector<'a>) -> Value<'a> {
    match vector.lanes {
        Lanes::Values(_) | Lanes::Numbers(_) => Value::Null,
        _ => Vector { present: Rows::ALL, ..*vector }.get(0),
    }
}

/// Values of one kind are stored alike.
pub(super) fn kind<'a>(value: &Value<'a>) -> (Discriminant<Value<'a>>, u8) {
    match value {
        Value::Decimal(number) => (discriminant(value), number.scale()),
        _ => (discriminant(value), 0),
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
        if L::HAS_COMPACT && parts.iter().all(|(_, vector)| vector.is_compact::<L>()) {
            return scatter_as::<L::Compact>(scale, parts, len, scratch);
        }
        scatter_as::<L>(scale, parts, len, scratch)
    }
    fn scatter_as<'a, L: Lane>(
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
            match (L::borrow(vector.lanes), vector.lanes) {
                (Some(part), _) => rows.for_each(|row| lanes[row] = part[row]),
                (_, Lanes::Repeated(value)) => {
                    let lane = L::from_value(value).unwrap_or_default();
                    rows.for_each(|row| lanes[row] = lane);
                }
                _ => rows.for_each(|row| {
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
        Some(Value::Bool(_)) => {
            let trues = scratch.arena().alloc(Rows::NONE);
            parts
                .iter()
                .for_each(|(rows, vector)| *trues |= vector.trues(&(*rows & vector.present)));
            Vector { present, lanes: Lanes::Bool(trues) }
        }
        Some(common) => Vector { present, lanes: by_lane!(common, scatter(parts, len, scratch)) },
        None => Vector::repeated(Value::Null),
    }
}
