//! Exact arithmetic on decimals, in 128 bits where that is enough and otherwise in 256.

use ethnum::I256;

use super::Operator;
use crate::coerce::{Coercer, operand_digits, out_of_range};
use crate::ir::{Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::decimal::{self, MAX_PRECISION, Rounding, power_of_ten};
use crate::value::{Decimal, Type};

/// A result keeps this many places even where its whole part then has no room.
const LEAST_SCALE: u8 = 6;
/// The digits that always fit in 64 bits.
pub(super) const NARROW_DIGITS: u8 = 18;

/// The kernel for two operands that are decimals or integers, the operands as it takes them, and
/// the type of its result.
pub(super) fn operation(
    coercer: &Coercer,
    operator: Operator,
    a: Expr,
    b: Expr,
) -> Result<(Kernel, Expr, Expr, Type), Diagnostic> {
    let digits = |operand| operand_digits(operand).unwrap_or((MAX_PRECISION, 0));
    let ((p1, s1), (p2, s2)) = (digits(&a), digits(&b));
    let (whole, places) = ideal_digits(operator, (p1 - s1, s1), (p2 - s2, s2));
    let is_exact = whole + places <= MAX_PRECISION;
    let scale = places.min(MAX_PRECISION.saturating_sub(whole).max(LEAST_SCALE));
    let precision = (whole + places).min(MAX_PRECISION);
    let ty = Type::Decimal(precision, scale);
    let name = operator.name();

    let (mut to_a, mut to_b) = (Type::Decimal(p1, s1), Type::Decimal(p2, s2));
    let kernel = match operator {
        Operator::Add | Operator::Subtract if is_exact => {
            to_a = Type::Decimal(p1 - s1 + scale, scale);
            to_b = Type::Decimal(p2 - s2 + scale, scale);
            match operator {
                Operator::Add if precision <= NARROW_DIGITS => short(name, i64::wrapping_add),
                _ if precision <= NARROW_DIGITS => short(name, i64::wrapping_sub),
                Operator::Add => total(name, i128::wrapping_add),
                _ => total(name, i128::wrapping_sub),
            }
        }
        Operator::Multiply if precision <= NARROW_DIGITS => short(name, i64::wrapping_mul),
        Operator::Multiply if is_exact && p1.max(p2) <= NARROW_DIGITS => {
            total(name, |a, b| i128::from(a as i64) * i128::from(b as i64))
        }
        Operator::Multiply if is_exact => total(name, i128::wrapping_mul),
        Operator::Multiply if scale == places => {
            Kernel::fallible::<(i128, i128), i128>(name, |_, (a, b)| {
                let product = decimal::multiply(a, b);
                product
                    .filter(|&units| decimal::fits(units, MAX_PRECISION))
                    .ok_or_else(out_of_range)
            })
        }
        Operator::Divide if p1 + scale + s2 - s1 <= MAX_PRECISION => {
            let shift = power_of_ten(scale + s2 - s1);
            Kernel::fallible::<(i128, i128), i128>(name, move |_, (b, a)| match b {
                0 => Err(Operator::Divide.by_zero()),
                _ => Ok(rounded_quotient(a.wrapping_mul(shift), b)),
            })
        }
        _ => Kernel::fallible::<(i128, i128), i128>(name, move |_, (first, second)| {
            let (a, b) = if operator.divides() { (second, first) } else { (first, second) };
            if operator.divides() && b == 0 {
                return Err(operator.by_zero());
            }
            let result = compute(operator, Decimal::of_type(a, s1), Decimal::of_type(b, s2), scale);
            result.filter(|&units| decimal::fits(units, precision)).ok_or_else(out_of_range)
        }),
    };
    let (a, b) = (coercer.cast(a, &to_a)?, coercer.cast(b, &to_b)?);
    Ok((kernel, a, b, ty))
}

/// The whole digits and the places that hold every result, given the same for each operand.
fn ideal_digits(operator: Operator, (w1, s1): (u8, u8), (w2, s2): (u8, u8)) -> (u8, u8) {
    match operator {
        Operator::Add | Operator::Subtract => (w1.max(w2) + 1, s1.max(s2)),
        Operator::Multiply => (w1 + w2 + 1, s1 + s2),
        Operator::Divide => (w1 + s2, (s1 + w2 + s2 + 1).max(LEAST_SCALE)),
        Operator::Quotient => ((w1 + s2).max(1), 0),
        Operator::Remainder | Operator::PositiveRemainder => (w1.min(w2), s1.max(s2)),
    }
}

fn total(name: &'static str, f: impl Fn(i128, i128) -> i128 + Send + Sync + 'static) -> Kernel {
    Kernel::new::<(i128, i128), i128>(name, move |_, (a, b)| f(a, b))
}

/// An operation whose operands and result all fit in 64 bits, for which there are vector instructions.
fn short(name: &'static str, f: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Kernel {
    total(name, move |a, b| f(a as i64, b as i64).into()).cheap()
}

/// The result's units at `scale`, rounded half up, unless they overflow. A divisor is not zero.
#[inline]
pub(super) fn compute(operator: Operator, a: Decimal, b: Decimal, scale: u8) -> Option<i128> {
    compute_narrow(operator, a, b, scale).or_else(|| compute_wide(operator, a, b, scale))
}

#[inline]
fn compute_narrow(operator: Operator, a: Decimal, b: Decimal, scale: u8) -> Option<i128> {
    let common = a.scale().max(b.scale());
    let aligned = || a.units_at(common).zip(b.units_at(common));
    let (units, places) = match operator {
        Operator::Add => (aligned().and_then(|(a, b)| a.checked_add(b))?, common),
        Operator::Subtract => (aligned().and_then(|(a, b)| a.checked_sub(b))?, common),
        Operator::Multiply => (decimal::multiply(a.units(), b.units())?, a.scale() + b.scale()),
        Operator::Divide => {
            let shift =
                (scale + b.scale()).checked_sub(a.scale()).filter(|&n| n <= MAX_PRECISION)?;
            let dividend = decimal::multiply(a.units(), power_of_ten(shift))?;
            return Some(rounded_quotient(dividend, b.units()));
        }
        Operator::Quotient => return aligned().map(|(a, b)| decimal::divide(a, b).0),
        Operator::Remainder | Operator::PositiveRemainder => {
            let (a, b) = aligned()?;
            let rest = decimal::divide(a, b).1;
            let moves = operator == Operator::PositiveRemainder && rest < 0 && b > 0;
            (if moves { rest + b } else { rest }, common)
        }
    };
    (places <= MAX_PRECISION).then(|| Decimal::of_type(units, places).units_at(scale))?
}

#[inline]
fn rounded_quotient(dividend: i128, divisor: i128) -> i128 {
    let quotient = Rounding::HalfUp.divide(dividend, divisor.wrapping_abs());
    if divisor < 0 { quotient.wrapping_neg() } else { quotient }
}

#[cold]
fn compute_wide(operator: Operator, a: Decimal, b: Decimal, scale: u8) -> Option<i128> {
    let ten_to = |exponent: u8| I256::new(10).checked_pow(exponent.into());
    let common = a.scale().max(b.scale());
    let align = |n: Decimal| I256::from(n.units()).checked_mul(ten_to(common - n.scale())?);
    let (x, y) = (align(a)?, align(b)?);
    let (dividend, divisor) = match operator {
        Operator::Add => (x.checked_add(y)?, ten_to(common - scale)?),
        Operator::Subtract => (x.checked_sub(y)?, ten_to(common - scale)?),
        Operator::Multiply => {
            (I256::from(a.units()) * I256::from(b.units()), ten_to(a.scale() + b.scale() - scale)?)
        }
        Operator::Divide => {
            let shift = ten_to((scale + b.scale()).checked_sub(a.scale())?)?;
            (I256::from(a.units()).checked_mul(shift)?, b.units().into())
        }
        Operator::Quotient => (x / y, I256::ONE),
        Operator::PositiveRemainder if x % y < 0 && y > 0 => (x % y + y, I256::ONE),
        Operator::Remainder | Operator::PositiveRemainder => (x % y, I256::ONE),
    };
    let half = dividend.signum() * (divisor.abs() / 2);
    (dividend.checked_add(half)? / divisor).try_into().ok()
}
