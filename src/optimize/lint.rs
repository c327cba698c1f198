//! What simplified conditions show about streams that cannot be meant.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::Conjuncts;
use crate::ir::{Expr, Hint, Node, Test, Truth};
use crate::syntax::Diagnostic;
use crate::value::{Limits, Scratch, Value};

/// Only this many pairs of terms are compared, so that huge rule sets still compile in linear time.
const COMPARISONS: usize = 1 << 20;

/// The warnings about each stream, with the stream's position. `twins` gives each stream the first
/// earlier one that has the same condition.
pub(crate) fn lint(
    conditions: &[Conjuncts],
    names: &[String],
    twins: &[Option<usize>],
    first_match: bool,
) -> Vec<(usize, Diagnostic)> {
    let mut linter =
        Linter { comparisons: 0..COMPARISONS, scratch: Scratch::new(Limits::default(), None) };
    let mut warnings = Vec::new();
    for (stream, terms) in conditions.iter().enumerate() {
        let rivals = if first_match { &conditions[..stream.min(COMPARISONS.isqrt())] } else { &[] };
        let name = &names[stream];
        let message = if terms.iter().any(is_never_true) || linter.exclude_each_other(terms, true) {
            format!("the condition of `{name}` is never true")
        } else if let Some(earlier) = rivals.iter().position(|rival| linter.covers(rival, terms)) {
            format!("no row can reach `{name}`: `{}` takes them all first", names[earlier])
        } else if terms.is_empty() && !(first_match && stream + 1 == conditions.len()) {
            format!("the condition of `{name}` is always true")
        } else if !terms.is_empty() && terms.iter().all(|term| linter.is_never_false(term)) {
            format!("the condition of `{name}` is never false")
        } else if let Some(earlier) = twins[stream] {
            format!("the condition of `{name}` is the same as that of `{}`", names[earlier])
        } else {
            warnings.extend(linter.dead_parts(terms, name).into_iter().map(|it| (stream, it)));
            continue;
        };
        warnings.push((stream, Diagnostic::new(message).at(terms.first().and_then(Expr::span))));
    }
    warnings
}

struct Linter {
    /// The comparisons that are left.
    comparisons: Range<usize>,
    scratch: Scratch,
}

impl Linter {
    /// Whether `earlier` is true wherever `terms` are.
    fn covers(&mut self, earlier: &[Expr], terms: &[Expr]) -> bool {
        earlier.iter().all(|wanted| {
            terms.iter().any(|term| self.comparisons.next().is_some() && implies(term, wanted))
        })
    }

    fn is_never_false(&mut self, term: &Expr) -> bool {
        match term.node() {
            Node::Or(terms) => self.exclude_each_other(terms, false),
            Node::Test(_, test) if let Test::Ranges(ranges) = &**test => {
                ranges.as_slice() == [(i128::MIN, i128::MAX)]
            }
            _ => false,
        }
    }

    /// Whether `terms` cannot all be `truth`, because one allows only a few texts and the other tests
    /// of that subject rule out each of those.
    fn exclude_each_other(&mut self, terms: &[Expr], truth: bool) -> bool {
        let mut by_subject = HashMap::<_, Vec<_>>::new();
        for term in terms {
            let (positive, wanted) = match term.node() {
                Node::Not(operand) => (operand, !truth),
                _ => (term, truth),
            };
            if let Some((subject, test)) = test_of(positive) {
                by_subject.entry(subject).or_default().push((test, Truth::from(Some(wanted))));
            }
        }
        by_subject.values().filter(|tests| tests.len() > 1).any(|tests| {
            let allowed = tests.iter().find_map(|test| match test {
                (Test::Texts(texts), Truth::True) => Some(texts),
                _ => None,
            });
            let mut is_ruled_out = |text| {
                tests.iter().any(|(test, wanted)| {
                    self.comparisons.next().is_some()
                        && test.apply(&Value::Text(text), &self.scratch) != *wanted
                })
            };
            allowed.is_some_and(|texts| texts.iter().all(&mut is_ruled_out))
        })
    }

    /// The warnings about the parts of one condition.
    fn dead_parts(&mut self, terms: &[Expr], name: &str) -> Vec<Diagnostic> {
        let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<_> = terms.iter().rev().collect();
        while let Some(expr) = pending.pop() {
            if !seen.insert(expr.id()) {
                continue;
            }
            if let Node::Or(choices) = expr.node() {
                let dead = choices.iter().find(|choice| match choice.node() {
                    Node::And(terms) => self.exclude_each_other(terms, true),
                    Node::Test(..) => is_never_true(choice),
                    _ => false,
                });
                let message = || format!("the condition of `{name}` has a part that is never true");
                warnings.extend(dead.map(|it| Diagnostic::new(message()).at(it.span())));
            }
            warnings.extend(wrong_case(expr).map(|warning| warning.at(expr.span())));
            expr.node().for_each_child(|child| pending.push(child));
        }
        warnings
    }
}

/// A warning if `expr` looks for letters of one case in text that was mapped to the other.
fn wrong_case(expr: &Expr) -> Option<Diagnostic> {
    let Node::Test(subject, test) = expr.node() else { return None };
    let (mapping, test) = match (subject.node(), &**test) {
        (_, Test::Cased(cased)) => (&cased.mapping, &*cased.on_mapped),
        (Node::Call(mapping, _), test) => (mapping, test),
        _ => return None,
    };
    let (function, is_foreign): (_, fn(char) -> bool) = match mapping.meaning() {
        Hint::Lower => ("lower", |letter| !letter.to_lowercase().eq([letter])),
        Hint::Upper => ("upper", |letter| !letter.to_uppercase().eq([letter])),
        _ => return None,
    };
    let is_unreachable = |text: &&str| text.contains(is_foreign);
    let text = match test {
        Test::Texts(texts) => texts.iter().find(is_unreachable)?,
        Test::Like(like) => like.literals().map(|it| it.as_str()).find(is_unreachable)?,
        _ => return None,
    };
    let message = format!("the result of `{function}` never holds {}", Value::Text(text));
    Some(Diagnostic::new(message).help(format!("write that text in {function} case")))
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

/// For each stream, the first earlier one with the same terms in any order, or with the same text.
/// The conditions must be as the checker made them, where equal terms are one node.
pub(crate) fn twins<'t>(
    conditions: &[Conjuncts],
    texts: impl Iterator<Item = &'t str>,
) -> Vec<Option<usize>> {
    let (mut by_terms, mut by_text) = (HashMap::new(), HashMap::new());
    let twin = |(stream, (terms, text)): (usize, (&Conjuncts, &'t str))| {
        let mut ids: Vec<_> = terms.iter().map(Expr::id).collect();
        ids.sort_unstable();
        let first = *by_terms.entry(ids).or_insert(stream);
        let first = first.min(*by_text.entry(text.trim()).or_insert(stream));
        (first < stream && !terms.iter().any(Expr::is_volatile)).then_some(first)
    };
    conditions.iter().zip(texts).enumerate().map(twin).collect()
}
