//! The tests of one subject that no look-up of its whole value answers: mostly patterns.
//!
//! On short text one automaton answers them all in a single pass. The answers are bits, and each
//! few of them are the class of a key.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{AnswerCache, Class};
use crate::ir::{Cased, Test, Truth};
use crate::pattern::{Automaton, Like, Needle, Pattern};
use crate::value::{Scratch, Value, set_bits};

/// The answers in one key. With more, the key's table would outgrow a few cache lines.
const ANSWERS_IN_A_KEY: usize = 6;

/// About what a look-up in an [`AnswerCache`] costs, in the unit of [`cost_in_bytes`].
const CACHE_COST: usize = 16;

/// The most tests in one set.
pub(super) const MOST_TESTS: usize = Automaton::MOST_PATTERNS;

/// Up to this length a scan beats even a few searches, whose branches are hard to predict.
const SHORT_BYTES: usize = 48;

pub(crate) struct TestSet {
    tests: Box<[Arc<Test>]>,
    keys: Box<[KeyBits]>,
    /// A bit for each test that other terms may spare, as they can rule its streams out first.
    can_wait: u64,
    /// Whether the tests cost more than looking a text up in a cache.
    is_worth_caching: bool,
    /// Built for the first row, as a router that sees only batches never needs it.
    scanner: OnceLock<PatternScanner>,
}

/// The neighbouring tests whose answers are the bits of one key's class.
#[derive(Clone, Copy)]
pub(crate) struct KeyBits {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

impl KeyBits {
    /// The key's class, given a bit for each test that is true.
    #[inline(always)]
    pub(crate) fn class(self, trues: u64) -> usize {
        (trues >> self.first) as usize & ((1 << self.count) - 1) & ((1 << ANSWERS_IN_A_KEY) - 1)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Answers {
    /// A bit for each test that is true.
    pub(crate) trues: u64,
    /// Whether all tests were answered, and not just those that were asked about.
    pub(crate) is_complete: bool,
}

#[derive(Default)]
struct PatternScanner {
    automata: Vec<Automaton>,
    /// How many of them read the whole of a text.
    passes: usize,
    /// A bit for each test that none of the automata answers.
    others: u64,
    /// A bit for each test that searches a text with SIMD, and for each that steps through it.
    searching: u64,
    stepping: u64,
}

/// About how many bytes an automaton reads in the time that a search with SIMD takes.
const SEARCH_COST: usize = 16;

/// About how many bytes an automaton reads in the time that `test` takes alone on short text.
fn cost_in_bytes(test: &Test) -> usize {
    match test {
        Test::Regex(_) => 2 * SEARCH_COST,
        _ if test.is_costly() => SEARCH_COST,
        _ => SEARCH_COST / 4,
    }
}

impl TestSet {
    /// `tests` are in the order in which they are numbered, with those that can wait last.
    pub(super) fn new(tests: Vec<(Arc<Test>, bool)>) -> TestSet {
        debug_assert!(tests.len() <= MOST_TESTS && tests.is_sorted_by_key(|(_, waits)| *waits));
        let (mut keys, mut first) = (Vec::new(), 0);
        for run in tests.chunk_by(|a, b| a.1 == b.1).flat_map(|run| run.chunks(ANSWERS_IN_A_KEY)) {
            keys.push(KeyBits { first, count: run.len() as u32 });
            first += run.len() as u32;
        }
        let can_wait = (0..).zip(&tests).map(|(at, (_, waits))| u64::from(*waits) << at).sum();
        let tests: Box<[_]> = tests.into_iter().map(|(test, _)| test).collect();
        let is_worth_caching =
            tests.iter().map(|test| cost_in_bytes(test)).sum::<usize>() >= CACHE_COST;
        TestSet { tests, keys: keys.into(), can_wait, is_worth_caching, scanner: OnceLock::new() }
    }

    /// The number of classes of each of its keys.
    pub(crate) fn class_counts(&self) -> impl ExactSizeIterator<Item = Class> {
        self.keys.iter().map(|key| 1 << key.count)
    }

    /// Which of its keys answers `test`, and the ranges of classes in which the test is true.
    pub(super) fn classes_of(&self, test: &Arc<Test>) -> Option<(u32, Vec<(Class, Class)>)> {
        let position = self.tests.iter().position(|own| Arc::ptr_eq(own, test))? as u32;
        let at = self.keys.iter().rposition(|key| key.first <= position)?;
        let KeyBits { first, count } = self.keys[at];
        let bit = 1 << (position - first);
        let starts = (bit..1 << count).step_by(2 * bit as usize);
        Some((at as u32, starts.map(|start| (start, start + bit - 1)).collect()))
    }

    #[inline(always)]
    pub(crate) fn key_bits(&self) -> &[KeyBits] {
        &self.keys
    }

    /// A bit for each test that some stream needs for every row, and for each that can wait.
    #[inline(always)]
    pub(crate) fn eager_and_waiting(&self) -> (u64, u64) {
        (self.all() & !self.can_wait, self.can_wait)
    }

    #[inline(always)]
    fn all(&self) -> u64 {
        (1 << self.tests.len()) - 1
    }

    /// Answers at least the tests whose bits are in `asked`, for a text that is not long.
    #[inline(always)]
    pub(crate) fn answers_for_text(
        &self,
        text: &str,
        asked: u64,
        cache: &mut AnswerCache,
        scratch: &Scratch,
    ) -> Answers {
        if self.is_worth_caching
            && let Some(trues) =
                cache.answers(text, || self.compute(text, self.all(), scratch).trues)
        {
            return Answers { trues, is_complete: true };
        }
        // One test needs no automaton, unless it is a regex, whose own is slow to start.
        if let [only] = &self.tests[..]
            && !matches!(**only, Test::Regex(_))
        {
            let trues = u64::from(asked != 0 && only.holds_for_text(text, scratch));
            return Answers { trues, is_complete: false };
        }
        self.compute(text, asked, scratch)
    }

    /// Answers the tests whose bits are in `asked`, for a value that is neither text, NULL nor large.
    pub(crate) fn answers_for_other(
        &self,
        value: &Value<'_>,
        asked: u64,
        scratch: &Scratch,
    ) -> Answers {
        let holds = |at: &usize| self.tests[*at].apply(value, scratch) == Truth::True;
        Answers { trues: set_bits(asked).filter(holds).map(|at| 1 << at).sum(), is_complete: false }
    }

    fn compute(&self, text: &str, mut asked: u64, scratch: &Scratch) -> Answers {
        let mut answers = Answers { trues: 0, is_complete: false };
        let scanner = self.scanner.get_or_init(|| PatternScanner::new(&self.tests));
        if let Some(trues) = scanner.scan(text, asked) {
            answers = Answers { trues, is_complete: scanner.others & !asked == 0 };
            asked &= scanner.others;
        }
        for at in set_bits(asked) {
            answers.trues |= u64::from(self.tests[at].holds_for_text(text, scratch)) << at;
        }
        answers
    }
}

impl PatternScanner {
    fn new(tests: &[Arc<Test>]) -> PatternScanner {
        let bits_of = |is_member: &dyn Fn(&Test) -> bool| {
            (0..).zip(tests).map(|(at, test)| u64::from(is_member(test)) << at).sum()
        };
        let steps = |test: &Test| matches!(test, Test::Regex(it) if it.required().is_none_or(|it| it.len() < 3));
        let mut scanner = PatternScanner {
            others: bits_of(&|_| true),
            searching: bits_of(&Test::is_costly),
            stepping: bits_of(&steps),
            ..PatternScanner::default()
        };
        let mut patterns: Vec<_> =
            (0..).zip(tests).filter_map(|(bit, test)| Some((bit, pattern_of(test)?))).collect();
        patterns.sort_by_key(|(_, pattern)| pattern.is_unbounded());
        if patterns.iter().map(|(bit, _)| cost_in_bytes(&tests[*bit as usize])).sum::<usize>()
            > SEARCH_COST
        {
            scanner.cover(&patterns);
        }
        scanner.passes = scanner.automata.iter().filter(|it| !it.stops_early()).count();
        scanner
    }

    /// The answers of the automata, if running them is quicker than the `asked` tests one by one.
    #[inline(always)]
    fn scan(&self, text: &str, asked: u64) -> Option<u64> {
        let asked = asked & !self.others;
        let saved = || {
            let count = |tests: u64| (asked & tests).count_ones() as usize;
            SEARCH_COST * count(self.searching) + (SEARCH_COST + text.len()) * count(self.stepping)
        };
        let cost = text.len() * self.passes;
        if asked == 0 || cost > SHORT_BYTES && cost > saved() {
            return None;
        }
        self.automata.iter().try_fold(0, |trues, automaton| Some(trues | automaton.matches(text)?))
    }

    /// Adds an automaton for the patterns or, if that would be too large, for each half of them.
    fn cover(&mut self, patterns: &[(u32, Pattern)]) {
        if let Some(automaton) = Automaton::new(patterns) {
            self.automata.push(automaton);
            patterns.iter().for_each(|(bit, _)| self.others &= !(1 << bit));
        } else if patterns.len() > 1 {
            let (front, back) = patterns.split_at(patterns.len() / 2);
            self.cover(front);
            self.cover(back);
        }
    }
}

fn pattern_of(test: &Test) -> Option<Pattern> {
    /// Longer patterns and lists would not fit a table, and finding that out would take long.
    const MOST_BYTES: usize = 512;
    let is_short = |like: &Like| {
        like.work_on("") + like.literals().map(Needle::len).sum::<usize>() <= MOST_BYTES
    };
    match test {
        Test::Like(like) if is_short(like) => Some(like.to_pattern()),
        Test::Regex(regex) if regex.as_str().len() <= MOST_BYTES => Some(regex.to_pattern()),
        Test::Cased(Cased { on_unmapped, unmapped_decides: true, unusual, .. }) => {
            let blind = match &**on_unmapped {
                Test::Like(like) if is_short(like) => like.to_pattern(),
                Test::Texts(texts) if texts.iter().map(str::len).sum::<usize>() <= MOST_BYTES => {
                    Pattern::blind_texts(texts.iter())
                }
                _ => return None,
            };
            Some(match unusual {
                Some(chars) => blind.unless_it_meets(chars.iter().copied()),
                None => blind.on_plain_text_only(),
            })
        }
        _ => None,
    }
}

impl fmt::Display for TestSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tests: Vec<_> = self.tests.iter().map(ToString::to_string).collect();
        f.write_str(&tests.join(", "))
    }
}
