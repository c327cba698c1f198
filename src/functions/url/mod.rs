//! URLs, and the encoding of HTML forms.

mod uri;

use self::uri::Uri;
use super::prepared::Prepared;
use super::text::strict_text;
use super::text::transfer::{UPPER_HEX, hex_byte};
use super::{Call, Function};
use crate::coerce::Bound;
use crate::ir::Kernel;
use crate::pattern::Searcher;
use crate::value::{Fault, Scratch, Type, fault};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "parse_url(url, part[, key])",
        aliases: &[],
        about: "The PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, QUERY, FILE or REF of a URL, or the value of one key of its QUERY.",
        example: ("parse_url('https://example.com/a?x=1', 'QUERY', 'x')", "1"),
        bind: |call| parse_url(call, call.is_legacy()),
    },
    Function {
        signature: "try_parse_url(url, part[, key])",
        aliases: &[],
        about: "`parse_url`, or NULL for an invalid URL.",
        example: ("try_parse_url('not a url', 'HOST') IS NULL", "true"),
        bind: |call| parse_url(call, true),
    },
    Function {
        signature: "url_encode(text)",
        aliases: &[],
        about: "The text as `application/x-www-form-urlencoded`.",
        example: ("url_encode('a b&c')", "a+b%26c"),
        bind: |call| {
            call.apply(&[Type::String], Type::String, Kernel::new::<&str, &str>(call.name, encode))
        },
    },
    Function {
        signature: "url_decode(text)",
        aliases: &[],
        about: "The text that `application/x-www-form-urlencoded` stands for.",
        example: ("url_decode('a+b%26c')", "a b&c"),
        bind: |call| url_decode(call, false),
    },
    Function {
        signature: "try_url_decode(text)",
        aliases: &[],
        about: "`url_decode`, or NULL for a bad escape.",
        example: ("try_url_decode('100%') IS NULL", "true"),
        bind: |call| url_decode(call, true),
    },
];

fn parse_url(call: &Call<'_>, lenient: bool) -> Bound {
    let (url, part) = (strict_text(call, 0)?, strict_text(call, 1)?);
    if call.len() == 2 {
        let kernel =
            Kernel::fallible::<(&str, &str), Option<&str>>("parse_url", |_, (url, part)| {
                part_of(url, part)
            });
        return Ok(kernel.null_on_fault(lenient).call([url, part], Type::String));
    }
    // Spark pastes the key into a regex as it is.
    let (key, limits) = (strict_text(call, 2)?, call.settings.limits);
    let searcher = Prepared::regex(call, &key, move |key| {
        Searcher::new(&format!("(&|^){key}=([^&]*)"), &limits)
    })?;
    let kernel = Kernel::fallible::<(&str, &str, &str), Option<&str>>(
        "parse_url",
        move |scratch, (url, part, key)| {
            let query = match (part == "QUERY").then(|| part_of(url, part)) {
                Some(Ok(Some(query))) => query,
                Some(Err(fault)) if !lenient => return Err(fault),
                _ => return Ok(None),
            };
            searcher.with_regex(scratch, key, |searcher| {
                let mut matches = searcher.matches(scratch, query, 2);
                Ok(matches.advance()?.and_then(|_| matches.captured(2)))
            })
        },
    );
    Ok(kernel.call([url, part, key], Type::String))
}

fn part_of<'a>(url: &'a str, part: &str) -> Result<Option<&'a str>, Fault> {
    let uri = Uri::parse(url).ok_or_else(|| {
        fault!("INVALID_URL", "the URL is invalid; `try_parse_url` gives NULL instead")
    })?;
    Ok(match part {
        "PROTOCOL" => uri.scheme,
        "AUTHORITY" => uri.authority,
        "USERINFO" => uri.user_info,
        "HOST" => uri.host,
        "PATH" => uri.path,
        "QUERY" => uri.query,
        "FILE" => uri.file,
        "REF" => uri.fragment,
        _ => None,
    })
}

fn encode<'a>(scratch: &'a Scratch, text: &'a str) -> &'a str {
    let mut out = scratch.string(text.len());
    for byte in text.bytes() {
        match byte {
            b' ' => out.push('+'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'.' | b'-' | b'*' | b'_' => {
                out.push(byte.into())
            }
            _ => out.extend(
                [b'%', UPPER_HEX[usize::from(byte >> 4)], UPPER_HEX[usize::from(byte & 15)]]
                    .map(char::from),
            ),
        }
    }
    out.into_bump_str()
}

fn url_decode(call: &Call<'_>, lenient: bool) -> Bound {
    let kernel = Kernel::fallible::<&str, &[u8]>("url_decode", |scratch, text| {
        decode(scratch, text.as_bytes())
            .ok_or_else(|| fault!("CANNOT_DECODE_URL", "two hexadecimal digits must follow each %"))
    });
    let bytes = call.apply(&[Type::String], Type::Binary, kernel.null_on_fault(lenient))?;
    call.cast(bytes, &Type::String)
}

fn decode<'a>(scratch: &'a Scratch, mut rest: &[u8]) -> Option<&'a [u8]> {
    let mut out = scratch.vec(rest.len());
    while let Some(&byte) = rest.split_off_first() {
        out.push(match byte {
            b'+' => b' ',
            b'%' => hex_byte(rest.split_off(..2)?)?,
            _ => byte,
        });
    }
    Some(out.into_bump_slice())
}
