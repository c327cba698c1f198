//! Sorting a key's values into classes.

use std::fmt;

use super::atom::{Atom, Kind};
use super::bounds::Ordinals;
use super::{Class, NULL_CLASS};
use crate::ir::{Domain, Test};
use crate::pattern::{NeedleSet, TextSet};
use crate::value::Value;

/// How a key's value gives its class.
pub(crate) enum Classifier {
    /// The class is how many of these ordinals the value has reached.
    Ordered(Domain, Ordinals),
    /// The class is the text's position among these, counted from 1, or 0 for any other text.
    Equal(TextSet),
    /// Every value but NULL is in class 0.
    Presence,
    /// The class is how many of these bounds the text has reached. A prefix has a bound at each end
    /// of the texts that start with it.
    Prefix(Vec<Box<[u8]>>),
    /// A text is in class 0, and also in a class for each of these needles that it contains: the
    /// needle's position, counted from 1.
    Substring(NeedleSet),
}

impl Classifier {
    /// The classifier that answers all of `atoms`.
    pub(super) fn new(kind: Kind, atoms: &[Atom<'_>]) -> Option<Classifier> {
        fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
            let mut items: Vec<_> = items.collect();
            items.sort_unstable();
            items.dedup();
            items
        }
        let texts = atoms.iter().flat_map(Atom::texts);
        Some(match kind {
            Kind::Ordered(domain) => {
                let ends = |&(low, high): &(i128, i128)| {
                    [(low > i128::MIN).then_some(low), high.checked_add(1)]
                };
                let bounds = atoms.iter().flat_map(ranges_of).flat_map(ends).flatten();
                Classifier::Ordered(domain, Ordinals::new(sorted(bounds)))
            }
            Kind::Equal => Classifier::Equal(TextSet::new(texts)),
            Kind::Presence => Classifier::Presence,
            Kind::Prefix => Classifier::Prefix(sorted(texts.flat_map(prefix_bounds))),
            Kind::Substring => {
                let literals: Vec<_> = atoms.iter().filter_map(Atom::literal).collect();
                Classifier::Substring(NeedleSet::new(
                    literals.iter().flat_map(|it| it.substrings()),
                )?)
            }
            Kind::Answers => return None,
        })
    }

    #[inline(always)]
    pub(crate) fn class(&self, value: Value<'_>) -> Class {
        match (self, value) {
            (Classifier::Ordered(domain, bounds), _)
                if let Some(ordinal) = domain.ordinal(value) =>
            {
                bounds.class(ordinal)
            }
            (Classifier::Equal(texts), Value::Text(text)) => class_among(texts, text),
            (Classifier::Prefix(bounds), Value::Text(text)) => {
                prefix_class(bounds, text.as_bytes())
            }
            (Classifier::Substring(..), Value::Text(_)) => 0,
            (Classifier::Presence, _) if !value.is_null() => 0,
            _ => NULL_CLASS,
        }
    }

    /// How many classes there are, beside NULL's.
    pub(crate) fn count(&self) -> Class {
        let others = match self {
            Classifier::Ordered(_, bounds) => bounds.as_slice().len(),
            Classifier::Equal(texts) => texts.iter().len(),
            Classifier::Substring(needles) => needles.len(),
            Classifier::Prefix(bounds) => bounds.len(),
            Classifier::Presence => 0,
        };
        others as Class + 1
    }

    /// Whether a value can be in several classes at once.
    pub(crate) fn has_further_classes(&self) -> bool {
        matches!(self, Classifier::Substring(..))
    }

    /// The inclusive ranges of classes in which `atom` can be true, in order.
    pub(super) fn classes_of(&self, atom: &Atom<'_>) -> Vec<(Class, Class)> {
        match self {
            Classifier::Ordered(_, bounds) => {
                let classes = |&(low, high): &(i128, i128)| (bounds.class(low), bounds.class(high));
                ranges_of(atom).iter().map(classes).collect()
            }
            Classifier::Equal(all) => atom
                .texts()
                .map(|text| class_among(all, text))
                .map(|class| (class, class))
                .collect(),
            Classifier::Prefix(bounds) => {
                let classes = |[first, past]: [Box<[u8]>; 2]| {
                    (prefix_class(bounds, &first), prefix_class(bounds, &past) - 1)
                };
                atom.texts().map(prefix_bounds).map(classes).collect()
            }
            Classifier::Substring(_) | Classifier::Presence => Vec::new(),
        }
    }
}

fn ranges_of<'e>(atom: &Atom<'e>) -> &'e [(i128, i128)] {
    match &**atom.test {
        Test::Ranges(ranges) => ranges.as_slice(),
        _ => &[],
    }
}

#[inline(always)]
fn class_among(texts: &TextSet, text: &str) -> Class {
    texts.position(text).map_or(0, |at| at as Class + 1)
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
            Classifier::Ordered(..) => "range bound",
            Classifier::Equal(_) => "text",
            Classifier::Presence => return f.write_str("NULL"),
            Classifier::Prefix(_) => "prefix bound",
            Classifier::Substring(..) => "substring",
        };
        let count = self.count() - 1;
        write!(f, "{count} {what}{}", if count == 1 { "" } else { "s" })
    }
}
