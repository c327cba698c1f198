//! Trigonometry, in radians.

use std::f64::consts;

use super::super::Function;
use super::{binary, unary};
use crate::ir::Expr;
use crate::value::Type;

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "pi()",
        aliases: &[],
        about: "The number π.",
        example: ("pi()", "3.141592653589793"),
        bind: |_| Ok(Expr::constant(consts::PI, Type::Double)),
    },
    Function {
        signature: "degrees(angle)",
        aliases: &[],
        about: "The angle in degrees, given radians.",
        example: ("degrees(pi())", "180.0"),
        bind: |call| unary(call, f64::to_degrees),
    },
    Function {
        signature: "radians(angle)",
        aliases: &[],
        about: "The angle in radians, given degrees.",
        example: ("radians(180)", "3.141592653589793"),
        bind: |call| unary(call, f64::to_radians),
    },
    Function {
        signature: "sin(angle)",
        aliases: &[],
        about: "The sine.",
        example: ("sin(0)", "0.0"),
        bind: |call| unary(call, f64::sin),
    },
    Function {
        signature: "cos(angle)",
        aliases: &[],
        about: "The cosine.",
        example: ("cos(0)", "1.0"),
        bind: |call| unary(call, f64::cos),
    },
    Function {
        signature: "tan(angle)",
        aliases: &[],
        about: "The tangent.",
        example: ("tan(0)", "0.0"),
        bind: |call| unary(call, f64::tan),
    },
    Function {
        signature: "cot(angle)",
        aliases: &[],
        about: "The cotangent.",
        example: ("cot(0)", "Infinity"),
        bind: |call| unary(call, |angle| 1.0 / angle.tan()),
    },
    Function {
        signature: "sec(angle)",
        aliases: &[],
        about: "The secant.",
        example: ("sec(0)", "1.0"),
        bind: |call| unary(call, |angle| 1.0 / angle.cos()),
    },
    Function {
        signature: "csc(angle)",
        aliases: &[],
        about: "The cosecant.",
        example: ("csc(pi() / 2)", "1.0"),
        bind: |call| unary(call, |angle| 1.0 / angle.sin()),
    },
    Function {
        signature: "asin(number)",
        aliases: &[],
        about: "The angle that has this sine.",
        example: ("asin(0)", "0.0"),
        bind: |call| unary(call, f64::asin),
    },
    Function {
        signature: "acos(number)",
        aliases: &[],
        about: "The angle that has this cosine.",
        example: ("acos(1)", "0.0"),
        bind: |call| unary(call, f64::acos),
    },
    Function {
        signature: "atan(number)",
        aliases: &[],
        about: "The angle that has this tangent.",
        example: ("atan(0)", "0.0"),
        bind: |call| unary(call, f64::atan),
    },
    Function {
        signature: "atan2(y, x)",
        aliases: &[],
        about: "The angle from the x axis to the point.",
        example: ("degrees(atan2(1, 0))", "90.0"),
        bind: |call| {
            // Adding zero turns -0.0 into 0.0.
            binary(call, |y, x| (y + 0.0).atan2(x + 0.0))
        },
    },
    Function {
        signature: "sinh(number)",
        aliases: &[],
        about: "The hyperbolic sine.",
        example: ("sinh(0)", "0.0"),
        bind: |call| unary(call, f64::sinh),
    },
    Function {
        signature: "cosh(number)",
        aliases: &[],
        about: "The hyperbolic cosine.",
        example: ("cosh(0)", "1.0"),
        bind: |call| unary(call, f64::cosh),
    },
    Function {
        signature: "tanh(number)",
        aliases: &[],
        about: "The hyperbolic tangent.",
        example: ("tanh(0)", "0.0"),
        bind: |call| unary(call, f64::tanh),
    },
    Function {
        signature: "asinh(number)",
        aliases: &[],
        about: "The inverse of `sinh`.",
        example: ("asinh(0)", "0.0"),
        bind: |call| {
            unary(call, |x| if x.abs() > LARGE { ln_twice(x.abs()).copysign(x) } else { x.asinh() })
        },
    },
    Function {
        signature: "acosh(number)",
        aliases: &[],
        about: "The inverse of `cosh`.",
        example: ("acosh(1)", "0.0"),
        bind: |call| unary(call, |x| if x > LARGE { ln_twice(x) } else { x.acosh() }),
    },
    Function {
        signature: "atanh(number)",
        aliases: &[],
        about: "The inverse of `tanh`.",
        example: ("atanh(1)", "Infinity"),
        bind: |call| unary(call, |x| 0.5 * (x.ln_1p() - (-x).ln_1p())),
    },
];

/// From here on, 1 is nothing beside a number's square, and that square may overflow.
const LARGE: f64 = 1e9;

fn ln_twice(number: f64) -> f64 {
    number.ln() + consts::LN_2
}
