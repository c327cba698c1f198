//! A value that owns its contents, so that a compiled program can keep it.

use std::fmt;
use std::sync::Arc;

use self_cell::self_cell;

use super::Value;

type Values<'a> = Box<[Value<'a>]>;
type Entries<'a> = Box<[(Value<'a>, Value<'a>)]>;

self_cell! {
    /// Constants beside the borrowed view of them, so that reading a list builds nothing.
    pub(crate) struct List {
        owner: Box<[Constant]>,
        #[covariant]
        dependent: Values,
    }
}

self_cell! {
    pub(crate) struct Pairs {
        owner: Box<[(Constant, Constant)]>,
        #[covariant]
        dependent: Entries,
    }
}

#[derive(Clone)]
pub(crate) enum Constant {
    Scalar(Value<'static>),
    Text(Arc<str>),
    Binary(Arc<[u8]>),
    Array(Arc<List>),
    Struct(Arc<List>),
    Map(Arc<Pairs>),
}

impl Constant {
    pub(crate) fn new(value: Value<'_>) -> Constant {
        let list = |items: &[Value<'_>]| {
            let owned = items.iter().copied().map(Constant::new).collect();
            Arc::new(List::new(owned, |owned| owned.iter().map(Constant::value).collect()))
        };
        match value {
            Value::Null => Constant::Scalar(Value::Null),
            Value::Bool(value) => Constant::Scalar(Value::Bool(value)),
            Value::Int(value) => Constant::Scalar(Value::Int(value)),
            Value::Float(value) => Constant::Scalar(Value::Float(value)),
            Value::Decimal(value) => Constant::Scalar(Value::Decimal(value)),
            Value::Date(value) => Constant::Scalar(Value::Date(value)),
            Value::Timestamp(value) => Constant::Scalar(Value::Timestamp(value)),
            Value::LocalTimestamp(value) => Constant::Scalar(Value::LocalTimestamp(value)),
            Value::Interval(value) => Constant::Scalar(Value::Interval(value)),
            Value::Text(text) => Constant::Text(text.into()),
            Value::Binary(bytes) => Constant::Binary(bytes.into()),
            Value::Array(items) => Constant::Array(list(items)),
            Value::Struct(members) => Constant::Struct(list(members)),
            Value::Map(entries) => {
                let owned = entries.iter().map(|&(k, v)| (Constant::new(k), Constant::new(v)));
                Constant::Map(Arc::new(Pairs::new(owned.collect(), |owned| {
                    owned.iter().map(|(key, value)| (key.value(), value.value())).collect()
                })))
            }
        }
    }

    /// The memory that the constant's contents take.
    pub(crate) fn bytes(&self) -> usize {
        let part = |part: &Constant| size_of::<(Constant, Value)>() + part.bytes();
        match self {
            Constant::Scalar(_) => 0,
            Constant::Text(text) => text.len(),
            Constant::Binary(bytes) => bytes.len(),
            Constant::Array(list) | Constant::Struct(list) => {
                list.borrow_owner().iter().map(part).sum()
            }
            Constant::Map(pairs) => {
                pairs.borrow_owner().iter().map(|(k, v)| part(k) + part(v)).sum()
            }
        }
    }

    #[inline]
    pub(crate) fn value(&self) -> Value<'_> {
        match self {
            Constant::Scalar(value) => *value,
            Constant::Text(text) => Value::Text(text),
            Constant::Binary(bytes) => Value::Binary(bytes),
            Constant::Array(items) => Value::Array(items.borrow_dependent()),
            Constant::Struct(members) => Value::Struct(members.borrow_dependent()),
            Constant::Map(entries) => Value::Map(entries.borrow_dependent()),
        }
    }
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}
