//! Turns SQL's lexemes into the grammar's tokens.
//!
//! Spark reserves no word: `end > 3` compares a field. So a word is a keyword by its position.
//! After an operand it is one if it can be; where an operand is due it is a name, unless what follows
//! shows otherwise. Types and intervals, which need more look-ahead than the grammar has, become one
//! token each.

use std::borrow::Cow;

use super::ast::{IntervalPart, Literal, Quantifier};
use super::lexer::{Lexeme, Lexemes, SpeltLexeme};
use super::string::{self, Parameters};
use super::{Diagnostic, Span, Token, ddl};

const INTERVAL_UNITS: [&str; 10] = [
    "year",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "millisecond",
    "microsecond",
    "nanosecond",
];

/// The kind of token that may come next, which decides whether a word is a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Due {
    /// An operand, perhaps after NOT.
    Condition,
    /// An operand, perhaps after NOT, or the WHEN of a CASE that has no subject.
    CaseSubject,
    /// An operand, perhaps after NOT, as the first thing in brackets.
    Bracketed,
    Operand,
    /// An operand, or ANY or ALL.
    Pattern,
    Name,
    Type,
    Operator,
}

/// The calls inside which some words have a meaning of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inside {
    Cast,
    Overlay,
    Position,
    Struct,
    /// SUBSTRING before its second argument, which may follow FROM.
    Substring,
    /// SUBSTRING in its second argument, after which the third may follow FOR.
    SubstringStart,
    Trim,
    Other,
}

pub(super) struct Tokens<'s> {
    cursor: Lexemes<'s>,
    parameters: Parameters<'s>,
    nesting: usize,
    due: Due,
    /// The call that each open bracket belongs to, outermost first.
    brackets: Vec<Inside>,
    /// The call that the next bracket opens.
    opens: Inside,
}

impl<'s> Iterator for Tokens<'s> {
    type Item = Result<(usize, Token<'s>, usize), Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let first = self.cursor.peek(0);
        if first.lexeme == Lexeme::End {
            return None;
        }
        let token = self.token().and_then(|token| self.note(&token).map(|()| token));
        Some(match token {
            Ok(token) => Ok((first.span.start as usize, token, self.cursor.end() as usize)),
            Err(error) => Err(error.at(first.span)),
        })
    }
}

impl<'s> Tokens<'s> {
    pub(super) fn new(cursor: Lexemes<'s>, parameters: Parameters<'s>, nesting: usize) -> Self {
        let (due, opens) = (Due::Condition, Inside::Other);
        Tokens { cursor, parameters, nesting, due, brackets: Vec::new(), opens }
    }

    fn token(&mut self) -> Result<Token<'s>, Diagnostic> {
        let next = self.cursor.peek(0);
        match (self.due, next.lexeme) {
            (Due::Type, _) => return Ok(Token::Type(ddl::ty(&mut self.cursor, self.nesting)?)),
            (_, Lexeme::String) => return Ok(Token::Text(self.text()?)),
            // The `.2019` of `sales.2019` is no fraction.
            (Due::Operator, Lexeme::Number | Lexeme::Malformed) if next.text.starts_with('.') => {
                self.cursor.take_first_character(Lexeme::Word);
                return Ok(Token::Dot);
            }
            _ => self.cursor.take(),
        };
        match (self.due, next.lexeme) {
            (Due::Operator, Lexeme::QuotedName) => Ok(self.name_after_operand(next)),
            (Due::Name, Lexeme::Word) | (_, Lexeme::QuotedName) => {
                Ok(Token::Name(next.name().unwrap_or_default()))
            }
            (Due::Operator, Lexeme::Word) => self.word_after_operand(next),
            (_, Lexeme::Word) => self.word_as_operand(next),
            (_, Lexeme::Number) => Ok(Token::Literal(Literal::Number(next.text.into()))),
            (_, Lexeme::Malformed) => Err(Diagnostic::new("this is not a number")),
            (_, Lexeme::Parameter)
                if let Some(name) = string::parameter_name(next.text)
                    && let Some(list) = self.parameters.list(name) =>
            {
                Ok(Token::Literal(Literal::List(list)))
            }
            (_, Lexeme::Parameter) => Ok(Token::Literal(Literal::Parameter(self.parameter(next)?))),
            _ => self.symbol(next),
        }
    }

    /// Records what may follow `token`, and which brackets are open after it.
    fn note(&mut self, token: &Token<'s>) -> Result<(), Diagnostic> {
        let opens = std::mem::replace(&mut self.opens, Inside::Other);
        match token {
            Token::Cast(_) => self.opens = Inside::Cast,
            Token::Name(name) if self.cursor.peek(0).is("(") => {
                self.opens = match name.to_ascii_lowercase().as_str() {
                    "overlay" => Inside::Overlay,
                    "position" => Inside::Position,
                    "struct" => Inside::Struct,
                    "substr" | "substring" => Inside::Substring,
                    "trim" => Inside::Trim,
                    _ => Inside::Other,
                };
            }
            Token::Open | Token::OpenIndex if self.brackets.len() >= self.nesting => {
                return Err(Diagnostic::too_deep(self.nesting));
            }
            Token::Open | Token::OpenIndex => self.brackets.push(opens),
            Token::Close | Token::CloseIndex => drop(self.brackets.pop()),
            Token::Comma | Token::PositionIn if let Some(inside) = self.brackets.last_mut() => {
                *inside = match inside {
                    Inside::Struct => Inside::Struct,
                    Inside::Substring => Inside::SubstringStart,
                    _ => Inside::Other,
                };
            }
            _ => {}
        }
        self.due = match token {
            Token::Name(_) | Token::Text(_) | Token::Literal(_) | Token::Type(_) => Due::Operator,
            Token::Null | Token::Boolean(_) | Token::Unknown | Token::End => Due::Operator,
            Token::Close | Token::CloseIndex | Token::Is | Token::Distinct => Due::Operator,
            Token::Not if self.due == Due::Operator => Due::Operator,
            Token::Not | Token::And | Token::Or | Token::Comma | Token::Arrow => Due::Condition,
            Token::When | Token::Then | Token::Else | Token::FatArrow => Due::Condition,
            Token::Open => Due::Bracketed,
            Token::Case => Due::CaseSubject,
            Token::Like(_) => Due::Pattern,
            Token::As if self.is_inside(Inside::Cast) => Due::Type,
            Token::DoubleColon => Due::Type,
            Token::As | Token::Dot => Due::Name,
            _ => Due::Operand,
        };
        Ok(())
    }

    fn is_inside(&self, call: Inside) -> bool {
        self.brackets.last() == Some(&call)
    }

    fn symbol(&mut self, symbol: SpeltLexeme<'s>) -> Result<Token<'s>, Diagnostic> {
        let (next, is_prefix) = (self.cursor.peek(0), self.due != Due::Operator);
        match symbol.text {
            // The sign is part of the number, or -128Y would overflow.
            "-" if is_prefix && next.lexeme == Lexeme::Number => {
                let number = format!("-{}", self.cursor.take().text);
                Ok(Token::Literal(Literal::Number(number.into())))
            }
            ";" => Err(Diagnostic::new("a condition is one expression, so it ends at `;`")),
            "!" if is_prefix => Ok(Token::Not),
            "!" => Err(Diagnostic::new("unexpected `!`").help("write NOT, or `!=`")),
            "&" if next.is("&") => Err(Diagnostic::new("there is no operator `&&`")
                .at(Span { start: symbol.span.start, end: next.span.end })
                .help("write AND")),
            text => Token::symbol(text).ok_or_else(|| {
                Diagnostic::new(format!("unexpected `{text}`"))
                    .help("a parameter is written `${NAME}`, and a member `a.b`")
            }),
        }
    }

    fn word_after_operand(&mut self, word: SpeltLexeme<'s>) -> Result<Token<'s>, Diagnostic> {
        let lower = word.text.to_ascii_lowercase();
        let next = self.cursor.peek(0);
        match lower.as_str() {
            "in" if self.is_inside(Inside::Position) => Ok(Token::PositionIn),
            "from" if self.is_inside(Inside::Substring) => Ok(Token::Comma),
            "for" if self.is_inside(Inside::SubstringStart) => Ok(Token::Comma),
            "placing" if self.is_inside(Inside::Overlay) => Ok(Token::Placing),
            "over" => Err(refusal("a window", "it needs other rows")),
            "filter" if next.is("(") => Err(refusal("FILTER", "it belongs to aggregates")),
            "within" if next.is("group") => {
                Err(refusal("WITHIN GROUP", "it belongs to aggregates"))
            }
            "collate" => Err(refusal("COLLATE", "text is always compared by code point")),
            _ => Ok(Token::infix_keyword(&lower).unwrap_or_else(|| self.name_after_operand(word))),
        }
    }

    fn name_after_operand(&self, word: SpeltLexeme<'s>) -> Token<'s> {
        let name = word.name().unwrap_or_default();
        if self.is_inside(Inside::Struct) { Token::Alias(name) } else { Token::Name(name) }
    }

    fn word_as_operand(&mut self, word: SpeltLexeme<'s>) -> Result<Token<'s>, Diagnostic> {
        let next = self.cursor.peek(0);
        let (is_call, is_prefix) = (next.is("("), self.operand_follows());
        let is_first = self.due == Due::Bracketed;
        let starts_trim = is_first && is_prefix && self.is_inside(Inside::Trim);
        let allows_not = matches!(self.due, Due::Condition | Due::CaseSubject | Due::Bracketed);
        Ok(match word.text.to_ascii_lowercase().as_str() {
            "null" if !next.is("->") => Token::Null,
            "true" if !next.is("->") => Token::Boolean(true),
            "false" if !next.is("->") => Token::Boolean(false),
            "not" if allows_not && is_prefix => Token::Not,
            "case" if is_prefix => Token::Case,
            "when" if self.due == Due::CaseSubject && is_prefix => Token::When,
            "cast" if is_call => Token::Cast(false),
            "try_cast" if is_call => Token::Cast(true),
            "any" | "some" if self.due == Due::Pattern && is_call => {
                Token::Quantifier(Quantifier::Any)
            }
            "all" if self.due == Due::Pattern && is_call => Token::Quantifier(Quantifier::All),
            "both" if starts_trim => Token::TrimSide("trim"),
            "leading" if starts_trim => Token::TrimSide("ltrim"),
            "trailing" if starts_trim => Token::TrimSide("rtrim"),
            "from"
                if is_prefix && self.is_inside(Inside::Trim) && !(is_first && next.is("from")) =>
            {
                Token::From
            }
            "interval" if self.interval_part_follows() => Token::Literal(self.interval()?),
            "select" if self.selection_follows() => {
                return Err(refusal("a subquery", "it needs other tables"));
            }
            "distinct" if is_first && self.selection_follows() => {
                return Err(refusal("DISTINCT", "it belongs to aggregates"));
            }
            "x" | "date" | "time" | "timestamp" | "timestamp_ltz" | "timestamp_ntz"
            | "interval"
                if next.lexeme == Lexeme::String =>
            {
                Token::Literal(Literal::Typed(word.text, self.string()?))
            }
            _ => Token::Name(word.text.into()),
        })
    }

    /// Whether an operand comes next, so that the word just taken can be a prefix keyword.
    fn operand_follows(&self) -> bool {
        let next = self.cursor.peek(0);
        match next.lexeme {
            Lexeme::End => false,
            Lexeme::Symbol => next.is_any(&["(", "+", "-", "~", "!"]),
            _ => !next.is_any(&["is", "and", "or", "between", "then", "else", "as"]),
        }
    }

    /// Whether a select list comes next, so that the SELECT or DISTINCT just taken is not a name.
    fn selection_follows(&self) -> bool {
        let next = self.cursor.peek(0);
        match next.lexeme {
            Lexeme::End => false,
            Lexeme::Symbol => next.is("*") && self.cursor.peek(1).is("from"),
            Lexeme::Word => Token::infix_keyword(&next.text.to_ascii_lowercase()).is_none(),
            _ => true,
        }
    }

    /// Takes a string, and any that directly follow it, as one text.
    fn text(&mut self) -> Result<Cow<'s, str>, Diagnostic> {
        let mut text = Cow::Borrowed("");
        while self.cursor.peek(0).lexeme == Lexeme::String {
            text += self.string()?;
        }
        Ok(text)
    }

    fn string(&mut self) -> Result<Cow<'s, str>, Diagnostic> {
        let literal = self.cursor.take();
        string::decode(literal.text, &mut self.parameters).map_err(|error| error.at(literal.span))
    }

    fn parameter(&mut self, parameter: SpeltLexeme<'s>) -> Result<&'s str, Diagnostic> {
        let name = string::parameter_name(parameter.text).ok_or_else(|| {
            Diagnostic::new("a parameter's name has only letters, digits, `_`, `.` and `-`")
        });
        name.and_then(|name| self.parameters.get(name)).map_err(|error| error.at(parameter.span))
    }

    fn interval_part_follows(&self) -> bool {
        let at = usize::from(self.cursor.peek(0).is_any(&["+", "-"]));
        let unit = self.cursor.peek(at + 1).text;
        let unit = unit.strip_suffix(['s', 'S']).unwrap_or(unit);
        matches!(self.cursor.peek(at).lexeme, Lexeme::Number | Lexeme::String | Lexeme::Parameter)
            && INTERVAL_UNITS.iter().any(|known| known.eq_ignore_ascii_case(unit))
    }

    fn interval(&mut self) -> Result<Literal<'s>, Diagnostic> {
        let mut parts = Vec::new();
        while self.interval_part_follows() {
            let negative = !self.cursor.accept("+") && self.cursor.accept("-");
            let value = match self.cursor.peek(0).lexeme {
                Lexeme::String => self.string()?,
                Lexeme::Number => self.cursor.take().text.into(),
                _ => {
                    let parameter = self.cursor.take();
                    self.parameter(parameter)?.into()
                }
            };
            let unit = self.cursor.take().text;
            let to_unit = self.cursor.accept("to").then(|| self.cursor.take().text);
            parts.push(IntervalPart { negative, value, unit, to_unit });
        }
        Ok(Literal::Interval(parts))
    }
}

fn refusal(what: &str, reason: &str) -> Diagnostic {
    Diagnostic::new(format!("{what} cannot be used in a condition: {reason}"))
}
