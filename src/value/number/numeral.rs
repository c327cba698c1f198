//! A number in decimal notation, taken apart but not yet evaluated.

use crate::value::Decimal;
use crate::value::decimal::{MAX_PRECISION, power_of_ten};

/// The digits and exponent of text such as `-12.50e3`. Nothing here takes longer for a larger
/// exponent.
#[derive(Clone, Copy)]
pub(crate) struct Numeral<'a> {
    negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: Option<i64>,
}

impl<'a> Numeral<'a> {
    /// Reads all of `text`: a sign, digits around an optional `point`, and an exponent.
    pub(crate) fn scan(text: &'a str, point: u8) -> Option<Numeral<'a>> {
        let (negative, rest) = split_sign(text.as_bytes());
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix(&[point]).map_or((&[][..], rest), split_digits);
        let exponent = match rest {
            [] => None,
            [b'e' | b'E', exponent @ ..] => Some(scan_exponent(exponent)?),
            _ => return None,
        };
        let numeral = Numeral { negative, whole, fraction, exponent };
        (whole.len() + fraction.len() > 0).then_some(numeral)
    }

    /// Applies `use_digits` to the shortest digits that identify `number`, if it is finite.
    pub(crate) fn of_double<T>(
        number: f64,
        use_digits: impl FnOnce(Numeral<'_>) -> Option<T>,
    ) -> Option<T> {
        let mut buffer = ryu::Buffer::new();
        let shortest = buffer.format(number);
        if number.is_subnormal() && !shortest.contains('.') {
            // Java takes two digits at least, so the least double is 4.9E-324.
            return Numeral::scan(&format!("{number:.1e}"), b'.').and_then(use_digits);
        }
        Numeral::scan(shortest, b'.').and_then(use_digits)
    }

    /// Whether the numeral has neither an exponent nor a leading zero, which would suggest a code.
    pub(crate) fn is_plain(&self) -> bool {
        self.exponent.is_none() && !matches!(self.whole, [b'0', _, ..])
    }

    /// How many places the last digit stands after the point.
    pub(crate) fn scale(&self) -> i64 {
        self.fraction.len() as i64 - self.exponent.unwrap_or(0)
    }

    /// The digits from the first that is not zero.
    pub(crate) fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).map(|digit| digit - b'0').skip_while(|&d| d == 0)
    }

    /// How many places the first digit that is not zero stands before the point; 0 for zero.
    pub(crate) fn whole_digits(&self) -> i64 {
        match self.digits().count() {
            0 => 0,
            count => count as i64 - self.scale(),
        }
    }

    /// The value in units of 10<sup>-scale</sup>, rounded half up, unless that has over 38 digits.
    pub(crate) fn rounded(&self, scale: i64) -> Option<i128> {
        let mut digits = self.digits().peekable();
        let Ok(kept) = usize::try_from(self.whole_digits() + scale) else { return Some(0) };
        if digits.peek().is_none() {
            return Some(0);
        } else if kept > MAX_PRECISION.into() {
            return None;
        }
        let mut next = || i128::from(digits.next().unwrap_or(0));
        let units = (0..kept).fold(0, |units, _| units * 10 + next());
        let units = units + i128::from(next() >= 5);
        (units < power_of_ten(MAX_PRECISION)).then_some(if self.negative { -units } else { units })
    }

    /// The value with the places that were written, or fewer if only zeros are lost that way.
    pub(crate) fn exact(&self) -> Option<Decimal> {
        let room = i64::from(MAX_PRECISION) - self.whole_digits().max(0);
        let scale = self.scale().min(room).max(0);
        let kept = usize::try_from(self.whole_digits() + scale).unwrap_or(0);
        if self.digits().skip(kept).any(|digit| digit != 0) {
            return None;
        }
        Decimal::new(self.rounded(scale)?, scale as u8)
    }
}

#[inline]
pub(super) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

#[inline]
pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// Reads an exponent. Its size is capped far beyond that of any number, so that no sum overflows.
pub(super) fn scan_exponent(text: &[u8]) -> Option<i64> {
    let (negative, rest) = split_sign(text);
    let (digits @ [_, ..], []) = split_digits(rest) else { return None };
    let size = digits.iter().fold(0, |size, d| (size * 10 + i64::from(d - b'0')).min(1 << 40));
    Some(if negative { -size } else { size })
}
