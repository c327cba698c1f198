//! Dates, timestamps and intervals from their parts.

use super::interval::{DAY_TO_SECOND, YEAR_TO_MONTH, months_in_range};
use super::{interval_overflow, number_overflow, overflow, parse_zone};
use crate::coerce::Bound;
use crate::functions::prepared::Prepared;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::time::{MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, WallClock, days_in_month};
use crate::value::{Date, Decimal, Fault, Interval, Timestamp, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "make_date(year, month, day)",
        aliases: &[],
        about: "The date with these parts.",
        example: ("make_date(2024, 2, 29)", "2024-02-29"),
        bind: |call| {
            let lenient = call.is_legacy();
            let kernel = Kernel::fallible::<(i64, i64, i64), Option<Date>>(
                call.name,
                move |_, (year, month, day)| forgive(lenient, date(year, month, day)),
            );
            call.apply(&[Type::Int, Type::Int, Type::Int], Type::Date, kernel)
        },
    },
    Function {
        signature: "make_timestamp(date_or_year[, month, day, hour, minute, seconds[, zone]])",
        aliases: &[],
        about: "The timestamp with these parts, in the set zone or the given one; or the start of a date.",
        example: ("make_timestamp(2024, 2, 29, 13, 30, 1.5, '+01:00')", "2024-02-29 12:30:01.5"),
        bind: |call| make_timestamp(call, Type::Timestamp, call.is_legacy()),
    },
    Function {
        signature: "try_make_timestamp(date_or_year[, month, day, hour, minute, seconds[, zone]])",
        aliases: &[],
        about: "As `make_timestamp`, but NULL if a part is out of range.",
        example: ("try_make_timestamp(2023, 2, 29, 0, 0, 0) IS NULL", "true"),
        bind: |call| make_timestamp(call, Type::Timestamp, true),
    },
    Function {
        signature: "make_timestamp_ltz(year, month, day, hour, minute, seconds[, zone])",
        aliases: &[],
        about: "The timestamp with these parts, in the set zone or the given one.",
        example: ("make_timestamp_ltz(2024, 2, 29, 23, 59, 60)", "2024-03-01 00:00:00"),
        bind: |call| make_timestamp(call, Type::Timestamp, call.is_legacy()),
    },
    Function {
        signature: "try_make_timestamp_ltz(year, month, day, hour, minute, seconds[, zone])",
        aliases: &[],
        about: "As `make_timestamp_ltz`, but NULL if a part is out of range.",
        example: ("try_make_timestamp_ltz(2024, 13, 1, 0, 0, 0) IS NULL", "true"),
        bind: |call| make_timestamp(call, Type::Timestamp, true),
    },
    Function {
        signature: "make_timestamp_ntz(year, month, day, hour, minute, seconds)",
        aliases: &[],
        about: "The wall-clock time with these parts.",
        example: ("make_timestamp_ntz(2024, 2, 29, 13, 30, 0)", "2024-02-29 13:30:00"),
        bind: |call| make_timestamp(call, Type::TimestampNtz, call.is_legacy()),
    },
    Function {
        signature: "try_make_timestamp_ntz(year, month, day, hour, minute, seconds)",
        aliases: &[],
        about: "As `make_timestamp_ntz`, but NULL if a part is out of range.",
        example: ("try_make_timestamp_ntz(2024, 2, 29, 24, 0, 0) IS NULL", "true"),
        bind: |call| make_timestamp(call, Type::TimestampNtz, true),
    },
    Function {
        signature: "make_interval([years[, months[, weeks[, days[, hours[, minutes[, seconds]]]]]]])",
        aliases: &[],
        about: "An interval that mixes months, days and time.",
        example: ("make_interval(1, 2, 1, 1)", "1 years 2 months 8 days"),
        bind: |call| make_interval(call, call.is_legacy()),
    },
    Function {
        signature: "try_make_interval(years[, months[, weeks[, days[, hours[, minutes[, seconds]]]]]])",
        aliases: &[],
        about: "As `make_interval`, but NULL if it is out of range.",
        example: ("try_make_interval(2000000000) IS NULL", "true"),
        bind: |call| make_interval(call, true),
    },
    Function {
        signature: "make_ym_interval([years[, months]])",
        aliases: &[],
        about: "A year-month interval.",
        example: ("make_ym_interval(1, 14)", "INTERVAL '2-2' YEAR TO MONTH"),
        bind: |call| {
            let kernel = Kernel::fallible::<(i64, i64), i64>(call.name, |_, (years, months)| {
                let months = total(&[(years, 12)], months.into());
                months.and_then(months_in_range).ok_or_else(interval_overflow)
            });
            Ok(kernel.call(whole_parts(call, 2)?, YEAR_TO_MONTH))
        },
    },
    Function {
        signature: "make_dt_interval([days[, hours[, minutes[, seconds]]]])",
        aliases: &[],
        about: "A day-time interval.",
        example: ("make_dt_interval(1, 2, 3, 4.5)", "INTERVAL '1 02:03:04.5' DAY TO SECOND"),
        bind: |call| {
            let kernel = Kernel::fallible::<(i64, i64, i64, i128), i64>(
                call.name,
                |_, (days, hours, minutes, micros)| {
                    let parts = [
                        (days, MICROS_PER_DAY),
                        (hours, MICROS_PER_HOUR),
                        (minutes, MICROS_PER_MINUTE),
                    ];
                    total(&parts, micros).ok_or_else(interval_overflow)
                },
            );
            Ok(kernel.call(parts_and_seconds(call, 3, 18)?, DAY_TO_SECOND))
        },
    },
];

/// The year, month, day, hour and minute, and the microseconds within the minute.
type TimestampParts = (i64, i64, i64, i64, i64, i128);

const OUT_OF_BOUNDS: &str = "DATETIME_FIELD_OUT_OF_BOUNDS";
const LEAP_FRACTION: &str = "INVALID_FRACTION_OF_SECOND";

/// The first `count` arguments as ints, with 0 for those left out.
fn whole_parts(call: &Call<'_>, count: usize) -> Result<Vec<Expr>, Diagnostic> {
    (0..count).map(|index| call.arg_or(index, &Type::Int, 0)).collect()
}

/// The first `count` arguments as ints, followed by the seconds as a decimal with six places.
fn parts_and_seconds(
    call: &Call<'_>,
    count: usize,
    precision: u8,
) -> Result<Vec<Expr>, Diagnostic> {
    let mut parts = whole_parts(call, count)?;
    parts.push(call.arg_or(count, &Type::Decimal(precision, 6), Decimal::of_type(0, 6))?);
    Ok(parts)
}

/// `start` plus each count times its size.
fn total(parts: &[(i64, i64)], start: i128) -> Option<i64> {
    let add = |sum: i64, &(count, size): &(i64, i64)| sum.checked_add(count.checked_mul(size)?);
    parts.iter().try_fold(start.try_into().ok()?, add)
}

/// If `lenient`, a part that is out of range gives NULL. An overflow of the whole still fails.
#[inline]
fn forgive<T>(lenient: bool, made: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match made {
        Err(fault) if lenient && matches!(fault.code(), OUT_OF_BOUNDS | LEAP_FRACTION) => Ok(None),
        made => made.map(Some),
    }
}

#[inline]
fn date(year: i64, month: i64, day: i64) -> Result<Date, Fault> {
    let exists = year.unsigned_abs() < 1_000_000_000
        && (1..=12).contains(&month)
        && (1..=days_in_month(year as i32, month as u32).into()).contains(&day);
    if !exists {
        return Err(fault!(OUT_OF_BOUNDS, "there is no such date"));
    }
    Date::from_ymd(year as i32, month as u32, day as u32).ok_or_else(number_overflow)
}

/// The wall-clock time with these parts. A 60th second is the start of the next minute.
fn wall_clock(
    (year, month, day, hour, minute, micros): TimestampParts,
) -> Result<WallClock, Fault> {
    // Spark keeps only the low 32 bits.
    let micros = i64::from(micros as i32);
    if (MICROS_PER_MINUTE + 1..MICROS_PER_MINUTE + 1_000_000).contains(&micros) {
        return Err(fault!(LEAP_FRACTION, "a 60th second cannot have a fraction"));
    }
    if !((0..24).contains(&hour)
        && (0..60).contains(&minute)
        && (0..=MICROS_PER_MINUTE).contains(&micros))
    {
        return Err(fault!(OUT_OF_BOUNDS, "there is no such time of day"));
    }
    let micros = hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + micros;
    let date = date(year, month, day)?.plus_days(micros / MICROS_PER_DAY).ok_or_else(overflow)?;
    Ok(WallClock { date, micros: micros % MICROS_PER_DAY })
}

fn make_timestamp(call: &Call<'_>, ty: Type, lenient: bool) -> Bound {
    match call.len() {
        1 => return call.cast(call.arg_among(0, |ty| *ty == Type::Date, &Type::Date)?, &ty),
        ..6 => return Err(Diagnostic::new(format!("`{}` takes 1, 6 or 7 arguments", call.name))),
        _ => {}
    }
    let mut arguments = parts_and_seconds(call, 5, 16)?;
    let name = call.arg_or(6, &Type::String, Value::Text(&call.zone_of(&ty).to_string()))?;
    let zones = Prepared::new(call, &name, parse_zone)?;
    arguments.push(name);
    let kernel = Kernel::fallible::<(i64, i64, i64, i64, i64, i128, &str), Option<Timestamp>>(
        call.name,
        move |_, (year, month, day, hour, minute, micros, name)| {
            let zone = zones.with(name, |&zone| Ok(zone))?;
            let clock = wall_clock((year, month, day, hour, minute, micros));
            forgive(lenient, clock.and_then(|clock| zone.instant(clock).ok_or_else(overflow)))
        },
    );
    Ok(kernel.call(arguments, ty))
}

fn make_interval(call: &Call<'_>, lenient: bool) -> Bound {
    let kernel = Kernel::fallible::<(i64, i64, i64, i64, i64, i64, i128), Interval>(
        call.name,
        |_, (years, months, weeks, days, hours, minutes, micros)| {
            let int = |large: i64, size, small: i64| {
                i32::try_from(large).ok()?.checked_mul(size)?.checked_add(small.try_into().ok()?)
            };
            let interval = || {
                let micros =
                    total(&[(hours, MICROS_PER_HOUR), (minutes, MICROS_PER_MINUTE)], micros)?;
                Some(Interval {
                    months: int(years, 12, months)?,
                    days: int(weeks, 7, days)?,
                    micros,
                })
            };
            interval().ok_or_else(number_overflow)
        },
    );
    Ok(kernel.null_on_fault(lenient).call(parts_and_seconds(call, 6, 18)?, Type::Interval))
}
