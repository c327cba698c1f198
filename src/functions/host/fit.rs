//! Holds a host function to its declared result, on which every later instruction relies.

use crate::time::{MICROS_PER_DAY, WallClock, Zone};
use crate::value::{Decimal, Interval, Scratch, Type, Value, decimal};

/// `value` in the form that `ty` computes with, unless it is of another kind or out of range.
pub(super) fn fit<'a>(
    value: Value<'a>,
    ty: &Type,
    zone: Zone,
    scratch: &'a Scratch,
) -> Option<Value<'a>> {
    let fit = |value, ty| fit(value, ty, zone, scratch);
    Some(match (value, ty) {
        (Value::Int(number), Type::Float | Type::Double) => fit(Value::Float(number as f64), ty)?,
        (Value::Int(number), Type::Decimal(..)) => fit(Decimal::from(number).into(), ty)?,
        (Value::Int(months), Type::YearMonth(..)) => i32::try_from(months).ok()?.into(),
        (Value::Float(number), Type::Float) => (number as f32).into(),
        (Value::Decimal(number), &Type::Decimal(precision, scale)) => {
            let units = number.units_at(scale).filter(|&units| decimal::fits(units, precision))?;
            Decimal::new(units, scale).filter(|rescaled| *rescaled == number)?.into()
        }
        (Value::Int(_) | Value::Float(_), Type::Number) => value,
        (Value::Decimal(number), Type::Number) => number.into_number(),
        (Value::LocalTimestamp(time), Type::TimestampNtz) => time.into(),
        (Value::LocalTimestamp(time), Type::Timestamp) => zone.instant(WallClock::of(time))?.into(),
        (Value::Interval(Interval { months, days: 0, micros: 0 }), Type::YearMonth(..)) => {
            months.into()
        }
        (Value::Interval(Interval { months: 0, days, micros }), Type::DayTime(..)) => {
            i64::from(days).checked_mul(MICROS_PER_DAY)?.checked_add(micros)?.into()
        }
        (Value::Array(items), Type::Array(ty)) => {
            Value::Array(all(scratch, items.iter().map(|&item| fit(item, ty)))?)
        }
        (Value::Map(entries), Type::Map(key_type, value_type)) => {
            let entries = entries.iter().map(|&(key, value)| {
                fit(key, key_type).filter(|key| !key.is_null()).zip(fit(value, value_type))
            });
            Value::Map(all(scratch, entries)?)
        }
        (Value::Struct(values), Type::Struct(members)) if values.len() == members.len() => {
            let values = values.iter().zip(&**members).map(|(&value, (_, ty))| fit(value, ty));
            Value::Struct(all(scratch, values)?)
        }
        (Value::Map(entries), Type::Struct(members)) if entries.len() == members.len() => {
            let values = members.iter().map(|(name, ty)| {
                fit(entries.iter().find(|(key, _)| *key == Value::Text(name))?.1, ty)
            });
            Value::Struct(all(scratch, values)?)
        }
        _ => value.fits(ty).then_some(value)?,
    })
}

fn all<T: Copy>(
    scratch: &Scratch,
    items: impl ExactSizeIterator<Item = Option<T>>,
) -> Option<&[T]> {
    let count = items.len();
    Some(scratch.collect(items.map_while(|item| item))).filter(|fitted| fitted.len() == count)
}
