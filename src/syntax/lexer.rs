//! Splits SQL text into lexemes, and looks ahead among them. No word is a keyword yet.

use std::borrow::Cow;

use logos::{Lexer, Logos};

use super::{Diagnostic, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lexeme {
    #[regex(r"[ \t\n\x0B\x0C\r]+")]
    #[regex(r"[\u{A0}\u{1680}\u{2000}-\u{200A}\u{2028}\u{202F}\u{205F}\u{3000}]")]
    #[token("--", line_comment)]
    #[token("/*", block_comment)]
    Blank,

    /// A name or keyword. A name may start with a digit, as `1st` does.
    #[regex(r"[A-Za-z0-9_]+", priority = 1)]
    Word,

    #[token("`", |lexer| quoted(lexer, b'`', false))]
    QuotedName,

    #[regex(r"[0-9]+[YySsLl]", priority = 3)]
    #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([Ee][+-]?[0-9]+)?([FfDd]|[Bb][Dd])?", priority = 4)]
    Number,

    /// A number that runs into letters: a slip, or the `.1st` of `a.1st`.
    #[regex(r"([0-9]+\.[A-Za-z_]|[0-9]*\.[0-9])[A-Za-z0-9_]*", priority = 2)]
    Malformed,

    #[token("'", |lexer| quoted(lexer, b'\'', true))]
    #[token("\"", |lexer| quoted(lexer, b'"', true))]
    #[regex("[Rr]'", |lexer| skip_past(lexer, '\''))]
    #[regex("[Rr]\"", |lexer| skip_past(lexer, '"'))]
    String,

    #[token("${", |lexer| skip_past(lexer, '}'))]
    Parameter,

    #[regex(r"[()\[\],;.:+\-*/%~&^|=<>!]|::|->|=>|\|\||==|<=>|<>|!=|<=|>=|!<|!>|<<|>>|>>>")]
    Symbol,

    /// The end of the text.
    End,
}

fn line_comment(lexer: &mut Lexer<'_, Lexeme>) {
    let rest = lexer.remainder().as_bytes();
    let continues = |at: usize| rest[at] == b'\n' && rest[..at].ends_with(b"\\");
    let end = memchr::memchr2_iter(b'\n', b'\r', rest).find(|&at| !continues(at));
    lexer.bump(end.unwrap_or(rest.len()));
}

/// Skips a block comment, which may nest. `/*+` opens a hint, which is no comment.
fn block_comment(lexer: &mut Lexer<'_, Lexeme>) -> bool {
    let rest = lexer.remainder().as_bytes();
    let (mut at, mut depth) = (0, 1);
    while depth > 0 {
        match &rest[at..] {
            [] => return false,
            [b'+', ..] if at == 0 => return false,
            [b'/', b'*', b'+', ..] => at += 1,
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    lexer.bump(at);
    true
}

/// Finds the closing quote of a string or a name. A doubled quote is part of the text.
fn quoted(lexer: &mut Lexer<'_, Lexeme>, quote: u8, has_escapes: bool) -> bool {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    while let Some(&byte) = rest.get(at) {
        at += 1;
        if (byte == b'\\' && has_escapes) || (byte == quote && rest.get(at) == Some(&quote)) {
            at += 1;
        } else if byte == quote {
            lexer.bump(at);
            return true;
        }
    }
    false
}

fn skip_past(lexer: &mut Lexer<'_, Lexeme>, end: char) -> bool {
    lexer.remainder().find(end).map(|at| lexer.bump(at + 1)).is_some()
}

/// The error for the start of `rest`, which is no lexeme.
fn stray(rest: &str, start: usize) -> Diagnostic {
    let first = rest.chars().next().unwrap_or_default();
    let unexpected = || Diagnostic::new(format!("unexpected character `{}`", first.escape_debug()));
    let error = match first {
        '\'' | '"' | 'r' | 'R' => Diagnostic::new("this string is never closed"),
        '`' => Diagnostic::new("this name is never closed"),
        '/' if rest.starts_with("/*+") => Diagnostic::new("a condition cannot hold a hint"),
        '/' => Diagnostic::new("this comment is never closed"),
        '$' | '?' => unexpected().help("a parameter is written `${NAME}`"),
        '‘' | '’' | '“' | '”' => {
            unexpected().help("write strings in straight quotes: 'text'")
        }
        _ if first.is_alphanumeric() => {
            unexpected().help("put backticks around a name that is not plain ASCII")
        }
        _ => unexpected(),
    };
    error.at(Span::from(start..start + first.len_utf8()))
}

/// A lexeme with its text.
#[derive(Clone, Copy)]
pub(super) struct SpeltLexeme<'s> {
    pub(super) lexeme: Lexeme,
    pub(super) text: &'s str,
    pub(super) span: Span,
}

impl<'s> SpeltLexeme<'s> {
    /// Whether this is the symbol, or the word in any letter case.
    pub(super) fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub(super) fn is_any(self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// The name that this lexeme spells, without its backticks.
    pub(super) fn name(self) -> Option<Cow<'s, str>> {
        match self.lexeme {
            Lexeme::Word => Some(self.text.into()),
            Lexeme::QuotedName => Some(self.text[1..self.text.len() - 1].replace("``", "`").into()),
            _ => None,
        }
    }

    /// The error for finding this lexeme where `what` should stand.
    pub(super) fn expected(self, what: &str) -> Diagnostic {
        Diagnostic::expected(what, self.text).at(self.span)
    }
}

/// A text's lexemes, without blanks, comments and closing semicolons, and a position among them.
pub(super) struct Lexemes<'s> {
    text: &'s str,
    lexemes: Vec<(Lexeme, Span)>,
    next: usize,
    /// Where the last lexeme taken ends.
    end: u32,
}

impl<'s> Lexemes<'s> {
    pub(super) fn new(text: &'s str) -> Result<Lexemes<'s>, Diagnostic> {
        let mut lexemes = Vec::new();
        for (lexeme, range) in Lexeme::lexer(text).spanned() {
            match lexeme {
                Ok(Lexeme::Blank) => {}
                Ok(lexeme) => lexemes.push((lexeme, range.into())),
                Err(()) => return Err(stray(&text[range.start..], range.start)),
            }
        }
        while lexemes.pop_if(|(_, span): &mut (_, Span)| &text[span.range()] == ";").is_some() {}
        Ok(Lexemes { text, lexemes, next: 0, end: 0 })
    }

    /// The lexeme that is `ahead` places after the next one.
    pub(super) fn peek(&self, ahead: usize) -> SpeltLexeme<'s> {
        let (lexeme, span) = self.lexemes.get(self.next + ahead).copied().unwrap_or_else(|| {
            let end = self.lexemes.last().map_or(0, |(_, span)| span.end);
            (Lexeme::End, Span { start: end, end })
        });
        SpeltLexeme { lexeme, text: &self.text[span.range()], span }
    }

    pub(super) fn take(&mut self) -> SpeltLexeme<'s> {
        let piece = self.peek(0);
        (self.next, self.end) = (self.next + 1, piece.span.end);
        piece
    }

    /// Takes the next lexeme if it is this word or symbol.
    pub(super) fn accept(&mut self, text: &str) -> bool {
        self.peek(0).is(text).then(|| self.take()).is_some()
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.accept(text) { Ok(()) } else { Err(self.peek(0).expected(&format!("`{text}`"))) }
    }

    /// Takes the first character of the next lexeme, such as one `>` of `>>`, and leaves the rest
    /// as a lexeme of the kind `rest`.
    pub(super) fn take_first_character(&mut self, rest: Lexeme) {
        if self.peek(0).text.len() <= 1 {
            self.take();
            return;
        }
        let (lexeme, span) = &mut self.lexemes[self.next];
        span.start += 1;
        (*lexeme, self.end) = (rest, span.start);
    }

    pub(super) fn end(&self) -> u32 {
        self.end
    }
}
