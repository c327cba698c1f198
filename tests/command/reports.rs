//! What the subcommands print.

use crate::scratch::{ROWSHUNT, Ran, Scratch};

const ROWS: &str = "n,m\n1,2\nx,2\n3,0\ny,2\n4\n";

const HOP: &str = "<condition><conditions>
    <condition><leftvalue>n</leftvalue><function>IS NULL</function></condition>
    <condition><operator>OR NOT</operator><leftvalue>m</leftvalue><function>=</function>
      <value><type>Integer</type><text>0</text></value></condition>
    </conditions></condition>";

#[test]
fn failures_are_grouped_by_cause() {
    let ran =
        Scratch::with("a.csv", ROWS).run(&["route", "a.csv", "--stream", "s=n / m > 0", "--count"]);
    let ran = ran.ends_with(1).prints("s\t1\ndefault\t0\nfailed\t4\n").says("4 rows failed");
    ran.says("2 rows, the first at a.csv line 3").says("1 row, at a.csv line 4").says("line 6");
}

/// Few streams are routed a block at a time, and many a row at a time.
#[test]
fn the_number_of_streams_changes_no_outcome() {
    let rows = ["1,2\n", "\n", "x,2\n", "4\n", "3,\n"].into_iter().cycle().take(5000);
    let scratch = Scratch::with("a.csv", ["n,m\n"].into_iter().chain(rows).collect::<String>());
    for idle in [0, 300] {
        let others: String = (0..idle).map(|at| format!("idle{at}: m = 'v{at}'\n")).collect();
        scratch.write("a.rules", format!("s: n / coalesce(m, 0) > 0\n{others}"));
        let ran = scratch.run(&["route", "a.csv", "--rules", "a.rules", "--count"]).ends_with(1);
        assert!(
            ran.out.starts_with("s\t1000\n") && ran.out.ends_with("default\t0\nfailed\t3000\n")
        );
        (4..7).fold(ran, |ran, line| {
            ran.says(&format!("1,000 rows, the first at a.csv line {line}"))
        });
    }
}

#[test]
fn filter_accounts_for_every_row() {
    let scratch = Scratch::with("a.csv", ROWS);
    let ran = scratch.run(&["filter", "n > 1", "a.csv"]).ends_with(1).prints("n,m\n3,0\n");
    ran.says("line 3").says("line 5").says("line 6");
    scratch.run(&["filter", "n > 1", "a.csv", "--false", "no", "--failed", "bad"]).ends_with(1);
    assert_eq!([scratch.text("no"), scratch.text("bad")], ["n,m\n1,2\n", "n,m\nx,2\ny,2\n4\n"]);
}

#[test]
fn a_condition_may_be_in_a_file() {
    let scratch = Scratch::with("a.csv", "n,m\n1,2\n3,0\n");
    scratch.write("c.sql", "\u{feff}m > 0 -- a comment\r\n");
    scratch.write("c.xml", HOP);
    for file in ["@c.sql", "@c.xml"] {
        scratch.run(&["filter", file, "a.csv"]).prints("n,m\n1,2\n");
        scratch.run(&["eval", file, "a.csv"]).prints("true\nfalse\n");
        let stream = format!("s={file}");
        scratch
            .run(&["route", "a.csv", "--stream", &stream, "--count"])
            .prints("s\t1\ndefault\t1\nfailed\t0\n");
    }
}

#[test]
fn tag_adds_a_last_field() {
    let streams = ["--stream", "a=n > 0", "--stream", "b,\"=m > 0", "--tag", "to"];
    let tag =
        |name, rows| Scratch::with(name, rows).run(&[&["route", name], &streams[..]].concat());
    tag("a.csv", "Title\r\nn,m\r\n1,1\r\n0,0\r\n1,x\r\n7")
        .prints("Title\r\nn,m,to\r\n1,1,\"a;b,\"\"\"\r\n0,0,default\r\n1,x,a;failed\r\n7,,failed");
    tag("a.jsonl", "{\"n\":1,\"m\":1} \n{ }\n{\n")
        .prints("{\"n\":1,\"m\":1,\"to\":[\"a\",\"b,\\\"\"]} \n{ \"to\":[\"default\"]}\n{\n");
    tag("a.csv", "n,m,TO\n").refused_with("`to` already");
}

#[test]
fn eval_prints_a_line_for_each_row() {
    let scratch = Scratch::with("a.csv", "n,m\n1,2\n,2\n1,0\n");
    let ran = scratch.run(&["eval", "n / m", "a.csv", "--json"]).ends_with(1);
    let lines: Vec<serde_json::Value> = ran.out.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines[..2], ["0.5".into(), serde_json::Value::Null]);
    assert!(lines[2]["error"].as_str().unwrap().contains("DIVIDE_BY_ZERO"));
    scratch.run(&["eval", "-1 + 3"]).prints("2\n").ends_with(0);
    scratch.run(&["eval", "1", "a.csv"]).prints("1\n1\n1\n");
}

#[test]
fn now_is_read_once_for_a_command() {
    let scratch = Scratch::with("a.csv", "n\n".to_owned() + &"1\n".repeat(1000));
    let out = scratch.run(&["eval", "now()", "a.csv"]).out;
    assert_eq!(out.lines().collect::<std::collections::HashSet<_>>().len(), 1);
}

#[test]
fn why_shows_hop_conditions_and_failures() {
    let scratch = Scratch::with("a.csv", ROWS);
    let why = |stream: &str, row| scratch.run(&["why", "a.csv", "--stream", stream, "--row", row]);
    let words = |ran: Ran| ran.out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(
        words(why(&format!("s={HOP}"), "1")),
        "a.csv line 2 1,2 s (...) true ├─ n IS NULL false │ └─ n '1' \
         └─ [OR NOT] m = '0' false └─ m '2' goes to: s"
    );
    assert!(
        words(why("s=n / m > 0", "3").ends_with(1)).contains("└─ n / m fails: division by zero")
    );
    assert!(words(why("s=n > 0", "5").ends_with(1)).contains("has 1 cell, not 2"));
    why("s=n > 0", "6").refused_with("the input has 5");
}

#[test]
fn check_warns_of_streams_that_cannot_be_meant() {
    let streams = ["a=n > 0", "b=n > 5", "c=n > 1 AND n < 0"].map(|stream| ["--stream", stream]);
    let options = ["check", "--schema", "n int", "--first-match", "--bytecode"];
    let scratch =
        Scratch::with("a.parquet", include_bytes!("../corpus/spark/tables/numbers.parquet"));
    let ran = scratch.run(&[&options, streams.as_flattened()].concat()).ends_with(0);
    assert!(
        ran.out.contains("1 field read\n  n  int\n") && ran.out.contains("stream b"),
        "{ran:?}"
    );
    let streams = ["a=i > 0", "b=i > 5", "c=i > 1 AND i < 0"].map(|stream| ["--stream", stream]);
    let ran =
        scratch.run(&[&["check", "a.parquet", "--first-match"], streams.as_flattened()].concat());
    ran.says("no row can reach `b`").says("`c` is never true");
}

#[test]
fn slips_in_untyped_fields_are_warned_of() {
    let scratch = Scratch::with("a.jsonl", "{\"total\":1}\n");
    scratch.run(&["filter", "totl > 0", "a.jsonl"]).ends_with(0).says("did you mean `total`");
    assert_eq!(scratch.run(&["filter", "TOTAL > 0", "a.jsonl"]).err, "");
    scratch.write("a.csv", ROWS);
    scratch.run(&["check", "a.csv", "--stream", "s=n = ''"]).says("IS NULL");
}

#[test]
fn functions_and_completions_are_listed() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["functions"]).out.lines().count() > rowshunt::functions().count());
    assert!(scratch.run(&["functions", "UCASE"]).out.starts_with("upper("));
    scratch.run(&["functions", "uper"]).refused_with("did you mean `upper`");
    assert!(scratch.run(&["completions", "bash"]).out.contains("--first-match"));
}

#[test]
fn colour_respects_no_color() {
    let scratch = Scratch::new();
    let has_colour = |variables: &[(&str, &str)]| {
        let mut command = scratch.command(ROWSHUNT, &["eval", "1 +"]);
        command.env_remove("NO_COLOR").envs(variables.iter().copied());
        command.output().unwrap().stderr.contains(&0x1B)
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
