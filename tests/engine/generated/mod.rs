//! Rule sets and rows made from a source of choices, and the check that every way of running them
//! agrees. A fuzz target uses this too.

mod reuse;
mod rows;
mod rules;

use arrow_array::RecordBatch;
use rowshunt::{Builder, Router, Schema};

pub struct Choices<'c> {
    /// Gives a number below its argument.
    pub source: &'c mut dyn FnMut(usize) -> usize,
    /// Whether rules mostly test the same few fields, as those of an index for batches do.
    pub few_subjects: bool,
}

const SCHEMA: &str = "i int, l bigint, x double, m decimal(10,2), d date, t timestamp, b boolean, \
    s string, view string, tag string, coded int, cell any, loose any, many int, label string, \
    items array<int>, words array<string>, pairs map<string, bigint>, \
    o struct<n: int, t: string, inner: struct<x: double, tag: string>>";

const INTS: &[i32] = &[0, 1, -1, 2, 3, 7, 100, i32::MAX, i32::MIN];
const TEXTS: &[&str] = &[
    "",
    "a",
    "A",
    "ab",
    "AB",
    "aba",
    "abab",
    "ba",
    "b a",
    "7",
    "1.5",
    "straße",
    "STRASSE",
    "İ",
    "é",
    "É",
    "k",
    "\u{212a}",
    "abcdefg",
    "abcdefgh",
    "Abcdefgh",
    "abcdefghijklmnop",
    "abcdefghijkXmnop",
    "abcdefgX",
    "ab\n",
    "Clerk#000000123",
    "Clerk#000100123",
    "a long line with aba in it, and more",
];
impl Choices<'_> {
    pub fn below(&mut self, limit: usize) -> usize {
        (self.source)(limit)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn int(&mut self) -> i32 {
        if self.below(2) == 0 { self.pick(INTS) } else { self.below(600) as i32 }
    }

    /// A timestamp near the start of 1970, and often at midnight.
    fn micros(&mut self) -> i64 {
        i64::from(self.int() % 1000) * self.pick(&[1, 3_600_000_000, 86_400_000_000])
    }
}

/// A row's matching streams, and its failing ones with the causes.
type Outcome = (Vec<usize>, Vec<(usize, String)>);

fn outcome_of(outcome: rowshunt::Outcome<'_>) -> Outcome {
    let (matched, failures): (Vec<_>, _) = (outcome.matched().collect(), outcome.failures());
    assert_eq!(outcome.is_default(), matched.is_empty() && failures.is_empty());
    (matched, failures.iter().map(|it| (it.stream(), it.fault().to_string())).collect())
}

fn by_row(router: &Router, batch: &RecordBatch) -> Vec<Outcome> {
    let mut vm = router.vm();
    (0..batch.num_rows()).map(|row| outcome_of(vm.route_batch_row(batch, row).unwrap())).collect()
}

fn by_batch(router: &Router, batch: &RecordBatch) -> Vec<Outcome> {
    let routed = router.vm().route_batch(batch).unwrap();
    let mut outcomes = vec![Outcome::default(); batch.num_rows()];
    for stream in 0..router.streams().len() {
        routed.stream(stream).values().set_indices().for_each(|row| outcomes[row].0.push(stream));
    }
    for (row, failure) in routed.failures() {
        outcomes[*row].1.push((failure.stream(), failure.fault().to_string()));
    }
    let lists = router.vm().match_batch(batch).unwrap();
    assert_eq!((lists.failed(), lists.failures()), (routed.failed(), routed.failures()));
    for (row, (matched, failures)) in outcomes.iter().enumerate() {
        assert!(lists.row(row).iter().map(|&stream| stream as usize).eq(matched.iter().copied()));
        assert_eq!(routed.failed().value(row), !failures.is_empty());
        assert_eq!(routed.default().value(row), matched.is_empty() && failures.is_empty());
    }
    outcomes
}

/// The outcomes that follow from running each rule alone, unoptimised, a row at a time.
fn expected(
    builder: &Builder,
    rules: &[String],
    batch: &RecordBatch,
    first_match: bool,
) -> Vec<Outcome> {
    let mut outcomes = vec![Outcome::default(); batch.num_rows()];
    for (stream, rule) in rules.iter().enumerate() {
        let alone = builder.clone().optimize(false).stream("alone", rule).build().unwrap();
        for (all, (matched, failures)) in outcomes.iter_mut().zip(by_row(&alone, batch)) {
            if !first_match || *all == Outcome::default() {
                all.0.extend(matched.iter().map(|_| stream));
                all.1.extend(failures.into_iter().map(|(_, cause)| (stream, cause)));
            }
        }
    }
    outcomes
}

/// Makes rules and rows, and panics unless all engines route them alike. Gives the optimised router.
pub fn check_agreement(choices: &mut Choices<'_>, rules: usize, rows: usize) -> Router {
    let (first_match, legacy) = (choices.below(4) == 0, choices.below(4) == 0);
    let (rules, batch) = (choices.rules(rules), choices.batch(rows));
    let builder = Router::builder(&Schema::parse(SCHEMA).unwrap()).legacy(legacy);
    let builder = builder.zone(choices.pick(&["UTC", "America/New_York"]));
    let expected = expected(&builder, &rules, &batch, first_match);

    let streams = rules.iter().enumerate().map(|(at, rule)| (format!("r{at}"), rule));
    let builder = builder.first_match(first_match).streams(streams);
    let [plain, optimized] =
        [false, true].map(|optimize| builder.clone().optimize(optimize).build().unwrap());
    for (engine, outcomes) in [
        ("the plain batch VM", by_batch(&plain, &batch)),
        ("the optimised row VM", by_row(&optimized, &batch)),
        ("the optimised batch VM", by_batch(&optimized, &batch)),
    ] {
        let show_row = |row| format!("{:?}", batch.slice(row, 1).columns());
        assert_agreement(engine, &rules, &outcomes, &expected, show_row);
    }
    reuse::check_reuse(choices, &builder, &rules);
    optimized
}

/// Names the first row and rule on which `engine` is wrong.
fn assert_agreement(
    engine: &str,
    rules: &[String],
    outcomes: &[Outcome],
    expected: &[Outcome],
    show_row: impl Fn(usize) -> String,
) {
    let of = |(matched, failures): &Outcome, stream| {
        (matched.contains(&stream), failures.iter().find(|failure| failure.0 == stream).cloned())
    };
    for (row, (found, expected)) in outcomes.iter().zip(expected).enumerate() {
        if found != expected {
            let stream =
                (0..rules.len()).find(|&at| of(found, at) != of(expected, at)).unwrap_or(0);
            let (found, expected, rule) = (of(found, stream), of(expected, stream), &rules[stream]);
            panic!("{engine} gives {found:?}, not {expected:?}, for {rule} on {}", show_row(row));
        }
    }
}
