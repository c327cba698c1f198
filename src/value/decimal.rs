//! Exact decimals of up to 38 digits, as integers with a scale.
//!
//! `rust_decimal` holds only 28 digits and rounds silently, so it serves only to talk to hosts.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use ethnum::I256;

use super::Value;
use super::number::{Numeral, nearest_float};

pub(crate) const MAX_PRECISION: u8 = 38;

/// The significant digits that are kept where Spark computes with Scala's `BigDecimal`, as it does
/// for negation.
pub(crate) const SCALA_PRECISION: u8 = 34;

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

/// Whether `units` has at most `precision` digits.
#[inline]
pub(crate) fn fits(units: i128, precision: u8) -> bool {
    units.unsigned_abs() < power_of_ten(precision).unsigned_abs()
}

/// `units`, rounded to [`SCALA_PRECISION`] significant digits.
#[inline]
pub(crate) fn in_scala_precision(units: i128) -> i128 {
    if fits(units, SCALA_PRECISION) {
        return units;
    }
    let step = power_of_ten(Decimal::of_type(units, 0).precision() - SCALA_PRECISION);
    Rounding::HalfEven.divide(units, step).saturating_mul(step)
}

/// The product, unless it overflows. Factors that fit in 64 bits need only one instruction.
#[inline]
pub(crate) fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// The quotient towards zero and the remainder, for a divisor that is not zero.
#[inline]
pub(crate) fn divide(dividend: i128, divisor: i128) -> (i128, i128) {
    match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(a), Ok(b @ 1..)) => ((a / b).into(), (a % b).into()),
        _ => (dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)),
    }
}

/// A rounding mode, named as in Java.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    /// To the nearest, with ties away from zero.
    HalfUp,
    /// To the nearest, with ties to even.
    HalfEven,
    Floor,
    Ceiling,
}

impl Rounding {
    /// The rounded quotient, for a divisor above zero.
    #[inline]
    pub(crate) fn divide(self, dividend: i128, divisor: i128) -> i128 {
        let (size, step) = (dividend.unsigned_abs(), divisor.unsigned_abs());
        let padded = size
            + match (self, dividend < 0) {
                (Rounding::HalfUp | Rounding::HalfEven, _) => step / 2,
                (Rounding::Floor, true) | (Rounding::Ceiling, false) => step - 1,
                _ => 0,
            };
        let mut steps = match (u64::try_from(padded), u64::try_from(step)) {
            (Ok(padded), Ok(step)) => u128::from(padded / step),
            _ => padded / step,
        };
        if self == Rounding::HalfEven && step % 2 == 0 && steps * step == padded {
            steps &= !1;
        }
        if dividend < 0 { steps.cast_signed().wrapping_neg() } else { steps.cast_signed() }
    }

    /// Rounds the decimal digits that `number` prints as to `places`, without printing them.
    /// Returns the result in units of 10<sup>-places</sup>, and 10<sup>places</sup>. Returns `None`
    /// where doubles cannot do this exactly.
    #[inline]
    pub(crate) fn short_units(self, number: f64, places: i64) -> Option<(f64, f64)> {
        let is_nearest = matches!(self, Rounding::HalfUp | Rounding::HalfEven);
        let one = (is_nearest && (0..=18).contains(&places)).then(|| power_of_ten(places as u8))?;
        let (size, one) = (number.abs(), one as i64 as f64);
        let below = (size * one < 1e14).then_some((size * one) as i64)?;
        // The midpoint has at most 15 digits, so this is the only double that prints as it.
        let half = (below as f64 + 0.5) / one;
        let ties_up = (self == Rounding::HalfUp) | (below & 1 == 1);
        let units = below + i64::from((size > half) | ((size == half) & ties_up));
        Some(((units as f64).copysign(number), one))
    }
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
// Keeps `Value` at three words, with the units filling the last two.
#[repr(C, packed)]
pub struct Decimal {
    padding: [u8; 6],
    scale: u8,
    units: i128,
}

impl Decimal {
    /// A decimal of `units` times 10<sup>-scale</sup>, or `None` if there are more than 38 digits
    /// or the scale is above 38.
    #[inline]
    pub fn new(units: i128, scale: u8) -> Option<Decimal> {
        (fits(units, MAX_PRECISION) && scale <= MAX_PRECISION)
            .then_some(Decimal::of_type(units, scale))
    }

    /// A decimal from units and a scale that come from a decimal type, and so are known to fit.
    #[inline]
    pub(crate) fn of_type(units: i128, scale: u8) -> Decimal {
        Decimal { padding: [0; 6], scale, units }
    }

    /// Whether it has exactly this scale, and at most this many digits.
    #[inline]
    pub(crate) fn is_of_type(self, precision: u8, scale: u8) -> bool {
        self.scale == scale && fits(self.units, precision)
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
        Numeral::of_double(number, |digits| digits.exact())
    }

    /// The units at another scale, rounded half up, unless they overflow.
    #[inline]
    pub(crate) fn units_at(self, scale: u8) -> Option<i128> {
        match scale.checked_sub(self.scale) {
            Some(more) => multiply(self.units, power_of_ten(more)),
            None => Some(Rounding::HalfUp.divide(self.units, power_of_ten(self.scale - scale))),
        }
    }

    /// The part before the point.
    #[inline]
    pub(crate) fn whole(self) -> i128 {
        divide(self.units, power_of_ten(self.scale)).0
    }

    /// This decimal as an untyped number, which is an integer if its scale is 0 and it fits.
    #[inline]
    pub(crate) fn into_number(self) -> Value<'static> {
        match i64::try_from(self.units) {
            Ok(integer) if self.scale == 0 => Value::Int(integer),
            _ => Value::Decimal(self),
        }
    }

    /// The nearest double.
    #[inline]
    pub(crate) fn to_float(self) -> f64 {
        let Decimal { units, scale, .. } = self;
        // Both operands are exact doubles, so the division rounds correctly.
        if units.unsigned_abs() < 1 << f64::MANTISSA_DIGITS && scale <= 18 {
            return units as i64 as f64 / power_of_ten(scale) as i64 as f64;
        }
        nearest_float(units, -i64::from(scale)).unwrap_or(f64::NAN)
    }

    /// The least precision of a type that holds this with its scale.
    pub(crate) fn precision(self) -> u8 {
        let digits = self.units().unsigned_abs().checked_ilog10().unwrap_or(0) + 1;
        self.scale.max(digits as u8)
    }

    /// Writes the same text as `Display`, without the cost of a formatter.
    pub(crate) fn write(self, out: &mut impl fmt::Write) -> fmt::Result {
        let (size, scale) = (self.units().unsigned_abs(), usize::from(self.scale));
        let mut buffer = itoa::Buffer::new();
        let digits = match u64::try_from(size) {
            Ok(short) => buffer.format(short),
            Err(_) => buffer.format(size),
        };
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
        if self.units() < 0 {
            out.write_char('-')?;
        }
        out.write_str(if whole.is_empty() { "0" } else { whole })?;
        if scale == 0 {
            return Ok(());
        }
        out.write_char('.')?;
        (fraction.len()..scale).try_for_each(|_| out.write_char('0'))?;
        out.write_str(fraction)
    }

    /// The same number without trailing zeros after the point.
    pub(crate) fn normalized(self) -> Decimal {
        let Decimal { mut units, mut scale, .. } = self;
        while scale > 0 && units % 10 == 0 {
            units /= 10;
            scale -= 1;
        }
        Decimal::of_type(units, scale)
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Decimal) -> Ordering {
        if self.scale == other.scale {
            return self.units().cmp(&other.units());
        }
        let scale = self.scale.max(other.scale);
        if let (Some(a), Some(b)) = (self.units_at(scale), other.units_at(scale)) {
            return a.cmp(&b);
        }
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
        self.write(f)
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
        Decimal::of_type(number.into(), 0)
    }
}

impl From<rust_decimal::Decimal> for Decimal {
    #[inline]
    fn from(number: rust_decimal::Decimal) -> Decimal {
        Decimal::of_type(number.mantissa(), number.scale() as u8)
    }
}

/// The conversion fails if it would have to round.
impl TryFrom<Decimal> for rust_decimal::Decimal {
    type Error = rust_decimal::Error;

    fn try_from(number: Decimal) -> Result<rust_decimal::Decimal, Self::Error> {
        let convert = |n: Decimal| Self::try_from_i128_with_scale(n.units, n.scale.into());
        convert(number).or_else(|_| convert(number.normalized()))
    }
}
