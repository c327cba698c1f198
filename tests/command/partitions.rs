//! `--by`: an output for each value.

use std::collections::HashSet;

use crate::scratch::Scratch;

const ORDERS: &str = "id,state,total\n1,CA,250\n2,OR,8\n3,CA,9\n4,,500\n";

#[test]
fn each_stream_has_a_folder_for_each_value() {
    let scratch = Scratch::with("a.csv", ORDERS);
    let by = ["--by", "state", "--by", "odd=id % 2"];
    scratch
        .run(
            &[&["route", "a.csv", "--stream", "big=total > 100", "--out", "out"][..], &by].concat(),
        )
        .ends_with(0);
    let expected = [
        ("big/state=CA/odd=1/part.csv", "id,state,total\n1,CA,250\n"),
        ("big/state=__HIVE_DEFAULT_PARTITION__/odd=0/part.csv", "id,state,total\n4,,500\n"),
        ("default/state=CA/odd=1/part.csv", "id,state,total\n3,CA,9\n"),
        ("default/state=OR/odd=0/part.csv", "id,state,total\n2,OR,8\n"),
    ];
    scratch.assert_files("out", &expected);
}

#[test]
fn without_streams_the_folder_is_the_dataset() {
    let scratch = Scratch::with(
        "a.jsonl",
        "{\"u\":{\"c\":\"de\"}}\n{\"u\":{\"c\":\"fr\"}}\n{\"u\":{\"c\":\"de\"},\"x\":1}\n",
    );
    let route = ["route", "a.jsonl", "--by", "u.c", "--out", "out"];
    scratch.run(&route).ends_with(0);
    assert_eq!(scratch.files("out"), ["u.c=de/part.jsonl", "u.c=fr/part.jsonl"]);
    assert_eq!(scratch.text("out/u.c=de/part.jsonl").lines().count(), 2);
    scratch.run(&route).refused_with("--force");
    scratch.write("a.jsonl", "{\"u\":{\"c\":\"de\"}}\n");
    scratch.run(&[&route[..], &["--force"]].concat()).ends_with(0);
    assert_eq!(scratch.names("out"), ["u.c=de"]);
    scratch.run(&["route", "a.jsonl", "--out", "other"]).refused_with("--stream");
}

#[test]
fn a_value_stays_text_in_its_path() {
    let long = |end: &str| format!("{}{end}", "é/".repeat(100));
    let values = [
        "../x", "..", "/", "a=b", "50%", "%41", "ca", "CA", "Ca", "NULL", "null", "a.", "a ",
        "a\nb",
    ];
    let values = values.map(str::to_owned).into_iter().chain([
        long("1"),
        long("2"),
        "__HIVE_DEFAULT_PARTITION__".into(),
    ]);
    let values: Vec<_> = values.collect();
    let rows: String = values.iter().map(|value| format!("\"{value}\",\"{value}\"\n")).collect();
    let scratch = Scratch::with("a.csv", format!("k,copy\n{rows}"));
    scratch.run(&["route", "a.csv", "--by", "k", "--out", "out"]).ends_with(0);
    assert_eq!(scratch.names("."), ["a.csv", "out"]);
    let folders: HashSet<_> = scratch.names("out").iter().map(|name| name.to_lowercase()).collect();
    assert_eq!((folders.len(), scratch.files("out").len()), (values.len(), values.len()));
    let counts = scratch.run(&["route", "out", "--stream", "same=k = copy", "--count"]);
    counts.prints(&format!("same\t{}\ndefault\t0\nfailed\t0\n", values.len()));
}

#[test]
fn a_row_without_a_value_fails() {
    let scratch = Scratch::with("a.csv", "n,m\n1,1\nx,1\n2\n");
    scratch
        .run(&["route", "a.csv", "--stream", "s=m = 1", "--by", "twice=2 * n", "--out", "out"])
        .ends_with(1)
        .says("line 3");
    assert_eq!(scratch.files("out"), ["failed.log", "failed/part.csv", "s/twice=2/part.csv"]);
    assert_eq!(scratch.text("out/failed/part.csv"), "n,m\nx,1\n2\n");
}

#[test]
fn a_folders_name_may_not_hide_another_value() {
    let scratch = Scratch::with("a.csv", ORDERS);
    let by = |levels: &[&str]| scratch.run(&[&["route", "a.csv", "--out", "out"], levels].concat());
    by(&["--by", "total=round(total, -2)"]).refused_with("another name");
    by(&["--by", "state", "--by", "STATE"]).refused_with("twice");
    by(&["--by", "stat"]).refused_with("did you mean `state`");
}

#[test]
fn too_many_values_are_refused_and_many_need_few_open_files() {
    let rows: String = (0..3000).map(|n| format!("{},{n}\n", n % 1000)).collect();
    let scratch = Scratch::with("a.csv", format!("k,n\n{rows}"));
    let route =
        |limit| scratch.run(&["route", "a.csv", "--by", "k", "--out", "out", "--limit", limit]);
    route("partitions=999").refused_with("the limit partitions");
    assert_eq!(scratch.names("."), ["a.csv"]);
    #[cfg(unix)]
    {
        scratch.shell("ulimit -n 32; rowshunt route a.csv --by k --out out --limit partitions=1000 --threads 4").ends_with(0);
        assert_eq!(scratch.text("out/k=7/part.csv"), "k,n\n7,7\n7,1007\n7,2007\n");
    }
}

/// The rows come to several loads of a depot, so that each file is opened again.
#[test]
fn rows_stay_in_order_across_loads() {
    let row = |n: usize| format!("{},{n},{}\n", n % 3, "x".repeat(2000));
    let scratch =
        Scratch::with("a.csv", format!("k,n,pad\n{}", (0..3000).map(row).collect::<String>()));
    scratch
        .run(&["route", "a.csv", "--by", "k", "--keep-files", "--threads", "16", "--out", "out"])
        .ends_with(0);
    assert!(
        scratch.text("out/k=1/a.csv")
            == format!("k,n,pad\n{}", (1..3000).step_by(3).map(row).collect::<String>())
    );
}

#[test]
fn a_folder_is_partitioned_anew_and_keeps_its_own_fields() {
    let scratch = Scratch::with("in/year=1/a.csv", "id,k\n1,x\n");
    scratch.write("in/year=1/b.csv", "id,k\n2,x\n");
    scratch.write("in/year=2/c.csv", "id,k,more\n3,x,y\n");
    scratch.run(&["route", "in", "--by", "k", "--out", "out"]).ends_with(0);
    scratch.assert_files(
        "out",
        &[
            ("k=x/year=1/part.csv", "id,k\n1,x\n2,x\n"),
            ("k=x/year=2/part-2.csv", "id,k,more\n3,x,y\n"),
        ],
    );
    scratch.run(&["route", "in", "--by", "year", "--by", "k", "--out", "again"]).ends_with(0);
    assert_eq!(scratch.files("again"), ["year=1/k=x/part.csv", "year=2/k=x/part-2.csv"]);
}

#[test]
fn parquet_is_partitioned_too() {
    let scratch =
        Scratch::with("a.parquet", include_bytes!("../corpus/spark/tables/numbers.parquet"));
    scratch
        .run(&[
            "route",
            "a.parquet",
            "--by",
            "up=i > 0",
            "--tag",
            "to",
            "--compress",
            "zstd",
            "--out",
            "out",
        ])
        .ends_with(0);
    let sorted = |expression, input| {
        let mut lines: Vec<_> = scratch
            .run(&["eval", expression, input])
            .ends_with(0)
            .out
            .lines()
            .map(str::to_owned)
            .collect();
        lines.sort();
        lines
    };
    assert_eq!(
        sorted("concat(i, up, to[0])", "out"),
        sorted("concat(i, i > 0, 'default')", "a.parquet")
    );
    assert!(scratch.path("out/up=true/part.parquet").exists());
    // Polars refuses a dataset that holds any other file.
    assert_eq!(scratch.files("out/.rowshunt-outputs"), [""; 0]);
}
