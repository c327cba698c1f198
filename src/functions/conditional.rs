//! Choosing one value among several.

use super::{Call, Function};
use crate::coerce::{Bound, Widening};
use crate::ir::{Comparison, Expr, Kernel};
use crate::value::{Type, Value, fault};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "if(condition, then, otherwise)",
        aliases: &[],
        about: "The second argument if the condition is true, or else the third.",
        example: ("if(1 < 2, 'yes', 'no')", "yes"),
        bind: |call| choose(call, condition(call, 0, true)?),
    },
    Function {
        signature: "when(condition, then[, ...])",
        aliases: &[],
        about: "CASE: the value after the first true condition, or else that after ELSE, or NULL.",
        example: ("CASE WHEN 1 > 2 THEN 'a' WHEN 2 > 1 THEN 'b' END", "b"),
        bind: case,
    },
    Function {
        signature: "coalesce(value[, ...])",
        aliases: &[],
        about: "The first value that is not NULL.",
        example: ("coalesce(NULL, 2, 3)", "2"),
        bind: |call| coalesce(call, call.args()?),
    },
    Function {
        signature: "nvl(value, otherwise)",
        aliases: &["ifnull"],
        about: "The value, or the second argument if it is NULL.",
        example: ("nvl(NULL, 'none')", "none"),
        bind: |call| coalesce(call, call.args()?),
    },
    Function {
        signature: "nvl2(value, then, otherwise)",
        aliases: &[],
        about: "The second argument if the value is not NULL, or else the third.",
        example: ("nvl2(NULL, 1, 2)", "2"),
        bind: |call| choose(call, call.arg(0)?.is_null().not()),
    },
    Function {
        signature: "zeroifnull(value)",
        aliases: &[],
        about: "The value, or 0 if it is NULL.",
        example: ("zeroifnull(NULL)", "0"),
        bind: |call| coalesce(call, vec![call.arg(0)?, zero()]),
    },
    Function {
        signature: "nullif(value, other)",
        aliases: &[],
        about: "NULL if the two are equal, or else the first.",
        example: ("nullif('NA', 'NA') IS NULL", "true"),
        bind: |call| null_if(call, call.arg(1)?),
    },
    Function {
        signature: "nullifzero(value)",
        aliases: &[],
        about: "NULL if the value is 0, or else the value.",
        example: ("nullifzero(2)", "2"),
        bind: |call| null_if(call, zero()),
    },
    Function {
        signature: "nanvl(number, otherwise)",
        aliases: &[],
        about: "The number, or the second argument if it is NaN.",
        example: ("nanvl(double('NaN'), 0)", "0.0"),
        bind: |call| {
            let ty = match (call.arg(0)?.ty(), call.arg(1)?.ty()) {
                (Type::Float, Type::Float | Type::Null) => Type::Float,
                _ => Type::Double,
            };
            let number = call.possible_nan(0, &ty)?;
            let nan = Expr::constant(f64::NAN, ty.clone());
            let is_nan = number.clone().compare(Comparison::Equal, nan);
            Ok(Expr::case([(is_nan, call.arg_as(1, &ty)?)], number))
        },
    },
    Function {
        signature: "greatest(a, b[, ...])",
        aliases: &[],
        about: "The greatest of the values that are not NULL.",
        example: ("greatest(1, NULL, 3)", "3"),
        bind: |call| extreme(call, Comparison::Greater),
    },
    Function {
        signature: "least(a, b[, ...])",
        aliases: &[],
        about: "The least of the values that are not NULL.",
        example: ("least('b', 'a')", "a"),
        bind: |call| extreme(call, Comparison::Less),
    },
    Function {
        signature: "assert_true(condition[, message])",
        aliases: &[],
        about: "NULL if the condition is true; otherwise it fails the row.",
        example: ("assert_true(1 < 2) IS NULL", "true"),
        bind: |call| {
            let message = call.arg_or(1, &Type::String, "the asserted condition is not true")?;
            Ok(Expr::case([(condition(call, 0, true)?, Expr::null(Type::Null))], raise(message)))
        },
    },
    Function {
        signature: "raise_error(message)",
        aliases: &[],
        about: "Fails the row with the message.",
        example: ("if(1 < 2, 'fine', raise_error('out of order'))", "fine"),
        bind: |call| Ok(raise(call.arg_as(0, &Type::String)?)),
    },
];

fn zero() -> Expr {
    Expr::constant(0, Type::Int).written(true)
}

/// A condition argument. Unlike AND and NOT, IF and CASE do not cast a string to boolean.
fn condition(call: &Call<'_>, index: usize, may_be_null: bool) -> Bound {
    match call.arg(index)?.ty() {
        Type::Boolean | Type::Any => call.arg_as(index, &Type::Boolean),
        Type::Null if may_be_null => call.arg_as(index, &Type::Boolean),
        _ => Err(call.bad_argument(index, "of type boolean")),
    }
}

/// Chooses between the second and the third argument.
fn choose(call: &Call<'_>, condition: Expr) -> Bound {
    let (choices, _) = call.unify_choices(vec![call.arg(1)?, call.arg(2)?])?;
    Ok(Expr::case([(condition, choices[0].clone())], choices[1].clone()))
}

fn case(call: &Call<'_>) -> Bound {
    let arguments = call.args()?;
    let (arms, otherwise) = arguments.as_chunks();
    let conditions = (0..arms.len()).map(|arm| condition(call, 2 * arm, false));
    let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
    let results = arms.iter().map(|[_, then]| then).chain(otherwise).cloned();
    let (results, ty) = call.unify_choices(results.collect())?;
    let otherwise = results.get(arms.len()).cloned().unwrap_or_else(|| Expr::null(ty));
    Ok(Expr::case(conditions.into_iter().zip(results), otherwise))
}

fn coalesce(call: &Call<'_>, values: Vec<Expr>) -> Bound {
    let (mut values, _) = call.unify_choices(values)?;
    Ok(values.remove(0).coalesce(values))
}

fn null_if(call: &Call<'_>, other: Expr) -> Bound {
    let value = call.arg(0)?;
    let is_equal = call.compare(value.clone(), Comparison::Equal, other)?;
    Ok(Expr::case([(is_equal, Expr::null(value.ty().clone()))], value))
}

fn raise(message: Expr) -> Expr {
    let kernel = Kernel::fallible::<Option<&str>, Value>("raise_error", |_, message| {
        Err(fault!("USER_RAISED_EXCEPTION", "{}", message.unwrap_or("NULL")))
    });
    kernel.call([message], Type::Null)
}

/// The first of the values that no other `beats`.
fn extreme(call: &Call<'_>, beats: Comparison) -> Bound {
    let values = call.args()?;
    let is_untyped = values.iter().any(|value| *value.ty() == Type::Any)
        && values.iter().all(|value| orders_as_untyped(call, value));
    let (values, _) = if is_untyped {
        call.unify_choices(values)
    } else {
        call.unify_by(values, Widening::Numbers)
    }?;
    tournament(call, &values, beats)
}

/// Picks the winner of each half and compares the two, which keeps the expression shallow however
/// many values there are.
fn tournament(call: &Call<'_>, values: &[Expr], beats: Comparison) -> Bound {
    let (earlier, later) = values.split_at(values.len() / 2);
    if earlier.is_empty() {
        return Ok(later[0].clone());
    }
    let (first, second) = (tournament(call, earlier, beats)?, tournament(call, later, beats)?);
    let second_wins = call.compare(second.clone(), beats, first.clone())?;
    Ok(Expr::case([(Expr::or([first.clone().is_null(), second_wins]), second)], first))
}

/// Whether `value` lets each row's data decide how the arguments are ordered, as an untyped value
/// does.
fn orders_as_untyped(call: &Call<'_>, value: &Expr) -> bool {
    matches!(value.ty(), Type::Any | Type::Null)
        || value.text().is_some_and(|literal| !call.is_text_against(literal, true))
}
