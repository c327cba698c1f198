//! A number's sign: changing it, dropping it and reading it.

use super::super::{Call, Function, time};
use super::decimal::NARROW_DIGITS;
use super::{numeric_argument, overflow};
use crate::coerce::{Bound, out_of_range, wrap};
use crate::ir::Kernel;
use crate::value::decimal::{self, SCALA_PRECISION, in_scala_precision};
use crate::value::{Decimal, Type, Value};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "negative(number)",
        aliases: &[],
        about: "The number or interval with the other sign, as `-x` gives.",
        example: ("negative(2)", "-2"),
        bind: |call| time::arithmetic(call).unwrap_or_else(|| negate(call, false)),
    },
    Function {
        signature: "positive(number)",
        aliases: &[],
        about: "The number or interval itself, as `+x` gives.",
        example: ("positive('2')", "2.0"),
        bind: |call| time::arithmetic(call).unwrap_or_else(|| numeric_argument(call, 0)),
    },
    Function {
        signature: "abs(number)",
        aliases: &[],
        about: "The number or interval without its sign.",
        example: ("abs(-1.5)", "1.5"),
        bind: |call| time::arithmetic(call).unwrap_or_else(|| negate(call, true)),
    },
    Function {
        signature: "sign(number)",
        aliases: &["signum"],
        about: "-1.0, 0.0 or 1.0, as the number or interval is negative, zero or positive.",
        example: ("sign(-7)", "-1.0"),
        bind: |call| {
            let kernel = Kernel::new::<f64, f64>("sign", |_, number| {
                if number == 0.0 { number } else { number.signum() }
            });
            time::arithmetic(call)
                .unwrap_or_else(|| call.apply(&[Type::Double], Type::Double, kernel))
        },
    },
];

/// Negates every number, or for `abs` only those below zero.
fn negate(call: &Call<'_>, is_abs: bool) -> Bound {
    let (number, name) = (numeric_argument(call, 0)?, call.name);
    let on_float = move |number: f64| if is_abs { number.abs() } else { -number };
    let on_units =
        move |units: i128| if is_abs && units > 0 { units } else { units.wrapping_neg() };
    let kernel = match *number.ty() {
        Type::Float | Type::Double => Kernel::new::<f64, f64>(name, move |_, n| on_float(n)),
        Type::Decimal(..=NARROW_DIGITS, _) => Kernel::new::<i128, i128>(name, move |_, units| {
            let units = units as i64;
            i128::from(if is_abs & (units > 0) { units } else { units.wrapping_neg() })
        })
        .cheap(),
        Type::Decimal(..=SCALA_PRECISION, _) => {
            Kernel::new::<i128, i128>(name, move |_, n| on_units(n))
        }
        Type::Decimal(precision, _) => Kernel::fallible::<i128, i128>(name, move |_, units| {
            let result =
                if is_abs && units > 0 { units } else { in_scala_precision(units.wrapping_neg()) };
            if decimal::fits(result, precision) { Ok(result) } else { Err(out_of_range()) }
        }),
        Type::Number => {
            Kernel::new::<Value, Value>(name, move |_, number| match number.as_exact() {
                Some(exact) => {
                    Decimal::of_type(on_units(exact.units()), exact.scale()).into_number()
                }
                None => number.as_float().map(on_float).into(),
            })
        }
        // A body that stays in 32 bits and captures nothing compiles to vector instructions.
        Type::Int if is_abs && !call.is_legacy() => {
            Kernel::fallible::<i64, i64>(name, |_, number| {
                let result = (number as i32).wrapping_abs();
                if result < 0 { Err(overflow()) } else { Ok(result.into()) }
            })
            .cheap()
        }
        _ => {
            let (bits, wraps) = (number.ty().integer_bits().unwrap_or(64), call.is_legacy());
            let least = wrap(1 << (bits - 1), bits);
            let kernel = Kernel::fallible::<i64, i64>(name, move |_, number| {
                let keeps = (number == least) | (is_abs & (number > 0));
                let result = if keeps { number } else { number.wrapping_neg() };
                if (number == least) & !wraps { Err(overflow()) } else { Ok(result) }
            });
            if wraps { kernel.cheap().failing_only_on_limits() } else { kernel.cheap() }
        }
    };
    let ty = number.ty().clone();
    Ok(kernel.call([number], ty))
}
