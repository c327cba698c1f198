//! Reading one untyped value as a number or a time, and comparing two.

use std::cmp::Ordering;
use std::fmt::Write;

use super::advice::{not_a_date, not_a_number, not_a_time_of_day, not_ordered};
use super::time_of_day::parse_time_of_day;
use crate::coerce::settings::Settings;
use crate::ir::{Comparison, Expr, PlainReading};
use crate::syntax::Diagnostic;
use crate::time::{DatePattern, Reading, WallClock, Zone, parse_iso};
use crate::value::number::{NumberNotation, Numeral, parse_boolean, parse_untyped};
use crate::value::{Decimal, Fault, Scratch, Timestamp, Type, Value, fault, recurse};

/// The settings for untyped text, compiled for use in kernels.
#[derive(Clone)]
pub(crate) struct UntypedReader {
    pub(in crate::coerce) notation: NumberNotation,
    pattern: Option<DatePattern>,
    zone: Zone,
    /// Whether the texts are CSV cells. A cell is the only way to write a number in CSV, whereas a
    /// string in JSON or in a host language was chosen over one.
    reads_cells: bool,
}

impl UntypedReader {
    /// A reader for the values of fields.
    pub(crate) fn new(settings: &Settings) -> Result<UntypedReader, Diagnostic> {
        let pattern = settings.date_format.as_deref().map(DatePattern::for_parsing).transpose();
        Ok(UntypedReader {
            notation: settings.notation()?,
            pattern: pattern.map_err(|fault| {
                Diagnostic::new(format!("the date format is not valid: {}", fault.message()))
            })?,
            zone: settings.zone,
            reads_cells: settings.fields_are_cells,
        })
    }

    /// A reader for the values of `source`, which may be a constant.
    pub(crate) fn of(settings: &Settings, source: &Expr) -> Result<UntypedReader, Diagnostic> {
        let reader = UntypedReader::new(settings)?;
        let notation = source.text().map(|text| reader.notation_of_constant(text)).transpose()?;
        Ok(UntypedReader { notation: notation.unwrap_or(reader.notation), ..reader })
    }

    /// A constant may keep SQL's decimal point where the input has a comma.
    pub(in crate::coerce) fn notation_of_constant(
        &self,
        text: &str,
    ) -> Result<NumberNotation, Diagnostic> {
        if self.notation.point == b'.' || !text.contains('.') || parse_untyped(text, b'.').is_none()
        {
            return Ok(self.notation);
        } else if self.notation.parse(text).is_none() {
            return Ok(NumberNotation::POINT);
        }
        Err(Diagnostic::new(format!(
            "the point in `{text}` may group digits or be a decimal point"
        ))
        .help("leave it out if it groups digits, and otherwise write a comma"))
    }

    /// How plain values are read as `ty`. A date format may give any text a meaning of its own.
    pub(in crate::coerce) fn plain_reading(&self, ty: &Type) -> Option<PlainReading> {
        match ty {
            Type::Number => Some(PlainReading::Number { point: self.notation.point }),
            Type::Date if self.pattern.is_none() => Some(PlainReading::Date),
            Type::Timestamp if self.pattern.is_none() => Some(PlainReading::Instant(self.zone)),
            _ => None,
        }
    }

    /// How [`UntypedReader::order`] treats plain values.
    pub(super) fn plain_order(&self, comparison: Comparison) -> Option<PlainReading> {
        let (point, zone) = (self.notation.point, self.zone);
        self.pattern.is_none().then_some(PlainReading::Order { comparison, point, zone })
    }

    /// The value as a number. A NaN that arrives as a double marks a missing value, and is NULL.
    #[inline(always)]
    pub(in crate::coerce) fn number(&self, value: Value<'_>) -> Result<Value<'static>, Fault> {
        match self.as_number(value) {
            Some(number) => Ok(number),
            None if matches!(value, Value::Float(_)) => Ok(Value::Null),
            None => Err(self.not_a_number(value)),
        }
    }

    #[cold]
    fn not_a_number(&self, value: Value<'_>) -> Fault {
        match value {
            Value::Text(text) => not_a_number(text, self.notation),
            _ => fault!("CAST_INVALID_INPUT", "the value is not a number"),
        }
    }

    #[inline(always)]
    pub(super) fn as_number(&self, value: Value<'_>) -> Option<Value<'static>> {
        match value {
            Value::Text(text) => self.notation.parse(text),
            Value::Int(number) => Some(Value::Int(number)),
            Value::Decimal(number) => Some(Value::Decimal(number)),
            Value::Float(number) if !number.is_nan() => Some(Value::Float(number)),
            _ => None,
        }
    }

    /// What the session's clocks show at the time that `text` names.
    #[inline]
    pub(in crate::coerce) fn wall_clock(&self, text: &str) -> Result<WallClock, Fault> {
        let clock = self.reading(text).and_then(|reading| match reading.zone {
            None => Some(reading.clock),
            Some(_) => Some(self.zone.wall_clock(reading.instant(self.zone)?)),
        });
        clock.ok_or_else(|| not_a_date(Value::Text(text)))
    }

    #[inline]
    pub(in crate::coerce) fn instant(&self, value: Value<'_>) -> Result<Timestamp, Fault> {
        self.as_instant(value).ok_or_else(|| not_a_date(value))
    }

    #[inline]
    pub(in crate::coerce) fn as_instant(&self, value: Value<'_>) -> Option<Timestamp> {
        match value {
            Value::Text(text) => self.reading(text)?.instant(self.zone),
            Value::Date(date) => self.zone.start_of_day(date),
            Value::Timestamp(time) => Some(time),
            Value::LocalTimestamp(time) => self.zone.instant(WallClock::of(time)),
            _ => None,
        }
    }

    /// Whether there is a date format, and `text` is in it.
    pub(in crate::coerce) fn is_in_date_format(&self, text: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.parse(text).is_some())
    }

    #[inline]
    fn reading(&self, text: &str) -> Option<Reading> {
        match &self.pattern {
            None => parse_iso(text),
            Some(pattern) => pattern.parse(text).or_else(|| parse_iso(text)),
        }
    }

    /// Orders two instants, numbers or times of day. Text is never ordered, as `10` would precede `9`.
    #[inline]
    pub(crate) fn order(&self, a: Value<'_>, b: Value<'_>) -> Result<Ordering, Fault> {
        if let Some(first) = self.as_instant(a) {
            return Ok(first.cmp(&self.instant(b)?));
        }
        match (self.as_number(a), self.as_number(b)) {
            (Some(a), Some(b)) => Ok(a.compare(&b)),
            (Some(_), None) => Err(self.not_a_number(b)),
            (None, Some(_)) => Err(self.not_a_number(a)),
            (None, None) if self.as_instant(b).is_some() => Err(not_a_date(a)),
            (None, None) => self.order_times_of_day(a, b),
        }
    }

    #[inline(never)]
    fn order_times_of_day(&self, a: Value<'_>, b: Value<'_>) -> Result<Ordering, Fault> {
        let time_of_day = |value| match value {
            Value::Text(text) => parse_time_of_day(text),
            _ => None,
        };
        match (time_of_day(a), time_of_day(b)) {
            (Some(a), Some(b)) => Ok(a.cmp(&b)),
            (Some(_), None) => Err(not_a_time_of_day(b)),
            (None, Some(_)) => Err(not_a_time_of_day(a)),
            (None, None) => Err(not_ordered(a, self.notation)),
        }
    }

    /// Whether two values are the same text, the same instant or the same plain number. Two strings
    /// that are not CSV cells are equal only as text.
    #[inline]
    pub(crate) fn equal(&self, a: Value<'_>, b: Value<'_>) -> bool {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) if a == b => true,
            (Value::Text(_), Value::Text(_)) if !self.reads_cells => false,
            (Value::Bool(value), Value::Text(text)) | (Value::Text(text), Value::Bool(value)) => {
                parse_boolean(text) == Some(value)
            }
            (Value::Array(_) | Value::Map(_), _) => recurse(|| self.equal_collections(a, b)),
            _ if let Some(first) = self.as_instant(a) => self.as_instant(b) == Some(first),
            _ if let Some(first) = self.as_plain_number(a) => {
                self.as_plain_number(b).is_some_and(|second| first.compare(&second).is_eq())
            }
            _ => a == b,
        }
    }

    /// Whether two arrays or two objects are equal. The order of an object's keys does not count.
    fn equal_collections(&self, a: Value<'_>, b: Value<'_>) -> bool {
        match (a, b) {
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.equal(a, b))
            }
            (Value::Map(a), Value::Map(b)) if a.len() == b.len() => {
                let (mut a, mut b) = (a.to_vec(), b.to_vec());
                a.sort_by(|x, y| x.0.compare(&y.0));
                b.sort_by(|x, y| x.0.compare(&y.0));
                a.iter().zip(&b).all(|(a, b)| a.0 == b.0 && self.equal(a.1, b.1))
            }
            _ => false,
        }
    }

    pub(in crate::coerce) fn constant_as_plain_number(
        &self,
        text: &str,
    ) -> Result<Option<Value<'static>>, Diagnostic> {
        Ok(plain_number(text, self.notation_of_constant(text)?))
    }

    /// The shortest digits of a number, or of a CSV cell that is a plain number.
    #[inline]
    pub(in crate::coerce) fn shortest_number<'a>(
        &self,
        value: Value<'a>,
        scratch: &'a Scratch,
    ) -> Option<&'a str> {
        let number = match value {
            Value::Int(number) => return Some(scratch.text(itoa::Buffer::new().format(number))),
            Value::Float(number) => Decimal::from_float(number),
            Value::Text(_) if !self.reads_cells => None,
            Value::Text(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Some(text);
            }
            _ => self.as_plain_number(value)?.as_exact(),
        };
        let mut digits = scratch.string(0);
        write!(digits, "{}", number?.normalized()).ok()?;
        Some(digits.into_bump_str())
    }

    pub(super) fn as_plain_number(&self, value: Value<'_>) -> Option<Value<'static>> {
        match value {
            Value::Text(text) => plain_number(text, self.notation),
            _ => self.as_number(value),
        }
    }
}

/// The number that `text` stands for, unless it may be something else: `01220` and `0e12` may be
/// codes, and a number too long to be exact may be an id.
fn plain_number(text: &str, notation: NumberNotation) -> Option<Value<'static>> {
    let plain = |text: &str, point| {
        Numeral::scan(text, point).filter(Numeral::is_plain)?;
        parse_untyped(text, point).filter(|number| !matches!(number, Value::Float(_)))
    };
    let text = text.trim_ascii();
    if text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    plain(text, notation.point).or_else(|| plain(notation.respell(text)?.as_str(), b'.'))
}
