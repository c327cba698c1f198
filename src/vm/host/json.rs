//! A `serde_json` object as a row, which fails where a line of JSON Lines would.

use serde_json::{Map, Value as Json};

use super::{FieldRef, FieldsRead, Row};
use crate::value::{Decimal, Fault, Scratch, ToValue, Type, Value, is_same_name, recurse};

/// A field is the key of its name, in any letter case; two such keys fail the row. A missing key is NULL.
impl Row for Json {
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        let name = field.name();
        let in_another_case = || {
            let mut members = self.as_object()?.iter();
            members.find_map(|(key, value)| is_same_name(key, name).then_some(value))
        };
        self.get(name).or_else(in_another_case).map_or(Value::Null, |json| from_json(json, scratch))
    }

    fn check(&self, read: FieldsRead<'_>, scratch: &Scratch) -> Result<(), Fault> {
        let Some(members) = self.as_object() else { return Ok(()) };
        let is_read =
            |key: &str| read.positions.iter().any(|&at| is_same_name(key, read.fields[at].name()));
        let (nesting, mut seen) = (scratch.limits().nesting, [0_u64; 4]);
        for (key, value) in members {
            let sketch = usize::from(case_blind_sketch(key));
            let (word, bit) = (&mut seen[sketch / 64], 1 << (sketch % 64));
            if (*word & bit != 0 || !key.is_ascii()) && is_read(key) {
                check_is_alone(key, members)?;
            }
            *word |= bit;
            if (value.is_array() || value.is_object()) && is_read(key) && is_deeper(value, nesting)
            {
                return Err(Fault::limit("nesting", nesting));
            }
        }
        Ok(())
    }
}

impl ToValue for Json {
    fn sql_type() -> Type {
        Type::Any
    }

    fn to_value<'a>(&'a self, scratch: &'a Scratch) -> Value<'a> {
        from_json(self, scratch)
    }
}

/// A hash that is the same for ASCII keys that differ only in letter case, and seldom for others.
fn case_blind_sketch(key: &str) -> u8 {
    let letter = |byte: Option<u8>| byte.unwrap_or(0) | 0x20;
    let (first, last) = (letter(key.bytes().next()), letter(key.bytes().next_back()));
    first.wrapping_mul(31).wrapping_add(last.wrapping_mul(7)).wrapping_add(key.len() as u8)
}

fn check_is_alone(key: &str, members: &Map<String, Json>) -> Result<(), Fault> {
    let twin = members.keys().find(|other| *other != key && is_same_name(other, key));
    twin.map_or(Ok(()), |twin| Err(Fault::ambiguous_keys(twin, key)))
}

fn is_deeper(json: &Json, levels: usize) -> bool {
    let is_too_deep = |part| is_deeper(part, levels - 1);
    match json {
        Json::Array(items) => levels == 0 || recurse(|| items.iter().any(is_too_deep)),
        Json::Object(members) => levels == 0 || recurse(|| members.values().any(is_too_deep)),
        _ => false,
    }
}

fn from_json<'a>(json: &'a Json, scratch: &'a Scratch) -> Value<'a> {
    let nested = |json| recurse(|| from_json(json, scratch));
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => Value::Bool(*value),
        Json::String(text) => Value::Text(text),
        Json::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(integer), _) => Value::Int(integer),
            (_, Some(large)) => Decimal::new(large.into(), 0).into(),
            _ => number.as_f64().into(),
        },
        Json::Array(items) => Value::Array(scratch.collect(items.iter().map(nested))),
        Json::Object(members) => Value::Map(
            scratch.collect(members.iter().map(|(key, value)| (Value::Text(key), nested(value)))),
        ),
    }
}
