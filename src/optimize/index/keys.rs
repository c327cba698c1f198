//! Choosing the keys.

use hashbrown::{HashMap, HashSet};

use super::atom::{Atom, Kind};
use super::classes::{Classifier, classifier};
use crate::ir::{Expr, Node};
use crate::optimize::Conjuncts;

impl Kind {
    /// How many tests it takes for one look-up to be cheaper, for a row and for a block of rows.
    fn break_even(self) -> (usize, usize) {
        match self {
            Kind::Equal => (5, 24),
            Kind::Ordered | Kind::Prefix => (8, 160),
            Kind::Substring => (4, 64),
        }
    }
}

pub(super) struct Keys {
    pub(super) subjects: Vec<Expr>,
    pub(super) classifiers: Vec<Classifier>,
    positions: HashMap<(usize, Kind), u32>,
    /// Each key's kind, and how many tests it answers.
    #[cfg(feature = "arrow")]
    uses: Vec<(Kind, usize)>,
}

impl Keys {
    pub(super) fn choose(conditions: &[Conjuncts]) -> Option<Keys> {
        let mut chosen = atoms_by_key(conditions);
        // A search that stands behind another term seldom runs, so it counts for a quarter.
        let unguarded: HashSet<_> = conditions
            .iter()
            .filter(|terms| terms.len() == 1)
            .flat_map(|terms| match terms[0].node() {
                Node::Or(alternatives) => alternatives.as_slice(),
                _ => terms.as_slice(),
            })
            .filter_map(|term| Some(std::ptr::from_ref(Atom::of(term)?.test)))
            .collect();
        let quarters = |atom: &Atom<'_>| {
            if atom.kind != Kind::Substring || unguarded.contains(&std::ptr::from_ref(atom.test)) {
                4
            } else {
                1
            }
        };
        chosen.retain(|atoms| {
            atoms.iter().map(quarters).sum::<usize>() >= 4 * atoms[0].kind.break_even().0
        });
        let names = chosen.iter().map(|atoms| (atoms[0].subject.id(), atoms[0].kind));
        let keys = Keys {
            subjects: chosen.iter().map(|atoms| atoms[0].subject.clone()).collect(),
            classifiers: chosen.iter().map(|atoms| classifier(atoms)).collect::<Option<_>>()?,
            positions: names.zip(0..).collect(),
            #[cfg(feature = "arrow")]
            uses: chosen.iter().map(|atoms| (atoms[0].kind, atoms.len())).collect(),
        };
        (!chosen.is_empty()).then_some(keys)
    }

    pub(super) fn position(&self, atom: &Atom<'_>) -> Option<u32> {
        self.positions.get(&(atom.subject.id(), atom.kind)).copied()
    }

    /// Whether evaluating the keys shows any failure of `subject`.
    pub(super) fn evaluate(&self, subject: &Expr) -> bool {
        [Kind::Ordered, Kind::Equal, Kind::Prefix, Kind::Substring]
            .into_iter()
            .any(|kind| self.positions.contains_key(&(subject.id(), kind)))
    }

    #[cfg(feature = "arrow")]
    pub(super) fn suit_blocks(&self) -> bool {
        let test_cost = |kind| if kind == Kind::Substring { 10 } else { 1 };
        let cost = |tests: &dyn Fn(Kind, usize) -> usize| -> usize {
            self.uses.iter().map(|&(kind, uses)| tests(kind, uses) * test_cost(kind)).sum()
        };
        cost(&|_, uses| uses) >= cost(&|kind, _| kind.break_even().1)
    }
}

/// The tests that streams combine with AND, OR and NOT, grouped by the key that could answer them.
fn atoms_by_key(conditions: &[Conjuncts]) -> Vec<Vec<Atom<'_>>> {
    let (mut groups, mut positions) = (Vec::<Vec<Atom<'_>>>::new(), HashMap::new());
    for conjuncts in conditions {
        let (mut pending, mut seen) = (conjuncts.iter().collect::<Vec<_>>(), HashSet::new());
        while let Some(expr) = pending.pop() {
            if let Some(atom) = Atom::of(expr) {
                let at = *positions.entry((atom.subject.id(), atom.kind)).or_insert(groups.len());
                groups.resize_with(groups.len().max(at + 1), Vec::new);
                groups[at].push(atom);
            } else if matches!(expr.node(), Node::And(_) | Node::Or(_) | Node::Not(_))
                && seen.insert(expr.id())
            {
                expr.node().for_each_child(|child| pending.push(child));
            }
        }
    }
    groups
}
