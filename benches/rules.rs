//! Large rule sets of several shapes, one row at a time, beside wirefilter and a-tree.
//!
//! Prints tab-separated nanoseconds a row, and our compile time and memory. Arguments choose shapes.
//! Rules are made around sampled rows, so that a row matches a few of them.

mod common;

use std::hint::black_box;
use std::time::{Duration, Instant};

use a_tree::{ATree, AttributeDefinition};
use common::{Dice, ORDER_DAYS, ORDER_SCHEMA, Order, SERVICES, orders};
use rowshunt::{Date, Router, Schema};
use wirefilter::{ExecutionContext, LhsValue, Scheme};

#[global_allocator]
static ALLOCATOR: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const SHAPES: [&str; 6] =
    ["mixed", "ranges", "substrings", "or_heavy", "common_value", "unindexable"];
const TEXTS: [&str; 3] = ["State", "stateCode", "country"];
/// Each field's name, least value and number of values. Totals are in cents.
const NUMBERS: [(&str, i32, usize); 4] = [
    ("total", -8000, 200_000),
    ("housenr", 1, 2000),
    ("transaction_date", ORDER_DAYS.0, ORDER_DAYS.1),
    ("accountId", 500_000, 20_000),
];

fn texts(order: &Order) -> [Option<&str>; 3] {
    [&order.state, &order.state_code, &order.country].map(Option::as_deref)
}

fn numbers(order: &Order) -> [Option<i32>; 4] {
    let cents = order.total.map(|total| (total * 100.0).round() as i32);
    [cents, order.house, order.day, order.account.map(|account| account as i32)]
}

/// The flag that the peers' host computes, as they have no arithmetic.
fn is_even(order: &Order) -> bool {
    order.id.zip(order.house).is_some_and(|(id, house)| (id + i64::from(house)) % 2 == 0)
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Sql,
    Wirefilter,
    ATree,
}

enum Term {
    OneOf(usize, Vec<String>),
    Between(usize, i32, i32),
    /// The message has this word, which is all that a-tree can look for.
    Mentions(String),
    /// Arithmetic with a constant of its own, which no index of ours covers.
    Computed(usize),
}

impl Term {
    fn write(&self, language: Language) -> String {
        use Language::*;
        match (self, language) {
            (Term::OneOf(field, values), _) => {
                let quoted: Vec<_> = values.iter().map(|value| format!("\"{value}\"")).collect();
                match (language, &quoted[..]) {
                    (Wirefilter, [only]) => format!("{} == {only}", TEXTS[*field]),
                    (Wirefilter, _) => format!("{} in {{{}}}", TEXTS[*field], quoted.join(" ")),
                    (_, [only]) => format!("{} = {only}", TEXTS[*field]),
                    _ => format!("{} in ({})", TEXTS[*field], quoted.join(", ")),
                }
            }
            (&Term::Between(field, low, high), Sql) => {
                let literal = |at: i32| match field {
                    0 => format!("{}", f64::from(at) / 100.0),
                    2 => format!("DATE '{}'", Date(at)),
                    _ => at.to_string(),
                };
                format!("{} BETWEEN {} AND {}", NUMBERS[field].0, literal(low), literal(high))
            }
            (&Term::Between(field, low, high), Wirefilter) => {
                format!("{} in {{{low}..{high}}}", NUMBERS[field].0)
            }
            (&Term::Between(field, low, high), ATree) => {
                format!("{0} >= {low} and {0} <= {high}", NUMBERS[field].0)
            }
            (Term::Mentions(word), Sql) => format!("message LIKE '% {word} %'"),
            (Term::Mentions(word), Wirefilter) => format!("message contains \" {word} \""),
            (Term::Mentions(word), ATree) => format!("words one of [\"{word}\"]"),
            (Term::Computed(salt), Sql) => format!("(ID + housenr + {}) % 2 = 0", 2 * salt),
            (Term::Computed(_), _) => "even".to_owned(),
        }
    }
}

/// Any of some lists of terms that must all hold.
type Rule = Vec<Vec<Term>>;

fn write(rule: &Rule, language: Language) -> String {
    let all = |terms: &Vec<Term>| {
        terms.iter().map(|term| term.write(language)).collect::<Vec<_>>().join(" and ")
    };
    rule.iter().map(|terms| format!("({})", all(terms))).collect::<Vec<_>>().join(" or ")
}

fn inner_words(order: &Order) -> Vec<&str> {
    let words: Vec<_> = order.message.as_deref().unwrap_or_default().split(' ').collect();
    words.get(1..words.len() - 1).unwrap_or_default().to_vec()
}

struct Maker<'r> {
    dice: Dice,
    rows: &'r [Order],
    /// The share of rows that a rule should match.
    share: f64,
}

impl Maker<'_> {
    fn one_of(&mut self, field: usize, count: usize) -> Term {
        let sampled =
            std::iter::repeat_with(|| texts(&self.rows[self.dice.below(self.rows.len())])[field]);
        Term::OneOf(field, sampled.flatten().take(count).map(str::to_owned).collect())
    }

    fn between(&mut self, field: usize, share: f64) -> Term {
        let (_, least, count) = NUMBERS[field];
        let low = least + self.dice.below(count) as i32;
        Term::Between(field, low, low + (count as f64 * share.min(0.9)) as i32)
    }

    fn two_ranges(&mut self, share: f64) -> Vec<Term> {
        let first = self.dice.below(4);
        let second = (first + 1 + self.dice.below(3)) % 4;
        vec![self.between(first, share.sqrt()), self.between(second, share.sqrt())]
    }

    fn mixed(&mut self, share: f64) -> Vec<Term> {
        let (text, number, listed) =
            (self.dice.below(2), self.dice.below(4), 2 + self.dice.below(6));
        match self.dice.below(10) {
            0..3 => vec![self.one_of(text, 1), self.between(number, share * 25.0)],
            3..5 => {
                vec![self.between(number, share * 250.0), self.one_of(text, 1), self.one_of(2, 1)]
            }
            5..7 => vec![
                self.one_of(1 - text, listed),
                self.one_of(text, 1),
                self.between(number, share * 180.0),
            ],
            7 => vec![self.between(3, 0.0)],
            8 => {
                let service = Term::Mentions(format!("[{}]", self.dice.pick(&SERVICES)));
                vec![service, self.one_of(text, 1), self.between(number, share * 300.0)]
            }
            _ => self.two_ranges(share),
        }
    }

    fn rule(&mut self, shape: &str, position: usize) -> Rule {
        let share = self.share;
        match shape {
            "ranges" => vec![self.two_ranges(share)],
            "substrings" => vec![vec![Term::Mentions(self.dice.below(1_000_000).to_string())]],
            "or_heavy" => (0..4).map(|_| self.mixed(share / 4.0)).collect(),
            "common_value" => {
                vec![vec![Term::OneOf(0, vec!["CA".to_owned()]), self.between(0, share * 10.0)]]
            }
            "unindexable" if position.is_multiple_of(10) => {
                vec![[Term::Computed(position)].into_iter().chain(self.mixed(share)).collect()]
            }
            _ => vec![self.mixed(share)],
        }
    }
}

/// Nanoseconds a row in the best of some passes, and the matches of each row.
fn time<'r>(
    rows: &'r [Order],
    mut count_matches: impl FnMut(&'r Order) -> usize,
) -> (f64, Vec<usize>) {
    let (started, mut best) = (Instant::now(), Duration::MAX);
    let counts = rows.iter().map(&mut count_matches).collect();
    while best == Duration::MAX || started.elapsed() < Duration::from_millis(400) {
        let pass = Instant::now();
        black_box(rows.iter().map(&mut count_matches).sum::<usize>());
        best = best.min(pass.elapsed());
    }
    (best.as_nanos() as f64 / rows.len() as f64, counts)
}

fn wirefilter(rules: &[Rule], rows: &[Order]) -> (f64, Vec<usize>) {
    let scheme = Scheme! {
        State: Bytes, stateCode: Bytes, country: Bytes, message: Bytes, even: Bool,
        total: Int, housenr: Int, transaction_date: Int, accountId: Int,
    };
    let compile = |rule| scheme.parse(&write(rule, Language::Wirefilter)).unwrap().compile();
    let filters: Vec<_> = rules.iter().map(compile).collect();
    let mut context = ExecutionContext::new(&scheme);
    time(rows, |order| {
        let texts =
            TEXTS.into_iter().zip(texts(order)).chain([("message", order.message.as_deref())]);
        let texts = texts.map(|(name, text)| (name, LhsValue::from(text.unwrap_or_default())));
        let numbers = NUMBERS
            .iter()
            .zip(numbers(order))
            .map(|(field, at)| (field.0, at.unwrap_or(i32::MIN).into()));
        for (name, value) in texts.chain(numbers).chain([("even", is_even(order).into())]) {
            context.set_field_value(name, value).unwrap();
        }
        filters.iter().filter(|filter| filter.execute(&context).unwrap()).count()
    })
}

fn a_tree(rules: &[Rule], rows: &[Order]) -> (f64, Vec<usize>) {
    let mut attributes =
        vec![AttributeDefinition::string_list("words"), AttributeDefinition::boolean("even")];
    attributes.extend(TEXTS.map(AttributeDefinition::string));
    attributes.extend(NUMBERS.map(|(name, ..)| AttributeDefinition::integer(name)));
    let mut tree = ATree::new(&attributes).unwrap();
    for (id, rule) in rules.iter().enumerate() {
        tree.insert(&id, &write(rule, Language::ATree)).unwrap();
    }
    time(rows, |order| {
        let mut event = tree.make_event();
        for (name, text) in TEXTS.into_iter().zip(texts(order)) {
            event.with_string(name, text.unwrap_or_default()).unwrap();
        }
        for ((name, ..), number) in NUMBERS.into_iter().zip(numbers(order)) {
            event.with_integer(name, number.unwrap_or(i32::MIN).into()).unwrap();
        }
        event.with_string_list("words", &inner_words(order)).unwrap();
        event.with_boolean("even", is_even(order)).unwrap();
        tree.search(&event.build().unwrap()).unwrap().matches().len()
    })
}

fn main() {
    let chosen: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let (rows, schema) = (orders(), Schema::parse(ORDER_SCHEMA).unwrap());
    println!("shape\trules\trowshunt\twirefilter\ta-tree\tmatches\tcompile_ms\tMiB");
    for shape in SHAPES
        .into_iter()
        .filter(|shape| chosen.is_empty() || chosen.iter().any(|name| name == shape))
    {
        let counts: &[usize] =
            if shape == "mixed" { &[10, 100, 1000, 10_000, 100_000] } else { &[1000, 10_000] };
        for &count in counts {
            let mut maker =
                Maker { dice: Dice(count as u64), rows: &rows, share: 3.0 / count as f64 };
            let rules: Vec<_> = (0..count).map(|position| maker.rule(shape, position)).collect();
            let streams = rules
                .iter()
                .enumerate()
                .map(|(at, rule)| (format!("r{at}"), write(rule, Language::Sql)));
            let builder = Router::builder(&schema).streams(streams);

            let (before, started) = (ALLOCATOR.current_usage(), Instant::now());
            let mut vm = builder.build().unwrap().vm();
            let compile_ms = started.elapsed().as_secs_f64() * 1e3;
            let mebibytes = (ALLOCATOR.current_usage() - before) as f64 / f64::from(1 << 20);
            let (ours, expected) = time(&rows, |order| vm.route(order).matched().count());

            // The peers are too slow for all the rows.
            let some = (1_000_000 / count).clamp(64, rows.len());
            let [wirefilter, a_tree] = [wirefilter, a_tree].map(|peer| {
                let (nanos, counts) = peer(&rules, &rows[..some]);
                assert_eq!(counts, expected[..some], "a peer disagrees on {shape}");
                nanos
            });
            let matches = expected.iter().sum::<usize>() as f64 / rows.len() as f64;
            println!(
                "{shape}\t{count}\t{ours:.0}\t{wirefilter:.0}\t{a_tree:.0}\t{matches:.1}\t{compile_ms:.1}\t{mebibytes:.2}"
            );
        }
    }
}
