//! A field of an integer type takes only whole numbers, however they arrive.

use crate::coerce::Coercer;
use crate::ir::{Expr, Kernel};
use crate::value::decimal::power_of_ten;
use crate::value::{Type, Value, fault};

impl Coercer {
    /// Makes an untyped `value` fail if it is a number with a fraction and `ty` is an integer type. A
    /// cast would cut the fraction off, where the same number in a CSV cell fails its row.
    pub(crate) fn whole_if_integer(&self, value: Expr, ty: &Type) -> Expr {
        if !ty.is_integer() || *value.ty() != Type::Any || self.is_cell(&value) {
            return value;
        }
        let kernel = Kernel::fallible::<Value, Value>("whole", |_, value| {
            let has_fraction = match value {
                Value::Float(number) => number.is_finite() && number.fract() != 0.0,
                Value::Decimal(number) => number.units() % power_of_ten(number.scale()) != 0,
                _ => false,
            };
            match has_fraction {
                true => Err(fault!("CAST_INVALID_INPUT", "the field's type has no fractions")),
                false => Ok(value),
            }
        });
        kernel.null_on_fault(self.is_legacy()).call([value], Type::Any)
    }
}
