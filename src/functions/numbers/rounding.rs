//! Rounding, to whole numbers, to places and to buckets.

use super::super::{Call, Function};
use super::{numeric_argument, overflow, unary};
use crate::coerce::{Bound, out_of_range, wrap};
use crate::ir::{Expr, Hint, Kernel};
use crate::value::decimal::{self, MAX_PRECISION, Rounding, power_of_ten};
use crate::value::number::{Numeral, nearest_float};
use crate::value::{Decimal, Type, Value};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "round(number[, places])",
        aliases: &[],
        about: "The nearest number with so many places, a half going away from zero.",
        example: ("round(2.345, 2)", "2.35"),
        bind: |call| nearest(call, Rounding::HalfUp),
    },
    Function {
        signature: "bround(number[, places])",
        aliases: &[],
        about: "The nearest number with so many places, a half going to the even digit.",
        example: ("bround(2.5)", "2"),
        bind: |call| nearest(call, Rounding::HalfEven),
    },
    Function {
        signature: "rint(number)",
        aliases: &[],
        about: "The nearest whole number as a double, a half going to the even one.",
        example: ("rint(2.5)", "2.0"),
        bind: |call| unary(call, f64::round_ties_even),
    },
    Function {
        signature: "floor(number[, places])",
        aliases: &[],
        about: "The number rounded down, to a whole number or to so many places.",
        example: ("floor(-1.5)", "-2"),
        bind: |call| directed(call, Rounding::Floor),
    },
    Function {
        signature: "ceil(number[, places])",
        aliases: &["ceiling"],
        about: "The number rounded up, to a whole number or to so many places.",
        example: ("ceil(1.21, 1)", "1.3"),
        bind: |call| directed(call, Rounding::Ceiling),
    },
    Function {
        signature: "width_bucket(value, from, to, buckets)",
        aliases: &[],
        about: "Which of so many equal buckets holds the value: 0 before them, and one more after.",
        example: ("width_bucket(5, 0, 10, 5)", "3"),
        bind: width_bucket,
    },
];

fn nearest(call: &Call<'_>, rounding: Rounding) -> Bound {
    let number = numeric_argument(call, 0)?;
    match call.arg_or(1, &Type::Int, 0)?.value() {
        Some(Value::Int(places)) => Ok(to_places(call, number, places, rounding)),
        Some(_) => Ok(Expr::null(to_places(call, number, 0, rounding).ty().clone())),
        None => Err(call.bad_argument(1, "a constant")),
    }
}

fn directed(call: &Call<'_>, rounding: Rounding) -> Bound {
    let number = call.arg(0)?;
    if call.len() == 1 {
        return match number.ty() {
            Type::Decimal(_, 0) => Ok(number),
            ty if ty.is_integer() => call.cast(number, &Type::BigInt),
            Type::Decimal(..) | Type::Any | Type::Number => {
                Ok(to_places(call, numeric_argument(call, 0)?, 0, rounding))
            }
            _ => call.apply(&[Type::Double], Type::BigInt, to_bigint(call, rounding)),
        };
    }
    let ty = match number.ty() {
        Type::Any | Type::Number => Type::Number,
        ty => ty.nearest_decimal(),
    };
    let places = call.arg(1)?;
    match (places.ty(), call.arg_as(1, &Type::Int)?.value()) {
        (Type::Int | Type::Any, Some(Value::Int(places))) => {
            Ok(to_places(call, call.arg_as(0, &ty)?, places, rounding))
        }
        _ => Err(call.bad_argument(1, "a constant int")),
    }
}

fn to_bigint(call: &Call<'_>, rounding: Rounding) -> Kernel {
    let saturates = call.is_legacy();
    let kernel = Kernel::fallible::<f64, i64>(call.name, move |_, number| {
        if !saturates && (number < i64::MIN as f64 || number >= i64::MAX as f64) {
            return Err(overflow());
        }
        // `f64::floor` is a library call on processors that the compiler may not assume.
        let whole = number as i64;
        Ok(match rounding {
            Rounding::Floor => whole.saturating_sub((number < whole as f64).into()),
            _ => whole.saturating_add((number > whole as f64).into()),
        })
    });
    if saturates { kernel.failing_only_on_limits() } else { kernel }
}

fn to_places(call: &Call<'_>, number: Expr, places: i64, rounding: Rounding) -> Expr {
    let (name, ty) = (call.name, number.ty().clone());
    let kernel = match ty {
        Type::Decimal(precision, scale) => {
            return decimal_to_places(name, number, (precision, scale), places, rounding);
        }
        Type::Double => {
            Kernel::new::<f64, f64>(name, move |_, n| round_double(n, places, rounding))
                .hint(Hint::Monotone)
        }
        Type::Float => Kernel::new::<f64, f64>(name, move |_, number| {
            f64::from(round_double(number, places, rounding) as f32)
        }),
        Type::Number => Kernel::new::<Value, Value>(name, move |_, number| {
            let exact = number.as_exact().and_then(|exact| round_exact(exact, places, rounding));
            let inexact = || number.as_float().map(|n| round_double(n, places, rounding)).into();
            exact.map_or_else(inexact, Decimal::into_number)
        }),
        _ if places >= 0 => return number,
        _ => {
            let (bits, wraps) = (ty.integer_bits().unwrap_or(64), call.is_legacy());
            Kernel::fallible::<i64, i64>(name, move |_, number| {
                let exact = round_exact(number.into(), places, rounding).map_or(0, Decimal::units);
                let wrapped = wrap(exact as i64, bits);
                if wraps || i128::from(wrapped) == exact { Ok(wrapped) } else { Err(overflow()) }
            })
        }
    };
    kernel.call([number], ty)
}

fn decimal_to_places(
    name: &'static str,
    number: Expr,
    (precision, scale): (u8, u8),
    places: i64,
    rounding: Rounding,
) -> Expr {
    let kept = places.clamp(0, scale.into()) as u8;
    let digits = (i64::from(precision - scale) + 1).max(1 - places) + i64::from(kept);
    let ty = Type::Decimal(digits.min(MAX_PRECISION.into()) as u8, kept);
    let kernel = match places {
        0.. if kept == scale => return number.retyped(ty),
        0.. => {
            let step = power_of_ten(scale - kept);
            Kernel::new::<i128, i128>(name, move |_, units| rounding.divide(units, step))
                .hint(Hint::Monotone)
        }
        _ => Kernel::fallible::<i128, i128>(name, move |_, units| {
            let rounded = round_exact(Decimal::of_type(units, scale), places, rounding);
            rounded.map(Decimal::units).ok_or_else(out_of_range)
        }),
    };
    kernel.call([number], ty)
}

/// How many times 10<sup>digits</sup> is in `units`, rounded.
fn drop_digits(units: i128, digits: i64, rounding: Rounding) -> i128 {
    match u8::try_from(digits) {
        Ok(digits @ ..=MAX_PRECISION) => rounding.divide(units, power_of_ten(digits)),
        // All that is left is a fraction below a half.
        _ => rounding.divide(units.signum(), 10),
    }
}

/// The rounded number, or `None` if it has more than 38 digits.
fn round_exact(number: Decimal, places: i64, rounding: Rounding) -> Option<Decimal> {
    let dropped = i64::from(number.scale()) - places;
    if dropped <= 0 {
        return Some(number);
    }
    match (drop_digits(number.units(), dropped, rounding), u8::try_from(-places)) {
        (units, _) if places >= 0 => Decimal::new(units, places as u8),
        (0, _) => Some(0.into()),
        (steps, Ok(zeros @ ..=MAX_PRECISION)) => {
            Decimal::new(decimal::multiply(steps, power_of_ten(zeros))?, 0)
        }
        _ => None,
    }
}

/// Rounds the digits that a double prints as, so that 1.005 goes up although it is stored below.
#[inline]
fn round_double(number: f64, places: i64, rounding: Rounding) -> f64 {
    // Digits have no negative zero, and adding zero removes it.
    match rounding.short_units(number, places) {
        Some((units, one)) => units / one + 0.0,
        None => round_digits(number, places, rounding).unwrap_or(number + 0.0),
    }
}

/// Rounds the printed digits; `None` where there is nothing to round.
fn round_digits(number: f64, places: i64, rounding: Rounding) -> Option<f64> {
    let (units, scale) = Numeral::of_double(number, |n| Some((n.rounded(n.scale())?, n.scale())))?;
    let steps = drop_digits(units, (scale > places).then_some(scale - places)?, rounding);
    nearest_float(steps, -places)
}

fn width_bucket(call: &Call<'_>) -> Bound {
    let first = call.arg(0)?;
    let as_double = |index| match first.ty() {
        interval if interval.is_ansi_interval() => {
            let bound = call.arg(index)?;
            if std::mem::discriminant(bound.ty()) != std::mem::discriminant(interval) {
                return Err(call.bad_argument(index, "an interval of the same kind as the first"));
            }
            call.cast(bound.retyped(Type::BigInt), &Type::Double)
        }
        _ => call.arg_as(index, &Type::Double),
    };
    let kernel = Kernel::new::<(f64, f64, f64, i64), Option<i64>>(call.name, |_, arguments| {
        let (value, from, to, buckets) = arguments;
        let is_range = from != to && from.is_finite() && to.is_finite();
        // Mirroring a falling range makes it a rising one.
        let [value, from, to] = [value, from, to].map(|n| if from > to { -n } else { n });
        (is_range && (1..i64::MAX).contains(&buckets) && !value.is_nan()).then(|| match value {
            _ if value < from => 0,
            _ if value >= to => buckets + 1,
            _ => ((buckets as f64 * (value - from) / (to - from)) as i64).wrapping_add(1),
        })
    });
    let arguments = [as_double(0)?, as_double(1)?, as_double(2)?, call.arg_as(3, &Type::BigInt)?];
    Ok(kernel.call(arguments, Type::BigInt))
}
