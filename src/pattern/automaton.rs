//! One table-driven automaton that tells, in a single pass over a text, which of several patterns
//! match it.
//!
//! The `regex` project's lazy DFA does the determinization. Its states are copied to a table whose
//! entries also say which patterns have matched, so the loop has no branch but its end.

use hashbrown::HashMap;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, Look};

/// An entry's low bits are the offset of the next state's row, and the others a bit for each pattern.
const STATE_BITS: u32 = 16;
/// Set in an entry for a byte on which some pattern's own matcher has to decide.
const GIVES_UP: u64 = 1 << 63;
/// The offset of the state from which nothing more can match.
const DEAD: usize = 0;
/// A larger table takes long to build, and its rows would not stay in the first-level cache.
const MOST_ENTRIES: usize = 16 << 10;

/// A pattern in the `regex` crate's terms, which may hold only for some texts.
pub(crate) struct Pattern {
    hir: Hir,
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
    /// Each byte's column in the table. Bytes that no pattern tells apart share one.
    columns: Box<[u8; 256]>,
    /// The column for the end of the text, which is the last.
    end: usize,
    /// A row of entries for each state: the dead one, the start, and the others.
    table: Box<[u64]>,
    stops_early: bool,
}

impl Automaton {
    /// So many bits fit in an entry, in whole keys of the index.
    pub(crate) const MOST_PATTERNS: usize = 42;

    /// Each pattern comes after the bit that is to report it. `None` if the table would be too large.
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
            (0..count).fold(0, |found, nth| found | 1 << (STATE_BITS + bit(nth)))
        };
        let width = classes.alphabet_len();
        let (mut table, mut states) = (vec![0; width], vec![start]);
        let mut offsets = HashMap::<_, _>::from([(start, width)]);
        while let Some(&state) = states.get(table.len() / width - 1) {
            for unit in classes.representatives(..) {
                let next = match unit.as_u8() {
                    Some(byte) => dfa.next_state(&mut cache, state, byte).ok()?,
                    None => dfa.next_eoi_state(&mut cache, state).ok()?,
                };
                let offset = match next.is_dead() || next.is_quit() || unit.is_eoi() {
                    true => DEAD,
                    false => *offsets.entry(next).or_insert_with(|| {
                        states.push(next);
                        states.len() * width
                    }),
                };
                if offset + width > MOST_ENTRIES {
                    return None;
                }
                let gives_up = if next.is_quit() { GIVES_UP } else { 0 };
                table.push(offset as u64 | found_in(next, &cache) | gives_up);
            }
        }
        let is_short_prefix = |hir: &Hir| {
            let properties = hir.properties();
            properties.look_set_prefix().contains(Look::Start) && properties.maximum_len().is_some()
        };
        Some(Automaton {
            columns: Box::new(std::array::from_fn(|byte| classes.get(byte as u8))),
            end: width - 1,
            table: table.into(),
            stops_early: patterns.iter().all(|(_, pattern)| is_short_prefix(&pattern.hir)),
        })
    }

    /// Whether it reads only the first bytes of a text, however long that is.
    pub(crate) fn stops_early(&self) -> bool {
        self.stops_early
    }

    /// The bits of the patterns that match `text`; `None` if their own matchers have to decide.
    #[inline]
    pub(crate) fn matches(&self, text: &str) -> Option<u64> {
        let (mut state, mut found) = (self.end + 1, 0);
        for byte in text.bytes() {
            let entry = self.table[state + usize::from(self.columns[usize::from(byte)])];
            (state, found) = (usize::from(entry as u16), found | entry);
            if state == DEAD {
                break;
            }
        }
        found |= self.table[state + self.end];
        // Java's `^` in multi-line mode does not hold in an empty text, where the crate's does.
        (found & GIVES_UP == 0 && !text.is_empty()).then_some(found >> STATE_BITS)
    }
}

fn lazy_dfa(patterns: &[(u32, Pattern)]) -> Option<DFA> {
    /// A larger NFA has no chance of a table within [`MOST_ENTRIES`].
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
