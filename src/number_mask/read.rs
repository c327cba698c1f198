//! Reads a number as a mask says. Its counts of digits neither limit nor round what is read.

use smallvec::SmallVec;

use super::pattern::{Affixes, NumberMask};
use crate::value::Decimal;
use crate::value::number::{Numeral, ascii_digit};

/// A number that a mask has read, before it is given a type.
pub(crate) struct Masked {
    /// The number in the syntax that Rust's own parsers accept.
    plain: SmallVec<[u8; 48]>,
    shift: u8,
    /// Whether a comma stands where the mask would not write one, as a decimal comma does.
    pub(crate) has_stray_comma: bool,
}

impl NumberMask {
    /// Parses a number, or returns `None` unless the mask accounts for all of `text`.
    pub(crate) fn read(&self, text: &str) -> Option<Masked> {
        let mut number =
            Masked { plain: SmallVec::new(), shift: self.shift, has_stray_comma: false };
        if text == "NaN" {
            number.plain.extend_from_slice(b"NaN");
            return Some(number);
        }
        // The longer prefix that fits tells the sign, and between equal prefixes the suffix does.
        let fit =
            |affixes: &Affixes| text.starts_with(&affixes.prefix).then_some(affixes.prefix.len());
        let start = fit(&self.positive).max(fit(&self.negative))?;
        if fit(&self.negative) == Some(start) {
            number.plain.push(b'-');
        }
        let rest = match text[start..].strip_prefix('∞') {
            Some(rest) => {
                number.plain.extend_from_slice(b"inf");
                rest
            }
            None => self.read_digits(&text[start..], &mut number)?,
        };
        let closes = |affixes: &Affixes| fit(affixes) == Some(start) && affixes.suffix == rest;
        if closes(&self.positive) && fit(&self.negative) == Some(start) {
            number.plain.remove(0);
        }
        (closes(&self.positive) != closes(&self.negative)).then_some(number)
    }

    /// Copies the digits, point and exponent that `text` starts with, and gives what follows.
    fn read_digits<'t>(&self, text: &'t str, number: &mut Masked) -> Option<&'t str> {
        let (mut rest, mut digits) = (text, number.push_digits(text));
        let mut has_digits = digits.0 > 0;
        while digits.0 > 0 || digits.1.starts_with(',') {
            if digits.0 > 0 {
                (rest, has_digits) = (digits.1, true);
            }
            let Some(group) = digits.1.strip_prefix(',').filter(|_| self.grouping > 0) else {
                break;
            };
            digits = number.push_digits(group);
            // Only the last group has to be full, since India writes 12,34,567.
            number.has_stray_comma = digits.0 != self.grouping;
        }
        if let Some(fraction) = digits.1.strip_prefix('.') {
            let follows_comma = digits.1.len() < rest.len();
            number.plain.push(b'.');
            digits = number.push_digits(fraction);
            has_digits |= digits.0 > 0;
            if digits.0 > 0 || !follows_comma {
                rest = digits.1;
            }
        }
        if let Some(exponent) = rest.strip_prefix('E') {
            let (length, size) =
                (number.plain.len(), exponent.strip_prefix('-').unwrap_or(exponent));
            number.plain.extend_from_slice(&rest.as_bytes()[..rest.len() - size.len()]);
            match number.push_digits(size) {
                (0, _) => number.plain.truncate(length),
                (_, after) => rest = after,
            }
        }
        has_digits.then_some(rest)
    }
}

impl Masked {
    /// Copies the digits, of any script, that `text` starts with. Gives their count and the rest.
    fn push_digits<'t>(&mut self, text: &'t str) -> (usize, &'t str) {
        let (digits, rest) =
            text.split_at(text.find(|c| !ascii_digit(c).is_ascii_digit()).unwrap_or(text.len()));
        let before = self.plain.len();
        self.plain.extend(digits.chars().map(|digit| ascii_digit(digit) as u8));
        (self.plain.len() - before, rest)
    }

    fn plain(&self) -> &str {
        str::from_utf8(&self.plain).unwrap_or_default()
    }

    pub(crate) fn to_double(&self) -> f64 {
        self.plain().parse().unwrap_or(f64::NAN) / f64::from(10_u32.pow(self.shift.into()))
    }

    /// The number as a decimal, or `None` for more than 38 digits, NaN or an infinity.
    pub(crate) fn to_decimal(&self) -> Option<Decimal> {
        let number = Numeral::scan(self.plain(), b'.')?.exact()?.normalized();
        Decimal::new(number.units(), number.scale() + self.shift).map(Decimal::normalized)
    }

    /// Whether digits were read, rather than NaN or an infinity.
    pub(crate) fn is_numeral(&self) -> bool {
        self.plain.iter().any(u8::is_ascii_digit)
    }
}
