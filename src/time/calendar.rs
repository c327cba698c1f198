//! The proleptic Gregorian calendar, for every day that a [`Date`] can hold.
//!
//! The conversions follow Neri and Schneider, "Euclidean affine functions and their application to
//! calendar algorithms". They count years from March, which puts the leap day last.

use super::{Date, Timestamp};

pub(crate) const MICROS_PER_SECOND: i64 = 1_000_000;
pub(crate) const MICROS_PER_MINUTE: i64 = 60 * MICROS_PER_SECOND;
pub(crate) const MICROS_PER_HOUR: i64 = 60 * MICROS_PER_MINUTE;
pub(crate) const MICROS_PER_DAY: i64 = 24 * MICROS_PER_HOUR;

/// The calendar repeats after 400 years.
pub(super) const DAYS_PER_CYCLE: i64 = 146_097;
/// Shifting by this many cycles makes every year positive.
const CYCLES_BACK: i64 = 5_400_000;
const YEARS_BACK: i64 = 400 * CYCLES_BACK;
/// The days from 1 March of the year `-YEARS_BACK` to 1970-01-01.
const DAYS_BACK: i64 = 719_468 + DAYS_PER_CYCLE * CYCLES_BACK;
/// The first day of January, counted from March.
const JANUARY: u32 = 306;

pub(crate) const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(crate) const WEEKDAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[inline]
fn is_leap_year(year: i32) -> bool {
    year & if year % 25 == 0 { 15 } else { 3 } == 0
}

#[inline]
pub(crate) fn days_in_month(year: i32, month: u32) -> u32 {
    if month == 2 { 28 + u32::from(is_leap_year(year)) } else { 30 | (month ^ (month >> 3)) }
}

/// Days since 1970-01-01. A day past the month's end runs on into the next.
#[inline]
fn epoch_day(year: i32, month: u32, day: u32) -> i64 {
    let early = month <= 2;
    let year = (i64::from(year) + YEARS_BACK - i64::from(early)) as u64;
    let month = u64::from(if early { month + 12 } else { month });
    let century = year / 100;
    let days = 1461 * year / 4 - century + century / 4 + (979 * month - 2919) / 32;
    days as i64 + i64::from(day) - 1 - DAYS_BACK
}

impl Date {
    /// A day of the proleptic Gregorian calendar, or `None` if there is no such day.
    ///
    /// ```
    /// use rowshunt::Date;
    ///
    /// assert_eq!(Date::from_ymd(1970, 1, 2), Some(Date(1)));
    /// assert_eq!(Date::from_ymd(2023, 2, 29), None);
    /// ```
    #[inline]
    pub fn from_ymd(year: i32, month: u32, day: u32) -> Option<Date> {
        let exists = (1..=12).contains(&month)
            && ((1..=28).contains(&day) || (1..=days_in_month(year, month)).contains(&day));
        if exists { epoch_day(year, month, day).try_into().ok().map(Date) } else { None }
    }

    /// This day at a time in UTC, or `None` if there is no such time.
    ///
    /// ```
    /// let noon = rowshunt::Date::from_ymd(2024, 2, 29).unwrap().and_hms(12, 0, 0).unwrap();
    /// assert_eq!(noon.to_string(), "2024-02-29 12:00:00");
    /// ```
    pub fn and_hms(self, hour: u32, minute: u32, second: u32) -> Option<Timestamp> {
        WallClock::new(self, hour, minute, second, 0)?.as_timestamp()
    }

    /// The year, the month and the day of the month.
    #[inline]
    pub fn ymd(self) -> (i32, u32, u32) {
        let (year, day_of_year) = self.since_march();
        let scaled = 2141 * day_of_year + 197_913;
        let (month, day) = (scaled >> 16, (scaled & 0xFFFF) / 2141 + 1);
        if day_of_year >= JANUARY { (year + 1, month - 12, day) } else { (year, month, day) }
    }

    /// The year of the last 1 March, and the days since then.
    #[inline]
    fn since_march(self) -> (i32, u32) {
        // Whole cycles are taken off first, so that the rest needs only 32 bits and can be
        // vectorised.
        const LEAST: i64 = i32::MIN as i64 + DAYS_BACK;
        const CYCLE: u32 = DAYS_PER_CYCLE as u32;
        const FIRST_YEAR: i32 = (LEAST / DAYS_PER_CYCLE * 400 - YEARS_BACK) as i32;
        let days = self.0.cast_unsigned() ^ (1 << 31);
        let quarters = 4 * (days % CYCLE + (LEAST % DAYS_PER_CYCLE) as u32) + 3;
        let (century, in_century) = (4 * (days / CYCLE) + quarters / CYCLE, (quarters % CYCLE) | 3);
        (FIRST_YEAR + (100 * century + in_century / 1461) as i32, in_century % 1461 / 4)
    }

    #[inline]
    pub(crate) fn year(self) -> i32 {
        self.ymd().0
    }

    /// The day of the year, counted from 1.
    #[inline]
    pub(crate) fn day_of_year(self) -> u32 {
        match self.since_march() {
            (_, day @ JANUARY..) => day - JANUARY + 1,
            (year, day) => day + 60 + u32::from(is_leap_year(year)),
        }
    }

    /// The day of the week, where Monday is 0.
    #[inline]
    pub(crate) fn weekday(self) -> u32 {
        // The least date is a Tuesday, and counting from it needs no signed remainder.
        ((self.0.cast_unsigned() ^ (1 << 31)) % 7 + 1) % 7
    }

    /// The ISO week's year, and its number in that year.
    #[inline]
    pub(crate) fn iso_week(self) -> (i32, u32) {
        let thursday = Date(self.0.saturating_add(3 - self.weekday() as i32));
        (thursday.year(), thursday.day_of_year().div_ceil(7))
    }

    #[inline]
    pub(crate) fn plus_days(self, days: i64) -> Option<Date> {
        i64::from(self.0).checked_add(days)?.try_into().ok().map(Date)
    }

    /// Adds months. If the resulting month is too short for the day, its last day is taken.
    #[inline]
    pub(crate) fn plus_months(self, months: i64) -> Option<Date> {
        let (year, month, day) = self.ymd();
        let months = months.checked_add(i64::from(year) * 12 + i64::from(month) - 1)?;
        let year = months.div_euclid(12).try_into().ok()?;
        let month = months.rem_euclid(12) as u32 + 1;
        epoch_day(year, month, day.min(days_in_month(year, month))).try_into().ok().map(Date)
    }
}

/// What a calendar and a clock show, in no particular zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WallClock {
    pub(crate) date: Date,
    /// The microseconds since midnight, which are less than a day.
    pub(crate) micros: i64,
}

impl WallClock {
    #[inline]
    pub(crate) fn new(date: Date, hour: u32, minute: u32, second: u32, micro: u32) -> Option<Self> {
        (hour < 24 && minute < 60 && second < 60).then(|| {
            let seconds = i64::from(hour * 3600 + minute * 60 + second);
            WallClock { date, micros: seconds * MICROS_PER_SECOND + i64::from(micro) }
        })
    }

    #[inline]
    pub(crate) fn midnight(date: Date) -> WallClock {
        WallClock { date, micros: 0 }
    }

    /// The wall-clock time of a `timestamp_ntz`, or of an instant in UTC.
    #[inline]
    pub(crate) fn of(timestamp: Timestamp) -> WallClock {
        WallClock::at_offset(timestamp, 0)
    }

    /// What clocks show at `instant` where they are `seconds` ahead of UTC.
    #[inline]
    pub(crate) fn at_offset(instant: Timestamp, seconds: i32) -> WallClock {
        // The offset is added to the time of day, so that the extreme instants do not overflow.
        let micros = instant.0.rem_euclid(MICROS_PER_DAY) + i64::from(seconds) * MICROS_PER_SECOND;
        let carry = i64::from(micros >= MICROS_PER_DAY) - i64::from(micros < 0);
        let date = Date((instant.0.div_euclid(MICROS_PER_DAY) + carry) as i32);
        WallClock { date, micros: micros - carry * MICROS_PER_DAY }
    }

    /// This time as a `timestamp_ntz` or as an instant in UTC, or `None` on overflow.
    #[inline]
    pub(crate) fn as_timestamp(self) -> Option<Timestamp> {
        self.minus_offset(0)
    }

    #[inline]
    pub(super) fn minus_offset(self, seconds: i32) -> Option<Timestamp> {
        let midnight = i128::from(self.date.0) * i128::from(MICROS_PER_DAY);
        let time = self.micros - i64::from(seconds) * MICROS_PER_SECOND;
        (midnight + i128::from(time)).try_into().ok().map(Timestamp)
    }

    /// The hour, the minute and the second.
    #[inline]
    pub(crate) fn hms(self) -> (u32, u32, u32) {
        let seconds = (self.micros as u64 / MICROS_PER_SECOND as u64) as u32;
        (seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    /// The microseconds within the second.
    #[inline]
    pub(crate) fn micro(self) -> u32 {
        (self.micros as u64 % MICROS_PER_SECOND as u64) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calendar_agrees_with_jiff() {
        let epoch = jiff::civil::date(1970, 1, 1);
        for day in (-4_000_000..2_900_000).step_by(211).chain(10_000..12_000) {
            let (date, expected) = (Date(day), epoch + jiff::Span::new().days(day));
            let (year, month, day) = date.ymd();
            assert_eq!(jiff::civil::date(year as i16, month as i8, day as i8), expected);
            assert_eq!(Date::from_ymd(year, month, day), Some(date));
            assert_eq!(days_in_month(year, month), expected.days_in_month() as u32);
            assert_eq!(date.day_of_year(), expected.day_of_year() as u32);
            assert_eq!(date.weekday(), expected.weekday().to_monday_zero_offset() as u32);
            let week = expected.iso_week_date();
            assert_eq!(date.iso_week(), (week.year().into(), week.week() as u32));
        }
    }

    #[test]
    fn the_extreme_values_convert_both_ways() {
        assert_eq!(Date(i32::MIN).ymd(), (-5_877_641, 6, 23));
        assert_eq!(Date::from_ymd(5_881_580, 7, 11), Some(Date(i32::MAX)));
        assert_eq!(Date::from_ymd(5_881_580, 7, 12), None);
        assert_eq!(Date::from_ymd(i32::MIN, 1, 1), None);
        for instant in [Timestamp(i64::MIN), Timestamp(i64::MAX)] {
            for offset in [-64_800, 0, 64_800] {
                let clock = WallClock::at_offset(instant, offset);
                assert_eq!(clock.minus_offset(offset), Some(instant));
            }
        }
    }
}
