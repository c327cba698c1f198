//! Half-width storage for integers and decimals.
//!
//! Kernels are written on `i64` and `i128`, but most columns hold 32-bit integers and decimals that
//! fit in 64 bits. Their vectors stay that small: a kernel's loop widens each value in a register
//! and narrows the result, and the compiler drops both steps where the body allows.

use super::Lane;
use crate::value::{Decimal, Scratch, Value};
use crate::vector::lanes::Lanes;

/// An integer that is stored in 32 bits.
pub(crate) struct NarrowInt;
/// A decimal whose units are stored in 64 bits.
pub(crate) struct ShortDecimal;

impl Lane for NarrowInt {
    type Of<'a> = i32;

    const FIXED_WIDTH: bool = true;

    compact_as!(Self);

    #[inline]
    fn from_value(value: Value<'_>) -> Option<i32> {
        i64::from_value(value)?.try_into().ok()
    }

    #[inline]
    fn into_value(number: Self::Of<'_>, _: u8) -> Value<'_> {
        Value::Int(number.into())
    }

    fn borrow<'a>(lanes: Lanes<'a>) -> Option<&'a [i32]> {
        if let Lanes::NarrowInt(numbers) = lanes { Some(numbers) } else { None }
    }

    fn into_lanes<'a>(numbers: &'a [i32], _: u8, _: &'a Scratch) -> Lanes<'a> {
        Lanes::NarrowInt(numbers)
    }
}

impl Lane for ShortDecimal {
    type Of<'a> = i64;

    const FIXED_WIDTH: bool = true;

    compact_as!(Self);

    #[inline]
    fn from_value(value: Value<'_>) -> Option<i64> {
        i128::from_value(value)?.try_into().ok()
    }

    #[inline]
    fn into_value(units: Self::Of<'_>, scale: u8) -> Value<'_> {
        Value::Decimal(Decimal::of_type(units.into(), scale))
    }

    fn borrow<'a>(lanes: Lanes<'a>) -> Option<&'a [i64]> {
        if let Lanes::ShortDecimal(units, _) = lanes { Some(units) } else { None }
    }

    fn into_lanes<'a>(units: &'a [i64], scale: u8, _: &'a Scratch) -> Lanes<'a> {
        Lanes::ShortDecimal(units, scale)
    }
}
