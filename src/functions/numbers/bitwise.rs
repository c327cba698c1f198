//! Operations on the bits of integers, in two's complement.

use super::super::{Call, Function};
use super::unless_void;
use crate::coerce::{Bound, wrap};
use crate::ir::Kernel;
use crate::syntax::Diagnostic;
use crate::value::{Type, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "&(a, b)",
        aliases: &[],
        about: "The bits that are set in both integers.",
        example: ("6 & 3", "2"),
        bind: |call| combine(call, |a, b| a & b),
    },
    Function {
        signature: "|(a, b)",
        aliases: &[],
        about: "The bits that are set in either integer.",
        example: ("6 | 3", "7"),
        bind: |call| combine(call, |a, b| a | b),
    },
    Function {
        signature: "^(a, b)",
        aliases: &[],
        about: "The bits that are set in just one of the integers.",
        example: ("6 ^ 3", "5"),
        bind: |call| combine(call, |a, b| a ^ b),
    },
    Function {
        signature: "~(integer)",
        aliases: &[],
        about: "The integer with every bit flipped.",
        example: ("~0", "-1"),
        bind: |call| {
            let kernel = Kernel::new::<i64, i64>("~", |_, number| !number);
            unless_void(call, call.apply(&[integer_type(call)?], integer_type(call)?, kernel)?)
        },
    },
    Function {
        signature: "shiftleft(integer, places)",
        aliases: &["<<"],
        about: "The bits moved left, by `places` modulo 32, or 64 for a bigint.",
        example: ("1 << 4", "16"),
        bind: |call| shift(call, |number, places, _| number << places),
    },
    Function {
        signature: "shiftright(integer, places)",
        aliases: &[">>"],
        about: "The bits moved right, keeping the sign.",
        example: ("-16 >> 2", "-4"),
        bind: |call| shift(call, |number, places, _| number >> places),
    },
    Function {
        signature: "shiftrightunsigned(integer, places)",
        aliases: &[">>>"],
        about: "The bits moved right, with zeros coming in.",
        example: ("-1 >>> 28", "15"),
        bind: |call| {
            shift(call, |number, places, bits| {
                ((number.cast_unsigned() & (u64::MAX >> (64 - bits))) >> places).cast_signed()
            })
        },
    },
    Function {
        signature: "bit_count(integer)",
        aliases: &[],
        about: "How many bits are set in the integer or boolean, taken as a bigint.",
        example: ("bit_count(7)", "3"),
        bind: |call| {
            let number = match call.arg(0)?.ty() {
                Type::Boolean => call.cast(call.arg(0)?, &Type::Int)?,
                _ => call.arg_as(0, &integer_type(call)?)?,
            };
            let kernel = Kernel::new::<i64, i64>("bit_count", |_, n| n.count_ones().into());
            unless_void(call, kernel.call([number], Type::Int))
        },
    },
    Function {
        signature: "bit_get(integer, position)",
        aliases: &["getbit"],
        about: "The bit at a position, counted from 0 at the right.",
        example: ("bit_get(5, 2)", "1"),
        bind: bit_get,
    },
];

/// The type of a first argument that is not cast to become an integer.
fn integer_type(call: &Call<'_>) -> Result<Type, Diagnostic> {
    as_integer(call.arg(0)?.ty()).ok_or_else(|| call.bad_argument(0, "an integer"))
}

fn as_integer(ty: &Type) -> Option<Type> {
    match ty {
        Type::Null => Some(Type::Int),
        Type::Any | Type::Number => Some(Type::BigInt),
        _ => ty.is_integer().then(|| ty.clone()),
    }
}

fn combine(call: &Call<'_>, operation: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Bound {
    let (a, b) = (call.arg(0)?, call.arg(1)?);
    let ty = call.operand_type(&a, &b).as_ref().and_then(as_integer).ok_or_else(|| {
        Diagnostic::new(format!("`{}` takes integers, not {} and {}", call.name, a.ty(), b.ty()))
    })?;
    let kernel = Kernel::new::<(i64, i64), i64>(call.name, move |_, (a, b)| operation(a, b));
    unless_void(call, call.apply(&[ty.clone(), ty.clone()], ty, kernel)?)
}

/// `operation` takes the number, the places, and the width of the type.
fn shift(call: &Call<'_>, operation: fn(i64, u32, u32) -> i64) -> Bound {
    let is_wide = as_integer(call.arg(0)?.ty()) == Some(Type::BigInt);
    let (ty, bits) = if is_wide { (Type::BigInt, 64) } else { (Type::Int, 32) };
    let kernel = Kernel::new::<(i64, i64), i64>(call.name, move |_, (number, places)| {
        wrap(operation(number, places as u32 & (bits - 1), bits), bits)
    });
    call.apply(&[ty.clone(), Type::Int], ty, kernel)
}

fn bit_get(call: &Call<'_>) -> Bound {
    let ty = integer_type(call)?;
    let positions = 0..ty.integer_bits().unwrap_or(64).into();
    let kernel = Kernel::fallible::<(i64, i64), i64>("bit_get", move |_, (number, position)| {
        if !positions.contains(&position) {
            return Err(fault!(
                "INVALID_PARAMETER_VALUE",
                "the integer has no bit at this position"
            ));
        }
        Ok((number >> position) & 1)
    });
    call.apply(&[ty, Type::Int], Type::TinyInt, kernel)
}
