//! Casts to and from [`Type::Any`], whose values each convert by their own kind.

use super::nested::collect;
use super::pair::{Cast, CastSteps};
use crate::coerce::Bound;
use crate::coerce::untyped::UntypedReader;
use crate::ir::{Expr, Hint, Kernel};
use crate::syntax::Diagnostic;
use crate::time::MICROS_PER_DAY;
use crate::value::{Fault, Interval, Timestamp, Type, Value, fault, is_same_name};

impl Cast<'_> {
    pub(super) fn of_untyped(self, expr: Expr) -> Bound {
        let kernel = match self.to {
            Type::Struct(members) => self.struct_of_object(members)?,
            Type::Array(_) | Type::Map(..) => self.collection_of_untyped()?,
            _ if self.coercer.is_cell(&expr) || expr.text().is_some() => return self.of_cell(expr),
            Type::String => return Ok(self.into_text(expr)),
            Type::Number => {
                let reader = UntypedReader::of(&self.coercer.settings, &expr)?;
                Kernel::fallible::<Value, Value>("read_number", move |_, v| reader.number(v))
            }
            _ => self.scalar_of_untyped()?,
        };
        let plain = UntypedReader::new(&self.coercer.settings)?.plain_reading(self.to);
        Ok(self.apply(kernel.hint(Hint::Reads).reading_plainly(plain), expr))
    }

    fn scalar_of_untyped(self) -> Result<Kernel, Diagnostic> {
        let of = |from: Type| self.conversion(&from, self.to).ok();
        let text = CastSteps::new(&Type::String, |text| self.of_cell(text))?;
        // A number is a date or a boolean only by its spelling, never as a count of seconds.
        let number = match self.to {
            to if to.is_numeric() || to.is_ansi_interval() => of(Type::Number),
            _ => Some(CastSteps::new(&Type::Number, |number| {
                self.of_cell(self.coercer.cast(number, &Type::String)?)
            })?),
        };
        let (boolean, binary, date) = (of(Type::Boolean), of(Type::Binary), of(Type::Date));
        let (instant, local) = (of(Type::Timestamp), of(Type::TimestampNtz));
        let (to, mismatch) = (self.to.clone(), self.mismatch());
        Ok(Kernel::fallible::<Value, Value>("read", move |scratch, value| {
            let (conversion, value) = match value {
                Value::Text(_) => return text.run(scratch, value),
                Value::Int(_) | Value::Float(_) | Value::Decimal(_) => (&number, value),
                Value::Bool(_) => (&boolean, value),
                Value::Binary(_) => (&binary, value),
                Value::Date(_) => (&date, value),
                Value::Timestamp(_) => (&instant, value),
                Value::LocalTimestamp(time) => (&local, Value::Timestamp(time)),
                Value::Interval(parts) if let Some(interval) = interval_as(parts, &to) => {
                    return Ok(interval);
                }
                _ => (&None, value),
            };
            conversion.as_ref().ok_or_else(|| mismatch.clone())?.run(scratch, value)
        }))
    }

    fn collection_of_untyped(self) -> Result<Kernel, Diagnostic> {
        let is_array = matches!(self.to, Type::Array(_));
        let from = if is_array { Type::array(Type::Any) } else { Type::map(Type::Any, Type::Any) };
        let (parts, mismatch) = (self.conversion(&from, self.to)?, self.mismatch());
        Ok(Kernel::fallible::<Value, Value>("read", move |scratch, value| {
            match (value, is_array) {
                (Value::Array(_), true) | (Value::Map(_), false) => parts.run(scratch, value),
                _ => Err(mismatch.clone()),
            }
        }))
    }

    /// An object's keys are matched ignoring case, and a missing one is NULL.
    fn struct_of_object(self, members: &[(String, Type)]) -> Result<Kernel, Diagnostic> {
        let members = members
            .iter()
            .map(|(name, ty)| Ok((name.clone(), self.conversion(&Type::Any, ty)?)))
            .collect::<Result<Vec<_>, Diagnostic>>()?;
        let mismatch = self.mismatch();
        Ok(Kernel::fallible::<Value, Value>("read", move |scratch, value| {
            let converted = members.iter().enumerate().map(|(at, (name, conversion))| {
                let member = match value {
                    Value::Struct(values) if values.len() == members.len() => values[at],
                    Value::Map(entries) => member_of(entries, name),
                    _ => return Err(mismatch.clone()),
                };
                conversion.run(scratch, member)
            });
            collect(scratch, converted).map(Value::Struct)
        }))
    }

    fn mismatch(self) -> Fault {
        fault!("CAST_INVALID_INPUT", "a value of this kind cannot be read as {}", self.to)
    }

    /// Gives a typed value the form in which an untyped field would hold it.
    pub(super) fn into_untyped(self, expr: Expr) -> Bound {
        const NAME: &str = "to_any";
        let kernel = match self.from {
            Type::TimestampNtz => {
                Kernel::new::<Timestamp, Value>(NAME, |_, time| Value::LocalTimestamp(time))
            }
            Type::YearMonth(..) => Kernel::new::<i64, Interval>(NAME, |_, months| Interval {
                months: months as i32,
                ..Interval::default()
            }),
            Type::DayTime(..) => Kernel::new::<i64, Interval>(NAME, |_, micros| Interval {
                micros,
                ..Interval::default()
            }),
            Type::Array(element) if **element != Type::Any => {
                return self.by_way_of(&Type::array(Type::Any), expr);
            }
            Type::Map(key, value) if **key != Type::Any || **value != Type::Any => {
                return self.by_way_of(&Type::map(Type::Any, Type::Any), expr);
            }
            Type::Struct(members) => self.object_of_struct(members)?,
            _ => return Ok(expr.retyped(Type::Any)),
        };
        Ok(self.apply(kernel, expr))
    }

    fn object_of_struct(self, members: &[(String, Type)]) -> Result<Kernel, Diagnostic> {
        let members = members
            .iter()
            .map(|(name, ty)| Ok((name.clone(), self.conversion(ty, &Type::Any)?)))
            .collect::<Result<Vec<_>, Diagnostic>>()?;
        let kernel = Kernel::fallible::<Value, Value>("to_any", move |scratch, value| {
            let Value::Struct(values) = value else { return Ok(Value::Null) };
            let entries = members.iter().zip(values).map(|((name, conversion), &member)| {
                Ok((Value::Text(scratch.text(name)), conversion.run(scratch, member)?))
            });
            collect(scratch, entries).map(Value::Map)
        });
        Ok(kernel.failing_only_on_limits())
    }
}

/// The value of the key `name`, in any letter case. A key with the exact spelling wins.
fn member_of<'a>(entries: &[(Value<'a>, Value<'a>)], name: &str) -> Value<'a> {
    let find = |is_match: fn(&str, &str) -> bool| {
        entries.iter().find(|(key, _)| matches!(key, Value::Text(key) if is_match(key, name)))
    };
    find(str::eq).or_else(|| find(is_same_name)).map_or(Value::Null, |&(_, value)| value)
}

/// An untyped interval as one of type `to`, unless it has parts that the type lacks.
fn interval_as(parts: Interval, to: &Type) -> Option<Value<'static>> {
    match (parts, to) {
        (_, Type::Interval) => Some(Value::Interval(parts)),
        (Interval { months, days: 0, micros: 0 }, Type::YearMonth(..)) => Some(months.into()),
        (Interval { months: 0, days, micros }, Type::DayTime(..)) => {
            i64::from(days).checked_mul(MICROS_PER_DAY)?.checked_add(micros).map(Value::Int)
        }
        _ => None,
    }
}
