//! One table-driven automaton that tells, in a single pass over a text, which of several patterns
//! match it.
//!
//! The `regex` project's lazy DFA does the determinization. Its states are numbered by a byte and
//! copied to a full table, so that a step is one load, with no branch and no check of bounds.

use std::collections::VecDeque;

use hashbrown::HashMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, Look};

/// The state from which nothing more can match, and the one in which a text starts.
const DEAD: u8 = 0;
const START: u8 = 1;
/// The state after a byte on which some pattern's own matcher has to decide, and its bit.
const GIVEN_UP: u8 = 2;
const GIVES_UP: u64 = 1 << 63;

/// A pattern in the `regex` crate's terms, which may hold only for some texts.
pub(crate) struct Pattern {
    pub(super) hir: Hir,
    /// The bytes that can make a text one of those for which it does not hold.
    unusual_bytes: Vec<u8>,
}

impl Pattern {
    pub(super) fn new(hir: Hir) -> Pattern {
        Pattern { hir, unusual_bytes: Vec::new() }
    }

    /// The pattern of being one of `texts`, in either case of ASCII letters.
    pub(crate) fn blind_texts<'t>(texts: impl Iterator<Item = &'t str>) -> Pattern {
        let any = Hir::alternation(texts.map(|text| literal(text, true)).collect());
        Pattern::new(Hir::concat(vec![Hir::look(Look::Start), any, Hir::look(Look::End)]))
    }

    /// Whether a match can be of any length. Each such pattern can double an automaton's states.
    pub(crate) fn is_unbounded(&self) -> bool {
        self.hir.properties().maximum_len().is_none()
    }

    /// Says that the pattern does not hold for a text with one of `chars`.
    pub(crate) fn unless_it_meets(mut self, chars: impl Iterator<Item = char>) -> Pattern {
        self.unusual_bytes.extend(chars.map(|char| char.encode_utf8(&mut [0; 4]).as_bytes()[0]));
        self
    }

    /// Says that the pattern holds only for ASCII text on one line.
    pub(crate) fn on_plain_text_only(mut self) -> Pattern {
        self.unusual_bytes.extend([b'\n', b'\r'].into_iter().chain(0x80..=0xff));
        self
    }
}

/// The pattern of a fixed text; if `is_blind`, in either case of its ASCII letters.
pub(super) fn literal(text: &str, is_blind: bool) -> Hir {
    let byte = |byte: u8| {
        let mut class = ClassBytes::new([ClassBytesRange::new(byte, byte)]);
        if is_blind {
            class.case_fold_simple();
        }
        Hir::class(Class::Bytes(class))
    };
    Hir::concat(text.bytes().map(byte).collect())
}

pub(crate) struct Automaton {
    /// The next state, by byte and by state. A text's hot states then share a cache line for a byte.
    next: Box<[[u8; 256]]>,
    /// For each state, the patterns that have matched on reaching it, and on ending in it.
    on_reaching: [u64; 256],
    on_ending: [u64; 256],
    /// The state that the middle of a long text most likely leaves the automaton in.
    idle: u8,
    /// The bytes that decide all patterns, if each is a prefix of bounded length.
    longest_prefix: Option<usize>,
}

impl Automaton {
    /// So many bits fit in a word beside [`GIVES_UP`], in whole keys of the index.
    pub(crate) const MOST_PATTERNS: usize = 60;

    /// Each pattern comes after the bit that is to report it. `None` if they need too many states.
    pub(crate) fn new(patterns: &[(u32, Pattern)]) -> Option<Automaton> {
        /// Compiling recurses as deep as a pattern is nested.
        const STACK: usize = 8 << 20;
        let dfa = stacker::maybe_grow(STACK, STACK, || lazy_dfa(patterns))?;
        let (mut cache, classes) = (dfa.create_cache(), dfa.byte_classes());
        let start =
            dfa.start_state(&mut cache, &start::Config::new().anchored(Anchored::No)).ok()?;
        let found_in = |state: LazyStateID, cache: &Cache| -> u64 {
            let count = if state.is_match() { dfa.match_len(cache, state) } else { 0 };
            let bit = |nth| patterns[dfa.match_pattern(cache, state, nth).as_usize()].0;
            (0..count).fold(0, |found, nth| found | 1 << bit(nth))
        };
        let (mut on_reaching, mut on_ending) = ([0; 256], [0; 256]);
        on_ending[usize::from(GIVEN_UP)] = GIVES_UP;
        let mut by_class = vec![[DEAD; 256]; classes.alphabet_len()];
        by_class.iter_mut().for_each(|next| next[usize::from(GIVEN_UP)] = GIVEN_UP);
        let mut numbers = HashMap::<_, _>::from([(start, START)]);
        let mut pending = VecDeque::from([(start, usize::from(START))]);
        while let Some((state, number)) = pending.pop_front() {
            on_reaching[number] = found_in(state, &cache);
            on_ending[number] = found_in(dfa.next_eoi_state(&mut cache, state).ok()?, &cache);
            for byte in classes.representatives(..).filter_map(|unit| unit.as_u8()) {
                let next = dfa.next_state(&mut cache, state, byte).ok()?;
                // The automaton gives up on a byte that it cannot judge, even in the dead state, so
                // that the patterns' own matchers decide.
                if next.is_quit() {
                    by_class[usize::from(classes.get(byte))][usize::from(DEAD)] = GIVEN_UP;
                }
                by_class[usize::from(classes.get(byte))][number] = match numbers.get(&next) {
                    _ if next.is_dead() => DEAD,
                    _ if next.is_quit() => GIVEN_UP,
                    Some(&known) => known,
                    None => {
                        let new = u8::try_from(numbers.len() + 2).ok()?;
                        numbers.insert(next, new);
                        pending.push_back((next, new.into()));
                        new
                    }
                };
            }
        }
        let next: Box<[_]> =
            (0..=255).map(|byte| by_class[usize::from(classes.get(byte))]).collect();
        let prefix_bytes = |(_, pattern): &(u32, Pattern)| {
            let properties = pattern.hir.properties();
            let is_anchored = properties.look_set_prefix().contains(Look::Start);
            let looks_further =
                properties.look_set().contains_word() || !pattern.unusual_bytes.is_empty();
            properties.maximum_len().filter(|_| is_anchored && !looks_further)
        };
        Some(Automaton {
            idle: (0..4).fold(START, |state, _| next[0][usize::from(state)]),
            longest_prefix: patterns
                .iter()
                .try_fold(0, |most, it| Some(prefix_bytes(it)?.max(most))),
            next,
            on_reaching,
            on_ending,
        })
    }

    /// Whether it reads only the first bytes of a text, however long that is.
    pub(crate) fn stops_early(&self) -> bool {
        self.longest_prefix.is_some()
    }

    /// The bits of the patterns that match `text`; `None` if their own matchers have to decide.
    pub(crate) fn matches(&self, text: &str) -> Option<u64> {
        /// The bytes that the second half of a text reads before its start, to find its state.
        const RUN_UP: usize = 12;
        /// On shorter text the run-up would cost more than two halves save.
        const SHORTEST_HALVED: usize = 4 * RUN_UP;
        let next: &[[u8; 256]; 256] = self.next.first_chunk()?;
        let step = |(state, found): (u8, u64), byte: &u8| {
            let state = next[usize::from(*byte)][usize::from(state)];
            (state, found | self.on_reaching[usize::from(state)])
        };
        // One more byte tells that a text does not end where a pattern does.
        let needed = self.longest_prefix.map_or(usize::MAX, |longest| longest + 1);
        let (mut rest, mut front) = (&text.as_bytes()[..needed.min(text.len())], (START, 0));
        if rest.len() >= SHORTEST_HALVED {
            // Each step waits for the one before, so the halves run side by side. The second starts
            // from a guess, and is run again if the first does not end in that state.
            let (first, second) = rest.split_at((rest.len() + RUN_UP) / 2);
            let (early, late) = first.split_at(RUN_UP);
            let run_up = early.iter().zip(&first[first.len() - RUN_UP..]);
            let both = |(a, b), (x, y)| (step(a, x), step(b, y));
            let (so_far, (guess, _)) = run_up.fold((front, (self.idle, 0)), both);
            let back;
            (front, back) = late.iter().zip(second).fold((so_far, (guess, 0)), both);
            rest = second;
            if front.0 == guess {
                (rest, front) = (&second[late.len()..], (back.0, front.1 | back.1));
            }
        }
        let (state, found) = rest.iter().fold(front, step);
        let found = found | self.on_ending[usize::from(state)];
        // Java's `^` in multi-line mode does not hold in an empty text, where the crate's does.
        (found & GIVES_UP == 0 && !text.is_empty()).then_some(found)
    }
}

fn lazy_dfa(patterns: &[(u32, Pattern)]) -> Option<DFA> {
    /// A larger NFA has no chance of needing at most 256 states.
    const MOST_NFA_BYTES: usize = 256 << 10;
    let hirs: Vec<_> = patterns.iter().map(|(_, pattern)| &pattern.hir).collect();
    let nfa = thompson::Config::new()
        .which_captures(WhichCaptures::None)
        .utf8(false)
        .nfa_size_limit(Some(MOST_NFA_BYTES));
    let nfa = NFA::compiler().configure(nfa).build_many_from_hir(&hirs).ok()?;
    // Clearing the cache would renumber the states, so a full one is an error.
    let config = DFA::config()
        .match_kind(MatchKind::All)
        .unicode_word_boundary(true)
        .minimum_cache_clear_count(Some(0));
    let unusual_bytes = patterns.iter().flat_map(|(_, pattern)| &pattern.unusual_bytes);
    let config = unusual_bytes.fold(config, |config, &byte| config.quit(byte, true));
    DFA::builder().configure(config).build_from_nfa(nfa).ok()
}
