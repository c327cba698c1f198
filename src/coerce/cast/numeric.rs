//! Casts among numbers and booleans.

use super::pair::Cast;
use crate::coerce::Bound;
use crate::ir::{Expr, Hint, Kernel};
use crate::value::decimal::{self, Rounding, power_of_ten};
use crate::value::number::{Numeral, nearest_float};
use crate::value::{Decimal, Fault, Type, Value, fault};

impl Cast<'_> {
    pub(super) fn among_numbers(self, expr: Expr) -> Bound {
        let kernel = match (self.from, self.to) {
            _ if self.is_free() => return Ok(expr.retyped(self.to.clone())),
            (Type::Boolean, to) if to.is_integer() => {
                Kernel::new::<bool, i64>("boolean_to_int", |_, value| value.into())
            }
            (Type::Boolean, to) if to.is_numeric() => return self.by_way_of(&Type::TinyInt, expr),
            (from, Type::Binary) if from.is_integer() && self.is_legacy() => big_endian(from),
            (from, _) if !from.is_numeric() => return Err(self.refused()),
            (from, Type::Boolean) if from.is_integer() => {
                Kernel::new::<i64, bool>("to_boolean", |_, number| number != 0)
            }
            (_, Type::Boolean) => Kernel::new::<Value, bool>("to_boolean", |_, number| {
                number.as_float().is_some_and(|number| number != 0.0)
            }),
            (Type::Number, Type::Float) => return self.by_way_of(&Type::Double, expr),
            (_, Type::Float) => to_float(self.from).hint(Hint::Monotone),
            (_, Type::Double) => to_double(self.from),
            (_, &Type::Decimal(precision, scale)) => to_decimal(self.from, precision, scale),
            (_, to) if to.is_integer() => {
                to_integer(self.from, Narrowing::of(to, self.is_legacy()))
            }
            _ => return Err(self.refused()),
        };
        Ok(self.apply(kernel, expr))
    }

    /// Whether the cast leaves every value as it is stored, so that only the type changes.
    fn is_free(self) -> bool {
        match (self.from, self.to) {
            (from, Type::Number) => from.is_numeric(),
            (Type::Float, Type::Double) => true,
            (Type::Decimal(p1, s1), Type::Decimal(p2, s2)) => s1 == s2 && p1 <= p2,
            (from, to) => from.integer_bits().zip(to.integer_bits()).is_some_and(|(a, b)| a <= b),
        }
    }
}

fn big_endian(from: &Type) -> Kernel {
    let unused = 8 - from.integer_bits().unwrap_or(64) as usize / 8;
    Kernel::new::<i64, &[u8]>("int_to_binary", move |scratch, number| {
        scratch.slice(&number.to_be_bytes()[unused..])
    })
}

fn to_float(from: &Type) -> Kernel {
    const NAME: &str = "to_float";
    match *from {
        Type::Decimal(_, scale) => Kernel::new::<i128, f64>(NAME, move |_, units| {
            nearest_float::<f32>(units, -i64::from(scale)).map_or(f64::NAN, f64::from)
        }),
        Type::Double => Kernel::new::<f64, f64>(NAME, |_, number| f64::from(number as f32)),
        _ => Kernel::new::<i64, f64>(NAME, |_, number| f64::from(number as f32)),
    }
}

fn to_double(from: &Type) -> Kernel {
    const NAME: &str = "to_double";
    match *from {
        Type::Number => Kernel::new::<Value, f64>(NAME, |_, n| n.as_float().unwrap_or(f64::NAN)),
        Type::Decimal(_, scale) => {
            Kernel::new::<i128, f64>(NAME, move |_, n| Decimal::of_type(n, scale).to_float())
                .hint(Hint::Monotone)
        }
        _ => Kernel::new::<i64, f64>(NAME, |_, number| number as f64).hint(Hint::Monotone),
    }
}

fn to_decimal(from: &Type, precision: u8, scale: u8) -> Kernel {
    const NAME: &str = "to_decimal";
    let fit = move |units: Option<i128>| {
        units.filter(|&units| decimal::fits(units, precision)).ok_or_else(out_of_range)
    };
    let of_double = move |number: f64| {
        number.is_finite().then(|| fit(units_of_double(number, scale))).transpose()
    };
    let room = precision - scale;
    match *from {
        Type::Float | Type::Double => {
            Kernel::fallible::<f64, Option<i128>>(NAME, move |_, number| of_double(number))
        }
        Type::Number => Kernel::fallible::<Value, Option<i128>>(NAME, move |_, number| {
            match (number, number.as_exact()) {
                (Value::Float(number), _) => of_double(number),
                (_, exact) => fit(exact.and_then(|exact| exact.units_at(scale))).map(Some),
            }
        }),
        // Rounding can add a digit.
        Type::Decimal(digits, places) if digits - places + u8::from(places > scale) <= room => {
            Kernel::new::<i128, i128>(NAME, move |_, units| {
                Decimal::of_type(units, places).units_at(scale).unwrap_or(saturated(units))
            })
            .hint(Hint::Monotone)
        }
        Type::Decimal(_, places) => Kernel::fallible::<i128, i128>(NAME, move |_, units| {
            fit(Decimal::of_type(units, places).units_at(scale))
        }),
        _ if from.integer_bounds().is_some_and(|(_, max)| max.ilog10() < room.into()) => {
            let one = power_of_ten(scale);
            Kernel::new::<i64, i128>(NAME, move |_, number| {
                decimal::multiply(number.into(), one).unwrap_or(saturated(number.into()))
            })
            .hint(Hint::Monotone)
        }
        _ => Kernel::fallible::<i64, i128>(NAME, move |_, n| fit(Decimal::from(n).units_at(scale))),
    }
}

/// Saturates, which keeps a widening cast monotone even for values outside its argument's type.
#[inline]
fn saturated(sign: i128) -> i128 {
    if sign < 0 { i128::MIN } else { i128::MAX }
}

/// Rounds the digits that a double prints as, not its binary value.
#[inline]
fn units_of_double(number: f64, scale: u8) -> Option<i128> {
    match Rounding::HalfUp.short_units(number, scale.into()) {
        Some((units, _)) => Some((units as i64).into()),
        None => Numeral::of_double(number, |digits| digits.rounded(scale.into())),
    }
}

fn to_integer(from: &Type, narrowing: Narrowing) -> Kernel {
    const NAME: &str = "to_int";
    let kernel = match from {
        Type::Float | Type::Double => {
            Kernel::fallible::<f64, i64>(NAME, move |_, number| narrowing.double(number))
        }
        _ if from.is_integer() => {
            Kernel::fallible::<i64, i64>(NAME, move |_, number| narrowing.whole(number.into()))
        }
        // Spark checks the range of a smaller integer on a double, and keeps that double's digits.
        &Type::Decimal(16.., scale) if narrowing.bits < 64 && !narrowing.wraps => {
            Kernel::fallible::<i128, i64>(NAME, move |_, units| {
                narrowing.double(Decimal::of_type(units, scale).to_float())
            })
        }
        &Type::Decimal(_, scale) => Kernel::fallible::<i128, i64>(NAME, move |_, units| {
            narrowing.whole(Decimal::of_type(units, scale).whole())
        }),
        _ => Kernel::fallible::<Value, i64>(NAME, move |_, number| match number {
            Value::Float(number) => narrowing.double(number),
            _ => narrowing.whole(number.as_exact().map_or(0, Decimal::whole)),
        }),
    };
    match *from {
        Type::Decimal(precision, scale) if u32::from(precision - scale) <= narrowing.digits() => {
            kernel.failing_only_on_limits()
        }
        _ => kernel,
    }
}

/// Fits numbers into an integer type.
#[derive(Clone, Copy)]
pub(super) struct Narrowing {
    bits: u32,
    wraps: bool,
}

impl Narrowing {
    pub(super) fn of(to: &Type, wraps: bool) -> Narrowing {
        Narrowing { bits: to.integer_bits().unwrap_or(64), wraps }
    }

    /// The most digits with which every number still fits the type.
    fn digits(self) -> u32 {
        (1u64 << (self.bits - 1)).ilog10()
    }

    #[inline]
    pub(super) fn whole(self, number: i128) -> Result<i64, Fault> {
        let wrapped = wrap(number as i64, self.bits);
        if self.wraps || i128::from(wrapped) == number { Ok(wrapped) } else { Err(overflow()) }
    }

    #[inline]
    pub(super) fn double(self, number: f64) -> Result<i64, Fault> {
        // The greatest bigint is not a double, and Spark lets the next number pass for it.
        const END: f64 = i64::MAX as f64;
        match self.bits {
            ..64 if self.wraps => self.whole((number as i32).into()),
            _ if self.wraps || number.abs() <= END => self.whole((number as i64).into()),
            _ => Err(overflow()),
        }
    }
}

/// The low `bits` bits of `number`, as a signed integer of that width.
#[inline]
pub(crate) fn wrap(number: i64, bits: u32) -> i64 {
    (number << (64 - bits)) >> (64 - bits)
}

#[inline]
pub(super) fn overflow() -> Fault {
    fault!("CAST_OVERFLOW", "the value is out of the range of the type that it is cast to")
}

#[inline]
pub(crate) fn out_of_range() -> Fault {
    fault!("NUMERIC_VALUE_OUT_OF_RANGE", "the number has too many digits for its decimal type")
}
