//! Values as an Arrow array.

use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, DurationMicrosecondType, Float32Type, Float64Type, Int8Type,
    Int16Type, Int32Type, Int64Type, IntervalMonthDayNano, IntervalMonthDayNanoType,
    IntervalYearMonthType, TimestampMicrosecondType,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, ListArray, MapArray, NullArray,
    PrimitiveArray, StringArray, StructArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field};

use super::{Type, Value, recurse};

/// What a closure gives for the values of one variant; it gives `None` for NULL.
macro_rules! of {
    ($variant:ident($part:pat) => $result:expr) => {
        |value: &Value<'_>| match *value {
            Value::$variant($part) => Some($result),
            _ => None,
        }
    };
}

/// An array of `values`, which are of the type `ty`. Arrow has no type for untyped ones.
pub(crate) fn to_arrow(ty: &Type, values: &[Value<'_>]) -> Result<ArrayRef, ArrowError> {
    let nulls = || Some(NullBuffer::from_iter(values.iter().map(|value| !value.is_null())));
    let instants = || primitive::<TimestampMicrosecondType>(values, of!(Timestamp(it) => it.0));
    Ok(match ty {
        Type::Null => Arc::new(NullArray::new(values.len())),
        Type::Boolean => Arc::new(BooleanArray::from_iter(values.iter().map(of!(Bool(it) => it)))),
        Type::TinyInt => Arc::new(primitive::<Int8Type>(values, of!(Int(it) => it as i8))),
        Type::SmallInt => Arc::new(primitive::<Int16Type>(values, of!(Int(it) => it as i16))),
        Type::Int => Arc::new(primitive::<Int32Type>(values, of!(Int(it) => it as i32))),
        Type::BigInt => Arc::new(primitive::<Int64Type>(values, of!(Int(it) => it))),
        Type::Float => Arc::new(primitive::<Float32Type>(values, of!(Float(it) => it as f32))),
        Type::Double => Arc::new(primitive::<Float64Type>(values, of!(Float(it) => it))),
        &Type::Decimal(precision, scale) => Arc::new(
            primitive::<Decimal128Type>(values, of!(Decimal(it) => it.units()))
                .with_precision_and_scale(precision, scale as i8)?,
        ),
        Type::Date => Arc::new(primitive::<Date32Type>(values, of!(Date(it) => it.0))),
        Type::Timestamp => Arc::new(instants().with_timezone_utc()),
        Type::TimestampNtz => Arc::new(instants()),
        Type::YearMonth(..) => {
            Arc::new(primitive::<IntervalYearMonthType>(values, of!(Int(it) => it as i32)))
        }
        Type::DayTime(..) => {
            Arc::new(primitive::<DurationMicrosecondType>(values, of!(Int(it) => it)))
        }
        Type::Interval => intervals(values)?,
        Type::String => {
            offsets(values)?;
            Arc::new(StringArray::from_iter(values.iter().map(|value| match *value {
                Value::Text(text) => Some(text),
                _ => None,
            })))
        }
        Type::Binary => {
            offsets(values)?;
            Arc::new(BinaryArray::from_iter(values.iter().map(|value| match *value {
                Value::Binary(bytes) => Some(bytes),
                _ => None,
            })))
        }
        Type::Array(item) => {
            let items = values.iter().flat_map(|value| parts(value).iter().copied());
            let (field, items) = child("item", item, items)?;
            Arc::new(ListArray::try_new(field, offsets(values)?, items, nulls())?)
        }
        Type::Map(key, value) => {
            let entries = || {
                values.iter().flat_map(|value| match *value {
                    Value::Map(entries) => entries,
                    _ => &[],
                })
            };
            let (key, keys) = child("keys", key, entries().map(|entry| entry.0))?;
            let (value, items) = child("values", value, entries().map(|entry| entry.1))?;
            let fields = [Arc::new(Field::clone(&key).with_nullable(false)), value];
            let entries = StructArray::try_new(fields.clone().into(), vec![keys, items], None)?;
            let field = Arc::new(Field::new_struct("entries", fields, false));
            Arc::new(MapArray::try_new(field, offsets(values)?, entries, nulls(), false)?)
        }
        Type::Struct(members) => {
            let columns = members.iter().enumerate().map(|(at, (name, ty))| {
                child(
                    name,
                    ty,
                    values.iter().map(|it| parts(it).get(at).copied().unwrap_or_default()),
                )
            });
            let (fields, columns): (Vec<_>, _) = columns.collect::<Result<_, _>>()?;
            Arc::new(StructArray::try_new_with_length(
                fields.into(),
                columns,
                nulls(),
                values.len(),
            )?)
        }
        Type::Any | Type::Number => {
            let message = "an untyped value has no Arrow type; cast it to the type that you need";
            return Err(ArrowError::InvalidArgumentError(message.to_owned()));
        }
    })
}

fn primitive<T: ArrowPrimitiveType>(
    values: &[Value<'_>],
    native: impl Fn(&Value<'_>) -> Option<T::Native>,
) -> PrimitiveArray<T> {
    values.iter().map(native).collect()
}

fn intervals(values: &[Value<'_>]) -> Result<ArrayRef, ArrowError> {
    let intervals = values.iter().map(of!(Interval(it) => it)).map(|interval| {
        let Some(interval) = interval else { return Ok(None) };
        let too_long =
            || ArrowError::ComputeError("an interval has too many hours for Arrow".into());
        let nanos = interval.micros.checked_mul(1000).ok_or_else(too_long)?;
        Ok(Some(IntervalMonthDayNano::new(interval.months, interval.days, nanos)))
    });
    Ok(Arc::new(
        intervals.collect::<Result<PrimitiveArray<IntervalMonthDayNanoType>, ArrowError>>()?,
    ))
}

/// An array's elements or a struct's members.
fn parts<'a>(value: &Value<'a>) -> &'a [Value<'a>] {
    match *value {
        Value::Array(parts) | Value::Struct(parts) => parts,
        _ => &[],
    }
}

fn child<'a>(
    name: &str,
    ty: &Type,
    values: impl Iterator<Item = Value<'a>>,
) -> Result<(Arc<Field>, ArrayRef), ArrowError> {
    let array = recurse(|| to_arrow(ty, &values.collect::<Vec<_>>()))?;
    Ok((Arc::new(Field::new(name, array.data_type().clone(), true)), array))
}

/// Where each value's bytes, elements or entries start, unless they outgrow 32 bits.
fn offsets(values: &[Value<'_>]) -> Result<OffsetBuffer<i32>, ArrowError> {
    let lengths = values.iter().map(|value| match *value {
        Value::Text(text) => text.len(),
        Value::Binary(bytes) => bytes.len(),
        Value::Map(entries) => entries.len(),
        _ => parts(value).len(),
    });
    let total: usize = lengths.clone().sum();
    i32::try_from(total).map_err(|_| ArrowError::OffsetOverflowError(total))?;
    Ok(OffsetBuffer::from_lengths(lengths))
}
