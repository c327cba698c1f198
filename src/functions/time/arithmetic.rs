//! What the arithmetic operators mean for dates, timestamps and intervals.

use super::calendar::{add_days, add_months, counts_days, is_whole_number};
use super::interval::{self, DAY_TO_SECOND, DAYS, Scaling};
use super::shift::{micros_between, plus_day_time, plus_interval, plus_micros, plus_months};
use super::{number_overflow, overflow, timestamp_type};
use crate::coerce::{Bound, Coercer};
use crate::functions::Call;
use crate::ir::{Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::time::MICROS_PER_DAY;
use crate::value::{Date, Interval, Timestamp, Type, fault};

/// Binds a call of an arithmetic operator or function, unless no operand has to do with time.
pub(in crate::functions) fn arithmetic(call: &Call<'_>) -> Option<Bound> {
    let (operator, operands) = (call.name, &call.args().ok()?[..]);
    if !operands.iter().any(|operand| operand.ty().is_datetime() || is_interval(operand.ty())) {
        return None;
    }
    let operators =
        TimeOperators { coercer: call, legacy: call.is_legacy() && !operator.starts_with("try_") };
    let result = match (operator, operands) {
        ("+" | "try_add", [a, b]) => operators.add(a, b).or_else(|| operators.add(b, a)),
        ("-" | "try_subtract", [a, b]) => operators.subtract(a, b),
        ("*" | "try_multiply", [a, b]) => operators
            .scale(a, Scaling::Multiply, b)
            .or_else(|| operators.scale(b, Scaling::Multiply, a)),
        ("/" | "try_divide", [a, b]) => operators.scale(a, Scaling::Divide, b),
        ("div", [a, b]) => common_interval_type(a, b)
            .filter(|ty| *ty != Type::Interval)
            .map(|_| Ok(interval::whole_quotient(a.clone(), b.clone(), operators.legacy))),
        ("negative", [a]) if is_interval(a.ty()) => {
            Some(Ok(interval::negate(a.clone(), operators.legacy)))
        }
        ("positive", [a]) if is_interval(a.ty()) => Some(Ok(a.clone())),
        ("abs", [a]) if a.ty().is_ansi_interval() => Some(Ok(interval::abs(a.clone()))),
        ("sign" | "signum", [a]) if a.ty().is_ansi_interval() => {
            Some(Ok(interval::sign(a.clone())))
        }
        _ => None,
    };
    Some(result.unwrap_or_else(|| Err(refusal(operator, operands))))
}

fn refusal(operator: &str, operands: &[Expr]) -> Diagnostic {
    let types: Vec<_> = operands.iter().map(|operand| operand.ty().to_string()).collect();
    let refusal =
        Diagnostic::new(format!("`{operator}` does not apply to {}", types.join(" and ")));
    match operands {
        [time, number]
            if matches!(operator, "+" | "-")
                && time.ty().is_datetime()
                && number.ty().is_numeric() =>
        {
            refusal.help("give the number a unit, as in `n * INTERVAL 1 DAY`")
        }
        _ => refusal,
    }
}

fn is_interval(ty: &Type) -> bool {
    matches!(ty, Type::YearMonth(..) | Type::DayTime(..) | Type::Interval)
}

/// The type that holds two intervals of one kind, or an interval and NULL.
fn common_interval_type(a: &Expr, b: &Expr) -> Option<Type> {
    match (a.ty(), b.ty()) {
        (&Type::YearMonth(a, b), &Type::YearMonth(c, d)) => {
            Some(Type::YearMonth(a.min(c), b.max(d)))
        }
        (&Type::DayTime(a, b), &Type::DayTime(c, d)) => Some(Type::DayTime(a.min(c), b.max(d))),
        (Type::Interval, Type::Interval) => Some(Type::Interval),
        (Type::Null, ty) | (ty, Type::Null) if is_interval(ty) => Some(ty.clone()),
        _ => None,
    }
}

/// Binds the operators on times and intervals. Each method gives `None` if it does not apply to its
/// operands' types.
struct TimeOperators<'b> {
    coercer: &'b Coercer,
    legacy: bool,
}

impl TimeOperators<'_> {
    fn add(&self, a: &Expr, b: &Expr) -> Option<Bound> {
        if let Some(ty) = common_interval_type(a, b) {
            return Some(Ok(interval::add(a.clone(), b.clone(), 1, ty, self.legacy)));
        }
        match (a.ty(), b.ty()) {
            (time, Type::Null) if time.is_datetime() => {
                Some(Ok(a.clone().then_null(timestamp_type(time))))
            }
            (Type::Date, days) if counts_days(days) || *days == Type::Any => {
                Some(self.add_days(a, b, 1))
            }
            _ => self.shift(a, b.clone()),
        }
    }

    fn subtract(&self, a: &Expr, b: &Expr) -> Option<Bound> {
        if let Some(ty) = common_interval_type(a, b) {
            return Some(Ok(interval::add(a.clone(), b.clone(), -1, ty, self.legacy)));
        }
        let is_time = |ty: &Type| ty.is_datetime() || matches!(ty, Type::Null | Type::Any);
        // Legacy mode reads text as a time only to the left of a date.
        let reads_text = !self.coercer.is_legacy() || *b.ty() == Type::Date;
        match (a.ty(), b.ty()) {
            (Type::Date, days) if counts_days(days) => Some(self.add_days(a, b, -1)),
            (Type::Date, Type::Any) if b.text().is_some_and(is_whole_number) => {
                Some(self.add_days(a, b, -1))
            }
            (_, ty) if is_interval(ty) => self.shift(a, interval::negate(b.clone(), self.legacy)),
            (a_type, b_type)
                if [a_type, b_type]
                    .iter()
                    .all(|ty| is_time(ty) || **ty == Type::String && reads_text) =>
            {
                Some(self.difference(a.clone(), b.clone()))
            }
            _ => None,
        }
    }

    fn add_days(&self, date: &Expr, days: &Expr, sign: i32) -> Bound {
        Ok(add_days(date.clone(), self.coercer.coerce(days.clone(), &Type::Int)?, sign))
    }

    /// Moves a date, a timestamp, or text that is one, by an interval.
    fn shift(&self, time: &Expr, interval: Expr) -> Option<Bound> {
        let time = time.clone();
        Some(match (time.ty(), interval.ty()) {
            (Type::Date, Type::YearMonth(..)) => {
                Ok(add_months().call([time, interval], Type::Date))
            }
            (Type::Date, &DAYS) => {
                let days = Kernel::new::<i64, i64>("days", |_, micros| micros / MICROS_PER_DAY);
                Ok(add_days(time, days.call([interval], Type::Int), 1))
            }
            (Type::Date, Type::Interval) => Ok(self.shift_date(time, interval)),
            (Type::String, Type::DayTime(..) | Type::Interval) => self
                .shift_timestamp(time, interval)
                .and_then(|moved| self.coercer.cast(moved, &Type::String)),
            (from, by) if is_interval(by) && (from.is_datetime() || *from == Type::Any) => {
                self.shift_timestamp(time, interval)
            }
            _ => return None,
        })
    }

    fn shift_date(&self, date: Expr, interval: Expr) -> Expr {
        let (zone, legacy) = (self.coercer.settings.zone, self.legacy);
        let kernel = Kernel::fallible::<(Date, Interval), Date>("add", move |_, (date, by)| {
            let moved = match by.micros {
                0 => date
                    .plus_months(by.months.into())
                    .and_then(|date| date.plus_days(by.days.into())),
                _ if legacy => {
                    let moved = zone.start_of_day(date).and_then(|at| plus_interval(at, by, zone));
                    moved.map(|at| zone.wall_clock(at).date)
                }
                _ => {
                    return Err(fault!(
                        "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
                        "an interval with hours, minutes or seconds cannot be added to a date"
                    ));
                }
            };
            moved.ok_or_else(number_overflow)
        });
        kernel.call([date, interval], Type::Date)
    }

    fn shift_timestamp(&self, time: Expr, interval: Expr) -> Bound {
        let ty = timestamp_type(time.ty());
        let zone = self.coercer.zone_of(&ty);
        let kernel = match interval.ty() {
            Type::Interval => {
                Kernel::fallible::<(Timestamp, Interval), Timestamp>("add", move |_, (at, by)| {
                    plus_interval(at, by, zone).ok_or_else(overflow)
                })
            }
            Type::YearMonth(..) => by_count(move |at, months| plus_months(at, months, zone)),
            _ if zone.fixed_offset().is_some() => by_count(plus_micros),
            _ => by_count(move |at, micros| plus_day_time(at, micros, zone)),
        };
        Ok(kernel.call([self.coercer.cast(time, &ty)?, interval], ty))
    }

    /// The time from `start` to `end`, by the wall clock.
    fn difference(&self, end: Expr, start: Expr) -> Bound {
        let has = |ty| *end.ty() == ty || *start.ty() == ty;
        let ty = [Type::TimestampNtz, Type::Timestamp].into_iter().find(|ty| has(ty.clone()));
        let ty = ty.unwrap_or(Type::Date);
        let operands = [self.coercer.cast(end, &ty)?, self.coercer.cast(start, &ty)?];
        let zone = self.coercer.zone_of(&ty);
        let kernel = match ty {
            Type::Date => Kernel::fallible::<(Date, Date), i64>("subtract", |_, (end, start)| {
                (i64::from(end.0) - i64::from(start.0))
                    .checked_mul(MICROS_PER_DAY)
                    .ok_or_else(number_overflow)
            }),
            _ if zone.fixed_offset().is_some() => {
                Kernel::fallible::<(Timestamp, Timestamp), i64>("subtract", |_, (end, start)| {
                    end.0.checked_sub(start.0).ok_or_else(number_overflow)
                })
            }
            _ => Kernel::fallible::<(Timestamp, Timestamp), i64>(
                "subtract",
                move |_, (end, start)| {
                    let micros = micros_between(zone.wall_clock(start), zone.wall_clock(end));
                    micros.try_into().map_err(|_| number_overflow())
                },
            ),
        };
        Ok(kernel.call(operands, if ty == Type::Date { DAYS } else { DAY_TO_SECOND }))
    }

    fn scale(&self, interval: &Expr, scaling: Scaling, number: &Expr) -> Option<Bound> {
        let number_type = match (interval.ty(), number.ty()) {
            (ty, _) if !is_interval(ty) => return None,
            (Type::Interval, _) | (_, Type::String | Type::Null) => &Type::Double,
            (_, ty) if ty.is_numeric() => ty,
            _ => &Type::Number,
        };
        let number = self.coercer.coerce(number.clone(), number_type).ok()?;
        Some(Ok(match interval.ty() {
            Type::Interval => scaling.of_calendar(interval.clone(), number, self.legacy),
            _ => scaling.of_count(interval.clone(), number),
        }))
    }
}

fn by_count(add: impl Fn(Timestamp, i64) -> Option<Timestamp> + Send + Sync + 'static) -> Kernel {
    Kernel::fallible::<(Timestamp, i64), Timestamp>("add", move |_, (at, count)| {
        add(at, count).ok_or_else(overflow)
    })
}
