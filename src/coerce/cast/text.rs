//! Casts to and from text.

use super::numeric::out_of_range;
use super::pair::Cast;
use super::print::Printer;
use crate::coerce::Bound;
use crate::coerce::untyped::{UntypedReader, not_a_boolean, not_a_number, not_an_integer};
use crate::ir::{Expr, Hint, Kernel, PlainReading, Purity};
use crate::time::{
    parse_date, parse_dated, parse_day_time, parse_interval, parse_timestamp, parse_timestamp_ntz,
    parse_year_month,
};
use crate::value::number::{
    NumberNotation, parse_boolean, parse_decimal, parse_double, parse_float, parse_integer,
};
use crate::value::{Date, Fault, Interval, Pace, Timestamp, Type, Value, decimal, fault};

const INVALID: &str = "CAST_INVALID_INPUT";

impl Cast<'_> {
    pub(super) fn into_text(self, expr: Expr) -> Expr {
        let printer = Printer { zone: self.coercer.settings.zone, scientific: self.is_legacy() };
        let from = self.from.clone();
        let plain = (from == Type::Any).then_some(PlainReading::Text);
        let hint = if from == Type::Any { Hint::Reads } else { Hint::None };
        let kernel =
            Kernel::fallible::<Value, &str>("to_string", move |scratch, value| match value {
                Value::Binary(bytes) if let Ok(text) = str::from_utf8(bytes) => Ok(text),
                _ => printer.text(scratch, value, &from),
            });
        kernel
            .failing_only_on_limits()
            .reading_plainly(plain)
            .hint(hint)
            .pace(Pace::Quick)
            .call([expr], Type::String)
    }

    /// Spark's cast of a string.
    pub(super) fn of_text(self, expr: Expr) -> Bound {
        let constant = expr.text().filter(|_| self.to.is_datetime());
        if let Some(named) = constant.and_then(|text| self.coercer.named_time(text, self.to)) {
            return named;
        }
        if let Some(text) = constant
            && UntypedReader::new(&self.coercer.settings)?.is_in_date_format(text)
        {
            return self.of_cell(expr);
        }
        let zone = self.coercer.settings.zone;
        let kernel = match *self.to {
            Type::Number => return self.by_way_of(&Type::Any, expr),
            Type::Binary => Kernel::new::<&str, &[u8]>("to_binary", |_, text| text.as_bytes()),
            Type::Boolean => boolean(|_| fault!(INVALID, "the text is not a boolean")),
            Type::Date => Kernel::fallible::<&str, Date>("to_date", |_, text| {
                parse_date(text).ok_or_else(|| fault!(INVALID, "the text is not a date"))
            }),
            Type::Timestamp => {
                let is_time_of_today = expr.text().is_some_and(|text| parse_dated(text).is_none());
                Kernel::fallible::<&str, Timestamp>("to_timestamp", move |scratch, text| {
                    parse_timestamp(text, zone, || scratch.now()).ok_or_else(not_a_timestamp)
                })
                .with_purity(if is_time_of_today {
                    Purity::ReadsClock
                } else {
                    Purity::Pure
                })
            }
            Type::TimestampNtz => Kernel::fallible::<&str, Timestamp>("to_timestamp", |_, text| {
                parse_timestamp_ntz(text).ok_or_else(not_a_timestamp)
            }),
            Type::Interval => {
                Kernel::new::<&str, Option<Interval>>("to_interval", |_, text| parse_interval(text))
            }
            Type::YearMonth(first, last) => {
                let kernel = Kernel::fallible::<&str, i64>("to_interval", move |_, text| {
                    parse_year_month(text, first, last)
                });
                return Ok(self.apply_strictly(kernel, expr));
            }
            Type::DayTime(first, last) => {
                let kernel = Kernel::fallible::<&str, i64>("to_interval", move |_, text| {
                    parse_day_time(text, first, last)
                });
                return Ok(self.apply_strictly(kernel, expr));
            }
            _ if self.to.is_numeric() => {
                self.number(None, |_, _| fault!(INVALID, "the text is not a number of this type"))
            }
            _ => return Err(self.refused()),
        };
        Ok(self.apply(kernel, expr))
    }

    /// The cast of untyped text, which heeds the settings for it and names them when it fails.
    pub(super) fn of_cell(self, expr: Expr) -> Bound {
        let reader = UntypedReader::of(&self.coercer.settings, &expr)?;
        let plain = reader.plain_reading(self.to);
        let kernel = match self.to {
            Type::String => return Ok(expr.retyped(Type::String)),
            Type::Boolean => boolean(not_a_boolean),
            Type::Number => Kernel::fallible::<&str, Value>("read_number", move |_, text| {
                reader.number(Value::Text(text))
            }),
            Type::Date => Kernel::fallible::<&str, Date>("read_date", move |_, text| {
                Ok(reader.wall_clock(text)?.date)
            }),
            Type::Timestamp => {
                Kernel::fallible::<&str, Timestamp>("read_instant", move |_, text| {
                    reader.instant(Value::Text(text))
                })
            }
            Type::TimestampNtz => {
                Kernel::fallible::<&str, Timestamp>("read_time", move |_, text| {
                    reader.wall_clock(text)?.as_timestamp().ok_or_else(not_a_timestamp)
                })
            }
            to if to.is_integer() => self.number(Some(reader.notation), not_an_integer),
            to if to.is_numeric() => self.number(Some(reader.notation), not_a_number),
            _ => return self.of_text(expr),
        };
        Ok(self.apply(kernel.reading_plainly(plain), expr))
    }

    /// Reads a number in Spark's notation, or in `notation` if the text is untyped.
    fn number(
        self,
        notation: Option<NumberNotation>,
        invalid: fn(&str, NumberNotation) -> Fault,
    ) -> Kernel {
        let invalid = move |text: &str| invalid(text, notation.unwrap_or(NumberNotation::POINT));
        match (self.to, self.to.integer_bounds()) {
            (_, Some((least, greatest))) => {
                let allow_fraction = self.is_legacy();
                Kernel::fallible::<&str, i64>("to_int", move |_, text| {
                    let number = parse_in(notation, text, |it| parse_integer(it, allow_fraction));
                    number.filter(|n| (least..=greatest).contains(n)).ok_or_else(|| invalid(text))
                })
            }
            (&Type::Decimal(precision, scale), _) => {
                let point = notation.map_or(b'.', |notation| notation.point);
                Kernel::fallible::<&str, i128>("to_decimal", move |_, text| {
                    let units = parse_decimal(text, point, scale).or_else(|fault| {
                        let respelt = notation.and_then(|notation| notation.respell(text));
                        parse_decimal(respelt.ok_or(fault)?.as_str(), b'.', scale)
                    });
                    match units {
                        Ok(Some(units)) if decimal::fits(units, precision) => Ok(units),
                        Ok(_) => Err(out_of_range()),
                        Err(fault) if fault.code() == INVALID => Err(invalid(text)),
                        Err(fault) => Err(fault),
                    }
                })
            }
            (Type::Float, _) => Kernel::fallible::<&str, f64>("to_double", move |_, text| {
                parse_in(notation, text, parse_float).map(f64::from).ok_or_else(|| invalid(text))
            }),
            _ => Kernel::fallible::<&str, f64>("to_double", move |_, text| {
                parse_in(notation, text, parse_double).ok_or_else(|| invalid(text))
            }),
        }
    }
}

#[inline(always)]
fn parse_in<T>(
    notation: Option<NumberNotation>,
    text: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    match notation {
        None => parse(text),
        Some(notation) => notation.parse_with(text, parse),
    }
}

fn boolean(invalid: fn(&str) -> Fault) -> Kernel {
    Kernel::fallible::<&str, bool>("to_boolean", move |_, text| {
        parse_boolean(text).ok_or_else(|| invalid(text))
    })
}

fn not_a_timestamp() -> Fault {
    fault!(INVALID, "the text is not a timestamp")
}
