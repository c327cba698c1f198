//! The fast readers against the `csv` and `serde_json` crates, for any buffer size and thread count.

use std::num::NonZero;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rowshunt::Builder;
use rowshunt::files::{Error, Job, Notation};
use serde_json::Value as Json;

use crate::scratch::Scratch;

fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

fn job(scratch: &Scratch, name: &str, (buffer, threads): (usize, usize)) -> Job {
    let mut job = Job::new([scratch.path(name)]);
    (job.buffer_bytes, job.threads) = (NonZero::new(buffer), NonZero::new(threads));
    job
}

fn sizes() -> impl Strategy<Value = (usize, usize)> {
    (prop_oneof![1..40usize, 40..400usize, Just(1 << 16)], 1..4usize)
}

/// Each row's value of `expression`, or `None` if the row fails.
fn values(job: &Job, expression: &str) -> Result<Vec<Option<Json>>, Error> {
    let mut out = Vec::new();
    job.evaluate(&Builder::default(), expression, Notation::Json, &mut out)?;
    let lines = serde_json::Deserializer::from_slice(&out).into_iter::<Json>();
    Ok(lines.map(|line| Some(line.unwrap()).filter(|line| !line.is_object())).collect())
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

/// Each record's cells and text, or `None` if a quote is still open at the end.
fn reference_records(text: &str, escape: Option<u8>) -> Option<Vec<(Vec<String>, &str)>> {
    let read = |text: &str| -> Vec<_> {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).escape(escape).from_reader(text.as_bytes());
        reader.into_records().map(Result::unwrap).collect()
    };
    // The crate does not report an open quote, but that swallows whatever follows.
    if read(&format!("{text}\nEND")).last()?.get(0) != Some("END") {
        return None;
    }
    let records = read(text);
    let is_line_end = |c| c == '\r' || c == '\n';
    let start = |record: &csv::StringRecord| {
        let rest = &text[record.position().unwrap().byte() as usize..];
        text.len() - rest.trim_start_matches(is_line_end).len()
    };
    let ends = records.iter().skip(1).map(start).chain([text.len()]);
    let with_text = records.iter().zip(ends).map(|(record, end)| {
        let with_blanks = &text[start(record)..end];
        let content = with_blanks.trim_end_matches(is_line_end).len();
        let line_end = if with_blanks[content..].starts_with("\r\n") { 2 } else { 1 };
        let own = &with_blanks[..with_blanks.len().min(content + line_end)];
        (record.iter().map(str::to_owned).collect(), own)
    });
    Some(with_text.collect())
}

fn json_line() -> impl Strategy<Value = String> {
    let scalar = prop_oneof![
        "-?(0|[1-9][0-9]{0,17})(\\.[0-9]{1,3})?",
        "\"([a-zé ]{0,40}|\\\\n|\\\\\"|\\\\\\\\|\\\\u00e9){0,3}\"",
        "null|true|false|1e2|-1\\.5E-1|\\[\\]|\\{\\}|\\[1,\\{\"a\":\"\\}\"\\}\\]|\\{\"a\":2\\}",
    ];
    let key = select(&["a", "b", "c", "\\u0061", "a key that is too long to be predicted"][..]);
    let member =
        (key, " ?", scalar).prop_map(|(key, space, value)| format!("\"{key}\":{space}{value}"));
    let object = (prop::collection::vec(member, 0..4), " ?").prop_map(|(members, space)| {
        format!("{{{space}{}}}{space}", members.join(&format!(",{space}")))
    });
    let damage =
        select(&["", "\"", ",", ":", "{", "}", "[", "0", ".", "-", "\\", "\t", "x", " "][..]);
    let damaged = (object.clone(), any::<prop::sample::Index>(), damage, 0..2usize).prop_map(
        |(line, at, put, cut)| {
            let at = line.floor_char_boundary(at.index(line.len()));
            format!("{}{put}{}", &line[..at], &line[line.ceil_char_boundary(at + cut)..])
        },
    );
    prop_oneof![3 => object, 2 => damaged]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn csv_cells_and_records_are_those_of_the_csv_crate(
        body in csv_text(),
        escape in prop::option::weighted(0.3, Just(b'\\')),
        sizes in sizes(),
    ) {
        const HEAD: &str = "a,b,c\n";
        let scratch = Scratch::with("in.csv", HEAD.to_owned() + &body);
        let mut job = job(&scratch, "in.csv", sizes);
        job.escape = escape;
        let split = job.split(&Builder::default().stream("some", "b IS NOT NULL"), scratch.path("out"));
        let Some(records) = reference_records(&body, escape) else {
            prop_assert!(split.unwrap_err().to_string().contains("a quote is still open"));
            prop_assert_eq!(scratch.names("."), ["in.csv"]);
            return Ok(());
        };

        let output_of = |cells: &[String]| match cells {
            [_, b, _] => if b.is_empty() { "default" } else { "some" },
            _ => "failed",
        };
        let summary = split.unwrap();
        prop_assert_eq!(summary.rows, records.len() as u64);
        for name in ["some", "default"].into_iter().chain((summary.failed > 0).then_some("failed")) {
            let own = records.iter().filter(|(cells, _)| output_of(cells) == name);
            let expected: String = [HEAD].into_iter().chain(own.map(|(_, text)| *text)).collect();
            prop_assert_eq!(scratch.text(&format!("out/{name}.csv")), expected);
        }
        if let Some((_, text)) = records.iter().find(|(cells, _)| cells.len() != 3) {
            let before = &body[..text.as_ptr().addr() - body.as_ptr().addr()];
            let lines = before.replace("\r\n", "\n").matches(['\r', '\n']).count() as u64;
            prop_assert_eq!(summary.causes[0].first.number(), 2 + lines);
        }

        let joined = |cells: &Vec<String>| (cells.len() == 3).then(|| Json::from(cells.join("|")));
        let expected: Vec<_> = records.iter().map(|(cells, _)| joined(cells)).collect();
        let expression = "concat(coalesce(a, ''), '|', coalesce(b, ''), '|', coalesce(c, ''))";
        prop_assert_eq!(values(&job, expression).unwrap(), expected);
    }

    #[test]
    fn json_lines_are_read_as_serde_json_reads_them(
        lines in prop::collection::vec(json_line(), 0..30),
        line_end in select(&["\n", "\r\n", "\n\n"][..]),
        sizes in sizes(),
    ) {
        let lines: Vec<_> = ["{}".to_owned()].into_iter().chain(lines).collect();
        let scratch = Scratch::with("in.jsonl", lines.join(line_end));
        let found = values(&job(&scratch, "in.jsonl", sizes), "a").unwrap();
        let rows: Vec<_> = lines.iter().filter(|line| !line.trim().is_empty()).collect();
        prop_assert_eq!(found.len(), rows.len());
        for (line, found) in rows.into_iter().zip(found) {
            let object = serde_json::from_str::<Json>(line).ok().filter(Json::is_object);
            prop_assert_eq!(found.is_some(), object.is_some(), "{}", line);
            let (Some(object), Some(found)) = (object, found) else { continue };
            match &object["a"] {
                Json::Number(number) => {
                    let read: f64 = found.as_str().unwrap().parse().unwrap();
                    prop_assert!((read - number.as_f64().unwrap()).abs() <= read.abs() * 1e-15, "{}", line);
                }
                Json::Bool(flag) => prop_assert_eq!(found, flag.to_string()),
                Json::Array(_) | Json::Object(_) => prop_assert!(found.is_string()),
                text_or_null => prop_assert_eq!(&found, text_or_null),
            }
        }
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
            let scratch = Scratch::with("in.csv", format!("a\nx\n{record}"));
            let message =
                job(&scratch, "in.csv", (buffer, 2)).count(&rules).unwrap_err().to_string();
            assert!(message.contains("line 3: the limit record_bytes"), "{message}");
        }
    }
}
