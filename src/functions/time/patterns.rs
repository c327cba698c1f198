//! Dates and timestamps to and from text, by Java's patterns.

use super::overflow;
use crate::coerce::{Bound, CastMode};
use crate::functions::prepared::Prepared;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel};
use crate::time::{DatePattern, MICROS_PER_SECOND};
use crate::value::{Timestamp, Type, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "date_format(timestamp, pattern)",
        aliases: &[],
        about: "The timestamp as text, by a Java date pattern.",
        example: ("date_format('2024-02-29', 'EEE, d MMM yyyy')", "Thu, 29 Feb 2024"),
        bind: |call| format(call, call.arg_as(0, &Type::Timestamp)?),
    },
    Function {
        signature: "from_unixtime(seconds[, pattern])",
        aliases: &[],
        about: "The time so many seconds after 1970-01-01 in UTC, as text.",
        example: ("from_unixtime(90)", "1970-01-01 00:01:30"),
        bind: |call| {
            let instant = Kernel::new::<i64, Timestamp>("timestamp_seconds", |_, seconds| {
                Timestamp(seconds.wrapping_mul(MICROS_PER_SECOND))
            });
            format(call, call.apply(&[Type::BigInt], Type::Timestamp, instant)?)
        },
    },
    Function {
        signature: "to_date(text[, pattern])",
        aliases: &[],
        about: "Reads a date, as a cast does or by a Java date pattern.",
        example: ("to_date('29/02/2024', 'dd/MM/yyyy')", "2024-02-29"),
        bind: |call| convert(call, &Type::Date, call.is_legacy()),
    },
    Function {
        signature: "try_to_date(text[, pattern])",
        aliases: &[],
        about: "As `to_date`, but NULL for text that does not fit.",
        example: ("try_to_date('30/02/2024', 'dd/MM/yyyy') IS NULL", "true"),
        bind: |call| convert(call, &Type::Date, true),
    },
    Function {
        signature: "to_timestamp(text[, pattern])",
        aliases: &["to_timestamp_ltz"],
        about: "Reads a timestamp, as a cast does or by a Java date pattern.",
        example: ("to_timestamp('2/29/24 1:30 PM', 'M/d/yy h:mm a')", "2024-02-29 13:30:00"),
        bind: |call| convert(call, &Type::Timestamp, call.is_legacy()),
    },
    Function {
        signature: "try_to_timestamp(text[, pattern])",
        aliases: &[],
        about: "As `to_timestamp`, but NULL for text that does not fit.",
        example: ("try_to_timestamp('soon') IS NULL", "true"),
        bind: |call| convert(call, &Type::Timestamp, true),
    },
    Function {
        signature: "to_timestamp_ntz(text[, pattern])",
        aliases: &[],
        about: "Reads a wall-clock time, and ignores any zone in the text.",
        example: ("to_timestamp_ntz('2024-02-29 13:30:00+09:00')", "2024-02-29 13:30:00"),
        bind: |call| convert(call, &Type::TimestampNtz, call.is_legacy()),
    },
    Function {
        signature: "unix_timestamp([time[, pattern]])",
        aliases: &[],
        about: "The seconds since 1970-01-01 in UTC: now, at a date or timestamp, or at the time in a text.",
        example: ("unix_timestamp('1970-01-02', 'yyyy-MM-dd')", "86400"),
        bind: unix_timestamp,
    },
    Function {
        signature: "to_unix_timestamp(time[, pattern])",
        aliases: &[],
        about: "As `unix_timestamp`.",
        example: ("to_unix_timestamp('1970-01-01 00:01:30')", "90"),
        bind: unix_timestamp,
    },
];

const DEFAULT_PATTERN: &str = "yyyy-MM-dd HH:mm:ss";

pub(in crate::functions) fn format(call: &Call<'_>, timestamp: Expr) -> Bound {
    let pattern = call.arg_or(1, &Type::String, DEFAULT_PATTERN)?;
    let patterns = Prepared::new(call, &pattern, DatePattern::for_writing)?;
    let (zone, is_valid) = (call.settings.zone, patterns.constant().is_some());
    let kernel = Kernel::fallible::<(Timestamp, &str), &str>(
        "date_format",
        move |scratch, (at, pattern)| {
            let mut text = scratch.string(pattern.len() + 8);
            patterns.with(pattern, |pattern| {
                pattern.write(&mut text, at, zone).map_err(|_| overflow())
            })?;
            Ok(text.into_bump_str())
        },
    );
    let kernel = if is_valid { kernel.failing_only_on_limits() } else { kernel };
    Ok(kernel.call([timestamp, pattern], Type::String))
}

/// Binds `to_date`, `to_timestamp` and their kin. If `lenient`, text that does not fit gives NULL.
fn convert(call: &Call<'_>, to: &Type, lenient: bool) -> Bound {
    let source = call.arg(0)?;
    let counts_seconds = source.ty().is_numeric() && *to == Type::Timestamp;
    if call.len() == 2 {
        if counts_seconds {
            return Err(call.bad_argument(0, "text, as there is a pattern"));
        }
        return call.cast(parse(call, &super::timestamp_type(to), lenient)?, to);
    }
    let is_cast = counts_seconds || source.ty().is_datetime() || *source.ty() == Type::Any;
    let source = if is_cast { source } else { call.arg_as(0, &Type::String)? };
    call.cast_in(if lenient { CastMode::Legacy } else { CastMode::Ansi }, source, to)
}

/// The first argument as a timestamp of type `to`. Only text is read by the pattern.
fn parse(call: &Call<'_>, to: &Type, lenient: bool) -> Bound {
    let pattern = call.arg_or(1, &Type::String, DEFAULT_PATTERN)?;
    if call.arg(0)?.ty().is_datetime() {
        // Spark keeps the count of microseconds, whether or not it had a zone.
        let time = call.arg_as(0, &super::timestamp_type(call.arg(0)?.ty()))?;
        return Ok(time.retyped(to.clone()));
    }
    let zone = (*to == Type::Timestamp).then_some(call.settings.zone);
    let patterns = Prepared::new(call, &pattern, move |pattern| {
        DatePattern::for_parsing(pattern).map_err(|fault| match zone {
            Some(_) => fault,
            // `timestamp_ntz` is newer than Spark 3, so no pattern has changed its meaning for that
            // type.
            None => fault!("INVALID_DATETIME_PATTERN", "{}", fault.message()),
        })
    })?;
    let kernel = Kernel::fallible::<(&str, &str), Option<Timestamp>>(
        "parse_time",
        move |_, (text, pattern)| match patterns.with(pattern, |pattern| Ok(pattern.parse(text)))? {
            Some(reading) => {
                let time =
                    zone.map_or_else(|| reading.clock.as_timestamp(), |zone| reading.instant(zone));
                time.ok_or_else(overflow).map(Some)
            }
            None if lenient => Ok(None),
            None => Err(fault!("CANNOT_PARSE_TIMESTAMP", "the text does not fit the date pattern")),
        },
    );
    Ok(kernel.call([call.arg_as(0, &Type::String)?, pattern], to.clone()))
}

fn unix_timestamp(call: &Call<'_>) -> Bound {
    let timestamp = match call.args()?.as_slice() {
        [] => call.now_as(&Type::Timestamp)?,
        [only] if *only.ty() == Type::Any => call.arg_as(0, &Type::Timestamp)?,
        [_, pattern] if !matches!(pattern.ty(), Type::String | Type::Null | Type::Any) => {
            return Err(call.bad_argument(1, "a string"));
        }
        [time, ..]
            if time.ty().is_datetime()
                || matches!(time.ty(), Type::String | Type::Null | Type::Any) =>
        {
            let ty = super::timestamp_type(time.ty());
            parse(call, &ty, call.is_legacy())?
        }
        _ => return Err(call.bad_argument(0, "a date, a timestamp or text")),
    };
    // Unlike `unix_seconds`, this rounds towards 1970.
    let kernel = Kernel::new::<Timestamp, i64>("unix_timestamp", |_, at| at.0 / MICROS_PER_SECOND);
    Ok(kernel.hint(Hint::Monotone).call([timestamp], Type::BigInt))
}
