//! The calendar, time zones, and dates, timestamps and intervals to and from text.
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

pub(crate) use calendar::{
    MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, MONTH_NAMES,
    WEEKDAY_NAMES, WallClock, days_in_month,
};
pub(crate) use interval::{parse_day_time, parse_interval, parse_year_month};
#[cfg(feature = "arrow")]
pub(crate) use parse::parse_plain_iso;
pub(crate) use parse::{
    Reading, parse_date, parse_dated, parse_iso, parse_timestamp, parse_timestamp_ntz,
};
pub(crate) use pattern::{DateMask, DatePattern, Fraction, MaskReading};
pub(crate) use print::{write_day_time, write_year_month};
pub(crate) use zone::Zone;

use crate::value::{Date, Interval, Timestamp};
