//! Making and reshaping arrays.

use std::iter::repeat_n;

use super::search::index_of_zero;
use super::{elements, within_limits};
use crate::coerce::{Bound, Widening};
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Kernel};
use crate::value::{Fault, Scratch, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "array([element, ...])",
        aliases: &[],
        about: "An array of the elements, in the type that holds them all.",
        example: ("array(1, 2.5)", "[1.0, 2.5]"),
        bind: |call| {
            let (items, element) = call.unify(call.args()?)?;
            let kernel = Kernel::variadic::<Value>("array", |scratch, items| {
                within_limits(scratch, Value::Array(scratch.slice(items)))
            });
            Ok(kernel.accepting_nulls(0).failing_only_on_limits().call(items, Type::array(element)))
        },
    },
    Function {
        signature: "array_repeat(element, count)",
        aliases: &[],
        about: "An array that holds the element `count` times.",
        example: ("array_repeat('a', 2)", "[a, a]"),
        bind: array_repeat,
    },
    Function {
        signature: "array_append(array, element)",
        aliases: &[],
        about: "The array with the element at its end.",
        example: ("array_append(array(1, 2), 3)", "[1, 2, 3]"),
        bind: |call| insert_at(call, Expr::constant(-1, Type::Int), 1),
    },
    Function {
        signature: "array_prepend(array, element)",
        aliases: &[],
        about: "The array with the element at its start.",
        example: ("array_prepend(array(1, 2), 0)", "[0, 1, 2]"),
        bind: |call| insert_at(call, Expr::constant(1, Type::Int), 1),
    },
    Function {
        signature: "array_insert(array, index, element)",
        aliases: &[],
        about: "The array with the element at an index from 1, or from the end if negative. NULLs fill a gap.",
        example: ("array_insert(array(1, 2), 4, 9)", "[1, 2, null, 9]"),
        bind: |call| insert_at(call, call.small_integer(1)?, 2),
    },
    Function {
        signature: "array_compact(array)",
        aliases: &[],
        about: "The array without its NULLs.",
        example: ("array_compact(array(1, NULL, 2))", "[1, 2]"),
        bind: |call| {
            let (array, element) = call.array_or_null(0)?;
            let kernel = Kernel::new::<Array, Array>(call.name, |scratch, items| {
                scratch.collect(items.iter().copied().filter(|item| !item.is_null()))
            });
            Ok(kernel.call([array], Type::array(element)))
        },
    },
    Function {
        signature: "slice(array, start, length)",
        aliases: &[],
        about: "Up to `length` elements from `start`, which counts from 1, or from the end if negative.",
        example: ("slice(array(1, 2, 3, 4), 2, 2)", "[2, 3]"),
        bind: |call| {
            let (array, element) = call.array_or_null(0)?;
            let arguments = [array, call.arg_as(1, &Type::Int)?, call.arg_as(2, &Type::Int)?];
            let kernel = Kernel::fallible::<(Array, i64, i64), Array>(
                "slice",
                |_, (items, start, length)| slice(items, start, length),
            );
            Ok(kernel.call(arguments, Type::array(element)))
        },
    },
    Function {
        signature: "arrays_zip([array, ...])",
        aliases: &[],
        about: "An array of structs, each with the elements at one position. NULLs pad a shorter array.",
        example: ("arrays_zip(array(1, 2), array('a'))", "[{1, a}, {2, null}]"),
        bind: arrays_zip,
    },
];

fn array_repeat(call: &Call<'_>) -> Bound {
    let count = match call.arg(1)?.ty() {
        Type::Int | Type::Null | Type::Any | Type::Number => call.arg_as(1, &Type::Int)?,
        _ => return Err(call.bad_argument(1, "an int")),
    };
    let element = call.arg(0)?;
    let ty = Type::array(element.ty().clone());
    let kernel =
        Kernel::fallible::<(i64, Option<Value>), Value>(call.name, |scratch, (count, element)| {
            let count = usize::try_from(count).unwrap_or(0);
            scratch.reserve_elements(count)?;
            let items = scratch.collect(repeat_n(element.unwrap_or_default(), count));
            within_limits(scratch, Value::Array(items))
        });
    Ok(kernel.call([count, element], ty))
}

/// Inserts the argument at position `element` into the first.
fn insert_at(call: &Call<'_>, index: Expr, element: usize) -> Bound {
    let (array, element, ty) = call.array_and_element(element, Widening::Tightest)?;
    let kernel = Kernel::fallible::<(Array, i64, Option<Value>), Value>(
        call.name,
        |scratch, (items, index, element)| {
            let items = insert(scratch, items, index, element.unwrap_or_default())?;
            within_limits(scratch, Value::Array(items))
        },
    );
    let is_at_an_end = matches!(index.value(), Some(Value::Int(1 | -1)));
    let kernel = if is_at_an_end { kernel.failing_only_on_limits() } else { kernel };
    Ok(kernel.call([array, index, element], Type::array(ty)))
}

fn insert<'a>(
    scratch: &'a Scratch,
    items: &[Value<'a>],
    index: i64,
    element: Value<'a>,
) -> Result<&'a [Value<'a>], Fault> {
    let skipped = (index.unsigned_abs() as usize).checked_sub(1).ok_or_else(index_of_zero)?;
    let (gap, passed) = (skipped.saturating_sub(items.len()), skipped.min(items.len()));
    scratch.reserve_elements(items.len() + gap + 1)?;
    let (before, after) = items.split_at(if index > 0 { passed } else { items.len() - passed });
    let (gap_before, gap_after) = if index > 0 { (gap, 0) } else { (0, gap) };
    let middle = repeat_n(Value::Null, gap_before).chain([element]);
    let middle = middle.chain(repeat_n(Value::Null, gap_after));
    Ok(scratch.collect(before.iter().copied().chain(middle).chain(after.iter().copied())))
}

fn slice<'a>(items: &'a [Value<'a>], start: i64, length: i64) -> Result<&'a [Value<'a>], Fault> {
    let first = match start {
        0 => return Err(fault!("INVALID_PARAMETER_VALUE", "a slice starts at 1, not at 0")),
        1.. => start - 1,
        _ => start + items.len() as i64,
    };
    let length = usize::try_from(length)
        .map_err(|_| fault!("INVALID_PARAMETER_VALUE", "a slice's length cannot be negative"))?;
    let rest = usize::try_from(first).ok().and_then(|first| items.get(first..)).unwrap_or_default();
    Ok(&rest[..length.min(rest.len())])
}

/// Binds `arrays_zip`. The members are named by their positions, until the checker gives them
/// better names.
fn arrays_zip(call: &Call<'_>) -> Bound {
    let (mut arrays, mut members) = (Vec::new(), Vec::new());
    for index in 0..call.len() {
        let (array, element) = call.array_or_null(index)?;
        arrays.push(array);
        members.push((index.to_string(), element));
    }
    let kernel = Kernel::variadic::<Value>(call.name, |scratch, arrays| {
        if arrays.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        let lists = || arrays.iter().filter_map(|&array| elements(array));
        let length = lists().map(<[_]>::len).max().unwrap_or(0);
        scratch.reserve::<Value>(length.saturating_mul(arrays.len() + 1))?;
        let row =
            |at| scratch.collect(lists().map(|list| list.get(at).copied().unwrap_or_default()));
        within_limits(
            scratch,
            Value::Array(scratch.collect((0..length).map(row).map(Value::Struct))),
        )
    });
    let ty = Type::array(Type::Struct(members.into()));
    Ok(kernel.accepting_nulls(0).failing_only_on_limits().call(arrays, ty))
}
