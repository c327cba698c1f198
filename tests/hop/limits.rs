//! Conditions that are very long, very deep, or made to blow up.

use rowshunt::{Builder, Dialect, Router, Rules, Schema, Value};

use crate::xml::{group, leaf, test};
use crate::{refusal, streams};

fn builder() -> Builder {
    Router::builder(&Schema::parse("i bigint").unwrap())
}

fn nested(levels: usize) -> String {
    let (open, close) =
        ("<condition><negated>Y</negated><conditions>", "</conditions></condition>");
    format!("{}{}{}", open.repeat(levels), test("i", "IS NULL", ""), close.repeat(levels))
}

#[test]
fn nesting_is_bounded() {
    let router = builder().stream("s", nested(256)).build().unwrap();
    assert_eq!(streams(&router, &[Value::Null]), ["s"]);
    for levels in [257, 20_000] {
        let rules = Rules::parse(&nested(levels), "deep.xml", None).unwrap();
        assert!(refusal(&builder().rules(&rules)).contains("nesting"));
    }
}

#[test]
fn entities_are_not_expanded() {
    let xml = format!(
        "<!DOCTYPE c [<!ENTITY a \"aa\"><!ENTITY b \"&a;&a;\">]>{}",
        test("i", "TRUE", "&b;")
    );
    assert!(refusal(&builder().stream("s", &xml)).contains("entity expansion"));
    assert!(Rules::parse(&xml, "f.hpl", None).unwrap_err().message().contains("DOCTYPE"));
}

#[test]
fn attributes_are_ignored_but_bounded() {
    let with = |count, name: &str| {
        let attributes: String = (0..count).map(|at| format!(" {name}{at}='>\"'")).collect();
        builder().stream("s", test("i", "IS NULL", &format!("<note{attributes}/>").repeat(2)))
    };
    assert_eq!(streams(&with(256, "a").build().unwrap(), &[Value::Null]), ["s"]);
    assert!(refusal(&with(40_000, "a")).contains("256 attributes"));
    assert!(refusal(&with(200, "xmlns:a")).contains("256 namespaces"));
}

#[test]
fn parameters_cannot_blow_up() {
    let condition = leaf("i", "=", "Integer", "${P0}");
    let circular = builder().parameter("P0", "${P0}").stream("s", &condition);
    assert!(refusal(&circular).contains("defined by itself"));

    let mut limits = rowshunt::Limits::default();
    limits.condition_bytes = 1 << 16;
    let doubling = (0..30).fold(builder().limits(limits).parameter("P30", ""), |builder, at| {
        builder.parameter(format!("P{at}"), format!("${{P{}}}", at + 1).repeat(2))
    });
    assert!(refusal(&doubling.stream("s", &condition)).contains("condition_bytes"));
}

fn equals(number: usize) -> String {
    leaf("i", "", "Integer", &number.to_string())
}

#[test]
fn a_flat_group_is_one_level() {
    let router = builder()
        .stream("s", group((0..100_000).map(|at| ("OR", equals(2 * at)))))
        .build()
        .unwrap();
    assert_eq!(streams(&router, &[Value::Int(199_998)]), ["s"]);
    assert_eq!(streams(&router, &[Value::Int(7)]), ["default"]);
}

#[test]
fn a_flat_group_may_mix_its_operators() {
    let operators = ["OR", "AND NOT", "XOR"];
    let condition = group((0..9_000).map(|at| (operators[at % 3], equals(at))));
    let router = builder().stream("s", &condition).build().unwrap();
    for (number, expected) in [(0, "s"), (1, "default"), (2, "s"), (8_997, "s"), (9_000, "default")]
    {
        assert_eq!(streams(&router, &[Value::Int(number)]), [expected], "{number}");
    }
    assert!(builder().convert(&condition, Dialect::Sql).unwrap().text().contains("i = 8999"));
}
