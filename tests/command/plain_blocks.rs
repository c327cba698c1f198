//! Blocks of plainly written values, which skip the kernels, against the row VM.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::Config;
use rowshunt::{Builder, Schema};
use serde_json::Value as Json;

use crate::readers::config;
use crate::references::job;

const CONDITIONS: [&str; 14] = [
    "a > 0",
    "a BETWEEN -1.5 AND 7.25",
    "a NOT IN (0, 1, 2.5)",
    "a IN (1, 3, 5, 7, 9, 11, 13, 15, 17, 19.5)",
    "a < 0.0000000000000000001 OR a > 1e30",
    "a < b",
    "b IS NULL OR a >= b",
    "b > 1 AND a > 2 OR a < -1",
    "cast(a * 1 AS string) LIKE '%0'",
    "a LIKE '%1%'",
    "a = ''",
    "year(a) >= 2000",
    "a < TIMESTAMP '2001-03-25 02:00:00'",
    "coalesce(a, b) > 3",
];

/// The JSON values of one column. Most columns are of one kind, so that they are read as a block.
fn column() -> impl Strategy<Value = Vec<String>> {
    let kinds = [
        "-?[1-9]?[0-9]",
        "-?[1-9]?[0-9](\\.[0-9]{1,3})?",
        "-?[1-9][0-9]{0,16}|0\\.[0-9]{1,9}",
        "\"-?[0-9]{1,2}\\.[0-9]{2}\"",
        "\"(1999|2001)-0[1-9]-2[0-9]( 0[0-3]:30:00(Z|\\+05:00)?)?\"",
        "\"(1|\\\\u0031|x)\"|1e1|true",
    ];
    select(kinds.to_vec())
        .prop_flat_map(|kind| prop::collection::vec(prop_oneof![9 => kind, 1 => "null"], 150))
}

proptest! {
    #![proptest_config(Config { cases: 40, ..config() })]

    #[test]
    fn a_block_is_routed_as_its_rows_are(
        (a, b) in (column(), column()),
        conditions in prop::sample::subsequence(&CONDITIONS[..], 1..8),
    ) {
        let rules = Builder::default().schema(&Schema::untyped()).zone("Europe/Berlin");
        let rules = conditions.iter().zip('a'..).fold(rules, |rules, (condition, name)| rules.stream(name.to_string(), *condition));
        let lines: Vec<_> = a.iter().zip(&b).map(|(a, b)| format!("{{\"a\":{a},\"b\":{b}}}")).collect();
        let cell = |json: &str| match json.parse().unwrap() {
            Json::Null => None,
            Json::String(text) => Some(text),
            _ => Some(json.to_owned()),
        };
        let cells: Vec<_> = a.iter().zip(&b).map(|(a, b)| [cell(a), cell(b)]).collect();
        let csv: String = cells.iter().map(|row| row.clone().map(Option::unwrap_or_default).join(",") + "\n").collect();
        let as_strings = cells.iter().map(|[a, b]| serde_json::json!({"a": a, "b": b}).to_string());

        let mut vm = rules.build().unwrap().vm();
        for (name, text, rows) in [
            ("in.jsonl", lines.join("\n"), lines.clone()),
            ("in.csv", format!("a,b\n{csv}"), as_strings.collect()),
        ] {
            let (mut counts, mut failed) = (vec![0; conditions.len()], 0);
            for row in &rows {
                let outcome = vm.route_json(row);
                outcome.matched().for_each(|stream| counts[stream] += 1);
                failed += u64::from(!outcome.failures().is_empty());
            }
            let (_folder, job) = job(name, &text, (1 << 16, 1));
            let summary = job.count(&rules).unwrap();
            let found: Vec<_> = summary.streams.iter().map(|(_, rows)| *rows).collect();
            prop_assert_eq!((found, summary.failed), (counts, failed), "{}", name);
        }
    }
}
