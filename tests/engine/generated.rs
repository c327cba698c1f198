//! Rule sets and rows made from a source of choices, and the check that every way of running them
//! agrees. A fuzz target uses this too.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};
use rowshunt::{Builder, Router, Schema};

pub struct Choices<'c> {
    /// Gives a number below its argument.
    pub source: &'c mut dyn FnMut(usize) -> usize,
    /// Whether rules mostly test the same few fields, as those of an index for batches do.
    pub few_subjects: bool,
}

const INTS: &[i32] = &[0, 1, -1, 2, 3, 7, 100, i32::MAX, i32::MIN];
const DOUBLES: &[f64] =
    &[0.0, -0.0, 1.0, 1.5, -2.5, 7.0, 1e300, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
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
    "a long line with aba in it, and more",
];
const CELLS: &[&str] =
    &["0", "1", "7", "1.50", "-2.5", "1e2", "0.0000000000000000001", "3", "2", "NA"];
const DATES: &[&str] = &["1969-12-31", "1970-01-01", "1970-01-08", "1970-04-11", "1971-01-01"];
const REGEXES: &[&str] = &[
    "ab+a",
    "^a",
    "a.*e$",
    "[0-9]",
    "^[ab]{2}$",
    "(?i)ab",
    "(?i)^abc",
    "(?i)k",
    "(?i)ab+c",
    "ba|ss|7",
    "(abc|str)[a-z]",
    "(?i)(a lo|abcd).*[eg]",
    "^(a|b)b?$",
];
const COMPARISONS: &[&str] = &["=", "=", "<>", "<", "<=", ">", ">="];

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

    fn list(
        &mut self,
        most: usize,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..=self.below(most)).map(|_| item(self)).collect::<Vec<_>>().join(separator)
    }

    fn number(&mut self) -> String {
        match self.below(8) {
            0 => self
                .pick(&["1.5", "-2.50", "0.005", "7.0", "double('NaN')", "1e300", "-0.0D", "NULL"])
                .to_owned(),
            _ => self.int().to_string(),
        }
    }

    fn numeric(&mut self, risky: bool) -> &'static str {
        if self.few_subjects {
            return self.pick(if risky { &["cell", "i + 1"] } else { &["i", "x", "coded"] });
        }
        match self.below(if risky { 9 } else { 7 }) {
            0..5 => self.pick(&["i", "i", "l", "x", "m", "coded"]),
            5 | 6 => self.pick(&[
                "length(s)",
                "year(d)",
                "coalesce(i, l)",
                "if(b, x, m)",
                "length(tag)",
                "m * 2",
                "o.n",
                "o.inner.x",
                "size(items)",
                "get(items, 1)",
                "size(pairs)",
                "pairs['a']",
                "many",
                "many",
                "m - 1.25",
                "0.5 + m",
                "2 - m",
                "x * 1.5 + 1",
                "x * -2",
                "x / 4",
                "round(x, 1)",
                "round(x, -1)",
                "length(view)",
                "instr(s, 'b')",
                "locate('', view)",
                "coalesce(x, 0)",
                "least(i, 7)",
                "nullif(l, 1)",
                "year(current_date()) * 0.0D + x",
            ]),
            _ => self.pick(&[
                "cell",
                "cell",
                "100 / i",
                "i + 1",
                "i * 2",
                "i * l",
                "abs(i)",
                "coded + 1",
                "int(s)",
                "nullif(i % l, 1)",
            ]),
        }
    }

    fn text(&mut self) -> &'static str {
        if self.few_subjects {
            return self.pick(&["s", "tag"]);
        }
        self.pick(&[
            "s",
            "s",
            "view",
            "tag",
            "upper(s)",
            "lower(s)",
            "lower(view)",
            "initcap(s)",
            "upper(tag)",
            "s || tag",
            "o.t",
            "lower(o.inner.tag)",
            "get(words, 0)",
            "label",
            "label",
            "upper(view)",
            "left(s, 2)",
            "substring(upper(view), 1, 1)",
            "right(s, 1)",
            "coalesce(s, view, 'a')",
            "lower(trim(s))",
        ])
    }

    fn test(&mut self, risky: bool) -> String {
        let (not, comparison) = (self.pick(&["", "", "", "NOT "]), self.pick(COMPARISONS));
        let quoted = |this: &mut Self| format!("'{}'", this.pick(TEXTS));
        match self.below(14) {
            0..3 => format!("{} {comparison} {}", self.numeric(risky), self.number()),
            3 => format!(
                "{} {not}BETWEEN {} AND {}",
                self.numeric(risky),
                self.number(),
                self.number()
            ),
            4 => format!("{} {not}IN ({})", self.numeric(risky), self.list(16, ", ", Self::number)),
            5 => format!("{} {comparison} {}", self.numeric(risky), self.numeric(risky)),
            6 if self.below(4) == 0 => format!("{} {comparison} {}", self.text(), self.text()),
            6 => format!("{} {comparison} {}", self.text(), quoted(self)),
            7 => format!("{} {not}IN ({})", self.text(), self.list(14, ", ", quoted)),
            8 | 9 => {
                let [before, between, after] =
                    ["%", "", "%"].map(|usual| self.pick(&[usual, usual, "", "%", "_"]));
                let (first, second) = (self.pick(TEXTS), self.pick(&["", "", "a", "S"]));
                format!("{} {not}LIKE '{before}{first}{between}{second}{after}'", self.text())
            }
            10 => format!("{} RLIKE '{}'", self.text(), self.pick(REGEXES)),
            11 => format!(
                "{} IS {not}NULL",
                if self.below(2) == 0 { self.text() } else { self.numeric(risky) }
            ),
            12 => format!("d {comparison} DATE '{}'", self.pick(DATES)),
            _ if risky => {
                self.pick(&["exists(array(i, l), v -> 6 / v > coded)", "b", "NULL = i"]).to_owned()
            }
            _ => self
                .pick(&[
                    "b",
                    "b = false",
                    "true",
                    "b <=> NULL",
                    "array_contains(words, 'a')",
                    "o.inner IS NULL",
                    "if(b, o, NULL).n > 1",
                ])
                .to_owned(),
        }
    }

    fn condition(&mut self, depth: usize, risky: bool) -> String {
        let mut inner = |this: &mut Self| format!("({})", this.condition(depth - 1, risky));
        match if depth == 0 { 0 } else { self.below(12) } {
            0..4 => self.test(risky),
            4..7 => self.list(4, " AND ", &mut inner),
            7..9 => self.list(4, " OR ", &mut inner),
            9 => format!("NOT {}", inner(self)),
            10 => {
                format!("{} IS {}", inner(self), self.pick(&["TRUE", "NOT TRUE", "FALSE", "NULL"]))
            }
            _ => format!("CASE WHEN {} THEN {} ELSE {} END", inner(self), inner(self), inner(self)),
        }
    }

    pub fn rules(&mut self, count: usize) -> Vec<String> {
        let (depth, risk) = (self.below(4), self.pick(&[0, 1, 10]));
        let rule = |_| {
            let risky = self.below(10) < risk;
            self.condition(depth, risky)
        };
        (0..count).map(rule).collect()
    }

    fn column<T>(&mut self, rows: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<Option<T>> {
        (0..rows).map(|_| (self.below(8) > 0).then(|| make(self))).collect()
    }

    /// A slice, so that no bitmap starts at a byte's edge.
    pub fn batch(&mut self, rows: usize) -> RecordBatch {
        let all = rows + 3;
        let mut texts = || self.column(all, |this| this.pick(TEXTS));
        let (plain, view, tag) = (texts(), texts(), texts());
        let keys = Int32Array::from(self.column(all, |this| this.below(INTS.len()) as i32));
        let cents =
            Decimal128Array::from(self.column(all, |this| i128::from(this.int() % 1000) * 50));
        // These have too many values for a block, but fewer than a long batch has rows.
        let (some, index) = (all / 3, |this: &mut Self| this.below(all / 3) as i32);
        let many = Arc::new(Int32Array::from(self.column(some, Self::int)));
        let labels = Arc::new(StringArray::from(self.column(some, |this| this.pick(TEXTS))));
        let columns: [(&str, ArrayRef); 13] = [
            (
                "many",
                Arc::new(DictionaryArray::new(Int32Array::from(self.column(all, index)), many)),
            ),
            (
                "label",
                Arc::new(DictionaryArray::new(Int32Array::from(self.column(all, index)), labels)),
            ),
            ("i", Arc::new(Int32Array::from(self.column(all, Self::int)))),
            ("l", Arc::new(Int64Array::from(self.column(all, |this| this.int().into())))),
            ("x", Arc::new(Float64Array::from(self.column(all, |this| this.pick(DOUBLES))))),
            ("m", Arc::new(cents.with_precision_and_scale(10, 2).unwrap())),
            ("d", Arc::new(Date32Array::from(self.column(all, Self::int)))),
            ("b", Arc::new(BooleanArray::from(self.column(all, |this| this.below(2) == 0)))),
            ("s", Arc::new(StringArray::from(plain))),
            ("view", Arc::new(StringViewArray::from(view))),
            ("tag", Arc::new(DictionaryArray::<Int32Type>::from_iter(tag))),
            (
                "coded",
                Arc::new(DictionaryArray::new(keys, Arc::new(Int32Array::from(INTS.to_vec())))),
            ),
            ("cell", Arc::new(StringArray::from(self.column(all, |this| this.pick(CELLS))))),
        ];
        let flat = RecordBatch::try_from_iter(columns.clone()).unwrap();
        RecordBatch::try_from_iter(columns.into_iter().chain(self.nested(&flat)))
            .unwrap()
            .slice(3, rows)
    }

    /// Structs, lists and a map of the columns of `flat`, with values under their NULLs.
    fn nested(&mut self, flat: &RecordBatch) -> [(&'static str, ArrayRef); 4] {
        let rows = flat.num_rows();
        let mut nulls = || Some(self.column(rows, |_| ()).iter().map(Option::is_some).collect());
        let [of_inner, of_outer, of_items, of_words, of_pairs] = [(); 5].map(|()| nulls());
        let field = |name, of: &ArrayRef| Arc::new(Field::new(name, of.data_type().clone(), true));
        let structure = |members: &[(&'static str, &ArrayRef)], nulls| -> ArrayRef {
            let fields = members.iter().map(|(name, of)| field(*name, of)).collect();
            Arc::new(StructArray::new(
                fields,
                members.iter().map(|it| it.1.clone()).collect(),
                nulls,
            ))
        };
        let inner = structure(&[("x", &flat["x"]), ("tag", &flat["tag"])], of_inner);
        let outer = structure(&[("n", &flat["i"]), ("t", &flat["s"]), ("inner", &inner)], of_outer);

        let offsets = OffsetBuffer::from_lengths((0..rows).map(|row| [0, 2, 0, 1][row % 4]));
        let list = |of: &ArrayRef, nulls| {
            Arc::new(ListArray::new(field("item", of), offsets.clone(), of.clone(), nulls))
        };
        let keys: ArrayRef =
            Arc::new(StringArray::from_iter_values((0..rows).map(|at| ["a", "b"][at % 2])));
        let key = Arc::new(Field::new("key", DataType::Utf8, false));
        let entries =
            StructArray::from(vec![(key, keys), (field("value", &flat["l"]), flat["l"].clone())]);
        let entry = Arc::new(Field::new("entries", entries.data_type().clone(), false));
        let pairs = MapArray::new(entry, offsets.clone(), entries, of_pairs, false);
        [
            ("o", outer),
            ("items", list(&flat["i"], of_items)),
            ("words", list(&flat["view"], of_words)),
            ("pairs", Arc::new(pairs)),
        ]
    }
}

/// A row's matching streams, and its failing ones with the causes.
type Outcome = (Vec<usize>, Vec<(usize, String)>);

fn by_row(router: &Router, batch: &RecordBatch) -> Vec<Outcome> {
    let mut vm = router.vm();
    let outcome = |row| {
        let outcome = vm.route_batch_row(batch, row).unwrap();
        let failures = outcome
            .failures()
            .iter()
            .map(|failure| (failure.stream(), failure.fault().to_string()));
        (outcome.matched().collect(), failures.collect())
    };
    (0..batch.num_rows()).map(outcome).collect()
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
    for (row, (matched, failures)) in outcomes.iter().enumerate() {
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
    let schema = "i int, l bigint, x double, m decimal(10,2), d date, b boolean, s string, view string, \
        tag string, coded int, cell any, many int, label string, items array<int>, words array<string>, \
        pairs map<string, bigint>, o struct<n: int, t: string, inner: struct<x: double, tag: string>>";
    let builder = Router::builder(&Schema::parse(schema).unwrap()).legacy(legacy);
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
        for (row, (found, expected)) in outcomes.iter().zip(&expected).enumerate() {
            let of = |(matched, failures): &Outcome, stream| {
                (
                    matched.contains(&stream),
                    failures.iter().find(|failure| failure.0 == stream).cloned(),
                )
            };
            if found != expected {
                let stream = (0..rules.len())
                    .find(|&at| of(found, at) != of(expected, at))
                    .unwrap_or_default();
                let (found, expected, row) =
                    (of(found, stream), of(expected, stream), batch.slice(row, 1));
                panic!(
                    "{engine} gives {found:?}, not {expected:?}, for {} on {:?}",
                    rules[stream],
                    row.columns()
                );
            }
        }
    }
    optimized
}
