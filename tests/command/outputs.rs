//! Compressed and live outputs, and the reports on a run.

use std::io::Read;

use rowshunt::Builder;
use rowshunt::files::{Destinations, Job};
use serde_json::{Value, json};

use crate::scratch::Scratch;

const ROWS: &str = "n,m\n1,2\nx,2\n3,0\n4\n";

fn unpacked(scratch: &Scratch, name: &str) -> String {
    let (bytes, mut text) = (scratch.bytes(name), String::new());
    match name.ends_with(".gz") {
        true => flate2::read::MultiGzDecoder::new(&bytes[..]).read_to_string(&mut text),
        false => zstd::Decoder::new(&bytes[..]).unwrap().read_to_string(&mut text),
    }
    .unwrap();
    text
}

#[test]
fn outputs_are_compressed_as_asked() {
    let rows = |keep: fn(&usize) -> bool| {
        (0..60_000).filter(keep).map(|n| format!("{{\"n\":{n}}}\n")).collect::<String>()
    };
    let scratch = Scratch::with("a.jsonl", rows(|_| true));
    for (method, end) in [("gzip", "gz"), ("zstd", "zst")] {
        let streams = ["--stream", "rare=n % 1000 = 0", "--stream", "none=n < 0"];
        scratch
            .run(
                &[&["route", "a.jsonl", "--compress", method, "--out", method][..], &streams]
                    .concat(),
            )
            .ends_with(0);
        let text = |stream| unpacked(&scratch, &format!("{method}/{stream}.jsonl.{end}"));
        assert!(
            [text("rare"), text("none"), text("default")]
                == [rows(|n| n % 1000 == 0), String::new(), rows(|n| n % 1000 != 0)]
        );
    }
}

#[test]
fn the_extension_of_a_named_output_decides() {
    let scratch = Scratch::with("a.csv", ROWS);
    let filter = |more: &[&str]| scratch.run(&[&["filter", "n > 1", "a.csv"], more].concat());
    filter(&["--false", "rest.csv.gz", "--failed", "bad.csv", "--compress", "zstd"]).ends_with(1);
    assert_eq!(
        [unpacked(&scratch, "rest.csv.gz"), scratch.text("bad.csv")],
        ["n,m\n1,2\n", "n,m\nx,2\n4\n"]
    );
    for name in ["rest.parquet", "rest.jsonl.gz", "rest.tsv", "rest.xlsx", "rest.csv.bz2"] {
        filter(&["--false", name]).prints("").refused_with("another format");
    }
}

#[test]
fn each_failure_has_a_line_in_the_log() {
    let scratch = Scratch::with("a.csv", ROWS);
    let streams = ["--stream", "a=n > 0", "--stream", "b=n / m > 0"];
    scratch
        .run(&[&["route", "a.csv", "--out", "out", "--tag", "to"][..], &streams].concat())
        .ends_with(1);
    let log = scratch.text("out/failed.log");
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let found: Vec<_> =
        lines.iter().map(|line| json!([line["input"], line["line"], line["stream"]])).collect();
    assert_eq!(
        Value::from(found),
        json!([["a.csv", 3, "a"], ["a.csv", 3, "b"], ["a.csv", 4, "b"], ["a.csv", 5, null]])
    );
    assert_eq!(lines[2]["code"], "DIVIDE_BY_ZERO");
    assert!(lines[0]["message"].as_str().unwrap().contains("'x'"));
    assert_eq!(scratch.text("out/a.csv"), "n,m,to\n1,2,a;b\n3,0,a;failed\n");
}

#[test]
fn rows_in_a_log_file_do_not_take_the_name_of_the_log() {
    let scratch = Scratch::with("app.log", "{\"n\":\"x\"}\n");
    scratch.run(&["route", "app.log", "--stream", "s=n > 0", "--out", "out"]).ends_with(1);
    assert_eq!(scratch.files("out"), ["default.log", "failed.jsonl", "failed.log", "s.log"]);
}

#[test]
fn every_report_names_flags() {
    let scratch = Scratch::with("a.csv", b"n\n\xFF\n");
    scratch.run(&["route", "a.csv", "--stream", "s=n = 'a'", "--out", "out"]).ends_with(1);
    let why = scratch.run(&["why", "a.csv", "--stream", "s=n = 'a'", "--row", "1"]).out;
    for text in [scratch.text("out/failed.log"), scratch.run(&["eval", "n", "a.csv"]).out, why] {
        assert!(text.contains("--encoding"), "{text}");
    }
}

#[test]
fn the_summary_has_all_counts_and_can_fail_the_run() {
    let scratch = Scratch::with("a.csv", ROWS);
    scratch.write("b.csv", "n\n0\n");
    let route = |more: &[&str]| {
        scratch
            .run(&[&["route", "a.csv", "b.csv", "--stream", "bad=m = 0", "--force"], more].concat())
    };
    route(&["--count", "--summary", "s.json"]).ends_with(1);
    let counts = |bad, default, failed| json!({"bad": bad, "default": default, "failed": failed});
    let expected = json!({
        "rows": 5,
        "streams": counts(1, 3, 1),
        "inputs": [
            {"input": "a.csv", "rows": 4, "streams": counts(1, 2, 1)},
            {"input": "b.csv", "rows": 1, "streams": counts(0, 1, 0)},
        ],
        "warnings": ["b.csv has no field `m`, so it is NULL there"],
    });
    assert_eq!(scratch.text("s.json").parse::<Value>().unwrap(), expected);

    route(&["--out", "out", "--keep-files", "--fail-if", "bda > 0"]).refused_with("`bad`");
    assert!(!scratch.path("out").exists());
    route(&["--out", "out", "--keep-files", "--fail-if", "bad > 0.1 * rows"]).ends_with(3);
    assert_eq!(scratch.text("out/bad/a.csv"), "n,m\n3,0\n");
    route(&["--count", "--fail-if", "bad + failed > default"]).ends_with(1);
    route(&["--count", "--fail-if", "bad / (rows - 5) > 0"]).ends_with(3);
    scratch.write("none.csv", "n\n");
    let share = ["--count", "--fail-if", "bad / rows > 0.1"];
    scratch
        .run(&[&["route", "none.csv", "--stream", "bad=n > 2"], &share[..]].concat())
        .ends_with(0);
    route(&["--count", "--stream", "rows=m = 1", "--fail-if", "rows > 0"])
        .refused_with("ambiguous");
}

#[test]
fn filter_reports_a_few_failures_and_no_rows() {
    let scratch = Scratch::with("a.csv", format!("n,secret\n{}", "x,hush\n".repeat(5000)));
    let ran = scratch
        .run(&["filter", "n > 1", "a.csv"])
        .ends_with(1)
        .says("line 2")
        .says("5,000 rows failed");
    assert!(ran.err.lines().count() < 50 && !ran.err.contains("hush"), "{ran:?}");
}

#[test]
fn streams_go_straight_to_their_paths() {
    let scratch = Scratch::with("a.csv", ROWS);
    let route = |more: &[&str]| {
        scratch.run(
            &[&["route", "a.csv", "--stream", "s=n > 2", "--stream", "t=n > 0"], more].concat(),
        )
    };
    route(&["--to", "s=-", "--to", "failed=bad.csv"])
        .ends_with(1)
        .prints("n,m\n3,0\n")
        .says("not written");
    assert_eq!(scratch.text("bad.csv"), "n,m\nx,2\n4\n");
    route(&["--to", "s=new.csv", "--to", "t=bad.csv"]).refused_with("--force");
    route(&["--to", "s=new.csv", "--to", "t=./new.csv"]).refused_with("two outputs");
    route(&["--to", "s=-", "--to", "t=-"]).refused_with("two outputs");
    route(&["--to", "s=a.csv", "--force"]).refused_with("input");
    route(&["--to", "u=new.csv"]).refused_with("no stream `u`");
    assert_eq!(scratch.names("."), ["a.csv", "bad.csv"]);
    route(&["--to", "s=-", "--out", "out"]).prints("n,m\n3,0\n");
    assert_eq!(scratch.files("out"), ["default.csv", "failed.csv", "failed.log", "t.csv"]);
}

#[cfg(unix)]
#[test]
fn consumers_get_rows_while_the_input_is_open() {
    let script = "mkfifo rows odd
        rowshunt route rows --stream 'odd=n % 2 = 1' --to odd=odd --to default=even.csv &
        exec 3> rows; printf 'n\\n1\\n2\\n' >&3
        exec 4< odd; read header <&4; read row <&4; echo $header $row
        until grep -q 2 even.csv; do sleep 0.05; done
        exec 3>&-; wait $!";
    Scratch::new().shell(script).ends_with(0).prints("n 1\n");
}

#[test]
fn why_finds_a_line_and_leaves_out_idle_streams() {
    let scratch = Scratch::with("a.csv", "n,text\n1,\"a\nb\"\n\n7,c\n");
    scratch.write("a.rules", (0..30).map(|n| format!("s{n}: n = {n}\n")).collect::<String>());
    let why = |more: &[&str]| {
        scratch.run(&[&["why", "a.csv", "--rules", "a.rules", "--line"], more].concat())
    };
    for (line, stream) in [("2", "s1"), ("3", "s1"), ("5", "s7")] {
        let out = why(&[line]).ends_with(0).out;
        assert!(
            out.ends_with(&format!("goes to: {stream}\n")) && out.matches("n = ").count() == 1,
            "{out}"
        );
    }
    assert_eq!(why(&["5", "--all"]).out.matches("n = ").count(), 30);
    for line in ["1", "4", "6"] {
        why(&[line]).refused_with("no row at line");
    }
}

#[test]
fn a_job_reads_a_reader_once() {
    let (job, mut out) = (Job::from_reader("Cargo.toml", ROWS.as_bytes()), Vec::new());
    let rules = Builder::default().stream("s", "m = 0");
    job.route(&rules, Destinations::default().writer("s", &mut out)).unwrap();
    assert_eq!(out, b"n,m\n3,0\n");
    assert!(job.count(&rules).unwrap_err().to_string().contains("earlier run"));
}
