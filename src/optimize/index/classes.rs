//! Sorting a key's values into classes.

use std::fmt;

use super::atom::{Atom, Kind};
use crate::ir::{Domain, Test};
use crate::pattern::{NeedleSet, TextSet};
use crate::value::Value;

pub(crate) type Class = u32;
pub(crate) const NULL_CLASS: Class = Class::MAX;

/// How a key's value gives its class.
pub(crate) enum Classifier {
    /// How many of these ordinals it has reached.
    Ordered(Domain, Ordinals),
    /// Its position among these texts, counted from 1; 0 for any other text.
    Equal(TextSet),
    /// How many of these bounds it has reached. A prefix has one at each end of its texts.
    Prefix(Vec<Box<[u8]>>),
    /// Class 0, and also the position from 1 of each of these texts that it contains.
    Substring(NeedleSet),
}

/// Sorted bounds. They are searched in 64 bits, which is much faster.
pub(crate) struct Ordinals {
    /// Each without as many low bits as it takes for all to fit.
    coarse: Vec<i64>,
    shift: u32,
    /// Empty if no bits are dropped.
    exact: Vec<i128>,
}

impl Ordinals {
    fn new(bounds: Vec<i128>) -> Ordinals {
        let bits = |&bound: &i128| 128 - (bound ^ (bound >> 127)).leading_zeros();
        let shift = bounds.iter().map(bits).max().unwrap_or(0).saturating_sub(63);
        let coarse = bounds.iter().map(|bound| (bound >> shift) as i64).collect();
        Ordinals { coarse, shift, exact: if shift == 0 { Vec::new() } else { bounds } }
    }

    #[inline]
    pub(crate) fn class(&self, ordinal: i128) -> Class {
        let reached =
            match i64::try_from(if self.shift == 0 { ordinal } else { ordinal >> self.shift }) {
                Ok(coarse) => self.coarse.partition_point(|&bound| bound <= coarse),
                Err(_) if ordinal < 0 => 0,
                Err(_) => self.coarse.len(),
            };
        // The dropped bits seldom put more than the last of those above it.
        let is_above = |back: usize| {
            self.exact.get(reached.wrapping_sub(back)).is_some_and(|&bound| bound > ordinal)
        };
        match self.shift {
            0 => reached as Class,
            _ if is_above(2) => self.exact.partition_point(|&bound| bound <= ordinal) as Class,
            _ => (reached - usize::from(is_above(1))) as Class,
        }
    }
}

/// The classes of one row.
pub(crate) struct Classes {
    pub(crate) by_key: Box<[Class]>,
    /// The further classes of substring keys, each after its key.
    pub(super) further: Vec<(u32, Class)>,
}

impl Classes {
    pub(crate) fn new(keys: usize) -> Classes {
        Classes { by_key: vec![0; keys].into(), further: Vec::new() }
    }

    #[inline]
    pub(crate) fn start_row(&mut self) {
        self.further.clear();
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, key: usize, classifier: &Classifier, value: Value<'_>) {
        if let (Classifier::Substring(needles), Value::Text(text)) = (classifier, value) {
            self.find_substrings(key as u32, needles, text);
        }
        self.by_key[key] = classifier.class(value);
    }

    #[inline(never)]
    fn find_substrings(&mut self, key: u32, needles: &NeedleSet, text: &str) {
        /// Repeats do no harm, but a long text could have millions.
        const REPEATS: usize = 64;
        needles.find(text, |needle| {
            if self.further.len() == self.further.capacity() && self.further.len() >= REPEATS {
                self.further.sort_unstable();
                self.further.dedup();
                self.further.reserve(self.further.len());
            }
            self.further.push((key, needle as Class + 1));
        });
    }

    #[inline]
    pub(crate) fn further(&self, key: u32) -> impl Iterator<Item = Class> {
        self.further.iter().filter(move |(of, _)| *of == key).map(|&(_, class)| class)
    }
}

impl Classifier {
    #[inline(always)]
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
    pub(crate) fn count(&self) -> Class {
        let others = match self {
            Classifier::Ordered(_, bounds) => bounds.coarse.len(),
            Classifier::Equal(texts) => texts.iter().len(),
            Classifier::Substring(needles) => needles.len(),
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
            (Classifier::Equal(all), _) => {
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

/// The classifier that answers all of `atoms`, which are of one kind.
pub(super) fn classifier(atoms: &[Atom<'_>]) -> Option<Classifier> {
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
            let domain = Domain::of(atoms[0].subject.ty())?;
            Classifier::Ordered(domain, Ordinals::new(sorted(ends.flatten())))
        }
        Kind::Equal => Classifier::Equal(TextSet::new(texts)),
        Kind::Prefix => Classifier::Prefix(sorted(texts.flat_map(prefix_bounds))),
        Kind::Substring => {
            Classifier::Substring(NeedleSet::new(atoms.iter().flat_map(Atom::substrings))?)
        }
    })
}
