//! Values as Spark holds them, which some functions let show: a date is its count of days.

use std::fmt::{self, Write};

use crate::coerce::Printer;
use crate::time::Zone;
use crate::value::{Type, Value, recurse};

/// Writes what Java's `toString` shows.
pub(in crate::functions) fn write_stored<W: Write>(
    out: &mut W,
    value: Value<'_>,
    ty: &Type,
) -> fmt::Result {
    let list = |out: &mut W, items: &mut dyn Iterator<Item = (Value<'_>, &Type)>| {
        out.write_char('[')?;
        for (at, (item, ty)) in items.enumerate() {
            out.write_str(if at == 0 { "" } else { "," })?;
            recurse(|| write_stored(out, item, ty))?;
        }
        out.write_char(']')
    };
    match (value, ty) {
        _ if let Some((number, _)) = stored_integer(value, ty) => write!(out, "{number}"),
        (Value::Array(items), Type::Array(ty)) => {
            list(out, &mut items.iter().map(|&item| (item, &**ty)))
        }
        (Value::Struct(values), Type::Struct(members)) => {
            list(out, &mut values.iter().zip(&**members).map(|(&value, (_, ty))| (value, ty)))
        }
        (Value::Map(entries), Type::Map(key, value)) => {
            out.write_str("keys: ")?;
            list(out, &mut entries.iter().map(|entry| (entry.0, &**key)))?;
            out.write_str(", values: ")?;
            list(out, &mut entries.iter().map(|entry| (entry.1, &**value)))
        }
        _ => Printer { zone: Zone::UTC, scientific: true }.write(out, value, ty),
    }
}

/// The integer that Spark keeps for a value, and how many bits it has.
pub(super) fn stored_integer(value: Value<'_>, ty: &Type) -> Option<(i64, u32)> {
    match (value, ty) {
        (Value::Int(number), Type::TinyInt) => Some((number, 8)),
        (Value::Int(number), Type::SmallInt) => Some((number, 16)),
        (Value::Int(number), Type::Int | Type::YearMonth(..)) => Some((number, 32)),
        (Value::Int(number), _) => Some((number, 64)),
        (Value::Date(date), Type::Date) => Some((date.0.into(), 32)),
        (Value::Timestamp(time), Type::Timestamp | Type::TimestampNtz) => Some((time.0, 64)),
        _ => None,
    }
}
