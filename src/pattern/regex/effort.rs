//! How long a linear search can take.
//!
//! The time is linear in the text, but at worst in the pattern too. That worst case is rare: a small
//! automaton nearly always suffices, which takes one step for a byte. So before the worst case is
//! charged for a long text, such an automaton is tried on it.

use std::sync::OnceLock;

use regex_automata::Input;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_syntax::hir::Hir;

use super::tree::Node;

/// About what trying the automaton costs, however short the text.
const TRIAL: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Effort {
    /// The work for a byte of text, if the search has to follow every path at once.
    pub(super) worst_rate: usize,
    pub(super) pattern: Hir,
    automaton: OnceLock<Option<Box<DFA>>>,
}

impl Effort {
    pub(super) fn new(tree: &Node, pattern: Hir) -> Effort {
        Effort { worst_rate: positions(tree).max(1), pattern, automaton: OnceLock::new() }
    }

    /// The work of telling whether `text` matches.
    pub(super) fn of_matching(&self, text: &str) -> usize {
        // Following one path over one byte takes about two units of work.
        let worst = (2 * text.len()).saturating_mul(self.worst_rate);
        let at_best = TRIAL + 2 * text.len();
        if worst > at_best && self.automaton_copes(text) { at_best } else { worst }
    }

    #[cold]
    fn automaton_copes(&self, text: &str) -> bool {
        /// Compiling recurses as deep as the pattern is nested.
        const STACK: usize = 16 << 20;
        let build = || {
            let config = thompson::Config::new().which_captures(WhichCaptures::None);
            let nfa = NFA::compiler().configure(config).build_from_hir(&self.pattern).ok()?;
            let gives_up_when_full = DFA::config().minimum_cache_clear_count(Some(0));
            DFA::builder().configure(gives_up_when_full).build_from_nfa(nfa).ok().map(Box::new)
        };
        self.automaton.get_or_init(|| stacker::grow(STACK, build)).as_ref().is_some_and(|dfa| {
            dfa.try_search_fwd(&mut dfa.create_cache(), &Input::new(text).earliest(true)).is_ok()
        })
    }
}

/// The characters and choices of a pattern, with its counted repetitions written out.
fn positions(node: &Node) -> usize {
    match node {
        Node::Set(_) => 1,
        Node::Repeat { body, min, max, .. } => {
            let choice = usize::from(Some(*min) != *max);
            positions(body)
                .saturating_add(choice)
                .saturating_mul(max.unwrap_or(*min).max(1) as usize)
        }
        _ => node.children().iter().map(positions).fold(0, usize::saturating_add),
    }
}
