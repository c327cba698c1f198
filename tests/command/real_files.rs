//! Files as people, Windows and spreadsheets save them.

use std::io::Write;

use crate::scratch::{Ran, Scratch};

const CLEAN: &str = "name,total\nÅsa,6\nBo,5\n";
const COUNTS: &str = "big\t1\ndefault\t1\nfailed\t0\n";

fn count(name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> Ran {
    let arguments = ["route", name, "--stream", "big=total > 5 AND name = 'Åsa'", "--count"];
    Scratch::with(name, content).run(&[&arguments, options].concat())
}

pub fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

/// As `zstd --long=30` packs a pipe.
fn long_zstd(text: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(text).and_then(|()| encoder.flush()).unwrap();
    let mut packed = encoder.finish().unwrap();
    // The frame's window descriptor follows its magic number and flags.
    assert_eq!(packed[4] & 0x20, 0);
    packed[5] = (30 - 10) << 3;
    packed
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn other_forms_give_the_clean_result() {
    let json = "{\"name\":\"Åsa\",\"total\":6}\r\n \r\n{\"NAME\":\"Bo\",\"total\":\"5\"}";
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("a.csv", CLEAN.replace('\n', "\r").into()),
        ("a.csv", CLEAN.replace('\n', "\n\n  \n").into()),
        ("a.csv", CLEAN.replace(',', "|").into()),
        ("a.txt", CLEAN.replace(',', "\t").into()),
        ("a.csv", CLEAN.replace("name,total", " Name , \" TOTAL\" ").into()),
        ("a.csv", format!("sep=;\nSales, by name\n{}", CLEAN.replace(',', ";")).into()),
        ("a.csv", utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes)),
        ("a.csv.gz", [gzip(&CLEAN.as_bytes()[..12]), gzip(&CLEAN.as_bytes()[12..])].concat()),
        ("a.csv.gz", [gzip(CLEAN.as_bytes()), vec![0; 100_000]].concat()),
        ("a.csv.zst", long_zstd(CLEAN.as_bytes())),
        ("a.csv", CLEAN.replace(',', ", ").into()),
        ("a.csv", "total, name\n6,\"Åsa\"\n5, Bo\n".into()),
        ("a.csv", "total, name\n5,Bo\n6, Åsa\n".into()),
        ("a.csv", "total,name\n5, Bo\n6, Åsa\n".into()),
        ("a.csv", "name , x, total\nÅsa  , 1, 6\nBoris, 1, 5\n".into()),
        ("a.csv", "name ,total\nÅsa  ,6\nBoris,5\n".into()),
        ("a.zst", zstd::encode_all(json.as_bytes(), 1).unwrap()),
        ("a.log", format!("\u{feff}{json}").into()),
        ("a.jsonl", utf16(&format!("\u{feff}{json}"), u16::to_le_bytes)),
    ];
    for (name, content) in forms {
        count(name, content, &[]).prints(COUNTS).ends_with(0);
    }
}

#[test]
fn settings_describe_the_rest() {
    count("a.csv", CLEAN.replace(',', ":"), &["--delimiter", ":"]).prints(COUNTS);
    count("a.csv", "Åsa,6\nBo,5\n", &["--no-header", "--schema", "name string, total int"])
        .prints(COUNTS);
    count("a.csv", "name,total\nÅsa,6\n\"B\\\"\",5\n", &["--escape", "\\"]).prints(COUNTS);
    count("a.json", CLEAN, &["--format", "csv"]).prints(COUNTS);
    count("a.csv", utf16(CLEAN, u16::to_le_bytes), &["--encoding", "utf-16le"]).prints(COUNTS);
    let scratch = Scratch::with("a.csv", "1,x\n2,y\n");
    scratch.run(&["filter", "_c1 = 'y'", "a.csv", "--no-header"]).prints("2,y\n");
}

#[test]
fn what_cannot_be_read_names_its_remedy() {
    count("a.xlsx", b"PK\x03\x04\x14\x00", &[]).refused_with("save the sheet as CSV");
    count("a.csv", utf16(CLEAN, u16::to_le_bytes), &[]).refused_with("--encoding utf-16le");
    count("a.csv", CLEAN.replace(',', ":"), &[]).refused_with("--delimiter");
    count("a.csv", "Åsa,6\n", &[]).refused_with("--no-header");
    count("a.csv", "name,total\nÅsa,6\n\"Bo,5\n", &[])
        .refused_with("line 3: a quote is still open");
    count("a.csv", CLEAN, &["--schema", "totl int"]).refused_with("did you mean `total`");
    count("a.csv", b"name,total\n\xC5sa,6\n", &[]).ends_with(1).says("--encoding");
}

#[test]
fn outputs_keep_the_encoding() {
    type Encode = fn(&str) -> Vec<u8>;
    let forms: [(Encode, &[&str]); 2] = [
        (|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes), &[]),
        (|text| text.chars().map(|c| c as u8).collect(), &["--encoding", "latin1"]),
    ];
    for (encode, options) in forms {
        let scratch = Scratch::with("a.csv", encode(CLEAN));
        let arguments = ["route", "a.csv", "--stream", "s=name = 'Åsa'", "--out", "out"];
        scratch.run(&[&arguments, options].concat()).ends_with(0);
        assert_eq!(scratch.bytes("out/s.csv"), encode("name,total\nÅsa,6\n"));
    }
}

#[test]
fn rows_keep_bytes_that_encoding_them_again_would_change() {
    // `|` and `\` are also second bytes of characters in the last three.
    for (encoding, odd, text) in [
        ("euc-jp", &b"\x8F\xAB\xB1"[..], "é"),
        ("shift_jis", b"\x87\x90\x83\x7C\x95\x5C", "≒ポ表"),
        ("gbk", b"\xA2\xE3\x81\x7C", "€亅"),
        ("big5", b"\x88\x66\xA5\x5C", "Ê功"),
    ] {
        let head = [b"a|", odd, b"\r\n"].concat();
        let (row, broken) = ([odd, b"|\xFF\r\n"].concat(), b"\xFF|1\r\n");
        let scratch = Scratch::with("a.csv", [&head[..], broken, &row].concat());
        let stream = format!("s=a = '{text}'");
        let route = ["route", "a.csv", "--encoding", encoding, "--stream", &stream];
        scratch.run(&[&route[..], &["--out", "out"]].concat()).ends_with(1).says("line 2");
        assert_eq!(scratch.bytes("out/s.csv"), [&head[..], &row].concat(), "{encoding}");
        assert_eq!(scratch.bytes("out/failed.csv"), [&head[..], broken].concat());
        scratch
            .run(&[&route[..], &["--tag", "😀"]].concat())
            .prints("")
            .refused_with("cannot hold");
    }
}

#[test]
fn bad_bytes_fail_a_row_only_in_a_field_that_is_read() {
    let csv = (&b"a,b\n1,\xFF\n\xFF,2\n"[..], &b"a,b\n1,\xFF\n"[..]);
    let json =
        (&b"{\"a\":1,\"b\":\"\xFF\"}\n{\"a\":\"\xFF\"}\n"[..], &b"{\"a\":1,\"b\":\"\xFF\"}\n"[..]);
    for (extension, (content, kept)) in [("csv", csv), ("jsonl", json)] {
        let name = format!("in.{extension}");
        let scratch = Scratch::with(&name, content);
        scratch
            .run(&["route", &name, "--stream", "s=a IS NOT NULL", "--out", "out"])
            .ends_with(1)
            .says("UTF-8");
        assert_eq!(scratch.bytes(&format!("out/s.{extension}")), kept);
    }
}

#[test]
fn blank_lines_are_rows_only_in_a_single_column() {
    let scratch = Scratch::with("a.csv", "a\n1\n\n2\n");
    scratch.run(&["eval", "a", "a.csv"]).prints("1\nNULL\n2\n");
}

#[test]
fn several_inputs_share_one_header() {
    let scratch = Scratch::with("1.csv", "a,b\r\n1,2");
    scratch.write("2.csv", "");
    scratch.write("3.csv", "\u{feff}Title\r\nA,B\r\n3,4\r\nx,5");
    scratch.write("4.csv", "b,a\n1,2\n");
    let ran = scratch.run(&["filter", "a > 0", "2.csv", "1.csv", "2.csv", "3.csv"]);
    ran.prints("a,b\r\n1,2\r\n3,4\r\n").ends_with(1).says("3.csv line 4");
    scratch
        .run(&["filter", "a > 0", "1.csv", "4.csv"])
        .prints("")
        .refused_with("different headers");
    scratch.run(&["filter", "a > 0", "1.csv", "5.csv"]).prints("").refused_with("5.csv");
}

#[test]
fn odd_json_fails_its_own_row() {
    let deep = format!("{{\"b\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let scratch =
        Scratch::with("a.jsonl", format!("{{\"a\":1}}\n[1]\n{{\"a\":1,\"A\":2}}\n{deep}\n"));
    let ran = scratch.run(&["filter", "a = 1", "a.jsonl"]).prints("{\"a\":1}\n").ends_with(1);
    ran.says("line 2: the row is not a JSON object").says("`a` and `A`").says("nesting");
}

#[test]
fn rows_that_are_hardly_data_are_routed_with_a_warning() {
    let run = |name, text: &str, matches: usize| {
        let ran = Scratch::with(name, text).run(&[
            "route",
            name,
            "--count",
            "--stream",
            "a=city = 'Zürich' OR n > 5",
        ]);
        assert!(ran.out.starts_with(&format!("a\t{matches}\n")), "{ran:?}");
        ran.ends_with(0)
    };
    run("in.csv", "city,n\r\nBern,4\r\n,\r\nBiel,3\r\n,", 0)
        .says("2 rows have only empty cells, the first at in.csv line 3");
    run("in.csv", "city,n\nBern,4\nBiel,3\n\"Total:\",7\n\n", 1)
        .says("in.csv line 4 looks like a row of totals");
    Scratch::with("in.csv", "a,b\n1,2\n\u{feff}a,b\n")
        .run(&["eval", "b", "in.csv"])
        .says("repeats the header");
    run("in.csv", "city,n\nBern,4\nZu\u{308}rich,3\n", 0).says("in.csv line 3 has an accent");
    run("in.jsonl", r#"{"city": "Zu\u0308rich", "n": 1}"#, 0).says("in.jsonl line 1 has an accent");
    assert_eq!(run("in.csv", "city,n\nTotal,4\n\n,1\nZürich,3\n", 1).err, "");
}
