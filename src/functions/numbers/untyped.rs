//! Arithmetic on untyped numbers: exact to 38 digits, and in doubles beyond.

use super::primitive::on_doubles;
use super::{Operator, decimal, overflow};
use crate::ir::Kernel;
use crate::value::decimal::MAX_PRECISION;
use crate::value::{Decimal, Type, Value};

/// The kernel for two operands of type `number`, and the type of its result.
pub(super) fn operation(operator: Operator) -> (Kernel, Type) {
    let name = operator.name();
    let nonzero = move |divisor: Value<'_>| match divisor.as_float() {
        Some(0.0) => Err(operator.by_zero()),
        _ => Ok(()),
    };
    match operator {
        Operator::Divide => {
            let kernel = Kernel::fallible::<(Value, Value), f64>(name, move |_, (b, a)| {
                nonzero(b).map(|()| quotient(a, b))
            });
            (kernel, Type::Double)
        }
        Operator::Quotient => {
            let kernel = Kernel::fallible::<(Value, Value), i64>(name, move |_, (b, a)| {
                match nonzero(b).map(|()| compute(operator, a, b))? {
                    Value::Int(whole) => Ok(whole),
                    Value::Float(whole) if whole.abs() < i64::MAX as f64 => Ok(whole as i64),
                    _ => Err(overflow()),
                }
            });
            (kernel, Type::BigInt)
        }
        Operator::Remainder | Operator::PositiveRemainder => {
            let kernel = Kernel::fallible::<(Value, Value), Value>(name, move |_, (b, a)| {
                nonzero(b).map(|()| compute(operator, a, b))
            });
            (kernel, Type::Number)
        }
        _ => {
            let kernel = Kernel::new::<(Value, Value), Value>(name, move |_, (a, b)| {
                compute(operator, a, b)
            });
            (kernel, Type::Number)
        }
    }
}

#[inline]
fn compute(operator: Operator, a: Value<'_>, b: Value<'_>) -> Value<'static> {
    let exact = a.as_exact().zip(b.as_exact()).and_then(|(a, b)| {
        // Zeros at the end may be all that overflows.
        exactly(operator, a, b).or_else(|| exactly(operator, a.normalized(), b.normalized()))
    });
    exact.map_or_else(|| Value::Float(inexactly(operator, a, b)), Decimal::into_number)
}

#[inline]
fn exactly(operator: Operator, a: Decimal, b: Decimal) -> Option<Decimal> {
    let scale = match operator {
        Operator::Multiply => Some(a.scale() + b.scale()).filter(|&sum| sum <= MAX_PRECISION)?,
        Operator::Quotient => 0,
        _ => a.scale().max(b.scale()),
    };
    Decimal::new(decimal::compute(operator, a, b, scale)?, scale)
}

fn inexactly(operator: Operator, a: Value<'_>, b: Value<'_>) -> f64 {
    a.as_float().zip(b.as_float()).map_or(f64::NAN, |(a, b)| on_doubles(operator, a, b))
}

/// Divides the digits where it can, so that `0.3 / 0.1` is 3 and not just below.
#[inline]
fn quotient(a: Value<'_>, b: Value<'_>) -> f64 {
    let digits = a.as_exact().zip(b.as_exact()).and_then(|(a, b)| {
        let scale = a.scale().max(b.scale());
        let short = |number: Decimal| i64::try_from(number.units_at(scale)?).ok();
        short(a).zip(short(b))
    });
    digits.map_or_else(|| inexactly(Operator::Divide, a, b), |(a, b)| a as f64 / b as f64)
}
