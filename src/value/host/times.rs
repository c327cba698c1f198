//! The dates, times and durations of the standard library, jiff and chrono.
//!
//! An instant is cut down to its microsecond, and a duration towards zero. One that is beyond the
//! 292,000 years that SQL's types span becomes the nearest that they hold.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{ToValue, to_values};
use crate::value::{DayTimeUnit, Scratch, Timestamp, Type, Value};

const DURATION: Type = Type::DayTime(DayTimeUnit::Day, DayTimeUnit::Second);

fn saturated(micros: i128) -> i64 {
    micros.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

to_values! {
    for Duration: DURATION, |duration, _| saturated(duration.as_micros() as i128);
    for SystemTime: Type::Timestamp, |time, _| Timestamp(saturated(match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_micros() as i128,
        Err(before) => -(before.duration().as_nanos().div_ceil(1000) as i128),
    }));
}

#[cfg(feature = "jiff")]
mod of_jiff {
    use jiff::{SignedDuration, ZonedDateTime, civil};

    use super::*;
    use crate::value::Date;

    const EPOCH: civil::DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

    #[inline]
    fn instant(since_epoch: SignedDuration) -> Timestamp {
        let micros = since_epoch.subsec_nanos().div_euclid(1000);
        Timestamp(since_epoch.as_secs() * 1_000_000 + i64::from(micros))
    }

    to_values! {
        for civil::Date: Type::Date, |date, _| Date((date.duration_since(EPOCH.date()).as_hours() / 24) as i32);
        for civil::DateTime: Type::TimestampNtz, |time, _| instant(time.duration_since(EPOCH));
        for jiff::Timestamp: Type::Timestamp, |time, _| instant(time.as_duration());
        for ZonedDateTime: Type::Timestamp, |time, _| instant(time.timestamp().as_duration());
        for SignedDuration: DURATION, |duration, _| saturated(duration.as_micros());
    }
}

#[cfg(feature = "chrono")]
mod of_chrono {
    use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, TimeZone};

    use super::*;
    use crate::value::Date;

    to_values! {
        for NaiveDate: Type::Date, |date, _| Date(date.to_epoch_days());
        for NaiveDateTime: Type::TimestampNtz, |time, _| Timestamp(time.and_utc().timestamp_micros());
        {Zone: TimeZone} for DateTime<Zone>: Type::Timestamp, |time, _| Timestamp(time.timestamp_micros());
        for TimeDelta: DURATION,
            |delta, _| saturated(i128::from(delta.num_seconds()) * 1_000_000 + i128::from(delta.subsec_micros()));
    }
}
