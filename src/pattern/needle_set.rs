//! Finding many fixed strings in one pass over a text.

use std::cmp::Reverse;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;
use aho_corasick::nfa::contiguous::NFA;

use crate::value::set_bits;

/// More needles than this would have too few bits each to tell texts apart.
const MOST_IN_A_WORD: usize = 14;
/// The time to build an automaton can grow with the square of its needles.
const MOST_IN_AN_AUTOMATON: usize = 12_500;
/// Past this many bytes of needles, the fastest automaton takes too much memory.
const LARGEST_DFA_BYTES: usize = 16 << 10;

/// A text, and whether its ASCII letters match in either case.
pub(crate) type Sought<'t> = (&'t str, bool);

pub(crate) struct NeedleSet {
    /// The needles, sorted; none of them is empty.
    needles: Box<[(Box<str>, bool)]>,
    longest: usize,
    /// Whether letter case is ignored, which an automaton does for all needles if it does for any.
    ignores_case: bool,
    finder: Finder,
}

enum Finder {
    Word(Box<ShiftAnd>),
    /// The fastest kind of automaton.
    Table(Box<DFA>),
    /// The smallest kind, with one for each run of [`MOST_IN_AN_AUTOMATON`] needles.
    Compact(Vec<NFA>),
}

/// The needles end to end in one word, a bit for each byte, which is set while a match has got so far.
struct ShiftAnd {
    /// For each byte, the bits that it can continue.
    allowed: [u64; 256],
    firsts: u64,
    lasts: u64,
    needle_ending_at: [u8; 64],
    /// How many of each needle's last bytes are looked for.
    kept: Vec<usize>,
}

impl NeedleSet {
    pub(crate) fn new<'t>(needles: impl Iterator<Item = Sought<'t>>) -> Option<NeedleSet> {
        let mut needles: Vec<(Box<str>, bool)> =
            needles.map(|(text, blind)| (text.into(), blind)).collect();
        needles.sort_unstable();
        needles.dedup();

        let ignores_case = needles.iter().any(|(_, blind)| *blind);
        let finder = if needles.len() <= MOST_IN_A_WORD {
            Finder::Word(Box::new(ShiftAnd::new(&needles)))
        } else if texts(&needles).map(<[u8]>::len).sum::<usize>() <= LARGEST_DFA_BYTES {
            let table = DFA::builder()
                .prefilter(false)
                .ascii_case_insensitive(ignores_case)
                .build(texts(&needles));
            Finder::Table(Box::new(table.ok()?))
        } else {
            let build = |run| {
                NFA::builder()
                    .prefilter(false)
                    .ascii_case_insensitive(ignores_case)
                    .build(texts(run))
                    .ok()
            };
            Finder::Compact(needles.chunks(MOST_IN_AN_AUTOMATON).map(build).collect::<Option<_>>()?)
        };
        let longest = texts(&needles).map(<[u8]>::len).max().unwrap_or(0);
        Some(NeedleSet { needles: needles.into(), longest, ignores_case, finder })
    }

    pub(crate) fn len(&self) -> usize {
        self.needles.len()
    }

    pub(crate) fn needle(&self, position: usize) -> &str {
        &self.needles[position].0
    }

    pub(crate) fn position(&self, sought: Sought<'_>) -> Option<usize> {
        self.needles.binary_search_by(|(text, blind)| (&**text, *blind).cmp(&sought)).ok()
    }

    /// Whether all of the needle at this position is looked for. Otherwise it may be reported where
    /// only its end stands.
    pub(crate) fn finds_exactly(&self, position: usize) -> bool {
        match &self.finder {
            Finder::Word(word) => word.kept[position] == self.needles[position].0.len(),
            Finder::Table(_) | Finder::Compact(_) => true,
        }
    }

    /// Calls `found` with the position of each needle in `text`, perhaps more than once.
    #[inline]
    pub(crate) fn find(&self, text: &str, mut found: impl FnMut(usize)) {
        // Each step waits for the one before, so the two halves of the text run side by side. They
        // overlap by enough for any match to lie within one of them.
        let (text, half) =
            (text.as_bytes(), (text.len() + self.longest).div_ceil(2).min(text.len()));
        let halves = (half, text.len() - half);
        match &self.finder {
            Finder::Word(word) => set_bits(word.ends_in(text, halves))
                .for_each(|bit| found(word.needle_ending_at[bit].into())),
            Finder::Table(table) => self.run(&**table, 0, text, halves, &mut found),
            Finder::Compact(automata) => {
                for (run, automaton) in automata.iter().enumerate() {
                    self.run(automaton, run * MOST_IN_AN_AUTOMATON, text, halves, &mut found);
                }
            }
        }
    }

    /// Runs the automaton of the needles from position `first` on.
    fn run(
        &self,
        automaton: &impl Automaton,
        first: usize,
        text: &[u8],
        (half, back): (usize, usize),
        found: &mut impl FnMut(usize),
    ) {
        let Ok(start) = automaton.start_state(Anchored::No) else { return };
        let mut report = |state, end: usize| {
            for nth in 0..automaton.match_len(state) {
                let position = first + automaton.match_pattern(state, nth).as_usize();
                let (needle, blind) = &self.needles[position];
                if !self.ignores_case || *blind || text[..end].ends_with(needle.as_bytes()) {
                    found(position);
                }
            }
        };
        let (mut in_front, mut in_back) = (start, start);
        for (at, (&a, &b)) in text[..half].iter().zip(&text[back..]).enumerate() {
            in_front = automaton.next_state(Anchored::No, in_front, a);
            in_back = automaton.next_state(Anchored::No, in_back, b);
            if automaton.is_match(in_front) {
                report(in_front, at + 1);
            }
            if automaton.is_match(in_back) {
                report(in_back, back + at + 1);
            }
        }
    }
}

fn texts(needles: &[(Box<str>, bool)]) -> impl Iterator<Item = &[u8]> {
    needles.iter().map(|(text, _)| text.as_bytes())
}

impl ShiftAnd {
    fn new(needles: &[(Box<str>, bool)]) -> ShiftAnd {
        let mut kept: Vec<_> = needles.iter().map(|(text, _)| text.len().min(64)).collect();
        while kept.iter().sum::<usize>() > 64 {
            kept.iter_mut()
                .min_by_key(|len| Reverse(**len))
                .into_iter()
                .for_each(|longest| *longest -= 1);
        }
        let mut word =
            ShiftAnd { allowed: [0; 256], firsts: 0, lasts: 0, needle_ending_at: [0; 64], kept };
        let mut bit = 0;
        for (position, (text, blind)) in needles.iter().enumerate() {
            word.firsts |= 1 << bit;
            for &byte in &text.as_bytes()[text.len() - word.kept[position]..] {
                let other_case =
                    if *blind && byte.is_ascii_alphabetic() { byte ^ 0x20 } else { byte };
                word.allowed[usize::from(byte)] |= 1 << bit;
                word.allowed[usize::from(other_case)] |= 1 << bit;
                bit += 1;
            }
            word.lasts |= 1 << (bit - 1);
            word.needle_ending_at[bit - 1] = position as u8;
        }
        word
    }

    /// The last bit of each needle that is in `text`.
    fn ends_in(&self, text: &[u8], (half, back): (usize, usize)) -> u64 {
        let step = |(state, seen): (u64, u64), &byte: &u8| {
            let state = (state << 1 | self.firsts) & self.allowed[usize::from(byte)];
            (state, seen | state)
        };
        let halves = text[..half].iter().zip(&text[back..]);
        let (front, back) =
            halves.fold(((0, 0), (0, 0)), |(front, back), (a, b)| (step(front, a), step(back, b)));
        (front.1 | back.1) & self.lasts
    }
}
