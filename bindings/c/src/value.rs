//! Values as C lays them out.

use std::ffi::c_char;

use rowshunt::{Date, Decimal, Interval, Scratch, Timestamp, Value};

use crate::status::{Error, Result, RowshuntStatus, slice};

/// NULL. A zeroed value is one.
pub const ROWSHUNT_NULL: u32 = 0;
/// `integer`, of which all but 0 is true.
pub const ROWSHUNT_BOOLEAN: u32 = 1;
/// `integer`: one of any width, or the months or microseconds of an interval type.
pub const ROWSHUNT_INTEGER: u32 = 2;
/// `real`: a double or a float.
pub const ROWSHUNT_REAL: u32 = 3;
/// `decimal`, with the value's `scale`.
pub const ROWSHUNT_DECIMAL: u32 = 4;
/// `bytes`, in UTF-8.
pub const ROWSHUNT_TEXT: u32 = 5;
/// `bytes`.
pub const ROWSHUNT_BINARY: u32 = 6;
/// `integer`: days since 1970-01-01.
pub const ROWSHUNT_DATE: u32 = 7;
/// `integer`: microseconds since 1970-01-01 00:00:00 UTC, or a timestamp_ntz counted as if in UTC.
pub const ROWSHUNT_TIMESTAMP: u32 = 8;
/// `integer`: in an untyped field, a time without a zone, counted as if in UTC.
pub const ROWSHUNT_LOCAL_TIMESTAMP: u32 = 9;
/// `interval`.
pub const ROWSHUNT_INTERVAL: u32 = 10;
/// `items`.
pub const ROWSHUNT_ARRAY: u32 = 11;
/// `items`: a key, its value, the next key, and so on. `count` counts both.
pub const ROWSHUNT_MAP: u32 = 12;
/// `items`: the members, in the order of the type.
pub const ROWSHUNT_STRUCT: u32 = 13;

/// Bytes that need not end in NUL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RowshuntBytes {
    pub data: *const c_char,
    pub length: usize,
}

/// A decimal's digits, as a 128-bit integer in two's complement.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RowshuntDecimal {
    pub low: u64,
    pub high: i64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RowshuntInterval {
    pub months: i32,
    pub days: i32,
    pub micros: i64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RowshuntItems {
    pub values: *const RowshuntValue,
    pub count: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union RowshuntData {
    pub integer: i64,
    pub real: f64,
    pub bytes: RowshuntBytes,
    pub decimal: RowshuntDecimal,
    pub interval: RowshuntInterval,
    pub items: RowshuntItems,
}

/// One field of a row, or an argument or the result of a function. It borrows its contents.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RowshuntValue {
    /// One of the constants from `ROWSHUNT_NULL` on, each of which names its member of `data`.
    pub kind: u32,
    /// How many of a decimal's digits follow the point.
    pub scale: u32,
    pub data: RowshuntData,
}

impl RowshuntValue {
    /// The value, borrowed from the host or, if `copy`, kept in `scratch`.
    pub(crate) unsafe fn read<'a>(
        &self,
        scratch: &'a Scratch,
        copy: bool,
        depth: usize,
    ) -> Result<Value<'a>> {
        let data = &self.data;
        let bytes = || self.bytes().map(|bytes| if copy { scratch.slice(bytes) } else { bytes });
        let items = || {
            // This also stops an array that holds itself.
            let nesting = scratch.limits().nesting;
            if depth >= nesting {
                return Err(Error::invalid(format_args!(
                    "it is nested too deeply: the limit nesting ({nesting}) is exceeded"
                )));
            }
            let items = slice(data.items.values, data.items.count, "items.values")?;
            let mut error = None;
            let values = items.iter().map_while(|item| {
                item.read(scratch, copy, depth + 1).map_err(|cause| error = Some(cause)).ok()
            });
            let values = scratch.collect(values);
            error.map_or(Ok(values), Err)
        };
        Ok(match self.kind {
            ROWSHUNT_NULL => Value::Null,
            ROWSHUNT_BOOLEAN => Value::Bool(data.integer != 0),
            ROWSHUNT_INTEGER => Value::Int(data.integer),
            ROWSHUNT_REAL => Value::Float(data.real),
            ROWSHUNT_DECIMAL => {
                let units = (i128::from(data.decimal.high) << 64) | i128::from(data.decimal.low);
                let number =
                    self.scale.try_into().ok().and_then(|scale| Decimal::new(units, scale));
                Value::Decimal(number.ok_or_else(|| Error::invalid("it has over 38 digits"))?)
            }
            ROWSHUNT_TEXT => Value::Text(str::from_utf8(bytes()?).map_err(|error| {
                Error::new(RowshuntStatus::InvalidUtf8, format_args!("it is not UTF-8: {error}"))
            })?),
            ROWSHUNT_BINARY => Value::Binary(bytes()?),
            ROWSHUNT_DATE => {
                let days = data.integer.try_into();
                Value::Date(Date(days.map_err(|_| Error::invalid("the date is out of range"))?))
            }
            ROWSHUNT_TIMESTAMP => Value::Timestamp(Timestamp(data.integer)),
            ROWSHUNT_LOCAL_TIMESTAMP => Value::LocalTimestamp(Timestamp(data.integer)),
            ROWSHUNT_INTERVAL => {
                let RowshuntInterval { months, days, micros } = data.interval;
                Value::Interval(Interval { months, days, micros })
            }
            ROWSHUNT_ARRAY => Value::Array(items()?),
            ROWSHUNT_STRUCT => Value::Struct(items()?),
            ROWSHUNT_MAP => match items()?.as_chunks() {
                (entries, []) => Value::Map(scratch.collect(entries.iter().map(|&[k, v]| (k, v)))),
                _ => return Err(Error::invalid("a map's last key has no value")),
            },
            kind => return Err(Error::invalid(format_args!("there is no kind {kind}"))),
        })
    }

    /// The commonest values, which need no storage and only a quick check.
    #[inline(always)]
    pub(crate) unsafe fn read_plain<'a>(&self) -> Option<Value<'a>> {
        let data = &self.data;
        Some(match self.kind {
            ROWSHUNT_INTEGER => Value::Int(data.integer),
            ROWSHUNT_REAL => Value::Float(data.real),
            ROWSHUNT_TEXT if !data.bytes.data.is_null() => {
                let bytes = std::slice::from_raw_parts(data.bytes.data.cast(), data.bytes.length);
                // SAFETY: ASCII is UTF-8.
                Value::Text(bytes.is_ascii().then(|| str::from_utf8_unchecked(bytes))?)
            }
            ROWSHUNT_DATE => Value::Date(Date(data.integer.try_into().ok()?)),
            ROWSHUNT_NULL => Value::Null,
            _ => return None,
        })
    }

    unsafe fn bytes<'a>(&self) -> Result<&'a [u8]> {
        slice(self.data.bytes.data.cast(), self.data.bytes.length, "bytes.data")
    }

    /// `value` for a host to read, for as long as it and `scratch` last.
    pub(crate) fn of(value: Value<'_>, scratch: &Scratch) -> RowshuntValue {
        let new = |kind, data| RowshuntValue { kind, scale: 0, data };
        let integer = |kind, integer| new(kind, RowshuntData { integer });
        let bytes = |kind, bytes: &[u8]| {
            let bytes = RowshuntBytes { data: bytes.as_ptr().cast(), length: bytes.len() };
            new(kind, RowshuntData { bytes })
        };
        let items = |kind, values: &mut dyn Iterator<Item = Value<'_>>| {
            let values = scratch.collect(values.map(|value| RowshuntValue::of(value, scratch)));
            let items = RowshuntItems { values: values.as_ptr(), count: values.len() };
            new(kind, RowshuntData { items })
        };
        match value {
            Value::Null => integer(ROWSHUNT_NULL, 0),
            Value::Bool(truth) => integer(ROWSHUNT_BOOLEAN, truth.into()),
            Value::Int(number) => integer(ROWSHUNT_INTEGER, number),
            Value::Float(real) => new(ROWSHUNT_REAL, RowshuntData { real }),
            Value::Decimal(number) => {
                let (low, high) = (number.units() as u64, (number.units() >> 64) as i64);
                let data = RowshuntData { decimal: RowshuntDecimal { low, high } };
                RowshuntValue { kind: ROWSHUNT_DECIMAL, scale: number.scale().into(), data }
            }
            Value::Text(text) => bytes(ROWSHUNT_TEXT, text.as_bytes()),
            Value::Binary(binary) => bytes(ROWSHUNT_BINARY, binary),
            Value::Date(date) => integer(ROWSHUNT_DATE, date.0.into()),
            Value::Timestamp(time) => integer(ROWSHUNT_TIMESTAMP, time.0),
            Value::LocalTimestamp(time) => integer(ROWSHUNT_LOCAL_TIMESTAMP, time.0),
            Value::Interval(Interval { months, days, micros }) => {
                let interval = RowshuntInterval { months, days, micros };
                new(ROWSHUNT_INTERVAL, RowshuntData { interval })
            }
            Value::Array(values) => items(ROWSHUNT_ARRAY, &mut values.iter().copied()),
            Value::Struct(values) => items(ROWSHUNT_STRUCT, &mut values.iter().copied()),
            Value::Map(entries) => {
                items(ROWSHUNT_MAP, &mut entries.iter().flat_map(|&(key, value)| [key, value]))
            }
        }
    }
}
