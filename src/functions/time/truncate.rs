//! Rounding dates and timestamps down.

use hashbrown::HashSet;

use super::number_overflow;
use super::shift::{month_and_day, plus_day_time, plus_micros, plus_months};
use super::unit::Unit;
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel, Node};
use crate::time::{
    MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, WallClock, Zone,
};
use crate::value::{Date, Timestamp, Type, Value};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "trunc(date, unit)",
        aliases: &[],
        about: "The first day of the date's 'year', 'quarter', 'month' or 'week'; NULL for any other unit.",
        example: ("trunc('2024-08-15', 'quarter')", "2024-07-01"),
        bind: trunc,
    },
    Function {
        signature: "date_trunc(unit, timestamp)",
        aliases: &[],
        about: "The start of the timestamp's unit, from 'year' to 'microsecond'; NULL for any other.",
        example: ("date_trunc('hour', '2024-08-15 10:45:00')", "2024-08-15 10:00:00"),
        bind: date_trunc,
    },
    Function {
        signature: "time_bucket(size, timestamp[, origin])",
        aliases: &[],
        about: "The start of the timestamp's bucket, counting intervals from 1970 or from the origin.",
        example: (
            "time_bucket(INTERVAL 15 MINUTES, TIMESTAMP '2024-08-15 10:44:00')",
            "2024-08-15 10:30:00",
        ),
        bind: time_bucket,
    },
];

fn unit_named(name: &str) -> Option<Unit> {
    let (year, month) = (Unit::Months(12), Unit::Months(1));
    let aliases =
        [("yyyy", year), ("yy", year), ("mon", month), ("mm", month), ("dd", Unit::Days(1))];
    Unit::named(name, &aliases)
}

/// The name if it is a known unit, or else NULL, which keeps the other argument from being
/// evaluated.
fn unless_unknown(name: Expr, unit: fn(&str) -> Option<Unit>) -> Expr {
    let kernel = Kernel::new::<&str, Option<&str>>("unit", move |_, name| unit(name).map(|_| name));
    kernel.call([name], Type::String)
}

fn trunc(call: &Call<'_>) -> Bound {
    let (date, name) = (call.arg_as(0, &Type::Date)?, call.arg_as(1, &Type::String)?);
    let longer_than_a_day = |name: &str| {
        unit_named(name).filter(|unit| matches!(unit, Unit::Months(_) | Unit::Days(7)))
    };
    Ok(match name.text().map(longer_than_a_day) {
        Some(None) => Expr::null(Type::Date),
        Some(Some(unit)) => {
            Kernel::new::<Date, Date>("trunc", move |_, date| first_day(date, unit))
                .hint(Hint::Monotone)
                .call([date], Type::Date)
        }
        None => Kernel::new::<(&str, Date), Option<Date>>("trunc", move |_, (name, date)| {
            Some(first_day(date, longer_than_a_day(name)?))
        })
        .call([unless_unknown(name, longer_than_a_day), date], Type::Date),
    })
}

/// The first day of the unit that contains `date`. The result saturates at the least date, which
/// keeps the function monotonic.
#[inline]
fn first_day(date: Date, unit: Unit) -> Date {
    let days_back = match unit {
        Unit::Months(12) => date.day_of_year() - 1,
        Unit::Months(3) => {
            let (year, month, _) = date.ymd();
            return Date::from_ymd(year, month - (month - 1) % 3, 1).unwrap_or(Date(i32::MIN));
        }
        Unit::Months(_) => date.ymd().2 - 1,
        Unit::Days(7) => date.weekday(),
        _ => 0,
    };
    Date(date.0.saturating_sub_unsigned(days_back))
}

fn date_trunc(call: &Call<'_>) -> Bound {
    let (name, timestamp) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::Timestamp)?);
    let zone = call.settings.zone;
    let Some(constant) = name.text() else {
        let kernel =
            Kernel::new::<(&str, Timestamp), Option<Timestamp>>(call.name, move |_, (name, at)| {
                Some(start_of(unit_named(name)?, at, zone))
            });
        return Ok(kernel.call([unless_unknown(name, unit_named), timestamp], Type::Timestamp));
    };
    let Some(unit) = unit_named(constant) else {
        return Ok(Expr::null(Type::Timestamp));
    };
    let kernel = match (unit, zone.fixed_offset()) {
        (Unit::Days(1), Some(0)) => floor::<MICROS_PER_DAY>(),
        (Unit::Micros(MICROS_PER_HOUR), Some(0)) => floor::<MICROS_PER_HOUR>(),
        (Unit::Micros(MICROS_PER_MINUTE), Some(0)) => floor::<MICROS_PER_MINUTE>(),
        (Unit::Micros(MICROS_PER_SECOND), _) => floor::<MICROS_PER_SECOND>(),
        (_, offset) => {
            Kernel::new::<Timestamp, Timestamp>(call.name, move |_, at| start_of(unit, at, zone))
                .hint(if offset.is_some() { Hint::Monotone } else { Hint::None })
        }
    };
    Ok(kernel.call([timestamp], Type::Timestamp))
}

/// Rounds down to a multiple of `SIZE`, which is a constant so that the division compiles to a
/// multiplication.
fn floor<const SIZE: i64>() -> Kernel {
    Kernel::new::<Timestamp, Timestamp>("date_trunc", |_, at| {
        Timestamp(at.0.saturating_sub(at.0.rem_euclid(SIZE)))
    })
    .hint(Hint::Monotone)
}

/// The start of the unit that contains `at`. The result saturates at the least timestamp.
#[inline]
fn start_of(unit: Unit, at: Timestamp, zone: Zone) -> Timestamp {
    let offset = zone.offset(at);
    let clock = WallClock::at_offset(at, offset);
    let start = match unit {
        Unit::Micros(size) => WallClock { micros: clock.micros - clock.micros % size, ..clock },
        _ => WallClock::midnight(first_day(clock.date, unit)),
    };
    zone.instant_preferring(start, offset).unwrap_or(Timestamp(i64::MIN))
}

fn time_bucket(call: &Call<'_>) -> Bound {
    let size = call.arg(0)?;
    let is_interval = matches!(size.ty(), Type::YearMonth(..) | Type::DayTime(..) | Type::Null);
    if !is_interval || !matches!(size.value(), Some(Value::Int(1..) | Value::Null)) {
        return Err(call.bad_argument(0, "a constant interval above zero"));
    }
    let given = call.args()?;
    let ty = given[1..].iter().map(Expr::ty).find(|ty| !matches!(ty, Type::Null | Type::Any));
    let ty = super::timestamp_type(ty.unwrap_or(&Type::Timestamp));
    let zone = call.zone_of(&ty);
    let timestamp = call.arg_among(1, |given| *given == ty, &ty)?;
    let origin = match call.len() {
        2 => Expr::constant(zone.start_of_day(Date(0)), ty.clone()),
        _ => call.arg_among(2, |given| *given == ty, &ty)?,
    };
    if varies_by_row(&origin) {
        return Err(call.bad_argument(2, "a constant"));
    }
    let bucket =
        if matches!(size.ty(), Type::YearMonth(..)) { month_bucket } else { time_span_bucket };
    let kernel = Kernel::fallible::<(i64, Timestamp, Timestamp), Timestamp>(
        call.name,
        move |_, (size, at, origin)| {
            bucket(size.max(1), at, origin, zone).ok_or_else(number_overflow)
        },
    );
    Ok(kernel.call([size, timestamp, origin], ty))
}

fn varies_by_row(expr: &Expr) -> bool {
    let (mut open, mut seen) = (vec![expr], HashSet::new());
    while let Some(expr) = open.pop() {
        if matches!(expr.node(), Node::Field(_) | Node::Variable(_)) {
            return true;
        }
        if seen.insert(expr.id()) {
            expr.node().for_each_child(|child| open.push(child));
        }
    }
    false
}

fn month_bucket(months: i64, at: Timestamp, origin: Timestamp, zone: Zone) -> Option<Timestamp> {
    let month = |at| month_and_day(zone.wall_clock(at).date).0;
    let index = (month(at) - month(origin)).div_euclid(months);
    let start = |index: i64| plus_months(origin, index.checked_mul(months)?, zone);
    let first_try = start(index)?;
    if first_try > at { start(index - 1) } else { Some(first_try) }
}

fn time_span_bucket(
    micros: i64,
    at: Timestamp,
    origin: Timestamp,
    zone: Zone,
) -> Option<Timestamp> {
    let index = at.0.checked_sub(origin.0)?.div_euclid(micros);
    if micros < MICROS_PER_DAY {
        return plus_micros(origin, index.checked_mul(micros)?);
    }
    // Days follow the wall clock, so a change of offset can put the instant in a neighbouring
    // bucket.
    let start = |index: i64| plus_day_time(origin, index.checked_mul(micros)?, zone);
    match start(index)? {
        late if late > at => start(index - 1),
        early => start(index + 1).map(|next| if next <= at { next } else { early }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The optimizer relies on truncation being monotonic, even for values that no real row holds.
    #[test]
    fn truncation_at_a_fixed_offset_never_falls() {
        let days = (i32::MIN..i32::MIN + 800).chain(-800..800).chain(i32::MAX - 800..=i32::MAX);
        let steps = || (0..4000).map(|step| step * 5 * MICROS_PER_HOUR);
        let instants = [i64::MIN, -400 * MICROS_PER_DAY, i64::MAX - 20_000 * MICROS_PER_HOUR]
            .into_iter()
            .flat_map(|start| steps().map(move |step| Timestamp(start + step)));
        for unit in ["year", "quarter", "month", "week", "day", "hour"]
            .map(|name| unit_named(name).unwrap())
        {
            assert!(days.clone().map(|day| first_day(Date(day), unit)).is_sorted(), "{unit:?}");
            for zone in ["UTC", "+18:00", "-09:30"].map(|name| Zone::parse(name).unwrap()) {
                assert!(
                    instants.clone().map(|at| start_of(unit, at, zone)).is_sorted(),
                    "{unit:?} {zone}"
                );
            }
        }
    }
}
