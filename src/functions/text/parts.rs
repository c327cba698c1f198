//! Lengths, and the parts of a text that positions pick out.

use std::ops::Range;

use super::{after_chars, at_least_zero, before_chars, char_count, takes_binary, text_or_binary};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Hint, Kernel};
use crate::value::{Pace, Type};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "length(text)",
        aliases: &["len", "char_length", "character_length"],
        about: "The number of code points in a text, or of bytes in a binary.",
        example: ("length('Straße')", "6"),
        bind: length,
    },
    Function {
        signature: "octet_length(text)",
        aliases: &[],
        about: "The number of bytes in a binary, or in a text as UTF-8.",
        example: ("octet_length('Straße')", "7"),
        bind: |call| size(call, 1),
    },
    Function {
        signature: "bit_length(text)",
        aliases: &[],
        about: "The number of bits in a binary, or in a text as UTF-8.",
        example: ("bit_length('Spark')", "40"),
        bind: |call| size(call, 8),
    },
    Function {
        signature: "substring(text, start[, length])",
        aliases: &["substr"],
        about: "The part from position `start`, which counts from 1, or from the end if it is negative.",
        example: ("substring('Spark SQL', 7, 2)", "SQ"),
        bind: |call| {
            let length = call.arg_or(2, &Type::Int, i32::MAX)?;
            Ok(substring(text_or_binary(call, 0)?, call.arg_as(1, &Type::Int)?, length))
        },
    },
    Function {
        signature: "left(text, length)",
        aliases: &[],
        about: "The first characters of a text, or bytes of a binary.",
        example: ("left('Spark SQL', 3)", "Spa"),
        bind: |call| {
            let start = Expr::constant(1, Type::Int);
            Ok(substring(text_or_binary(call, 0)?, start, call.arg_as(1, &Type::Int)?))
        },
    },
    Function {
        signature: "right(text, length)",
        aliases: &[],
        about: "The last characters of a text.",
        example: ("right('Spark SQL', 3)", "SQL"),
        bind: |call| {
            let kernel = Kernel::new::<(&str, i64), &str>("right", |_, (text, length)| {
                &text[before_chars(text, at_least_zero(length))..]
            });
            call.apply(&[Type::String, Type::Int], Type::String, kernel.hint(Hint::Right))
        },
    },
    Function {
        signature: "overlay(text, part, start[, length])",
        aliases: &[],
        about: "The text with `part` in place of `length` characters, by default as many as it has. Also `OVERLAY(text PLACING part FROM start FOR length)`.",
        example: ("overlay('Spark SQL', '_', 6)", "Spark_SQL"),
        bind: overlay,
    },
];

fn length(call: &Call<'_>) -> Bound {
    if takes_binary(call, &[0]) {
        return size(call, 1);
    }
    let kernel = Kernel::new::<&str, i64>("length", |_, text| char_count(text) as i64);
    call.apply(&[Type::String], Type::Int, kernel.pace(Pace::Quick).hint(Hint::Length))
}

fn size(call: &Call<'_>, per_byte: i64) -> Bound {
    let kernel = match takes_binary(call, &[0]) {
        true => Kernel::new::<&[u8], i64>(call.name, move |_, bytes| bytes.len() as i64 * per_byte),
        false => Kernel::new::<&str, i64>(call.name, move |_, text| text.len() as i64 * per_byte),
    };
    Ok(kernel.pace(Pace::Constant).call([text_or_binary(call, 0)?], Type::Int))
}

fn overlay(call: &Call<'_>) -> Bound {
    let resumed = |start: i64, length: i64, of_part: usize| {
        start + if length < 0 { of_part as i64 } else { length }
    };
    let (text, part) = (text_or_binary(call, 0)?, text_or_binary(call, 1)?);
    let ty = text.ty().clone();
    let kernel = if *part.ty() != ty {
        return Err(call.bad_argument(1, &format!("of type {ty}")));
    } else if ty == Type::Binary {
        Kernel::new::<(&[u8], &[u8], i64, i64), &[u8]>(
            "overlay",
            move |scratch, (bytes, part, start, length)| {
                let tail = bytes_at(bytes, resumed(start, length, part.len()), i64::MAX);
                scratch.collect(
                    [bytes_at(bytes, 1, start - 1), part, tail].into_iter().flatten().copied(),
                )
            },
        )
    } else {
        Kernel::new::<(&str, &str, i64, i64), &str>(
            "overlay",
            move |scratch, (text, part, start, length)| {
                let tail = chars_at(text, resumed(start, length, char_count(part)), i64::MAX);
                let mut out = scratch.string(text.len() + part.len());
                out.extend([chars_at(text, 1, start - 1), part, tail]);
                out.into_bump_str()
            },
        )
    };
    Ok(kernel.call([text, part, call.arg_as(2, &Type::Int)?, call.arg_or(3, &Type::Int, -1)?], ty))
}

fn substring(subject: Expr, start: Expr, length: Expr) -> Expr {
    let ty = subject.ty().clone();
    let kernel = if ty == Type::Binary {
        Kernel::new::<(&[u8], i64, i64), &[u8]>("substring", |_, (bytes, start, length)| {
            bytes_at(bytes, start, length)
        })
    } else {
        Kernel::new::<(&str, i64, i64), &str>("substring", |_, (text, start, length)| {
            chars_at(text, start, length)
        })
    };
    kernel.pace(Pace::Quick).hint(Hint::Substring).call([subject, start, length], ty)
}

#[inline]
fn chars_at(text: &str, start: i64, length: i64) -> &str {
    let wanted = positions(start, length, || char_count(text));
    let rest = &text[after_chars(text, wanted.start)..];
    if wanted.len() >= rest.len() { rest } else { &rest[..after_chars(rest, wanted.len())] }
}

fn bytes_at(bytes: &[u8], start: i64, length: i64) -> &[u8] {
    let wanted = positions(start, length, || bytes.len());
    bytes.get(wanted.start..wanted.end.min(bytes.len())).unwrap_or_default()
}

/// SQL's start and length as positions from 0, which may lie beyond the `total`.
#[inline]
fn positions(start: i64, length: i64, total: impl FnOnce() -> usize) -> Range<usize> {
    let first = match start {
        1.. => start - 1,
        0 => 0,
        _ => start + total() as i64,
    };
    at_least_zero(first)..at_least_zero(first.saturating_add(length))
}
