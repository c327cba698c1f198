//! The year, hour and other parts of dates, timestamps and intervals.

use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel};
use crate::syntax::Diagnostic;
use crate::time::{
    MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, MONTH_NAMES,
    WEEKDAY_NAMES,
};
use crate::value::{Date, DayTimeUnit, Interval, Timestamp, Type, YearMonthUnit};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "year(date)",
        aliases: &[],
        about: "The year.",
        example: ("year(DATE '2024-02-29')", "2024"),
        bind: |call| DatePart::Year.of_datetime(call, 0),
    },
    Function {
        signature: "quarter(date)",
        aliases: &[],
        about: "The quarter of the year, from 1 to 4.",
        example: ("quarter('2024-08-01')", "3"),
        bind: |call| DatePart::Quarter.of_datetime(call, 0),
    },
    Function {
        signature: "month(date)",
        aliases: &[],
        about: "The month, from 1 to 12.",
        example: ("month('2024-02-29')", "2"),
        bind: |call| DatePart::Month.of_datetime(call, 0),
    },
    Function {
        signature: "weekofyear(date)",
        aliases: &[],
        about: "The ISO week. Weeks start on Monday, and week 1 has the year's first Thursday.",
        example: ("weekofyear('2021-01-03')", "53"),
        bind: |call| DatePart::Week.of_datetime(call, 0),
    },
    Function {
        signature: "day(date)",
        aliases: &["dayofmonth"],
        about: "The day of the month.",
        example: ("day('2024-02-29')", "29"),
        bind: |call| DatePart::Day.of_datetime(call, 0),
    },
    Function {
        signature: "dayofyear(date)",
        aliases: &[],
        about: "The day of the year, from 1.",
        example: ("dayofyear('2024-02-29')", "60"),
        bind: |call| DatePart::DayOfYear.of_datetime(call, 0),
    },
    Function {
        signature: "dayofweek(date)",
        aliases: &[],
        about: "The day of the week, from 1 for Sunday to 7 for Saturday.",
        example: ("dayofweek('2024-02-29')", "5"),
        bind: |call| DatePart::DayOfWeek.of_datetime(call, 0),
    },
    Function {
        signature: "weekday(date)",
        aliases: &[],
        about: "The day of the week, from 0 for Monday to 6 for Sunday.",
        example: ("weekday('2024-02-29')", "3"),
        bind: |call| call.apply(&[Type::Date], Type::Int, of_date(call.name, Date::weekday)),
    },
    Function {
        signature: "dayname(date)",
        aliases: &[],
        about: "The first three letters of the weekday's English name.",
        example: ("dayname('2024-02-29')", "Thu"),
        bind: |call| name(call, |date| WEEKDAY_NAMES[date.weekday() as usize]),
    },
    Function {
        signature: "monthname(date)",
        aliases: &[],
        about: "The first three letters of the month's English name.",
        example: ("monthname('2024-02-29')", "Feb"),
        bind: |call| name(call, |date| MONTH_NAMES[date.ymd().1 as usize - 1]),
    },
    Function {
        signature: "hour(timestamp[, ...])",
        aliases: &[],
        about: "The hour, from 0 to 23. As in Spark, further arguments are ignored.",
        example: ("hour('2024-02-29 13:45:10')", "13"),
        bind: |call| DatePart::Hour.of_datetime(call, 0),
    },
    Function {
        signature: "minute(timestamp[, ...])",
        aliases: &[],
        about: "The minute. Further arguments are ignored.",
        example: ("minute('2024-02-29 13:45:10')", "45"),
        bind: |call| DatePart::Minute.of_datetime(call, 0),
    },
    Function {
        signature: "second(timestamp[, ...])",
        aliases: &[],
        about: "The second, without its fraction. Further arguments are ignored.",
        example: ("second('2024-02-29 13:45:10.9')", "10"),
        bind: |call| of_clock::<MICROS_PER_SECOND, 60>(call, 0, "second"),
    },
    Function {
        signature: "date_part(part, source)",
        aliases: &["datepart", "extract"],
        about: "A named part of a date, timestamp or interval; also `EXTRACT(part FROM source)`.",
        example: ("date_part('second', TIMESTAMP '2024-02-29 13:45:10.5')", "10.500000"),
        bind: date_part,
    },
];

/// The seconds of a minute, with their fraction.
const SECONDS: Type = Type::Decimal(8, 6);

#[derive(Clone, Copy, PartialEq, Eq)]
enum DatePart {
    Year,
    YearOfWeek,
    Quarter,
    Month,
    Week,
    Day,
    DayOfWeek,
    IsoDayOfWeek,
    DayOfYear,
    Hour,
    Minute,
    Second,
}

fn date_part(call: &Call<'_>) -> Bound {
    let (name, source) = (call.arg(0)?, call.arg(1)?);
    if name.value().is_some_and(|name| name.is_null())
        && matches!(name.ty(), Type::Null | Type::String)
    {
        return Ok(Expr::null(Type::Double));
    }
    let text = name.text().ok_or_else(|| call.bad_argument(0, "a constant string"))?;
    let ty = source.ty().clone();
    let missing = || Diagnostic::new(format!("{ty} has no part called `{text}`")).at(name.span());
    let part = DatePart::named(text).ok_or_else(missing)?;
    match ty {
        Type::YearMonth(..) | Type::DayTime(..) | Type::Interval => {
            part.of_interval(source).ok_or_else(missing)
        }
        _ => part.of_datetime(call, 1),
    }
}

impl DatePart {
    fn named(name: &str) -> Option<DatePart> {
        Some(match name.to_ascii_lowercase().as_str() {
            "year" | "y" | "years" | "yr" | "yrs" => DatePart::Year,
            "yearofweek" => DatePart::YearOfWeek,
            "quarter" | "qtr" => DatePart::Quarter,
            "month" | "mon" | "mons" | "months" => DatePart::Month,
            "week" | "w" | "weeks" => DatePart::Week,
            "day" | "d" | "days" => DatePart::Day,
            "dayofweek" | "dow" => DatePart::DayOfWeek,
            "dayofweek_iso" | "dow_iso" => DatePart::IsoDayOfWeek,
            "doy" => DatePart::DayOfYear,
            "hour" | "h" | "hours" | "hr" | "hrs" => DatePart::Hour,
            "minute" | "m" | "min" | "mins" | "minutes" => DatePart::Minute,
            "second" | "s" | "sec" | "seconds" | "secs" => DatePart::Second,
            _ => return None,
        })
    }

    /// This part of the argument at `index`.
    fn of_datetime(self, call: &Call<'_>, index: usize) -> Bound {
        let kernel = match self {
            DatePart::Year => of_date("year", Date::year).hint(Hint::Monotone),
            DatePart::YearOfWeek => of_date("yearofweek", |date| date.iso_week().0),
            DatePart::Quarter => of_date("quarter", |date| date.ymd().1.div_ceil(3)),
            DatePart::Month => of_date("month", |date| date.ymd().1),
            DatePart::Week => of_date("weekofyear", |date| date.iso_week().1),
            DatePart::Day => of_date("day", |date| date.ymd().2),
            DatePart::DayOfWeek => of_date("dayofweek", |date| (date.weekday() + 1) % 7 + 1),
            DatePart::IsoDayOfWeek => of_date("dayofweek_iso", |date| date.weekday() + 1),
            DatePart::DayOfYear => of_date("dayofyear", Date::day_of_year),
            DatePart::Hour => return of_clock::<MICROS_PER_HOUR, 24>(call, index, "hour"),
            DatePart::Minute => return of_clock::<MICROS_PER_MINUTE, 60>(call, index, "minute"),
            DatePart::Second => {
                let (timestamp, zone) = call.any_timestamp(index)?;
                let kernel = Kernel::new::<Timestamp, i128>("seconds", move |_, at| {
                    (zone.wall_clock(at).micros % MICROS_PER_MINUTE).into()
                });
                return Ok(kernel.call([timestamp], SECONDS));
            }
        };
        Ok(kernel.call([call.arg_as(index, &Type::Date)?], Type::Int))
    }

    /// This part of an interval, or `None` if the interval's type lacks it.
    fn of_interval(self, interval: Expr) -> Option<Expr> {
        let has = |months: Option<YearMonthUnit>, time: Option<DayTimeUnit>| match *interval.ty() {
            Type::YearMonth(first, last) => {
                months.is_some_and(|unit| (first..=last).contains(&unit))
            }
            Type::DayTime(first, last) => time.is_some_and(|unit| (first..=last).contains(&unit)),
            _ => true,
        };
        // The part is the interval's count of months or microseconds, `% whole / size`.
        let (whole, size, ty) = match self {
            DatePart::Year if has(Some(YearMonthUnit::Year), None) => (None, 12, Type::Int),
            DatePart::Month if has(Some(YearMonthUnit::Month), None) => {
                (Some(12), 1, Type::TinyInt)
            }
            DatePart::Day if has(None, Some(DayTimeUnit::Day)) => (None, MICROS_PER_DAY, Type::Int),
            DatePart::Hour if has(None, Some(DayTimeUnit::Hour)) => {
                (Some(MICROS_PER_DAY), MICROS_PER_HOUR, Type::TinyInt)
            }
            DatePart::Minute if has(None, Some(DayTimeUnit::Minute)) => {
                (Some(MICROS_PER_HOUR), MICROS_PER_MINUTE, Type::TinyInt)
            }
            DatePart::Second if has(None, Some(DayTimeUnit::Second)) => {
                (Some(MICROS_PER_MINUTE), 1, SECONDS)
            }
            _ => return None,
        };
        let part = move |count: i64| whole.map_or(count, |whole| count % whole) / size;
        let kernel = match (interval.ty(), self) {
            (Type::Interval, DatePart::Second) => {
                Kernel::new::<Interval, i128>("seconds", move |_, all| part(all.micros).into())
            }
            (_, DatePart::Second) => {
                Kernel::new::<i64, i128>("seconds", move |_, micros| part(micros).into())
            }
            (Type::Interval, _) => {
                Kernel::new::<Interval, i64>("date_part", move |_, all| match self {
                    DatePart::Year | DatePart::Month => part(all.months.into()),
                    DatePart::Day => i64::from(all.days) + part(all.micros),
                    _ => part(all.micros),
                })
            }
            _ => Kernel::new::<i64, i64>("date_part", move |_, count| part(count)),
        };
        Some(kernel.call([interval], ty))
    }
}

fn of_date<N: Into<i64>>(
    name: &'static str,
    part: impl Fn(Date) -> N + Send + Sync + 'static,
) -> Kernel {
    Kernel::new::<Date, i64>(name, move |_, date| part(date).into())
}

/// A part of the time of day that advances every `STEP` microseconds, and wraps after `STEPS`
/// steps.
fn of_clock<const STEP: i64, const STEPS: i64>(
    call: &Call<'_>,
    index: usize,
    name: &'static str,
) -> Bound {
    if let Ok(extra) = call.arg(index + 1) {
        let warning = Diagnostic::new(format!("`{name}` ignores all but its first argument"));
        call.warn(warning.at(extra.span()).help("for another zone, use `from_utc_timestamp`"));
    }
    let (timestamp, zone) = call.any_timestamp(index)?;
    let kernel = if zone.fixed_offset() == Some(0) {
        Kernel::new::<Timestamp, i64>(name, |_, at| {
            (at.0.rem_euclid(STEP * STEPS) as u64 / STEP as u64) as i64
        })
    } else {
        Kernel::new::<Timestamp, i64>(name, move |_, at| zone.wall_clock(at).micros / STEP % STEPS)
    };
    Ok(kernel.call([timestamp], Type::Int))
}

fn name(call: &Call<'_>, in_full: fn(Date) -> &'static str) -> Bound {
    let kernel = Kernel::new::<Date, &str>(call.name, move |_, date| &in_full(date)[..3]);
    call.apply(&[Type::Date], Type::String, kernel)
}
