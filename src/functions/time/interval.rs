//! Arithmetic whose operands are intervals and numbers.

use ethnum::I256;

use super::calendar::round_as_java;
use super::{interval_overflow, number_overflow};
use crate::ir::{Expr, Kernel};
use crate::time::MICROS_PER_DAY;
use crate::value::decimal::power_of_ten;
use crate::value::{DayTimeUnit, Fault, Interval, Type, Value, YearMonthUnit, fault};

pub(super) const YEAR_TO_MONTH: Type = Type::YearMonth(YearMonthUnit::Year, YearMonthUnit::Month);
pub(super) const DAY_TO_SECOND: Type = Type::DayTime(DayTimeUnit::Day, DayTimeUnit::Second);
pub(super) const DAYS: Type = Type::DayTime(DayTimeUnit::Day, DayTimeUnit::Day);

pub(super) fn months_in_range(months: i64) -> Option<i64> {
    i32::try_from(months).ok().map(i64::from)
}

/// Checks that a count of months or microseconds fits an interval of type `ty`.
fn range_check(ty: &Type) -> impl Fn(Option<i64>) -> Option<i64> + Copy + use<> {
    let is_months = matches!(ty, Type::YearMonth(..));
    move |count| if is_months { months_in_range(count?) } else { count }
}

/// Adds `b` times `sign` to `a`. In legacy mode the parts wrap.
fn part_by_part(a: Interval, b: Interval, sign: i128, legacy: bool) -> Result<Interval, Fault> {
    let sum = |a: i64, b: i64| i128::from(a) + sign * i128::from(b);
    let (months, days) = (sum(a.months.into(), b.months.into()), sum(a.days.into(), b.days.into()));
    let micros = sum(a.micros, b.micros);
    let wrapped = Interval { months: months as i32, days: days as i32, micros: micros as i64 };
    let is_exact = (wrapped.months.into(), wrapped.days.into(), wrapped.micros.into())
        == (months, days, micros);
    if is_exact || legacy { Ok(wrapped) } else { Err(number_overflow()) }
}

/// Adds `right` times `sign` to an interval of its own kind.
pub(super) fn add(left: Expr, right: Expr, sign: i32, ty: Type, legacy: bool) -> Expr {
    let name = if sign < 0 { "subtract" } else { "add" };
    let in_range = range_check(&ty);
    let kernel = match ty {
        Type::Interval => {
            Kernel::fallible::<(Interval, Interval), Interval>(name, move |_, (a, b)| {
                part_by_part(a, b, sign.into(), legacy)
            })
        }
        _ => Kernel::fallible::<(i64, i64), i64>(name, move |_, (a, b)| {
            in_range(if sign < 0 { a.checked_sub(b) } else { a.checked_add(b) })
                .ok_or_else(interval_overflow)
        }),
    };
    kernel.call([left, right], ty)
}

pub(super) fn negate(interval: Expr, legacy: bool) -> Expr {
    let ty = interval.ty().clone();
    let zero = if ty == Type::Interval { Interval::default().into() } else { Value::Int(0) };
    add(Expr::constant(zero, ty.clone()), interval, -1, ty, legacy)
}

pub(super) fn abs(interval: Expr) -> Expr {
    let ty = interval.ty().clone();
    let in_range = range_check(&ty);
    let kernel = Kernel::fallible::<i64, i64>("abs", move |_, count| {
        in_range(count.checked_abs()).ok_or_else(number_overflow)
    });
    kernel.call([interval], ty)
}

pub(super) fn sign(interval: Expr) -> Expr {
    Kernel::new::<i64, f64>("sign", |_, count| count.signum() as f64).call([interval], Type::Double)
}

/// How often one interval fits in another of its kind.
pub(super) fn whole_quotient(dividend: Expr, divisor: Expr, legacy: bool) -> Expr {
    let kernel =
        Kernel::fallible::<(i64, i64), i64>("div", |_, (divisor, dividend)| match divisor {
            0 => Err(fault!("DIVIDE_BY_ZERO", "division by zero")),
            _ => Ok(dividend.wrapping_div(divisor)),
        });
    kernel.null_on_fault(legacy).call([divisor, dividend], Type::BigInt)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scaling {
    Multiply,
    Divide,
}

impl Scaling {
    /// Scales a year-month or day-time interval by a number of any type, rounding half up.
    pub(super) fn of_count(self, interval: Expr, number: Expr) -> Expr {
        let ty = if matches!(interval.ty(), Type::YearMonth(..)) {
            YEAR_TO_MONTH
        } else {
            DAY_TO_SECOND
        };
        let in_range = range_check(&ty);
        let kernel =
            Kernel::fallible::<(i64, Value), i64>(self.name(), move |_, (count, number)| {
                let scaled = match number {
                    Value::Int(number) => self.exactly(count, number.into(), 1)?,
                    Value::Decimal(number) => {
                        self.exactly(count, number.units(), power_of_ten(number.scale()))?
                    }
                    Value::Float(number) => {
                        let scaled = self.roughly(count as f64, number)?.round();
                        (scaled as i128).try_into().ok().filter(|_| !scaled.is_nan())
                    }
                    _ => None,
                };
                in_range(scaled).ok_or_else(interval_overflow)
            });
        kernel.call([interval, number], ty)
    }

    /// Scales a calendar interval by a double. A fraction of a day becomes time, and one of a month
    /// is dropped.
    pub(super) fn of_calendar(self, interval: Expr, number: Expr, legacy: bool) -> Expr {
        let kernel = Kernel::fallible::<(Interval, f64), Interval>(
            self.name(),
            move |_, (interval, number)| {
                let whole = |part: f64| match i32::try_from(part as i64) {
                    Err(_) if !legacy => Err(number_overflow()),
                    _ => Ok(part as i32),
                };
                let months = self.roughly(interval.months.into(), number)?;
                let days = self.roughly(interval.days.into(), number)?;
                let micros = self.roughly(interval.micros as f64, number)?
                    + MICROS_PER_DAY as f64 * (days - f64::from(whole(days)?));
                Ok(Interval {
                    months: whole(months)?,
                    days: whole(days)?,
                    micros: round_as_java(micros),
                })
            },
        );
        kernel.null_on_fault(legacy).call([interval, number], Type::Interval)
    }

    fn name(self) -> &'static str {
        if self == Scaling::Multiply { "multiply" } else { "divide" }
    }

    /// Scales `count` by `units / one`, or gives `None` on overflow.
    fn exactly(self, count: i64, units: i128, one: i128) -> Result<Option<i64>, Fault> {
        let (times, over) = match self {
            Scaling::Multiply if one == 1 => {
                return Ok(units.checked_mul(count.into()).and_then(|all| all.try_into().ok()));
            }
            Scaling::Multiply => (units, one),
            Scaling::Divide if units == 0 => return Err(divided_by_zero()),
            Scaling::Divide => (one * units.signum(), units.abs()),
        };
        let product = I256::from(count) * times;
        Ok(((product + product.signum() * (over / 2)) / over).try_into().ok())
    }

    fn roughly(self, count: f64, number: f64) -> Result<f64, Fault> {
        match self {
            Scaling::Multiply => Ok(count * number),
            Scaling::Divide if number == 0.0 => Err(divided_by_zero()),
            Scaling::Divide => Ok(count / number),
        }
    }
}

fn divided_by_zero() -> Fault {
    fault!("INTERVAL_DIVIDED_BY_ZERO", "division of an interval by zero")
}
