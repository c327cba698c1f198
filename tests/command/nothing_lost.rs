//! Outputs are complete or absent, whatever happens to the run.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use crate::real_files::gzip;
use crate::scratch::{ROWSHUNT, Ran, Scratch};

const SPLIT: &str = "rowshunt route --stream 'even=n % 2 = 0' --out out --force";

fn numbers(count: usize) -> String {
    (0..count).fold("n,text\n".to_owned(), |rows, n| rows + &format!("{n},\"row\n{n}\"\n"))
}

/// A folder with the outputs of an earlier run.
fn after_a_run() -> Scratch {
    let scratch = Scratch::with("out/even.csv", "earlier");
    scratch.write("out/failed.csv", "earlier");
    scratch
}

#[track_caller]
fn assert_untouched(scratch: &Scratch) {
    let visible: Vec<_> =
        scratch.names("out").into_iter().filter(|name| !name.starts_with('.')).collect();
    assert_eq!(visible, ["even.csv", "failed.csv"]);
    assert_eq!([scratch.text("out/even.csv"), scratch.text("out/failed.csv")], ["earlier"; 2]);
}

fn start(scratch: &Scratch, arguments: &[&str]) -> Child {
    let mut command = scratch.command(ROWSHUNT, arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_full_disk_leaves_earlier_outputs() {
    let scratch = after_a_run();
    scratch.write("in.csv", numbers(20_000));
    scratch.shell(&format!("ulimit -f 16; {SPLIT} in.csv")).refused_with("cannot write out/");
    assert_untouched(&scratch);
    assert_eq!(scratch.names("out").len(), 2);
    if cfg!(target_os = "linux") {
        scratch
            .shell("rowshunt filter 'n > 0' in.csv --false rest.csv > /dev/full")
            .refused_with("no space");
        assert_eq!(scratch.names("."), ["in.csv", "out"]);
    }
}

#[test]
fn a_truncated_input_leaves_earlier_outputs() {
    let scratch = after_a_run();
    let text = numbers(20_000);
    for whole in [gzip(text.as_bytes()), zstd::encode_all(text.as_bytes(), 1).unwrap()] {
        for missing in [3, whole.len() / 2] {
            scratch.write("in", &whole[..whole.len() - missing]);
            scratch.shell(&format!("{SPLIT} in")).refused_with("truncated");
            assert_untouched(&scratch);
        }
    }
}

#[test]
fn a_signal_leaves_earlier_outputs() {
    // A hangup is caught on Linux, unless the tests themselves run under `nohup`.
    let is_caught =
        cfg!(target_os = "linux") && Scratch::new().shell("kill -HUP $$").status.is_none();
    let hangup = is_caught.then_some(("HUP", 1));
    for (signal, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)].into_iter().chain(hangup) {
        let scratch = after_a_run();
        let mut child =
            start(&scratch, &["route", "--stream", "even=n % 2 = 0", "--out", "out", "--force"]);
        // More than the pipe and the read-ahead hold, so rows have been routed when this returns.
        let mut input = child.stdin.take().unwrap();
        input.write_all(numbers(150_000).as_bytes()).unwrap();
        // `timeout` sends its signal twice.
        scratch.shell(&format!("kill -{signal} {0} {0}", child.id())).ends_with(0);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_untouched(&scratch);
        let hidden: Vec<_> =
            scratch.names("out").into_iter().filter(|name| name.starts_with('.')).collect();
        assert_eq!(hidden.len(), usize::from(signal == "KILL"));
        let mut left = hidden.iter().flat_map(|folder| scratch.names(&format!("out/{folder}")));
        assert!(left.all(|name| name.ends_with(".partial")));
    }
}

#[test]
fn existing_files_need_force() {
    let scratch = after_a_run();
    scratch.write("in.csv", "n\n1\n2\n");
    scratch.shell("rowshunt route in.csv --stream 'other=n > 1' --out out").refused_with("--force");
    scratch
        .shell("rowshunt filter 'n > 1' in.csv --false out/even.csv")
        .prints("")
        .refused_with("--force");
    assert_untouched(&scratch);
    scratch.shell(&format!("{SPLIT} in.csv")).ends_with(0);
    assert_eq!(scratch.names("out"), ["default.csv", "even.csv"]);
    assert_eq!(scratch.text("out/even.csv"), "n\n2\n");
}

#[test]
fn force_removes_only_what_an_earlier_run_wrote() {
    let scratch = Scratch::with("in.csv", "n\n1\nx\n");
    scratch
        .shell("rowshunt route in.csv --stream 'old=n > 0' --stream 'edited=n > 0' --out out")
        .ends_with(1);
    scratch.write("out/edited.csv", "now somebody else's");
    scratch.write("out/notes.csv", "never ours");
    scratch.write("in.csv", "n\n2\n");
    scratch.shell(&format!("chmod 600 out/default.csv; {SPLIT} in.csv")).ends_with(0);
    assert_eq!(scratch.names("out"), ["default.csv", "edited.csv", "even.csv", "notes.csv"]);
    assert!(scratch.shell("ls -l out/default.csv").out.starts_with("-rw-------"));

    // A link that has taken a folder's place does not lead the removal outside.
    scratch.write("drop/a.csv", "n\n1\n");
    let route = "rowshunt route drop --out set --force --stream";
    let script =
        format!("{route} 'a=n > 0' && mv set/a kept && ln -s ../kept set/a && {route} 'b=n > 0'");
    scratch.shell(&script).ends_with(0);
    assert_eq!(scratch.names("kept"), ["a.csv"]);
}

#[test]
fn force_spares_rules_and_lists_and_runs_do_not_mix() {
    let scratch = Scratch::with("in.csv", "n\n1\n");
    scratch.write("r", "s: n > 0");
    scratch.write("l", "1");
    scratch
        .shell("rowshunt route in.csv --rules r --count --summary r --force")
        .refused_with("input");
    scratch
        .shell("rowshunt filter 'n IN (${L})' in.csv --list L=l --false l --force")
        .refused_with("input");
    scratch.shell("rowshunt route in.csv --rules r --out out").ends_with(0);
    scratch
        .shell("rowshunt route in.csv --rules r --out out --compress gzip")
        .refused_with("--force");
    scratch.write("bad.csv", "n\n1\n\"2\n");
    scratch.shell("rowshunt route bad.csv --rules r --to s=l --force").refused_with("quote");
    assert_eq!(scratch.text("l"), "1");
}

#[test]
fn force_replaces_no_pipe_and_not_standard_output() {
    let scratch = Scratch::with("in.csv", "n\n1\n2\n");
    scratch
        .shell(&format!("mkdir out; mkfifo out/even.csv; {SPLIT} in.csv"))
        .refused_with("named pipe");
    scratch.shell("test -p out/even.csv").ends_with(0);
    scratch
        .shell("rowshunt filter 'n > 1' in.csv --false x --force > x")
        .refused_with("standard output");
}

#[test]
fn a_run_that_cannot_replace_every_file_replaces_none() {
    let scratch = Scratch::with("in/a.csv", "n\n1\n2\n");
    scratch.shell(&format!("{SPLIT} in")).ends_with(0);
    scratch.write("in/a.csv", "n\n3\n4\n");
    scratch.write("in/b.csv", "n\n5\n");
    scratch.shell(&format!("mkdir out/default/b.csv; {SPLIT} in")).refused_with("is a folder");
    scratch.assert_files("out", &[("default/a.csv", "n\n1\n"), ("even/a.csv", "n\n2\n")]);
}

#[test]
fn a_folder_has_one_run_at_a_time() {
    let scratch = Scratch::with("in.csv", "n\n1\n");
    let mut first = start(&scratch, &["route", "--stream", "even=n % 2 = 0", "--out", "out"]);
    let mut input = first.stdin.take().unwrap();
    input.write_all(numbers(150_000).as_bytes()).unwrap();
    scratch.shell(&format!("{SPLIT} in.csv")).refused_with("another run");
    drop(input);
    assert!(first.wait().unwrap().success());
    assert!(scratch.text("out/even.csv").starts_with("n,text\n0,"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let script = "trap '' HUP; mkfifo rows; rowshunt filter 'n > 0' rows & exec 3> rows
        printf 'n\\n1\\n' >&3; kill -HUP $!; sleep 0.1; echo 2 >&3; exec 3>&-; wait $!";
    Scratch::new().shell(script).ends_with(0).prints("n\n1\n2\n");
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = Scratch::with("out/failed.csv", "n\n1\n");
    scratch.shell("ln -s out/failed.csv link.csv").ends_with(0);
    for script in [
        &format!("{SPLIT} out/failed.csv"),
        &format!("{SPLIT} link.csv"),
        &format!("{SPLIT} < out/failed.csv"),
        "rowshunt filter 'n > 1' out/failed.csv --false link.csv --force",
        "rowshunt filter 'n > 0' link.csv >> out/failed.csv",
    ] {
        scratch.shell(script).refused_with("input");
        assert_eq!(scratch.text("out/failed.csv"), "n\n1\n");
    }
    scratch
        .shell("rowshunt filter 'n > 1' link.csv --false a --failed ./a")
        .refused_with("two outputs");
}

#[test]
fn ten_thousand_streams_need_few_open_files() {
    let rules: String = (0..10_000).map(|n| format!("s{n}: n = {n}\n")).collect();
    let scratch = Scratch::with("many.rules", rules);
    scratch.write("in.csv", numbers(10_001));
    scratch.shell("ulimit -n 256; rowshunt route in.csv --rules many.rules --out out").ends_with(0);
    assert_eq!(scratch.names("out").len(), 10_001);
    for (name, n) in [("s0", 0), ("s5000", 5000), ("s9999", 9999), ("default", 10_000)] {
        assert_eq!(scratch.text(&format!("out/{name}.csv")), format!("n,text\n{n},\"row\n{n}\"\n"));
    }
}

#[test]
fn a_name_cannot_lead_outside_the_folder() {
    let scratch = Scratch::with("in.csv", "n\n1\n");
    let streams = ["../up=n > 0", "/root=n > 0", "a/b=n > 0", "a%2Fb=n > 0", "nul=n > 0"]
        .map(|s| ["--stream", s]);
    scratch
        .run(&[&["route", "in.csv", "--out", "out"], streams.as_flattened()].concat())
        .ends_with(0);
    assert_eq!(scratch.names("."), ["in.csv", "out"]);
    let expected =
        ["%2E.%2Fup.csv", "%2Froot.csv", "%6Eul.csv", "a%252Fb.csv", "a%2Fb.csv", "default.csv"];
    assert_eq!(scratch.names("out"), expected);

    let long = format!("{}=n > 0", "x".repeat(300));
    scratch
        .run(&["route", "in.csv", "--stream", &long, "--out", "new/out"])
        .refused_with("too long");
    assert_eq!(scratch.names("."), ["in.csv", "out"]);
}

#[test]
fn slow_rows_come_out_at_once_and_a_closed_pipe_ends_the_run_quietly() {
    for lines in [["a\n", "1\n", "2\n"], ["{\"a\":1}\n", "{\"a\":2}\n", "{\"a\":3}\n"]] {
        let scratch = Scratch::new();
        let mut child = start(&scratch, &["filter", "a > 0"]);
        let mut input = child.stdin.take().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        for line in lines {
            input.write_all(line.as_bytes()).unwrap();
            let mut echoed = String::new();
            output.read_line(&mut echoed).unwrap();
            assert_eq!(echoed, line);
        }
        drop(output);
        // Another test's child may hold the pipe for a moment, between its fork and its exec.
        while child.try_wait().unwrap().is_none() && input.write_all(lines[2].as_bytes()).is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).ends_with(0).err, "");
    }
}
