//! Joining and reversing, of arrays, text and binary alike.

use super::{elements, within_limits};
use crate::coerce::{Bound, Coercer};
use crate::functions::{Call, Function};
use crate::ir::{Array, Expr, Kernel, Node};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value, recurse};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "concat([part, ...])",
        aliases: &[],
        about: "Joins texts, binaries or arrays, as `||` does. NULL if any part is.",
        example: ("concat('row', 's', 1)", "rows1"),
        bind: concat,
    },
    Function {
        signature: "reverse(sequence)",
        aliases: &[],
        about: "The text, binary or array backwards.",
        example: ("reverse('abc')", "cba"),
        bind: reverse,
    },
    Function {
        signature: "flatten(arrays)",
        aliases: &[],
        about: "Joins the arrays in an array. NULL if any of them is.",
        example: ("flatten(array(array(1), array(2, 3)))", "[1, 2, 3]"),
        bind: |call| {
            let (arrays, inner) = match call.array(0)? {
                (arrays, inner @ Type::Array(_)) => (arrays, inner),
                (arrays, Type::Any) => (arrays, Type::array(Type::Any)),
                _ => return Err(call.bad_argument(0, "an array of arrays")),
            };
            let arrays = call.cast(arrays, &Type::array(inner.clone()))?;
            let kernel = Kernel::fallible::<Array, Value>("flatten", join_arrays);
            Ok(kernel.failing_only_on_limits().call([arrays], inner))
        },
    },
    Function {
        signature: "array_join(array, separator[, null_text])",
        aliases: &[],
        about: "The elements as one text. A NULL element is left out, unless `null_text` stands for it.",
        example: ("array_join(array('a', NULL, 'b'), '-')", "a-b"),
        bind: array_join,
    },
];

/// Rebinds a `concat` or `reverse` of untyped values as a call on arrays. Those functions read
/// untyped values as text, unless their result is used as an array.
pub(super) fn as_untyped_array(coercer: &Coercer, text: &Expr) -> Option<Expr> {
    let (Node::Call(kernel, parts), Type::String) = (text.node(), text.ty()) else { return None };
    let on_arrays = match kernel.name() {
        "concat" => concat_arrays(),
        "reverse" => reverse_array(),
        _ => return None,
    };
    let ty = Type::array(Type::Any);
    let arrays = parts.iter().map(|part| match part.node() {
        Node::Call(_, operands)
            if let [untyped] = &operands[..]
                && *untyped.ty() == Type::Any =>
        {
            coercer.cast(untyped.clone(), &ty).ok()
        }
        _ => recurse(|| as_untyped_array(coercer, part)),
    });
    Some(on_arrays.call(arrays.collect::<Option<Vec<_>>>()?, ty).at(text.place()))
}

fn concat(call: &Call<'_>) -> Bound {
    let parts = call.args()?;
    if parts.iter().any(|part| matches!(part.ty(), Type::Array(_))) {
        let arrays = (0..call.len()).map(|index| Ok(call.array(index)?.0));
        let (arrays, ty) = call.unify(arrays.collect::<Result<_, Diagnostic>>()?)?;
        return Ok(concat_arrays().call(arrays, ty));
    }
    let is_binary = !parts.is_empty() && parts.iter().all(|part| *part.ty() == Type::Binary);
    let (kernel, ty) = if is_binary {
        (Kernel::variadic::<Option<&[u8]>>("concat", join_binaries), Type::Binary)
    } else {
        (Kernel::variadic::<Option<&str>>("concat", join_texts), Type::String)
    };
    let parts = (0..call.len()).map(|index| call.arg_as(index, &ty));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    // Spark evaluates every part, even after a NULL.
    let kernel = kernel.accepting_nulls(0);
    Ok(kernel.failing_only_on_limits().call(parts, ty))
}

fn concat_arrays() -> Kernel {
    Kernel::variadic::<Value>("concat", |scratch, arrays| match join_arrays(scratch, arrays)? {
        Value::Null => Ok(Value::Null),
        joined => within_limits(scratch, joined),
    })
    .failing_only_on_limits()
}

/// The parts' lengths added up, or `None` if one of them is NULL.
#[inline]
fn total_length(parts: &[Value<'_>]) -> Option<usize> {
    parts.iter().try_fold(0, |total, part| match part {
        Value::Text(text) => Some(total + text.len()),
        Value::Binary(bytes) => Some(total + bytes.len()),
        Value::Array(items) => Some(total + items.len()),
        _ => None,
    })
}

#[inline]
fn join_texts<'a>(scratch: &'a Scratch, parts: &[Value<'a>]) -> Result<Option<&'a str>, Fault> {
    let Some(length) = total_length(parts) else { return Ok(None) };
    scratch.reserve::<u8>(length)?;
    let mut joined = scratch.string(length);
    for part in parts {
        if let Value::Text(text) = part {
            joined.push_str(text);
        }
    }
    Ok(Some(joined.into_bump_str()))
}

fn join_binaries<'a>(scratch: &'a Scratch, parts: &[Value<'a>]) -> Result<Option<&'a [u8]>, Fault> {
    let Some(length) = total_length(parts) else { return Ok(None) };
    scratch.reserve::<u8>(length)?;
    let mut joined = scratch.vec(length);
    for part in parts {
        if let Value::Binary(bytes) = part {
            joined.extend_from_slice_copy(bytes);
        }
    }
    Ok(Some(joined.into_bump_slice()))
}

fn join_arrays<'a>(scratch: &'a Scratch, parts: &[Value<'a>]) -> Result<Value<'a>, Fault> {
    let Some(length) = total_length(parts) else { return Ok(Value::Null) };
    scratch.reserve::<Value>(length)?;
    let mut joined = scratch.vec(length);
    for items in parts.iter().filter_map(|&part| elements(part)) {
        joined.extend_from_slice_copy(items);
    }
    Ok(Value::Array(joined.into_bump_slice()))
}

fn reverse(call: &Call<'_>) -> Bound {
    let (kernel, ty) = match call.arg(0)?.ty().clone() {
        ty @ Type::Array(_) => (reverse_array(), ty),
        Type::Binary => (Kernel::new::<&[u8], &[u8]>("reverse", reversed), Type::Binary),
        _ => (Kernel::new::<&str, &str>("reverse", reversed_text), Type::String),
    };
    call.apply(std::slice::from_ref(&ty), ty.clone(), kernel)
}

fn reverse_array() -> Kernel {
    Kernel::new::<Array, Array>("reverse", |scratch, items| reversed(scratch, items))
}

#[inline]
fn reversed<'a, T: Copy>(scratch: &'a Scratch, items: &[T]) -> &'a [T] {
    let copy = scratch.arena().alloc_slice_copy(items);
    copy.reverse();
    copy
}

#[inline]
fn reversed_text<'a>(scratch: &'a Scratch, text: &str) -> &'a str {
    if text.is_ascii() {
        return str::from_utf8(reversed(scratch, text.as_bytes())).unwrap_or_default();
    }
    let mut backwards = scratch.string(text.len());
    backwards.extend(text.chars().rev());
    backwards.into_bump_str()
}

fn array_join(call: &Call<'_>) -> Bound {
    let texts = call.coerce(call.array_or_null(0)?.0, &Type::array(Type::String));
    let mut arguments = vec![texts.map_err(|_| call.bad_argument(0, "an array of texts"))?];
    for index in 1..call.len() {
        if !matches!(call.arg(index)?.ty(), Type::String | Type::Null | Type::Any) {
            return Err(call.bad_argument(index, "a string"));
        }
        arguments.push(call.arg_as(index, &Type::String)?);
    }
    let kernel = Kernel::variadic::<&str>(call.name, |scratch, arguments| {
        let (items, separator, null_text) = match *arguments {
            [Value::Array(items), Value::Text(separator), Value::Text(null_text)] => {
                (items, separator, Some(null_text))
            }
            [Value::Array(items), Value::Text(separator)] => (items, separator, None),
            _ => return Ok(""),
        };
        let texts = items.iter().filter_map(|item| match item {
            Value::Text(text) => Some(*text),
            _ => null_text,
        });
        let length = texts.clone().map(|text| text.len() + separator.len()).sum();
        scratch.reserve::<u8>(length)?;
        let mut joined = scratch.string(length);
        for (at, text) in texts.enumerate() {
            joined.push_str(if at == 0 { "" } else { separator });
            joined.push_str(text);
        }
        Ok(joined.into_bump_str())
    });
    Ok(kernel.failing_only_on_limits().call(arguments, Type::String))
}
