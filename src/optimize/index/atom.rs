//! The tests that a key can answer.

use crate::ir::{Cased, Domain, Expr, Node, Test};
use crate::pattern::{Like, Needle, Sought};
use crate::value::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Ordered,
    Equal,
    Prefix,
    Substring,
}

pub(super) struct Atom<'e> {
    pub(super) subject: &'e Expr,
    pub(super) test: &'e Test,
    pub(super) kind: Kind,
    /// The prefix or substring that a pattern needs.
    pub(super) literal: Option<&'e Needle>,
    /// Characters that let a text match without the literal.
    exceptions: Vec<String>,
    /// If not, the test can still be false in its classes.
    pub(super) exact: bool,
}

impl<'e> Atom<'e> {
    pub(super) fn of(expr: &'e Expr) -> Option<Atom<'e>> {
        let Node::Test(subject, test) = expr.node() else { return None };
        let longest = |like: &'e Like| like.literals().max_by_key(|needle| needle.len());
        let mut exceptions = Vec::new();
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
                None => (Kind::Substring, Some(longest(like)?), like.as_substring().is_some()),
            },
            Test::Regex(regex) => (Kind::Substring, Some(regex.required()?), false),
            Test::Cased(Cased {
                unusual: Some(unusual), on_unmapped, unmapped_decides, ..
            }) => {
                let Test::Like(like) = &**on_unmapped else { return None };
                exceptions = unusual.iter().map(char::to_string).collect();
                (
                    Kind::Substring,
                    Some(longest(like)?),
                    *unmapped_decides && like.as_substring().is_some(),
                )
            }
            _ => return None,
        };
        literal.is_none_or(|needle| needle.len() > 0).then_some(Atom {
            subject,
            test,
            kind,
            literal,
            exceptions,
            exact,
        })
    }

    /// The texts that an equality or a prefix names.
    pub(super) fn texts(&self) -> impl Iterator<Item = &'e str> {
        let members = match self.test {
            Test::Texts(texts) => Some(texts.iter()),
            _ => None,
        };
        members.into_iter().flatten().chain(self.literal.map(Needle::as_str))
    }

    /// The literal and then the exceptions, one of which a match contains.
    pub(super) fn substrings(&self) -> impl Iterator<Item = Sought<'_>> {
        let literal = self.literal.map(|needle| (needle.as_str(), needle.is_blind()));
        literal.into_iter().chain(self.exceptions.iter().map(|char| (char.as_str(), false)))
    }
}
