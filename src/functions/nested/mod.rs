//! Arrays, maps and structs, and the functions that take lambdas.

pub(super) mod access;
mod arguments;
pub(super) mod arrays;
pub(super) mod joining;
pub(super) mod lambdas;
pub(super) mod maps;
pub(super) mod ordering;
pub(super) mod search;
pub(super) mod sets;
mod value_set;
pub(super) mod vectors;

use crate::value::{Fault, QUICK_BYTES, Scratch, Value};

/// Returns a collection that was built from other values, if it is within the limits.
///
/// A collection shares its parts, so it can stand for far more than the memory that it takes, and
/// whatever compares or prints it would pay for that. So each part counts as often as it occurs.
fn within_limits<'a>(scratch: &Scratch, built: Value<'a>) -> Result<Value<'a>, Fault> {
    let mut bytes = 0;
    let weighed = weigh(scratch, built, scratch.limits().nesting, &mut bytes);
    weighed.and(scratch.spend(bytes / QUICK_BYTES)).map(|()| built)
}

fn weigh(
    scratch: &Scratch,
    value: Value<'_>,
    levels: usize,
    bytes: &mut usize,
) -> Result<(), Fault> {
    let limits = scratch.limits();
    let mut add_part = |part: Value<'_>| {
        *bytes += size_of::<Value>();
        match part {
            Value::Text(text) => *bytes += text.len(),
            Value::Binary(binary) => *bytes += binary.len(),
            Value::Array(_) | Value::Struct(_) | Value::Map(_) if levels <= 1 => {
                return Err(Fault::limit("nesting", limits.nesting));
            }
            Value::Array(_) | Value::Struct(_) | Value::Map(_) => {
                weigh(scratch, part, levels - 1, bytes)?;
            }
            _ => {}
        }
        if *bytes > limits.value_bytes {
            return Err(Fault::limit("value_bytes", limits.value_bytes));
        }
        Ok(())
    };
    match value {
        Value::Array(parts) | Value::Struct(parts) => parts.iter().copied().try_for_each(add_part),
        Value::Map(entries) => entries
            .iter()
            .try_for_each(|&(key, value)| add_part(key).and_then(|()| add_part(value))),
        _ => Ok(()),
    }
}

/// The elements of an array, or `None` for NULL.
#[inline]
fn elements(value: Value<'_>) -> Option<&[Value<'_>]> {
    match value {
        Value::Array(items) => Some(items),
        _ => None,
    }
}

/// The entries of a map, or `None` for NULL.
#[inline]
fn entries(value: Value<'_>) -> Option<&[(Value<'_>, Value<'_>)]> {
    match value {
        Value::Map(entries) => Some(entries),
        _ => None,
    }
}

/// Spark's equality of elements and keys, in which NaN equals itself.
#[inline]
fn is_equal(a: Value<'_>, b: Value<'_>) -> bool {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Text(a), Value::Text(b)) => a == b,
        _ => a.compare(&b).is_eq(),
    }
}
