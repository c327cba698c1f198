//! A parsed pattern. Flags are already applied, so a node means the same wherever it stands.

use regex_syntax::hir::ClassUnicode;

use super::anchor::Anchor;

#[derive(Debug)]
pub(super) enum Node {
    /// One character out of a set. A literal is a set of one.
    Set(ClassUnicode),
    Anchor(Anchor),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture(u32, Box<Node>),
    Repeat {
        body: Box<Node>,
        min: u32,
        max: Option<u32>,
        greedy: bool,
    },
    Atomic(Box<Node>),
    Around {
        body: Box<Node>,
        behind: bool,
        negated: bool,
    },
    BackReference {
        group: u32,
        case: Case,
    },
    /// `\G`.
    PreviousEnd,
}

/// Which letters match their other case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Exact,
    Ascii,
    Unicode,
}

impl Node {
    pub(super) fn children(&self) -> &[Node] {
        match self {
            Node::Sequence(children) | Node::Alternatives(children) => children,
            Node::Capture(_, body)
            | Node::Atomic(body)
            | Node::Repeat { body, .. }
            | Node::Around { body, .. } => std::slice::from_ref(body),
            Node::Set(_) | Node::Anchor(_) | Node::BackReference { .. } | Node::PreviousEnd => &[],
        }
    }

    /// The nodes that match one after another, with groups opened.
    pub(super) fn steps<'n>(&'n self, steps: &mut Vec<&'n Node>) {
        match self {
            Node::Sequence(_) | Node::Capture(..) => {
                self.children().iter().for_each(|child| child.steps(steps));
            }
            _ => steps.push(self),
        }
    }

    pub(super) fn as_char(&self) -> Option<char> {
        match self {
            Node::Set(set) => match set.ranges() {
                [only] if only.start() == only.end() => Some(only.start()),
                _ => None,
            },
            _ => None,
        }
    }

    /// The longest run of literal characters that every match contains.
    pub(super) fn longest_literal(&self) -> String {
        let mut steps = Vec::new();
        self.steps(&mut steps);
        let runs = steps.split(|step| step.as_char().is_none());
        let runs = runs.map(|run| run.iter().filter_map(|step| step.as_char()).collect());
        let repeated = steps.iter().filter_map(|step| match step {
            Node::Repeat { body, min: 1.., .. } => Some(body.longest_literal()),
            _ => None,
        });
        runs.chain(repeated).max_by_key(String::len).unwrap_or_default()
    }

    /// The number of characters in a match, if there is just one way to match.
    fn fixed_length(&self) -> Option<u32> {
        match self {
            Node::Set(_) => Some(1),
            Node::Anchor(_) | Node::Around { .. } | Node::PreviousEnd => Some(0),
            Node::Repeat { body, min, max, .. } if Some(*min) == *max => {
                body.fixed_length()?.checked_mul(*min)
            }
            Node::Repeat { .. } | Node::Alternatives(_) | Node::BackReference { .. } => None,
            Node::Sequence(_) | Node::Capture(..) | Node::Atomic(_) => self
                .children()
                .iter()
                .try_fold(0, |sum, child| child.fixed_length()?.checked_add(sum)),
        }
    }

    /// Whether Java lets this stand in a look-behind.
    pub(super) fn has_obvious_length(&self) -> bool {
        let obvious = match self {
            Node::Around { .. } => return true,
            Node::BackReference { .. } => false,
            Node::Repeat { min: 0, max: Some(1), .. } => true,
            Node::Repeat { body, max, .. } => {
                body.fixed_length().is_some_and(|length| length <= 1 || max.is_some())
            }
            _ => true,
        };
        obvious && self.children().iter().all(Node::has_obvious_length)
    }
}
