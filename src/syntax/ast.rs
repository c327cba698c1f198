//! A condition as it was written, with no name resolved and no type known.

use std::borrow::Cow;
use std::sync::Arc;

use super::Span;
use crate::value::{List, Type, recurse};

#[derive(Debug)]
pub(crate) struct Ast<'s> {
    pub(crate) kind: Kind<'s>,
    /// The operands, in the order that each [`Kind`] describes.
    pub(crate) children: Vec<Ast<'s>>,
    pub(crate) span: Span,
    /// The number of levels below this node.
    pub(super) depth: usize,
}

#[derive(Debug)]
pub(crate) enum Kind<'s> {
    Literal(Literal<'s>),
    /// A field, a lambda's parameter, or a function that needs no brackets.
    Name(Cow<'s, str>),
    /// As an argument, `*` for every field, or `child.*` for every member.
    Star,
    /// `child.name`
    Member(Cow<'s, str>),
    /// `first[second]`
    Index,
    /// A prefix or infix operator, by its name in the function registry.
    Operator(&'static str),
    /// A function, by its lower-case name. Forms such as `TRIM(x FROM y)` are the calls they stand for.
    Call(Cow<'s, str>),
    /// `child AS name`, as a member of a struct.
    Alias(Cow<'s, str>),
    /// `name => child`, as an argument.
    Named(Cow<'s, str>),
    /// `parameters -> child`
    Lambda(Vec<Cow<'s, str>>),
    /// CAST and `::`, or with `or_null` TRY_CAST.
    Cast {
        to: Type,
        or_null: bool,
    },
    /// The subject if there is one, each WHEN and its THEN, and the ELSE if there is one.
    Case {
        has_subject: bool,
    },
    /// The subject, then the predicate's operands.
    Predicate {
        test: Predicate,
        negated: bool,
    },
    Not,
    /// A chain of two or more terms. `Or` is one too.
    And,
    Or,
    /// One of the comparisons that were set aside when Hop XML was flattened.
    HopLeaf {
        index: usize,
        negated: bool,
    },
    /// Each operator joins all that stands before it with the next child.
    HopGroup {
        operators: Vec<(HopOperator, Span)>,
        negated: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Literal<'s> {
    Null,
    Boolean(bool),
    /// A number as it is written, with its sign and suffix.
    Number(Cow<'s, str>),
    /// A string, with its escapes and parameters replaced.
    Text(Cow<'s, str>),
    /// The value of a `${NAME}` outside a string.
    Parameter(&'s str),
    /// A `${NAME}` that is a list.
    List(&'s Arc<List>),
    /// A type's name and a string, as in `DATE '2020-02-29'` and `X'1F'`.
    Typed(&'s str, Cow<'s, str>),
    Interval(Vec<IntervalPart<'s>>),
}

/// `-1 DAY`, `'2' HOURS` or `'1:30' HOUR TO MINUTE`.
#[derive(Clone, Debug)]
pub(crate) struct IntervalPart<'s> {
    pub(crate) negative: bool,
    pub(crate) value: Cow<'s, str>,
    pub(crate) unit: &'s str,
    pub(crate) to_unit: Option<&'s str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Predicate {
    Between,
    In,
    /// `like`, `ilike` or `rlike`, with a pattern and perhaps an escape character.
    Match(&'static str),
    /// `like` or `ilike`, with a list of patterns.
    MatchMany(&'static str, Quantifier),
    Null,
    Unknown,
    Truth(bool),
    DistinctFrom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HopOperator {
    Or,
    And,
    OrNot,
    AndNot,
    Xor,
}

/// Drops a deep tree on a growing stack, since a host may raise the nesting limit past what its own
/// holds.
impl Drop for Ast<'_> {
    fn drop(&mut self) {
        if self.depth > 1 {
            recurse(|| self.children.clear());
        }
    }
}
