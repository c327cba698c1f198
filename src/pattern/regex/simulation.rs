//! Runs a pattern's automaton with Java's own anchors, on the few texts where they are not simple.
//!
//! Every path is followed at once, in order of preference (Pike's method), so the time is linear.

use std::cell::RefCell;

use regex_automata::nfa::thompson::{self, NFA, State};
use regex_automata::util::primitives::StateID;
use regex_syntax::hir::Look;
use thread_local::ThreadLocal;

use super::anchor::Anchor;
use super::tree::Node;
use super::{Slot, linear, too_large};
use crate::value::{Fault, Limits};

#[derive(Debug)]
pub(super) struct Simulation {
    /// The automaton's assertions are mere labels: the one with bit `n` stands for `anchors[n]`.
    nfa: NFA,
    anchors: Vec<Anchor>,
    memory: ThreadLocal<RefCell<Memory>>,
}

#[derive(Debug, Default)]
struct Memory {
    current: Paths,
    next: Paths,
    walk: Walk,
}

/// The states that wait for a byte or accept, best first, and the slots of each.
#[derive(Debug, Default)]
struct Paths {
    states: Vec<StateID>,
    slots: Vec<Slot>,
}

/// A search through the moves that read no byte.
#[derive(Debug, Default)]
struct Walk {
    /// For each state, the last `round` that reached it. Each place in a text is a new round.
    reached: Vec<u64>,
    round: u64,
    pending: Vec<Move>,
    slots: Vec<Slot>,
}

#[derive(Debug)]
enum Move {
    Enter(StateID),
    Restore(usize, Slot),
}

impl Simulation {
    pub(super) fn new(tree: &Node, limits: &Limits) -> Result<Simulation, Fault> {
        let mut anchors = Vec::new();
        let hir = linear::lower(tree, &mut |anchor| {
            let label = anchors.iter().position(|&known| known == anchor).unwrap_or_else(|| {
                anchors.push(anchor);
                anchors.len() - 1
            });
            Look::from_repr(1 << label).unwrap_or(Look::End)
        });
        let config = thompson::Config::new().nfa_size_limit(Some(limits.regex_bytes));
        let nfa = hir.and_then(|hir| NFA::compiler().configure(config).build_from_hir(&hir).ok());
        Ok(Simulation {
            nfa: nfa.ok_or_else(|| too_large(limits))?,
            anchors,
            memory: ThreadLocal::new(),
        })
    }

    #[inline]
    pub(super) fn is_needed_for(&self, text: &str) -> bool {
        !self.anchors.iter().all(|anchor| anchor.is_simple_on(text))
    }

    /// Finds the first match at or after `from`.
    pub(super) fn find(&self, text: &str, from: usize, slots: &mut [Slot]) -> bool {
        let Memory { current, next, walk } = &mut *self.memory.get_or_default().borrow_mut();
        let width = slots.len();
        let mut found = false;
        current.clear();
        walk.reached.resize(self.nfa.states().len(), 0);
        walk.round += 1;
        for at in from..=text.len() {
            if found && (width == 0 || current.states.is_empty()) {
                break;
            } else if !found && text.is_char_boundary(at) {
                walk.slots.clear();
                walk.slots.resize(width, None);
                self.enter(self.nfa.start_anchored(), text, at, walk, current);
            }
            next.clear();
            walk.round += 1;
            for (path, &state) in current.states.iter().enumerate() {
                let captured = &current.slots[path * width..][..width];
                let target = match (self.nfa.state(state), text.as_bytes().get(at)) {
                    (State::Match { .. }, _) => {
                        slots.copy_from_slice(captured);
                        found = true;
                        break;
                    }
                    (State::ByteRange { trans }, Some(&byte)) => {
                        trans.matches_byte(byte).then_some(trans.next)
                    }
                    (State::Sparse(moves), Some(&byte)) => moves.matches_byte(byte),
                    (State::Dense(moves), Some(&byte)) => moves.matches_byte(byte),
                    _ => None,
                };
                if let Some(target) = target {
                    walk.slots.copy_from_slice(captured);
                    self.enter(target, text, at + 1, walk, next);
                }
            }
            std::mem::swap(current, next);
        }
        found
    }

    /// Adds the paths that lead from `start` without reading a byte.
    fn enter(&self, start: StateID, text: &str, at: usize, walk: &mut Walk, paths: &mut Paths) {
        walk.pending.push(Move::Enter(start));
        while let Some(pending) = walk.pending.pop() {
            let state = match pending {
                Move::Enter(state) => state,
                Move::Restore(slot, before) => {
                    walk.slots[slot] = before;
                    continue;
                }
            };
            if std::mem::replace(&mut walk.reached[state.as_usize()], walk.round) == walk.round {
                continue;
            }
            match *self.nfa.state(state) {
                State::Look { look, next } => {
                    let anchor = self.anchors[look.as_repr().trailing_zeros() as usize];
                    walk.pending.extend(anchor.holds(text, at).then_some(Move::Enter(next)));
                }
                State::Union { ref alternates } => {
                    walk.pending.extend(alternates.iter().rev().copied().map(Move::Enter));
                }
                State::BinaryUnion { alt1, alt2 } => {
                    walk.pending.extend([alt2, alt1].map(Move::Enter))
                }
                State::Capture { next, slot, .. } => {
                    if let Some(place) = walk.slots.get_mut(slot.as_usize()) {
                        let before = std::mem::replace(place, super::slot(at));
                        walk.pending.push(Move::Restore(slot.as_usize(), before));
                    }
                    walk.pending.push(Move::Enter(next));
                }
                _ => {
                    paths.states.push(state);
                    paths.slots.extend_from_slice(&walk.slots);
                }
            }
        }
    }
}

impl Paths {
    fn clear(&mut self) {
        self.states.clear();
        self.slots.clear();
    }
}
