//! Fields, schemas and parameters.

use rowshunt::{Builder, Field, Router, Schema, Type, Value};
use serde_json::json;

use super::answer;

#[test]
fn a_schema_reads_back_what_types_print() {
    for ddl in [
        "map<string,array<struct<a:decimal(10,2),b:any>>>",
        "interval day to minute",
        "interval month",
        "timestamp_ntz",
        "struct<>",
    ] {
        assert_eq!(ddl.parse::<Type>().unwrap().to_string(), ddl);
    }
    let schema = Schema::parse("`a``b`: LONG NOT NULL COMMENT 'id', end varchar(3)").unwrap();
    assert_eq!(schema.fields(), [Field::new("a`b", Type::BigInt), Field::new("end", Type::String)]);
}

#[test]
fn an_open_schema_gains_each_name_once() {
    let schema = Schema::parse("id int").unwrap().open();
    let condition =
        "Kind = 'a' AND KIND <> 'b' AND exists(tags, tag -> tag = id) AND d < current_date";
    let router = Router::builder(&schema).stream("only", condition).build().unwrap();
    let names: Vec<_> = router.fields().map(|field| field.name().to_owned()).collect();
    assert_eq!(names, ["id", "Kind", "tags", "d"]);
}

#[test]
fn a_declared_field_has_its_types_rules() {
    let schema =
        Schema::new([Field::declared("zip", Type::String), Field::declared("n", Type::Int)]);
    let row = [Value::Text("9"), Value::Text("7")];
    assert_eq!(answer(&Router::builder(&schema), "zip > '10'", &row), "true");
    assert_eq!(answer(&Router::builder(&schema), "typeof(n + 1)", &row), "int");
}

#[test]
fn a_parameter_is_never_syntax() {
    let builder = Router::builder(&Schema::parse("s string, n int").unwrap())
        .parameter("QUOTE", r"x' OR '1'='1 \n ${N}")
        .parameter("N", "10")
        .parameter("SUM", "1 + 1")
        .parameter("DAY", "2020-02-28");
    let row = [Value::Text("x"), Value::Int(9)];
    for (expression, expected) in [
        ("'${QUOTE}'", r"x' OR '1'='1 \n ${N}"),
        ("s = '${QUOTE}' OR s = ${QUOTE}", "false"),
        ("n < ${N}", "true"),
        ("${SUM}", "1 + 1"),
        (r"'\${N} ${N} $N ${ N}' r'\${N}'", r"${N} 10 $N ${ N}\10"),
        ("DATE '${DAY}' + INTERVAL ${N} DAYS", "2020-03-09"),
        ("n -- ${UNDEFINED}", "9"),
        ("'${UNDEFINED}'", "refused: the parameter `UNDEFINED` is not defined"),
    ] {
        assert_eq!(answer(&builder, expression, &row), expected, "{expression}");
    }
}

#[test]
fn a_dotted_name_is_a_member_or_else_a_key() {
    let builder = Builder::default();
    for (row, expected) in [
        (json!({"log": {"file": {"name": "a"}}, "log.file.name": "b"}), "a"),
        (json!({"log": {"file": {}}, "LOG.file.name": "b"}), "b"),
        (json!({"log": "text", "log.file": {"name": "c"}}), "c"),
        (json!({"log": {"file.name": "d"}}), "d"),
        (json!({"log": {"level": 1}}), "NULL"),
        (json!({"log": 1}), "failed: the value is not an object [INVALID_EXTRACT_BASE_FIELD_TYPE]"),
    ] {
        assert_eq!(answer(&builder, "log.file.name", &row), expected, "{row}");
    }
    assert_eq!(answer(&builder, "exists(l, e -> e.a.b = 1)", &json!({"l": [{"a.b": 1}]})), "true");

    let declared = Builder::default().set("schema", "`a.b` int").unwrap();
    let declared = declared.for_input(&Schema::untyped());
    assert_eq!(answer(&declared, "typeof(a.b) || a.b", &json!({"a": {"b": "07"}})), "int7");
}

#[test]
fn a_typed_member_comes_before_a_dotted_field() {
    let schema = Schema::parse("s struct<a:int,`b.c`:int>, `s.a` int, `s.d` int").unwrap();
    let row = [Value::Struct(&[1.into(), 2.into()]), 3.into(), 4.into()];
    assert_eq!(answer(&Router::builder(&schema), "array(s.a, s.b.c, s.d)", &row), "[1, 2, 4]");
}

#[test]
fn several_values_in_one_parameter_are_refused_as_items() {
    let builder = Builder::default().parameter("L", "a,b");
    for condition in ["s IN (${L})", "s LIKE ANY ('x', ${L})", "array_contains(array(${L}), s)"] {
        assert!(
            answer(&builder, condition, &json!({})).contains("looks like a list"),
            "{condition}"
        );
    }
    assert_eq!(answer(&builder, "s IN ('${L}')", &json!({"s": "a,b"})), "true");
}
