//! Dates, timestamps and intervals as Spark casts them to text. Nothing here allocates.

use std::fmt::{self, Display, Formatter, Write};

use super::{
    Date, Interval, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, Timestamp, WallClock,
};
use crate::value::{DayTimeUnit, YearMonthUnit};

/// Writes `number` with zeros before it, up to `width` digits.
#[inline(always)]
pub(super) fn write_padded(out: &mut impl Write, number: u64, width: usize) -> fmt::Result {
    match width {
        2 if number < 100 => write_two_digits(out, number),
        4 if number < 10_000 => {
            write_two_digits(out, number / 100)?;
            write_two_digits(out, number % 100)
        }
        _ => write_any_width(out, number, width),
    }
}

fn write_any_width(out: &mut impl Write, number: u64, width: usize) -> fmt::Result {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    (digits.len()..width).try_for_each(|_| out.write_char('0'))?;
    out.write_str(digits)
}

#[inline(always)]
fn write_two_digits(out: &mut impl Write, number: u64) -> fmt::Result {
    let digit = |digit: u64| char::from(b'0' | (digit as u8 & 15));
    out.write_char(digit(number / 10))?;
    out.write_char(digit(number % 10))
}

/// Writes a point and the digits of `micros` without trailing zeros, or nothing for 0.
fn write_fraction(out: &mut impl Write, mut micros: u64) -> fmt::Result {
    if micros == 0 {
        return Ok(());
    }
    let mut width = 6;
    while micros.is_multiple_of(10) {
        micros /= 10;
        width -= 1;
    }
    out.write_char('.')?;
    write_padded(out, micros, width)
}

impl Date {
    /// Writes the same text as `Display`, without the cost of a formatter.
    pub(crate) fn write(self, out: &mut impl Write) -> fmt::Result {
        let (year, month, day) = self.ymd();
        match year {
            ..0 => out.write_char('-')?,
            10_000.. => out.write_char('+')?,
            _ => {}
        }
        write_padded(out, year.unsigned_abs().into(), 4)?;
        [month, day].into_iter().try_for_each(|part| {
            out.write_char('-')?;
            write_two_digits(out, part.into())
        })
    }
}

impl WallClock {
    /// Writes the same text as `Display`, without the cost of a formatter.
    pub(crate) fn write(self, out: &mut impl Write) -> fmt::Result {
        self.date.write(out)?;
        let (hour, minute, second) = self.hms();
        for (separator, part) in [(' ', hour), (':', minute), (':', second)] {
            out.write_char(separator)?;
            write_two_digits(out, part.into())?;
        }
        write_fraction(out, self.micro().into())
    }
}

impl Display for Date {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}

impl Display for WallClock {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}

/// A timestamp prints as its time in UTC.
impl Display for Timestamp {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        WallClock::of(*self).write(f)
    }
}

impl Display for Interval {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for (count, unit) in [
            (i64::from(self.months / 12), "years"),
            (i64::from(self.months % 12), "months"),
            (i64::from(self.days), "days"),
            (self.micros / MICROS_PER_HOUR, "hours"),
            (self.micros % MICROS_PER_HOUR / MICROS_PER_MINUTE, "minutes"),
        ] {
            if count != 0 {
                write!(f, "{separator}{count} {unit}")?;
                separator = " ";
            }
        }
        let micros = self.micros % MICROS_PER_MINUTE;
        if micros != 0 || separator.is_empty() {
            write!(f, "{separator}{}{}", minus(micros), micros.abs() / MICROS_PER_SECOND)?;
            write_fraction(f, (micros % MICROS_PER_SECOND).unsigned_abs())?;
            f.write_str(" seconds")?;
        }
        Ok(())
    }
}

/// Writes, for example, `INTERVAL '1-2' YEAR TO MONTH`.
pub(crate) fn write_year_month(
    out: &mut impl Write,
    months: i64,
    first: YearMonthUnit,
    last: YearMonthUnit,
) -> fmt::Result {
    let (sign, size) = (minus(months), months.unsigned_abs());
    match (first, last) {
        (_, YearMonthUnit::Year) => write!(out, "INTERVAL '{sign}{}' YEAR", size / 12),
        (YearMonthUnit::Month, _) => write!(out, "INTERVAL '{months}' MONTH"),
        _ => write!(out, "INTERVAL '{sign}{}-{}' YEAR TO MONTH", size / 12, size % 12),
    }
}

/// Writes, for example, `INTERVAL '1 02:03' DAY TO MINUTE`.
pub(crate) fn write_day_time(
    out: &mut impl Write,
    micros: i64,
    first: DayTimeUnit,
    last: DayTimeUnit,
) -> fmt::Result {
    write!(out, "INTERVAL '{}", minus(micros))?;
    let mut rest = micros.unsigned_abs();
    for unit in first.through(last) {
        if unit != first {
            out.write_char(unit.separator().into())?;
        }
        let width = if unit == DayTimeUnit::Day { 1 } else { 2 };
        write_padded(out, rest / unit.micros() as u64, width)?;
        rest %= unit.micros() as u64;
    }
    if last == DayTimeUnit::Second {
        write_fraction(out, rest)?;
    }
    write!(out, "' {}", first.keyword())?;
    if first == last { Ok(()) } else { write!(out, " TO {}", last.keyword()) }
}

fn minus(number: i64) -> &'static str {
    if number < 0 { "-" } else { "" }
}
