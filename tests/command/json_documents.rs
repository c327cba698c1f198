//! Arrays, wrappers and pretty-printed objects, whose rows come out as JSON Lines.

use proptest::prelude::*;
use rowshunt::{Builder, Limits};

use crate::readers::{config, json_object, sizes};
use crate::references::{check_document, job};
use crate::scratch::{Ran, Scratch};

fn filter(text: &str, options: &[&str]) -> Ran {
    Scratch::with("in.json", text).run(&[&["filter", "n > 1", "in.json"], options].concat())
}

#[test]
fn each_row_comes_out_on_a_line() {
    let row = "{\"n\": 2.50, \"s\": [\"]\\\"\", {}]}";
    let pretty = "{\r\n  \"n\": 2.50,\r\n  \"s\": [\r\n    \"]\\\"\",\r\n    {}\r\n  ]\r\n}";
    for (text, options) in [
        (format!("[{{\"n\":1}},{row}]"), &[][..]),
        (format!("[\n{pretty},\n{{\"n\":1}}\n]\n[]"), &[]),
        (format!("{pretty}\n{{\n\"n\": 1\n}}\n"), &[]),
        (format!("{{\"n\": 1,\n\"m\": 1}}\n{row}"), &[]),
        (format!("{{\"x\":[{{\"n\":9}}],\"Records\":[{row}],\"n\":3}}"), &["--rows", "records"]),
        (format!("{{\"a\":{{\"b\":[]}}}}{{\"a\":{{\"b\":[{pretty}]}}}}"), &["--rows", "a.b"]),
    ] {
        filter(&text, options).prints(&format!("{row}\n")).ends_with(0);
    }
    filter("[]", &[]).prints("").ends_with(0);
}

#[test]
fn a_wrapper_is_refused_with_the_path_of_its_rows() {
    for (text, path) in [
        ("{\"Records\":[{\"n\":2}]}\n", "Records"),
        ("{\"Records\":[{\"n\":2}]}{\"Records\":[]}", "Records"),
        ("{\n\"tags\": [1],\n\"hits\": {\"hits\": [{},\n{\"n\":2}]}}", "hits.hits"),
    ] {
        filter(text, &[]).prints("").refused_with(&format!("--rows {path}"));
        filter(text, &["--rows", path]).prints("{\"n\":2}\n").ends_with(0);
    }
    let row = "{\"n\":2,\"parts\":[{\"n\":1}]}\n";
    filter(row, &[]).refused_with("--rows parts").says("--format jsonl");
    filter(row, &["--format", "jsonl"]).prints(row).ends_with(0);
}

#[test]
fn a_document_may_be_longer_than_a_record() {
    let mut limits = Limits::default();
    limits.record_bytes = 100;
    let rules = Builder::default().limits(limits).stream("s", "n > 1");
    let rows = "{\"n\":2},".repeat(10_000);
    let (_folder, mut job) = job("in.json", &format!("{{\"all\":[{rows}{{}}]}}"), (64, 2));
    assert!(job.count(&rules).unwrap_err().to_string().contains("`rows=all`"));
    job.rows = Some("all".to_owned());
    assert_eq!(job.count(&rules).unwrap().streams[0].1, 10_000);
}

#[test]
fn a_bad_row_fails_alone_and_a_bad_document_stops_the_run() {
    filter("[{\"n\":2}, 5, {\"n\":1\n2}]", &[]).prints("{\"n\":2}\n").ends_with(1).says("row 2");
    filter("[{\"n\":2},", &[]).refused_with("truncated");
    filter("[{\"n\":2},\n{\"n\":\"a\n}]", &[]).refused_with("line 2: a string is not closed");
    filter("{\"r\":[{\"n\":2}],\n{\"n\":2}]}", &["--rows", "r"]).refused_with("line 2");
    filter("{\"r\":[]}", &["--rows", "s"]).refused_with("no array `s`, but `r`");
    filter("{\"n\":2,\n{\"n\":3}\n", &[]).prints("{\"n\":3}\n").ends_with(1);
}

#[test]
fn a_tag_never_repeats_a_key() {
    let scratch = Scratch::with("in.json", "{\"n\":1,\"N\":2,\"x\":{\"to\":1}}\n{\"TO\":null}\n");
    let tag = |name| scratch.run(&["route", "in.json", "--stream", "s=n > 0", "--tag", name]);
    tag("to").refused_with("line 2 has a field `to` already");
    assert!(tag("t").ends_with(1).out.contains("\"t\":[\"failed\"]}"));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn documents_have_the_rows_that_serde_json_finds(
        rows in prop::collection::vec(json_object(), 0..10),
        sizes in sizes(),
    ) {
        check_document(&format!("[{}]", rows.join(",\n")), sizes);
    }
}
