//! Finding many fixed strings in one pass over a text.

use std::cmp::Reverse;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::value::set_bits;

/// More needles than this would have too few bits each to tell texts apart.
const MOST_IN_A_WORD: usize = 14;
/// Past this many bytes of needles, the fastest automaton takes too much memory.
const LARGEST_DFA_BYTES: usize = 16 << 10;

/// A text, and whether its ASCII letters match in either case.
pub(crate) type Sought<'t> = (&'t str, bool);

pub(crate) struct NeedleSet {
    /// Sorted, and none of them empty.
    needles: Box<[(Box<str>, bool)]>,
    finder: Finder,
}

enum Finder {
    Word(Box<ShiftAnd>),
    /// With whether it ignores case, which it does for all needles if for any.
    Automaton(AhoCorasick, bool),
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
    longest: usize,
}

impl NeedleSet {
    pub(crate) fn new<'t>(needles: impl Iterator<Item = Sought<'t>>) -> Option<NeedleSet> {
        let mut needles: Vec<(Box<str>, bool)> =
            needles.map(|(text, blind)| (text.into(), blind)).collect();
        needles.sort_unstable();
        needles.dedup();
        let finder = if needles.len() <= MOST_IN_A_WORD {
            Finder::Word(Box::new(ShiftAnd::new(&needles)))
        } else {
            let small =
                needles.iter().map(|(text, _)| text.len()).sum::<usize>() <= LARGEST_DFA_BYTES;
            let kind = if small { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
            let blind = needles.iter().any(|(_, blind)| *blind);
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(kind)).ascii_case_insensitive(blind);
            Finder::Automaton(builder.build(needles.iter().map(|(text, _)| &**text)).ok()?, blind)
        };
        Some(NeedleSet { needles: needles.into(), finder })
    }

    pub(crate) fn len(&self) -> usize {
        self.needles.len()
    }

    pub(crate) fn position(&self, sought: Sought<'_>) -> Option<usize> {
        self.needles.binary_search_by(|(text, blind)| (&**text, *blind).cmp(&sought)).ok()
    }

    /// If not, the needle at this position may be reported where only its end stands.
    pub(crate) fn finds_exactly(&self, position: usize) -> bool {
        match &self.finder {
            Finder::Word(word) => word.kept[position] == self.needles[position].0.len(),
            Finder::Automaton(..) => true,
        }
    }

    /// Calls `found` with the position of each needle in `text`, perhaps more than once.
    #[inline]
    pub(crate) fn find(&self, text: &str, mut found: impl FnMut(usize)) {
        match &self.finder {
            Finder::Word(word) => {
                set_bits(word.ends_in(text.as_bytes()))
                    .for_each(|bit| found(word.needle_ending_at[bit].into()));
            }
            Finder::Automaton(automaton, ignores_case) => {
                for hit in automaton.find_overlapping_iter(text) {
                    let (needle, blind) = &self.needles[hit.pattern().as_usize()];
                    if !ignores_case || *blind || text.as_bytes()[hit.range()] == *needle.as_bytes()
                    {
                        found(hit.pattern().as_usize());
                    }
                }
            }
        }
    }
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
        let longest = kept.iter().copied().max().unwrap_or(0);
        let mut word = ShiftAnd {
            longest,
            allowed: [0; 256],
            firsts: 0,
            lasts: 0,
            needle_ending_at: [0; 64],
            kept,
        };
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
    fn ends_in(&self, text: &[u8]) -> u64 {
        let step = |(state, seen): (u64, u64), &byte: &u8| {
            let state = (state << 1 | self.firsts) & self.allowed[usize::from(byte)];
            (state, seen | state)
        };
        // Each step waits for the one before, so the two halves run side by side. They overlap by
        // enough for any match to lie within one of them.
        let half = (text.len() + self.longest).div_ceil(2).min(text.len());
        let halves = text[..half].iter().zip(&text[text.len() - half..]);
        let (front, back) =
            halves.fold(((0, 0), (0, 0)), |(front, back), (a, b)| (step(front, a), step(back, b)));
        (front.1 | back.1) & self.lasts
    }
}
