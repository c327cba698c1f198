//! A struct, array or map as JSON text.

use std::fmt::{self, Write};

use super::options::JsonOptions;
use super::writer::write_string;
use crate::coerce::Bound;
use crate::coerce::Printer;
use crate::functions::Call;
use crate::functions::format::stored::write_stored;
use crate::functions::text::transfer::to_base64;
use crate::ir::Kernel;
use crate::time::{DatePattern, Zone};
use crate::value::{Budgeted, Scratch, Type, Value, recurse};

pub(super) fn bind(call: &Call<'_>) -> Bound {
    let value = call.arg(0)?;
    let ty = value.ty().clone();
    if !matches!(ty, Type::Struct(_) | Type::Array(_) | Type::Map(..) | Type::Any | Type::Null) {
        return Err(call.bad_argument(0, "a struct, an array or a map"));
    }
    let mut options = JsonOptions::new(call, 1, DatePattern::for_writing)?;
    options.timestamp =
        options.timestamp.or(DatePattern::for_writing("yyyy-MM-dd'T'HH:mm:ss.SSSXXX").ok());
    options.timestamp_ntz =
        options.timestamp_ntz.or(DatePattern::for_writing("yyyy-MM-dd'T'HH:mm:ss.SSS").ok());
    let kernel = Kernel::fallible::<Value, &str>("to_json", move |scratch, value| {
        scratch.written(|out| {
            Generator { scratch, options: &options, out, depth: 0 }.value(value, &ty)
        })
    });
    Ok(kernel.failing_only_on_limits().call([value], Type::String))
}

struct Generator<'g, 'a> {
    scratch: &'a Scratch,
    options: &'g JsonOptions,
    out: &'g mut Budgeted<'a>,
    /// How many objects are open.
    depth: usize,
}

impl Generator<'_, '_> {
    fn value(&mut self, value: Value<'_>, ty: &Type) -> fmt::Result {
        let printer = Printer { zone: self.options.zone, scientific: true };
        match (value, ty) {
            (Value::Text(text), _) => write_string(self.out, text.encode_utf16(), false),
            (Value::Binary(bytes), _) => write!(self.out, "\"{}\"", to_base64(self.scratch, bytes)),
            (Value::Int(_), Type::YearMonth(..) | Type::DayTime(..)) => {
                self.quoted(printer, value, ty)
            }
            (Value::Float(number), _) if !number.is_finite() => self.quoted(printer, value, ty),
            (
                Value::Date(_)
                | Value::Timestamp(_)
                | Value::LocalTimestamp(_)
                | Value::Interval(_),
                _,
            ) => self.quoted(printer, value, ty),
            (Value::Array(items), _) => {
                self.array(items, if let Type::Array(element) = ty { element } else { &Type::Any })
            }
            (Value::Struct(values), Type::Struct(members)) => {
                let keeps_nulls = self.options.null_members;
                let members =
                    members.iter().zip(values).filter(|(_, value)| keeps_nulls || !value.is_null());
                self.object(
                    members.map(|((name, ty), &value)| (Value::Text(name), value, ty)),
                    &Type::String,
                )
            }
            (Value::Map(entries), _) => {
                let (key_type, ty) = match ty {
                    Type::Map(key, value) => (&**key, &**value),
                    _ => (&Type::Any, &Type::Any),
                };
                self.object(entries.iter().map(|&(key, value)| (key, value, ty)), key_type)
            }
            _ => printer.write(self.out, value, ty),
        }
    }

    fn quoted(&mut self, printer: Printer, value: Value<'_>, ty: &Type) -> fmt::Result {
        let (options, mut text) = (self.options, self.scratch.string(32));
        let by_pattern = match (value, ty) {
            (Value::Date(date), _) => {
                options.date.as_ref().zip(date.and_hms(0, 0, 0).map(|at| (at, Zone::UTC)))
            }
            (Value::Timestamp(at), Type::TimestampNtz) | (Value::LocalTimestamp(at), _) => {
                options.timestamp_ntz.as_ref().zip(Some((at, Zone::UTC)))
            }
            (Value::Timestamp(at), _) => options.timestamp.as_ref().zip(Some((at, options.zone))),
            _ => None,
        };
        match by_pattern {
            Some((pattern, (at, zone))) => pattern.write(&mut text, at, zone),
            None => printer.write(&mut text, value, ty),
        }?;
        write_string(self.out, text.encode_utf16(), false)
    }

    fn array(&mut self, items: &[Value<'_>], ty: &Type) -> fmt::Result {
        let space = if self.options.pretty { " " } else { "" };
        self.out.write_char('[')?;
        for (at, &item) in items.iter().enumerate() {
            write!(self.out, "{}{space}", if at == 0 { "" } else { "," })?;
            recurse(|| self.value(item, ty))?;
        }
        write!(self.out, "{space}]")
    }

    fn object<'v>(
        &mut self,
        members: impl Iterator<Item = (Value<'v>, Value<'v>, &'v Type)>,
        key_type: &Type,
    ) -> fmt::Result {
        let space = if self.options.pretty { " " } else { "" };
        let mut named = self.scratch.vec(members.size_hint().1.unwrap_or(0));
        for (key, value, ty) in members {
            let key = match key {
                Value::Text(key) => key,
                _ => self
                    .scratch
                    .written(|out| write_stored(out, key, key_type))
                    .map_err(|_| fmt::Error)?,
            };
            named.push((key, value, ty));
        }
        if self.options.sort_keys {
            named.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
        }
        self.out.write_char('{')?;
        self.depth += 1;
        for (at, &(key, value, ty)) in named.iter().enumerate() {
            self.out.write_str(if at == 0 { "" } else { "," })?;
            self.new_line()?;
            write_string(self.out, key.encode_utf16(), false)?;
            write!(self.out, "{space}:{space}")?;
            recurse(|| self.value(value, ty))?;
        }
        self.depth -= 1;
        if named.is_empty() { self.out.write_str(space) } else { self.new_line() }?;
        self.out.write_char('}')
    }

    fn new_line(&mut self) -> fmt::Result {
        if self.options.pretty {
            self.out.write_char('\n')?;
            (0..self.depth).try_for_each(|_| self.out.write_str("  "))?;
        }
        Ok(())
    }
}
