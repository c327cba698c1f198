//! Values as messages show them: brief, and recognisable without their type.

use std::fmt;

use super::Value;

const SHOWN_CHARS: usize = 60;
const SHOWN_ITEMS: usize = 8;
const SHOWN_DEPTH: usize = 3;

/// A short form for messages, with long text and lists cut off. It is not SQL's cast to string.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(*self, SHOWN_DEPTH, f)
    }
}

fn show(value: Value<'_>, depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match value {
        Value::Null => f.write_str("NULL"),
        Value::Bool(value) => write!(f, "{value}"),
        Value::Int(number) => write!(f, "{number}"),
        Value::Float(number) => write!(f, "{number:?}"),
        Value::Decimal(number) => write!(f, "{number}"),
        Value::Text(text) => match text.char_indices().nth(SHOWN_CHARS) {
            Some((cut, _)) => write!(f, "'{}'...", text[..cut].escape_debug()),
            None => write!(f, "'{}'", text.escape_debug()),
        },
        Value::Binary(bytes) => list(bytes, f, |byte, f| write!(f, "{byte:02X}")),
        Value::Date(date) => write!(f, "{date}"),
        Value::Timestamp(time) | Value::LocalTimestamp(time) => write!(f, "{time}"),
        Value::Interval(interval) => write!(f, "{interval}"),
        _ if depth == 0 => f.write_str("[...]"),
        Value::Array(items) | Value::Struct(items) => {
            list(items, f, |item, f| show(item, depth - 1, f))
        }
        Value::Map(entries) => list(entries, f, |(key, value), f| {
            show(key, depth - 1, f)?;
            f.write_str(": ")?;
            show(value, depth - 1, f)
        }),
    }
}

fn list<T: Copy>(
    items: &[T],
    f: &mut fmt::Formatter<'_>,
    show_item: impl Fn(T, &mut fmt::Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    f.write_str("[")?;
    for (at, &item) in items.iter().take(SHOWN_ITEMS).enumerate() {
        f.write_str(if at > 0 { ", " } else { "" })?;
        show_item(item, f)?;
    }
    f.write_str(if items.len() > SHOWN_ITEMS { ", ...]" } else { "]" })
}
