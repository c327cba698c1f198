//! Arithmetic and mathematics.

pub(super) mod arithmetic;
pub(super) mod bitwise;
mod decimal;
pub(super) mod powers;
mod primitive;
pub(super) mod rounding;
pub(super) mod sign;
pub(super) mod trigonometry;
mod untyped;

use super::Call;
use crate::coerce::Bound;
use crate::ir::{Expr, Kernel};
use crate::value::{Fault, Type, fault};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `div`.
    Quotient,
    Remainder,
    /// `pmod`.
    PositiveRemainder,
}

impl Operator {
    fn name(self) -> &'static str {
        match self {
            Operator::Add => "add",
            Operator::Subtract => "subtract",
            Operator::Multiply => "multiply",
            Operator::Divide => "divide_into",
            Operator::Quotient => "div_into",
            Operator::Remainder => "mod_into",
            Operator::PositiveRemainder => "pmod_into",
        }
    }

    /// Whether the operator has a divisor. Its kernel then takes that first, as Spark evaluates it first.
    fn divides(self) -> bool {
        !matches!(self, Operator::Add | Operator::Subtract | Operator::Multiply)
    }

    #[inline]
    fn by_zero(self) -> Fault {
        match self {
            Operator::Divide | Operator::Quotient => fault!("DIVIDE_BY_ZERO", "division by zero"),
            _ => fault!("REMAINDER_BY_ZERO", "remainder of a division by zero"),
        }
    }
}

#[inline]
fn overflow() -> Fault {
    fault!("ARITHMETIC_OVERFLOW", "the result is out of the range of its type")
}

/// An argument in its own numeric type, where it has one.
fn numeric_argument(call: &Call<'_>, index: usize) -> Bound {
    let argument = call.arg(index)?;
    match argument.ty() {
        ty if ty.is_numeric() => Ok(argument),
        Type::Any => call.cast(argument, &Type::Number),
        _ => call.arg_as(index, &Type::Double).map_err(|_| call.bad_argument(index, "a number")),
    }
}

/// Where all of an operator's operands are void, Spark puts NULLs in their place and evaluates none.
fn unless_void(call: &Call<'_>, result: Expr) -> Bound {
    let is_void = call.args()?.iter().all(|operand| *operand.ty() == Type::Null);
    Ok(if is_void { Expr::null(result.ty().clone()) } else { result })
}

fn unary(call: &Call<'_>, function: fn(f64) -> f64) -> Bound {
    let kernel = Kernel::new::<f64, f64>(call.name, move |_, number| function(number));
    call.apply(&[Type::Double], Type::Double, kernel)
}

fn binary(call: &Call<'_>, function: fn(f64, f64) -> f64) -> Bound {
    let kernel = Kernel::new::<(f64, f64), f64>(call.name, move |_, (a, b)| function(a, b));
    call.apply(&[Type::Double, Type::Double], Type::Double, kernel)
}
