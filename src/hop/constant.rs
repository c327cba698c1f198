//! A leaf's constant: read by its type and mask, then converted to what it is compared with.

use super::coercion::Conversion;
use super::format::{Doubt, Format};
use super::vocabulary::HopType;
use crate::ir::Expr;
use crate::syntax::{Diagnostic, Span};
use crate::time::Zone;
use crate::value::{Decimal, Fault, Type, Value};

/// The longest `<length>` that pads a number.
const LONGEST_NUMBER: i32 = 1000;

/// A `<value>`, with its variables replaced.
pub(super) struct Written {
    pub(super) ty: HopType,
    /// The text, or `None` for a null constant.
    pub(super) text: Option<String>,
    pub(super) mask: String,
    pub(super) length: i32,
    pub(super) precision: i32,
    /// Whether it stands in a pipeline file, which Kettle or an early Hop may have saved.
    pub(super) from_pipeline: bool,
    /// The place of the `<text>` element.
    pub(super) span: Span,
}

/// A constant's value.
pub(super) struct Datum {
    pub(super) expr: Expr,
    /// The nanoseconds of a timestamp past its last whole microsecond.
    pub(super) nanos: u32,
    /// A warning that the text had a fraction, or more digits than an Integer.
    pub(super) narrowing: Option<Diagnostic>,
}

impl Datum {
    pub(super) fn new(value: Value<'_>, ty: HopType, nanos: u32) -> Datum {
        let ty = match value {
            Value::Decimal(exact) => Type::Decimal(exact.precision(), exact.scale()),
            _ => ty.sql_type(),
        };
        Datum { expr: Expr::constant(value, ty), nanos, narrowing: None }
    }

    pub(super) fn value(&self) -> Value<'_> {
        self.expr.value().unwrap_or_default()
    }
}

impl Written {
    pub(super) fn is_null(&self) -> bool {
        self.text.as_ref().is_none_or(|text| text.is_empty() && self.ty != HopType::Binary)
    }

    /// The constant as a value of type `to`, which must be a conversion that Hop has.
    pub(super) fn to(&self, to: HopType, zone: Zone) -> Result<Datum, Diagnostic> {
        let Some(text) = &self.text else { return Ok(Datum::new(Value::Null, to, 0)) };
        if self.ty == HopType::String {
            let format =
                Format::of_string(to, &self.mask, zone).map_err(|fault| self.bad_mask(&fault))?;
            let mask = if to == HopType::Timestamp { "" } else { &self.mask };
            return self.read(text, to, &format, mask, zone);
        }
        let mask = self.full_mask()?;
        let mut format =
            Format::new(self.ty, &mask, zone).map_err(|fault| self.bad_mask(&fault))?;
        let own = (self.read(text, self.ty, &format, &mask, zone))
            .or_else(|error| self.read_as_kettle(text, &format, zone).ok_or(error))?;
        if to == self.ty {
            return Ok(own);
        } else if own.value().is_null() {
            return Ok(Datum::new(Value::Null, to, 0));
        } else if to == HopType::String {
            if self.ty == HopType::Boolean && self.length >= 3 {
                format = format.in_words();
            }
            let mut text = String::new();
            format.write(&mut text, own.value(), own.nanos).map_err(|_| {
                Diagnostic::new(format!("the mask `{mask}` is not valid")).at(self.span)
            })?;
            let is_null = self.ty == HopType::Binary && text.is_empty();
            let written = Datum::new((!is_null).then_some(&text).into(), to, 0);
            return Ok(Datum { narrowing: own.narrowing, ..written });
        }
        let converted = Conversion { from: self.ty, to }.apply(own.value());
        let converted =
            converted.map_err(|fault| Diagnostic::new(fault.message()).at(self.span))?;
        let is_narrowed = match (own.value(), converted) {
            (Value::Decimal(exact), Value::Int(whole)) => exact != Decimal::from(whole),
            (Value::Float(number), Value::Int(whole)) => number != whole as f64,
            (Value::Float(number), Value::Bool(truth)) => number != 0.0 && !truth,
            _ => false,
        };
        let narrowing =
            is_narrowed.then(|| self.narrowed(text, converted)).or(own.narrowing.clone());
        Ok(Datum { narrowing, ..Datum::new(converted, to, 0) })
    }

    fn read(
        &self,
        text: &str,
        ty: HopType,
        format: &Format,
        mask: &str,
        zone: Zone,
    ) -> Result<Datum, Diagnostic> {
        let mask = if mask.is_empty() { ty.default_mask() } else { mask };
        let reading = format.read(text).map_err(|_| self.unreadable(text, ty, mask, zone))?;
        let (message, help) = match reading.doubt {
            _ if ty == HopType::BigNumber && matches!(reading.value, Value::Float(_)) => {
                ("a BigNumber can have at most 38 digits".to_owned(), "make it a Number")
            }
            None => return Ok(Datum::new(reading.value, ty, reading.nanos)),
            Some(Doubt::Narrowed) => {
                let narrowing = Some(self.narrowed(text, reading.value));
                return Ok(Datum { narrowing, ..Datum::new(reading.value, ty, 0) });
            }
            Some(Doubt::StrayComma) => (
                format!("Hop drops the comma in `{text}` and reads {}", reading.value),
                "the decimal mark is a point",
            ),
            Some(Doubt::TrailingText) => (
                format!(
                    "the mask `{mask}` covers only the start of `{text}`, and Hop ignores the rest"
                ),
                "lengthen the mask or shorten the text",
            ),
            Some(Doubt::ShortFraction) => (
                format!("Hop reads the fraction in `{text}` as a count of milliseconds"),
                "write three digits: .100 is a tenth of a second",
            ),
            Some(Doubt::UnknownTruth) => (format!("Hop takes `{text}` for false"), "write Y or N"),
        };
        Err(Diagnostic::new(message).at(self.span).help(help))
    }

    /// Reads a text that its mask does not cover. Kettle and early Hop save a constant in one fixed
    /// form whatever its mask, and load it as they would read a trimmed String without a mask.
    fn read_as_kettle(&self, text: &str, own: &Format, zone: Zone) -> Option<Datum> {
        // Only a Date shows by its form who saved it. In a bare condition, anything else keeps the
        // answer of today's Hop, which stops on it.
        if self.ty != HopType::Date && !self.from_pipeline {
            return None;
        }
        let fixed = Format::of_string(self.ty, "", zone).ok()?;
        let datum = self.read(text.trim(), self.ty, &fixed, "", zone).ok()?;
        // Today's Hop may read the start of the text by the mask, and then the two must agree.
        let agrees = own.read(text).ok().is_none_or(|by_mask| by_mask.value == datum.value());
        agrees.then_some(datum)
    }

    /// The mask that applies. A number with a length but no mask is padded with zeros, after a space or
    /// a minus.
    fn full_mask(&self) -> Result<String, Diagnostic> {
        if !self.mask.is_empty() || self.length < 1 || !self.ty.is_numeric() {
            return Ok(self.mask.clone());
        } else if self.length > LONGEST_NUMBER {
            let message = format!("a number's <length> can be at most {LONGEST_NUMBER}");
            return Err(Diagnostic::new(message).at(self.span));
        }
        let zeros = |count: i32| "0".repeat(count as usize);
        let digits = match (self.ty, self.precision) {
            (HopType::Integer, _) => zeros(self.length),
            (_, ..0) => zeros(self.length) + ".00",
            (_, places) if places > self.length => zeros(self.length + 1),
            (_, places) => format!("{}.{}", zeros(self.length - places), zeros(places)),
        };
        Ok(format!(" {digits};-{digits}"))
    }

    fn unreadable(&self, text: &str, ty: HopType, mask: &str, zone: Zone) -> Diagnostic {
        let default = Format::new(ty, "", zone);
        let problem = format!("cannot read `{text}` as {ty} with the mask `{mask}`");
        if mask == ty.default_mask() || !default.is_ok_and(|format| format.read(text).is_ok()) {
            return Diagnostic::new(problem).at(self.span);
        }
        let help = match &*self.mask {
            "" => "set <length> to -1",
            _ => "write the text as the <mask> says, or remove the mask",
        };
        let message = format!("{problem}; it is in Hop's default form, `{}`", ty.default_mask());
        Diagnostic::new(message).at(self.span).help(help)
    }

    fn bad_mask(&self, fault: &Fault) -> Diagnostic {
        let message = format!("the mask `{}` is not valid: {}", self.mask, fault.message());
        Diagnostic::new(message).at(self.span)
    }

    fn narrowed(&self, text: &str, value: Value<'_>) -> Diagnostic {
        Diagnostic::new(format!("Hop cuts `{text}` to an integer, and compares with {value}"))
            .at(self.span)
            .help("a constant of type Number keeps its fraction")
    }
}
