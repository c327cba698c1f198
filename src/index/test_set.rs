//! The tests of one subject that no look-up of its whole value answers: mostly patterns.
//!
//! On short text one automaton answers them all in a single pass. The answers are bits, and each
//! few of them are the class of a key.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Class, NULL_CLASS, UNKNOWN_CLASS};
use crate::ir::{Cased, Test, Truth};
use crate::pattern::{Automaton, Like, Needle, Pattern};
use crate::value::{Scratch, Value, set_bits};

/// The answers in one key. With more, the key's table would outgrow a few cache lines.
const ANSWERS_IN_A_KEY: usize = 6;

/// The most tests in one set.
pub(super) const MOST_TESTS: usize = Automaton::MOST_PATTERNS;

pub(crate) struct TestSet {
    tests: Box<[Arc<Test>]>,
    keys: Box<[Answers]>,
    /// Built for the first row, as a router that sees only batches never needs it.
    scanner: OnceLock<Scanner>,
}

/// The neighbouring tests whose answers are the bits of one key's class.
#[derive(Clone, Copy)]
struct Answers {
    first: u32,
    count: u32,
    /// Whether the tests wait for their streams' bytecode if no automaton answers them, as other
    /// terms may rule the streams out first.
    can_wait: bool,
}

struct Scanner {
    automata: Vec<Automaton>,
    /// A bit for each test that none of the automata answers.
    others: u64,
    /// On longer text the tests are quicker one by one, as they then search with SIMD.
    longest: usize,
}

/// About how many bytes an automaton reads in the time that `test` takes alone on short text.
pub(super) fn cost_in_bytes(test: &Test) -> usize {
    match test {
        Test::Regex(_) => 32,
        _ if test.is_costly() => 12,
        _ => 4,
    }
}

impl TestSet {
    /// `tests` are in the order in which they are numbered, with those that can wait last.
    pub(super) fn new(tests: Vec<(Arc<Test>, bool)>) -> TestSet {
        debug_assert!(tests.len() <= MOST_TESTS && tests.is_sorted_by_key(|(_, waits)| *waits));
        let (mut keys, mut first) = (Vec::new(), 0);
        for run in tests.chunk_by(|a, b| a.1 == b.1).flat_map(|run| run.chunks(ANSWERS_IN_A_KEY)) {
            keys.push(Answers { first, count: run.len() as u32, can_wait: run[0].1 });
            first += run.len() as u32;
        }
        let tests = tests.into_iter().map(|(test, _)| test).collect();
        TestSet { tests, keys: keys.into(), scanner: OnceLock::new() }
    }

    /// The number of classes of each of its keys.
    pub(super) fn class_counts(&self) -> impl ExactSizeIterator<Item = Class> {
        self.keys.iter().map(|key| 1 << key.count)
    }

    /// Which of its keys answers `test`, and the ranges of classes in which the test is true.
    pub(super) fn classes_of(&self, test: &Arc<Test>) -> Option<(u32, Vec<(Class, Class)>)> {
        let position = self.tests.iter().position(|own| Arc::ptr_eq(own, test))? as u32;
        let at = self.keys.iter().rposition(|key| key.first <= position)?;
        let Answers { first, count, .. } = self.keys[at];
        let bit = 1 << (position - first);
        let starts = (bit..1 << count).step_by(2 * bit as usize);
        Some((at as u32, starts.map(|start| (start, start + bit - 1)).collect()))
    }

    /// Gives the position of each of its keys, and the class of `value` in it.
    #[inline(always)]
    pub(crate) fn classify(
        &self,
        value: Value<'_>,
        scratch: &Scratch,
        mut put: impl FnMut(usize, Class),
    ) {
        let scanned = match value {
            Value::Text(text) => self.scan(text, scratch),
            _ => None,
        };
        for (nth, key) in self.keys.iter().enumerate() {
            let own = (1 << key.count) - 1;
            put(
                nth,
                match scanned {
                    Some(answers) => (answers >> key.first & own) as Class,
                    None if value.is_null() => NULL_CLASS,
                    // Work on a large value is charged to the stream that asks for it.
                    None if key.can_wait || scratch.is_large(&value) => UNKNOWN_CLASS,
                    None => (self.answer(own << key.first, value, scratch) >> key.first) as Class,
                },
            );
        }
    }

    /// The answers of all tests, if the automata give them quickly.
    #[inline(always)]
    fn scan(&self, text: &str, scratch: &Scratch) -> Option<u64> {
        let scanner = self.scanner.get_or_init(|| Scanner::new(&self.tests));
        if text.len() > scanner.longest || scanner.automata.is_empty() {
            return None;
        }
        let mut answers = 0;
        for automaton in &scanner.automata {
            answers |= automaton.matches(text)?;
        }
        if scanner.others != 0 {
            answers |= self.answer(scanner.others, Value::Text(text), scratch);
        }
        Some(answers)
    }

    /// Applies the tests whose bits are in `asked` one by one.
    #[inline(never)]
    fn answer(&self, asked: u64, value: Value<'_>, scratch: &Scratch) -> u64 {
        let answer =
            |at: usize| u64::from(self.tests[at].apply(&value, scratch) == Truth::True) << at;
        set_bits(asked).map(answer).sum()
    }
}

impl Scanner {
    fn new(tests: &[Arc<Test>]) -> Scanner {
        /// Starting and ending a scan takes about as long as reading so many bytes.
        const OVERHEAD: usize = 8;
        /// Work on longer text counts against the row's limit, which only bytecode does.
        const LONGEST: usize = 1024;
        let mut scanner =
            Scanner { automata: Vec::new(), others: (1 << tests.len()) - 1, longest: 0 };
        let patterns: Vec<_> =
            (0..).zip(tests).filter_map(|(bit, test)| Some((bit, pattern_of(test)?))).collect();
        let cost = |bits: u64| set_bits(bits).map(|at| cost_in_bytes(&tests[at])).sum::<usize>();
        if cost(patterns.iter().map(|(bit, _)| 1 << bit).sum()) > 2 * OVERHEAD {
            scanner.cover(&patterns);
        }
        let saved = cost(((1 << tests.len()) - 1) & !scanner.others);
        let scans = scanner.automata.iter().filter(|automaton| !automaton.stops_early()).count();
        scanner.longest = saved.checked_div(scans).map_or(LONGEST, |bytes| bytes.min(LONGEST));
        scanner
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
