//! Dates and timestamps as counts since 1970-01-01.

use super::overflow;
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Hint, Kernel};
use crate::time::MICROS_PER_SECOND;
use crate::value::decimal::power_of_ten;
use crate::value::{Date, Fault, Timestamp, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "unix_date(date)",
        aliases: &[],
        about: "The days since 1970-01-01.",
        example: ("unix_date(DATE '1970-02-01')", "31"),
        bind: |call| {
            let date = call.arg_among(0, |ty| *ty == Type::Date, &Type::Date)?;
            let kernel = Kernel::new::<Date, i64>(call.name, |_, date| date.0.into());
            Ok(kernel.hint(Hint::Monotone).call([date], Type::Int))
        },
    },
    Function {
        signature: "date_from_unix_date(days)",
        aliases: &[],
        about: "The date so many days after 1970-01-01.",
        example: ("date_from_unix_date(31)", "1970-02-01"),
        bind: |call| {
            let kernel = Kernel::new::<i64, Date>(call.name, |_, days| Date(days as i32));
            call.apply(&[Type::Int], Type::Date, kernel)
        },
    },
    Function {
        signature: "unix_seconds(timestamp)",
        aliases: &[],
        about: "The seconds since 1970-01-01 in UTC, rounded down.",
        example: ("unix_seconds(TIMESTAMP '1970-01-01 00:01:00.5Z')", "60"),
        bind: count_of::<MICROS_PER_SECOND>,
    },
    Function {
        signature: "unix_millis(timestamp)",
        aliases: &[],
        about: "The milliseconds since 1970-01-01 in UTC, rounded down.",
        example: ("unix_millis(TIMESTAMP '1970-01-01 00:01:00.5Z')", "60500"),
        bind: count_of::<1000>,
    },
    Function {
        signature: "unix_micros(timestamp)",
        aliases: &[],
        about: "The microseconds since 1970-01-01 in UTC.",
        example: ("unix_micros(TIMESTAMP '1970-01-01 00:00:01Z')", "1000000"),
        bind: count_of::<1>,
    },
    Function {
        signature: "timestamp_seconds(seconds)",
        aliases: &[],
        about: "The timestamp so many seconds, which may have a fraction, after 1970-01-01 in UTC.",
        example: ("timestamp_seconds(90.5)", "1970-01-01 00:01:30.5"),
        bind: timestamp_seconds,
    },
    Function {
        signature: "timestamp_millis(milliseconds)",
        aliases: &[],
        about: "The timestamp so many milliseconds after 1970-01-01 in UTC.",
        example: ("timestamp_millis(90500)", "1970-01-01 00:01:30.5"),
        bind: |call| from_count(call, 1000),
    },
    Function {
        signature: "timestamp_micros(microseconds)",
        aliases: &[],
        about: "The timestamp so many microseconds after 1970-01-01 in UTC.",
        example: ("timestamp_micros(1500000)", "1970-01-01 00:00:01.5"),
        bind: |call| from_count(call, 1),
    },
];

fn count_of<const UNIT: i64>(call: &Call<'_>) -> Bound {
    let is_timestamp = |ty: &Type| matches!(ty, Type::Timestamp | Type::TimestampNtz);
    let ty = super::timestamp_type(call.arg(0)?.ty());
    let kernel = Kernel::new::<Timestamp, i64>(call.name, |_, at| at.0.div_euclid(UNIT));
    Ok(kernel.hint(Hint::Monotone).call([call.arg_among(0, is_timestamp, &ty)?], Type::BigInt))
}

fn from_count(call: &Call<'_>, unit: i64) -> Bound {
    let count = call.arg_among(0, |ty| ty.is_integer() || *ty == Type::Number, &Type::BigInt)?;
    let kernel = Kernel::fallible::<i64, Timestamp>(call.name, move |_, count| {
        count.checked_mul(unit).map(Timestamp).ok_or_else(overflow)
    });
    Ok(kernel.call([count], Type::Timestamp))
}

fn timestamp_seconds(call: &Call<'_>) -> Bound {
    let seconds = match call.arg(0)?.ty() {
        ty if ty.is_integer() => return from_count(call, MICROS_PER_SECOND),
        ty if ty.is_numeric() => call.arg(0)?,
        _ => call
            .arg_among(0, |_| false, &Type::Number)
            .map_err(|_| call.bad_argument(0, "a number"))?,
    };
    let kernel =
        Kernel::fallible::<Value, Option<Timestamp>>(call.name, |_, seconds| match seconds {
            Value::Int(seconds) => exact_micros(seconds.into(), 0).map(Some),
            Value::Decimal(seconds) => exact_micros(seconds.units(), seconds.scale()).map(Some),
            Value::Float(seconds) if seconds.is_finite() => {
                Ok(Some(Timestamp((seconds * 1e6) as i64)))
            }
            _ => Ok(None),
        });
    Ok(kernel.call([seconds], Type::Timestamp))
}

fn exact_micros(units: i128, scale: u8) -> Result<Timestamp, Fault> {
    let micros = match scale.checked_sub(6).map(power_of_ten) {
        Some(divisor) if units % divisor != 0 => {
            return Err(fault!(
                "ARITHMETIC_OVERFLOW",
                "the seconds have more than six decimal places"
            ));
        }
        Some(divisor) => units / divisor,
        None => units.saturating_mul(power_of_ten(6 - scale)),
    };
    micros.try_into().map(Timestamp).map_err(|_| overflow())
}
