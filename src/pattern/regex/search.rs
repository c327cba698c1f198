//! Finding a pattern's matches and groups, one match after another, as Java's `Matcher.find` does.

use super::backtracking::Backtracking;
use super::parse::Groups;
use super::simulation::Simulation;
use super::tree::Node;
use super::{CharSet, CompiledRegex, Regex, Slot, compile, slot};
use crate::pattern::Needle;
use crate::value::{Fault, Limits, Scratch};

/// What Java makes of half a surrogate pair when it writes UTF-8.
const HALF: &str = "?";

/// The work of finding one match, however near it is.
const WORK_FOR_A_MATCH: usize = 16;

#[derive(Debug)]
pub(crate) struct Searcher {
    method: Method,
    counted: Backtracking,
    groups: Groups,
}

#[derive(Debug)]
enum Method {
    Literal(Needle),
    /// One character of a set, or if `many` all that follow it too.
    Run {
        set: CharSet,
        many: bool,
    },
    Linear(Box<Regex>),
    Counted,
}

impl Method {
    fn without_automaton(steps: &[&Node]) -> Option<Method> {
        if let Some(literal) = steps.iter().map(|step| step.as_char()).collect::<Option<String>>() {
            return Some(Method::Literal(Needle::new(&literal)));
        }
        let (step, many) = match *steps {
            [Node::Repeat { body, min: 1, max: None, greedy: true }] => (&**body, true),
            [step] => (step, false),
            _ => return None,
        };
        let Node::Set(set) = step else { return None };
        Some(Method::Run { set: CharSet::new(set.clone()), many })
    }
}

impl Searcher {
    pub(crate) fn new(pattern: &str, limits: &Limits) -> Result<Searcher, Fault> {
        compile(pattern, limits, |tree, groups| {
            let mut steps = Vec::new();
            tree.steps(&mut steps);
            let method = match Method::without_automaton(&steps) {
                Some(method) if groups.count == 0 => method,
                _ => Regex::new(pattern, &tree, groups.count, limits)?
                    .map(Box::new)
                    .map_or(Method::Counted, Method::Linear),
            };
            Ok(Searcher { method, counted: Backtracking::new(&tree, groups.count, limits), groups })
        })
    }

    /// The number of the last group.
    pub(crate) fn last_group(&self) -> usize {
        self.groups.count as usize
    }

    pub(crate) fn group_named(&self, name: &str) -> Option<usize> {
        self.groups.names.get(name).map(|&group| group as usize)
    }

    /// Whether a search can run out of steps on a short text.
    pub(crate) fn can_fail(&self) -> bool {
        matches!(self.method, Method::Counted)
    }

    /// The matches in `text`, with their groups up to `last_group`.
    #[inline]
    pub(crate) fn matches<'s, 'a>(
        &'s self,
        scratch: &'a Scratch,
        text: &'a str,
        last_group: usize,
    ) -> Matches<'s, 'a> {
        let slots = 2 * (last_group.min(self.last_group()) + 1);
        Matches {
            searcher: self,
            exact: match &self.method {
                Method::Linear(regex) => regex.exact_for(text),
                _ => None,
            },
            scratch,
            text,
            slots: scratch.arena().alloc_slice_fill_copy(slots, None),
            is_counted: scratch.is_long(text.len())
                || matches!(&self.method, Method::Linear(regex) if regex.is_inflated()),
            granted_steps: Backtracking::grant(text),
            end: 0,
            state: State::AfterText,
            splits_pairs: true,
        }
    }
}

impl CompiledRegex for Searcher {
    fn bytes(&self) -> usize {
        match &self.method {
            Method::Linear(regex) => self.counted.bytes() + regex.bytes(),
            _ => self.counted.bytes(),
        }
    }
}

pub(crate) struct Matches<'s, 'a> {
    searcher: &'s Searcher,
    exact: Option<&'s Simulation>,
    scratch: &'a Scratch,
    text: &'a str,
    slots: &'a mut [Slot],
    /// Whether the work on this text is charged to the row's budget.
    is_counted: bool,
    granted_steps: usize,
    /// Where the last match ended.
    end: usize,
    state: State,
    splits_pairs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    AfterText,
    AfterEmptyMatch,
    /// After an empty match Java moves on by one UTF-16 unit. So a pattern such as `x*` also
    /// matches inside a character like 😀, and cuts it in two. `end` is past that character.
    InsidePair,
}

impl<'a> Matches<'_, 'a> {
    /// Leaves out the empty matches inside characters.
    pub(crate) fn keep_pairs(&mut self) {
        self.splits_pairs = false;
    }

    /// Moves to the next match, and gives the text between it and the one before.
    #[inline]
    pub(crate) fn advance(&mut self) -> Result<Option<&'a str>, Fault> {
        let mut from = self.end;
        if self.state == State::AfterEmptyMatch {
            let Some(next) = self.text[from..].chars().next() else { return Ok(None) };
            from += next.len_utf8();
            if self.splits_pairs && next.len_utf16() == 2 && self.matches_inside_pair()? {
                self.slots.fill(slot(from));
                (self.end, self.state) = (from, State::InsidePair);
                return Ok(Some(HALF));
            }
        }
        let Some((start, end)) = self.find(self.exact, self.text, from)? else { return Ok(None) };
        let gap = self.text_until(start);
        self.end = end;
        self.state = if start == end { State::AfterEmptyMatch } else { State::AfterText };
        Ok(Some(gap))
    }

    /// A group of the current match; one that took no part in it is empty.
    #[inline]
    pub(crate) fn group(&self, group: usize) -> &'a str {
        self.captured(group).unwrap_or_default()
    }

    /// A group of the current match, or `None` if it took no part.
    #[inline]
    pub(crate) fn captured(&self, group: usize) -> Option<&'a str> {
        self.ends(group).and_then(|(start, end)| self.text.get(start..end))
    }

    /// Whether the last match ended where the text starts.
    pub(crate) fn is_at_start(&self) -> bool {
        self.end == 0
    }

    /// The text after the last match.
    pub(crate) fn rest(&self) -> &'a str {
        self.text_until(self.text.len())
    }

    #[inline]
    fn text_until(&self, until: usize) -> &'a str {
        let text = &self.text[self.end..until];
        if self.state != State::InsidePair {
            return text;
        }
        let mut joined = self.scratch.string(HALF.len() + text.len());
        joined.extend([HALF, text]);
        joined.into_bump_str()
    }

    #[inline]
    fn ends(&self, group: usize) -> Option<(usize, usize)> {
        let ends = self.slots.chunks_exact(2).nth(group)?;
        Some((ends[0]?.get(), ends[1]?.get()))
    }

    #[cold]
    fn matches_inside_pair(&mut self) -> Result<bool, Fault> {
        // Private-use characters, like surrogates, belong to no class that a pattern would name.
        const HALVES: &str = "\u{E000}\u{E000}";
        let middle = HALVES.len() / 2;
        Ok(self.find(None, HALVES, middle)?.is_some_and(|(start, _)| start == middle))
    }

    /// Records a match that has no groups.
    #[inline]
    fn keep(&mut self, start: usize, length: usize) {
        self.slots.copy_from_slice(&[start, start + length].map(slot));
    }

    /// A linear search may read on to the end of the text, and does not tell how far it went. So it
    /// pays for the worst case, while the row has plenty left; after that the backtracking engine
    /// takes over, which pays for the steps that it takes.
    #[inline]
    fn affords_linear(&self, regex: &Regex, bytes: usize) -> bool {
        let (scratch, worst) = (self.scratch, bytes.saturating_mul(regex.worst_rate()));
        let plenty = || scratch.work_left().saturating_sub(scratch.limits().work / 2);
        !self.is_counted || worst <= plenty() && scratch.spend(worst).is_ok()
    }

    #[inline]
    fn find(
        &mut self,
        exact: Option<&Simulation>,
        text: &str,
        from: usize,
    ) -> Result<Option<(usize, usize)>, Fault> {
        if self.is_counted {
            self.scratch.spend(WORK_FOR_A_MATCH)?;
        }
        let found = match (&self.searcher.method, exact) {
            (Method::Literal(needle), _) => {
                let start = needle.find(&text.as_bytes()[from..]);
                start.map(|start| self.keep(from + start, needle.len())).is_some()
            }
            (Method::Run { set, many }, _) => {
                let first = text[from..].char_indices().find(|&(_, char)| set.contains(char));
                let run = first.map(|(start, char)| {
                    let rest = &text[from + start..];
                    let end = || rest.find(|char| !set.contains(char)).unwrap_or(rest.len());
                    (from + start, if *many { end() } else { char.len_utf8() })
                });
                run.map(|(start, length)| self.keep(start, length)).is_some()
            }
            (Method::Linear(regex), exact) if self.affords_linear(regex, text.len() - from) => {
                match exact {
                    Some(exact) => exact.find(text, from, self.slots),
                    None => regex.find(text, from, self.slots),
                }
            }
            _ => {
                let budget = (self.scratch, &mut self.granted_steps);
                self.searcher.counted.find(text, from, self.end, budget, self.slots)?
            }
        };
        Ok(self.ends(0).filter(|_| found))
    }
}
