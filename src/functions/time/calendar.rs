//! Moving dates and timestamps, and measuring between them.

use super::shift::{micros_between, month_and_day, plus_days, plus_micros, plus_months};
use super::unit::Unit;
use super::{number_overflow, overflow};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel};
use crate::syntax::Diagnostic;
use crate::time::{
    MICROS_PER_DAY, MICROS_PER_SECOND, WEEKDAY_NAMES, WallClock, Zone, days_in_month,
};
use crate::value::{Date, Timestamp, Type, decimal, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "date_add(date, days)",
        aliases: &["dateadd"],
        about: "The date so many days later.",
        example: ("date_add('2024-02-28', 2)", "2024-03-01"),
        bind: |call| Ok(add_days(call.arg_as(0, &Type::Date)?, day_count(call)?, 1)),
    },
    Function {
        signature: "date_sub(date, days)",
        aliases: &[],
        about: "The date so many days earlier.",
        example: ("date_sub('2024-03-01', 1)", "2024-02-29"),
        bind: |call| Ok(add_days(call.arg_as(0, &Type::Date)?, day_count(call)?, -1)),
    },
    Function {
        signature: "add_months(date, months)",
        aliases: &[],
        about: "The date so many months later, or that month's last day if it is shorter.",
        example: ("add_months('2024-01-31', 1)", "2024-02-29"),
        bind: |call| call.apply(&[Type::Date, Type::Int], Type::Date, add_months()),
    },
    Function {
        signature: "last_day(date)",
        aliases: &[],
        about: "The last day of the date's month.",
        example: ("last_day('2024-02-10')", "2024-02-29"),
        bind: |call| {
            let kernel = Kernel::new::<Date, Date>("last_day", |_, date| last_day(date));
            call.apply(&[Type::Date], Type::Date, kernel.hint(Hint::Monotone))
        },
    },
    Function {
        signature: "next_day(date, weekday)",
        aliases: &[],
        about: "The first later date that is the weekday, named in full or by two or three letters.",
        example: ("next_day('2024-02-29', 'Mon')", "2024-03-04"),
        bind: next_day,
    },
    Function {
        signature: "datediff(end, start)",
        aliases: &["date_diff"],
        about: "The days from one date to another.",
        example: ("datediff('2024-03-01', '2024-02-01')", "29"),
        bind: |call| {
            let kernel = Kernel::new::<(Date, Date), i64>("datediff", |_, (end, start)| {
                end.0.wrapping_sub(start.0).into()
            });
            call.apply(&[Type::Date, Type::Date], Type::Int, kernel)
        },
    },
    Function {
        signature: "months_between(end, start[, round])",
        aliases: &[],
        about: "The months between two timestamps, with the rest in 31sts, to 8 places unless `round` is false.",
        example: ("months_between('2024-03-31', '2024-02-29')", "1.0"),
        bind: |call| {
            let zone = call.settings.zone;
            let kernel = Kernel::new::<(Timestamp, Timestamp, bool), f64>(
                "months_between",
                move |_, (end, start, round)| months_between(end, start, round, zone),
            );
            let [end, start] = [0, 1].map(|index| call.arg_as(index, &Type::Timestamp));
            Ok(kernel.call([end?, start?, call.arg_or(2, &Type::Boolean, true)?], Type::Double))
        },
    },
    Function {
        signature: "timestampadd(unit, count, timestamp)",
        aliases: &[],
        about: "The timestamp so many units later. The unit is a bare word from YEAR to MICROSECOND.",
        example: ("timestampadd(HOUR, 36, TIMESTAMP '2024-02-28 00:00:00')", "2024-02-29 12:00:00"),
        bind: timestampadd,
    },
    Function {
        signature: "timestampdiff(unit, start, end)",
        aliases: &[],
        about: "The whole units from one timestamp to another, by the wall clock.",
        example: ("timestampdiff(MONTH, DATE '2024-01-31', DATE '2024-03-30')", "1"),
        bind: timestampdiff,
    },
];

/// Whether Spark adds a value of this type to a date as days.
pub(super) fn counts_days(ty: &Type) -> bool {
    matches!(ty, Type::TinyInt | Type::SmallInt | Type::Int | Type::Number)
}

pub(super) fn is_whole_number(text: &str) -> bool {
    text.trim().parse::<i32>().is_ok()
}

fn day_count(call: &Call<'_>) -> Bound {
    let count = call.arg(1)?;
    let is_readable = !call.is_legacy() || count.text().is_some_and(is_whole_number);
    call.arg_among(1, |ty| counts_days(ty) || *ty == Type::String && is_readable, &Type::Int)
}

/// Adds `days` times `sign`. As in Spark, the sum wraps past five million years.
pub(super) fn add_days(date: Expr, days: Expr, sign: i32) -> Expr {
    let name = if sign < 0 { "date_sub" } else { "date_add" };
    let kernel = Kernel::new::<(Date, i64), Date>(name, move |_, (date, days)| {
        Date(date.0.wrapping_add((days as i32).wrapping_mul(sign)))
    });
    kernel.call([date, days], Type::Date)
}

pub(super) fn add_months() -> Kernel {
    Kernel::fallible::<(Date, i64), Date>("add_months", |_, (date, months)| {
        date.plus_months(months).ok_or_else(number_overflow)
    })
}

#[inline]
fn last_day(date: Date) -> Date {
    let (year, month, day) = date.ymd();
    Date(date.0.saturating_add_unsigned(days_in_month(year, month) - day))
}

fn next_day(call: &Call<'_>) -> Bound {
    let (date, name) = (call.arg_as(0, &Type::Date)?, call.arg_as(1, &Type::String)?);
    let number = Kernel::fallible::<&str, i64>("weekday_number", |_, name| {
        let position = WEEKDAY_NAMES.iter().position(|full| {
            [&full[..2], &full[..3], full].iter().any(|form| form.eq_ignore_ascii_case(name))
        });
        let unknown = || fault!("ILLEGAL_DAY_OF_WEEK", "the text does not name a day of the week");
        position.map(|position| position as i64).ok_or_else(unknown)
    });
    let weekday = number.null_on_fault(call.is_legacy()).call([name], Type::Int);
    let kernel = Kernel::new::<(Date, i64), Date>("next_day", |_, (date, weekday)| {
        let ahead = (weekday.rem_euclid(7) as u32 + 6 - date.weekday()) % 7 + 1;
        Date(date.0.wrapping_add_unsigned(ahead))
    });
    Ok(kernel.call([date, weekday], Type::Date))
}

fn months_between(end: Timestamp, start: Timestamp, round: bool, zone: Zone) -> f64 {
    let [(end_date, end_month, end_day), (start_date, start_month, start_day)] =
        [end, start].map(|at| {
            let date = zone.wall_clock(at).date;
            let (month, day) = month_and_day(date);
            (date, month, day)
        });
    let months = (end_month - start_month) as f64;
    let ends_month = |date, day| day >= 28 && last_day(date) == date;
    if end_day == start_day || ends_month(end_date, end_day) && ends_month(start_date, start_day) {
        return months;
    }
    let second_of_day =
        |at: Timestamp, date| (at.0 - zone.start_of_day(date).unwrap_or(at).0) / MICROS_PER_SECOND;
    let seconds = (end_day - start_day) * 86_400 + second_of_day(end, end_date)
        - second_of_day(start, start_date);
    let exact = months + seconds as f64 / (31.0 * 86_400.0);
    if round { round_as_java(exact * 1e8) as f64 / 1e8 } else { exact }
}

/// Rounds as Java's `Math.round` does: ties go towards positive infinity, and the result saturates.
#[inline]
pub(super) fn round_as_java(number: f64) -> i64 {
    let whole = number as i64;
    let rest = number - whole as f64;
    whole.saturating_add(i64::from(rest >= 0.5) - i64::from(rest < -0.5))
}

fn unit(call: &Call<'_>, aliases: &[(&str, Unit)]) -> Result<Unit, Diagnostic> {
    let name = call.arg(0)?;
    name.text().and_then(|name| Unit::named(name, aliases)).ok_or_else(|| {
        Diagnostic::new(format!("`{}` does not know this unit", call.name)).at(name.span()).help(
            "use YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND",
        )
    })
}

fn timestampadd(call: &Call<'_>) -> Bound {
    let unit = unit(call, &[("dayofyear", Unit::Days(1))])?;
    let (count, (timestamp, zone)) = (call.arg_as(1, &Type::BigInt)?, call.any_timestamp(2)?);
    let kernel =
        Kernel::fallible::<(i64, Timestamp), Timestamp>(call.name, move |_, (count, at)| {
            let moved = match unit {
                Unit::Months(size) => plus_months(at, count.saturating_mul(size.into()), zone),
                Unit::Days(size) => plus_days(at, count.saturating_mul(size.into()), zone),
                Unit::Micros(size) => {
                    count.checked_mul(size).and_then(|micros| plus_micros(at, micros))
                }
            };
            moved.ok_or_else(overflow)
        });
    let ty = timestamp.ty().clone();
    Ok(kernel.call([count, timestamp], ty))
}

fn timestampdiff(call: &Call<'_>) -> Bound {
    let (unit, zone) = (unit(call, &[])?, call.settings.zone);
    let kernel =
        Kernel::fallible::<(Timestamp, Timestamp), i64>(call.name, move |_, (start, end)| {
            let (start, end) = (zone.wall_clock(start), zone.wall_clock(end));
            let size = match unit {
                Unit::Months(size) => return Ok(whole_months(start, end) / i64::from(size)),
                Unit::Days(size) => i64::from(size) * MICROS_PER_DAY,
                Unit::Micros(size) => size,
            };
            let (count, _) = decimal::divide(micros_between(start, end), size.into());
            count.try_into().map_err(|_| overflow())
        });
    let [start, end] = [1, 2].map(|index| call.arg_as(index, &Type::Timestamp));
    let kernel = if unit == Unit::Micros(1) { kernel } else { kernel.failing_only_on_limits() };
    Ok(kernel.call([start?, end?], Type::BigInt))
}

fn whole_months(start: WallClock, end: WallClock) -> i64 {
    // A last day that is not complete does not count.
    let direction = end.date.cmp(&start.date);
    let is_partial = start.micros.cmp(&end.micros) == direction;
    let end = Date(end.date.0 - if is_partial { direction as i32 } else { 0 });
    let [start, end] = [start.date, end].map(month_and_day).map(|(month, day)| month * 32 + day);
    (end - start) / 32
}
