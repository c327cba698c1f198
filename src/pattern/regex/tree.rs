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
    /// A node that never matches.
    pub(super) fn nothing() -> Node {
        Node::Set(ClassUnicode::empty())
    }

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

    /// The memory that the tree takes.
    pub(super) fn bytes(&self) -> usize {
        let parts = match self {
            Node::Set(set) => size_of_val(set.ranges()),
            _ => self.children().iter().map(Node::bytes).sum(),
        };
        size_of::<Node>() + parts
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

    /// The least and the greatest number of characters in a match.
    pub(super) fn lengths(&self) -> (usize, usize) {
        let inside = self.children().iter().map(Node::lengths);
        match self {
            Node::Set(_) => (1, 1),
            Node::Around { .. } => (0, 0),
            Node::BackReference { .. } => (0, usize::MAX),
            Node::Alternatives(_) => {
                inside.fold((usize::MAX, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)))
            }
            Node::Repeat { body, min, max, .. } => {
                let ((least, most), max) =
                    (body.lengths(), max.map_or(usize::MAX, |max| max as usize));
                (least.saturating_mul(*min as usize), most.saturating_mul(max))
            }
            _ => inside.fold((0, 0), |a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1))),
        }
    }

    /// Whether there is more than one way to match.
    fn has_choice(&self) -> bool {
        match self {
            Node::Around { .. } => false,
            Node::Alternatives(_) => true,
            Node::Repeat { min, max, .. } if Some(*min) != *max => true,
            _ => self.children().iter().any(Node::has_choice),
        }
    }

    /// Whether Java lets this stand in a look-behind.
    pub(super) fn has_obvious_length(&self) -> bool {
        let obvious = match self {
            Node::Around { .. } => return true,
            Node::BackReference { .. } => false,
            Node::Repeat { min: 0, max: Some(1), .. } => true,
            Node::Repeat { body, max, .. } => {
                !body.has_choice() && (max.is_some() || body.lengths().1 <= 1)
            }
            _ => true,
        };
        obvious && self.children().iter().all(Node::has_obvious_length)
    }
}
