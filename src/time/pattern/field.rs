//! The quantities that pattern letters stand for.

use crate::time::cursor::TimeCursor;
use crate::time::{Date, MONTH_NAMES, WEEKDAY_NAMES, WallClock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimeField {
    /// 0 for BC, 1 for AD.
    Era,
    /// The proleptic year, which runs through 0 into negative years.
    Year,
    YearOfEra,
    Quarter,
    Month,
    Day,
    DayOfYear,
    ModifiedJulianDay,
    /// Monday is 1.
    Weekday,
    /// The occurrence of the weekday in its month, such as 2 for the second Friday.
    WeekdayInMonth,
    /// The week fields follow the United States: weeks start on Sunday, and week 1 contains the
    /// 1st.
    WeekYear,
    WeekOfYear,
    WeekOfMonth,
    /// 0 for AM, 1 for PM.
    HalfOfDay,
    Hour0To23,
    Hour1To24,
    Hour0To11,
    Hour1To12,
    Minute,
    Second,
    Nano,
    Milli,
}

/// The length of a name: `Jan` or `January`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Length {
    Short,
    Full,
}

const FIELD_COUNT: usize = TimeField::Milli as usize + 1;
/// The modified Julian day of 1970-01-01.
pub(super) const EPOCH_AS_MODIFIED_JULIAN_DAY: i64 = 40_587;

/// A wall-clock time, taken apart once for all the fields of a pattern.
pub(super) struct ClockFields {
    clock: WallClock,
    ymd: (i32, u32, u32),
    hms: (u32, u32, u32),
}

impl ClockFields {
    #[inline]
    pub(super) fn of(clock: WallClock) -> ClockFields {
        ClockFields { clock, ymd: clock.date.ymd(), hms: clock.hms() }
    }

    #[inline(always)]
    pub(super) fn get(&self, field: TimeField) -> i64 {
        let ((year, month, day), (hour, minute, second)) = (self.ymd, self.hms);
        let date = self.clock.date;
        let to_saturday = || (12 - date.weekday()) % 7;
        let saturday = || Date(date.0.saturating_add_unsigned(to_saturday()));
        match field {
            TimeField::Era => (year > 0).into(),
            TimeField::Year => year.into(),
            TimeField::YearOfEra => if year > 0 { year } else { 1 - year }.into(),
            TimeField::Quarter => month.div_ceil(3).into(),
            TimeField::Month => month.into(),
            TimeField::Day => day.into(),
            TimeField::DayOfYear => date.day_of_year().into(),
            TimeField::ModifiedJulianDay => i64::from(date.0) + EPOCH_AS_MODIFIED_JULIAN_DAY,
            TimeField::Weekday => (date.weekday() + 1).into(),
            TimeField::WeekdayInMonth => day.div_ceil(7).into(),
            TimeField::WeekYear => saturday().year().into(),
            TimeField::WeekOfYear => saturday().day_of_year().div_ceil(7).into(),
            TimeField::WeekOfMonth => (day + to_saturday()).div_ceil(7).into(),
            TimeField::HalfOfDay => (hour / 12).into(),
            TimeField::Hour0To23 => hour.into(),
            TimeField::Hour1To24 => ((hour + 23) % 24 + 1).into(),
            TimeField::Hour0To11 => (hour % 12).into(),
            TimeField::Hour1To12 => ((hour + 11) % 12 + 1).into(),
            TimeField::Minute => minute.into(),
            TimeField::Second => second.into(),
            TimeField::Nano => (self.clock.micro() * 1000).into(),
            TimeField::Milli => (self.clock.micro() / 1000).into(),
        }
    }
}

impl TimeField {
    /// The least value that has a name, and the names from there on, which may need [`shorten`].
    #[inline]
    fn names(self, length: Length) -> (i32, &'static [&'static str]) {
        match (self, length) {
            (TimeField::Era, Length::Short) => (0, &["BC", "AD"]),
            (TimeField::Era, Length::Full) => (0, &["Before Christ", "Anno Domini"]),
            (TimeField::Quarter, Length::Short) => (1, &["Q1", "Q2", "Q3", "Q4"]),
            (TimeField::Quarter, Length::Full) => {
                (1, &["1st quarter", "2nd quarter", "3rd quarter", "4th quarter"])
            }
            (TimeField::Month, _) => (1, &MONTH_NAMES),
            (TimeField::Weekday, _) => (1, &WEEKDAY_NAMES),
            _ => (0, &["AM", "PM"]),
        }
    }

    #[inline]
    pub(super) fn name(self, value: i64, length: Length) -> Option<&'static str> {
        let (first, names) = self.names(length);
        names.get(usize::try_from(value - i64::from(first)).ok()?).map(|name| shorten(name, length))
    }

    /// Steps over a name, and gives its value.
    pub(super) fn read_name(self, cursor: &mut TimeCursor<'_>, length: Length) -> Option<i32> {
        let (first, names) = self.names(length);
        let initial = cursor.peek()?.to_ascii_uppercase();
        let is_next =
            |name: &&str| name.as_bytes()[0] == initial && cursor.eat_word(shorten(name, length));
        names.iter().position(is_next).map(|at| first + at as i32)
    }
}

#[inline]
fn shorten(name: &str, length: Length) -> &str {
    if length == Length::Short { name.get(..3).unwrap_or(name) } else { name }
}

/// The fields that have been parsed from a text so far.
#[derive(Clone, Copy, Default)]
pub(super) struct ParsedFields {
    values: [i32; FIELD_COUNT],
    present: u32,
}

impl ParsedFields {
    #[inline]
    pub(super) fn get(&self, field: TimeField) -> Option<i32> {
        self.has_any(&[field]).then_some(self.values[field as usize])
    }

    /// The value of an unsigned field, or `default`. A negative value becomes a large one, which
    /// range checks then refuse.
    #[inline]
    pub(super) fn or(&self, field: TimeField, default: u32) -> u32 {
        self.get(field).map_or(default, i32::cast_unsigned)
    }

    #[inline]
    pub(super) fn has_any(&self, fields: &[TimeField]) -> bool {
        fields.iter().fold(0, |mask, &field| mask | 1 << field as u32) & self.present != 0
    }

    #[inline]
    pub(super) fn set(&mut self, field: TimeField, value: i32) {
        self.values[field as usize] = value;
        self.present |= 1 << field as u32;
    }

    /// Whether `clock` has the given value for each of `fields` that has one.
    #[inline]
    pub(super) fn agrees(&self, fields: &[TimeField], clock: WallClock) -> bool {
        !self.has_any(fields) || {
            let parts = ClockFields::of(clock);
            let agrees = |field| self.get(field).is_none_or(|is| parts.get(field) == i64::from(is));
            fields.iter().copied().all(agrees)
        }
    }

    /// The day of `year` that is given by its number, or else by month and day.
    #[inline]
    pub(super) fn date_in(&self, year: i32) -> Option<Date> {
        let Some(number) = self.get(TimeField::DayOfYear) else {
            return Date::from_ymd(year, self.or(TimeField::Month, 1), self.or(TimeField::Day, 1));
        };
        let date = Date::from_ymd(year, 1, 1)?.plus_days(i64::from(number) - 1)?;
        let fields = [TimeField::DayOfYear, TimeField::Month, TimeField::Day];
        self.agrees(&fields, WallClock::midnight(date)).then_some(date)
    }

    /// The given time on `date`, unless a field is out of range or contradicts another.
    #[inline]
    pub(super) fn time_on(&self, date: Date) -> Option<WallClock> {
        const OTHER_HOURS: [TimeField; 4] = [
            TimeField::Hour1To24,
            TimeField::Hour0To11,
            TimeField::Hour1To12,
            TimeField::HalfOfDay,
        ];
        let hour = if self.has_any(&[TimeField::Hour0To23, TimeField::Hour1To24]) {
            self.or(TimeField::Hour0To23, self.or(TimeField::Hour1To24, 0) % 24)
        } else {
            self.or(TimeField::Hour0To11, self.or(TimeField::Hour1To12, 0)) % 12
                + 12 * self.or(TimeField::HalfOfDay, 0)
        };
        let (minute, second) = (self.or(TimeField::Minute, 0), self.or(TimeField::Second, 0));
        let clock = WallClock::new(date, hour, minute, second, self.or(TimeField::Nano, 0) / 1000)?;
        self.agrees(&OTHER_HOURS, clock).then_some(clock)
    }
}
