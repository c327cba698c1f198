//! Patterns with look-around, back-references or atomic groups, which run on a budget of steps.

use std::fmt::{self, Display, Formatter};

use fancy_regex::RegexBuilder;

use super::anchor::Anchor;
use super::tree::{Case, Node};
use super::{Slot, slot};
use crate::value::{Fault, Limits, fault};

#[derive(Debug)]
pub(crate) struct Backtracking {
    regex: fancy_regex::Regex,
    steps: usize,
}

impl Backtracking {
    pub(super) fn new(tree: &Node, groups: u32, limits: &Limits) -> Result<Backtracking, Fault> {
        let regex = RegexBuilder::new(&Spelled(tree, groups).to_string())
            .backtrack_limit(limits.regex_steps)
            .delegate_size_limit(limits.regex_bytes)
            .build()
            .map_err(|error| fault!("INVALID_PARAMETER_VALUE", "unsupported regex: {error}"))?;
        Ok(Backtracking { regex, steps: limits.regex_steps })
    }

    pub(crate) fn is_match(&self, text: &str) -> Result<bool, Fault> {
        self.regex.is_match(text).map_err(|_| Fault::limit("regex_steps", self.steps))
    }

    /// Finds the first match at or after `from`.
    pub(super) fn find(&self, text: &str, from: usize, slots: &mut [Slot]) -> Result<bool, Fault> {
        let found = self.regex.captures_from_pos(text, from);
        let Some(found) = found.map_err(|_| Fault::limit("regex_steps", self.steps))? else {
            return Ok(false);
        };
        for (group, ends) in slots.chunks_exact_mut(2).enumerate() {
            ends.copy_from_slice(
                &found.get(group).map_or([None; 2], |part| [part.start(), part.end()].map(slot)),
            );
        }
        Ok(true)
    }
}

/// A node in the syntax of `fancy_regex`, given the number of groups in its pattern.
struct Spelled<'n>(&'n Node, u32);

impl Display for Spelled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const NOTHING: &str = r"[^\s\S]";
        let Spelled(node, groups) = *self;
        let spelled = |node| Spelled(node, groups);
        match node {
            Node::Set(set) if set.ranges().is_empty() => f.write_str(NOTHING),
            Node::Set(set) => {
                f.write_str("[")?;
                for range in set.iter() {
                    write!(
                        f,
                        r"\x{{{:X}}}-\x{{{:X}}}",
                        u32::from(range.start()),
                        u32::from(range.end())
                    )?;
                }
                f.write_str("]")
            }
            Node::Anchor(anchor) => write_anchor(*anchor, f),
            Node::Sequence(steps) => steps.iter().try_for_each(|step| spelled(step).fmt(f)),
            Node::Alternatives(alternatives) => {
                for (at, alternative) in alternatives.iter().enumerate() {
                    write!(f, "{}{}", if at == 0 { "(?:" } else { "|" }, spelled(alternative))?;
                }
                f.write_str(")")
            }
            Node::Capture(_, body) => write!(f, "({})", spelled(body)),
            Node::Repeat { body, min, max, greedy } => {
                let max = max.map(|max| max.to_string()).unwrap_or_default();
                write!(f, "(?:{}){{{min},{max}}}{}", spelled(body), if *greedy { "" } else { "?" })
            }
            Node::Atomic(body) => write!(f, "(?>{})", spelled(body)),
            Node::Around { body, behind, negated } => {
                let (side, sense) =
                    (if *behind { "<" } else { "" }, if *negated { '!' } else { '=' });
                write!(f, "(?{side}{sense}{})", spelled(body))
            }
            Node::BackReference { group, .. } if *group > groups => f.write_str(NOTHING),
            Node::BackReference { group, case: Case::Exact } => write!(f, r"\k<{group}>"),
            Node::BackReference { group, .. } => write!(f, r"(?i:\k<{group}>)"),
            Node::PreviousEnd => f.write_str(r"\G"),
        }
    }
}

fn write_anchor(anchor: Anchor, f: &mut Formatter<'_>) -> fmt::Result {
    const END: &str = r"[\n\r\x{85}\x{2028}\x{2029}]";
    const WHOLE: &str = r"(?!(?<=\r)\n)";
    const WORD: &str = "[0-9A-Za-z_]";
    match anchor {
        Anchor::Start => f.write_str(r"\A"),
        Anchor::End => f.write_str(r"\z"),
        Anchor::LineStart { unix: true } => f.write_str(r"(?m:^)(?!\z)"),
        Anchor::LineStart { unix: false } => write!(f, r"(?:\A|(?<={END})){WHOLE}(?!\z)"),
        Anchor::LineEnd { unix: true } => f.write_str("(?m:$)"),
        Anchor::LineEnd { unix: false } => write!(f, r"(?={END}|\z){WHOLE}"),
        Anchor::LastLineEnd { unix: true } => f.write_str(r"(?=\n?\z)"),
        Anchor::LastLineEnd { unix: false } => write!(f, r"(?=(?:\r\n|{END})?\z){WHOLE}"),
        Anchor::Boundary { unicode: true, negated } => {
            f.write_str(if negated { r"\B" } else { r"\b" })
        }
        Anchor::Boundary { unicode: false, negated } => {
            let (inside, outside) = if negated { ('=', '!') } else { ('!', '=') };
            write!(f, "(?:(?<={WORD})(?{inside}{WORD})|(?<!{WORD})(?{outside}{WORD}))")
        }
    }
}
