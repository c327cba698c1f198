//! Fields, schemas and parameters.

use rowshunt::{Field, Router, Schema, Type, Value};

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
