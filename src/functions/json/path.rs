//! The paths of `get_json_object`, and what they select.

use super::parser::{ParseError, Parsed, SparkJsonParser, Token};
use super::writer::Copier;
use crate::value::Scratch;

pub(super) struct Path(Vec<Step>);

enum Step {
    Key(Box<str>),
    Index(usize),
    /// `[*]`.
    Each,
}

impl Path {
    /// Parses a path, or gives `None` if it can select nothing. In Spark, that includes any path
    /// with `.*`.
    pub(super) fn parse(path: &str) -> Option<Path> {
        let mut rest = path.strip_prefix('$')?;
        let mut steps = Vec::new();
        while !rest.trim_ascii_start().is_empty() {
            let step;
            (step, rest) = if let Some(after) = rest.strip_prefix('.') {
                let (key, after) = after.split_at(after.find(['.', '[']).unwrap_or(after.len()));
                (Step::key(key).filter(|_| !key.starts_with('*'))?, after)
            } else if let Some(after) = rest.trim_ascii_start().strip_prefix("['") {
                let (key, after) = after.split_once('\'')?;
                (
                    Step::key(key)?,
                    after.trim_ascii_start().strip_prefix(']').filter(|_| key != "*")?,
                )
            } else {
                match rest.strip_prefix('[')?.split_once(']')? {
                    ("*", after) => (Step::Each, after),
                    (digits, _) if digits.contains('+') => return None,
                    (digits, after) => {
                        (Step::Index(digits.trim_ascii_start().parse().ok()?), after)
                    }
                }
            };
            steps.push(step);
        }
        Some(Path(steps))
    }

    /// What the path selects: a string's own text, or else JSON. All of the JSON must be valid.
    #[inline]
    pub(super) fn select<'a>(
        &self,
        scratch: &'a Scratch,
        mut parser: SparkJsonParser<'a>,
    ) -> Parsed<Option<&'a str>> {
        let copier = Copier { out: scratch.string(0), escape_pairs: true };
        let mut selection = Selection { scratch, copier, bare: None };
        let token = parser.first()?;
        let found = selection.visit(&mut parser, token, &self.0, Style::Bare)?;
        Ok(found.then(|| selection.bare.unwrap_or(selection.copier.out.into_bump_str())))
    }
}

impl Step {
    fn key(key: &str) -> Option<Step> {
        let key = key.trim_ascii_start();
        (!key.is_empty()).then(|| Step::Key(key.into()))
    }
}

/// How a selected value is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// The value is the whole result, so a string has no quotes.
    Bare,
    Listed,
    /// After `[*][*]`: an array's elements are listed in its place.
    Flat,
}

struct Selection<'a> {
    scratch: &'a Scratch,
    copier: Copier<'a>,
    /// The result, if it needed no copying.
    bare: Option<&'a str>,
}

impl<'a> Selection<'a> {
    /// Reads the value that starts with `token`, and says whether the path selected anything in it.
    fn visit(
        &mut self,
        parser: &mut SparkJsonParser<'a>,
        token: Token<'a>,
        path: &[Step],
        style: Style,
    ) -> Parsed<bool> {
        let mut found = false;
        match (token, path) {
            (Token::Text(text), []) if style == Style::Bare => {
                if text.has_unpaired_surrogate() {
                    return Err(ParseError::Malformed);
                }
                (self.bare, found) = (Some(text.decode(self.scratch)), true);
            }
            (Token::Integer(digits), []) if style == Style::Bare && digits != "-0" => {
                (self.bare, found) = (Some(digits), true);
            }
            (Token::Array, []) if style == Style::Flat => {
                found = self.each(parser, path, style)? > 0
            }
            (_, []) => return self.copier.copy(parser, token).map(|()| true),
            (Token::Object, [Step::Key(wanted), rest @ ..]) => {
                parser.members(|parser, key, token| {
                    if found || matches!(token, Token::Null) || !key.is(wanted) {
                        return parser.skip(token);
                    }
                    self.visit(parser, token, rest, style).map(|inside| found = inside)
                })?
            }
            (Token::Array, [Step::Index(wanted), rest @ ..]) => {
                let style = if matches!(rest, [Step::Each, ..]) { Style::Listed } else { style };
                let mut indexes = 0..;
                parser.elements(|parser, token| match indexes.next() == Some(*wanted) {
                    true => self.visit(parser, token, rest, style).map(|inside| found = inside),
                    false => parser.skip(token),
                })?;
            }
            (Token::Array, [Step::Each, Step::Each, rest @ ..]) => {
                found = self.list(parser, rest, Style::Flat)? > 0
            }
            (Token::Array, [Step::Each, rest @ ..]) if style == Style::Listed => {
                found = self.list(parser, rest, style)? > 0;
            }
            (Token::Array, [Step::Each, rest @ ..]) => {
                found = self.list_unless_single(
                    parser,
                    rest,
                    if style == Style::Flat { style } else { Style::Listed },
                )?;
            }
            _ => parser.skip(token)?,
        }
        Ok(found)
    }

    /// Visits each element, and counts those in which the path selected something.
    fn each(
        &mut self,
        parser: &mut SparkJsonParser<'a>,
        path: &[Step],
        style: Style,
    ) -> Parsed<usize> {
        let mut count = 0;
        parser.elements(|parser, token| {
            self.visit(parser, token, path, style).map(|found| count += usize::from(found))
        })?;
        Ok(count)
    }

    fn list(
        &mut self,
        parser: &mut SparkJsonParser<'a>,
        path: &[Step],
        style: Style,
    ) -> Parsed<usize> {
        self.copier.start("[");
        self.each(parser, path, style).inspect(|_| self.copier.out.push(']'))
    }

    fn list_unless_single(
        &mut self,
        parser: &mut SparkJsonParser<'a>,
        path: &[Step],
        style: Style,
    ) -> Parsed<bool> {
        let start = self.copier.out.len();
        let escape_pairs = std::mem::replace(&mut self.copier.escape_pairs, false);
        let count = self.list(parser, path, style)?;
        self.copier.escape_pairs = escape_pairs;
        let out = &mut self.copier.out;
        if count == 0 {
            out.truncate(start);
        } else if count == 1 {
            out.pop();
            out.remove(start + usize::from(out[start..].starts_with(',')));
        }
        Ok(count > 0)
    }
}
