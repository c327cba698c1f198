//! `format_string`: values as `java.util.Formatter` writes them.

use std::fmt::Write;
use std::iter::repeat_n;

use bumpalo::collections::String as BumpString;

use super::specifier::{self, FormatPart, Specifier};
use super::stored::{stored_integer, write_stored};
use crate::coerce::Bound;
use crate::functions::Call;
use crate::functions::prepared::Prepared;
use crate::functions::text::case::upper;
use crate::ir::{Expr, Kernel};
use crate::value::number::{Numeral, parse_untyped};
use crate::value::{Fault, Pace, Scratch, Type, Value, fault};

pub(super) fn bind(call: &Call<'_>) -> Bound {
    let mut arguments = call.args()?;
    arguments[0] = call.arg_as(0, &Type::String)?;
    if arguments[0].text().is_some_and(|format| format.contains("%0$")) {
        return Err(call.bad_argument(0, "a format that numbers its arguments from 1"));
    }
    let pieces = Prepared::new(call, &arguments[0], specifier::parse)?;
    let types: Vec<Type> = arguments[1..].iter().map(Expr::ty).cloned().collect();
    let kernel = Kernel::variadic::<&str>(call.name, move |scratch, arguments| {
        let [Value::Text(format), values @ ..] = arguments else { return Ok("") };
        pieces.with(format, |pieces| write_pieces(scratch, pieces, values, &types))
    });
    Ok(kernel.accepting_nulls(1).call(arguments, Type::String))
}

fn write_pieces<'a>(
    scratch: &'a Scratch,
    pieces: &[FormatPart],
    values: &[Value<'a>],
    types: &[Type],
) -> Result<&'a str, Fault> {
    let mut out = scratch.string(32);
    for piece in pieces {
        let specifier = match piece {
            FormatPart::Text(text) => {
                out.push_str(text);
                continue;
            }
            FormatPart::Specifier(specifier) => specifier,
        };
        scratch.reserve::<u8>(specifier.width)?;
        let text = match specifier.argument {
            Some(at) if at < values.len() => specifier.convert(scratch, values[at], &types[at])?,
            Some(_) => {
                return Err(fault!(
                    "INVALID_FORMAT",
                    "the format refers to an argument that is not given"
                ));
            }
            None if specifier.conversion == 'n' => "\n",
            None => "%",
        };
        let text = if specifier.upper { upper(scratch, text) } else { text };
        scratch.reserve::<u8>(text.len())?;
        let padding =
            specifier.width.saturating_sub(text.encode_utf16().take(specifier.width).count());
        let before = if specifier.has('-') { 0 } else { padding };
        out.extend(repeat_n(' ', before));
        out.push_str(text);
        out.extend(repeat_n(' ', padding - before));
    }
    Ok(out.into_bump_str())
}

impl Specifier {
    /// The text for one argument, before it is padded with spaces.
    fn convert<'a>(
        &self,
        scratch: &'a Scratch,
        value: Value<'a>,
        ty: &Type,
    ) -> Result<&'a str, Fault> {
        let text = match (self.conversion, value) {
            ('b', Value::Null | Value::Bool(false)) => "false",
            ('b', _) => "true",
            ('s', Value::Text(text)) => text,
            ('s', _) | (_, Value::Null) => scratch.written(|out| write_stored(out, value, ty))?,
            _ => {
                // A format can read one long text as a number many times.
                scratch.spend(scratch.work_on(value, Pace::Linear))?;
                scratch.reserve::<u8>(self.precision.unwrap_or(0))?;
                return self.number(scratch, value, ty).ok_or_else(|| {
                    fault!(
                        "INVALID_FORMAT",
                        "`%{}` does not take this value of type {ty}",
                        self.conversion
                    )
                });
            }
        };
        Ok(self.precision.map_or(text, |units| first_units(scratch, text, units)))
    }

    fn number<'a>(&self, scratch: &'a Scratch, value: Value<'_>, ty: &Type) -> Option<&'a str> {
        let is_untyped = matches!(ty, Type::Any | Type::Number);
        let value = match value {
            Value::Text(text) if is_untyped => parse_untyped(text, b'.')?,
            _ => value,
        };
        let mut digits = scratch.string(24);
        if matches!(self.conversion, 'e' | 'f' | 'g') {
            let number = match value {
                Value::Float(number) => number,
                Value::Int(number) if is_untyped => number as f64,
                Value::Decimal(number) if is_untyped => number.to_float(),
                _ => return None,
            };
            if number.is_nan() {
                return Some("NaN");
            }
            self.write_float(&mut digits, number.abs())?;
            return Some(self.signed(scratch, number.is_sign_negative(), &digits));
        }
        let (number, bits) = stored_integer(value, ty)?;
        if let Some(part) = &self.time {
            part.write(&mut digits, (bits == 64).then_some(number)?).ok()?;
            return Some(digits.into_bump_str());
        }
        let unsigned = number as u64 & u64::MAX >> (64 - bits);
        match self.conversion {
            'c' => {
                digits.push(char::from_u32(
                    number.try_into().ok().filter(|_| bits <= 32 || is_untyped)?,
                )?);
                return Some(digits.into_bump_str());
            }
            'd' => write!(digits, "{}", number.unsigned_abs()),
            _ if self.has('+') || self.has(' ') || self.has('(') => return None,
            'o' => write!(digits, "{unsigned:o}"),
            _ => write!(digits, "{unsigned:x}"),
        }
        .ok()?;
        Some(self.signed(scratch, self.conversion == 'd' && number < 0, &digits))
    }

    /// Adds the sign, the separators of thousands and the leading zeros.
    fn signed<'a>(&self, scratch: &'a Scratch, negative: bool, digits: &str) -> &'a str {
        let (before, after) = match self.conversion {
            _ if negative && self.has('(') => ("(", ")"),
            _ if negative => ("-", ""),
            _ if self.has('+') => ("+", ""),
            _ if self.has(' ') => (" ", ""),
            'o' if self.has('#') => ("0", ""),
            'x' if self.has('#') => ("0x", ""),
            _ => ("", ""),
        };
        let whole = digits.bytes().take_while(u8::is_ascii_digit).count();
        let commas = if self.has(',') { whole.saturating_sub(1) / 3 } else { 0 };
        let size = before.len() + digits.len() + commas + after.len();
        let mut out = scratch.string(size);
        out.push_str(before);
        if self.has('0') && digits != "Infinity" {
            out.extend(repeat_n('0', self.width.saturating_sub(size)));
        }
        for (at, digit) in digits.char_indices() {
            out.extend(
                (commas > 0 && (1..whole).contains(&at) && (whole - at) % 3 == 0).then_some(','),
            );
            out.push(digit);
        }
        out.push_str(after);
        out.into_bump_str()
    }

    /// Java rounds the shortest digits that identify the number, half up, and pads them with zeros.
    fn write_float(&self, out: &mut BumpString<'_>, number: f64) -> Option<()> {
        if number.is_infinite() {
            return out.write_str("Infinity").ok();
        }
        let precision = self.precision.unwrap_or(6) as i64;
        let shortest = LeadingDigits::of(number)?;
        let (digits, places, is_scientific) = match self.conversion {
            'f' => (shortest.rounded(shortest.exponent + 1 + precision), precision, false),
            'e' => (shortest.rounded(precision + 1), precision, true),
            _ => {
                let (digits, count) = (shortest.rounded(precision.max(1)), precision.max(1));
                let is_plain = (-4..count).contains(&digits.exponent);
                (digits, count - 1 - if is_plain { digits.exponent } else { 0 }, !is_plain)
            }
        };
        let unit = if is_scientific { digits.exponent } else { 0 };
        out.extend((unit..=digits.exponent.max(unit)).rev().map(|exponent| digits.at(exponent)));
        out.extend((places > 0 || self.has('#')).then_some('.'));
        out.extend((1..=places).map(|place| digits.at(unit - place)));
        if is_scientific { write!(out, "e{unit:+03}").ok() } else { Some(()) }
    }
}

/// The first `count` UTF-16 units, with `?` for an unpaired surrogate.
fn first_units<'a>(scratch: &'a Scratch, text: &str, count: usize) -> &'a str {
    let mut out = scratch.string(count.min(text.len()));
    out.extend(char::decode_utf16(text.encode_utf16().take(count)).map(|char| char.unwrap_or('?')));
    out.into_bump_str()
}

/// A number's first 18 digits, of which the first is worth 10<sup>exponent</sup>.
#[derive(Clone, Copy)]
struct LeadingDigits {
    digits: u64,
    exponent: i64,
}

impl LeadingDigits {
    const COUNT: i64 = 18;

    fn of(number: f64) -> Option<LeadingDigits> {
        Numeral::of_double(number, |numeral| {
            let whole = numeral.whole_digits();
            let digits = numeral.rounded(LeadingDigits::COUNT - whole)?.try_into().ok()?;
            Some(LeadingDigits { digits, exponent: if digits == 0 { 0 } else { whole - 1 } })
        })
    }

    /// The number, rounded half up to `count` digits.
    fn rounded(self, count: i64) -> LeadingDigits {
        let unit =
            10u64.pow((LeadingDigits::COUNT - count).clamp(0, LeadingDigits::COUNT + 1) as u32);
        let digits = (self.digits + unit / 2) / unit * unit;
        match digits < 10u64.pow(LeadingDigits::COUNT as u32) {
            true => LeadingDigits { digits, ..self },
            false => LeadingDigits { digits: digits / 10, exponent: self.exponent + 1 },
        }
    }

    /// The digit that is worth 10<sup>exponent</sup>.
    fn at(self, exponent: i64) -> char {
        match exponent - self.exponent + LeadingDigits::COUNT - 1 {
            from_end @ 0..LeadingDigits::COUNT => {
                char::from(b'0' + (self.digits / 10u64.pow(from_end as u32) % 10) as u8)
            }
            _ => '0',
        }
    }
}
