//! How Hop converts a value of one of its types to another, for constants and fields alike.

use super::format::Format;
use super::vocabulary::HopType;
use crate::ir::Kernel;
use crate::time::Zone;
use crate::value::{Decimal, Fault, Scratch, Timestamp, Value, fault};

const MICROS_PER_MILLI: i64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Conversion {
    pub(super) from: HopType,
    pub(super) to: HopType,
}

impl Conversion {
    /// Whether Hop has this conversion. Between a Timestamp and a number it has no fixed unit.
    pub(super) fn exists(self) -> bool {
        use HopType::{Boolean, Date, String, Timestamp};
        match (self.from, self.to) {
            (String, _) | (_, String) | (Date, Timestamp) | (Timestamp, Date) => true,
            (Boolean | Date, other) | (other, Boolean | Date) if other.is_numeric() => true,
            (from, to) => from == to || (from.is_numeric() && to.is_numeric()),
        }
    }

    /// The kernel that converts the values of a field, which has no mask of its own.
    pub(super) fn kernel(self, zone: Zone) -> Result<Kernel, Fault> {
        Ok(match (self.from, self.to) {
            (HopType::String, to) => {
                let format = Format::of_string(to, "", zone)?;
                let read = Kernel::fallible::<&str, Value>("hop_read", move |_, text| {
                    Ok(format.read(text)?.value)
                });
                if matches!(to, HopType::Boolean | HopType::Binary) {
                    read.failing_only_on_limits()
                } else {
                    read
                }
            }
            (from, HopType::String) => {
                let format = Format::new(from, "", zone)?;
                Kernel::new::<Value, Option<&str>>("hop_write", move |scratch, value| {
                    written(&format, value, scratch)
                })
            }
            (HopType::Number, HopType::BigNumber) => {
                Kernel::fallible::<Value, Value>("hop_convert", move |_, value| self.apply(value))
            }
            _ => Kernel::new::<Value, Value>("hop_convert", move |_, value| {
                self.apply(value).unwrap_or_default()
            }),
        })
    }

    /// Converts between two types of which neither is String.
    pub(super) fn apply(self, value: Value<'_>) -> Result<Value<'_>, Fault> {
        Ok(match (value, self.to) {
            (Value::Timestamp(Timestamp(micros)), HopType::Date) => {
                Timestamp(micros.saturating_sub(micros.rem_euclid(MICROS_PER_MILLI))).into()
            }
            (Value::Timestamp(Timestamp(micros)), to) if to.is_numeric() => {
                self.apply(Value::Int(micros.div_euclid(MICROS_PER_MILLI)))?
            }
            (Value::Bool(truth), to) if to.is_numeric() => self.apply(Value::Int(truth.into()))?,
            (Value::Int(number), HopType::Boolean) => (number != 0).into(),
            (Value::Int(number), HopType::Number) => (number as f64).into(),
            (Value::Int(number), HopType::BigNumber) => Decimal::from(number).into(),
            (Value::Float(number), HopType::Boolean) => (number as i64 != 0).into(),
            (Value::Float(number), HopType::Integer) => (number as i64).into(),
            (Value::Float(number), HopType::BigNumber) if !number.is_finite() => {
                return Err(fault!("CAST_INVALID_INPUT", "a BigNumber cannot be NaN or infinite"));
            }
            (Value::Float(number), HopType::BigNumber) => {
                Decimal::from_float(number).map_or(value, Value::Decimal)
            }
            (Value::Decimal(number), HopType::Boolean) => (number.units() != 0).into(),
            // Java keeps the low 64 bits.
            (Value::Decimal(number), HopType::Integer) => (number.whole() as i64).into(),
            (Value::Decimal(number), HopType::Number) => number.to_float().into(),
            _ => value,
        })
    }
}

/// The text of `value`. An empty Binary has none.
fn written<'a>(format: &Format, value: Value<'_>, scratch: &'a Scratch) -> Option<&'a str> {
    let mut text = scratch.string(32);
    format.write(&mut text, value, 0).ok()?;
    Some(text.into_bump_str()).filter(|text| !text.is_empty())
}
