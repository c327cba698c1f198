//! JSON text to a value of a declared type.

use serde_json::Value as Json;

use super::options::JsonOptions;
use super::parser::{Leniency, Parsed, SparkJsonParser, Token, is_non_finite, unless_malformed};
use super::writer::Copier;
use crate::coerce::Bound;
use crate::functions::Call;
use crate::functions::text::transfer::from_strict_base64;
use crate::functions::text::{constant_text, strict_text};
use crate::ir::Kernel;
use crate::syntax::{Diagnostic, parse_columns, parse_type};
use crate::time::{
    DatePattern, MICROS_PER_SECOND, Reading, parse_date, parse_dated, parse_day_time,
    parse_interval, parse_year_month,
};
use crate::value::number::Numeral;
use crate::value::{Date, Decimal, Fault, Scratch, Timestamp, Type, Value, decimal, fault};

pub(super) fn bind(call: &Call<'_>) -> Bound {
    let json = strict_text(call, 0)?;
    let schema = constant_text(call, 1)?.filter(|schema| !schema.trim().is_empty());
    let schema = schema.ok_or_else(|| call.bad_argument(1, "a schema"))?;
    let place = call.arg(1)?.span();
    let ty = parse_schema(&schema).map_err(|error| Diagnostic { span: place, ..error })?;
    let has_other_keys = |ty: &Type| matches!(ty, Type::Map(key, _) if **key != Type::String);
    if !matches!(ty, Type::Struct(_) | Type::Array(_) | Type::Map(..))
        || ty.contains(has_other_keys)
    {
        let message =
            "the schema must be a struct, an array or a map, and the keys of maps must be strings";
        return Err(Diagnostic::new(message).at(place));
    }
    let options = JsonOptions::new(call, 2, DatePattern::for_parsing)?;
    let (fail_fast, nesting, result) =
        (options.fail_fast, call.settings.limits.nesting, ty.clone());
    let kernel = Kernel::fallible::<&str, Value>("from_json", move |scratch, json| {
        Conversion { scratch, options: &options, fits: true, keys: 0, fault: None }
            .run(json, &ty, nesting)
    });
    Ok(if fail_fast { kernel } else { kernel.failing_only_on_limits() }.call([json], result))
}

fn parse_schema(schema: &str) -> Result<Type, Diagnostic> {
    if let Some(ty) = serde_json::from_str(schema).ok().as_ref().and_then(described_type) {
        return Ok(ty);
    }
    parse_type(schema).or_else(|_| Ok(Type::Struct(parse_columns(schema)?.into())))
}

/// A type as Spark's `DataType.json` describes it.
fn described_type(json: &Json) -> Option<Type> {
    let Some(kind) = json["type"].as_str() else { return parse_type(json.as_str()?).ok() };
    let member =
        |field: &Json| Some((field["name"].as_str()?.to_owned(), described_type(&field["type"])?));
    match kind {
        "array" => described_type(&json["elementType"]).map(Type::array),
        "map" => {
            Some(Type::map(described_type(&json["keyType"])?, described_type(&json["valueType"])?))
        }
        "struct" => {
            json["fields"].as_array()?.iter().map(member).collect::<Option<_>>().map(Type::Struct)
        }
        _ => None,
    }
}

struct Conversion<'o, 'a> {
    scratch: &'a Scratch,
    options: &'o JsonOptions,
    /// Whether every value so far had the declared type.
    fits: bool,
    /// How many keys have been looked up among a struct's members.
    keys: usize,
    /// The fault of a limit that was reached. The rest of the text is then only skipped.
    fault: Option<Fault>,
}

impl<'a> Conversion<'_, 'a> {
    fn run(mut self, json: &'a str, ty: &Type, nesting: usize) -> Result<Value<'a>, Fault> {
        let mut parser = SparkJsonParser::new(json, Leniency::NonFiniteNumbers, nesting);
        if parser.is_at_end() {
            return Ok(Value::Null);
        }
        let read = parser.first().and_then(|token| match (token, ty) {
            (Token::Null, _) => Ok(None),
            (Token::Object, Type::Array(element)) if matches!(**element, Type::Struct(_)) => {
                let only = self.value(&mut parser, token, element)?;
                Ok(only.map(|only| Value::Array(self.scratch.slice(&[only]))))
            }
            _ => self.value(&mut parser, token, ty),
        });
        match (self.fault, unless_malformed(read, nesting)?.flatten(), ty) {
            (Some(fault), ..) => Err(fault),
            (_, Some(value), _) if self.fits => Ok(value),
            _ if self.options.fail_fast => Err(fault!(
                "MALFORMED_RECORD_IN_PARSING",
                "the text is not JSON that fits the schema"
            )),
            (_, partial, Type::Struct(members)) => {
                let values = members.iter().enumerate().map(|(at, (name, ty))| match partial {
                    _ if *name == self.options.corrupt_member && *ty == Type::String => {
                        Value::Text(json)
                    }
                    Some(Value::Struct(values)) => values[at],
                    _ => Value::Null,
                });
                Ok(Value::Struct(self.scratch.collect(values)))
            }
            (_, partial, _) => Ok(partial.unwrap_or_default()),
        }
    }

    /// Converts the value that starts with `token`, or gives `None` if it does not fit `ty`. A
    /// misfit makes a whole array or map NULL, but in a struct only its own member.
    fn value(
        &mut self,
        parser: &mut SparkJsonParser<'a>,
        token: Token<'a>,
        ty: &Type,
    ) -> Parsed<Option<Value<'a>>> {
        let scratch = self.scratch;
        let mut complete = true;
        self.afford(scratch.reserve::<Value>(1));
        let value = match (token, ty) {
            _ if self.fault.is_some() => parser.skip(token).map(|()| None)?,
            (Token::Null, _) => Some(Value::Null),
            (Token::Text(text), _) => self.of_text(text.decode(scratch), ty),
            (_, Type::String) => {
                let mut copier = Copier { out: scratch.string(0), escape_pairs: true };
                copier.copy(parser, token)?;
                Some(Value::Text(copier.out.into_bump_str()))
            }
            (Token::Bool(value), Type::Boolean) => Some(Value::Bool(value)),
            (Token::Integer(digits), _) => of_integer(digits, ty),
            (Token::Float(digits), _) => of_number(digits, ty),
            (Token::Array, Type::Array(element)) => {
                let mut items = scratch.vec(0);
                parser.elements(|parser, token| {
                    let item = self.value(parser, token, element)?;
                    complete &= item.is_some();
                    items.extend(item);
                    Ok(())
                })?;
                complete.then(|| Value::Array(items.into_bump_slice()))
            }
            (Token::Object, Type::Map(_, ty)) => {
                let mut entries = scratch.vec(0);
                parser.members(|parser, key, token| {
                    let value = self.value(parser, token, ty)?;
                    complete &= value.is_some();
                    entries.extend(value.map(|value| (Value::Text(key.decode(scratch)), value)));
                    Ok(())
                })?;
                complete.then(|| Value::Map(entries.into_bump_slice()))
            }
            (Token::Object, Type::Struct(members)) => {
                let values = scratch.arena().alloc_slice_fill_copy(members.len(), Value::Null);
                parser.members(|parser, key, token| {
                    self.keys += 1;
                    self.afford(scratch.afford_comparisons(self.keys, members.len()));
                    let members = if self.fault.is_some() { &[] } else { &**members };
                    let Some(at) = members.iter().rposition(|(name, _)| key.is(name)) else {
                        return parser.skip(token);
                    };
                    values[at] = self.value(parser, token, &members[at].1)?.unwrap_or(values[at]);
                    Ok(())
                })?;
                Some(Value::Struct(values))
            }
            _ => parser.skip(token).map(|()| None)?,
        };
        self.fits &= value.is_some();
        Ok(value)
    }

    fn afford(&mut self, cost: Result<(), Fault>) {
        self.fault = self.fault.take().or(cost.err());
    }

    fn of_text(&self, text: &'a str, ty: &Type) -> Option<Value<'a>> {
        let options = self.options;
        let read = |pattern: &Option<DatePattern>| -> Option<Reading> {
            pattern.as_ref().map_or_else(|| parse_dated(text), |pattern| pattern.parse(text))
        };
        Some(match *ty {
            Type::String => Value::Text(text),
            Type::Binary if text.len().is_multiple_of(4) => {
                Value::Binary(from_strict_base64(self.scratch, text)?)
            }
            Type::Float | Type::Double if is_non_finite(text) => of_number(text, ty)?,
            Type::Decimal(..) => {
                let mut digits = self.scratch.string(text.len());
                digits.extend(text.split(','));
                of_number(&digits, ty)?
            }
            Type::Date => Value::Date(match &options.date {
                Some(pattern) => pattern.parse(text)?.clock.date,
                // Spark 1.5 wrote a date as its count of days.
                None => parse_date(text).or_else(|| text.parse().ok().map(Date))?,
            }),
            Type::Timestamp => Value::Timestamp(read(&options.timestamp)?.instant(options.zone)?),
            Type::TimestampNtz => {
                let reading =
                    read(&options.timestamp_ntz).filter(|reading| reading.zone.is_none())?;
                Value::Timestamp(reading.clock.as_timestamp()?)
            }
            Type::YearMonth(first, last) => Value::Int(parse_year_month(text, first, last).ok()?),
            Type::DayTime(first, last) => Value::Int(parse_day_time(text, first, last).ok()?),
            Type::Interval => Value::Interval(parse_interval(text)?),
            _ => return None,
        })
    }
}

fn of_integer(digits: &str, ty: &Type) -> Option<Value<'static>> {
    let number = || digits.parse::<i64>().ok();
    match (ty, ty.integer_bounds()) {
        // Jackson also takes a byte that is written without a sign.
        (Type::TinyInt, _) => {
            number().filter(|n| (-128..=255).contains(n)).map(|n| (n as i8).into())
        }
        (_, Some((least, greatest))) => {
            number().filter(|n| (least..=greatest).contains(n)).map(Value::Int)
        }
        (Type::Timestamp, _) => Some(Timestamp(number()?.wrapping_mul(MICROS_PER_SECOND)).into()),
        _ => of_number(if digits == "-0" { "0" } else { digits }, ty),
    }
}

fn of_number(digits: &str, ty: &Type) -> Option<Value<'static>> {
    match *ty {
        Type::Double => digits.parse::<f64>().ok().map(Value::from),
        Type::Float => digits.parse::<f32>().ok().map(Value::from),
        Type::Decimal(precision, scale) => {
            let units = Numeral::scan(digits, b'.')?.rounded(scale.into())?;
            decimal::fits(units, precision).then(|| Decimal::of_type(units, scale).into())
        }
        _ => None,
    }
}
