//! The current time, and moving between zones.

use super::{overflow, parse_zone};
use crate::coerce::{Bound, Coercer};
use crate::functions::prepared::Prepared;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Kernel};
use crate::time::{MICROS_PER_SECOND, WallClock, Zone};
use crate::value::{Timestamp, Type};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "current_timestamp()",
        aliases: &["now"],
        about: "The current time, which is read once for each command, batch or row call.",
        example: ("current_timestamp() > TIMESTAMP '2020-01-01'", "true"),
        bind: |call| call.now_as(&Type::Timestamp),
    },
    Function {
        signature: "current_date()",
        aliases: &["curdate"],
        about: "Today's date in the set zone.",
        example: ("current_date() = to_date(now())", "true"),
        bind: |call| call.now_as(&Type::Date),
    },
    Function {
        signature: "localtimestamp()",
        aliases: &[],
        about: "The current wall-clock time in the set zone.",
        example: ("localtimestamp() = to_timestamp_ntz(now())", "true"),
        bind: |call| call.now_as(&Type::TimestampNtz),
    },
    Function {
        signature: "current_timezone()",
        aliases: &[],
        about: "The name of the set zone.",
        example: ("current_timezone()", "UTC"),
        bind: |call| Ok(current_timezone(call)),
    },
    Function {
        signature: "from_utc_timestamp(timestamp, zone)",
        aliases: &[],
        about: "Takes the timestamp as a time in UTC, and gives the same instant's time in the zone.",
        example: (
            "from_utc_timestamp('2024-07-01 12:00:00', 'Europe/Paris')",
            "2024-07-01 14:00:00",
        ),
        bind: |call| move_by_zone(call, from_utc),
    },
    Function {
        signature: "to_utc_timestamp(timestamp, zone)",
        aliases: &[],
        about: "Takes the timestamp as a time in the zone, and gives the same instant's time in UTC.",
        example: ("to_utc_timestamp('2024-07-01 14:00:00', 'Europe/Paris')", "2024-07-01 12:00:00"),
        bind: |call| move_by_zone(call, to_utc),
    },
    Function {
        signature: "convert_timezone(zone, zone_or_time[, time])",
        aliases: &[],
        about: "Moves a wall-clock time from the first zone to the second, or from the set zone to the only one.",
        example: (
            "convert_timezone('Asia/Tokyo', 'UTC', TIMESTAMP_NTZ '2024-07-01 09:00:00')",
            "2024-07-01 00:00:00",
        ),
        bind: convert_timezone,
    },
];

fn current_timezone(coercer: &Coercer) -> Expr {
    Expr::constant(&coercer.settings.zone.to_string(), Type::String)
}

#[inline]
fn from_utc(at: Timestamp, zone: Zone) -> Option<Timestamp> {
    at.0.checked_add(i64::from(zone.offset(at)) * MICROS_PER_SECOND).map(Timestamp)
}

#[inline]
fn to_utc(at: Timestamp, zone: Zone) -> Option<Timestamp> {
    zone.instant(WallClock::of(at))
}

fn move_by_zone(
    call: &Call<'_>,
    moved: impl Fn(Timestamp, Zone) -> Option<Timestamp> + Send + Sync + 'static,
) -> Bound {
    let (timestamp, name) = (call.arg_as(0, &Type::Timestamp)?, call.arg_as(1, &Type::String)?);
    let zones = Prepared::new(call, &name, parse_zone)?;
    if let Some(&zone) = zones.constant() {
        let kernel = Kernel::fallible::<Timestamp, Timestamp>(call.name, move |_, at| {
            moved(at, zone).ok_or_else(overflow)
        });
        return Ok(kernel.call([timestamp], Type::Timestamp));
    }
    let kernel =
        Kernel::fallible::<(Timestamp, &str), Timestamp>(call.name, move |_, (at, name)| {
            zones.with(name, |&zone| moved(at, zone).ok_or_else(overflow))
        });
    Ok(kernel.call([timestamp, name], Type::Timestamp))
}

fn convert_timezone(call: &Call<'_>) -> Bound {
    let last = call.len() - 1;
    let source = if last == 1 { current_timezone(call) } else { call.arg_as(0, &Type::String)? };
    let target = call.arg_as(last - 1, &Type::String)?;
    let [sources, targets] = [&source, &target].map(|name| Prepared::new(call, name, parse_zone));
    let (sources, targets) = (sources?, targets?);
    let kernel = Kernel::fallible::<(&str, &str, Timestamp), Timestamp>(
        call.name,
        move |_, (source, target, at)| {
            let (source, target) =
                (sources.with(source, |&zone| Ok(zone))?, targets.with(target, |&zone| Ok(zone))?);
            to_utc(at, source).and_then(|instant| from_utc(instant, target)).ok_or_else(overflow)
        },
    );
    Ok(kernel.call([source, target, call.arg_as(last, &Type::TimestampNtz)?], Type::TimestampNtz))
}
