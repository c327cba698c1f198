//! Integers in other bases than ten.

use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::Kernel;
use crate::value::{Fault, Scratch, Type, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "bin(number)",
        aliases: &[],
        about: "A number's 64 bits, without leading zeros.",
        example: ("bin(13)", "1101"),
        bind: |call| unsigned(call, 2),
    },
    Function {
        signature: "conv(digits, from_base, to_base)",
        aliases: &[],
        about: "A 64-bit number, from one base in another, each from 2 to 36. It is unsigned unless `to_base` is negative.",
        example: ("conv('ff', 16, 10)", "255"),
        bind: |call| {
            let saturates = call.is_legacy();
            let kernel = Kernel::fallible::<(&str, i64, i64), Option<&str>>(
                "conv",
                move |scratch, (digits, from, to)| {
                    convert(scratch, digits.trim_matches(' '), from, to, saturates)
                },
            );
            call.apply(&[Type::String, Type::Int, Type::Int], Type::String, kernel)
        },
    },
];

/// The first argument's 64 bits, in a base.
pub(super) fn unsigned(call: &Call<'_>, base: u64) -> Bound {
    let kernel = Kernel::new::<i64, &str>(call.name, move |scratch, number| {
        write(scratch, false, number as u64, base)
    });
    call.apply(&[Type::BigInt], Type::String, kernel)
}

fn write(scratch: &Scratch, negative: bool, mut number: u64, base: u64) -> &str {
    let mut buffer = [b'-'; 65];
    let mut start = buffer.len();
    while number > 0 || start == buffer.len() {
        start -= 1;
        buffer[start] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[(number % base) as usize];
        number /= base;
    }
    scratch.text(str::from_utf8(&buffer[start - usize::from(negative)..]).unwrap_or_default())
}

fn convert<'a>(
    scratch: &'a Scratch,
    text: &str,
    from: i64,
    to: i64,
    saturates: bool,
) -> Result<Option<&'a str>, Fault> {
    if text.is_empty() || !(2..=36).contains(&from) || !(2..=36).contains(&to.unsigned_abs()) {
        return Ok(None);
    }
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let mut digits = digits.chars().map_while(|char| char.to_digit(from as u32));
    let number = digits
        .try_fold(0u64, |number, digit| number.checked_mul(from as u64)?.checked_add(digit.into()));
    let number = number
        .or(saturates.then_some(u64::MAX))
        .ok_or_else(|| fault!("ARITHMETIC_OVERFLOW", "the number does not fit 64 bits"))?;
    let signed = number as i64;
    let (negative, number) = match (to < 0, negative) {
        (true, _) => (negative || signed < 0, signed.unsigned_abs()),
        (false, true) if signed < 0 => (false, u64::MAX),
        (false, true) => (false, number.wrapping_neg()),
        (false, false) => (false, number),
    };
    Ok(Some(write(scratch, negative, number, to.unsigned_abs())))
}
