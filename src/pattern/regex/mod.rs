//! Java's regular expressions.
//!
//! The `regex` crate accepts most Java patterns, but gives `\d`, `\w`, `.`, `$`, `(?i)` and `a*+`
//! other meanings. So a pattern is parsed here, by Java's rules, and handed over as a tree.

mod anchor;
mod backtracking;
mod class;
mod cursor;
mod effort;
mod linear;
mod literals;
mod parse;
mod program;
mod search;
mod sets;
mod simulation;
mod tree;

use regex_automata::util::primitives::NonMaxUsize;

use self::anchor::Anchor;
use self::backtracking::Backtracking;
pub(crate) use self::linear::Regex;
use self::parse::Groups;
pub(crate) use self::search::Searcher;
pub(crate) use self::sets::CharSet;
use self::tree::Node;
use super::Like;
use crate::value::{Fault, Limits, Scratch};

/// How much of a text a pattern has to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Part,
    Whole,
}

/// The cheapest way to tell whether a pattern matches.
#[derive(Debug)]
pub(crate) enum Matcher {
    /// A text matches if it is one of these.
    Texts(Vec<String>),
    /// A text matches if it is like one of these.
    Likes(Vec<Like>),
    Linear(Box<Regex>),
    Backtracking(Box<Backtracking>),
}

/// Where a group starts or ends, if it took part in the match.
type Slot = Option<NonMaxUsize>;

fn slot(at: usize) -> Slot {
    NonMaxUsize::new(at)
}

impl Matcher {
    pub(crate) fn new(pattern: &str, extent: Extent, limits: &Limits) -> Result<Matcher, Fault> {
        compile(pattern, limits, |tree, groups| {
            let tree = match extent {
                Extent::Part => tree,
                Extent::Whole => Node::Sequence(vec![
                    Node::Anchor(Anchor::Start),
                    tree,
                    Node::Anchor(Anchor::End),
                ]),
            };
            if let Some(matcher) = literals::matcher(&tree) {
                return Ok(matcher);
            }
            Ok(match Regex::new(pattern, &tree, 0, limits)? {
                Some(regex) => Matcher::Linear(Box::new(regex)),
                None => {
                    Matcher::Backtracking(Box::new(Backtracking::new(&tree, groups.count, limits)))
                }
            })
        })
    }

    pub(crate) fn is_match(&self, text: &str, scratch: &Scratch) -> Result<bool, Fault> {
        match self {
            Matcher::Texts(texts) => Ok(texts.iter().any(|known| known == text)),
            Matcher::Likes(likes) => Ok(likes.iter().any(|like| like.matches(text))),
            Matcher::Linear(regex) => {
                if scratch.is_long(text.len()) || regex.is_inflated() {
                    scratch.spend(regex.work_on(text, scratch.work_left()))?;
                }
                Ok(regex.is_match(text))
            }
            Matcher::Backtracking(regex) => regex.is_match(text, scratch),
        }
    }
}

/// A compiled regex, which can be far larger than its pattern. The time that compiling it took is
/// in proportion.
pub(crate) trait CompiledRegex {
    /// About how much memory the compiled regex takes.
    fn bytes(&self) -> usize;
}

impl CompiledRegex for Matcher {
    fn bytes(&self) -> usize {
        match self {
            Matcher::Texts(_) | Matcher::Likes(_) => 0,
            Matcher::Linear(regex) => regex.bytes(),
            Matcher::Backtracking(regex) => regex.bytes(),
        }
    }
}

/// Parses a pattern and builds something from it, on a stack that is deep enough for both.
fn compile<T>(
    pattern: &str,
    limits: &Limits,
    build: impl FnOnce(Node, Groups) -> Result<T, Fault>,
) -> Result<T, Fault> {
    /// A generous bound on the frames of parsing and compiling one level of nesting.
    const STACK_FOR_A_LEVEL: usize = 32 << 10;
    if pattern.len() > limits.regex_bytes {
        return Err(too_large(limits));
    }
    let levels = pattern.matches(['(', '[']).take(limits.nesting).count();
    let stack = (levels + 16) * STACK_FOR_A_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        let (tree, groups) = parse::parse(pattern, limits)?;
        build(tree, groups)
    })
}

fn too_large(limits: &Limits) -> Fault {
    Fault::limit("regex_bytes", limits.regex_bytes)
}
