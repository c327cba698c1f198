//! Warnings about slips that only a condition's text shows: comparisons with NULL, and backslashes
//! that never reach their regex.

use crate::syntax::{Ast, Diagnostic, Kind, Literal, Predicate};

const COMPARISONS: [&str; 8] = ["=", "==", "!=", "<>", "<", "<=", ">", ">="];

/// The warnings for `root`, which was parsed from `text`, in the order of their places.
pub(super) fn find(root: &Ast<'_>, text: &str) -> Vec<Diagnostic> {
    let (mut warnings, mut pending) = (Vec::new(), vec![root]);
    while let Some(ast) = pending.pop() {
        warnings.extend(comparison_with_null(ast).or_else(|| lost_backslash(ast, text)));
        pending.extend(ast.children.iter().rev());
    }
    warnings
}

fn null_among<'a, 's>(operands: &'a [Ast<'s>]) -> Option<&'a Ast<'s>> {
    operands.iter().find(|operand| matches!(operand.kind, Kind::Literal(Literal::Null)))
}

fn comparison_with_null(ast: &Ast<'_>) -> Option<Diagnostic> {
    let (predicate, is_negated) = match ast.kind {
        Kind::Not => (&ast.children[0], true),
        _ => (ast, false),
    };
    let (null, message, help) = match &predicate.kind {
        Kind::Operator(name) if !is_negated && COMPARISONS.contains(name) => (
            null_among(&predicate.children)?,
            "a comparison with NULL is never true",
            "write IS NULL or IS NOT NULL",
        ),
        Kind::Predicate { test: Predicate::In, negated } if *negated != is_negated => (
            null_among(&predicate.children[1..])?,
            "NOT IN is never true if an item is NULL",
            "leave the NULL out; a NULL value does not match NOT IN anyway",
        ),
        _ => return None,
    };
    Some(Diagnostic::new(message).at(null.span).help(help))
}

fn lost_backslash(ast: &Ast<'_>, text: &str) -> Option<Diagnostic> {
    let takes_regex = match &ast.kind {
        Kind::Predicate { test, .. } => *test == Predicate::Match("rlike"),
        Kind::Call(name) => name.starts_with("regexp") || matches!(&**name, "rlike" | "split"),
        _ => false,
    };
    let pattern = ast.children.get(1).filter(|_| takes_regex)?;
    let written = &text[pattern.span.range()];
    if !matches!(pattern.kind, Kind::Literal(Literal::Text(_))) || written.starts_with(['r', 'R']) {
        return None;
    }
    let escaped = first_lost_escape(written)?;
    let message = format!("SQL reads this backslash itself, so the regex never sees `\\{escaped}`");
    let help = format!("write `\\\\{escaped}`, or a raw string such as r'\\{escaped}'");
    Some(Diagnostic::new(message).at(pattern.span).help(help))
}

/// The first character of a string literal that means something else to a regex without the
/// backslash before it. `\n` and its like become the character that the regex would match anyway.
fn first_lost_escape(literal: &str) -> Option<char> {
    let (mut characters, mut is_in_class) = (literal.chars().peekable(), false);
    while let Some(character) = characters.next() {
        if character != '\\' {
            is_in_class = character == '[' || is_in_class && character != ']';
            continue;
        }
        let escaped = characters.next()?;
        let next = characters.peek().copied().unwrap_or_default();
        let matters = match escaped {
            // A regex escape follows, whose character is plain text.
            '\\' if matches!(next, '[' | ']') => characters.next().is_none(),
            '$' if next == '{' => false,
            '1' if next.is_ascii_digit() => false,
            '1'..='9' | '[' | ']' => true,
            '-' => is_in_class && next != ']',
            _ if "dDwWsShHvVpPbBAzZGRQEkxf".contains(escaped) => true,
            _ => !is_in_class && ".*+?(){|^$".contains(escaped),
        };
        if matters {
            return Some(escaped);
        }
    }
    None
}
