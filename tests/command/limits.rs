//! What is too long, too deep or too slow in a file.

use std::num::NonZero;

use rowshunt::files::Job;
use rowshunt::{Builder, Limits, Schema};

use crate::scratch::Scratch;

fn builder_with(change: impl FnOnce(&mut Limits)) -> Builder {
    let mut limits = Limits::default();
    change(&mut limits);
    Builder::default().schema(&Schema::untyped()).limits(limits)
}

/// Why a row fails, on which a file and a `serde_json` value must agree.
fn failure_of_line(rules: &Builder, line: &str, parsed: &serde_json::Value) -> Option<String> {
    let scratch = Scratch::with("in.jsonl", line);
    let summary = Job::new([scratch.path("in.jsonl")]).count(rules).unwrap();
    let mut vm = rules.build().unwrap().vm();
    let outcome = vm.route(parsed);
    let fault = outcome.failures().first().map(|failure| failure.fault().to_string());
    assert_eq!(summary.causes.first().map(|cause| &cause.message), fault.as_ref(), "{line:.80}");
    let matched: Vec<_> = (0..).zip(&summary.streams).filter(|(_, (_, rows))| *rows > 0).collect();
    assert!(outcome.matched().eq(matched.iter().map(|(stream, _)| *stream)));
    fault
}

#[test]
fn json_nests_as_deep_as_the_limit() {
    for limit in [3, 199, 200, 201, 202, 256, 400] {
        let rules = builder_with(|limits| limits.nesting = limit).stream("a", "deep IS NOT NULL");
        for depth in [limit, limit + 1] {
            let nest = |inner, level| match level % 2 {
                0 => serde_json::Value::Array(vec![inner]),
                _ => serde_json::Map::from_iter([("k".to_owned(), inner)]).into(),
            };
            let mut row = serde_json::json!({"a": true});
            row["deep"] = (0..depth).fold(1.into(), nest);
            let failure = failure_of_line(&rules, &row.to_string(), &row);
            assert_eq!(failure.is_some(), depth > limit, "{depth} levels of {limit}");
            assert!(failure.is_none_or(|failure| failure.contains("the limit nesting")));
        }
    }
}

#[test]
fn two_keys_for_one_field_fail_the_row() {
    let rules = builder_with(|_| ()).stream("a", "ok OR state = 'CA' OR `é` = 1").stream("b", "ok");
    for (line, fails) in [
        (r#"{"State": "NY", "ok": true, "state": "CA"}"#, true),
        (r#"{"STATE": "NY", "State": "CA"}"#, true),
        (r#"{"STATE": "CA", "X": 1, "x": 2}"#, false),
        (r#"{"stale": 1, "state": "CA"}"#, false),
    ] {
        let failure = failure_of_line(&rules, line, &serde_json::from_str(line).unwrap());
        assert_eq!(failure.is_some_and(|failure| failure.contains("AMBIGUOUS")), fails, "{line}");
    }
    let mut vm = rules.build().unwrap().vm();
    assert_eq!(vm.route(&serde_json::json!({"é": 1, "É": 1})).failures().len(), 2);
}

#[test]
fn a_record_may_be_as_long_as_the_limit() {
    let rules = builder_with(|limits| limits.record_bytes = 1 << 20).stream("a", "a > 0");
    let count = |start: &str, lines| {
        let scratch = Scratch::with("in.csv", format!("{start}{}\"\n2,x\n", "y\n".repeat(lines)));
        let mut job = Job::new([scratch.path("in.csv")]);
        job.buffer_bytes = NonZero::new(10_000);
        job.count(&rules).map(|summary| summary.streams[0].1).map_err(|error| error.to_string())
    };
    assert_eq!(count("a,b\n1,\"", 500_000), Ok(2));
    assert!(count("a,b\n1,\"", 530_000).unwrap_err().contains("line 2: the limit record_bytes"));
    assert!(count("\"", 900_000).unwrap_err().contains("first record: the limit record_bytes"));
}

#[test]
fn every_stream_may_fail_on_every_row() {
    let rows: String = (0..3000).map(|n| if n % 1000 == 7 { "1\n" } else { "x,1\n" }).collect();
    let scratch = Scratch::with("in.csv", format!("a,b\n{rows}"));
    let add = |rules: Builder, n| rules.stream(format!("s{n}"), format!("a * {n} > 1"));
    let rules = (0..20).fold(Builder::default().stream("sound", "b = 1"), add);
    let summary = Job::new([scratch.path("in.csv")]).count(&rules).unwrap();
    assert_eq!((summary.streams[0].1, summary.failed, summary.default), (2997, 3000, 0));
    let causes: Vec<_> = summary.causes.iter().map(|c| (c.first.number(), c.rows)).collect();
    assert_eq!(causes, [(2, 2997), (9, 3)]);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_run_whose_rows_are_slow() {
    let scratch = Scratch::with("in.csv", format!("n\n{}", "1\n".repeat(100_000)));
    let script = "rowshunt route in.csv --out new/out \
            --stream 'a=exists(sequence(1, 2000), x -> exists(sequence(1, 2000), y -> y < n))' &
        until ls new/out/.rowshunt-*; do sleep 0.05; done
        sleep 0.2; kill $!; wait $!";
    scratch.shell(script).ends_with(128 + 15);
    assert_eq!(scratch.names("."), ["in.csv"]);
}
