//! Skipping row groups changes no outcome: generated conditions give the counts of the plain row VM.
//!
//! `ROUNDS=100` runs that many times as many cases.

use std::num::NonZero;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_select::take::take;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rowshunt::files::{Job, Summary};
use rowshunt::{Builder, Schema};

use crate::parquet_files::{encoded, groups_of, without_pages};
use crate::scratch::Scratch;

const GROUP_ROWS: usize = 3;
const GROUPS: usize = 12;
const COMPARISONS: &[&str] = &["=", "=", "<>", "<", "<=", ">", ">="];

/// In the order of their bytes. Statistics that are cut short lose the ends of the longer ones.
const TEXTS: &[&str] =
    &["", "7", "A", "ab", "abc", "abcz", "abd", "ab\u{7f}\u{7f}", "abé", "b", "é", "\u{10ffff}z"];
const FLOATS: &[f64] = &[f64::NEG_INFINITY, -1.5, -0.0, 0.0, 0.1, 7.0, f64::INFINITY, f64::NAN];
const NANOS: &[i64] = &[-1_000_001, -1, 0, 1, 999, 1000, 1_000_000, 86_400_000_000_000];

const NUMBERS: &[&str] = &[
    "-128",
    "-1.5",
    "-1",
    "0",
    "-0.0D",
    "0.1",
    "0.1D",
    "0.1F",
    "1",
    "1.50",
    "7",
    "127",
    "2147483648",
    "4294967295",
    "9007199254740992D",
    "9223372036854775808",
    "double('NaN')",
    "double('inf')",
    "NULL",
];
const TIMES: &[&str] = &[
    "DATE '1969-12-31'",
    "DATE '1970-01-01'",
    "DATE '1970-01-02'",
    "TIMESTAMP '1970-01-01 00:00:00'",
    "TIMESTAMP '1969-12-31 23:59:59.999999'",
    "TIMESTAMP '1970-01-01 00:00:00.001'",
    "TIMESTAMP_NTZ '1970-01-01 00:00:00.000001'",
    "'1970-01-01 00:00:00'",
];
const HOP_CONSTANTS: &[(&[&str], &str, &[&str])] = &[
    (&["int", "long"], "Integer", &["-1", "0", "7"]),
    (&["double", "int"], "Number", &["-1.5", "0", "7"]),
    (&["cents"], "BigNumber", &["0", "1.5"]),
    (&["text", "label"], "String", &["", "ab", "abc", "b"]),
    (&["day", "millis"], "Date", &["1970/01/01 00:00:00.000", "1970/01/02 00:00:00.000"]),
    (&["flag"], "Boolean", &["Y", "N"]),
];

/// Each column's name, and the values that its rows are drawn from, in rising order.
fn pools() -> Vec<(&'static str, ArrayRef)> {
    let decimals = |precision, scale, units: &[i128]| {
        let array = Decimal128Array::from(units.to_vec());
        Arc::new(array.with_precision_and_scale(precision, scale).unwrap())
    };
    let times = || NANOS.iter().copied();
    vec![
        ("flag", Arc::new(BooleanArray::from(vec![false, false, true, true]))),
        ("byte", Arc::new(Int8Array::from(vec![-128, -1, 0, 1, 7, 127]))),
        ("int", Arc::new(Int32Array::from(vec![i32::MIN, -1, 0, 1, 7, i32::MAX]))),
        ("long", Arc::new(Int64Array::from(vec![i64::MIN, -1, 0, 7, (1 << 53) + 1, i64::MAX]))),
        ("unsigned", Arc::new(UInt32Array::from(vec![0, 1, 7, 1 << 31, u32::MAX]))),
        ("huge", Arc::new(UInt64Array::from(vec![0, 1, 7, 1 << 63, u64::MAX]))),
        ("float", Arc::new(Float32Array::from_iter_values(FLOATS.iter().map(|&x| x as f32)))),
        ("double", Arc::new(Float64Array::from(FLOATS.to_vec()))),
        ("cents", decimals(5, 2, &[-150, -1, 0, 10, 150, 700])),
        ("wide", decimals(30, 1, &[-(1 << 90), -15, 0, 1, 70, 1 << 90])),
        ("day", Arc::new(Date32Array::from(vec![-700_000, -1, 0, 1, 2, 20_000]))),
        (
            "millis",
            Arc::new(
                TimestampMillisecondArray::from(vec![-1, 0, 1, 86_400_000]).with_timezone_utc(),
            ),
        ),
        (
            "nanos",
            Arc::new(TimestampNanosecondArray::from_iter_values(times()).with_timezone_utc()),
        ),
        ("local", Arc::new(TimestampMicrosecondArray::from(vec![-1, 0, 1, 1000, 86_400_000_000]))),
        ("span", Arc::new(DurationSecondArray::from(vec![-1, 0, 1, 60]))),
        ("text", Arc::new(StringArray::from(TEXTS.to_vec()))),
        ("label", Arc::new(DictionaryArray::<Int32Type>::from_iter(TEXTS.iter().copied()))),
        ("bytes", Arc::new(BinaryArray::from_iter_values(TEXTS))),
    ]
}

struct Choices(TestRng);

impl Choices {
    fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// The values of a row group lie close together, so that its bounds rule much out.
    fn table(&mut self) -> RecordBatch {
        let columns = pools().into_iter().map(|(name, pool)| {
            let mut picks = Vec::new();
            for _ in 0..GROUPS {
                let (least, spread) = (self.below(pool.len()), self.pick(&[1, 2, 3]));
                let nulls = self.pick(&[0, 0, 1, GROUP_ROWS]);
                for row in 0..GROUP_ROWS {
                    let pick = (least + self.below(spread)) % pool.len();
                    picks.push((row >= nulls).then_some(pick as u32));
                }
            }
            (name, take(&pool, &UInt32Array::from(picks), None).unwrap(), true)
        });
        RecordBatch::try_from_iter_with_nullable(columns).unwrap()
    }

    fn test(&mut self) -> String {
        let (not, comparison) = (self.pick(&["", "", "NOT "]), self.pick(COMPARISONS));
        let texts: Vec<_> = TEXTS.iter().map(|text| format!("'{text}'")).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let (subjects, constants): (&[&str], &[&str]) = match self.below(12) {
            0..2 => (&["byte", "int", "long", "unsigned", "huge", "bigint(int)"], NUMBERS),
            2..4 => (&["float", "double", "cents", "wide", "double(float)"], NUMBERS),
            4..6 => {
                (&["day", "millis", "nanos", "local", "date(nanos)", "timestamp(local)"], TIMES)
            }
            6..8 => (&["text", "label", "text", "left(text, 2)", "upper(text)", "bytes"], &texts),
            8 => (&["year(day)", "coalesce(int, 1)", "length(text)"], &["0", "1", "1970"]),
            9 => (&["7 / int", "int + 1", "int(text)", "abs(byte)"], &["0", "1", "7"]),
            10 => (&["span"], &["INTERVAL 0 SECOND", "INTERVAL 1 SECOND", "INTERVAL 1 MINUTE"]),
            _ => {
                let prefix = self.pick(TEXTS);
                let patterns =
                    [format!("text {not}LIKE '{prefix}%'"), format!("label RLIKE '^{prefix}.'")];
                return self
                    .pick(&[&patterns[0], &patterns[1], "flag", "flag <=> true", "text ILIKE 'a%'"])
                    .into();
            }
        };
        let (subject, a, b) = (self.pick(subjects), self.pick(constants), self.pick(constants));
        match self.below(8) {
            0..4 => format!("{subject} {comparison} {a}"),
            4 => format!("{a} {comparison} {subject}"),
            5 => format!("{subject} {not}BETWEEN {a} AND {b}"),
            6 => format!("{subject} {not}IN ({a}, {b})"),
            _ => format!("{subject} IS {not}NULL"),
        }
    }

    fn sql(&mut self, depth: usize) -> String {
        match if depth == 0 { 0 } else { self.below(8) } {
            0..2 => self.test(),
            2..5 => format!("({}) AND ({})", self.sql(depth - 1), self.sql(depth - 1)),
            5 => format!("({}) OR ({})", self.sql(depth - 1), self.sql(depth - 1)),
            6 => format!("NOT ({})", self.sql(depth - 1)),
            _ => format!(
                "({}) IS {}",
                self.sql(depth - 1),
                self.pick(&["NOT TRUE", "FALSE", "NULL"])
            ),
        }
    }

    /// The content of a `condition` element.
    fn hop(&mut self, depth: usize) -> String {
        let negated = format!("<negated>{}</negated>", self.pick(&["N", "N", "Y"]));
        if depth > 0 {
            let (first, second) = (self.hop(depth - 1), self.hop(depth - 1));
            let operator = self.pick(&["AND", "AND", "OR", "AND NOT", "XOR"]);
            return format!(
                "{negated}<conditions><condition>{first}</condition>\
                 <condition><operator>{operator}</operator>{second}</condition></conditions>"
            );
        }
        let (fields, ty, texts) = self.pick(HOP_CONSTANTS);
        let (field, text) = (self.pick(fields), self.pick(texts));
        let function =
            self.pick(&["=", "=", "&lt;&gt;", "&lt;", "&gt;=", "IS NULL", "IS NOT NULL"]);
        format!(
            "{negated}<leftvalue>{field}</leftvalue><function>{function}</function>\
             <value><type>{ty}</type><text>{text}</text></value>"
        )
    }

    fn rules(&mut self) -> (Builder, Vec<String>) {
        let condition = |_| match (self.below(5), self.below(3)) {
            (0, depth) => format!("<condition>{}</condition>", self.hop(depth / 2)),
            (_, depth) => self.sql(depth),
        };
        let mut conditions: Vec<_> = (0..2).map(condition).collect();
        conditions.truncate(self.pick(&[1, 1, 2]));
        let zone = self.pick(&["UTC", "UTC", "America/Los_Angeles"]);
        let rules = Builder::default().legacy(self.below(4) == 0).first_match(self.below(2) == 0);
        let rules =
            rules.set("zone", zone).unwrap().streams(["a", "b"].into_iter().zip(&conditions));
        (rules, conditions)
    }
}

/// The rows of each stream, and then of `default` and `failed`.
fn counts(summary: &Summary) -> Vec<u64> {
    summary.streams.iter().map(|stream| stream.1).chain([summary.default, summary.failed]).collect()
}

fn plain_counts(rules: &Builder, rows: &RecordBatch) -> Vec<u64> {
    let plain = rules.clone().schema(&Schema::from_arrow(&rows.schema())).optimize(false).build();
    let router = plain.unwrap();
    let (mut vm, streams) = (router.vm(), router.streams().len());
    let mut counts = vec![0; streams + 2];
    for row in 0..rows.num_rows() {
        let outcome = vm.route_batch_row(rows, row).unwrap();
        outcome.matched().for_each(|stream| counts[stream] += 1);
        counts[streams] += u64::from(outcome.is_default());
        counts[streams + 1] += u64::from(!outcome.failures().is_empty());
    }
    counts
}

#[test]
fn counts_are_those_of_the_plain_row_vm() {
    let rounds = std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (mut cases, mut skipped) = (0, 0);
    for seed in 0..8u64 * rounds {
        let bytes = [seed, 0, 0, 0].map(u64::to_le_bytes).concat();
        let mut choices = Choices(TestRng::from_seed(RngAlgorithm::ChaCha, &bytes));
        let (table, length) = (choices.table(), choices.pick(&[None, Some(1), Some(3), Some(4)]));
        let properties = || groups_of(GROUP_ROWS).set_statistics_truncate_length(length);
        let scratch = Scratch::with("theirs.parquet", encoded(&table, properties()));
        let job = |name| {
            let mut job = Job::new([scratch.path(name)]);
            job.threads = NonZero::new(1);
            job
        };
        // The copy has the statistics that rowshunt itself writes.
        job("theirs.parquet")
            .split(&Builder::default().stream("ours", "true"), scratch.path("out"))
            .unwrap();
        let first_group = table.slice(0, GROUP_ROWS);
        scratch.write("footer.parquet", without_pages(encoded(&first_group, properties()), 0));

        for _ in 0..60 {
            let (rules, conditions) = choices.rules();
            let name = choices.pick(&["theirs.parquet", "out/ours.parquet"]);
            let found = job(name).count(&rules).unwrap_or_else(|e| panic!("{conditions:?}: {e}"));
            assert_eq!(
                counts(&found),
                plain_counts(&rules, &table),
                "{seed} {name} {conditions:?}"
            );
            // This file can only be counted by skipping its row group.
            skipped += usize::from(job("footer.parquet").count(&rules).is_ok());
            cases += 1;
        }
    }
    assert!(skipped > cases / 8, "only {skipped} of {cases} cases skipped a row group");
}
