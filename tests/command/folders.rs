//! Folders as inputs, and the datasets that come out of them.

use std::num::NonZero;

use rowshunt::Builder;
use rowshunt::files::Job;

use crate::real_files::gzip;
use crate::scratch::Scratch;

const NUMBERS: &[u8] = include_bytes!("../corpus/spark/tables/numbers.parquet");

/// Three files in two formats, with different columns, among files that are no data.
fn drop_of_files() -> Scratch {
    let scratch = Scratch::with("in/year=2023/city=S%C3%A3o Paulo/a.csv", "id,total\n1,250\n2,8\n");
    scratch.write("in/year=2024/city=a%2Fb/b.csv.gz", gzip(b"total;id;note\r\n300;3;x\r\n"));
    scratch.write("in/year=2024/city=__HIVE_DEFAULT_PARTITION__/c.jsonl", "{\"id\":4,\"total\":1}");
    for skipped in ["in/_SUCCESS", "in/year=2023/.a.csv.crc", "in/_temporary/0/d.csv"] {
        scratch.write(skipped, "id,total\n9,999\n");
    }
    scratch
}

#[test]
fn each_stream_has_the_shape_of_the_input() {
    let scratch = drop_of_files();
    scratch.run(&["route", "in", "--stream", "big=total > 100", "--out", "out"]).ends_with(0);
    let expected = [
        ("big/year=2023/city=S%C3%A3o Paulo/a.csv", "id,total\n1,250\n"),
        ("big/year=2024/city=a%2Fb/b.csv", "total;id;note\r\n300;3;x\r\n"),
        ("default/year=2023/city=S%C3%A3o Paulo/a.csv", "id,total\n2,8\n"),
        ("default/year=2024/city=__HIVE_DEFAULT_PARTITION__/c.jsonl", "{\"id\":4,\"total\":1}"),
    ];
    scratch.assert_files("out", &expected);
}

#[test]
fn folders_are_fields_and_a_missing_column_is_null() {
    let scratch = drop_of_files();
    for (condition, rows) in [
        ("year = 2024", 2),
        ("YEAR + 1 = 2024 AND total < 100", 1),
        ("city = 'São Paulo'", 2),
        ("city = 'a/b'", 1),
        ("city IS NULL", 1),
        ("note = 'x'", 1),
        ("note IS NULL", 3),
    ] {
        let ran = scratch.run(&["route", "in", "--stream", &format!("s={condition}"), "--count"]);
        ran.ends_with(0).prints(&format!("s\t{rows}\ndefault\t{}\nfailed\t0\n", 4 - rows));
    }
    let typed = ["route", "in", "--schema", "year string, note string", "--count", "--stream"];
    scratch
        .run(&[&typed[..], &["s=year || note = '2024x'"]].concat())
        .prints("s\t1\ndefault\t3\nfailed\t0\n");
    scratch.run(&["eval", "year || id", "in"]).prints("20231\n20232\n20244\n20243\n");
}

#[test]
fn a_field_that_no_input_has_is_an_error() {
    let scratch = Scratch::with("in/a.csv", "id\n1\n");
    scratch.write("in/b.csv", "id,note\n2,x\n");
    let count = |stream| scratch.run(&["route", "in", "--stream", stream, "--count"]);
    count("s=note = 'x'").ends_with(0).says("a.csv has no field `note`");
    count("s=note = 'x' OR nope = 1").refused_with("no field `nope`");
}

#[test]
fn parquet_files_get_their_folders_fields() {
    let scratch = Scratch::with("in/k=a/1.parquet", NUMBERS);
    scratch.write("in/k=b/2.parquet", NUMBERS);
    let alone = scratch.run(&["route", "in/k=b/2.parquet", "--stream", "s=i > 0", "--count"]).out;
    let both = ["route", "in", "--stream", "s=i > 0 AND k = 'b'"];
    assert_eq!(
        scratch.run(&[&both[..], &["--count"]].concat()).out.lines().next(),
        alone.lines().next()
    );
    scratch.run(&[&both[..], &["--out", "out"]].concat()).ends_with(0);
    assert_eq!(
        scratch.files("out"),
        ["default/k=a/1.parquet", "default/k=b/2.parquet", "s/k=b/2.parquet"]
    );
    let values = |input| scratch.run(&["eval", "i", input]).ends_with(0).out;
    assert_eq!(values("out/default/k=a"), values("in/k=a"));
}

#[test]
fn filter_does_not_open_the_files_that_are_ruled_out() {
    let scratch = Scratch::with("in/year=2023/a.csv.gz", &gzip(b"id\n1\n")[..12]);
    scratch.write("in/year=2024/b.csv", "id\n2\n3\n");
    scratch.run(&["filter", "year = 2024 AND id > 2", "in"]).ends_with(0).prints("id\n3\n");
    // These could fail, or need the rows that are false.
    for more in [&["id > 2 AND year = 2024"][..], &["year = 2024", "--false", "rest.csv"]] {
        scratch.run(&[&["filter"], more, &["in"]].concat()).refused_with("truncated");
    }
}

#[test]
fn tables_with_a_log_are_refused_by_name() {
    for (marker, name) in [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg")]
    {
        let scratch = Scratch::with("lake/t/data/k=1/a.parquet", NUMBERS);
        scratch.write(&format!("lake/t/{marker}"), "{}");
        for input in ["lake", "lake/t", "lake/t/data/k=1"] {
            scratch.run(&["filter", "i > 0", input]).refused_with(name);
        }
    }
}

#[test]
fn a_list_merges_only_if_nothing_is_lost() {
    let scratch = Scratch::with("in/k=1/a.csv", "id\n1\n");
    scratch.write("in/k=2/a.csv", "id\n2\n");
    scratch.write("in/k=2/b.csv", "id,more\n3,x\n");
    let route = |more: &[&str]| scratch.run(&[&["route", "--stream", "s=id > 1"], more].concat());
    route(&["in/k=1/a.csv", "in/k=2/a.csv", "--out", "out"])
        .refused_with("`k`")
        .says("--keep-files");
    route(&["in/k=2/a.csv", "in/k=2/b.csv", "--out", "out"])
        .refused_with("more")
        .says("--keep-files");
    assert_eq!(scratch.names("."), ["in"]);
    let all = ["in/k=1/a.csv", "in/k=2/a.csv", "in/k=2/b.csv"];
    route(&[&all[..], &["--count"]].concat()).ends_with(0).prints("s\t2\ndefault\t1\nfailed\t0\n");
    route(&[&all[..], &["--out", "out", "--keep-files"]].concat()).ends_with(0);
    let expected = [
        ("default/k=1/a.csv", "id\n1\n"),
        ("s/k=2/a.csv", "id\n2\n"),
        ("s/k=2/b.csv", "id,more\n3,x\n"),
    ];
    scratch.assert_files("out", &expected);
}

#[test]
fn a_files_own_column_hides_its_folders() {
    let scratch = Scratch::with("in/day=1/a.csv", "day\n7\n");
    scratch.write("in/day=2/b.jsonl", "{\"day\":8}\n");
    scratch.run(&["eval", "day", "in"]).prints("7\n8\n");
    std::fs::remove_file(scratch.path("in/day=2/b.jsonl")).unwrap();
    scratch.write("in/day=7/c.csv", "day\n1\n");
    scratch.run(&["filter", "day = 7", "in"]).prints("day\n7\n");
}

#[test]
fn a_file_without_a_header_is_refused() {
    let scratch = Scratch::with("in/1.csv", "id,total\n1,250\n");
    scratch.write("in/2.csv", "3,300\n");
    scratch.run(&["route", "in", "--stream", "s=total > 1", "--count"]).refused_with("2.csv");
}

#[test]
fn the_log_of_an_output_folder_is_no_data() {
    let scratch = Scratch::with("a.csv", "n\n1\nx\n");
    scratch.run(&["route", "a.csv", "--stream", "s=n > 0", "--out", "out"]).ends_with(1);
    scratch.run(&["eval", "n", "out"]).prints("x\n1\n");
}

#[test]
fn a_folder_is_safe_from_its_own_run() {
    let scratch = drop_of_files();
    let before = scratch.files("in");
    let route =
        |stream, out| scratch.run(&["route", "in", "--stream", stream, "--out", out, "--force"]);
    route("s=id > 1", "in/new/out").refused_with("inside the input");
    route("in=id > 1", ".").refused_with("inside the input");
    assert_eq!((scratch.files("in"), scratch.names(".")), (before, vec!["in".to_owned()]));

    scratch.write("in/year=2025/z.csv.gz", &gzip(b"id\n1\n")[..12]);
    route("s=id > 1", "out").refused_with("truncated");
    assert_eq!(scratch.names("."), ["in"]);
}

#[test]
fn two_inputs_do_not_share_a_name_in_the_outputs() {
    let scratch = Scratch::with("in/a.csv", "id\n1\n");
    scratch.write("in/a.csv.gz", gzip(b"id\n2\n"));
    scratch
        .run(&["route", "in", "--stream", "s=id > 0", "--out", "out"])
        .refused_with("two outputs");
}

/// Small and large files take different ways through the schedule.
#[test]
fn the_number_of_threads_changes_nothing() {
    let scratch = Scratch::new();
    let (mut expected, mut next) = ("n\n".to_owned(), 0..);
    for file in 0..150 {
        let numbers = next.by_ref().take(if file % 50 == 0 { 3000 } else { file % 4 });
        let rows: String = numbers
            .map(|n| if n % 97 == 0 { "x\n".to_owned() } else { format!("{n}\n") })
            .collect();
        scratch.write(&format!("in/{file:03}.csv"), format!("n\n{rows}"));
        expected += &rows.replace("x\n", "");
    }
    let rules = Builder::default().stream("s", "n > 0");
    let run = |threads: usize| {
        let (mut job, mut merged) = (Job::new([scratch.path("in")]), Vec::new());
        (job.threads, job.buffer_bytes) = (NonZero::new(threads), NonZero::new(500));
        let filtered = job.filter(&rules, &mut merged, None, None).unwrap();
        assert_eq!(String::from_utf8(merged).unwrap(), expected);
        let out = format!("out{threads}");
        assert_eq!(job.split(&rules, scratch.path(&out)).unwrap(), filtered);
        let files = scratch
            .files(&out)
            .into_iter()
            .map(|name| (scratch.text(&format!("{out}/{name}")), name));
        (filtered, files.collect::<Vec<_>>())
    };
    assert_eq!(run(1), run(7));
}
