//! Packs the arguments of a Java function, for `Slot.read`.

use rowshunt::{Interval, Type, Value};

use crate::decode::{SLOT_BYTES, kind};
use crate::stack::recurse;

/// One array of the arguments. Java is not told their types, so each slot says all that Java needs:
/// a struct becomes a map by name, and an interval or a wall-clock time is marked as one.
pub(crate) fn arguments(values: &[Value<'_>], types: &[Type]) -> Vec<u8> {
    let mut out = vec![0; SLOT_BYTES];
    parts(&mut out, 0, kind::ARRAY, values.iter().copied().zip(types).collect());
    out
}

fn value(out: &mut Vec<u8>, at: usize, value: Value<'_>, ty: &Type) {
    let interval = |out: &mut Vec<u8>, Interval { months, days, micros }| {
        let bytes = [&months.to_le_bytes()[..], &days.to_le_bytes(), &micros.to_le_bytes()];
        contents(out, at, kind::INTERVAL, 0, &bytes.concat());
    };
    match (value, ty) {
        (Value::Null, _) => slot(out, at, kind::NULL, 0, 0),
        (Value::Bool(truth), _) => slot(out, at, kind::BOOLEAN, 0, truth.into()),
        (Value::Int(months), Type::YearMonth(..)) => {
            interval(out, Interval { months: months as i32, days: 0, micros: 0 })
        }
        (Value::Int(micros), Type::DayTime(..)) => {
            interval(out, Interval { months: 0, days: 0, micros })
        }
        (Value::Int(number), _) => slot(out, at, kind::INTEGER, 0, number),
        (Value::Float(number), _) => slot(out, at, kind::REAL, 0, number.to_bits() as i64),
        (Value::Decimal(number), _) => {
            contents(out, at, kind::DECIMAL, number.scale().into(), &number.units().to_le_bytes())
        }
        (Value::Text(text), _) => contents(out, at, kind::TEXT, text.len(), text.as_bytes()),
        (Value::Binary(bytes), _) => contents(out, at, kind::BINARY, bytes.len(), bytes),
        (Value::Date(date), _) => slot(out, at, kind::DATE, 0, date.0.into()),
        (Value::Timestamp(time), Type::TimestampNtz) | (Value::LocalTimestamp(time), _) => {
            slot(out, at, kind::LOCAL_TIMESTAMP, 0, time.0)
        }
        (Value::Timestamp(time), _) => slot(out, at, kind::TIMESTAMP, 0, time.0),
        (Value::Interval(mixed), _) => interval(out, mixed),
        (Value::Struct(values), Type::Struct(members)) => {
            let entries = values.iter().zip(&**members);
            let entries = entries
                .flat_map(|(&value, (name, ty))| [(name.into(), &Type::String), (value, ty)]);
            parts(out, at, kind::MAP, entries.collect())
        }
        (Value::Array(items) | Value::Struct(items), _) => {
            let element = if let Type::Array(element) = ty { element } else { &Type::Any };
            parts(out, at, kind::ARRAY, items.iter().map(|&item| (item, element)).collect())
        }
        (Value::Map(entries), _) => {
            let (keys, values) = match ty {
                Type::Map(keys, values) => (&**keys, &**values),
                _ => (&Type::Any, &Type::Any),
            };
            let entries = entries.iter().flat_map(|&(key, value)| [(key, keys), (value, values)]);
            parts(out, at, kind::MAP, entries.collect())
        }
    }
}

fn parts(out: &mut Vec<u8>, at: usize, kind: u32, parts: Vec<(Value<'_>, &Type)>) {
    let first = out.len();
    slot(out, at, kind, parts.len(), first as i64);
    out.resize(first + parts.len() * SLOT_BYTES, 0);
    for (position, (part, ty)) in parts.into_iter().enumerate() {
        recurse(|| value(out, first + position * SLOT_BYTES, part, ty));
    }
}

fn contents(out: &mut Vec<u8>, at: usize, kind: u32, length: usize, bytes: &[u8]) {
    let start = out.len() as i64;
    slot(out, at, kind, length, start);
    out.extend(bytes);
}

fn slot(out: &mut [u8], at: usize, kind: u32, length: usize, payload: i64) {
    let bits = i128::from(kind) | i128::from(length as u32) << 32 | i128::from(payload) << 64;
    out[at..at + SLOT_BYTES].copy_from_slice(&bits.to_le_bytes());
}
