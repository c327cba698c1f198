//! Patterns that run in linear time on the `regex` crate's engines, and so cannot fail.

use std::cell::RefCell;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Capture, Class, Hir, Look, Repetition};
use thread_local::ThreadLocal;

use super::anchor::Anchor;
use super::effort::Effort;
use super::simulation::Simulation;
use super::tree::Node;
use super::{Slot, literals, too_large};
#[cfg(feature = "arrow")]
use crate::pattern::steps::Steps;
use crate::pattern::{Needle, Pattern};
use crate::value::{Fault, Limits, QUICK_BYTES};

#[derive(Debug)]
pub(crate) struct Regex {
    source: Box<str>,
    required: Option<Needle>,
    /// Built when a block of rows first needs them.
    #[cfg(feature = "arrow")]
    steps: std::sync::OnceLock<Option<Box<Steps>>>,
    /// The least and the greatest number of bytes in a text that matches.
    lengths: (usize, usize),
    simple: meta::Regex,
    caches: ThreadLocal<Box<RefCell<meta::Cache>>>,
    /// The engine for texts on which an anchor is not simple, if there can be any.
    exact: Option<Box<Simulation>>,
    effort: Effort,
}

impl Regex {
    /// `None` if the pattern needs backtracking. `groups` is how many of them are to be found.
    pub(super) fn new(
        source: &str,
        tree: &Node,
        groups: u32,
        limits: &Limits,
    ) -> Result<Option<Regex>, Fault> {
        let mut all_simple = true;
        let Some(hir) = lower(tree, &mut |anchor| {
            all_simple &= anchor.is_always_simple();
            anchor.simple()
        }) else {
            return Ok(None);
        };
        let captures = if groups == 0 { WhichCaptures::Implicit } else { WhichCaptures::All };
        let config =
            meta::Config::new().which_captures(captures).nfa_size_limit(Some(limits.regex_bytes));
        let simple = meta::Builder::new()
            .configure(config)
            .build_from_hir(&hir)
            .map_err(|_| too_large(limits))?;
        // A search may keep every group for every state.
        if simple.memory_usage().saturating_mul(groups as usize) > limits.value_bytes {
            return Ok(None);
        }
        let properties = hir.properties();
        let is_whole = properties.look_set_prefix().contains(Look::Start)
            && properties.look_set_suffix().contains(Look::End);
        // `$` also holds before a last line end, which has up to three bytes.
        let most = properties.maximum_len().filter(|_| is_whole).map(|most| most.saturating_add(3));
        Ok(Some(Regex {
            source: source.into(),
            required: literals::required(tree),
            #[cfg(feature = "arrow")]
            steps: Default::default(),
            lengths: (properties.minimum_len().unwrap_or(0), most.unwrap_or(usize::MAX)),
            simple,
            caches: ThreadLocal::new(),
            exact: if all_simple { None } else { Some(Box::new(Simulation::new(tree, limits)?)) },
            effort: Effort::new(tree, hir),
        }))
    }

    #[inline]
    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.may_match(text) && self.searching(|search| search(text))
    }

    /// The work of telling whether `text` matches, or some number above `most`.
    pub(crate) fn work_on(&self, text: &str, most: usize) -> usize {
        let quick = text.len() / QUICK_BYTES;
        if quick > most || !self.may_match(text) {
            quick
        } else if text.len() > most || self.exact_for(text).is_some() {
            text.len().saturating_mul(self.worst_rate())
        } else {
            self.effort.of_matching(text)
        }
    }

    /// The most work that a search takes for a byte of text.
    pub(super) fn worst_rate(&self) -> usize {
        self.effort.worst_rate
    }

    /// Whether counted repetitions make the automaton so much larger than its source that even a
    /// short text can take long.
    #[inline]
    pub(crate) fn is_inflated(&self) -> bool {
        self.worst_rate() > self.source.len() + 1024
    }

    pub(super) fn bytes(&self) -> usize {
        self.simple.memory_usage()
    }

    /// A literal that every match contains.
    pub(crate) fn required(&self) -> Option<&Needle> {
        self.required.as_ref()
    }

    /// The same pattern, for an automaton.
    pub(crate) fn to_pattern(&self) -> Pattern {
        let pattern = Pattern::new(self.effort.pattern.clone());
        if self.exact.is_some() { pattern.on_plain_text_only() } else { pattern }
    }

    /// The pattern, as it was written.
    pub(crate) fn as_str(&self) -> &str {
        &self.source
    }

    /// The same pattern, for a search of a block of rows.
    #[cfg(feature = "arrow")]
    pub(crate) fn steps(&self) -> Option<&Steps> {
        self.steps.get_or_init(|| Steps::new(&self.effort.pattern)).as_deref()
    }

    /// Whether the pattern has a `$` that holds before a last line end too, where the steps' does not.
    #[cfg(feature = "arrow")]
    pub(crate) fn may_end_before_line_end(&self) -> bool {
        self.exact.is_some() && self.effort.pattern.properties().look_set().contains(Look::End)
    }

    /// The required literal, unless that or a match is so short that the automaton tells as quickly.
    #[inline]
    fn prefilter(&self) -> Option<&Needle> {
        self.required().filter(|needle| needle.len() > 1 && self.lengths.1 > 32)
    }

    #[inline]
    pub(crate) fn may_match(&self, text: &str) -> bool {
        (self.lengths.0..=self.lengths.1).contains(&text.len())
            && self.prefilter().is_none_or(|needle| needle.find(text.as_bytes()).is_some())
    }

    /// Lends a test for any number of texts, which does not ask [`Regex::may_match`] first.
    #[inline]
    pub(crate) fn searching<T>(&self, work: impl FnOnce(&mut dyn FnMut(&str) -> bool) -> T) -> T {
        let cache = &mut self.cache().borrow_mut();
        work(&mut |text| match self.exact_for(text) {
            Some(exact) => exact.find(text, 0, &mut []),
            None => self.simple.search_half_with(cache, &Input::new(text).earliest(true)).is_some(),
        })
    }

    /// The engine that this text needs, unless the usual one will do.
    #[inline]
    pub(super) fn exact_for(&self, text: &str) -> Option<&Simulation> {
        self.exact.as_deref().filter(|exact| exact.is_needed_for(text))
    }

    /// Finds the first match at or after `from`, in a text that needs no exact engine.
    #[inline]
    pub(super) fn find(&self, text: &str, from: usize, slots: &mut [Slot]) -> bool {
        let input = Input::new(text).range(from..);
        self.simple.search_slots_with(&mut self.cache().borrow_mut(), &input, slots).is_some()
    }

    #[inline]
    fn cache(&self) -> &RefCell<meta::Cache> {
        self.caches.get_or(|| Box::new(RefCell::new(self.simple.create_cache())))
    }
}

/// The pattern in the `regex` crate's terms, if it has them.
pub(super) fn lower(node: &Node, look: &mut impl FnMut(Anchor) -> Look) -> Option<Hir> {
    let mut all =
        |nodes: &[Node]| nodes.iter().map(|node| lower(node, look)).collect::<Option<Vec<_>>>();
    Some(match node {
        Node::Set(set) => Hir::class(Class::Unicode(set.clone())),
        Node::Sequence(steps) => Hir::concat(all(steps)?),
        Node::Alternatives(alternatives) => Hir::alternation(all(alternatives)?),
        Node::Anchor(anchor) => Hir::look(look(*anchor)),
        Node::Capture(index, body) => {
            Hir::capture(Capture { index: *index, name: None, sub: Box::new(lower(body, look)?) })
        }
        &Node::Repeat { ref body, min, max, greedy } => {
            Hir::repetition(Repetition { min, max, greedy, sub: Box::new(lower(body, look)?) })
        }
        Node::Atomic(_) | Node::Around { .. } | Node::BackReference { .. } | Node::PreviousEnd => {
            return None;
        }
    })
}
