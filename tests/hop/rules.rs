//! Rules files, as people and Windows save them.

use rowshunt::{Builder, Rules};
use serde_json::json;

use crate::xml::leaf;
use crate::{refusal, streams};

const FILE: &str = "\
-- orders: by size
california: State like 'CA'

/* old: total > 5
older: total > 4 */
big order: total > ${LIMIT}      -- before tax: net
-- AND false
    AND accountId IS NOT NULL /* it's
needed: */
`a: b` : note = '/*' OR note = r'\\'
größe: (
    note = '--'
)
";

fn names(rules: &Rules) -> Vec<&str> {
    rules.streams().map(|(name, _)| name).collect()
}

fn check(rules: &Rules) {
    assert_eq!(names(rules), ["california", "big order", "a: b", "größe"]);
    let router = Builder::default().rules(rules).parameter("LIMIT", "10").build().unwrap();
    let row = json!({"State": "CA", "total": 11, "accountId": 1, "note": "--"});
    assert_eq!(streams(&router, &row), ["california", "big order", "größe"]);
    assert_eq!(streams(&router, &json!({"total": 11, "note": "/*"})), ["a: b"]);
}

fn read(bytes: &[u8]) -> Result<Rules, rowshunt::CompileError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Rules::read(&file, None)
}

#[test]
fn comments_strings_and_continuations_start_no_rule() {
    check(&Rules::parse(FILE, "f", None).unwrap());
    check(
        &Rules::parse(&FILE.replace('\n', "\n  ").replace("-- orders", "  --"), "f", None).unwrap(),
    );
}

#[test]
fn every_line_end_and_unicode_encoding_gives_the_same_rules() {
    for line_end in ["\n", "\r\n", "\r", " \t\n\n"] {
        let text = format!("\u{feff}{}", FILE.replace('\n', line_end));
        let units = || text.encode_utf16();
        check(&read(text.as_bytes()).unwrap());
        check(&read(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap());
        check(&read(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).unwrap());
    }
}

#[test]
fn another_encoding_is_refused_unless_xml_declares_it() {
    assert!(read(b"a: true\nb: x = '\xe9'").unwrap_err().message().contains("line 2 is not UTF-8"));
    assert!(read(b"a\0:\0 \0x\0").unwrap_err().message().contains("not UTF-8"));
    let xml =
        format!("<?xml version='1.0' encoding='ISO-8859-1'?>{}", leaf("x", "=", "String", "é"));
    let rules = read(&xml.chars().map(|c| c as u8).collect::<Vec<_>>()).unwrap();
    assert_eq!(
        streams(&Builder::default().rules(&rules).build().unwrap(), &json!({"x": "é"})),
        ["true"]
    );
}

#[test]
fn a_rule_may_be_hop_xml() {
    let xml = leaf("x", "=", "String", "it's /*").replace("</condition>", "\n</condition>");
    let rules = Rules::parse(&format!("hop:\n  {xml}\n-- and\nsql: x = 'a'"), "f", None).unwrap();
    let router = Builder::default().rules(&rules).build().unwrap();
    assert_eq!(streams(&router, &json!({"x": "it's /*"})), ["hop"]);
}

#[test]
fn an_error_shows_the_files_own_line() {
    let error =
        |text| refusal(&Builder::default().rules(&Rules::parse(text, "my.rules", None).unwrap()));
    let message = error("a: true\r\n\r\nbig: uper(x) = 'A'");
    assert!(message.contains("my.rules:3:6") && message.contains("big: uper(x)"), "{message}");
    assert!(error("a: true\nb: x > 1\n  AND uper(x) = 'A'").contains("my.rules:3:7"));
}

#[test]
fn what_is_no_rule_is_refused() {
    for (text, expected) in [
        ("a: x > 1\nAND x < 5", "f:2:1"),
        ("# streams\na: true", "a comment starts with `--`"),
        ("a:\nb: true", "`a` has no condition"),
        ("a: true /* open\nb: true", "has no end"),
        ("-- nothing\n", "holds no rule"),
        ("{\"a\": \"x > 1\"}", "not a StreamSets export"),
    ] {
        let message = Rules::parse(text, "f", None).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(Rules::read("no such.rules", None).unwrap_err().message().contains("no such.rules"));
}

#[test]
fn the_manuals_examples_compile_without_warnings() {
    let block = |page: &'static str, fence| page.split(fence).nth(1).unwrap().split("```").next();
    let rules = block(include_str!("../../docs/rules.md"), "```\n").unwrap();
    let router = Builder::default()
        .rules(&Rules::parse(rules, "rules.md", None).unwrap())
        .stream("sql", block(include_str!("../../docs/sql.md"), "```sql\n").unwrap())
        .parameter("LIMIT", "100")
        .build()
        .unwrap();
    assert_eq!(router.streams(), ["california", "big order", "returns: late", "sql"]);
    assert!(router.warnings().is_empty());
}
