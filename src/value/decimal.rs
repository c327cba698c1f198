//! Exact decimals of up to 38 digits, as integers with a scale.
//!
//! `rust_decimal` holds only 28 digits and rounds silently, so it serves only to talk to hosts.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use ethnum::I256;

pub(crate) const MAX_PRECISION: u8 = 38;

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// Ten to the power of `exponent`, which is at most 38.
#[inline]
pub(crate) fn power_of_ten(exponent: u8) -> i128 {
    POWERS_OF_TEN[usize::from(exponent)]
}

/// An exact decimal: a count of units of 10<sup>-scale</sup>. Equality is by value.
///
/// ```
/// use rowshunt::Decimal;
///
/// let price = Decimal::new(1050, 2).unwrap();
/// assert_eq!(price.to_string(), "10.50");
/// assert_eq!(price, rust_decimal::Decimal::new(105, 1).into());
/// ```
#[derive(Clone, Copy)]
#[repr(C, packed)] // Keeps `Value` at three words.
pub struct Decimal {
    units: i128,
    scale: u8,
}

impl Decimal {
    /// `None` if there are more than 38 digits or the scale is above 38.
    #[inline]
    pub fn new(units: i128, scale: u8) -> Option<Decimal> {
        let fits = units.unsigned_abs() < power_of_ten(MAX_PRECISION).unsigned_abs();
        (fits && scale <= MAX_PRECISION).then_some(Decimal { units, scale })
    }

    /// For units and a scale that come from a decimal type, and so are known to fit.
    #[inline]
    pub(crate) fn of_type(units: i128, scale: u8) -> Decimal {
        Decimal { units, scale }
    }

    /// The digits, without the point.
    #[inline]
    pub fn units(self) -> i128 {
        self.units
    }

    /// How many of the digits follow the point.
    #[inline]
    pub fn scale(self) -> u8 {
        self.scale
    }

    /// The shortest digits that identify `number`, unless they do not fit.
    pub(crate) fn from_float(number: f64) -> Option<Decimal> {
        if !number.is_finite() {
            return None;
        }
        let mut buffer = ryu::Buffer::new();
        let text = buffer.format_finite(number.abs());
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = whole.bytes().chain(fraction.bytes());
        let units = digits.fold(0, |units, digit| units * 10 + i128::from(digit - b'0'));
        let units = if number < 0.0 { -units } else { units };
        let scale = fraction.len() as i32 - exponent.parse::<i32>().ok()?;
        match u8::try_from(scale) {
            Ok(scale) => Decimal::new(units, scale),
            Err(_) if scale > 0 => None,
            Err(_) => Decimal::new(units.checked_mul(*POWERS_OF_TEN.get(-scale as usize)?)?, 0),
        }
    }

    /// The nearest double.
    #[inline]
    pub(crate) fn to_float(self) -> f64 {
        let Decimal { units, scale } = self;
        // Both operands are exact doubles, so the division rounds correctly.
        if units.unsigned_abs() < 1 << f64::MANTISSA_DIGITS && scale <= 18 {
            return units as i64 as f64 / power_of_ten(scale) as i64 as f64;
        }
        self.to_float_by_digits()
    }

    fn to_float_by_digits(self) -> f64 {
        let mut text = smallvec::SmallVec::<[u8; 48]>::new();
        text.extend_from_slice(itoa::Buffer::new().format(self.units).as_bytes());
        text.extend_from_slice(&[b'e', b'-', b'0' + self.scale / 10, b'0' + self.scale % 10]);
        str::from_utf8(&text).ok().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)
    }

    /// The same number without trailing zeros after the point.
    pub(crate) fn normalized(self) -> Decimal {
        let Decimal { mut units, mut scale } = self;
        while scale > 0 && units % 10 == 0 {
            units /= 10;
            scale -= 1;
        }
        Decimal { units, scale }
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Decimal) -> Ordering {
        if self.scale == other.scale {
            return self.units().cmp(&other.units());
        }
        let scale = self.scale.max(other.scale);
        let widen = |n: &Decimal| I256::from(n.units) * I256::from(power_of_ten(scale - n.scale));
        widen(self).cmp(&widen(other))
    }
}

impl PartialOrd for Decimal {
    #[inline]
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Decimal) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let normal = self.normalized();
        (normal.units(), normal.scale).hash(state);
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.units().unsigned_abs());
        let sign = if self.units() < 0 { "-" } else { "" };
        let scale = usize::from(self.scale);
        match digits.split_at(digits.len().saturating_sub(scale)) {
            (whole, "") => write!(f, "{sign}{whole}"),
            ("", fraction) => write!(f, "{sign}0.{fraction:0>scale$}"),
            (whole, fraction) => write!(f, "{sign}{whole}.{fraction}"),
        }
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<i64> for Decimal {
    #[inline]
    fn from(number: i64) -> Decimal {
        Decimal { units: number.into(), scale: 0 }
    }
}

impl From<rust_decimal::Decimal> for Decimal {
    #[inline]
    fn from(number: rust_decimal::Decimal) -> Decimal {
        Decimal { units: number.mantissa(), scale: number.scale() as u8 }
    }
}

/// Fails rather than round.
impl TryFrom<Decimal> for rust_decimal::Decimal {
    type Error = rust_decimal::Error;

    fn try_from(number: Decimal) -> Result<rust_decimal::Decimal, Self::Error> {
        let convert = |n: Decimal| Self::try_from_i128_with_scale(n.units, n.scale.into());
        convert(number).or_else(|_| convert(number.normalized()))
    }
}
