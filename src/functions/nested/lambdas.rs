//! The functions that call a lambda for each element or entry.

use super::maps::{MapBuilder, map_type};
use super::value_set::ValueSet;
use super::{elements, entries, within_limits};
use crate::coerce::{Bound, Widening, may_give_null, same_shape};
use crate::functions::{Call, Function};
use crate::ir::{Expr, HigherOrder, Lambda, Lambdas};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "exists(array, predicate)",
        aliases: &[],
        about: "Whether the lambda is true for any element.",
        example: ("exists(array(1, 2), x -> x > 1)", "true"),
        bind: |call| quantify(call, true),
    },
    Function {
        signature: "forall(array, predicate)",
        aliases: &[],
        about: "Whether the lambda is true for every element.",
        example: ("forall(array(1, 2), x -> x > 1)", "false"),
        bind: |call| quantify(call, false),
    },
    Function {
        signature: "filter(array, predicate)",
        aliases: &[],
        about: "The elements for which the lambda is true. Its second parameter is the index, from 0.",
        example: ("filter(array(1, 2, 3), x -> x % 2 = 1)", "[1, 3]"),
        bind: filter,
    },
    Function {
        signature: "transform(array, function)",
        aliases: &[],
        about: "The lambda's value for each element. Its second parameter is the index, from 0.",
        example: ("transform(array(5, 5), (x, i) -> x + i)", "[5, 6]"),
        bind: transform,
    },
    Function {
        signature: "aggregate(array, start, merge[, finish])",
        aliases: &["reduce"],
        about: "Merges each element into a state that begins as `start` and keeps its type.",
        example: ("aggregate(array(1, 2, 3), 0, (sum, x) -> sum + x)", "6"),
        bind: aggregate,
    },
    Function {
        signature: "zip_with(first, second, function)",
        aliases: &[],
        about: "The lambda's value for the elements at each position. NULLs pad the shorter array.",
        example: ("zip_with(array(1, 2), array(3, 4), (a, b) -> a * b)", "[3, 8]"),
        bind: zip_with,
    },
    Function {
        signature: "map_filter(map, predicate)",
        aliases: &[],
        about: "The entries for whose key and value the lambda is true.",
        example: ("map_filter(map('a', 1, 'b', 2), (k, v) -> v > 1)", "{b -> 2}"),
        bind: map_filter,
    },
    Function {
        signature: "transform_keys(map, function)",
        aliases: &[],
        about: "The map with the lambda's value for each key and value as the new key.",
        example: ("transform_keys(map('a', 1), (k, v) -> upper(k))", "{A -> 1}"),
        bind: transform_keys,
    },
    Function {
        signature: "transform_values(map, function)",
        aliases: &[],
        about: "The map with the lambda's value for each key and value as the new value.",
        example: ("transform_values(map('a', 1), (k, v) -> v + 1)", "{a -> 2}"),
        bind: transform_values,
    },
    Function {
        signature: "map_zip_with(first, second, function)",
        aliases: &[],
        about: "For each key of either map, the lambda's value for that key and its two values.",
        example: ("map_zip_with(map('a', 1), map('a', 2), (k, x, y) -> x + y)", "{a -> 3}"),
        bind: map_zip_with,
    },
];

/// The lambda at `index`, which must name all of `parameters`.
pub(super) fn taking_all(
    call: &Call<'_>,
    index: usize,
    parameters: &[Type],
) -> Result<Lambda, Diagnostic> {
    let lambda = call.lambda(index, parameters)?;
    if (1..parameters.len()).contains(&lambda.parameters.len()) {
        return Err(
            call.bad_argument(index, &format!("a lambda of {} parameters", parameters.len()))
        );
    }
    Ok(lambda)
}

pub(super) fn wrong_result(call: &Call<'_>, lambda: &Lambda, expected: &Type) -> Diagnostic {
    let (name, found) = (call.name, lambda.body.ty());
    Diagnostic::new(format!("the lambda of `{name}` must give {expected}, but gives {found}"))
        .at(lambda.body.span())
}

/// Checks that a lambda gives `ty`. As in Spark, a typed result is not converted unless it is a
/// bare NULL.
fn giving(call: &Call<'_>, lambda: Lambda, ty: &Type) -> Result<Lambda, Diagnostic> {
    let found = lambda.body.ty();
    if same_shape(found, ty) {
        return Ok(lambda);
    }
    if *found != Type::Null && !is_untyped(found) && !is_untyped(ty) {
        return Err(wrong_result(call, &lambda, ty));
    }
    Ok(Lambda { body: call.coerce(lambda.body, ty)?, ..lambda })
}

fn is_untyped(ty: &Type) -> bool {
    ty.contains(|ty| matches!(ty, Type::Any | Type::Number))
}

/// Guards `second` so that, as in Spark, it is not evaluated where `first` is NULL.
fn unless_null(first: &Expr, second: Expr) -> Expr {
    if !second.has_effect() {
        return second;
    }
    Expr::case([(first.clone().is_null(), Expr::null(second.ty().clone()))], second)
}

/// A function whose first argument is an array, and which gives NULL where that is NULL.
fn over_array(
    call: &Call<'_>,
    body: impl for<'a> Fn(
        &'a Scratch,
        &'a [Value<'a>],
        &mut dyn Lambdas<'a>,
    ) -> Result<Value<'a>, Fault>
    + Send
    + Sync
    + 'static,
) -> HigherOrder {
    HigherOrder::new(call.name, move |scratch, arguments, lambdas| {
        elements(arguments[0]).map_or(Ok(Value::Null), |items| body(scratch, items, lambdas))
    })
}

fn quantify(call: &Call<'_>, decisive: bool) -> Bound {
    let (array, element) = call.array(0)?;
    let predicate = giving(call, call.lambda(1, &[element])?, &Type::Boolean)?;
    let function = over_array(call, move |_, items, lambdas| {
        let mut answer = Value::Bool(!decisive);
        for &item in items {
            match lambdas.call(0, &[item])? {
                Value::Bool(found) if found == decisive => return Ok(Value::Bool(decisive)),
                Value::Null => answer = Value::Null,
                _ => {}
            }
        }
        Ok(answer)
    });
    let decisive = predicate.is_self_contained().then_some(decisive);
    Ok(HigherOrder { decisive, ..function }.call([array], [predicate], Type::Boolean))
}

fn filter(call: &Call<'_>) -> Bound {
    let (array, element) = call.array(0)?;
    let predicate = giving(call, call.lambda(1, &[element.clone(), Type::Int])?, &Type::Boolean)?;
    let function = over_array(call, |scratch, items, lambdas| {
        let mut kept = scratch.vec(items.len());
        for (index, &item) in (0..).zip(items) {
            if let Value::Bool(true) = lambdas.call(0, &[item, Value::Int(index)])? {
                kept.push(item);
            }
        }
        Ok(Value::Array(kept.into_bump_slice()))
    });
    Ok(function.call([array], [predicate], Type::array(element)))
}

/// The lambda's values for `length` pairs of arguments.
fn array_of_results<'a>(
    scratch: &'a Scratch,
    length: usize,
    lambdas: &mut dyn Lambdas<'a>,
    arguments: impl Fn(usize) -> [Value<'a>; 2],
) -> Result<Value<'a>, Fault> {
    let mut results = scratch.vec(length);
    for at in 0..length {
        results.push(lambdas.call(0, &arguments(at))?);
    }
    within_limits(scratch, Value::Array(results.into_bump_slice()))
}

fn transform(call: &Call<'_>) -> Bound {
    let (array, element) = call.array(0)?;
    let lambda = call.lambda(1, &[element, Type::Int])?;
    let ty = Type::array(lambda.body.ty().clone());
    let function = over_array(call, |scratch, items, lambdas| {
        array_of_results(scratch, items.len(), lambdas, |at| [items[at], Value::Int(at as i64)])
    });
    Ok(function.call([array], [lambda], ty))
}

fn aggregate(call: &Call<'_>) -> Bound {
    let ((array, element), mut start) = (call.array(0)?, call.arg(1)?);
    // A sum of untyped numbers is an untyped number, whatever the type of the zero that it starts
    // from.
    if is_untyped(&element) && (start.ty().as_decimal().is_some()) {
        start = call.cast(start, &Type::Number)?;
    }
    let mut ty = start.ty().clone();
    let mut steps = vec![giving(call, taking_all(call, 2, &[ty.clone(), element])?, &ty)?];
    let has_finish = call.len() > 3;
    if has_finish {
        steps.push(call.lambda(3, &[ty])?);
        ty = steps[1].body.ty().clone();
    }
    let function = HigherOrder::new(call.name, move |_, arguments, lambdas| {
        let Some(items) = elements(arguments[0]) else { return Ok(Value::Null) };
        let state =
            items.iter().try_fold(arguments[1], |state, &item| lambdas.call(0, &[state, item]))?;
        if has_finish { lambdas.call(1, &[state]) } else { Ok(state) }
    });
    let start = unless_null(&array, start);
    Ok(function.call([array, start], steps, ty))
}

fn zip_with(call: &Call<'_>) -> Bound {
    let ((first, a), (second, b)) = (call.array(0)?, call.array(1)?);
    let lambda = taking_all(call, 2, &[a, b])?;
    let ty = Type::array(lambda.body.ty().clone());
    let function = HigherOrder::new(call.name, |scratch, arguments, lambdas| {
        let Some((a, b)) = elements(arguments[0]).zip(elements(arguments[1])) else {
            return Ok(Value::Null);
        };
        let pair = |at| [a, b].map(|items| items.get(at).copied().unwrap_or_default());
        array_of_results(scratch, a.len().max(b.len()), lambdas, pair)
    });
    let second = unless_null(&first, second);
    Ok(function.call([first, second], [lambda], ty))
}

/// A function that calls its lambda for each entry of a map, and makes the entry that `rebuild`
/// gives for the key, the value and the lambda's result.
fn over_map(
    call: &Call<'_>,
    rebuild: for<'a> fn(Value<'a>, Value<'a>, Value<'a>) -> Option<(Value<'a>, Value<'a>)>,
) -> HigherOrder {
    HigherOrder::new(call.name, move |scratch, arguments, lambdas| {
        let Some(entries) = entries(arguments[0]) else { return Ok(Value::Null) };
        let mut rebuilt = scratch.vec(entries.len());
        for &(key, value) in entries {
            rebuilt.extend(rebuild(key, value, lambdas.call(0, &[key, value])?));
        }
        within_limits(scratch, Value::Map(rebuilt.into_bump_slice()))
    })
}

fn map_filter(call: &Call<'_>) -> Bound {
    let (map, key, value) = call.map(0)?;
    let predicate = giving(call, taking_all(call, 1, &[key, value])?, &Type::Boolean)?;
    let ty = map.ty().clone();
    let function =
        over_map(call, |key, value, keep| (keep == Value::Bool(true)).then_some((key, value)));
    Ok(function.call([map], [predicate], ty))
}

fn transform_values(call: &Call<'_>) -> Bound {
    let (map, key, value) = call.map(0)?;
    let lambda = taking_all(call, 1, &[key.clone(), value])?;
    let ty = Type::map(key, lambda.body.ty().clone());
    Ok(over_map(call, |key, _, value| Some((key, value))).call([map], [lambda], ty))
}

fn transform_keys(call: &Call<'_>) -> Bound {
    let (map, key, value) = call.map(0)?;
    let lambda = taking_all(call, 1, &[key, value.clone()])?;
    let ty = map_type(lambda.body.ty().clone(), value)?;
    let function = HigherOrder::new(call.name, |scratch, arguments, lambdas| {
        let Some(entries) = entries(arguments[0]) else { return Ok(Value::Null) };
        // Spark computes every key before it checks any.
        let mut keys = scratch.vec(entries.len());
        for &(key, value) in entries {
            keys.push(lambdas.call(0, &[key, value])?);
        }
        let mut map = MapBuilder::new(scratch, entries.len())?;
        keys.iter().zip(entries).try_for_each(|(&key, &(_, value))| map.put(key, value))?;
        map.finish()
    });
    Ok(function.call([map], [lambda], ty))
}

fn map_zip_with(call: &Call<'_>) -> Bound {
    let ((first, first_key, a), (second, second_key, b)) = (call.map(0)?, call.map(1)?);
    let key = call
        .widen(&first_key, &second_key, Widening::Strings)
        .filter(|key| !may_give_null(&first_key, key) && !may_give_null(&second_key, key))
        .ok_or_else(|| call.bad_argument(1, &format!("a map whose keys fit {first_key}")))?;
    call.require_order(&key)?;
    let first = call.cast(first, &Type::map(key.clone(), a.clone()))?;
    let second = unless_null(&first, call.cast(second, &Type::map(key.clone(), b.clone()))?);
    let lambda = taking_all(call, 2, &[key.clone(), a, b])?;
    let ty = Type::map(key, lambda.body.ty().clone());
    let function = HigherOrder::new(call.name, |scratch, arguments, lambdas| {
        let Some((first, second)) = entries(arguments[0]).zip(entries(arguments[1])) else {
            return Ok(Value::Null);
        };
        let mut keys = ValueSet::new(scratch, first.len() + second.len());
        let mut rows = scratch.vec(first.len() + second.len());
        for (column, entries) in [(1, first), (2, second)] {
            for &(key, value) in entries {
                let row = keys.position(key).unwrap_or(rows.len());
                if keys.insert(key) {
                    rows.push([key, Value::Null, Value::Null]);
                }
                rows[row][column] = value;
            }
        }
        let mut map = MapBuilder::new(scratch, rows.len())?;
        rows.iter().try_for_each(|row| map.put(row[0], lambdas.call(0, row)?))?;
        map.finish()
    });
    Ok(function.call([first, second], [lambda], ty))
}
