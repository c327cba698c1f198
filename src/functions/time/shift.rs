//! Moving an instant by months, days and time. Months and days move the wall clock, so a day
//! across a change of offset is not 24 hours. `None` is always an overflow.

use crate::time::{MICROS_PER_DAY, WallClock, Zone};
use crate::value::{Date, Interval, Timestamp};

#[inline]
fn move_date(
    at: Timestamp,
    zone: Zone,
    to: impl FnOnce(Date) -> Option<Date>,
) -> Option<Timestamp> {
    let offset = zone.offset(at);
    let clock = WallClock::at_offset(at, offset);
    zone.instant_preferring(WallClock { date: to(clock.date)?, ..clock }, offset)
}

#[inline]
pub(super) fn plus_months(at: Timestamp, months: i64, zone: Zone) -> Option<Timestamp> {
    if months == 0 { Some(at) } else { move_date(at, zone, |date| date.plus_months(months)) }
}

#[inline]
pub(super) fn plus_days(at: Timestamp, days: i64, zone: Zone) -> Option<Timestamp> {
    if days == 0 { Some(at) } else { move_date(at, zone, |date| date.plus_days(days)) }
}

#[inline]
pub(super) fn plus_micros(at: Timestamp, micros: i64) -> Option<Timestamp> {
    at.0.checked_add(micros).map(Timestamp)
}

/// Adds a day-time interval, whose whole days count as days.
#[inline]
pub(super) fn plus_day_time(at: Timestamp, micros: i64, zone: Zone) -> Option<Timestamp> {
    plus_micros(plus_days(at, micros / MICROS_PER_DAY, zone)?, micros % MICROS_PER_DAY)
}

pub(super) fn plus_interval(at: Timestamp, interval: Interval, zone: Zone) -> Option<Timestamp> {
    let at = plus_months(at, interval.months.into(), zone)?;
    plus_micros(plus_days(at, interval.days.into(), zone)?, interval.micros)
}

/// The microseconds from `start` to `end`, if the clocks were never changed between them.
#[inline]
pub(super) fn micros_between(start: WallClock, end: WallClock) -> i128 {
    let days = i128::from(end.date.0) - i128::from(start.date.0);
    days * i128::from(MICROS_PER_DAY) + i128::from(end.micros - start.micros)
}

/// Months since January of the year 0, and the day of the month.
#[inline]
pub(super) fn month_and_day(date: Date) -> (i64, i64) {
    let (year, month, day) = date.ymd();
    (i64::from(year) * 12 + i64::from(month) - 1, day.into())
}
