//! Binaries written in hexadecimal, base 32 and base 64, and read as leniently as Spark reads them.

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};

use super::{constant_text, text_or_binary};
use crate::coerce::Bound;
use crate::functions::{Call, Function};
use crate::ir::{Expr, Kernel};
use crate::value::{Scratch, Type, fault};

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "hex(value)",
        aliases: &[],
        about: "A number, or the bytes of a text or binary, in hexadecimal.",
        example: ("hex('Spark')", "537061726B"),
        bind: |call| match call.arg(0)?.ty().is_numeric() {
            true => super::radix::unsigned(call, 16),
            false => Ok(as_hex(call.cast(text_or_binary(call, 0)?, &Type::Binary)?)),
        },
    },
    Function {
        signature: "unhex(text)",
        aliases: &[],
        about: "The binary that hexadecimal digits stand for, or NULL.",
        example: ("unhex('537061726B')", "Spark"),
        bind: |call| {
            call.apply(
                &[Type::String],
                Type::Binary,
                Kernel::new::<&str, Option<&[u8]>>("unhex", from_hex),
            )
        },
    },
    Function {
        signature: "base64(binary)",
        aliases: &[],
        about: "A binary in base 64, in lines of 76 characters.",
        example: ("base64('Spark')", "U3Bhcms="),
        bind: |call| Ok(as_base64(call.arg_as(0, &Type::Binary)?)),
    },
    Function {
        signature: "unbase64(text)",
        aliases: &[],
        about: "The binary that base 64 stands for. Other characters are ignored.",
        example: ("unbase64('U3Bhcms=')", "Spark"),
        bind: |call| {
            let kernel = Kernel::fallible::<&str, &[u8]>("unbase64", |scratch, text| {
                from_base64(scratch, text).ok_or_else(|| {
                    fault!(
                        "CONVERSION_INVALID_INPUT",
                        "the base 64 text is cut short, or its padding is wrong"
                    )
                })
            });
            call.apply(&[Type::String], Type::Binary, kernel)
        },
    },
    Function {
        signature: "to_base32(binary)",
        aliases: &[],
        about: "A binary in base 32.",
        example: ("to_base32('foo')", "MZXW6==="),
        bind: |call| {
            call.apply(
                &[Type::Binary],
                Type::String,
                Kernel::new::<&[u8], &str>(call.name, to_base32),
            )
        },
    },
    Function {
        signature: "from_base32(text)",
        aliases: &[],
        about: "The binary that base 32 stands for. Other characters are ignored.",
        example: ("from_base32('MZXW6===')", "foo"),
        bind: |call| {
            call.apply(
                &[Type::String],
                Type::Binary,
                Kernel::new::<&str, &[u8]>(call.name, from_base32),
            )
        },
    },
    Function {
        signature: "to_binary(text[, format])",
        aliases: &[],
        about: "The binary that a text stands for in `hex` (the default), `base64` or `utf-8`.",
        example: ("to_binary('U3Bhcms=', 'base64')", "Spark"),
        bind: |call| to_binary(call, false),
    },
    Function {
        signature: "try_to_binary(text[, format])",
        aliases: &[],
        about: "`to_binary`, or NULL where that fails.",
        example: ("try_to_binary('no') IS NULL", "true"),
        bind: |call| to_binary(call, true).map(Expr::null_on_any_fault),
    },
];

pub(in crate::functions) const UPPER_HEX: &[u8; 16] = b"0123456789ABCDEF";
const BASE32: &[u8; 32] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/// Text from bytes that are known to be ASCII.
fn ascii(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

#[inline]
pub(in crate::functions) fn to_hex<'a>(
    scratch: &'a Scratch,
    bytes: &[u8],
    digits: &[u8; 16],
) -> &'a str {
    let pairs =
        bytes.iter().map(|byte| [byte >> 4, byte & 15].map(|digit| digits[usize::from(digit)]));
    ascii(scratch.arena().alloc_slice_fill_iter(pairs).as_flattened())
}

pub(in crate::functions) fn as_hex(bytes: Expr) -> Expr {
    Kernel::new::<&[u8], &str>("hex", |scratch, bytes| to_hex(scratch, bytes, UPPER_HEX))
        .call([bytes], Type::String)
}

/// The byte that one or two hexadecimal digits stand for.
pub(in crate::functions) fn hex_byte(digits: &[u8]) -> Option<u8> {
    digits
        .iter()
        .try_fold(0, |byte, &digit| Some(byte << 4 | char::from(digit).to_digit(16)? as u8))
}

fn from_hex<'a>(scratch: &'a Scratch, text: &'a str) -> Option<&'a [u8]> {
    let mut bytes = scratch.vec(text.len().div_ceil(2));
    for digits in text.as_bytes().rchunks(2).rev() {
        bytes.push(hex_byte(digits)?);
    }
    Some(bytes.into_bump_slice())
}

/// Encodes bytes as base 64, without line breaks.
pub(in crate::functions) fn to_base64<'a>(scratch: &'a Scratch, bytes: &[u8]) -> &'a str {
    let out = scratch.arena().alloc_slice_fill_copy(bytes.len().div_ceil(3) * 4, 0);
    general_purpose::STANDARD.encode_slice(bytes, out).map_or("", |_| ascii(out))
}

pub(in crate::functions) fn as_base64(bytes: Expr) -> Expr {
    const LINE_BYTES: usize = 76 / 4 * 3;
    let kernel = Kernel::new::<&[u8], &str>("base64", |scratch, bytes| {
        if bytes.len() <= LINE_BYTES {
            return to_base64(scratch, bytes);
        }
        let mut out = scratch.string(bytes.len().div_ceil(LINE_BYTES) * 78);
        for (at, line) in bytes.chunks(LINE_BYTES).enumerate() {
            out.extend([if at == 0 { "" } else { "\r\n" }, to_base64(scratch, line)]);
        }
        out.into_bump_str()
    });
    kernel.call([bytes], Type::String)
}

fn is_base64_digit(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// Decodes base 64 as Java's MIME decoder does: padding may be missing but not wrong, and no digit
/// may follow it.
fn from_base64<'a>(scratch: &'a Scratch, text: &str) -> Option<&'a [u8]> {
    const UNPADDED: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        general_purpose::NO_PAD.with_decode_allow_trailing_bits(true),
    );
    let (body, tail) = text.split_at(text.find('=').unwrap_or(text.len()));
    let digits = scratch.collect(body.bytes().filter(is_base64_digit));
    let padding = ["", "", "==", "="][digits.len() % 4];
    let is_padded = !padding.is_empty() && tail.starts_with(padding);
    if !tail.is_empty() && (!is_padded || tail.as_bytes().iter().any(is_base64_digit)) {
        return None;
    }
    let out = scratch.arena().alloc_slice_fill_copy(digits.len() * 3 / 4, 0);
    UNPADDED.decode_slice(digits, out).ok().map(|_| &*out)
}

/// Decodes base 64 that has only white space besides its digits, and no more padding than it needs.
pub(in crate::functions) fn from_strict_base64<'a>(
    scratch: &'a Scratch,
    text: &str,
) -> Option<&'a [u8]> {
    let digits = text.bytes().filter(is_base64_digit).count();
    let mut others = text.chars().filter(|&char| {
        !(char.is_whitespace() || u8::try_from(char).is_ok_and(|byte| is_base64_digit(&byte)))
    });
    let padding = others.try_fold(0, |count, char| (char == '=').then_some(count + 1))?;
    (padding == 0 || padding + digits % 4 == 4).then(|| from_base64(scratch, text))?
}

fn to_base32<'a>(scratch: &'a Scratch, bytes: &'a [u8]) -> &'a str {
    let blocks = bytes.chunks(5).map(|chunk| {
        let bits = chunk.iter().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte))
            << (8 * (5 - chunk.len()));
        let digit = |at: usize| BASE32[(bits >> (35 - 5 * at)) as usize & 31];
        std::array::from_fn::<_, 8, _>(|at| if 5 * at < 8 * chunk.len() { digit(at) } else { b'=' })
    });
    ascii(scratch.arena().alloc_slice_fill_iter(blocks).as_flattened())
}

fn from_base32<'a>(scratch: &'a Scratch, text: &'a str) -> &'a [u8] {
    let letters =
        text.bytes().take_while(|&byte| byte != b'=').map(|byte| byte.to_ascii_uppercase());
    let mut bytes = scratch.vec(text.len());
    let (mut bits, mut count) = (0usize, 0);
    for digit in letters.filter_map(|letter| BASE32.iter().position(|&known| known == letter)) {
        (bits, count) = (bits << 5 | digit, count + 5);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    // Spark makes a byte even of one digit that stands alone in the last block.
    bytes.extend((count == 5).then_some((bits >> 2) as u8));
    bytes.into_bump_slice()
}

fn to_binary(call: &Call<'_>, lenient: bool) -> Bound {
    let text = call.arg_as(0, &Type::String)?;
    let format = if call.len() == 2 { constant_text(call, 1)? } else { Some("hex".into()) };
    let decode: for<'a> fn(&'a Scratch, &'a str) -> Option<&'a [u8]> =
        match format.map(|format| format.to_lowercase()).as_deref() {
            Some("hex") => from_hex,
            Some("base64") => |scratch, text| from_strict_base64(scratch, text),
            Some("utf-8" | "utf8") => return call.cast(text, &Type::Binary),
            Some(_) if !lenient => return Err(call.bad_argument(1, "'hex', 'base64' or 'utf-8'")),
            _ => return Ok(Expr::null(Type::Binary)),
        };
    let kernel = Kernel::fallible::<&str, &[u8]>("to_binary", move |scratch, text| {
        decode(scratch, text).ok_or_else(|| {
            fault!(
                "CONVERSION_INVALID_INPUT",
                "the text is not valid in the format given to `to_binary`"
            )
        })
    });
    Ok(kernel.null_on_fault(lenient).call([text], Type::Binary))
}
