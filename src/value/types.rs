//! Spark's data types, and the two that untyped fields add.

use std::fmt;
use std::sync::Arc;

/// The type of a field or an expression. It prints as Spark's DDL.
///
/// ```
/// use rowshunt::Type;
///
/// assert_eq!(Type::array(Type::Decimal(10, 2)).to_string(), "array<decimal(10,2)>");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// The type of a bare `NULL`.
    Null,
    /// `boolean`.
    Boolean,
    /// An 8-bit integer.
    TinyInt,
    /// A 16-bit integer.
    SmallInt,
    /// A 32-bit integer.
    Int,
    /// A 64-bit integer.
    BigInt,
    /// A 32-bit floating-point number.
    Float,
    /// A 64-bit floating-point number.
    Double,
    /// An exact number with a precision of at most 38 digits, and a scale.
    Decimal(u8, u8),
    /// Text.
    String,
    /// Bytes.
    Binary,
    /// A calendar day.
    Date,
    /// An instant, to the microsecond.
    Timestamp,
    /// A wall-clock time without a zone.
    TimestampNtz,
    /// An interval of months, with its first and last unit.
    YearMonth(YearMonthUnit, YearMonthUnit),
    /// An interval of microseconds, with its first and last unit.
    DayTime(DayTimeUnit, DayTimeUnit),
    /// An interval that mixes months, days and time.
    Interval,
    /// A list of elements of one type.
    Array(Arc<Type>),
    /// Keys and values.
    Map(Arc<Type>, Arc<Type>),
    /// Named members.
    Struct(Arc<[(String, Type)]>),
    /// An untyped value, such as a CSV cell. Each use decides how it is read.
    Any,
    /// An untyped value read as a number: an integer, an exact decimal of its own scale, or a double.
    Number,
}

/// A unit of a year-month interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs)]
pub enum YearMonthUnit {
    Year,
    Month,
}

/// A unit of a day-time interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs)]
pub enum DayTimeUnit {
    Day,
    Hour,
    Minute,
    Second,
}

impl Type {
    /// An array of `element`.
    pub fn array(element: Type) -> Type {
        Type::Array(Arc::new(element))
    }

    /// A map from `key` to `value`.
    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new(key), Arc::new(value))
    }

    #[inline]
    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt)
    }

    pub(crate) fn is_floating(&self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    pub(crate) fn is_numeric(&self) -> bool {
        self.is_integer() || self.is_floating() || matches!(self, Type::Decimal(..) | Type::Number)
    }

    pub(crate) fn is_datetime(&self) -> bool {
        matches!(self, Type::Date | Type::Timestamp | Type::TimestampNtz)
    }

    /// Whether this is a year-month or a day-time interval.
    pub(crate) fn is_ansi_interval(&self) -> bool {
        matches!(self, Type::YearMonth(..) | Type::DayTime(..))
    }

    /// Whether this is one of Spark's atomic types, which leave out collections, NULL and the
    /// calendar interval.
    pub(crate) fn is_atomic(&self) -> bool {
        !matches!(
            self,
            Type::Null | Type::Interval | Type::Array(_) | Type::Map(..) | Type::Struct(_)
        )
    }

    /// Whether Spark can compare values of this type.
    pub(crate) fn is_ordered(&self) -> bool {
        !self.contains(|ty| matches!(ty, Type::Interval | Type::Map(..)))
    }

    /// Whether this type, or one nested in it, passes `test`.
    pub(crate) fn contains(&self, test: fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::Array(element) => element.contains(test),
                Type::Map(key, value) => key.contains(test) || value.contains(test),
                Type::Struct(members) => members.iter().any(|(_, ty)| ty.contains(test)),
                _ => false,
            }
    }

    /// The decimal type that Spark casts to, for a function that takes any decimal.
    pub(crate) fn nearest_decimal(&self) -> Type {
        let (precision, scale) = match self {
            Type::Float => (14, 7),
            Type::Double => (30, 15),
            _ => self.as_decimal().unwrap_or((38, 18)),
        };
        Type::Decimal(precision, scale)
    }

    /// The precision and scale of a decimal type, or of the one that stands for an integer type.
    pub(crate) fn as_decimal(&self) -> Option<(u8, u8)> {
        match *self {
            Type::TinyInt => Some((3, 0)),
            Type::SmallInt => Some((5, 0)),
            Type::Int => Some((10, 0)),
            Type::BigInt => Some((20, 0)),
            Type::Decimal(precision, scale) => Some((precision, scale)),
            _ => None,
        }
    }

    /// The width of an integer type.
    pub(crate) fn integer_bits(&self) -> Option<u32> {
        self.integer_bounds().map(|(_, greatest)| greatest.count_ones() + 1)
    }

    /// The least and greatest value of an integer type.
    pub(crate) fn integer_bounds(&self) -> Option<(i64, i64)> {
        match self {
            Type::TinyInt => Some((i8::MIN.into(), i8::MAX.into())),
            Type::SmallInt => Some((i16::MIN.into(), i16::MAX.into())),
            Type::Int => Some((i32::MIN.into(), i32::MAX.into())),
            Type::BigInt => Some((i64::MIN, i64::MAX)),
            _ => None,
        }
    }

    /// A decimal type's scale, and 0 for any other type.
    #[inline]
    pub(crate) fn scale(&self) -> u8 {
        match self {
            Type::Decimal(_, scale) => *scale,
            _ => 0,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            Type::Null => "void",
            Type::Boolean => "boolean",
            Type::TinyInt => "tinyint",
            Type::SmallInt => "smallint",
            Type::Int => "int",
            Type::BigInt => "bigint",
            Type::Float => "float",
            Type::Double => "double",
            Type::String => "string",
            Type::Binary => "binary",
            Type::Date => "date",
            Type::Timestamp => "timestamp",
            Type::TimestampNtz => "timestamp_ntz",
            Type::Interval => "interval",
            Type::Any => "any",
            Type::Number => "number",
            Type::YearMonth(first, last) => &interval_name(first, last),
            Type::DayTime(first, last) => &interval_name(first, last),
            Type::Decimal(precision, scale) => return write!(f, "decimal({precision},{scale})"),
            Type::Array(element) => return write!(f, "array<{element}>"),
            Type::Map(key, value) => return write!(f, "map<{key},{value}>"),
            Type::Struct(members) => {
                let members: Vec<_> =
                    members.iter().map(|(name, ty)| format!("{name}:{ty}")).collect();
                return write!(f, "struct<{}>", members.join(","));
            }
        };
        f.write_str(name)
    }
}

fn interval_name<Unit: fmt::Debug + PartialEq>(first: Unit, last: Unit) -> String {
    let name = if first == last {
        format!("interval {first:?}")
    } else {
        format!("interval {first:?} to {last:?}")
    };
    name.to_lowercase()
}
