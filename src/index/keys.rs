//! Choosing the keys.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::atom::{Atom, Kind};
use super::cheap::is_cheap;
use super::test_set::{MOST_TESTS, TestSet};
use super::{Class, Classifier};
use crate::ir::{Expr, Node};

/// Which tests become keys.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Choice {
    /// Every test of a cheap subject. For one row a key costs less than a jump that depends on the data.
    AllCheap,
    /// Only those of subjects that many streams test, as a block of rows takes single tests in SIMD.
    Shared,
}

impl Kind {
    /// How many tests it takes for one look-up to be cheaper, for a row and for a block of rows.
    fn break_even(self) -> (usize, usize) {
        match self {
            Kind::Equal => (5, 24),
            Kind::Ordered(_) => (8, 64),
            Kind::Presence | Kind::Prefix => (8, 160),
            Kind::Substring | Kind::Answers => (4, 64),
        }
    }
}

/// What is computed from one subject's value: one key, or for a set of tests several.
#[derive(Clone)]
pub(crate) enum Sorter {
    Classifier(Arc<Classifier>),
    Tests(Arc<TestSet>),
}

/// An expression that the index asks about.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) expr: Expr,
    pub(crate) sorter: Sorter,
    /// The number of its key, or of the first of its keys.
    pub(crate) key: u32,
    /// How many tests it answers.
    uses: usize,
    kind: Kind,
}

impl Subject {
    pub(crate) fn is_cheap(&self) -> bool {
        is_cheap(&self.expr)
    }

    /// Whether so many tests ask about it that even a costly way to compute it pays.
    pub(crate) fn is_popular(&self) -> bool {
        self.uses >= self.kind.break_even().0
    }
}

#[derive(Default)]
pub(super) struct Keys {
    /// Subjects with a classifier come first, so that their positions are the numbers of their keys.
    pub(super) subjects: Vec<Subject>,
    /// The number of classes of each key, beside NULL's.
    pub(super) class_counts: Vec<Class>,
    /// The positions in `subjects` that ask about each node.
    by_node: HashMap<usize, Vec<u32>>,
}

/// One place where a stream tests a subject.
#[derive(Clone, Copy)]
struct Use<'e> {
    atom: Atom<'e>,
    /// Whether an earlier term of an AND can spare the test.
    is_guarded: bool,
}

impl Keys {
    pub(super) fn choose(conditions: &[Vec<Expr>], choice: Choice) -> Keys {
        /// More patterns on one subject are found sooner by their literals than by several automata.
        const MOST_PATTERNS: usize = 2 * MOST_TESTS;
        let (mut keys, mut patterned) = (Keys::default(), Vec::new());
        for uses in grouped(uses_in(conditions), |it| Some(it.atom.subject.before_retyping().id()))
        {
            let subject = uses[0].atom.subject;
            // What some stream computes for every row is as good as free.
            let is_free = !subject.has_effect() && uses.iter().any(|it| !it.is_guarded);
            let is_cheap = choice == Choice::AllCheap && (is_free || is_cheap(subject));
            let (by_value, others): (Vec<Use<'_>>, Vec<_>) =
                uses.iter().partition(|it| it.atom.kind_by_value().is_some());
            keys.add_classifiers(by_value, Atom::kind_by_value, is_cheap);
            let is_worth_it = is_cheap || others.len() >= Kind::Answers.break_even().0;
            if choice == Choice::AllCheap && is_worth_it && others.len() <= MOST_PATTERNS {
                patterned.push(others);
            } else {
                keys.add_classifiers(others, |atom| Some(atom.literal()?.kind), false);
            }
        }
        patterned.iter().for_each(|uses| keys.add_test_sets(uses));
        keys
    }

    /// Adds a key for each kind of `uses` that pays.
    fn add_classifiers<'e>(
        &mut self,
        uses: Vec<Use<'e>>,
        kind_of: impl Fn(&Atom<'e>) -> Option<Kind>,
        is_cheap: bool,
    ) {
        for uses in grouped(uses, |it| kind_of(&it.atom)) {
            let atoms: Vec<_> = uses.iter().map(|it| it.atom).collect();
            let Some(kind) = kind_of(&atoms[0]) else { continue };
            // A search that stands behind another term seldom runs, so it counts for a quarter.
            let quarters =
                |it: &Use<'_>| if kind == Kind::Substring && it.is_guarded { 1 } else { 4 };
            let pays =
                is_cheap || uses.iter().map(quarters).sum::<usize>() >= 4 * kind.break_even().0;
            if let Some(classifier) = pays.then(|| Classifier::new(kind, &atoms)).flatten() {
                let count = classifier.count();
                self.add(&uses, kind, Sorter::Classifier(Arc::new(classifier)), [count]);
            }
        }
    }

    fn add_test_sets(&mut self, uses: &[Use<'_>]) {
        let by_test = grouped(uses.to_vec(), |it| Some(Arc::as_ptr(it.atom.test)));
        let test_of = |uses: &Vec<Use<'_>>| {
            let can_wait = uses[0].atom.test.is_costly() && uses.iter().all(|it| it.is_guarded);
            (Arc::clone(uses[0].atom.test), can_wait)
        };
        let mut tests: Vec<_> = by_test.iter().map(test_of).collect();
        tests.sort_by_key(|(_, can_wait)| *can_wait);
        for tests in tests.chunks(MOST_TESTS) {
            let set = Arc::new(TestSet::new(tests.to_vec()));
            self.add(uses, Kind::Answers, Sorter::Tests(Arc::clone(&set)), set.class_counts());
        }
    }

    fn add(
        &mut self,
        uses: &[Use<'_>],
        kind: Kind,
        sorter: Sorter,
        class_counts: impl IntoIterator<Item = Class>,
    ) {
        let (expr, key) = (uses[0].atom.subject.clone(), self.class_counts.len() as u32);
        self.by_node
            .entry(expr.before_retyping().id())
            .or_default()
            .push(self.subjects.len() as u32);
        self.subjects.push(Subject { expr, sorter, key, uses: uses.len(), kind });
        self.class_counts.extend(class_counts);
    }

    /// The subjects that evaluate `expr`, and so show whether it fails.
    pub(super) fn subjects_of(&self, expr: &Expr) -> impl Iterator<Item = (Kind, &Subject)> {
        let positions = self.by_node.get(&expr.before_retyping().id()).into_iter().flatten();
        positions.map(|&at| &self.subjects[at as usize]).map(|subject| (subject.kind, subject))
    }

    /// Whether a value can be in several classes of this key at once.
    pub(super) fn has_further_classes(&self, key: u32) -> bool {
        let sorter = self.subjects.get(key as usize).map(|subject| &subject.sorter);
        matches!(sorter, Some(Sorter::Classifier(it)) if it.has_further_classes())
    }

    pub(super) fn has_any_further_classes(&self) -> bool {
        (0..self.subjects.len() as u32).any(|key| self.has_further_classes(key))
    }

    /// The classifiers, by the numbers of their keys.
    pub(super) fn classifiers(&self) -> Vec<Arc<Classifier>> {
        let classifier = |subject: &Subject| match &subject.sorter {
            Sorter::Classifier(classifier) => Some(Arc::clone(classifier)),
            Sorter::Tests(_) => None,
        };
        self.subjects.iter().map_while(classifier).collect()
    }

    /// Whether the keys also beat testing whole blocks of rows with SIMD.
    pub(super) fn suit_blocks(&self) -> bool {
        let weight = |it: &Subject| if it.kind == Kind::Substring { 10 } else { 1 };
        let tests: usize = self.subjects.iter().map(|it| it.uses * weight(it)).sum();
        let look_ups = self.subjects.iter().map(|it| it.kind.break_even().1 * weight(it)).sum();
        !self.subjects.is_empty() && tests >= look_ups
    }
}

/// The tests that streams combine with AND, OR, NOT and CASE.
fn uses_in(conditions: &[Vec<Expr>]) -> Vec<Use<'_>> {
    let (mut uses, mut seen, mut pending) = (Vec::new(), HashSet::new(), Vec::new());
    for conjuncts in conditions {
        seen.clear();
        pending.extend(conjuncts.iter().enumerate().rev().map(|(at, term)| (term, at > 0)));
        while let Some((expr, is_guarded)) = pending.pop() {
            if let Some(atom) = Atom::of(expr) {
                uses.push(Use { atom, is_guarded });
            } else if matches!(
                expr.node(),
                Node::And(_) | Node::Or(_) | Node::Not(_) | Node::Case(..)
            ) && seen.insert(expr.id())
            {
                let (guards, mut at) = (!matches!(expr.node(), Node::Or(_)), 0..);
                expr.node().for_each_child(|child| {
                    pending.push((child, (at.next() > Some(0) && guards) || is_guarded));
                });
            }
        }
    }
    uses
}

/// The uses that share each name, in the order in which the names first appear.
fn grouped<'e, Name: Eq + std::hash::Hash>(
    uses: Vec<Use<'e>>,
    name_of: impl Fn(&Use<'e>) -> Option<Name>,
) -> Vec<Vec<Use<'e>>> {
    let (mut groups, mut positions) = (Vec::<Vec<_>>::new(), HashMap::new());
    for (name, each) in uses.iter().filter_map(|each| Some((name_of(each)?, *each))) {
        let at = *positions.entry(name).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(each);
    }
    groups
}
