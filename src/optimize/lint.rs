//! What simplified conditions show about streams that cannot be meant.

use super::Conjuncts;
use crate::ir::{Expr, Node, Test};
use crate::syntax::Diagnostic;

/// Only this many pairs of terms are compared, so that huge rule sets still compile in linear time.
const COMPARISONS: usize = 1 << 20;

/// A warning for each stream that takes every row or none, with the stream's position.
pub(crate) fn lint(
    conditions: &[Conjuncts],
    names: &[String],
    first_match: bool,
) -> Vec<(usize, Diagnostic)> {
    let mut comparisons = 0..COMPARISONS;
    let mut warnings = Vec::new();
    for (stream, terms) in conditions.iter().enumerate() {
        let mut covers = |earlier: &Conjuncts| {
            let mut implied = |wanted| {
                terms.iter().any(|term| comparisons.next().is_some() && implies(term, wanted))
            };
            earlier.iter().all(&mut implied)
        };
        let rivals = if first_match { &conditions[..stream.min(COMPARISONS.isqrt())] } else { &[] };
        let name = &names[stream];
        let message = if terms.iter().any(is_never_true) {
            format!("the condition of `{name}` is never true")
        } else if let Some(earlier) = rivals.iter().position(&mut covers) {
            format!("no row can reach `{name}`: `{}` takes them all first", names[earlier])
        } else if terms.is_empty() && !(first_match && stream + 1 == conditions.len()) {
            format!("the condition of `{name}` is always true")
        } else if !terms.is_empty() && terms.iter().all(is_never_false) {
            format!("the condition of `{name}` is never false")
        } else {
            continue;
        };
        warnings.push((stream, Diagnostic::new(message).at(terms.first().and_then(Expr::span))));
    }
    warnings
}

fn test_of(term: &Expr) -> Option<(usize, &Test)> {
    match term.node() {
        Node::Test(subject, test) => Some((subject.id(), test)),
        _ => None,
    }
}

fn is_never_true(term: &Expr) -> bool {
    term.value().is_some()
        || matches!(test_of(term), Some((_, Test::Ranges(ranges))) if ranges.as_slice().is_empty())
}

fn is_never_false(term: &Expr) -> bool {
    matches!(test_of(term), Some((_, Test::Ranges(all))) if all.as_slice() == [(i128::MIN, i128::MAX)])
}

fn implies(term: &Expr, wanted: &Expr) -> bool {
    match (test_of(term), test_of(wanted)) {
        _ if term.id() == wanted.id() => true,
        (Some((subject, narrow)), Some((same, wide))) if subject == same => match (narrow, wide) {
            (Test::Ranges(narrow), Test::Ranges(wide)) => {
                narrow.as_slice().iter().all(|&range| wide.covers(range))
            }
            (Test::Texts(narrow), Test::Texts(wide)) => {
                narrow.iter().all(|text| wide.position(text).is_some())
            }
            _ => false,
        },
        _ => false,
    }
}
