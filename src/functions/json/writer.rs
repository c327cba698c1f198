//! Writing JSON as Spark does.

use std::fmt::{self, Write};

use bumpalo::collections::String as BumpString;

use super::parser::{Parsed, SparkJsonParser, Token};
use crate::value::number::write_double;

/// Writes a string, given as UTF-16. Spark escapes characters beyond U+FFFF only in some places.
pub(super) fn write_string(
    out: &mut impl Write,
    units: impl Iterator<Item = u16>,
    escape_pairs: bool,
) -> fmt::Result {
    out.write_char('"')?;
    for char in char::decode_utf16(units) {
        match char {
            Ok(char @ ('"' | '\\')) => write!(out, "\\{char}"),
            Ok('\x08') => out.write_str(r"\b"),
            Ok('\t') => out.write_str(r"\t"),
            Ok('\n') => out.write_str(r"\n"),
            Ok('\x0C') => out.write_str(r"\f"),
            Ok('\r') => out.write_str(r"\r"),
            Ok(char) if char < ' ' || escape_pairs && char.len_utf16() == 2 => char
                .encode_utf16(&mut [0; 2])
                .iter()
                .try_for_each(|unit| write!(out, r"\u{unit:04X}")),
            Ok(char) => out.write_char(char),
            Err(half) => write!(out, r"\u{:04X}", half.unpaired_surrogate()),
        }?;
    }
    out.write_char('"')
}

/// Builds compact JSON out of parts of another JSON text.
pub(super) struct Copier<'a> {
    pub(super) out: BumpString<'a>,
    pub(super) escape_pairs: bool,
}

impl<'a> Copier<'a> {
    /// Starts a value or a key, after a comma if it needs one.
    pub(super) fn start(&mut self, text: &str) {
        if !matches!(self.out.as_bytes().last(), None | Some(b'[' | b'{' | b':')) {
            self.out.push(',');
        }
        self.out.push_str(text);
    }

    /// Copies the value that starts with `token`.
    pub(super) fn copy(
        &mut self,
        parser: &mut SparkJsonParser<'a>,
        token: Token<'a>,
    ) -> Parsed<()> {
        self.start("");
        // Writing to a string cannot fail.
        let _ = match token {
            Token::Null => self.out.write_str("null"),
            Token::Bool(value) => write!(self.out, "{value}"),
            Token::Integer(digits) => self.out.write_str(if digits == "-0" { "0" } else { digits }),
            Token::Float(digits) => {
                let number = digits.parse().unwrap_or(f64::NAN);
                let quote = if number.is_finite() { "" } else { "\"" };
                self.out.push_str(quote);
                write_double(&mut self.out, number).and_then(|()| self.out.write_str(quote))
            }
            Token::Text(text) => write_string(&mut self.out, text.units(), self.escape_pairs),
            Token::Array => {
                self.out.push('[');
                parser.elements(|parser, token| self.copy(parser, token))?;
                self.out.write_char(']')
            }
            Token::Object => {
                self.out.push('{');
                parser.members(|parser, key, token| {
                    self.copy(parser, Token::Text(key))?;
                    self.out.push(':');
                    self.copy(parser, token)
                })?;
                self.out.write_char('}')
            }
        };
        Ok(())
    }
}
