//! Hop's values to and from text.

use std::fmt::{self, Write};

use super::vocabulary::HopType;
use crate::number_mask::{Masked, NumberMask};
use crate::time::{DateMask, Fraction, MaskReading, Zone};
use crate::value::number::{Numeral, ascii_digit};
use crate::value::{Fault, Value, fault};

/// How a String without a mask is read as a number.
const PLAIN_NUMBER: &str = "#,##0.###";
/// What Java itself reads as a timestamp, which Hop tries first on a String.
const JAVA_TIMESTAMPS: [&str; 2] = ["yyyy-MM-dd HH:mm:ss.SSSSSSSSS", "yyyy-MM-dd HH:mm:ss"];

/// A type and its compiled mask.
pub(super) struct Format {
    ty: HopType,
    mask: Mask,
    zone: Zone,
}

enum Mask {
    None,
    Number(NumberMask),
    /// The mask, and forms that come before it if they fit all of a text.
    Time(DateMask, Vec<DateMask>),
    /// The words for false and true.
    Boolean([&'static str; 2]),
}

/// A value that was read from text.
pub(super) struct Parsed<'t> {
    pub(super) value: Value<'t>,
    /// The nanoseconds of a timestamp past its last whole microsecond.
    pub(super) nanos: u32,
    pub(super) doubt: Option<Doubt>,
}

/// A way in which Hop reads a text otherwise than a person would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    StrayComma,
    Narrowed,
    TrailingText,
    ShortFraction,
    UnknownTruth,
}

impl Format {
    /// Compiles `mask`, or the type's default mask if it is empty.
    pub(super) fn new(ty: HopType, mask: &str, zone: Zone) -> Result<Format, Fault> {
        let mask = if mask.is_empty() { ty.default_mask() } else { mask };
        let mask = match ty {
            HopType::String | HopType::Binary => Mask::None,
            HopType::Boolean => Mask::Boolean(["N", "Y"]),
            HopType::Integer | HopType::Number => Mask::Number(NumberMask::new(mask)?),
            // A BigNumber whose mask is not valid can still be read as a plain decimal.
            HopType::BigNumber => NumberMask::new(mask).map_or(Mask::None, Mask::Number),
            HopType::Date => Mask::Time(DateMask::new(mask, Fraction::Millis)?, Vec::new()),
            HopType::Timestamp => Mask::Time(DateMask::new(mask, Fraction::Nanos)?, Vec::new()),
        };
        Ok(Format { ty, mask, zone })
    }

    /// How a String that has this mask is read as `ty`.
    pub(super) fn of_string(ty: HopType, mask: &str, zone: Zone) -> Result<Format, Fault> {
        if ty != HopType::Timestamp {
            let mask = if mask.is_empty() && ty.is_numeric() { PLAIN_NUMBER } else { mask };
            return Format::new(ty, mask, zone);
        }
        let compile = |mask| DateMask::new(mask, Fraction::Nanos);
        let first = JAVA_TIMESTAMPS.into_iter().map(compile).collect::<Result<_, _>>()?;
        Ok(Format { ty, mask: Mask::Time(compile(ty.default_mask())?, first), zone })
    }

    /// Writes a Boolean as `true` or `false`.
    pub(super) fn in_words(self) -> Format {
        Format { mask: Mask::Boolean(["false", "true"]), ..self }
    }

    pub(super) fn read<'t>(&self, text: &'t str) -> Result<Parsed<'t>, Fault> {
        let sure = |value| Some(Parsed { value, nanos: 0, doubt: None });
        let reading = match (self.ty, &self.mask) {
            (HopType::String, _) => sure(Value::Text(text)),
            (HopType::Binary, _) => sure(Value::Binary(text.as_bytes())),
            _ if text.is_empty() => sure(Value::Null),
            (_, Mask::Boolean(_)) => Some(truth(text)),
            (_, Mask::Time(mask, first)) => {
                let whole =
                    |mask: &DateMask| mask.parse(text, self.zone).filter(|it| it.rest.is_empty());
                first.iter().find_map(whole).or_else(|| mask.parse(text, self.zone)).map(time)
            }
            (_, Mask::Number(mask)) => mask.read(text).and_then(|masked| self.number(&masked)),
            (_, Mask::None) => None,
        };
        let plain = || (self.ty == HopType::BigNumber).then(|| plain_decimal(text))?.and_then(sure);
        reading.or_else(plain).ok_or_else(|| match self.mask {
            Mask::Time(..) => fault!("CAST_INVALID_INPUT", "Hop cannot read the text as a date"),
            _ => fault!("CAST_INVALID_INPUT", "Hop cannot read the text as a number"),
        })
    }

    fn number(&self, masked: &Masked) -> Option<Parsed<'static>> {
        let mut doubt = masked.has_stray_comma.then_some(Doubt::StrayComma);
        let value = match (self.ty, masked.to_decimal()) {
            (HopType::Number, _) => Value::Float(masked.to_double()),
            (HopType::BigNumber, Some(exact)) => Value::Decimal(exact),
            (HopType::BigNumber, None) => masked.is_numeral().then(|| masked.to_double())?.into(),
            (_, Some(exact))
                if exact.scale() == 0
                    && let Ok(whole) = exact.units().try_into() =>
            {
                Value::Int(whole)
            }
            _ => {
                doubt = doubt.or(Some(Doubt::Narrowed));
                Value::Int(masked.to_double() as i64)
            }
        };
        Some(Parsed { value, nanos: 0, doubt })
    }

    /// Writes a value by the mask, which fails only for a BigNumber whose mask is not valid.
    pub(super) fn write(&self, out: &mut impl Write, value: Value<'_>, nanos: u32) -> fmt::Result {
        match (value, &self.mask) {
            (Value::Text(text), _) => out.write_str(text),
            (Value::Binary(bytes), _) => bytes.utf8_chunks().try_for_each(|chunk| {
                out.write_str(chunk.valid())?;
                out.write_str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" })
            }),
            (Value::Bool(truth), Mask::Boolean(words)) => out.write_str(words[usize::from(truth)]),
            (Value::Timestamp(time), Mask::Time(mask, _)) => {
                mask.write(out, time, nanos, self.zone)
            }
            (number, Mask::Number(mask)) => mask.write(out, number),
            _ => Err(fmt::Error),
        }
    }
}

fn truth(text: &str) -> Parsed<'static> {
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let truth = is_any(&["y", "yes", "true", "1"]);
    let is_known = truth || is_any(&["n", "no", "f", "false", "0"]);
    Parsed {
        value: Value::Bool(truth),
        nanos: 0,
        doubt: (!is_known).then_some(Doubt::UnknownTruth),
    }
}

fn time(read: MaskReading<'_>) -> Parsed<'static> {
    let trailing = (!read.rest.trim().is_empty()).then_some(Doubt::TrailingText);
    let doubt = trailing.or(read.has_short_fraction.then_some(Doubt::ShortFraction));
    Parsed { value: Value::Timestamp(read.instant), nanos: read.nanos, doubt }
}

/// Java's own syntax for decimals. Past 38 digits the number is a double.
fn plain_decimal(text: &str) -> Option<Value<'static>> {
    if !text.is_ascii() {
        let ascii: String = text.chars().map(ascii_digit).collect();
        return ascii.is_ascii().then(|| plain_decimal(&ascii))?;
    }
    let exact = Numeral::scan(text, b'.')?.exact();
    exact.map(Value::Decimal).or_else(|| text.parse().ok().map(Value::Float))
}
