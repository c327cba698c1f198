//! Values to text, as Spark's cast to string prints them.

use std::fmt::{self, Write};

use crate::time::{WallClock, Zone, write_day_time, write_year_month};
use crate::value::number::{write_double, write_float, write_scientific};
use crate::value::{Fault, Scratch, Type, Value, recurse};

#[derive(Clone, Copy)]
pub(crate) struct Printer {
    pub(crate) zone: Zone,
    /// Whether a decimal below a millionth has an exponent, as it does outside ANSI mode.
    pub(crate) scientific: bool,
}

impl Printer {
    /// The text of a value of type `ty`, which is kept in `scratch` unless it can be borrowed.
    #[inline]
    pub(crate) fn text<'a>(
        self,
        scratch: &'a Scratch,
        value: Value<'a>,
        ty: &Type,
    ) -> Result<&'a str, Fault> {
        match value {
            Value::Text(text) => Ok(text),
            Value::Bool(value) => Ok(if value { "true" } else { "false" }),
            Value::Int(number) if ty.is_integer() => {
                Ok(scratch.text(itoa::Buffer::new().format(number)))
            }
            _ => scratch.written(|out| self.write(out, value, ty)),
        }
    }

    /// Writes a value of type `ty`. With [`Type::Any`] it goes by the value alone.
    pub(crate) fn write(self, out: &mut impl Write, value: Value<'_>, ty: &Type) -> fmt::Result {
        match (value, ty) {
            (Value::Null, _) => out.write_str("null"),
            (Value::Bool(value), _) => write!(out, "{value}"),
            (Value::Int(n), &Type::YearMonth(first, last)) => write_year_month(out, n, first, last),
            (Value::Int(n), &Type::DayTime(first, last)) => write_day_time(out, n, first, last),
            (Value::Int(number), _) => out.write_str(itoa::Buffer::new().format(number)),
            (Value::Float(number), Type::Float) => write_float(out, number as f32),
            (Value::Float(number), _) => write_double(out, number),
            (Value::Decimal(n), Type::Decimal(..)) if self.scientific => write_scientific(out, n),
            (Value::Decimal(number), _) => number.write(out),
            (Value::Text(text), _) => out.write_str(text),
            (Value::Binary(bytes), _) => write_repaired(out, bytes),
            (Value::Date(date), _) => date.write(out),
            (Value::Timestamp(time), Type::TimestampNtz) | (Value::LocalTimestamp(time), _) => {
                WallClock::of(time).write(out)
            }
            (Value::Timestamp(time), _) => self.zone.wall_clock(time).write(out),
            (Value::Interval(interval), _) => write!(out, "{interval}"),
            (Value::Array(items), _) => {
                let element = if let Type::Array(element) = ty { element } else { &Type::Any };
                write_list(out, ['[', ']'], items, |out, _, &item| self.write(out, item, element))
            }
            (Value::Map(entries), _) => {
                let (key_type, value_type) = match ty {
                    Type::Map(key, value) => (&**key, &**value),
                    _ => (&Type::Any, &Type::Any),
                };
                write_list(out, ['{', '}'], entries, |out, _, &(key, value)| {
                    self.write(out, key, key_type)?;
                    out.write_str(" -> ")?;
                    self.write(out, value, value_type)
                })
            }
            (Value::Struct(values), _) => {
                let members = if let Type::Struct(members) = ty { &**members } else { &[] };
                write_list(out, ['{', '}'], values, |out, at, &value| {
                    self.write(out, value, members.get(at).map_or(&Type::Any, |(_, ty)| ty))
                })
            }
        }
    }
}

/// UTF-8 with U+FFFD for what is invalid. Unlike Rust, Java gives just one for an encoded surrogate.
fn write_repaired(out: &mut impl Write, mut bytes: &[u8]) -> fmt::Result {
    while let Some(chunk) = bytes.utf8_chunks().next() {
        out.write_str(chunk.valid())?;
        bytes = &bytes[chunk.valid().len()..];
        let invalid = match bytes {
            [] => break,
            [0xED, 0xA0..=0xBF, 0x80..=0xBF, ..] => 3,
            [0xED, 0xA0..=0xBF, ..] => 2,
            _ => chunk.invalid().len(),
        };
        out.write_char(char::REPLACEMENT_CHARACTER)?;
        bytes = &bytes[invalid..];
    }
    Ok(())
}

fn write_list<W: Write, T>(
    out: &mut W,
    [open, close]: [char; 2],
    items: &[T],
    write_item: impl Fn(&mut W, usize, &T) -> fmt::Result,
) -> fmt::Result {
    out.write_char(open)?;
    for (at, item) in items.iter().enumerate() {
        out.write_str(if at == 0 { "" } else { ", " })?;
        recurse(|| write_item(out, at, item))?;
    }
    out.write_char(close)
}
