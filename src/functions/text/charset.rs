//! Texts as bytes in a character set, and bytes that may not be UTF-8.

use super::text_or_binary;
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Kernel, Node};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "encode(text, charset)",
        aliases: &[],
        about: "The text's bytes in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
        example: ("hex(encode('é', 'ISO-8859-1'))", "E9"),
        bind: |call| {
            let kernel =
                Kernel::fallible::<(&str, &str), &[u8]>("encode", |scratch, (text, charset)| {
                    Charset::named(charset)?.encode(scratch, text).ok_or_else(malformed)
                });
            call.apply(&[Type::String, Type::String], Type::Binary, kernel)
        },
    },
    Function {
        signature: "decode(binary, charset[, ...])",
        aliases: &[],
        about: "The text that these bytes are in a character set. With more arguments, `decode(value, key, result, ...[, default])` is the result after the first key that equals the value, NULL included.",
        example: ("decode(X'E9', 'ISO-8859-1')", "é"),
        bind: |call| match call.len() {
            2 => Ok(decoded(call.arg_as(0, &Type::Binary)?, call.arg_as(1, &Type::String)?)),
            _ => look_up(call),
        },
    },
    Function {
        signature: "is_valid_utf8(text)",
        aliases: &[],
        about: "Whether a binary, or a text cast from one, is valid UTF-8.",
        example: ("is_valid_utf8(X'FF')", "false"),
        bind: |call| {
            let kernel =
                Kernel::new::<&[u8], bool>(call.name, |_, bytes| str::from_utf8(bytes).is_ok());
            Ok(kernel.call([original_bytes(call)?], Type::Boolean))
        },
    },
    Function {
        signature: "make_valid_utf8(text)",
        aliases: &[],
        about: "A binary as text, with U+FFFD for whatever is not valid UTF-8.",
        example: ("make_valid_utf8(X'61FF')", "a\u{FFFD}"),
        bind: |call| {
            Ok(Kernel::new::<&[u8], &str>(call.name, repair)
                .call([original_bytes(call)?], Type::String))
        },
    },
    Function {
        signature: "validate_utf8(text)",
        aliases: &[],
        about: "A binary as text; it fails unless that is valid UTF-8.",
        example: ("validate_utf8(X'61')", "a"),
        bind: |call| validate(call, false),
    },
    Function {
        signature: "try_validate_utf8(text)",
        aliases: &[],
        about: "A binary as text, or NULL unless that is valid UTF-8.",
        example: ("try_validate_utf8(X'FF') IS NULL", "true"),
        bind: |call| validate(call, true),
    },
];

#[derive(Clone, Copy)]
enum Charset {
    Ascii,
    Latin1,
    Utf8,
    /// UTF-16 that is written with a byte order mark, and read as big-endian if it has none.
    Utf16,
    Utf16Big,
    Utf16Little,
    Utf32,
}

impl Charset {
    fn named(name: &str) -> Result<Charset, Fault> {
        let charsets = [
            ("UTF-8", Charset::Utf8),
            ("US-ASCII", Charset::Ascii),
            ("ISO-8859-1", Charset::Latin1),
            ("UTF-16", Charset::Utf16),
            ("UTF-16BE", Charset::Utf16Big),
            ("UTF-16LE", Charset::Utf16Little),
            ("UTF-32", Charset::Utf32),
        ];
        let found = charsets.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, charset)| charset).ok_or_else(|| {
            fault!(
                "INVALID_PARAMETER_VALUE",
                "the character set must be US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32"
            )
        })
    }

    fn encode<'a>(self, scratch: &'a Scratch, text: &'a str) -> Option<&'a [u8]> {
        let units = text.encode_utf16();
        Some(match self {
            Charset::Utf8 => text.as_bytes(),
            Charset::Ascii => text.is_ascii().then_some(text.as_bytes())?,
            Charset::Latin1 if text.chars().any(|char| char > '\u{FF}') => return None,
            Charset::Latin1 => scratch.collect(text.chars().map(|char| char as u8)),
            Charset::Utf16 if text.is_empty() => &[],
            Charset::Utf16 => {
                scratch.collect([0xFEFF].into_iter().chain(units).flat_map(u16::to_be_bytes))
            }
            Charset::Utf16Big => scratch.collect(units.flat_map(u16::to_be_bytes)),
            Charset::Utf16Little => scratch.collect(units.flat_map(u16::to_le_bytes)),
            Charset::Utf32 => {
                scratch.collect(text.chars().map(u32::from).flat_map(u32::to_be_bytes))
            }
        })
    }

    fn decode<'a>(self, scratch: &'a Scratch, bytes: &'a [u8]) -> Option<&'a str> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            let (units, []) = bytes.as_chunks() else { return None };
            collect(scratch, char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok))
        };
        let utf32 = |bytes: &[u8], code: fn([u8; 4]) -> u32| {
            let (codes, []) = bytes.as_chunks() else { return None };
            collect(scratch, codes.iter().copied().map(code).map(char::from_u32))
        };
        match (self, bytes) {
            (Charset::Ascii, _) if !bytes.is_ascii() => None,
            (Charset::Ascii | Charset::Utf8, _) => str::from_utf8(bytes).ok(),
            (Charset::Latin1, _) => collect(scratch, bytes.iter().map(|&byte| Some(byte.into()))),
            (Charset::Utf16, [0xFF, 0xFE, rest @ ..]) | (Charset::Utf16Little, rest) => {
                utf16(rest, u16::from_le_bytes)
            }
            (Charset::Utf16, [0xFE, 0xFF, rest @ ..])
            | (Charset::Utf16 | Charset::Utf16Big, rest) => utf16(rest, u16::from_be_bytes),
            (Charset::Utf32, [0xFF, 0xFE, 0, 0, rest @ ..]) => utf32(rest, u32::from_le_bytes),
            (Charset::Utf32, [0, 0, 0xFE, 0xFF, rest @ ..] | rest) => {
                utf32(rest, u32::from_be_bytes)
            }
        }
    }
}

fn collect(scratch: &Scratch, chars: impl Iterator<Item = Option<char>>) -> Option<&str> {
    let mut text = scratch.string(chars.size_hint().0);
    for char in chars {
        text.push(char?);
    }
    Some(text.into_bump_str())
}

fn malformed() -> Fault {
    fault!("MALFORMED_CHARACTER_CODING", "the value is not valid in the character set")
}

pub(in crate::functions) fn decoded(bytes: Expr, charset: Expr) -> Expr {
    let kernel = Kernel::fallible::<(&[u8], &str), &str>("decode", |scratch, (bytes, charset)| {
        Charset::named(charset)?.decode(scratch, bytes).ok_or_else(malformed)
    });
    kernel.call([bytes, charset], Type::String)
}

fn look_up(call: &Call<'_>) -> Bound {
    let (value, rest) = (call.arg(0)?, call.args()?.split_off(1));
    let (pairs, default) = rest.as_chunks::<2>();
    let default = default.first().cloned().unwrap_or_else(|| Expr::null(Type::String));
    let results = pairs.iter().map(|[_, result]| result.clone()).chain([default]);
    let (mut results, ty) = call.unify_choices(results.collect())?;
    let default = results.pop().unwrap_or_else(|| Expr::null(ty));
    let arms = pairs.iter().zip(results).map(|([key, _], result)| {
        Ok((call.equal_or_both_null(value.clone(), key.clone())?, result))
    });
    Ok(Expr::case(arms.collect::<Result<Vec<_>, Diagnostic>>()?, default))
}

/// The first argument's bytes. A cast from binary to string repairs invalid UTF-8, so the cast's
/// operand is used instead.
fn original_bytes(call: &Call<'_>) -> Bound {
    let argument = text_or_binary(call, 0)?;
    match argument.node() {
        Node::Call(kernel, operands)
            if kernel.name() == "to_string" && *operands[0].ty() == Type::Binary =>
        {
            Ok(operands[0].clone())
        }
        _ => call.cast(argument, &Type::Binary),
    }
}

fn repair<'a>(scratch: &'a Scratch, bytes: &'a [u8]) -> &'a str {
    let mut text = scratch.string(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.extend([chunk.valid(), if chunk.invalid().is_empty() { "" } else { "\u{FFFD}" }]);
    }
    text.into_bump_str()
}

fn validate(call: &Call<'_>, lenient: bool) -> Bound {
    let kernel = Kernel::fallible::<&[u8], &str>(call.name, |_, bytes| {
        str::from_utf8(bytes)
            .map_err(|_| fault!("INVALID_UTF8_STRING", "the value is not valid UTF-8"))
    });
    Ok(kernel.null_on_fault(lenient).call([original_bytes(call)?], Type::String))
}
