//! Reading JSON as leniently as Spark does.
//!
//! The JSON crates cannot serve here: Spark takes single quotes, ignores whatever follows the first
//! value, and in most functions lets a string hold control characters.

use crate::value::{Fault, Scratch, recurse};

/// Jackson refuses a longer number.
const MOST_DIGITS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParseError {
    Malformed,
    TooDeep,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// Turns malformed JSON into `None`, and too deep JSON into a fault for the limit `nesting`.
pub(super) fn unless_malformed<T>(read: Parsed<T>, nesting: usize) -> Result<Option<T>, Fault> {
    match read {
        Err(ParseError::TooDeep) => Err(Fault::limit("nesting", nesting)),
        _ => Ok(read.ok()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leniency {
    /// The rules of `get_json_object`, in which strings may hold control characters.
    ControlCharacters,
    /// The rules of `from_json`, in which `NaN` and the infinities are numbers.
    NonFiniteNumbers,
}

/// A value, or just the bracket that opens it.
#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Null,
    Bool(bool),
    Integer(&'a str),
    Float(&'a str),
    Text(JsonString<'a>),
    Array,
    Object,
}

/// The raw text between a string's quotes. Its escapes are known to be valid.
#[derive(Clone, Copy)]
pub(super) struct JsonString<'a> {
    written: &'a str,
    has_escapes: bool,
}

pub(super) struct SparkJsonParser<'a> {
    text: &'a str,
    at: usize,
    leniency: Leniency,
    levels_left: usize,
}

impl<'a> SparkJsonParser<'a> {
    pub(super) fn new(text: &'a str, leniency: Leniency, nesting: usize) -> SparkJsonParser<'a> {
        SparkJsonParser { text, at: 0, leniency, levels_left: nesting }
    }

    pub(super) fn is_at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    /// The token that starts the outermost value.
    #[inline]
    pub(super) fn first(&mut self) -> Parsed<Token<'a>> {
        let token = self.token()?;
        let after = self.text.as_bytes().get(self.at);
        match token {
            Token::Integer(_) | Token::Float(_) if !after.is_none_or(is_space) => {
                Err(ParseError::Malformed)
            }
            _ => Ok(token),
        }
    }

    /// Reads an array after its [`Token::Array`]. `element` gets each element's first token, and
    /// must read the rest of that element.
    #[inline]
    pub(super) fn elements(
        &mut self,
        mut element: impl FnMut(&mut Self, Token<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        self.list(b']', |parser| {
            let token = parser.token()?;
            element(parser, token)
        })
    }

    /// Reads an object after its [`Token::Object`]. `member` gets each key and its value's first
    /// token, and must read the rest of that value.
    #[inline]
    pub(super) fn members(
        &mut self,
        mut member: impl FnMut(&mut Self, JsonString<'a>, Token<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        self.list(b'}', |parser| {
            let Token::Text(key) = parser.token()? else { return Err(ParseError::Malformed) };
            if !parser.eat(b':') {
                return Err(ParseError::Malformed);
            }
            let token = parser.token()?;
            member(parser, key, token)
        })
    }

    /// Reads the rest of the value that starts with `token`.
    #[inline]
    pub(super) fn skip(&mut self, token: Token<'a>) -> Parsed<()> {
        match token {
            Token::Array => self.elements(SparkJsonParser::skip),
            Token::Object => self.members(|parser, _, token| parser.skip(token)),
            _ => Ok(()),
        }
    }

    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or(ParseError::TooDeep)?;
        if !self.eat(close) {
            recurse(|| {
                item(self)?;
                while self.eat(b',') {
                    item(self)?;
                }
                if self.eat(close) { Ok(()) } else { Err(ParseError::Malformed) }
            })?;
        }
        self.levels_left += 1;
        Ok(())
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        while self.text.as_bytes().get(self.at).is_some_and(is_space) {
            self.at += 1;
        }
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn token(&mut self) -> Parsed<Token<'a>> {
        let token = match self.peek() {
            Some(quote @ (b'"' | b'\'')) => self.string(quote).map(Token::Text),
            Some(bracket @ (b'[' | b'{')) => {
                self.at += 1;
                Some(if bracket == b'[' { Token::Array } else { Token::Object })
            }
            Some(b'-' | b'0'..=b'9') => self.number().or_else(|| self.word()),
            _ => self.word(),
        };
        token.ok_or(ParseError::Malformed)
    }

    #[inline(always)]
    fn string(&mut self, quote: u8) -> Option<JsonString<'a>> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        let (mut end, mut has_escapes) = (start, false);
        loop {
            end += quote_or_backslash(&bytes[end..], quote)?;
            end += match bytes[end..] {
                [b'\\', b'"' | b'\'' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
                    6
                }
                [b'\\', ..] => return None,
                _ => break,
            };
            has_escapes = true;
        }
        self.at = end + 1;
        let written = &self.text[start..end];
        let is_valid = self.leniency == Leniency::ControlCharacters
            || written.bytes().all(|byte| byte >= b' ');
        is_valid.then_some(JsonString { written, has_escapes })
    }

    fn number(&mut self) -> Option<Token<'a>> {
        let rest = &self.text[self.at..];
        let bytes = rest.as_bytes();
        let after_digits = |from: usize| {
            let count = bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (count > 0).then_some(from + count)
        };
        let sign = usize::from(bytes[0] == b'-');
        let whole = after_digits(sign).filter(|&end| bytes[sign] != b'0' || end == sign + 1)?;
        let mut end =
            if bytes.get(whole) == Some(&b'.') { after_digits(whole + 1)? } else { whole };
        end = match bytes[end..] {
            [b'e' | b'E', b'+' | b'-', ..] => after_digits(end + 2)?,
            [b'e' | b'E', ..] => after_digits(end + 1)?,
            _ => end,
        };
        if end - sign > MOST_DIGITS {
            return None;
        }
        self.at += end;
        Some(if end == whole { Token::Integer(&rest[..end]) } else { Token::Float(&rest[..end]) })
    }

    fn word(&mut self) -> Option<Token<'a>> {
        let rest = &self.text[self.at..];
        let is_part = |char: char| char.is_alphanumeric() || matches!(char, '_' | '+' | '-');
        let word = &rest[..rest.find(|char| !is_part(char)).unwrap_or(rest.len())];
        self.at += word.len();
        match word {
            "null" => Some(Token::Null),
            "true" | "false" => Some(Token::Bool(word == "true")),
            _ if self.leniency == Leniency::NonFiniteNumbers && is_non_finite(word) => {
                Some(Token::Float(word))
            }
            _ => None,
        }
    }
}

#[inline]
fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

#[inline]
fn quote_or_backslash(bytes: &[u8], quote: u8) -> Option<usize> {
    /// The bytes that are scanned one by one, because most strings end before `memchr` would pay
    /// for its set-up.
    const SHORT: usize = 12;
    let (near, far) = bytes.split_at(bytes.len().min(SHORT));
    let found = near.iter().position(|&byte| byte == quote || byte == b'\\');
    found.or_else(|| memchr::memchr2(quote, b'\\', far).map(|at| SHORT + at))
}

/// Whether this is one of Spark's words for a double that is not finite.
pub(super) fn is_non_finite(word: &str) -> bool {
    matches!(word, "NaN" | "Infinity" | "+Infinity" | "-Infinity" | "+INF" | "-INF")
}

impl<'a> JsonString<'a> {
    /// The string as UTF-16 units, since an escape can stand for an unpaired surrogate.
    pub(super) fn units(self) -> impl Iterator<Item = u16> {
        let mut units = self.written.encode_utf16();
        std::iter::from_fn(move || {
            let unit = units.next()?;
            if unit != u16::from(b'\\') {
                return Some(unit);
            }
            Some(match units.next()? as u8 {
                b'b' => 0x08,
                b't' => 0x09,
                b'n' => 0x0A,
                b'f' => 0x0C,
                b'r' => 0x0D,
                b'u' => {
                    let digits = units
                        .by_ref()
                        .take(4)
                        .filter_map(|unit| char::from(unit as u8).to_digit(16));
                    digits.fold(0, |unit, digit| unit << 4 | digit as u16)
                }
                other => other.into(),
            })
        })
    }

    #[inline]
    pub(super) fn is(self, text: &str) -> bool {
        if self.has_escapes { self.units().eq(text.encode_utf16()) } else { self.written == text }
    }

    #[inline]
    pub(super) fn has_unpaired_surrogate(self) -> bool {
        self.has_escapes && char::decode_utf16(self.units()).any(|char| char.is_err())
    }

    /// The decoded text, with `?` for an unpaired surrogate.
    #[inline]
    pub(super) fn decode(self, scratch: &'a Scratch) -> &'a str {
        if !self.has_escapes {
            return self.written;
        }
        let mut text = scratch.string(self.written.len());
        text.extend(char::decode_utf16(self.units()).map(|char| char.unwrap_or('?')));
        text.into_bump_str()
    }
}
