//! The arithmetic operators: which type each computes in, and what it does about a fault.

use super::super::{Call, Function, time};
use super::{Operator, decimal, primitive, unless_void, untyped};
use crate::coerce::{Bound, CastMode};
use crate::ir::{Comparison, Expr, Hint};
use crate::syntax::Diagnostic;
use crate::value::Type;
use crate::value::decimal::MAX_PRECISION;

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "+(a, b)",
        aliases: &[],
        about: "The sum. An overflow fails the row; in legacy mode integers wrap around.",
        example: ("0.1 + 0.2", "0.3"),
        bind: |call| arithmetic(call, Operator::Add),
    },
    Function {
        signature: "-(a, b)",
        aliases: &[],
        about: "The difference. That of two dates or timestamps is an interval.",
        example: ("1 - 2.5", "-1.5"),
        bind: |call| arithmetic(call, Operator::Subtract),
    },
    Function {
        signature: "*(a, b)",
        aliases: &[],
        about: "The product.",
        example: ("1.5 * 3", "4.5"),
        bind: |call| arithmetic(call, Operator::Multiply),
    },
    Function {
        signature: "/(a, b)",
        aliases: &[],
        about: "The quotient: a decimal for decimals, and otherwise a double.",
        example: ("7 / 2", "3.5"),
        bind: |call| arithmetic(call, Operator::Divide),
    },
    Function {
        signature: "div(a, b)",
        aliases: &[],
        about: "The whole part of the quotient, as a bigint.",
        example: ("7 DIV 2", "3"),
        bind: |call| arithmetic(call, Operator::Quotient),
    },
    Function {
        signature: "%(a, b)",
        aliases: &["mod"],
        about: "The remainder, which has the sign of `a`.",
        example: ("-7 % 3", "-1"),
        bind: |call| arithmetic(call, Operator::Remainder),
    },
    Function {
        signature: "pmod(a, b)",
        aliases: &[],
        about: "The remainder, moved up by `b` if it is negative.",
        example: ("pmod(-7, 3)", "2"),
        bind: |call| arithmetic(call, Operator::PositiveRemainder),
    },
    Function {
        signature: "try_add(a, b)",
        aliases: &[],
        about: "The sum, or NULL if it overflows.",
        example: ("try_add(2147483647, 1) IS NULL", "true"),
        bind: |call| attempt(call, Operator::Add),
    },
    Function {
        signature: "try_subtract(a, b)",
        aliases: &[],
        about: "The difference, or NULL if it overflows.",
        example: ("try_subtract(1, 2)", "-1"),
        bind: |call| attempt(call, Operator::Subtract),
    },
    Function {
        signature: "try_multiply(a, b)",
        aliases: &[],
        about: "The product, or NULL if it overflows.",
        example: ("try_multiply(2, 3)", "6"),
        bind: |call| attempt(call, Operator::Multiply),
    },
    Function {
        signature: "try_divide(a, b)",
        aliases: &[],
        about: "The quotient, or NULL if the divisor is 0.",
        example: ("try_divide(1, 0) IS NULL", "true"),
        bind: |call| attempt(call, Operator::Divide),
    },
    Function {
        signature: "try_mod(a, b)",
        aliases: &[],
        about: "The remainder, or NULL if the divisor is 0.",
        example: ("try_mod(7, 4)", "3"),
        bind: |call| attempt(call, Operator::Remainder),
    },
];

fn arithmetic(call: &Call<'_>, operator: Operator) -> Bound {
    let mode = if call.is_legacy() { CastMode::Legacy } else { CastMode::Ansi };
    let result = in_mode(call, operator, mode)?;
    if operator == Operator::Divide { Ok(result) } else { unless_void(call, result) }
}

/// With two numbers Spark guards the operation alone. With anything else it guards the operands too.
fn attempt(call: &Call<'_>, operator: Operator) -> Bound {
    let result = in_mode(call, operator, CastMode::Try)?;
    let is_number = |operand: &Expr| operand.ty().is_numeric() || *operand.ty() == Type::Any;
    Ok(if call.args()?.iter().all(is_number) { result } else { result.null_on_any_fault() })
}

fn in_mode(call: &Call<'_>, operator: Operator, mode: CastMode) -> Bound {
    if let Some(of_time) = time::arithmetic(call) {
        return of_time;
    }
    let (a, b, ty) = operands(call, operator)?;
    let (kernel, a, mut b, ty) = match ty {
        Type::Decimal(..) => decimal::operation(call, operator, a, b)?,
        _ => {
            let (kernel, result) = match ty {
                Type::Number => untyped::operation(operator),
                Type::Float | Type::Double => primitive::on_floats(operator, &ty),
                _ => primitive::on_integers(operator, &ty, mode == CastMode::Legacy, b.value()),
            };
            (kernel, call.cast(a, &ty)?, call.cast(b, &ty)?, result)
        }
    };
    let mut kernel = kernel.null_on_fault(mode != CastMode::Ansi);
    // Other types can overflow, as can a decimal that has all the digits there are.
    let is_total = ty.is_floating() || matches!(ty, Type::Decimal(..MAX_PRECISION, _));
    if is_total && rises(operator, &a, &b, ty.is_floating()) {
        kernel = kernel.hint(Hint::Monotone);
    }
    if !operator.divides() {
        return Ok(kernel.call([a, b], ty));
    }
    // The divisor is evaluated first. Where a zero gives NULL, that spares the dividend.
    if mode != CastMode::Ansi && a.has_effect() {
        let zero = Expr::constant(0, Type::Int).written(true);
        let is_zero = call.compare(b.clone(), Comparison::Equal, zero)?;
        b = Expr::case([(is_zero, Expr::null(b.ty().clone()))], b);
    }
    let divisor = b.value().and_then(|divisor| divisor.as_float());
    let is_safe = divisor.is_some_and(|divisor| divisor != 0.0 && divisor != -1.0)
        && (b.ty().is_integer() || ty.is_floating() || ty == Type::Number);
    let result =
        if is_safe { kernel.failing_only_on_limits() } else { kernel }.swapped().call([b, a], ty);
    match operator {
        // The quotient of decimals wraps around in either mode.
        Operator::Quotient => call.cast_in(CastMode::Legacy, result, &Type::BigInt),
        _ => Ok(result),
    }
}

/// Whether one operand is a constant with which the result never falls as the other rises.
fn rises(operator: Operator, a: &Expr, b: &Expr, is_floating: bool) -> bool {
    let constant = |operand: &Expr| operand.value()?.as_float().filter(|it| it.is_finite());
    match (operator, constant(a), constant(b)) {
        (Operator::Add | Operator::Subtract, _, Some(_)) | (Operator::Add, Some(_), _) => true,
        (Operator::Multiply, Some(factor), _) | (Operator::Multiply, _, Some(factor)) => {
            factor > 0.0
        }
        (Operator::Divide, _, Some(divisor)) => is_floating && divisor > 0.0,
        _ => false,
    }
}

/// The operands as numbers, and the type in which they meet.
fn operands(call: &Call<'_>, operator: Operator) -> Result<(Expr, Expr, Type), Diagnostic> {
    let (a, b) = (call.arg(0)?, call.arg(1)?);
    let refused = Diagnostic::new(format!("`{}` cannot take {} and {}", call.name, a.ty(), b.ty()));
    let as_number = |operand: &Expr, other: &Expr| {
        let operand = call.settle_parameter(operand.clone(), other.ty());
        match (operand.ty(), other.ty()) {
            (Type::Any, _) | (Type::String, Type::Any | Type::Number) => {
                call.cast(operand, &Type::Number)
            }
            (Type::String, _) if call.is_legacy() => call.cast(operand, &Type::Double),
            (Type::String, other) if other.is_integer() => call.cast(operand, &Type::BigInt),
            (Type::String, other) if other.is_numeric() => call.cast(operand, &Type::Double),
            (Type::Null, Type::Decimal(..)) => call.cast(operand, other.ty()),
            (ty, _) if ty.is_numeric() || *ty == Type::Null => Ok(operand),
            _ => Err(refused.clone()),
        }
    };
    let a = match (a.ty(), operator, b.ty()) {
        (Type::Null, Operator::Divide, Type::Decimal(..)) => call.cast(a, &Type::Double)?,
        _ => a,
    };
    let (a, b) = (as_number(&a, &b)?, as_number(&b, &a)?);
    let ty = match (call.operand_type(&a, &b).ok_or_else(|| refused.clone())?, operator) {
        (exact @ (Type::Decimal(..) | Type::Number), _) => exact,
        (Type::Float | Type::Double, Operator::Quotient) => return Err(refused),
        (_, Operator::Quotient) => Type::BigInt,
        (Type::Null, _) | (_, Operator::Divide) => Type::Double,
        (ty, _) => ty,
    };
    Ok((a, b, ty))
}
