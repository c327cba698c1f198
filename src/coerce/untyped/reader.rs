//! Reading one untyped value as a number or a time, and comparing two.

use std::cmp::Ordering;

use crate::coerce::Settings;
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::time::{DatePattern, Reading, WallClock, Zone, parse_iso};
use crate::value::number::{Numeral, parse_boolean, parse_untyped};
use crate::value::{Fault, Timestamp, Value, fault, recurse};

const INVALID: &str = "CAST_INVALID_INPUT";

/// The settings for untyped text, ready for use.
#[derive(Clone)]
pub(crate) struct Reader {
    pub(in crate::coerce) point: u8,
    pattern: Option<DatePattern>,
    zone: Zone,
}

impl Reader {
    /// A reader for the values of `source`. A constant may keep SQL's decimal point.
    pub(crate) fn new(settings: &Settings, source: &Expr) -> Result<Reader, Diagnostic> {
        let has_point = source.text().is_some_and(|text| text.contains('.'));
        let pattern = settings.date_format.as_deref().map(DatePattern::for_parsing).transpose();
        Ok(Reader {
            point: if settings.decimal_comma && !has_point { b',' } else { b'.' },
            pattern: pattern.map_err(|fault| {
                Diagnostic::new(format!("the date format is not valid: {}", fault.message()))
            })?,
            zone: settings.zone,
        })
    }

    #[inline(always)]
    pub(in crate::coerce) fn number(&self, value: Value<'_>) -> Result<Value<'static>, Fault> {
        self.as_number(value).ok_or_else(|| match value {
            Value::Text(text) => not_a_number(text),
            _ => fault!(INVALID, "the value is not a number"),
        })
    }

    #[inline(always)]
    pub(super) fn as_number(&self, value: Value<'_>) -> Option<Value<'static>> {
        match value {
            Value::Text(text) => parse_untyped(text, self.point),
            Value::Int(number) => Some(Value::Int(number)),
            Value::Decimal(number) => Some(Value::Decimal(number)),
            Value::Float(number) => Some(Value::Float(number)),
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
        clock.ok_or_else(not_a_date)
    }

    #[inline]
    pub(in crate::coerce) fn instant(&self, value: Value<'_>) -> Result<Timestamp, Fault> {
        self.as_instant(value).ok_or_else(not_a_date)
    }

    #[inline]
    pub(super) fn as_instant(&self, value: Value<'_>) -> Option<Timestamp> {
        match value {
            Value::Text(text) => self.reading(text)?.instant(self.zone),
            Value::Date(date) => self.zone.start_of_day(date),
            Value::Timestamp(time) => Some(time),
            Value::LocalTimestamp(time) => self.zone.instant(WallClock::of(time)),
            _ => None,
        }
    }

    #[inline]
    fn reading(&self, text: &str) -> Option<Reading> {
        match &self.pattern {
            None => parse_iso(text),
            Some(pattern) => pattern.parse(text).or_else(|| parse_iso(text)),
        }
    }

    /// Orders two instants or two numbers. Text is never ordered, as `10` would come before `9`.
    #[inline]
    pub(crate) fn order(&self, a: Value<'_>, b: Value<'_>) -> Result<Ordering, Fault> {
        if let Some(first) = self.as_instant(a) {
            return Ok(first.cmp(&self.instant(b)?));
        }
        match (self.as_number(a), self.as_number(b)) {
            (Some(a), Some(b)) => Ok(a.compare(&b)),
            (Some(_), None) => self.number(b).map(|_| Ordering::Equal),
            (None, Some(_)) => self.number(a).map(|_| Ordering::Equal),
            (None, None) => Err(self.unordered(a, b)),
        }
    }

    #[cold]
    fn unordered(&self, a: Value<'_>, b: Value<'_>) -> Fault {
        match a {
            _ if self.as_instant(b).is_some() => not_a_date(),
            Value::Text(text) if parse_untyped(text, b',').is_some() => not_a_number(text),
            _ => fault!(
                INVALID,
                "the values are neither two numbers nor two dates; use the setting `date_format` \
                 for dates, the setting `null` for a missing value, or the setting `schema` to \
                 order the fields as text"
            ),
        }
    }

    /// Whether two values are the same text, the same instant or the same plain number.
    #[inline]
    pub(crate) fn equal(&self, a: Value<'_>, b: Value<'_>) -> bool {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) if a == b => true,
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

    /// The order of an object's keys does not count.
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

    /// `01220` and `0e12` may be codes, and a number too long to be exact may be an id.
    pub(super) fn as_plain_number(&self, value: Value<'_>) -> Option<Value<'static>> {
        let Value::Text(text) = value else { return self.as_number(value) };
        Numeral::scan(text.trim_ascii(), self.point).filter(Numeral::is_plain)?;
        self.as_number(value).filter(|number| !matches!(number, Value::Float(_)))
    }
}

/// Names the setting that would most likely help.
#[cold]
pub(in crate::coerce) fn not_a_number(text: &str) -> Fault {
    match (parse_untyped(text, b'.'), parse_untyped(text, b',')) {
        (None, Some(_)) => {
            fault!(
                INVALID,
                "the text is not a number; for a decimal comma, use the setting `decimal_comma`"
            )
        }
        (Some(_), _) => {
            fault!(INVALID, "the number has a point, but the setting `decimal_comma` is on")
        }
        (None, None) => fault!(
            INVALID,
            "the text is not a number; if it marks a missing value, name it with the setting `null`"
        ),
    }
}

#[cold]
pub(in crate::coerce) fn not_an_integer(text: &str) -> Fault {
    if parse_untyped(text, b'.').is_none() {
        return not_a_number(text);
    }
    fault!(
        INVALID,
        "the number is not an integer of this type; use a decimal in the setting `schema` or in CAST"
    )
}

fn not_a_date() -> Fault {
    fault!(
        INVALID,
        "the value is not a date or timestamp; give its pattern with the setting `date_format`, \
         or use the setting `null` if it marks a missing value"
    )
}

pub(in crate::coerce) fn not_a_boolean() -> Fault {
    fault!(
        INVALID,
        "the value is not a boolean; if it marks a missing value, name it with the setting `null`"
    )
}
