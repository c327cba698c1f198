//! Runs the grammar, and words its errors.

use std::collections::BTreeMap;

use lalrpop_util::{ParseError, lalrpop_mod};

use super::build::AstBuilder;
use super::lexer::Lexemes;
use super::tokens::Tokens;
use super::{Ast, Diagnostic, Parameters, Span, Token};
use crate::value::{Limits, Parameter};

lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic, private_interfaces)]
    grammar,
    "/condition.rs"
);

/// Parses a Spark SQL expression.
pub(crate) fn parse_sql<'s>(
    text: &'s str,
    parameters: &'s BTreeMap<String, Parameter>,
    limits: &Limits,
) -> Result<Ast<'s>, Diagnostic> {
    check_length(text, limits)?;
    let parameters = Parameters::new(parameters, limits);
    let tokens = Tokens::new(Lexemes::new(text)?, parameters, limits.nesting);
    let parsed = grammar::SqlParser::new().parse(AstBuilder { nesting: limits.nesting }, tokens);
    parsed.map_err(|error| explain(error, text))
}

/// Parses the tokens that the Hop XML in `text` was flattened to.
pub(crate) fn parse_hop(
    text: &str,
    tokens: impl IntoIterator<Item = (Token<'static>, Span)>,
    limits: &Limits,
) -> Result<Ast<'static>, Diagnostic> {
    let tokens =
        tokens.into_iter().map(|(token, span)| Ok((span.start as usize, token, span.end as usize)));
    let parsed = grammar::HopParser::new().parse(AstBuilder { nesting: limits.nesting }, tokens);
    parsed.map_err(|error| explain(error, text))
}

/// Refuses a text that is too long, or that a [`Span`] cannot point into.
pub(crate) fn check_length(text: &str, limits: &Limits) -> Result<(), Diagnostic> {
    let limit = limits.condition_bytes.min(u32::MAX as usize);
    if text.len() > limit { Err(Diagnostic::too_long(limit)) } else { Ok(()) }
}

fn explain(error: ParseError<usize, Token<'_>, Diagnostic>, text: &str) -> Diagnostic {
    let (range, token, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedEof { location: 0, .. } => {
            return Diagnostic::new("the condition is empty");
        }
        ParseError::UnrecognizedEof { location, expected } => (location..location, None, expected),
        ParseError::InvalidToken { location } => (location..location, None, Vec::new()),
        ParseError::ExtraToken { token: (start, token, end) } => {
            (start..end, Some(token), Vec::new())
        }
        ParseError::UnrecognizedToken { token: (start, token, end), expected } => {
            (start..end, Some(token), expected)
        }
    };
    let expected: Vec<_> = expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
    let found = text.get(range.clone()).unwrap_or_default();
    let error = Diagnostic::expected(&summary(&expected, token.is_none()), found);
    let error = error.at(Span::from(range));
    match token {
        Some(Token::Name(_)) if expected.contains(&".") => error
            .help("put backticks around a name that has spaces")
            .suggest(found, ["AND", "OR", "NOT", "LIKE", "RLIKE", "BETWEEN", "THEN", "ELSE"]),
        Some(Token::FatArrow) => error.help("did you mean `>=`?"),
        _ => error,
    }
}

/// Describes in a few words the terminals that could have come next.
fn summary(expected: &[&str], at_end: bool) -> String {
    const CLOSING: [&str; 6] = [")", "]", "THEN", "WHEN", "END", "AS"];
    if expected.contains(&"literal") {
        return "a value".into();
    }
    let follows_operand = ["OR", "comparison", "alias"].iter().any(|it| expected.contains(it));
    let needs_and = expected.contains(&"AND") && !expected.contains(&"OR");
    let is_shown = |terminal: &str| match terminal {
        "AND" => needs_and,
        "AS" => !expected.contains(&")"),
        _ => !follows_operand || CLOSING.contains(&terminal),
    };
    let mut choices: Vec<String> = Vec::new();
    if follows_operand && !at_end {
        choices.push("an operator".into());
    }
    choices.extend(expected.iter().filter(|terminal| is_shown(terminal)).map(|&terminal| {
        match terminal {
            "name" | "type" => format!("a {terminal}"),
            "text" => "a string".into(),
            "TRUE" => "`TRUE`, `FALSE`".into(),
            _ => format!("`{terminal}`"),
        }
    }));
    match choices.split_last() {
        None => "the end of the condition".into(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
