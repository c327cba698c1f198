//! Dates, timestamps and intervals, stored as Spark stores them.
//!
//! jiff's own types end before the common 9999-12-31 23:59:59, so it serves only for zones.

mod calendar;
mod cursor;
mod interval;
mod parse;
mod pattern;
mod print;
mod region;
mod zone;

use bytemuck::{Pod, Zeroable};
pub(crate) use calendar::{
    MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, MONTH_NAMES,
    WEEKDAY_NAMES, WallClock, days_in_month,
};
pub(crate) use interval::{parse_day_time, parse_interval, parse_year_month};
pub(crate) use parse::{
    Reading, parse_date, parse_dated, parse_iso, parse_timestamp, parse_timestamp_ntz,
};
pub(crate) use pattern::{DateMask, DatePattern, Fraction, MaskReading};
pub(crate) use print::{write_day_time, write_year_month};
pub(crate) use zone::Zone;

/// Days since 1970-01-01.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Date(pub i32);

/// Microseconds since 1970-01-01 00:00:00 UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Timestamp(pub i64);

/// A calendar interval, whose three parts do not convert into each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub struct Interval {
    pub months: i32,
    pub days: i32,
    pub micros: i64,
}

impl Timestamp {
    /// The system clock's time.
    pub fn now() -> Timestamp {
        Timestamp(jiff::Timestamp::now().as_microsecond())
    }
}
