//! The units of intervals, and intervals from text.

use super::cursor::TimeCursor;
use super::{Interval, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};
use crate::value::{DayTimeUnit, Fault, YearMonthUnit, fault};

impl YearMonthUnit {
    pub(crate) fn months(self) -> i64 {
        match self {
            YearMonthUnit::Year => 12,
            YearMonthUnit::Month => 1,
        }
    }

    pub(crate) fn keyword(self) -> &'static str {
        ["YEAR", "MONTH"][self as usize]
    }
}

impl DayTimeUnit {
    pub(crate) fn micros(self) -> i64 {
        [MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND][self as usize]
    }

    pub(crate) fn keyword(self) -> &'static str {
        ["DAY", "HOUR", "MINUTE", "SECOND"][self as usize]
    }

    pub(crate) fn through(self, last: DayTimeUnit) -> impl Iterator<Item = DayTimeUnit> {
        let all = [DayTimeUnit::Day, DayTimeUnit::Hour, DayTimeUnit::Minute, DayTimeUnit::Second];
        all.into_iter().filter(move |unit| (self..=last).contains(unit))
    }

    /// The character that separates this unit's number from the previous unit's.
    pub(super) fn separator(self) -> u8 {
        if self == DayTimeUnit::Hour { b' ' } else { b':' }
    }
}

/// The months in `1-2`, or in `INTERVAL '1-2' YEAR TO MONTH`, with exactly these units.
pub(crate) fn parse_year_month(
    text: &str,
    first: YearMonthUnit,
    last: YearMonthUnit,
) -> Result<i64, Fault> {
    let months = signed_fields(text, first.keyword(), last.keyword(), |cursor| {
        let mut months = whole_number(cursor)? * i128::from(first.months());
        if first != last {
            cursor.expect(b'-')?;
            months += whole_number(cursor).filter(|&months| months < 12)?;
        }
        Some(months)
    });
    months.and_then(|months| i32::try_from(months).ok()).map(i64::from).ok_or_else(malformed)
}

/// The microseconds in `1 02:03`, or in `INTERVAL '1 02:03' DAY TO MINUTE`, with exactly these units.
pub(crate) fn parse_day_time(
    text: &str,
    first: DayTimeUnit,
    last: DayTimeUnit,
) -> Result<i64, Fault> {
    let micros = signed_fields(text, first.keyword(), last.keyword(), |cursor| {
        let mut micros = whole_number(cursor)? * i128::from(first.micros());
        for unit in first.through(last).skip(1) {
            cursor.expect(unit.separator())?;
            let limit = if unit == DayTimeUnit::Hour { 24 } else { 60 };
            let count = cursor.digits(1, 2).filter(|&count| count < limit)?;
            micros += i128::from(count) * i128::from(unit.micros());
        }
        if last == DayTimeUnit::Second && cursor.eat(b'.') {
            micros += i128::from(cursor.fraction(1, 9)?);
        }
        Some(micros)
    });
    micros.and_then(|micros| micros.try_into().ok()).ok_or_else(malformed)
}

fn malformed() -> Fault {
    fault!("INVALID_INTERVAL_FORMAT", "the text is not an interval of these units, or is too large")
}

fn whole_number(cursor: &mut TimeCursor<'_>) -> Option<i128> {
    let (value, count) = cursor.counted_digits(usize::MAX);
    (count > 0).then_some(value.into())
}

/// Reads a sign and `fields`, bare or as the quoted part of a literal from `first` to `last`.
fn signed_fields(
    text: &str,
    first: &str,
    last: &str,
    fields: impl FnOnce(&mut TimeCursor<'_>) -> Option<i128>,
) -> Option<i128> {
    let mut cursor = TimeCursor::trimmed(text);
    let is_literal = cursor.eat_word("INTERVAL");
    let mut sign = 1;
    if is_literal {
        cursor.eat_spaces().then_some(())?;
        sign = cursor.sign().unwrap_or(1);
        cursor.expect(b'\'')?;
    }
    sign *= cursor.sign().unwrap_or(1);
    let size = fields(&mut cursor)?;
    if is_literal {
        cursor.expect(b'\'')?;
        let words = if first == last { &[first][..] } else { &[first, "TO", last] };
        words.iter().all(|word| cursor.eat_spaces() && cursor.eat_word(word)).then_some(())?;
    }
    cursor.is_done().then_some(i128::from(sign) * size)
}

/// Reads numbers with their units, such as `interval 1 year -2 days 1.5 seconds`.
pub(crate) fn parse_interval(text: &str) -> Option<Interval> {
    let mut cursor = TimeCursor::trimmed(text);
    if cursor.eat_word("interval") && !cursor.eat_spaces() {
        return None;
    }
    let mut sum = Interval::default();
    loop {
        sum = sum.checked_add(interval_term(&mut cursor)?)?;
        if !cursor.eat_spaces() {
            return cursor.is_done().then_some(sum);
        }
    }
}

fn interval_term(cursor: &mut TimeCursor<'_>) -> Option<Interval> {
    /// Each unit's months, days and microseconds.
    const UNITS: [(&str, i64, i64, i64); 9] = [
        ("year", 12, 0, 0),
        ("month", 1, 0, 0),
        ("week", 0, 7, 0),
        ("day", 0, 1, 0),
        ("hour", 0, 0, MICROS_PER_HOUR),
        ("minute", 0, 0, MICROS_PER_MINUTE),
        ("second", 0, 0, MICROS_PER_SECOND),
        ("millisecond", 0, 0, 1000),
        ("microsecond", 0, 0, 1),
    ];
    let sign = i64::from(cursor.sign().unwrap_or(1));
    cursor.eat_spaces();
    let (count, digits) = cursor.counted_digits(usize::MAX);
    let has_point = cursor.eat(b'.');
    let fraction = cursor.fraction(usize::from(digits == 0), if has_point { 9 } else { 0 })?;
    cursor.eat_spaces().then_some(())?;
    let (unit, months, days, micros) = UNITS.into_iter().find(|unit| cursor.eat_word(unit.0))?;
    cursor.eat_word("s");
    let count = sign * i64::try_from(count).ok().filter(|_| !has_point || unit == "second")?;
    Some(Interval {
        months: count.checked_mul(months)?.try_into().ok()?,
        days: count.checked_mul(days)?.try_into().ok()?,
        micros: count.checked_mul(micros)?.checked_add(sign * i64::from(fraction))?,
    })
}

impl Interval {
    pub(crate) fn checked_add(self, other: Interval) -> Option<Interval> {
        Some(Interval {
            months: self.months.checked_add(other.months)?,
            days: self.days.checked_add(other.days)?,
            micros: self.micros.checked_add(other.micros)?,
        })
    }
}
