//! Powers, roots and logarithms, on doubles.

use std::f64::consts;

use super::super::{Call, Function};
use super::{binary, unary};
use crate::coerce::Bound;
use crate::ir::{Expr, Kernel};
use crate::value::Type;

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "sqrt(number)",
        aliases: &[],
        about: "The square root; NaN for a negative number.",
        example: ("sqrt(9)", "3.0"),
        bind: |call| {
            let kernel = Kernel::new::<f64, f64>("sqrt", |_, number| number.sqrt());
            call.apply(&[Type::Double], Type::Double, kernel)
        },
    },
    Function {
        signature: "cbrt(number)",
        aliases: &[],
        about: "The cube root.",
        example: ("cbrt(-8)", "-2.0"),
        bind: |call| unary(call, f64::cbrt),
    },
    Function {
        signature: "pow(base, exponent)",
        aliases: &["power"],
        about: "The base raised to the exponent.",
        example: ("pow(2, 10)", "1024.0"),
        bind: |call| binary(call, power),
    },
    Function {
        signature: "hypot(a, b)",
        aliases: &[],
        about: "The square root of the sum of the two squares.",
        example: ("hypot(3, 4)", "5.0"),
        bind: |call| binary(call, f64::hypot),
    },
    Function {
        signature: "e()",
        aliases: &[],
        about: "Euler's number.",
        example: ("e()", "2.718281828459045"),
        bind: |_| Ok(Expr::constant(consts::E, Type::Double)),
    },
    Function {
        signature: "exp(number)",
        aliases: &[],
        about: "e raised to the number.",
        example: ("exp(0)", "1.0"),
        bind: |call| unary(call, f64::exp),
    },
    Function {
        signature: "expm1(number)",
        aliases: &[],
        about: "`exp(number) - 1`, precise near 0.",
        example: ("expm1(0)", "0.0"),
        bind: |call| unary(call, f64::exp_m1),
    },
    Function {
        signature: "ln(number)",
        aliases: &[],
        about: "The natural logarithm; NULL unless the number is above 0.",
        example: ("ln(1)", "0.0"),
        bind: |call| logarithm(call, 0.0, f64::ln),
    },
    Function {
        signature: "log(base[, number])",
        aliases: &[],
        about: "The logarithm to a base, or with one argument the natural logarithm.",
        example: ("log(2, 8)", "3.0"),
        bind: log,
    },
    Function {
        signature: "log10(number)",
        aliases: &[],
        about: "The logarithm to base 10; NULL unless the number is above 0.",
        example: ("log10(1000)", "3.0"),
        bind: |call| logarithm(call, 0.0, f64::log10),
    },
    Function {
        signature: "log2(number)",
        aliases: &[],
        about: "The logarithm to base 2; NULL unless the number is above 0.",
        example: ("log2(8)", "3.0"),
        bind: |call| logarithm(call, 0.0, |number| number.ln() / consts::LN_2),
    },
    Function {
        signature: "log1p(number)",
        aliases: &[],
        about: "`ln(1 + number)`, precise near 0.",
        example: ("log1p(0)", "0.0"),
        bind: |call| logarithm(call, -1.0, f64::ln_1p),
    },
    Function {
        signature: "factorial(n)",
        aliases: &[],
        about: "The product of 1 to `n`; NULL outside 0 to 20.",
        example: ("factorial(5)", "120"),
        bind: |call| {
            let kernel = Kernel::new::<i64, Option<i64>>("factorial", |_, n| {
                (0..=20).contains(&n).then(|| (1..=n).product())
            });
            call.apply(&[Type::Int], Type::BigInt, kernel)
        },
    },
];

fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        // Unlike C, Java makes no special case of a base of 1.
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => base.powf(exponent),
    }
}

/// A logarithm, which is NULL at and below `asymptote`.
fn logarithm(call: &Call<'_>, asymptote: f64, function: fn(f64) -> f64) -> Bound {
    let kernel = Kernel::new::<f64, Option<f64>>(call.name, move |_, number| {
        if number <= asymptote { None } else { Some(function(number)) }
    });
    call.apply(&[Type::Double], Type::Double, kernel)
}

fn log(call: &Call<'_>) -> Bound {
    if call.len() == 1 {
        return logarithm(call, 0.0, f64::ln);
    }
    let kernel = Kernel::new::<(f64, f64), Option<f64>>("log", |_, (base, number)| {
        if base <= 0.0 || number <= 0.0 { None } else { Some(number.ln() / base.ln()) }
    });
    call.apply(&[Type::Double, Type::Double], Type::Double, kernel)
}
