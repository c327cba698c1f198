//! Lengths, and the parts of a text that positions or delimiters pick out.

use std::ops::Range;

use super::{after_chars, at_least_zero, char_count, takes_binary, text_or_binary};
use crate::bind::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Kernel};
use crate::value::Type;

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "length(text)",
        aliases: &["len", "char_length", "character_length"],
        about: "The number of code points in a text, or of bytes in a binary.",
        example: ("length('Straße')", "6"),
        bind: length,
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
];

fn length(call: &Call<'_>) -> Bound {
    let kernel = match takes_binary(call, &[0]) {
        true => Kernel::new::<&[u8], i64>("length", |_, bytes| bytes.len() as i64),
        false => Kernel::new::<&str, i64>("length", |_, text| char_count(text) as i64),
    };
    Ok(kernel.call([text_or_binary(call, 0)?], Type::Int))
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
    kernel.call([subject, start, length], ty)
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
