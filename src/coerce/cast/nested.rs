//! Casts of arrays, maps and structs, part by part.

use super::pair::{Cast, CastSteps};
use crate::coerce::Bound;
use crate::coerce::CastMode;
use crate::ir::{Array, Expr, Kernel, Map};
use crate::value::{Fault, Scratch, Type, Value, fault, recurse};

impl Cast<'_> {
    pub(super) fn of_collection(self, expr: Expr) -> Bound {
        let convert = |from, to| self.conversion(from, to).map_err(|_| self.refused());
        let (kernel, can_fail) = match (self.from, self.to) {
            (Type::Array(from), Type::Array(to)) => {
                let element = convert(from, to)?;
                let can_fail = element.can_fail();
                let kernel = Kernel::fallible::<Array, Array>("to_array", move |scratch, items| {
                    collect(scratch, items.iter().map(|&item| element.run(scratch, item)))
                });
                (kernel, can_fail)
            }
            (Type::Map(from_key, from), Type::Map(to_key, to)) => {
                let is_lenient = self.mode != CastMode::Ansi && **from_key != Type::Any;
                if is_lenient && may_give_null(from_key, to_key) {
                    return Err(self.refused().help("a key could become NULL"));
                }
                let (key, value) = (convert(from_key, to_key)?, convert(from, to)?);
                let can_fail = key.can_fail() || value.can_fail();
                let kernel =
                    map(key, value).null_on_fault(self.mode != CastMode::Ansi && !can_fail);
                (kernel, true)
            }
            (Type::Struct(from), Type::Struct(to)) if from.len() == to.len() => {
                let members = from.iter().zip(&**to).map(|((_, from), (_, to))| convert(from, to));
                let members = members.collect::<Result<Vec<_>, _>>()?;
                let can_fail = members.iter().any(CastSteps::can_fail);
                let kernel =
                    Kernel::fallible::<Value, Value>("to_struct", move |scratch, value| {
                        let Value::Struct(values) = value else { return Ok(Value::Null) };
                        let converted =
                            members.iter().zip(values).map(|(to, &v)| to.run(scratch, v));
                        collect(scratch, converted).map(Value::Struct)
                    });
                (kernel, can_fail)
            }
            _ => return Err(self.refused()),
        };
        let kernel = if can_fail { kernel } else { kernel.failing_only_on_limits() };
        Ok(kernel.call([expr], self.to.clone()))
    }
}

fn map(key: CastSteps, value: CastSteps) -> Kernel {
    Kernel::fallible::<Map, Map>("to_map", move |scratch, entries| {
        let converted = entries.iter().map(|&(k, v)| match key.run(scratch, k)? {
            Value::Null => Err(fault!("NULL_MAP_KEY", "a map's key cannot be NULL")),
            k => Ok((k, value.run(scratch, v)?)),
        });
        collect(scratch, converted)
    })
}

pub(super) fn collect<T>(
    scratch: &Scratch,
    items: impl ExactSizeIterator<Item = Result<T, Fault>>,
) -> Result<&[T], Fault> {
    scratch.reserve::<T>(items.len())?;
    Ok(recurse(|| scratch.arena().alloc_slice_try_fill_iter(items))?)
}

/// Whether Spark expects that a lenient cast can give NULL. Such a cast is not allowed for a map's
/// keys.
pub(crate) fn may_give_null(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if from == to => false,
        (Type::Null, _) | (_, Type::String) | (Type::String, Type::Binary) => false,
        (Type::Timestamp, Type::Date) | (Type::Date, Type::Timestamp) => false,
        (Type::String | Type::Date, _) | (_, Type::Date | Type::Interval) => true,
        (Type::Timestamp, Type::TinyInt | Type::SmallInt | Type::Int) => true,
        (Type::Float | Type::Double, Type::Timestamp) => true,
        (Type::Boolean, &Type::Decimal(precision, scale)) => precision == scale,
        (_, &Type::Decimal(precision, scale)) => {
            from.as_decimal().is_none_or(|(digits, places)| {
                digits - places + u8::from(places > scale) > precision - scale
            })
        }
        _ => from.is_numeric() && !from.is_integer() && to.is_integer(),
    }
}
