//! Reading a pattern's characters, with `\Q...\E` and the comments of `(?x)` taken care of.

use super::anchor::is_line_end;
use super::tree::Case;
use crate::value::{Fault, fault};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Plain(char),
    /// Whether the character is between `\Q` and `\E`, and so is never syntax.
    Quoted(char),
}

impl Token {
    pub(super) fn char(self) -> char {
        let (Token::Plain(char) | Token::Quoted(char)) = self;
        char
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub(super) ignore_case: bool,
    pub(super) unicode_case: bool,
    pub(super) unicode_classes: bool,
    pub(super) multiline: bool,
    pub(super) dot_all: bool,
    pub(super) unix_lines: bool,
    pub(super) comments: bool,
}

impl Flags {
    /// Whether `letter` names a flag.
    pub(super) fn set(&mut self, letter: char, on: bool) -> bool {
        match letter {
            'i' => self.ignore_case = on,
            'u' => self.unicode_case = on,
            'U' => (self.unicode_classes, self.unicode_case) = (on, on),
            'm' => self.multiline = on,
            's' => self.dot_all = on,
            'd' => self.unix_lines = on,
            'x' => self.comments = on,
            // Canonical equivalence makes no difference to text in composed form.
            'c' => {}
            _ => return false,
        }
        true
    }

    pub(super) fn case(self) -> Case {
        match (self.ignore_case, self.unicode_case) {
            (false, _) => Case::Exact,
            (true, false) => Case::Ascii,
            (true, true) => Case::Unicode,
        }
    }
}

pub(super) struct RegexCursor {
    tokens: Vec<Token>,
    pub(super) at: usize,
    pub(super) flags: Flags,
}

impl RegexCursor {
    pub(super) fn new(pattern: &str) -> RegexCursor {
        let mut tokens = Vec::with_capacity(pattern.len());
        let mut chars = pattern.chars();
        while let Some(char) = chars.next() {
            match chars.as_str().strip_prefix('Q') {
                Some(rest) if char == '\\' => {
                    let (quoted, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
                    tokens.extend(quoted.chars().map(Token::Quoted));
                    chars = rest.chars();
                }
                _ => {
                    tokens.push(Token::Plain(char));
                    tokens.extend(if char == '\\' { chars.next().map(Token::Plain) } else { None });
                }
            }
        }
        RegexCursor { tokens, at: 0, flags: Flags::default() }
    }

    /// The token that is `ahead` of the next one, even if it is a space or starts a comment.
    pub(super) fn look(&self, ahead: usize) -> Option<Token> {
        self.tokens.get(self.at + ahead).copied()
    }

    /// Takes the next token, even if it is a space or starts a comment.
    pub(super) fn take_adjacent(&mut self) -> Option<Token> {
        self.look(0).inspect(|_| self.at += 1)
    }

    pub(super) fn peek(&mut self) -> Option<Token> {
        while self.flags.comments {
            match self.look(0) {
                Some(Token::Plain(' ' | '\t'..='\r')) => self.at += 1,
                Some(Token::Plain('#')) => {
                    let unix = self.flags.unix_lines;
                    while self.look(0).is_some_and(|token| !is_line_end(token.char(), unix)) {
                        self.at += 1;
                    }
                }
                _ => break,
            }
        }
        self.look(0)
    }

    pub(super) fn take(&mut self) -> Option<Token> {
        self.peek().inspect(|_| self.at += 1)
    }

    /// Takes the next character if it is not quoted and `read` makes something of it.
    pub(super) fn take_if<T>(&mut self, read: impl FnOnce(char) -> Option<T>) -> Option<T> {
        let Token::Plain(char) = self.peek()? else { return None };
        read(char).inspect(|_| self.at += 1)
    }

    pub(super) fn eat(&mut self, wanted: char) -> bool {
        self.take_if(|char| (char == wanted).then_some(())).is_some()
    }

    pub(super) fn expect(&mut self, wanted: char) -> Result<(), Fault> {
        if self.eat(wanted) { Ok(()) } else { Err(self.error(&format!("`{wanted}` is missing"))) }
    }

    pub(super) fn digit(&mut self, radix: u32) -> Option<u32> {
        self.take_if(|char| char.to_digit(radix))
    }

    /// Takes a run of digits. A number that is too large comes out as `u32::MAX`.
    pub(super) fn number(&mut self, radix: u32) -> Option<u32> {
        std::iter::from_fn(|| self.digit(radix))
            .reduce(|number, digit| number.saturating_mul(radix).saturating_add(digit))
    }

    pub(super) fn error(&self, cause: &str) -> Fault {
        fault!(
            "INVALID_PARAMETER_VALUE",
            "invalid regex near its character {}: {cause}",
            self.at.max(1)
        )
    }
}
