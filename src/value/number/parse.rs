//! Text to numbers and booleans.

use std::str::FromStr;

use super::numeral::{Numeral, scan_exponent, split_digits, split_sign};
use crate::value::decimal::MAX_PRECISION;
use crate::value::{Decimal, Fault, Value, fault};

/// Java's `trim`.
fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// What Spark trims before it reads an integer or a boolean.
fn trim_controls(text: &str) -> &str {
    text.trim_matches(|character: char| character == ' ' || character.is_ascii_control())
}

/// Text as Spark casts it to a boolean.
pub(crate) fn parse_boolean(text: &str) -> Option<bool> {
    let text = trim_controls(text);
    let is_one_of = |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_one_of(["true", "t", "yes", "y", "1"]) {
        return Some(true);
    }
    is_one_of(["false", "f", "no", "n", "0"]).then_some(false)
}

/// Text as Spark casts it to a bigint. Legacy mode lets it have a fraction, which is dropped.
#[inline]
pub(crate) fn parse_integer(text: &str, allow_fraction: bool) -> Option<i64> {
    if let Some((number, None)) = short_number(text.as_bytes(), b'.') {
        return Some(number);
    }
    let text = trim_controls(text);
    match text.split_once('.') {
        Some((whole, fraction)) if allow_fraction => match split_digits(fraction.as_bytes()) {
            (_, []) if matches!(whole, "" | "+" | "-") => Some(0),
            (_, []) => whole.parse().ok(),
            _ => None,
        },
        _ => text.parse().ok(),
    }
}

/// Text as Spark casts it to a double.
#[inline]
pub(crate) fn parse_double(text: &str) -> Option<f64> {
    match short_number(text.as_bytes(), b'.') {
        // Zero takes the slow path, which keeps the sign of `-0`.
        Some((0, _)) | None => parse_floating(text, |number| number),
        Some((units, places)) => {
            Some(Decimal::of_type(units.into(), places.unwrap_or(0)).to_float())
        }
    }
}

/// The float or double that is nearest to `digits` times 10<sup>exponent</sup>.
pub(crate) fn nearest_float<F: FromStr>(digits: i128, exponent: i64) -> Option<F> {
    let mut text = smallvec::SmallVec::<[u8; 64]>::new();
    text.extend_from_slice(itoa::Buffer::new().format(digits).as_bytes());
    text.push(b'e');
    text.extend_from_slice(itoa::Buffer::new().format(exponent).as_bytes());
    str::from_utf8(&text).ok()?.parse().ok()
}

/// Text as Spark casts it to a float.
pub(crate) fn parse_float(text: &str) -> Option<f32> {
    parse_floating(text, |number| number as f32)
}

fn parse_floating<F: FromStr>(text: &str, narrow: fn(f64) -> F) -> Option<F> {
    let text = trim(text);
    if let Some(special) = special_double(text) {
        return Some(narrow(special));
    }
    let text = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text);
    match split_sign(text.as_bytes()) {
        (negative, [b'0', b'x' | b'X', digits @ ..]) => {
            hexadecimal_double(digits).map(|size| narrow(if negative { -size } else { size }))
        }
        (_, [b'0'..=b'9' | b'.', ..]) => text.parse().ok(),
        _ => None,
    }
}

#[inline]
fn special_double(text: &str) -> Option<f64> {
    let (negative, word) = split_sign(text.as_bytes());
    if word.eq_ignore_ascii_case(b"inf") || word.eq_ignore_ascii_case(b"infinity") {
        return Some(if negative { f64::NEG_INFINITY } else { f64::INFINITY });
    }
    (word == b"NaN" || text.eq_ignore_ascii_case("nan")).then_some(f64::NAN)
}

/// Reads what follows the `0x` of Java's `0x1.8p3`.
fn hexadecimal_double(text: &[u8]) -> Option<f64> {
    let (digits, exponent) = str::from_utf8(text).ok()?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = scan_exponent(exponent.as_bytes())? - 4 * fraction.len() as i64;
    let mut bits = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (digit, so_far) = (u64::from(digit.to_digit(16)?), bits.unwrap_or(0));
        let is_full = so_far >> 60 != 0;
        exponent += if is_full { 4 } else { 0 };
        bits = Some(if is_full { so_far | u64::from(digit != 0) } else { so_far << 4 | digit });
    }
    // The power is applied in two steps, as it may be out of range alone where the product is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(bits? as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// Text as Spark casts it to a decimal of this scale: its units, or `None` past 38 digits.
pub(crate) fn parse_decimal(text: &str, point: u8, scale: u8) -> Result<Option<i128>, Fault> {
    if let Some((units, places)) = short_number(text.as_bytes(), point) {
        return Ok(Decimal::of_type(units.into(), places.unwrap_or(0)).units_at(scale));
    }
    let ascii: String;
    let mut text = trim(text);
    if !text.is_ascii() {
        ascii = text.chars().map(ascii_digit).collect();
        text = &ascii;
    }
    match Numeral::scan(text, point).filter(|numeral| i32::try_from(numeral.scale()).is_ok()) {
        None => Err(fault!("CAST_INVALID_INPUT", "the text is not a number")),
        Some(numeral) if numeral.whole_digits() > MAX_PRECISION.into() => {
            Err(fault!("NUMERIC_OUT_OF_SUPPORTED_RANGE", "the number has more than 38 digits"))
        }
        Some(numeral) => Ok(numeral.rounded(scale.into())),
    }
}

/// The ASCII form of a digit in any script, since Java's decimals take them all.
pub(crate) fn ascii_digit(character: char) -> char {
    const ZEROS: [u32; 36] = [
        0x660, 0x6F0, 0x7C0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xDE6,
        0xE50, 0xED0, 0xF20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90,
        0x1B50, 0x1BB0, 0x1C40, 0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0,
        0xFF10,
    ];
    let as_digit = |&zero: &u32| char::from_digit(u32::from(character).wrapping_sub(zero), 10);
    ZEROS.iter().find_map(as_digit).unwrap_or(character)
}

/// Untyped text as a number: an integer or an exact decimal, or else a double. `NaN` is none.
#[inline(always)]
pub(crate) fn parse_untyped(text: &str, point: u8) -> Option<Value<'static>> {
    match short_number(text.as_bytes(), point) {
        Some((number, None)) => Some(Value::Int(number)),
        Some((units, Some(scale))) => Some(Value::Decimal(Decimal::of_type(units.into(), scale))),
        None => parse_unusual(trim(text), point),
    }
}

#[inline(never)]
fn parse_unusual(text: &str, point: u8) -> Option<Value<'static>> {
    let Some(numeral) = Numeral::scan(text, point) else {
        return special_double(text).filter(|number| !number.is_nan()).map(Value::Float);
    };
    match numeral.exact() {
        Some(exact) => Some(exact.into_number()),
        None if point == b'.' => text.parse().ok().map(Value::Float),
        None => text.replace(char::from(point), ".").parse().ok().map(Value::Float),
    }
}

/// The usual cell, in one pass: a minus sign, and up to 18 digits with a point among them. Gives
/// the digits as an integer, and how many follow the point.
#[inline(always)]
pub(super) fn short_number(text: &[u8], point: u8) -> Option<(i64, Option<u8>)> {
    let (negative, digits) = match text {
        [b'-', rest @ ..] => (true, rest),
        all => (false, all),
    };
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let (mut units, mut places) = (0, None);
    for (at, &byte) in digits.iter().enumerate() {
        if byte.is_ascii_digit() {
            units = units * 10 + i64::from(byte - b'0');
        } else if byte == point && places.is_none() && digits.len() > 1 {
            places = Some((digits.len() - at - 1) as u8);
        } else {
            return None;
        }
    }
    Some((if negative { -units } else { units }, places))
}
