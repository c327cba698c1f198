//! `test`, `diff`, and what `check` says about whole files.

use crate::scratch::Scratch;

const RULES: &str = "big: n > 5\nodd: n % 2 = 1\nnever: n > 1000\n";

#[test]
fn a_snapshot_passes_until_a_rule_changes() {
    for (name, rows) in [
        ("csv", "k,n\na,7\nb,2\nc,x\nd,6\n"),
        ("jsonl", "{\"n\":7}\n{\"n\":2}\n{\"n\":\"x\"}\n{\"n\":6}\n"),
    ] {
        let (input, examples) = (format!("in.{name}"), format!("examples.{name}"));
        let scratch = Scratch::with(&input, rows);
        scratch.write("a.rules", RULES);
        scratch.write(
            &examples,
            scratch.run(&["route", &input, "--rules", "a.rules", "--tag", "to"]).out,
        );
        let test = ["test", &examples, "--rules", "a.rules", "--expect", "to"];
        scratch.run(&test).prints("no example matches: never\nok: 4 examples\n");

        scratch.write("a.rules", RULES.replace("n > 5", "n > 6"));
        let out = scratch.run(&test).ends_with(1).out;
        assert!(out.contains("n > 6  false") && !out.contains("n % 2"), "{out}");
        assert!(out.contains("goes to: default\nexpected: big\n"), "{out}");
        assert!(out.ends_with("mismatched: 1 of 4 examples\n"), "{out}");
    }
}

#[test]
fn an_example_names_known_streams_in_any_order() {
    let scratch = Scratch::with("e.csv", "n,to\n7,ODD; big\n2,\n2,smal\n");
    scratch.write("a.rules", RULES);
    let out =
        scratch.run(&["test", "e.csv", "--rules", "a.rules", "--expect", "to"]).ends_with(1).out;
    assert!(out.contains("no stream `smal`") && out.contains("1 of 3"), "{out}");
    scratch.run(&["test", "e.csv", "--rules", "a.rules", "--expect", "too"]).refused_with("`too`");
    scratch.write("e.jsonl", r#"{"n": 2, "to": ["big"]}"#);
    scratch
        .run(&["test", "e.jsonl", "--rules", "a.rules", "--expect", "too"])
        .refused_with("`too`");
}

#[test]
fn diff_counts_what_each_stream_gains_and_loses_in_one_reading() {
    let scratch = Scratch::with("in.csv", "n,s\n7,a\n2,b\n6,c\n3,x\n");
    scratch.write("old.rules", RULES);
    scratch.write("new.rules", "letter: s = 'b'\nBig: n > 6\n");
    let piped =
        scratch.shell("cat in.csv | rowshunt diff --old old.rules --new new.rules").ends_with(1);
    assert_eq!(piped.out, "letter\t1\t0\nBig\t0\t1\nodd\t0\t2\ndefault\t2\t1\n");
    piped.says("line 4: Big -> default").says("4 of 4 rows moved");

    scratch.write("new.rules", "odd: n % 2 = 1\nbig: n > 5\n");
    let reordered = ["diff", "in.csv", "--old", "old.rules", "--new", "new.rules"];
    scratch.run(&reordered).prints("");
    let first = scratch.run(&[&reordered[..], &["--first-match"]].concat()).ends_with(1);
    assert_eq!(first.out, "odd\t1\t0\nbig\t0\t1\n");
}

#[test]
fn check_reports_every_error_of_every_file() {
    let scratch = Scratch::with("a.rules", "one: n >\nno name here\ntwo: n > 1\n");
    scratch.write("b.rules", "two: n > 2\nthree: uper(s) = 'A'\n");
    let ran = scratch.run(&["check", "--rules", "a.rules", "--rules", "b.rules"]).ends_with(2);
    ran.says("a.rules:1:").says("a.rules:2:").says("b.rules:1:").says("b.rules:2:");
}

#[test]
fn a_warning_fails_only_a_strict_check() {
    let scratch = Scratch::with("a.rules", "a: s = 'a' AND s = 'b'\n");
    scratch.run(&["check", "--rules", "a.rules"]).ends_with(0).says("never true");
    scratch.run(&["check", "--rules", "a.rules", "--strict"]).ends_with(1);
    scratch.run(&["check", "--stream", "a=s = 'a'", "--strict"]).ends_with(0);
}

#[test]
fn one_file_does_not_change_the_mode_of_another() {
    let stage = r#"{"stageName": "x_FilterDTransform", "instanceName": "keep",
        "configuration": [{"name": "condition", "value": "n > 1"}]}"#;
    let scratch = Scratch::with("export.json", format!(r#"{{"stages": [{stage}]}}"#));
    scratch.write("a.rules", RULES);
    let both = ["check", "--rules", "a.rules", "--rules", "export.json"];
    scratch.run(&both).refused_with("--legacy");
    scratch.run(&[&both[..], &["--legacy"]].concat()).ends_with(0);
}
