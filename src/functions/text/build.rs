//! Joining, padding and repeating texts.

use super::{after_chars, at_least_zero, char_count, takes_binary};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Comparison, Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "concat_ws(separator[, text, ...])",
        aliases: &[],
        about: "The texts, and the elements of arrays, with a separator between them. NULLs are left out.",
        example: ("concat_ws('-', 'a', NULL, 'b')", "a-b"),
        bind: concat_ws,
    },
    Function {
        signature: "elt(number, text[, ...])",
        aliases: &[],
        about: "The text with this number, counting from 1.",
        example: ("elt(2, 'scala', 'java')", "java"),
        bind: elt,
    },
    Function {
        signature: "lpad(text, length[, padding])",
        aliases: &[],
        about: "The text filled on the left, by default with spaces, or cut, to this length.",
        example: ("lpad('7', 3, '0')", "007"),
        bind: |call| pad(call, Side::Left),
    },
    Function {
        signature: "rpad(text, length[, padding])",
        aliases: &[],
        about: "The text filled on the right, by default with spaces, or cut, to this length.",
        example: ("rpad('hi', 5, '?!')", "hi?!?"),
        bind: |call| pad(call, Side::Right),
    },
    Function {
        signature: "repeat(text, count)",
        aliases: &[],
        about: "The text, so many times over.",
        example: ("repeat('ab', 2)", "abab"),
        bind: |call| repeat(call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::Int)?),
    },
    Function {
        signature: "space(count)",
        aliases: &[],
        about: "So many spaces.",
        example: ("length(space(2))", "2"),
        bind: |call| repeat(Expr::constant(" ", Type::String), call.arg_as(0, &Type::Int)?),
    },
    Function {
        signature: "quote(text)",
        aliases: &[],
        about: "The text in single quotes, with a backslash before each one inside it.",
        example: (r#"quote("Don't")"#, r"'Don\'t'"),
        bind: |call| {
            call.apply(&[Type::String], Type::String, Kernel::new::<&str, &str>("quote", quote))
        },
    },
];

fn concat_ws(call: &Call<'_>) -> Bound {
    let mut arguments = vec![call.arg_as(0, &Type::String)?];
    for index in 1..call.len() {
        arguments.extend(text_or_texts(call, index)?);
    }
    let kernel = Kernel::variadic::<Option<&str>>("concat_ws", |scratch, arguments| {
        let [Value::Text(separator), rest @ ..] = arguments else { return Ok(None) };
        let items = rest.iter().flat_map(|value| match value {
            Value::Array(items) => items,
            _ => std::slice::from_ref(value),
        });
        let mut texts =
            items.filter_map(|item| if let Value::Text(text) = item { Some(*text) } else { None });
        let size = texts
            .clone()
            .fold(0, |size: usize, text| size.saturating_add(text.len() + separator.len()));
        scratch.reserve::<u8>(size)?;
        let mut out = scratch.string(size);
        out.extend(texts.next());
        texts.for_each(|text| out.extend([separator, text]));
        Ok(Some(out.into_bump_str()))
    });
    // Spark evaluates the other arguments even where the separator is NULL.
    Ok(kernel.accepting_nulls(0).failing_only_on_limits().call(arguments, Type::String))
}

/// An argument that is a text or an array of texts. An untyped value may be either, so it becomes
/// two arguments, one of which is NULL.
fn text_or_texts(call: &Call<'_>, index: usize) -> Result<Vec<Expr>, Diagnostic> {
    let texts = Type::array(Type::String);
    Ok(match call.arg(index)?.ty() {
        Type::Array(_) => vec![call.arg_as(index, &texts)?],
        Type::Any => {
            let is_array =
                Kernel::new::<Value, bool>("is_array", |_, value| matches!(value, Value::Array(_)));
            let is_array = is_array.call([call.arg(index)?], Type::Boolean);
            vec![
                Expr::case([(is_array.clone(), call.arg_as(index, &texts)?)], Expr::null(texts)),
                Expr::case(
                    [(is_array, Expr::null(Type::String))],
                    call.arg_as(index, &Type::String)?,
                ),
            ]
        }
        _ => vec![call.arg_as(index, &Type::String)?],
    })
}

fn elt(call: &Call<'_>) -> Bound {
    let choices: Vec<usize> = (1..call.len()).collect();
    let ty = if takes_binary(call, &choices) { Type::Binary } else { Type::String };
    let number = call.arg_as(0, &Type::Int)?;
    let arms = choices.into_iter().map(|index| {
        let chosen =
            number.clone().compare(Comparison::Equal, Expr::constant(index as i64, Type::Int));
        Ok((chosen, call.arg_as(index, &ty)?))
    });
    let arms = arms.collect::<Result<Vec<_>, Diagnostic>>()?;
    let missing = Kernel::fallible::<i64, Value>("elt", |_, _| {
        Err(fault!("INVALID_ARRAY_INDEX", "`elt` has no argument with this number"))
    });
    Ok(Expr::case(arms, missing.null_on_fault(call.is_legacy()).call([number], ty)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

fn pad(call: &Call<'_>, side: Side) -> Bound {
    let (ty, filler, kernel) = if takes_binary(call, &[0, 2]) {
        let kernel = Kernel::fallible::<(&[u8], i64, &[u8]), &[u8]>(
            call.name,
            move |scratch, (bytes, length, padding)| {
                pad_bytes(scratch, side, bytes, at_least_zero(length), padding)
            },
        );
        (Type::Binary, Value::Binary(&[0]), kernel)
    } else {
        // Constant padding is repeated in advance, so that most texts are padded with a single
        // copy.
        let constant = call.arg_or(2, &Type::String, " ")?;
        let repeated =
            constant.text().filter(|it| it.is_ascii()).map(|it| it.repeat(64 / it.len().max(1)));
        let kernel = Kernel::fallible::<(&str, i64, &str), &str>(
            call.name,
            move |scratch, (text, length, padding)| {
                pad_text(scratch, side, text, at_least_zero(length), (padding, repeated.as_deref()))
            },
        );
        (Type::String, Value::Text(" "), kernel)
    };
    let arguments =
        [call.arg_as(0, &ty)?, call.arg_as(1, &Type::Int)?, call.arg_or(2, &ty, filler)?];
    Ok(kernel.failing_only_on_limits().call(arguments, ty))
}

#[inline]
fn pad_text<'a>(
    scratch: &'a Scratch,
    side: Side,
    text: &'a str,
    length: usize,
    (padding, repeated): (&str, Option<&str>),
) -> Result<&'a str, Fault> {
    let missing = length.saturating_sub(char_count(text));
    if missing == 0 || padding.is_empty() {
        return Ok(&text[..after_chars(text, length)]);
    }
    let (copies, part) = match repeated.and_then(|repeated| repeated.get(..missing)) {
        Some(part) => (0, part),
        None => {
            let width = char_count(padding);
            (missing / width, &padding[..after_chars(padding, missing % width)])
        }
    };
    let size = copies.saturating_mul(padding.len()).saturating_add(part.len() + text.len());
    scratch.reserve::<u8>(size)?;
    let mut out = scratch.string(size);
    if side == Side::Right {
        out.push_str(text);
    }
    (0..copies).for_each(|_| out.push_str(padding));
    out.push_str(part);
    if side == Side::Left {
        out.push_str(text);
    }
    Ok(out.into_bump_str())
}

fn pad_bytes<'a>(
    scratch: &'a Scratch,
    side: Side,
    bytes: &'a [u8],
    length: usize,
    padding: &[u8],
) -> Result<&'a [u8], Fault> {
    if length <= bytes.len() || padding.is_empty() {
        return Ok(&bytes[..length.min(bytes.len())]);
    }
    scratch.reserve::<u8>(length)?;
    let (before, after): (&[u8], &[u8]) =
        if side == Side::Left { (&[], bytes) } else { (bytes, &[]) };
    let filling = padding.iter().cycle().take(length - bytes.len());
    Ok(scratch.collect(before.iter().chain(filling).chain(after).copied()))
}

fn repeat(text: Expr, count: Expr) -> Bound {
    let kernel = Kernel::fallible::<(&str, i64), &str>("repeat", |scratch, (text, count)| {
        let count = if text.is_empty() { 0 } else { at_least_zero(count) };
        let size = text.len().saturating_mul(count);
        scratch.reserve::<u8>(size)?;
        let mut out = scratch.string(size);
        out.extend(std::iter::repeat_n(text, count));
        Ok(out.into_bump_str())
    });
    Ok(kernel.failing_only_on_limits().call([text, count], Type::String))
}

fn quote<'a>(scratch: &'a Scratch, text: &'a str) -> &'a str {
    let mut out = scratch.string(text.len() + 2);
    for (at, part) in text.split('\'').enumerate() {
        out.extend([if at == 0 { "'" } else { r"\'" }, part]);
    }
    out.push('\'');
    out.into_bump_str()
}
