//! The fast readers against the `csv` and `serde_json` crates, for any buffer size and thread count.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rowshunt::Builder;

use crate::references::{check_csv, check_json, job};

pub fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

pub fn sizes() -> impl Strategy<Value = (usize, usize)> {
    (prop_oneof![1..40usize, 40..400usize, Just(1 << 16)], 1..4usize)
}

fn csv_text() -> impl Strategy<Value = String> {
    let noise = || {
        let pieces = select(
            &[
                "x",
                "é",
                "long enough to cross a block",
                ",",
                "\"",
                "\"\"",
                "\\",
                "\n",
                "\r",
                "\r\n",
            ][..],
        );
        prop::collection::vec(pieces, 0..6).prop_map(|pieces| pieces.concat())
    };
    let quoted = noise().prop_map(|text| format!("\"{}\"", text.replace('"', "\"\"")));
    let cell =
        prop_oneof![4 => "[xyé]{0,3}", 4 => quoted, 1 => "[xy]\"{1,2}[xy]?", 1 => noise()].boxed();
    let record =
        (cell.clone(), cell.clone(), cell, select(&["\n", "\n", "\r\n", "\r", "\n\n"][..]));
    let records =
        prop::collection::vec(record.prop_map(|(a, b, c, end)| format!("{a},{b},{c}{end}")), 0..30);
    (records, select(&["", "x,y,z", "x,y,\"z\"", "x,y,"][..]))
        .prop_map(|(rows, last)| rows.concat() + last)
}

pub fn json_object() -> impl Strategy<Value = String> {
    let scalar = prop_oneof![
        "-?(0|[1-9][0-9]{0,17})(\\.[0-9]{1,3})?",
        "\"([a-zé ]{0,40}|\\\\n|\\\\\"|\\\\\\\\|\\\\u00e9){0,3}\"",
        "null|true|false|1e2|-1\\.5E-1|\\[\\]|\\{\\}|\\[1,\\{\"a\":\"\\}\"\\}\\]|\\{\"a\":2\\}",
    ];
    let value = scalar.prop_recursive(3, 8, 3, |inner| {
        (prop::collection::vec(inner, 0..3), ", ?", prop::option::of(": ?")).prop_map(
            |(parts, comma, colon)| {
                let Some(colon) = colon else { return format!("[{}]", parts.join(&comma)) };
                let members =
                    parts.iter().zip('k'..).map(|(part, key)| format!("\"{key}\"{colon}{part}"));
                format!("{{{}}}", members.collect::<Vec<_>>().join(&comma))
            },
        )
    });
    let key = select(&["a", "b", "c", "\\u0061", "a key that is too long to be predicted"][..]);
    let member =
        (key, " ?", value).prop_map(|(key, space, value)| format!("\"{key}\":{space}{value}"));
    (prop::collection::vec(member, 0..4), " ?").prop_map(|(members, space)| {
        format!("{{{space}{}}}{space}", members.join(&format!(",{space}")))
    })
}

fn json_line() -> impl Strategy<Value = String> {
    let damage =
        select(&["", "\"", ",", ":", "{", "}", "[", "]", "0", ".", "-", "\\", "\t", "x", " "][..]);
    let damaged = (json_object(), any::<prop::sample::Index>(), damage, 0..2usize).prop_map(
        |(line, at, put, cut)| {
            let at = line.floor_char_boundary(at.index(line.len()));
            format!("{}{put}{}", &line[..at], &line[line.ceil_char_boundary(at + cut)..])
        },
    );
    prop_oneof![3 => json_object(), 2 => damaged]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn csv_cells_and_records_are_those_of_the_csv_crate(
        body in csv_text(),
        escape in prop::option::weighted(0.3, Just(b'\\')),
        sizes in sizes(),
    ) {
        check_csv(&body, escape, sizes);
    }

    #[test]
    fn json_lines_are_read_as_serde_json_reads_them(
        lines in prop::collection::vec(json_line(), 0..30),
        line_end in select(&["\n", "\r\n", "\n\n"][..]),
        sizes in sizes(),
    ) {
        check_json(&lines, line_end, sizes);
    }
}

#[test]
fn a_record_past_the_limit_stops_the_run_at_its_line() {
    let mut limits = rowshunt::Limits::default();
    limits.record_bytes = 100;
    let rules = Builder::default().limits(limits).stream("s", "a = 'x'");
    let long = "x".repeat(300);
    for record in [format!("{long}\n"), long.clone(), format!("\"{}", "x\n".repeat(150))] {
        for buffer in [7, 1 << 16] {
            let (_folder, job) = job("in.csv", &format!("a\nx\n{record}"), (buffer, 2));
            let message = job.count(&rules).unwrap_err().to_string();
            assert!(message.contains("line 3: the limit record_bytes"), "{message}");
        }
    }
}

#[test]
fn a_cell_of_many_lines_may_span_many_buffers() {
    let long = format!("1,\"{}\"\n", ("x".repeat(999) + "\n").repeat(5500));
    let (folder, job) = job("in.csv", &format!("a,b\n{long}2,y\n3\n"), (1 << 20, 2));
    let rules = Builder::default().stream("s", "a = 1");
    let summary = job.split(&rules, folder.path().join("out")).unwrap();
    assert!(
        std::fs::read_to_string(folder.path().join("out/s.csv")).unwrap() == format!("a,b\n{long}")
    );
    assert_eq!((summary.default, summary.causes[0].first.number()), (1, 5504));
}
