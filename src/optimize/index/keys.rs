//! Choosing the keys, and sorting their values into classes.

use std::fmt;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use hashbrown::{HashMap, HashSet};

use crate::ir::{Domain, Expr, Node, Test};
use crate::optimize::Conjuncts;
use crate::pattern::TextSet;
use crate::value::{Type, Value};

pub(crate) type Class = u32;
pub(crate) const NULL_CLASS: Class = Class::MAX;

/// Past this many bytes of substrings, the fastest automaton takes too much memory.
const LARGEST_DFA_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Ordered,
    Equal,
    Prefix,
    Substring,
}

impl Kind {
    /// How many tests it takes for one look-up to be cheaper, for a row and for a block of rows.
    fn break_even(self) -> (usize, usize) {
        match self {
            Kind::Equal => (4, 24),
            Kind::Ordered | Kind::Prefix => (8, 160),
            Kind::Substring => (16, 64),
        }
    }
}

/// How a key's value gives its class.
pub(crate) enum Classifier {
    /// How many of these ordinals it has reached.
    Ordered(Domain, Ordinals),
    /// Its position among these texts, counted from 1; 0 for any other text.
    Equal(TextSet),
    /// How many of these bounds it has reached. A prefix has one at each end of its texts.
    Prefix(Vec<Box<[u8]>>),
    /// Class 0, and also the position from 1 of each of these texts that it contains.
    Substring(TextSet, AhoCorasick),
}

/// Sorted; searching is faster when they fit in 64 bits.
pub(crate) enum Ordinals {
    Narrow(Vec<i64>),
    Wide(Vec<i128>),
}

impl Ordinals {
    #[inline]
    pub(crate) fn class(&self, ordinal: i128) -> Class {
        match self {
            Ordinals::Narrow(bounds) => match i64::try_from(ordinal) {
                Ok(ordinal) => bounds.partition_point(|&bound| bound <= ordinal) as Class,
                Err(_) if ordinal < 0 => 0,
                Err(_) => bounds.len() as Class,
            },
            Ordinals::Wide(bounds) => bounds.partition_point(|&bound| bound <= ordinal) as Class,
        }
    }
}

/// The classes of one row.
#[derive(Default)]
pub(crate) struct Classes {
    pub(crate) by_key: Vec<Class>,
    /// The further classes of substring keys, each after its key; sorted.
    pub(super) further: Vec<(u32, Class)>,
}

impl Classes {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.by_key.clear();
        self.further.clear();
    }

    /// Adds the next key's value.
    #[inline]
    pub(crate) fn push(&mut self, classifier: &Classifier, value: Value<'_>) {
        if let (Classifier::Substring(_, automaton), Value::Text(text)) = (classifier, value) {
            self.find_substrings(automaton, text);
        }
        self.by_key.push(classifier.class(value));
    }

    fn find_substrings(&mut self, automaton: &AhoCorasick, text: &str) {
        let key = self.by_key.len() as u32;
        for found in automaton.find_overlapping_iter(text) {
            let class = (key, found.pattern().as_u32() + 1);
            if let Err(at) = self.further.binary_search(&class) {
                self.further.insert(at, class);
            }
        }
    }

    #[inline]
    pub(super) fn further(&self, key: u32) -> impl Iterator<Item = Class> {
        self.further.iter().filter(move |(of, _)| *of == key).map(|&(_, class)| class)
    }
}

impl Classifier {
    #[inline]
    pub(crate) fn class(&self, value: Value<'_>) -> Class {
        match (self, value) {
            (Classifier::Ordered(domain, bounds), _) => {
                domain.ordinal(value).map_or(NULL_CLASS, |ordinal| bounds.class(ordinal))
            }
            (Classifier::Equal(texts), Value::Text(text)) => {
                texts.position(text).map_or(0, |at| at as Class + 1)
            }
            (Classifier::Prefix(bounds), Value::Text(text)) => {
                prefix_class(bounds, text.as_bytes())
            }
            (Classifier::Substring(..), Value::Text(_)) => 0,
            _ => NULL_CLASS,
        }
    }

    /// How many classes there are, beside NULL's.
    pub(super) fn count(&self) -> Class {
        let others = match self {
            Classifier::Ordered(_, Ordinals::Narrow(bounds)) => bounds.len(),
            Classifier::Ordered(_, Ordinals::Wide(bounds)) => bounds.len(),
            Classifier::Equal(texts) | Classifier::Substring(texts, _) => texts.iter().len(),
            Classifier::Prefix(bounds) => bounds.len(),
        };
        others as Class + 1
    }

    pub(crate) fn has_further_classes(&self) -> bool {
        matches!(self, Classifier::Substring(..))
    }

    /// The inclusive ranges of classes in which a test of this key can be true, in order.
    pub(super) fn classes_of(&self, atom: &Atom<'_>) -> Vec<(Class, Class)> {
        match (self, atom.test) {
            (Classifier::Ordered(_, bounds), Test::Ranges(ranges)) => ranges
                .as_slice()
                .iter()
                .map(|&(low, high)| (bounds.class(low), bounds.class(high)))
                .collect(),
            (Classifier::Equal(all) | Classifier::Substring(all, _), _) => {
                let positions = atom.texts().filter_map(|text| all.position(text));
                positions.map(|at| (at as Class + 1, at as Class + 1)).collect()
            }
            (Classifier::Prefix(bounds), _) => atom
                .texts()
                .map(prefix_bounds)
                .map(|[first, past]| {
                    (prefix_class(bounds, &first), prefix_class(bounds, &past) - 1)
                })
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn prefix_class(bounds: &[Box<[u8]>], text: &[u8]) -> Class {
    bounds.partition_point(|bound| **bound <= *text) as Class
}

/// The least text with a prefix, and a bound above them all: UTF-8 has no byte 0xFF.
fn prefix_bounds(prefix: &str) -> [Box<[u8]>; 2] {
    [prefix.as_bytes().into(), [prefix.as_bytes(), &[0xff]].concat().into()]
}

impl fmt::Display for Classifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Classifier::Ordered(..) => "range bounds",
            Classifier::Equal(_) => "texts",
            Classifier::Prefix(_) => "prefix bounds",
            Classifier::Substring(..) => "substrings",
        };
        write!(f, "{} {what}", self.count() - 1)
    }
}

/// A test that a key can answer.
pub(super) struct Atom<'e> {
    subject: &'e Expr,
    pub(super) test: &'e Test,
    kind: Kind,
    /// The prefix or substring that a pattern needs.
    literal: Option<&'e str>,
    /// If not, the test can still be false in its classes.
    pub(super) exact: bool,
}

impl<'e> Atom<'e> {
    pub(super) fn of(expr: &'e Expr) -> Option<Atom<'e>> {
        let Node::Test(subject, test) = expr.node() else { return None };
        let (kind, literal, exact) = match &**test {
            _ if subject.is_volatile() => return None,
            Test::Null | Test::Texts(_) if *subject.ty() == Type::String => {
                (Kind::Equal, None, true)
            }
            Test::Null | Test::Ranges(_) => {
                (Domain::of(subject.ty()).map(|_| Kind::Ordered)?, None, true)
            }
            Test::Like(like) => match like.prefix() {
                Some(prefix) => (Kind::Prefix, Some(prefix), like.is_prefix()),
                None => {
                    let longest = like.literals().max_by_key(|needle| needle.len())?;
                    (Kind::Substring, Some(longest), like.as_substring().is_some())
                }
            },
            Test::Regex(regex) => (Kind::Substring, Some(regex.required()?), false),
            _ => return None,
        };
        let literal = literal.map(|needle| needle.as_str());
        (literal != Some("")).then_some(Atom { subject, test, kind, literal, exact })
    }

    fn texts(&self) -> impl Iterator<Item = &'e str> {
        let members = match self.test {
            Test::Texts(texts) => Some(texts.iter()),
            _ => None,
        };
        members.into_iter().flatten().chain(self.literal)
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
        chosen.retain(|atoms| atoms.len() >= atoms[0].kind.break_even().0);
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

fn classifier(atoms: &[Atom<'_>]) -> Option<Classifier> {
    fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = items.collect();
        items.sort_unstable();
        items.dedup();
        items
    }
    let texts = atoms.iter().flat_map(Atom::texts);
    Some(match atoms[0].kind {
        Kind::Ordered => {
            let ranges = atoms.iter().flat_map(|atom| match atom.test {
                Test::Ranges(ranges) => ranges.as_slice(),
                _ => &[],
            });
            let ends = ranges
                .flat_map(|&(low, high)| [(low > i128::MIN).then_some(low), high.checked_add(1)]);
            let bounds = sorted(ends.flatten());
            let narrow: Result<_, _> = bounds.iter().map(|&bound| i64::try_from(bound)).collect();
            let domain = Domain::of(atoms[0].subject.ty())?;
            Classifier::Ordered(domain, narrow.map_or(Ordinals::Wide(bounds), Ordinals::Narrow))
        }
        Kind::Equal => Classifier::Equal(TextSet::new(texts)),
        Kind::Prefix => Classifier::Prefix(sorted(texts.flat_map(prefix_bounds))),
        Kind::Substring => {
            let texts = TextSet::new(texts);
            let small = texts.iter().map(str::len).sum::<usize>() <= LARGEST_DFA_BYTES;
            let kind = if small { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
            let automaton = AhoCorasick::builder().kind(Some(kind)).build(texts.iter()).ok()?;
            Classifier::Substring(texts, automaton)
        }
    })
}
