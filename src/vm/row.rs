//! How a host hands its rows over.

use crate::ir::recurse;
use crate::value::{Decimal, Field, Scratch, Value, is_same_name};

/// Anything that can give the value of a field. It is asked only for those that a row's conditions
/// need, possibly more than once.
///
/// Slices of values, in the schema's order, and JSON objects are rows already. A value that is not
/// of its field's type is converted as an untyped one is, or fails the streams that read it.
///
/// ```
/// use rowshunt::{FieldRef, Filter, Row, Schema, Scratch, Value};
///
/// struct Order { state: String, total: Option<f64> }
///
/// impl Row for Order {
///     fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
///         match field.index() {
///             0 => Value::from(&self.state),
///             _ => Value::from(self.total),
///         }
///     }
/// }
///
/// let schema = Schema::parse("state string, total double")?;
/// let mut filter = Filter::new(&schema, "state = 'CA' AND total > 10")?;
/// assert!(filter.matches(&Order { state: "CA".into(), total: Some(12.5) })?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Row {
    /// The value of `field`. What cannot be borrowed from the row can be built in `scratch`.
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a>;
}

/// One field of a router's schema. It dereferences to the [`Field`].
#[derive(Clone, Copy)]
pub struct FieldRef<'r> {
    pub(crate) index: usize,
    pub(crate) fields: &'r [Field],
}

impl FieldRef<'_> {
    /// The field's position in the schema.
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }
}

impl std::ops::Deref for FieldRef<'_> {
    type Target = Field;

    #[inline]
    fn deref(&self) -> &Field {
        &self.fields[self.index]
    }
}

/// Fields past the end are NULL.
impl Row for [Value<'_>] {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        *self.get(field.index).unwrap_or(&Value::Null)
    }
}

impl<const N: usize> Row for [Value<'_>; N] {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        self.as_slice().value(field, scratch)
    }
}

impl Row for Vec<Value<'_>> {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        self.as_slice().value(field, scratch)
    }
}

/// A field is the key of its name, or else one that differs only in letter case. A missing key is NULL.
impl Row for serde_json::Value {
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        let name = field.name();
        let in_another_case = || {
            let mut members = self.as_object()?.iter();
            members.find_map(|(key, value)| is_same_name(key, name).then_some(value))
        };
        self.get(name).or_else(in_another_case).map_or(Value::Null, |json| from_json(json, scratch))
    }
}

fn from_json<'a>(json: &'a serde_json::Value, scratch: &'a Scratch) -> Value<'a> {
    use serde_json::Value as Json;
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
