//! Writes a number as a mask says, rounding half to even.

use std::fmt::{self, Write};
use std::io::Write as _;

use smallvec::SmallVec;

use super::pattern::{Exponent, NumberMask};
use crate::value::Value;
use crate::value::number::Numeral;

/// A magnitude: its digits, without zeros at either end, and how many places stand before the point.
struct Digits {
    digits: SmallVec<[u8; 48]>,
    point: i64,
}

impl Digits {
    fn of(number: Numeral<'_>) -> Digits {
        let mut digits = Digits { digits: number.digits().collect(), point: number.whole_digits() };
        digits.trim();
        digits
    }

    fn of_units(units: i128, scale: i64) -> Option<Digits> {
        let digits = Digits::of(Numeral::scan(itoa::Buffer::new().format(units), b'.')?);
        Some(Digits { point: if units == 0 { 0 } else { digits.point - scale }, ..digits })
    }

    /// Enough of a double's exact value to tell on which side of its shortest digits it lies.
    fn of_exact_double(number: f64) -> Option<Digits> {
        let mut buffer = std::io::Cursor::new([0; 64]);
        write!(buffer, "{number:.46e}").ok()?;
        let text = str::from_utf8(&buffer.get_ref()[..buffer.position() as usize]).ok()?;
        Numeral::scan(text, b'.').map(Digits::of)
    }

    fn trim(&mut self) {
        let length = self.digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
        self.digits.truncate(length);
        if length == 0 {
            self.point = 0;
        }
    }

    fn len(&self) -> i64 {
        self.digits.len() as i64
    }

    /// The digit at a position counted from the first, which is 0 outside the digits.
    fn at(&self, position: i64) -> u8 {
        usize::try_from(position).ok().and_then(|at| self.digits.get(at)).copied().unwrap_or(0)
    }

    fn is_tie(&self, kept: i64) -> bool {
        self.at(kept) == 5 && self.len() == kept + 1
    }

    fn round(&mut self, kept: i64) {
        let goes_up =
            if self.is_tie(kept) { self.at(kept - 1) % 2 == 1 } else { self.at(kept) >= 5 };
        self.digits.truncate(kept.clamp(0, self.len()) as usize);
        if goes_up {
            while self.digits.last() == Some(&9) {
                self.digits.pop();
            }
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => {
                    *self = Digits { digits: SmallVec::from_slice(&[1]), point: self.point + 1 }
                }
            }
        }
        self.trim();
    }

    fn write(&self, out: &mut impl Write, mut positions: std::ops::Range<i64>) -> fmt::Result {
        positions.try_for_each(|position| out.write_char(char::from(b'0' + self.at(position))))
    }
}

impl NumberMask {
    /// Writes an integer, a double or a decimal. Any other value is an error.
    pub(crate) fn write(&self, out: &mut impl Write, number: Value<'_>) -> fmt::Result {
        let shift = i64::from(self.shift);
        let (is_negative, digits) = match number {
            Value::Int(number) => (number < 0, Digits::of_units(number.into(), -shift)),
            Value::Decimal(number) => {
                let scale = i64::from(number.scale()) - shift;
                (number.units() < 0, Digits::of_units(number.units(), scale))
            }
            Value::Float(number) if number.is_nan() => return out.write_str("NaN"),
            Value::Float(number) => {
                let shifted = number * f64::from(10_u32.pow(self.shift.into()));
                (number.is_sign_negative(), self.digits_of_double(shifted))
            }
            _ => return Err(fmt::Error),
        };
        let affixes = if is_negative { &self.negative } else { &self.positive };
        out.write_str(&affixes.prefix)?;
        if let Some(mut digits) = digits {
            digits.round(self.kept(&digits));
            match self.exponent {
                Some(exponent) => self.write_scientific(out, &digits, exponent)?,
                None => self.write_plain(out, &digits)?,
            }
        } else {
            out.write_char('∞')?;
        }
        out.write_str(&affixes.suffix)
    }

    fn digits_of_double(&self, number: f64) -> Option<Digits> {
        // Java takes the digits of a double from 2^53 to 2^63 from a long, and rounds off the last
        // of them.
        let whole = number.abs() as u64;
        if let Some(exponent @ 53..63) = whole.checked_ilog2() {
            let unit = 10_u64.pow(exponent.saturating_sub(55) / 3);
            return Digits::of_units(((whole + unit / 2) / unit * unit).into(), 0);
        }
        let shortest = Numeral::of_double(number, |digits| Some(Digits::of(digits)))?;
        if shortest.is_tie(self.kept(&shortest)) {
            Digits::of_exact_double(number)
        } else {
            Some(shortest)
        }
    }

    /// How many of the digits are shown.
    fn kept(&self, digits: &Digits) -> i64 {
        let whole = self.exponent.map_or(digits.point, |exponent| exponent.max_whole as i64);
        whole.saturating_add(i64::try_from(self.max_fraction).unwrap_or(i64::MAX))
    }

    fn write_plain(&self, out: &mut impl Write, digits: &Digits) -> fmt::Result {
        let whole = digits.point.max(self.min_whole as i64);
        let fraction = (digits.len() - digits.point).max(self.min_fraction as i64);
        let whole = if fraction == 0 { whole.max(1) } else { whole };
        for place in (0..whole).rev() {
            digits.write(out, digits.point - place - 1..digits.point - place)?;
            if place > 0 && (place as usize).is_multiple_of(self.grouping) {
                out.write_char(',')?;
            }
        }
        if fraction > 0 || self.always_shows_point {
            out.write_char('.')?;
        }
        digits.write(out, digits.point..digits.point + fraction)
    }

    fn write_scientific(
        &self,
        out: &mut impl Write,
        digits: &Digits,
        form: Exponent,
    ) -> fmt::Result {
        let (least, most) = (self.min_whole as i64, form.max_whole as i64);
        let whole = match digits.len() {
            0 if most > least.max(1) => 1,
            _ if most > least.max(1) => (digits.point - 1).rem_euclid(most) + 1,
            _ => least,
        };
        let shown = digits.len().max(whole).max(least + self.min_fraction as i64);
        digits.write(out, 0..whole)?;
        if shown > whole || self.always_shows_point {
            out.write_char('.')?;
        }
        digits.write(out, whole..shown)?;
        let exponent = if digits.len() == 0 { 0 } else { digits.point - whole };
        out.write_str(if exponent < 0 { "E-" } else { "E" })?;
        let mut buffer = itoa::Buffer::new();
        let size = buffer.format(exponent.abs());
        (size.len()..form.min_digits).try_for_each(|_| out.write_char('0'))?;
        out.write_str(size)
    }
}
