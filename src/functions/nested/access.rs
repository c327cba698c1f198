//! Reaching into a value: `a.b`, `a[0]`, `m['k']`.

use super::is_equal;
use super::joining::as_untyped_array;
use crate::coerce::{Bound, Coercer};
use crate::ir::{Array, Expr, Hint, Kernel, Map};
use crate::syntax::Diagnostic;
use crate::value::{Decimal, DottedName, Fault, Pace, Scratch, Type, Value, fault, is_same_name};

/// `base[key]`, and `base.name` with the name as a string constant.
pub(crate) fn extract(coercer: &Coercer, base: Expr, key: Expr) -> Bound {
    let base = as_untyped_array(coercer, &base).unwrap_or(base);
    let ty = base.ty().clone();
    match (&ty, key.text()) {
        (Type::Null, _) => Ok(base),
        (Type::Any, _) => Ok(untyped(coercer, base, key)),
        (Type::Struct(members), Some(name)) => {
            let at = position(members, name)?;
            let kernel = Kernel::new::<Value, Value>("member", move |_, of| *of.member(at));
            Ok(kernel.hint(Hint::Member(at)).call([base], members[at].1.clone()))
        }
        (Type::Struct(_), None) => {
            Err(Diagnostic::new("a struct's member is chosen by a constant name").at(key.span()))
        }
        (Type::Array(element), Some(name)) if let Type::Struct(members) = &**element => {
            let at = position(members, name)?;
            let kernel = Kernel::new::<Array, Array>("members", move |scratch, items| {
                scratch.collect(items.iter().map(|&item| *item.member(at)))
            });
            Ok(kernel.call([base], Type::array(members[at].1.clone())))
        }
        (Type::Array(element), Some(_)) if **element == Type::Any && *key.ty() == Type::String => {
            Ok(untyped(coercer, base, key))
        }
        (Type::Array(element), _) => {
            let index = match key.ty() {
                ty if ty.is_integer() => key,
                Type::Null | Type::Any | Type::Number => coercer.coerce(key, &Type::Int)?,
                other => {
                    let message = format!("an array's index must be an integer, not {other}");
                    return Err(Diagnostic::new(message).at(key.span()));
                }
            };
            let kernel = Kernel::fallible::<(Array, i64), Value>("item", |_, (items, index)| {
                // Spark keeps only the low half of a bigint.
                item(items, (index as i32).into()).ok_or_else(outside)
            });
            Ok(kernel
                .pace(Pace::Constant)
                .null_on_fault(coercer.is_legacy())
                .call([base, index], (**element).clone()))
        }
        (Type::Map(key_type, _), _) if !key_type.is_ordered() => {
            Err(Diagnostic::new(format!("keys of type {key_type} cannot be compared")))
        }
        // Spark casts a constant string to any type of key, in legacy mode too.
        (Type::Map(key_type, value_type), Some(_)) if *key.ty() == Type::String => {
            Ok(map_value(base, coercer.cast(key, key_type)?, value_type))
        }
        (Type::Map(key_type, value_type), _) => {
            Ok(map_value(base, coercer.coerce(key, key_type)?, value_type))
        }
        _ => Err(Diagnostic::new(format!("a value of type {ty} has no members or elements"))),
    }
}

/// The value under `key`, which has the type of the map's keys.
pub(super) fn map_value(map: Expr, key: Expr, value_type: &Type) -> Expr {
    let kernel = Kernel::new::<(Map, Value), Value>("map_value", |_, (entries, key)| {
        let entry = entries.iter().find(|&&(known, _)| is_equal(known, key));
        entry.map_or(Value::Null, |&(_, value)| value)
    });
    kernel.pace(Pace::Picking).call([map, key], value_type.clone())
}

fn position(members: &[(String, Type)], name: &str) -> Result<usize, Diagnostic> {
    let mut found = (0..members.len()).filter(|&at| is_same_name(&members[at].0, name));
    match (found.next(), found.next()) {
        (Some(only), None) => Ok(only),
        (Some(_), Some(_)) => Err(Diagnostic::new(format!("two members are called `{name}`"))),
        (None, _) => Err(Diagnostic::new(format!("this struct has no member `{name}`"))
            .suggest(name, members.iter().map(|(known, _)| known.as_str()))),
    }
}

#[inline]
pub(super) fn item<'a>(items: &[Value<'a>], index: i64) -> Option<Value<'a>> {
    items.get(usize::try_from(index).ok()?).copied()
}

fn outside() -> Fault {
    fault!("INVALID_ARRAY_INDEX", "the index is outside the array; `get` gives NULL instead")
}

fn untyped(coercer: &Coercer, base: Expr, key: Expr) -> Expr {
    let kernel = Kernel::fallible::<(Value, Value), Value>("extract", |scratch, (base, key)| {
        untyped_part(scratch, base, key)
    });
    let kernel = kernel.hint(Hint::UntypedPart).pace(Pace::Picking).following(key.text());
    kernel.null_on_fault(coercer.is_legacy()).call([base, key], Type::Any)
}

/// The first value that `path` leads to from one of `starts`: untyped values, each with the number
/// of parts that lead to it.
pub(crate) fn follow(
    coercer: &Coercer,
    path: DottedName,
    starts: Vec<(usize, Expr)>,
    hint: Hint,
) -> Expr {
    let (taken, starts): (Vec<_>, Vec<_>) = starts.into_iter().unzip();
    let (keys, own) = ((taken[0]..path.parts()).map(|at| path.key(at..at + 1)), path.clone());
    let kernel = Kernel::variadic::<Value>("path", move |scratch, starts| {
        first_value(
            starts.iter().zip(&taken).map(|(&it, &taken)| descend(scratch, &own, it, taken)),
        )
    });
    let kernel = kernel.accepting_nulls(0).hint(hint).pace(Pace::Picking).following(keys);
    kernel.null_on_fault(coercer.is_legacy()).call(starts, Type::Any)
}

/// Takes the remaining parts of `path` one at a time, or else several as one key with dots in it.
fn descend<'a>(
    scratch: &'a Scratch,
    path: &DottedName,
    value: Value<'a>,
    taken: usize,
) -> Result<Value<'a>, Fault> {
    let last = match value {
        _ if taken == path.parts() => return Ok(value),
        Value::Null => return Ok(value),
        Value::Map(_) => path.parts(),
        _ => taken + 1,
    };
    first_value((taken + 1..=last).map(|end| {
        let part = untyped_part(scratch, value, Value::Text(path.key(taken..end)))?;
        descend(scratch, path, part, end)
    }))
}

/// The first result that is a value, or else the first fault, or else NULL.
#[inline(always)]
fn first_value<'a>(
    results: impl Iterator<Item = Result<Value<'a>, Fault>>,
) -> Result<Value<'a>, Fault> {
    let mut otherwise = Ok(Value::Null);
    for result in results {
        match result {
            Ok(Value::Null) => {}
            Ok(value) => return Ok(value),
            Err(_) => otherwise = otherwise.and(result),
        }
    }
    otherwise
}

/// The value's own kind decides: an object has members, and an array has elements and the members
/// of those.
fn untyped_part<'a>(
    scratch: &'a Scratch,
    base: Value<'a>,
    key: Value<'_>,
) -> Result<Value<'a>, Fault> {
    let Value::Array(items) = base else { return untyped_member(base, key) };
    match (untyped_index(key), key) {
        (Err(_), Value::Text(_)) => {
            let mut members = scratch.vec(items.len());
            for &item in items {
                members.push(untyped_member(item, key)?);
            }
            Ok(Value::Array(members.into_bump_slice()))
        }
        (index, _) => item(items, index?).ok_or_else(outside),
    }
}

pub(super) fn untyped_index(key: Value<'_>) -> Result<i64, Fault> {
    let index = match key {
        Value::Text(digits) => digits.trim_ascii().parse().ok(),
        _ => key
            .as_exact()
            .map(Decimal::normalized)
            .and_then(|exact| i64::try_from(exact.units()).ok().filter(|_| exact.scale() == 0)),
    };
    index.ok_or_else(|| fault!("CAST_INVALID_INPUT", "the index is not an integer"))
}

/// A key in the very letter case wins, since JSON can hold both spellings.
pub(super) fn untyped_member<'a>(object: Value<'a>, key: Value<'_>) -> Result<Value<'a>, Fault> {
    let entries = match object {
        Value::Map(entries) => entries,
        Value::Null => return Ok(Value::Null),
        _ => return Err(fault!("INVALID_EXTRACT_BASE_FIELD_TYPE", "the value is not an object")),
    };
    if let Some(&(_, value)) = entries.iter().rfind(|&&(known, _)| is_equal(known, key)) {
        return Ok(value);
    }
    let mut digits = itoa::Buffer::new();
    let name = match key {
        Value::Text(name) => name,
        Value::Int(number) => digits.format(number),
        _ => return Ok(Value::Null),
    };
    let mut found = entries
        .iter()
        .filter(|(known, _)| matches!(known, Value::Text(known) if is_same_name(known, name)));
    match (found.next(), found.next()) {
        (only, None) => Ok(only.map_or(Value::Null, |&(_, value)| value)),
        _ => Err(fault!("AMBIGUOUS_REFERENCE_TO_FIELDS", "two members answer to this name")),
    }
}
