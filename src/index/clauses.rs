//! Covering a condition with clauses: if a row satisfies none, the condition is not true, and it
//! fails only if one of its keys does.

use std::rc::Rc;

use super::atom::{Atom, Kind};
use super::keys::{Keys, Sorter, Subject};
use super::{Class, Classifier};
use crate::ir::{Expr, Node, Test};
use crate::value::Value;

/// Deeper parts of a condition are left to its bytecode.
const DEPTH: u32 = 16;
/// The levels that a CASE counts for, as each of its conditions is covered twice.
const CASE_LEVELS: u32 = 6;
/// A CASE with more arms is left to the bytecode, as each arm repeats the conditions before it.
const MOST_ARMS: usize = 8;

/// The classes that one key must be in.
#[derive(Clone)]
pub(crate) struct Constraint {
    pub(crate) key: u32,
    /// Inclusive ranges, in order and apart.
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
    /// Whether a row that satisfies the constraints is a match, and not just a candidate.
    pub(super) exact: bool,
}

/// One stream's clauses.
pub(super) struct Cover {
    pub(super) clauses: Vec<Clause>,
    /// The keys that the clauses rely on, in order.
    pub(super) keys: Vec<u32>,
}

impl Cover {
    pub(super) fn of(conjuncts: &[Expr], keys: &Keys) -> Cover {
        let (mut coverer, mut clauses) = (Coverer { keys, used: Vec::new() }, every_row(true));
        for conjunct in conjuncts {
            let Some(own) = coverer.clauses(conjunct, Wanted::TRUE, DEPTH) else {
                // This conjunct may fail, so only those before it can rule the stream out.
                clauses = coverer.both(clauses, every_row(false));
                break;
            };
            clauses = coverer.both(clauses, own);
        }
        coverer.used.sort_unstable();
        coverer.used.dedup();
        Cover { clauses, keys: coverer.used }
    }

    /// The cover of a stream of which nothing is known.
    pub(super) fn open() -> Cover {
        Cover { clauses: every_row(false), keys: Vec::new() }
    }

    /// Whether no key can rule the stream out.
    pub(super) fn is_open(&self) -> bool {
        self.clauses.iter().any(|clause| clause.constraints.is_empty())
    }
}

fn every_row(exact: bool) -> Vec<Clause> {
    vec![Clause { constraints: Vec::new(), exact }]
}

/// The truth values that a predicate is asked to have.
#[derive(Clone, Copy, PartialEq)]
struct Wanted {
    truth: bool,
    or_null: bool,
}

impl Wanted {
    const TRUE: Wanted = Wanted { truth: true, or_null: false };
    const NOT_TRUE: Wanted = Wanted { truth: false, or_null: true };
}

struct Coverer<'k> {
    keys: &'k Keys,
    used: Vec<u32>,
}

impl Coverer<'_> {
    /// The clauses of the rows for which `expr` is as `wanted`, or `None` if it has an effect that
    /// evaluating the keys would not show.
    fn clauses(&mut self, expr: &Expr, wanted: Wanted, depth: u32) -> Option<Vec<Clause>> {
        if let Some(clauses) = Atom::of(expr).and_then(|atom| self.atom_clauses(&atom, wanted)) {
            return Some(clauses);
        }
        match expr.node() {
            Node::Constant(constant) => Some(match constant.value() {
                Value::Bool(truth) if truth == wanted.truth => every_row(true),
                Value::Null if wanted.or_null => every_row(true),
                _ => Vec::new(),
            }),
            Node::Not(operand) if depth > 0 => {
                self.clauses(operand, Wanted { truth: !wanted.truth, ..wanted }, depth - 1)
            }
            Node::And(terms) | Node::Or(terms) if depth > 0 => {
                let needs_all = matches!(expr.node(), Node::And(_)) == wanted.truth;
                let mut clauses = if needs_all { every_row(true) } else { Vec::new() };
                for term in terms {
                    let own = self.clauses(term, wanted, depth - 1)?;
                    if needs_all { clauses = self.both(clauses, own) } else { clauses.extend(own) }
                }
                Some(clauses)
            }
            Node::Case(arms, otherwise) if depth >= CASE_LEVELS && arms.len() <= MOST_ARMS => {
                let depth = depth - CASE_LEVELS;
                // From the last arm back: its result where its condition is true, or else the rest.
                arms.iter().rev().try_fold(self.clauses(otherwise, wanted, depth)?, |rest, arm| {
                    let taken = self.clauses(&arm.0, Wanted::TRUE, depth)?;
                    let passed = self.clauses(&arm.0, Wanted::NOT_TRUE, depth)?;
                    let result = self.clauses(&arm.1, wanted, depth)?;
                    Some([self.both(taken, result), self.both(passed, rest)].concat())
                })
            }
            _ => (!expr.has_effect()).then(|| every_row(false)),
        }
    }

    /// `None` if no key evaluates the atom's subject.
    fn atom_clauses(&mut self, atom: &Atom<'_>, wanted: Wanted) -> Option<Vec<Clause>> {
        let keys = self.keys;
        let mut subjects = keys.subjects_of(atom.subject).peekable();
        let first_key = subjects.peek()?.1.key;
        let answered = subjects.find_map(|(kind, it)| self.answered_by(kind, it, atom, wanted));
        let (key, clauses) = answered.unwrap_or_else(|| (first_key, every_row(false)));
        self.used.push(key);
        Some(clauses)
    }

    /// The key of `subject` that tells where `atom` is as `wanted`, and the clauses on that key.
    fn answered_by(
        &self,
        kind: Kind,
        subject: &Subject,
        atom: &Atom<'_>,
        wanted: Wanted,
    ) -> Option<(u32, Vec<Clause>)> {
        let clause = |key, classes, null, exact| Clause {
            constraints: vec![Rc::new(Constraint { key, classes, null })],
            exact,
        };
        let (mut key, mut exact) = (subject.key, true);
        let mut classes = match &subject.sorter {
            Sorter::Tests(tests) => {
                let (nth, classes) = tests.classes_of(atom.test)?;
                key += nth;
                classes
            }
            Sorter::Classifier(it) if atom.kind_by_value() == Some(kind) => it.classes_of(atom),
            Sorter::Classifier(classifier) => {
                let literal = atom.literal().filter(|literal| literal.kind == kind)?;
                if let Classifier::Substring(needles) = &**classifier {
                    let positions = literal.substrings().filter_map(|it| needles.position(it));
                    let clauses = positions.enumerate().map(|(nth, at)| {
                        let exact = nth == 0 && literal.decides && needles.finds_exactly(at);
                        clause(key, vec![(at as Class + 1, at as Class + 1)], false, exact)
                    });
                    return (wanted == Wanted::TRUE).then(|| (key, clauses.collect()));
                }
                exact = literal.decides;
                (exact || wanted.truth).then(|| classifier.classes_of(atom))?
            }
        };
        if !wanted.truth {
            classes = complement(&classes, self.keys.class_counts[key as usize]);
        }
        let null = if matches!(**atom.test, Test::Null) { wanted.truth } else { wanted.or_null };
        Some((key, vec![clause(key, classes, null, exact)]))
    }

    /// The clauses of the rows that satisfy both lists. Where those would be many more than the two
    /// lists have, the longer list is left to the bytecode.
    fn both(&self, mut left: Vec<Clause>, mut right: Vec<Clause>) -> Vec<Clause> {
        /// These two keep the index's size in step with the text of the conditions.
        const MOST_CLAUSES: usize = 32;
        const MOST_RANGES: usize = 256;
        if left.len() > right.len() {
            std::mem::swap(&mut left, &mut right);
        }
        let ranges: usize =
            left.iter().flat_map(|clause| &clause.constraints).map(|each| each.classes.len()).sum();
        if right.len() > 1
            && (ranges > MOST_RANGES || (left.len() > 1 && left.len() * right.len() > MOST_CLAUSES))
        {
            right = every_row(false);
        }
        let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (left, right)));
        pairs.filter_map(|(left, right)| self.join(left, right)).collect()
    }

    /// The clause of the rows that satisfy both, unless there can be none.
    fn join(&self, left: &Clause, right: &Clause) -> Option<Clause> {
        /// These two keep a long AND from taking quadratic time.
        const MOST_KEYS: usize = 16;
        const MOST_RANGES: usize = 1024;
        let mut joined =
            Clause { constraints: left.constraints.clone(), exact: left.exact && right.exact };
        for added in &right.constraints {
            let has_one_class = !self.keys.has_further_classes(added.key);
            let has_room = joined.constraints.len() < MOST_KEYS;
            match joined.constraints.iter_mut().find(|known| known.key == added.key) {
                None if has_room => joined.constraints.push(Rc::clone(added)),
                Some(known) if has_one_class && known.classes.len() <= MOST_RANGES => {
                    *known = Rc::new(intersection(known, added)?);
                }
                _ => joined.exact = false,
            }
        }
        Some(joined)
    }
}

/// The ranges of the classes below `count` that are in none of `ranges`.
fn complement(ranges: &[(Class, Class)], count: Class) -> Vec<(Class, Class)> {
    let starts = [0].into_iter().chain(ranges.iter().map(|&(_, high)| high + 1));
    let ends = ranges.iter().map(|&(low, _)| low).chain([count]);
    starts.zip(ends).filter(|(low, past)| low < past).map(|(low, past)| (low, past - 1)).collect()
}

/// `None` if no class satisfies both.
fn intersection(a: &Constraint, b: &Constraint) -> Option<Constraint> {
    let overlaps = a.classes.iter().flat_map(|&(low, high)| {
        let reaching = &b.classes[b.classes.partition_point(|other| other.1 < low)..];
        let overlapping = reaching.iter().take_while(move |other| other.0 <= high);
        overlapping.map(move |other| (low.max(other.0), high.min(other.1)))
    });
    let both = Constraint { key: a.key, classes: overlaps.collect(), null: a.null && b.null };
    (both.null || !both.classes.is_empty()).then_some(both)
}
