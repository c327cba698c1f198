//! The literals `DATE '...'`, `TIMESTAMP '...'` and `INTERVAL ...`.

use super::interval::YEAR_TO_MONTH;
use crate::coerce::{Bound, Coercer};
use crate::ir::Expr;
use crate::syntax::{Diagnostic, IntervalPart};
use crate::time::{
    MICROS_PER_DAY, parse_date, parse_dated, parse_day_time, parse_interval, parse_timestamp,
    parse_year_month,
};
use crate::value::{DayTimeUnit, Timestamp, Type, Value, YearMonthUnit};

/// A type's name followed by a string.
pub(crate) fn typed(coercer: &Coercer, keyword: &str, text: &str) -> Bound {
    let ty = match keyword.to_ascii_lowercase().as_str() {
        "date" => Type::Date,
        "timestamp" | "timestamp_ltz" => Type::Timestamp,
        "timestamp_ntz" => Type::TimestampNtz,
        "interval" => return interval_of_units(text),
        _ => {
            return Err(Diagnostic::new(format!("there is no literal of type {keyword}")).help(
                "a string can follow DATE, TIMESTAMP, TIMESTAMP_LTZ, TIMESTAMP_NTZ, INTERVAL or X",
            ));
        }
    };
    if let Some(named) = coercer.named_time(text, &ty) {
        return named;
    }
    let zone = coercer.settings.zone;
    let value = match (&ty, parse_dated(text)) {
        (Type::Date, _) => parse_date(text).map(Value::Date),
        (Type::TimestampNtz, Some(reading)) => reading.clock.as_timestamp().map(Value::Timestamp),
        (_, Some(reading)) => reading.instant(zone).map(Value::Timestamp),
        // A time without a date is on the day of each evaluation.
        (Type::Timestamp, None) if parse_timestamp(text, zone, Timestamp::default).is_some() => {
            return coercer.cast(Expr::constant(text, Type::String), &ty);
        }
        _ => None,
    };
    value.map(|value| Expr::constant(value, ty.clone())).ok_or_else(|| {
        let form = if ty == Type::Date { "2024-02-29" } else { "2024-02-29 13:30:00" };
        Diagnostic::new(format!("this is not a valid {ty}")).help(format!("write it as '{form}'"))
    })
}

/// `INTERVAL 1 YEAR -2 MONTHS`, or `INTERVAL '1:30' HOUR TO MINUTE`.
pub(crate) fn interval(parts: &[IntervalPart<'_>]) -> Bound {
    let signed = |part: &IntervalPart<'_>| match (part.negative, part.value.strip_prefix('-')) {
        (false, _) => part.value.to_string(),
        (true, Some(positive)) => positive.to_owned(),
        (true, None) => format!("-{}", part.value),
    };
    match parts {
        [only @ IntervalPart { to_unit: Some(last), .. }] => {
            interval_of_range(&signed(only), only.unit, last)
        }
        _ if parts.iter().any(|part| part.to_unit.is_some()) => {
            Err(Diagnostic::new("an interval with TO has no other parts"))
        }
        _ if parts.iter().any(|part| part.value.contains(char::is_alphabetic)) => {
            Err(Diagnostic::new("only a number can stand before an interval's unit"))
        }
        _ => {
            let terms: Vec<_> =
                parts.iter().map(|part| format!("{} {}", signed(part), part.unit)).collect();
            interval_of_units(&terms.join(" "))
        }
    }
}

fn year_month_unit(word: &str) -> Option<YearMonthUnit> {
    [YearMonthUnit::Year, YearMonthUnit::Month]
        .into_iter()
        .find(|unit| unit.keyword().eq_ignore_ascii_case(word))
}

fn day_time_unit(word: &str) -> Option<DayTimeUnit> {
    DayTimeUnit::Day
        .through(DayTimeUnit::Second)
        .find(|unit| unit.keyword().eq_ignore_ascii_case(word))
}

fn interval_of_range(text: &str, first: &str, last: &str) -> Bound {
    let (count, ty) = match (
        year_month_unit(first).zip(year_month_unit(last)),
        day_time_unit(first).zip(day_time_unit(last)),
    ) {
        (Some((first, last)), _) if first < last => {
            (parse_year_month(text, first, last), YEAR_TO_MONTH)
        }
        (_, Some((first, last))) if first < last => {
            (parse_day_time(text, first, last), Type::DayTime(first, last))
        }
        _ => return Err(Diagnostic::new(format!("there is no interval from {first} to {last}"))),
    };
    Ok(Expr::constant(count.map_err(|fault| Diagnostic::new(fault.message()))?, ty))
}

/// An interval such as `1 day 2 hours`, whose type runs from the largest unit that it names to the
/// smallest.
fn interval_of_units(text: &str) -> Bound {
    let invalid = || {
        Diagnostic::new("this is not a valid interval, or is too large")
            .help("write whole numbers with units, as in INTERVAL 1 DAY 12 HOURS; only seconds have fractions")
    };
    let interval = parse_interval(text).ok_or_else(invalid)?;
    let text = text.to_ascii_lowercase();
    let words = text.split(|c| c <= ' ').map(|word| match word.strip_suffix('s').unwrap_or(word) {
        "week" => "day",
        "millisecond" | "microsecond" => "second",
        word => word,
    });
    match (
        extremes(words.clone().filter_map(year_month_unit)),
        extremes(words.filter_map(day_time_unit)),
    ) {
        (Some((first, last)), None) => {
            Ok(Expr::constant(interval.months, Type::YearMonth(first, last)))
        }
        (None, Some((first, last))) => {
            let days = i64::from(interval.days).checked_mul(MICROS_PER_DAY);
            let micros =
                days.and_then(|days| days.checked_add(interval.micros)).ok_or_else(invalid)?;
            Ok(Expr::constant(micros, Type::DayTime(first, last)))
        }
        _ => Err(Diagnostic::new(
            "one interval literal cannot mix years or months with days or time",
        )
        .help("add two intervals one after the other, or use make_interval")),
    }
}

fn extremes<T: Ord>(units: impl Iterator<Item = T> + Clone) -> Option<(T, T)> {
    units.clone().min().zip(units.max())
}
