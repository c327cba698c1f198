//! Covering a condition with clauses: if a row satisfies none, the condition is not true and does
//! not fail.

use std::rc::Rc;

use super::atom::Atom;
use super::classes::{Class, Classifier};
use super::keys::Keys;
use crate::ir::{Expr, Node, Test};
use crate::value::Value;

/// Deeper parts of a condition are left to its bytecode.
const DEPTH: u32 = 16;

/// The classes that one key must be in.
#[derive(Clone)]
pub(crate) struct Constraint {
    pub(crate) key: u32,
    /// Inclusive, in order and apart.
    pub(crate) classes: Vec<(Class, Class)>,
    pub(crate) null: bool,
}

impl Constraint {
    pub(super) fn as_range(&self) -> Option<(Class, Class)> {
        self.classes.first().copied().filter(|_| self.classes.len() == 1 && !self.null)
    }
}

#[derive(Clone)]
pub(super) struct Clause {
    /// At most one for each key.
    pub(super) constraints: Vec<Rc<Constraint>>,
    /// Whether satisfying them is enough.
    pub(super) exact: bool,
}

/// `None` if every row is a candidate.
pub(super) fn cover(keys: &Keys, conjuncts: &[Expr]) -> Option<Vec<Clause>> {
    let mut clauses = everything(true);
    for conjunct in conjuncts {
        let Some(own) = clauses_of(keys, conjunct, true, DEPTH) else {
            // It may fail, so only the conjuncts before it can rule the stream out.
            clauses = both(keys, clauses, everything(false));
            break;
        };
        clauses = both(keys, clauses, own);
    }
    clauses.iter().all(|clause| !clause.constraints.is_empty()).then_some(clauses)
}

fn everything(exact: bool) -> Vec<Clause> {
    vec![Clause { constraints: Vec::new(), exact }]
}

/// The clauses of rows for which `expr` is `wanted`; `None` if it has an effect that
/// evaluating the keys would not show.
fn clauses_of(keys: &Keys, expr: &Expr, wanted: bool, depth: u32) -> Option<Vec<Clause>> {
    if let Some(clauses) = Atom::of(expr).and_then(|atom| atom_clauses(keys, &atom, wanted)) {
        return Some(clauses);
    }
    let inner = |expr, wanted| clauses_of(keys, expr, wanted, depth - 1);
    match expr.node() {
        Node::Test(subject, _) if keys.evaluate(subject) => Some(everything(false)),
        Node::Constant(constant) if constant.value() == Value::Bool(wanted) => {
            Some(everything(true))
        }
        Node::Constant(_) => Some(Vec::new()),
        Node::Not(operand) if depth > 0 => inner(operand, !wanted),
        Node::And(terms) | Node::Or(terms) if depth > 0 => {
            let needs_all = matches!(expr.node(), Node::And(_)) == wanted;
            let mut clauses = if needs_all { everything(true) } else { Vec::new() };
            for term in terms {
                let own = inner(term, wanted)?;
                if needs_all { clauses = both(keys, clauses, own) } else { clauses.extend(own) }
            }
            Some(clauses)
        }
        _ => (!expr.has_effect()).then(|| everything(false)),
    }
}

fn atom_clauses(keys: &Keys, atom: &Atom<'_>, wanted: bool) -> Option<Vec<Clause>> {
    let key = keys.position(atom)?;
    let classifier = &keys.classifiers[key as usize];
    let clause = |classes, null, exact| Clause {
        constraints: vec![Rc::new(Constraint { key, classes, null })],
        exact,
    };
    if let Classifier::Substring(needles) = classifier {
        let positions = atom.substrings().filter_map(|sought| needles.position(sought));
        let clauses = positions.enumerate().map(|(nth, at)| {
            let class = at as Class + 1;
            clause(vec![(class, class)], false, nth == 0 && atom.exact && needles.finds_exactly(at))
        });
        return wanted.then(|| clauses.collect());
    }
    let mut classes = classifier.classes_of(atom);
    if !wanted {
        if !atom.exact {
            return None;
        }
        let starts = [0].into_iter().chain(classes.iter().map(|&(_, high)| high + 1));
        let ends = classes.iter().map(|&(low, _)| low).chain([classifier.count()]);
        classes = starts
            .zip(ends)
            .filter(|(low, past)| low < past)
            .map(|(low, past)| (low, past - 1))
            .collect();
    }
    let null = wanted && matches!(atom.test, Test::Null);
    Some(vec![clause(classes, null, atom.exact)])
}

/// The clauses of rows that satisfy both lists. Where that would be much more than the two lists
/// are, the longer one is left to the bytecode.
fn both(keys: &Keys, mut left: Vec<Clause>, mut right: Vec<Clause>) -> Vec<Clause> {
    const MOST_CLAUSES: usize = 32;
    const MOST_RANGES: usize = 64;
    if left.len() > right.len() {
        std::mem::swap(&mut left, &mut right);
    }
    let ranges: usize =
        left.iter().flat_map(|clause| &clause.constraints).map(|each| each.classes.len()).sum();
    if right.len() > 1
        && (ranges > MOST_RANGES || (left.len() > 1 && left.len() * right.len() > MOST_CLAUSES))
    {
        right = everything(false);
    }
    left.iter().flat_map(|left| right.iter().map(|right| join(keys, left, right))).collect()
}

fn join(keys: &Keys, left: &Clause, right: &Clause) -> Clause {
    const MOST_KEYS: usize = 16;
    const MOST_RANGES: usize = 1024;
    let mut joined =
        Clause { constraints: left.constraints.clone(), exact: left.exact && right.exact };
    for added in &right.constraints {
        let several_classes = keys.classifiers[added.key as usize].has_further_classes();
        let room = joined.constraints.len() < MOST_KEYS;
        match joined.constraints.iter_mut().find(|known| known.key == added.key) {
            None if room => joined.constraints.push(Rc::clone(added)),
            Some(known) if !several_classes && known.classes.len() <= MOST_RANGES => {
                *known = Rc::new(intersection(known, added));
            }
            _ => joined.exact = false,
        }
    }
    joined
}

fn intersection(a: &Constraint, b: &Constraint) -> Constraint {
    let overlaps = a.classes.iter().flat_map(|&(low, high)| {
        let reaching = &b.classes[b.classes.partition_point(|other| other.1 < low)..];
        let overlapping = reaching.iter().take_while(move |other| other.0 <= high);
        overlapping.map(move |other| (low.max(other.0), high.min(other.1)))
    });
    Constraint { key: a.key, classes: overlaps.collect(), null: a.null && b.null }
}
