//! Arithmetic on untyped numbers: exact to 38 digits, and in doubles beyond.

use super::primitive::on_doubles;
use super::{Operator, decimal, overflow};
use crate::ir::Kernel;
use crate::value::decimal::{MAX_PRECISION, power_of_ten};
use crate::value::{Decimal, Fault, Type, Value};

/// The kernel for two operands of type `number`, and the type of its result.
pub(super) fn operation(operator: Operator) -> (Kernel, Type) {
    let name = operator.name();
    let kernel = match operator {
        Operator::Add => total(operator, |a, b| a.with(b, i64::checked_add)),
        Operator::Subtract => total(operator, |a, b| a.with(b, i64::checked_sub)),
        Operator::Multiply => total(operator, |a, b| {
            Some(Short { units: a.units.checked_mul(b.units)?, scale: a.scale + b.scale })
        }),
        Operator::Remainder => Kernel::fallible::<(Value, Value), Value>(name, move |_, (b, a)| {
            let rest = Short::pair(a, b).and_then(|(a, b)| a.with(b, i64::checked_rem));
            rest.map_or_else(|| divide(operator, a, b), |rest| Ok(rest.into()))
        }),
        Operator::PositiveRemainder => {
            Kernel::fallible::<(Value, Value), Value>(name, move |_, (b, a)| divide(operator, a, b))
        }
        Operator::Divide => {
            let kernel = Kernel::fallible::<(Value, Value), f64>(name, |_, (b, a)| quotient(a, b));
            return (kernel, Type::Double);
        }
        Operator::Quotient => {
            let kernel = Kernel::fallible::<(Value, Value), i64>(name, move |_, (b, a)| {
                match divide(operator, a, b)? {
                    Value::Int(whole) => Ok(whole),
                    Value::Float(whole) if whole.abs() < i64::MAX as f64 => Ok(whole as i64),
                    _ => Err(overflow()),
                }
            });
            return (kernel, Type::BigInt);
        }
    };
    (kernel, Type::Number)
}

/// A number whose digits fit in a register, as those of nearly every cell do.
#[derive(Clone, Copy)]
struct Short {
    units: i64,
    scale: u8,
}

impl Short {
    #[inline(always)]
    fn pair(a: Value<'_>, b: Value<'_>) -> Option<(Short, Short)> {
        let short = |number| match number {
            Value::Int(units) => Some(Short { units, scale: 0 }),
            Value::Decimal(exact) if exact.scale() <= 18 => {
                Some(Short { units: exact.units().try_into().ok()?, scale: exact.scale() })
            }
            _ => None,
        };
        Some((short(a)?, short(b)?))
    }

    /// The units of both at the greater scale, and that scale.
    #[inline(always)]
    fn aligned(self, other: Short) -> Option<(i64, i64, u8)> {
        let scale = self.scale.max(other.scale);
        let units = |n: Short| n.units.checked_mul(power_of_ten(scale - n.scale) as i64);
        Some((units(self)?, units(other)?, scale))
    }

    #[inline(always)]
    fn with(self, other: Short, operation: fn(i64, i64) -> Option<i64>) -> Option<Short> {
        let (a, b, scale) = self.aligned(other)?;
        Some(Short { units: operation(a, b)?, scale })
    }
}

impl From<Short> for Value<'_> {
    #[inline(always)]
    fn from(Short { units, scale }: Short) -> Self {
        Decimal::of_type(units.into(), scale).into_number()
    }
}

/// An operation that cannot fail, with its form for short numbers.
fn total(
    operator: Operator,
    on_short: impl Fn(Short, Short) -> Option<Short> + Send + Sync + 'static,
) -> Kernel {
    Kernel::new::<(Value, Value), Value>(operator.name(), move |_, (a, b)| {
        match Short::pair(a, b).and_then(|(a, b)| on_short(a, b)) {
            Some(result) => result.into(),
            None => compute(operator, a, b),
        }
    })
}

fn divide(operator: Operator, a: Value<'_>, b: Value<'_>) -> Result<Value<'static>, Fault> {
    if b.as_float() == Some(0.0) { Err(operator.by_zero()) } else { Ok(compute(operator, a, b)) }
}

#[inline(never)]
fn compute(operator: Operator, a: Value<'_>, b: Value<'_>) -> Value<'static> {
    let exact = a.as_exact().zip(b.as_exact()).and_then(|(a, b)| {
        // Zeros at the end may be all that overflows.
        exactly(operator, a, b).or_else(|| exactly(operator, a.normalized(), b.normalized()))
    });
    let inexact = || a.as_float().zip(b.as_float()).map(|(a, b)| on_doubles(operator, a, b)).into();
    exact.map_or_else(inexact, Decimal::into_number)
}

fn exactly(operator: Operator, a: Decimal, b: Decimal) -> Option<Decimal> {
    let scale = match operator {
        Operator::Divide => return None,
        Operator::Multiply => Some(a.scale() + b.scale()).filter(|&sum| sum <= MAX_PRECISION)?,
        Operator::Quotient => 0,
        _ => a.scale().max(b.scale()),
    };
    Decimal::new(decimal::compute(operator, a, b, scale)?, scale)
}

/// Divides the digits where it can, so that `0.3 / 0.1` is 3 and not just below.
#[inline]
fn quotient(a: Value<'_>, b: Value<'_>) -> Result<f64, Fault> {
    match Short::pair(a, b).and_then(|(a, b)| a.aligned(b)) {
        Some((a, b, _)) if b != 0 => Ok(a as f64 / b as f64),
        _ => Ok(divide(Operator::Divide, a, b)?.as_float().unwrap_or(f64::NAN)),
    }
}
