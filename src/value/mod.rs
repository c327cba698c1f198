//! Types, borrowed values, and what every later stage needs to compute with them.

#[cfg(feature = "arrow")]
mod arrow;
mod bits;
mod constant;
pub(crate) mod decimal;
mod fault;
mod host;
mod limits;
mod list;
mod name;
pub(crate) mod number;
mod order;
mod owned;
mod path;
mod schema;
mod scratch;
mod show;
mod temporal;
#[cfg(feature = "arrow")]
mod to_arrow;
mod types;
mod work;

#[cfg(feature = "arrow")]
pub(crate) use arrow::coded_extension;
pub(crate) use bits::set_bits;
pub(crate) use constant::Constant;
pub use decimal::Decimal;
pub use fault::Fault;
pub(crate) use fault::fault;
pub use host::ToValue;
pub use limits::Limits;
pub(crate) use limits::recurse;
pub(crate) use list::{List, Parameter};
pub use name::folded_name;
pub(crate) use name::{fold_name_into, is_same_name};
pub(crate) use order::{float_from_ordinal, float_ordinal};
pub use owned::OwnedValue;
pub(crate) use path::DottedName;
pub use schema::{Field, Schema};
pub(crate) use scratch::Budgeted;
pub use scratch::Scratch;
pub use temporal::{Date, Interval, Timestamp};
#[cfg(feature = "arrow")]
pub(crate) use to_arrow::to_arrow;
pub use types::{DayTimeUnit, Type, YearMonthUnit};
pub(crate) use work::{Pace, QUICK_BYTES};

/// One cell of a row, or the result of an expression. It borrows its contents.
///
/// ```
/// use rowshunt::Value;
///
/// let row: [Value; 3] = ["CA".into(), 7.into(), None::<f64>.into()];
/// assert_eq!(row, [Value::Text("CA"), Value::Int(7), Value::Null]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Value<'a> {
    /// SQL's NULL, of any type.
    #[default]
    Null,
    /// A `boolean`.
    Bool(bool),
    /// An integer of any width, the months of a year-month interval, or the microseconds of a
    /// day-time interval.
    Int(i64),
    /// A `double`, or a `float` widened exactly.
    Float(f64),
    /// An exact decimal.
    Decimal(Decimal),
    /// A `string`.
    Text(&'a str),
    /// A `binary`.
    Binary(&'a [u8]),
    /// A `date`.
    Date(Date),
    /// A `timestamp`; in a `timestamp_ntz` field, the wall-clock time counted as if in UTC.
    Timestamp(Timestamp),
    /// In an untyped field, a wall-clock time without a zone, counted as if in UTC.
    LocalTimestamp(Timestamp),
    /// An interval that mixes months, days and time.
    Interval(Interval),
    /// An `array`.
    Array(&'a [Value<'a>]),
    /// A `map` in entry order, or an untyped object, whose keys are text.
    Map(&'a [(Value<'a>, Value<'a>)]),
    /// A `struct`'s members, in the order of its type.
    Struct(&'a [Value<'a>]),
}

const _: () = assert!(size_of::<Value>() <= 24);

impl Value<'_> {
    /// Stores it part by part. Copying a value whole just after its parts were written stalls the
    /// processor for longer than most instructions take.
    #[inline(always)]
    pub(crate) fn put(&self, slot: &mut Self) {
        match *self {
            Value::Null => *slot = Value::Null,
            Value::Int(number) => *slot = Value::Int(number),
            Value::Float(number) => *slot = Value::Float(number),
            Value::Text(text) => *slot = Value::Text(text),
            Value::Bool(truth) => *slot = Value::Bool(truth),
            Value::Array(items) => *slot = Value::Array(items),
            Value::Struct(members) => *slot = Value::Struct(members),
            Value::Date(date) => *slot = Value::Date(date),
            Value::Timestamp(time) => *slot = Value::Timestamp(time),
            Value::Decimal(number) => {
                *slot = Decimal::of_type(number.units(), number.scale()).into()
            }
            _ => *slot = *self,
        }
    }

    /// Whether this is NULL.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// The member of a struct at this position; NULL for a NULL struct.
    #[inline]
    pub(crate) fn member(&self, at: usize) -> &Self {
        match self {
            Value::Struct(members) => members.get(at).unwrap_or(&Value::Null),
            _ => &Value::Null,
        }
    }

    /// An integer or a decimal, as a decimal.
    #[inline]
    pub(crate) fn as_exact(self) -> Option<Decimal> {
        match self {
            Value::Int(number) => Some(number.into()),
            Value::Decimal(number) => Some(number),
            _ => None,
        }
    }

    /// Any number, as the nearest double.
    #[inline]
    pub(crate) fn as_float(self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(number as f64),
            Value::Decimal(number) => Some(number.to_float()),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// Whether this is already in the form that expressions of type `ty` compute with.
    #[inline(always)]
    pub(crate) fn fits(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Value::Array(_) | Value::Map(_) | Value::Struct(_), _) => self.fits_deeply(ty),
            (Value::Null, _) | (_, Type::Any) => true,
            (Value::Bool(_), _) => matches!(ty, Type::Boolean),
            (&Value::Int(number), _) => match ty.integer_bounds() {
                Some((least, greatest)) => least <= number && number <= greatest,
                None => ty.is_ansi_interval(),
            },
            (&Value::Float(number), Type::Float) => is_single_precision(number),
            (Value::Float(_), _) => matches!(ty, Type::Double),
            (Value::Decimal(number), _) => {
                matches!(*ty, Type::Decimal(precision, scale) if number.is_of_type(precision, scale))
            }
            (Value::Text(_), _) => matches!(ty, Type::String),
            (Value::Binary(_), _) => matches!(ty, Type::Binary),
            (Value::Date(_), _) => matches!(ty, Type::Date),
            (Value::Timestamp(_), _) => matches!(ty, Type::Timestamp | Type::TimestampNtz),
            (Value::LocalTimestamp(_), _) => false,
            (Value::Interval(_), _) => matches!(ty, Type::Interval),
        }
    }

    fn fits_deeply(&self, ty: &Type) -> bool {
        match (self, ty) {
            // The commonest lists have loops of their own, which need not look at the type again.
            (Value::Array(items), Type::Array(item))
                if let Some((least, greatest)) = item.integer_bounds() =>
            {
                items.iter().all(|each| match *each {
                    Value::Int(number) => least <= number && number <= greatest,
                    _ => each.is_null(),
                })
            }
            (Value::Array(items), Type::Array(item)) if matches!(**item, Type::String) => {
                items.iter().all(|each| matches!(each, Value::Text(_) | Value::Null))
            }
            (Value::Array(items), Type::Array(item)) => items.iter().all(|each| each.fits(item)),
            (Value::Map(entries), Type::Map(key, value)) => {
                entries.iter().all(|(k, v)| k.fits(key) && v.fits(value))
            }
            (Value::Struct(values), Type::Struct(members)) => {
                values.len() == members.len()
                    && values.iter().zip(&**members).all(|(value, (_, ty))| value.fits(ty))
            }
            _ => matches!(ty, Type::Any),
        }
    }
}

/// Whether a FLOAT can hold this number exactly.
#[inline]
pub(crate) fn is_single_precision(number: f64) -> bool {
    f64::from(number as f32) == number || number.is_nan()
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl<'a> From<$source> for Value<'a> {
            #[inline]
            fn from(source: $source) -> Self {
                Value::$variant(source.into())
            }
        }
    )*};
}

value_from! {
    bool => Bool,
    i8 => Int, i16 => Int, i32 => Int, i64 => Int, u8 => Int, u16 => Int, u32 => Int,
    f32 => Float, f64 => Float,
    Decimal => Decimal, rust_decimal::Decimal => Decimal,
    &'a str => Text, &'a [u8] => Binary,
    Date => Date, Timestamp => Timestamp, Interval => Interval,
}

impl<'a> From<&'a String> for Value<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Value::Text(text)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Null, Into::into)
    }
}
