//! How the cells of CSV and the values of JSON Lines are read and found.

use crate::scratch::{Ran, Scratch};

fn eval(file: &str, content: &str, expression: &str, settings: &[&str]) -> Ran {
    Scratch::with(file, content).run(&[&["eval", expression, file], settings].concat())
}

#[test]
fn two_cells_are_equal_as_numbers_or_instants_but_two_json_strings_are_not() {
    let cells = "a,b\n1.10,1.1\n\"1,250.00\",1250\n2024-01-10,2024-01-10T00:00:00Z\n01220,1220\n";
    eval("in.csv", cells, "a = b", &[]).prints("true\ntrue\ntrue\nfalse\n");
    let lines = r#"{"a": "1.10", "b": "1.1"}
{"a": {"v": ["1.10"]}, "b": {"v": ["1.1"]}}
{"a": "1.10", "b": 1.1}
"#;
    eval("in.jsonl", lines, "a = b", &[]).prints("false\nfalse\ntrue\n");
}

#[test]
fn a_parameter_may_keep_its_point_beside_decimal_commas() {
    let settings = ["--decimal-comma", "--param", "N=5.25"];
    eval("in.csv", "a;b\n5,25;\n5,26;\n", "a = ${N}", &settings).prints("true\nfalse\n");
}

#[test]
fn a_null_text_counts_at_any_depth() {
    let lines = "{\"a\": {\"n\": \"NA\"}}\n{\"a\": {\"n\": 7}}\n";
    eval("in.jsonl", lines, "a.n > 5", &[]).ends_with(1);
    eval("in.jsonl", lines, "a.n > 5", &["--null", "NA"]).prints("NULL\ntrue\n");
    eval("in.csv", "k,n\na,NaN\nb,7\n", "n > 5", &["--null", "NaN"]).prints("NULL\ntrue\n");
}

#[test]
fn a_dotted_name_is_the_column_even_beside_one_of_its_first_part() {
    eval("in.csv", "user,user.name\n7,Ada\n", "user.name || user", &[]).prints("Ada7\n");
    eval("in.csv", "id,user.name\n7,Ada\n", "user.nmae", &[]).refused_with("mean `user.name`");
}

#[test]
fn a_dotted_name_draws_a_warning_only_if_no_row_has_it_in_any_spelling() {
    let lines = r#"{"log.file": {"name": "a"}, "user": {"id": 1}}
{"log": {"file.name": "b", "level": 1}}
{"log.file.name": "c", "http.status": 200}
"#;
    let found = eval("in.jsonl", lines, "concat_ws(' ', log.file.name, user.id, http.status)", &[]);
    assert_eq!(found.prints("a 1\nb\nc 200\n").err, "");
    let missing = eval("in.jsonl", lines, "coalesce(http.status, http.code, log.levle)", &[]);
    let missing = missing.says("`http.code`, so").says("`log.levle`; did you mean `log.level`");
    assert_eq!(missing.err.matches("no row has").count(), 2);
}

#[test]
fn a_list_file_has_a_value_on_each_line_however_it_was_saved() {
    let text = "\u{feff}ann \r\n\r\n1.50\r01220\nDoe, Jo";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let scratch = Scratch::with("in.csv", "k,v\n1,ann\n2,1.5\n3,1220\n4,\"Doe, Jo\"\n5,01220\n");
    for saved in [text.as_bytes(), &utf16] {
        scratch.write("list.txt", saved);
        let ran = scratch.run(&["eval", "v IN (${L})", "in.csv", "--list", "L=list.txt"]);
        ran.prints("true\ntrue\nfalse\ntrue\ntrue\n");
    }
    scratch.run(&["eval", "v IN (${L})", "in.csv", "--param", "L=a,b"]).refused_with("--list");
}

#[test]
fn a_list_file_loses_the_marks_of_its_writer_or_is_refused() {
    let scratch = Scratch::with("in.csv", "k,v\n1,bob\n2,al\n3,\"Li, Jo\"\n4,x\n");
    let eval = ["eval", "v IN (${L})", "in.csv", "--list", "L=a.txt"];
    for saved in [
        "\"bob\"\n\"al\"\n\"Li, Jo\"\n",
        "bob\nal\n\"Li, Jo\"\n",
        "user\n\"bob\"\n\"al\"\n\"Li, Jo\"\n",
        "[::1]\nbob\nal\n\"Li, Jo\"\n",
        "bob,,\nal,,\n\"Li, Jo\",,\n,,\n",
        "'bob',\n'al',\n'Li, Jo'\n",
        "[\"bob\", \"al\",\n \"Li, Jo\"]",
    ] {
        scratch.write("a.txt", saved);
        scratch.run(&eval).prints("true\ntrue\ntrue\nfalse\n");
    }
    for twofold in ["bob,al\n", "\"bob\", \"al\"", "bob,1\nal,2\n", "bob\t1\nal\t2\n"] {
        scratch.write("a.txt", twofold);
        scratch.run(&eval).refused_with("several values on a line");
    }
    for json in ["[\n\"bob\",\n]", "{\n \"users\": [\"bob\"]\n}", "{\"u\":\"bob\"}\n", "['bob']"] {
        scratch.write("a.txt", json);
        scratch.run(&eval).refused_with("seems to be JSON");
    }
    scratch.write("a.txt", "bob\n");
    scratch.write("b.txt", "x\n");
    scratch.run(&[&eval[..], &["--list", "L=b.txt"]].concat()).prints("true\nfalse\nfalse\ntrue\n");
    scratch.run(&[&eval[..], &["--param", "L=x"]].concat()).refused_with("both --param and --list");
}

#[test]
fn times_of_day_are_ordered_as_times() {
    let cells =
        "t,end\n8:00,10:00\n09:00:00,9:00\n10:30,9:15\n4:59:59.5 PM,5:00 pm\n12:10 AM,0:05\n";
    eval("in.csv", cells, "t BETWEEN '9:00' AND '17:00'", &[])
        .prints("false\ntrue\ntrue\ntrue\nfalse\n");
    eval("in.csv", cells, "t < end", &[]).prints("true\nfalse\nfalse\ntrue\nfalse\n");
    eval("in.csv", "t,k\nnoon,1\n", "t > '09:00'", &[]).ends_with(1);
}
