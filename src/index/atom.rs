//! The predicates that a key can answer.

use std::sync::{Arc, LazyLock};

use crate::ir::{Cased, Domain, Expr, Node, Ranges, Test};
use crate::pattern::{Like, Needle, Sought};
use crate::value::Type;

/// A list with more members is looked up where it stands, rather than copied into a classifier.
const MOST_COPIED_MEMBERS: usize = 4096;

/// How a key sorts its subject's values; see [`Classifier`](super::Classifier).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Ordered(Domain),
    Equal,
    Presence,
    Prefix,
    Substring,
    /// By the answers of a [`TestSet`](super::test_set::TestSet).
    Answers,
}

/// A test of one subject against constants.
#[derive(Clone, Copy)]
pub(super) struct Atom<'e> {
    pub(super) subject: &'e Expr,
    pub(super) test: &'e Arc<Test>,
}

/// The fixed text that every match of a pattern holds.
pub(super) struct Literal<'e> {
    /// `Prefix` or `Substring`.
    pub(super) kind: Kind,
    pub(super) needle: &'e Needle,
    /// The characters that let a text match without the needle.
    exceptions: Vec<String>,
    /// Whether a text that holds the needle always matches.
    pub(super) decides: bool,
}

impl<'e> Atom<'e> {
    /// The atom that a predicate is. A boolean field or call is a test of itself for being true.
    pub(super) fn of(predicate: &'e Expr) -> Option<Atom<'e>> {
        static IS_TRUE: LazyLock<Arc<Test>> =
            LazyLock::new(|| Arc::new(Test::Ranges(Ranges::new(Domain::Typed, vec![(1, 1)]))));
        match predicate.node() {
            _ if predicate.is_volatile() => None,
            Node::Test(subject, test) => Some(Atom { subject, test }),
            Node::Field(_) | Node::Call(..) | Node::Apply(..) => {
                Some(Atom { subject: predicate, test: &IS_TRUE })
            }
            _ => None,
        }
    }

    /// The kind of key that answers it by one look-up of the whole value, if there is one.
    pub(super) fn kind_by_value(&self) -> Option<Kind> {
        let members = match &**self.test {
            Test::Null => 0,
            Test::Texts(texts) => texts.iter().len(),
            Test::Ranges(ranges) => ranges.as_slice().len(),
            _ => return None,
        };
        match self.subject.ty() {
            _ if members > MOST_COPIED_MEMBERS => None,
            Type::String => Some(Kind::Equal),
            ty => Some(Domain::of(ty).map_or(Kind::Presence, Kind::Ordered)),
        }
    }

    pub(super) fn literal(&self) -> Option<Literal<'e>> {
        let longest = |like: &'e Like| like.literals().max_by_key(|needle| needle.len());
        let mut exceptions = Vec::new();
        let (kind, needle, decides) = match &**self.test {
            Test::Like(like) => match like.prefix() {
                Some(prefix) => (Kind::Prefix, prefix, like.is_prefix()),
                None => (Kind::Substring, longest(like)?, like.as_substring().is_some()),
            },
            Test::Regex(regex) => (Kind::Substring, regex.required()?, false),
            Test::Cased(Cased {
                unusual: Some(unusual), on_unmapped, unmapped_decides, ..
            }) => {
                let Test::Like(like) = &**on_unmapped else { return None };
                exceptions = unusual.iter().map(char::to_string).collect();
                let decides = *unmapped_decides && like.as_substring().is_some();
                (Kind::Substring, longest(like)?, decides)
            }
            _ => return None,
        };
        (needle.len() > 0).then_some(Literal { kind, needle, exceptions, decides })
    }

    /// The texts that an equality or a prefix names.
    pub(super) fn texts(&self) -> impl Iterator<Item = &'e str> + use<'e> {
        let members = match &**self.test {
            Test::Texts(texts) => Some(texts.iter()),
            _ => None,
        };
        members.into_iter().flatten().chain(self.literal().map(|literal| literal.needle.as_str()))
    }
}

impl Literal<'_> {
    /// The needle and then the exceptions, one of which a match contains.
    pub(super) fn substrings(&self) -> impl Iterator<Item = Sought<'_>> {
        let exceptions = self.exceptions.iter().map(|char| (char.as_str(), false));
        [(self.needle.as_str(), self.needle.is_blind())].into_iter().chain(exceptions)
    }
}
