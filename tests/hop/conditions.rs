//! Untyped fields, zones, messages, and the code that a condition compiles to.

use rowshunt::{Builder, Date, Router, Schema, Value};
use serde_json::{Value as Json, json};

use crate::xml::{fields, group, leaf, masked, not, test};
use crate::{refusal, streams};

/// A letter for each value of the untyped field `x`: true, false, or failed.
fn answers(condition: &str, values: Json) -> String {
    let router = Builder::default().stream("T", condition).build().unwrap();
    let letter = |value| match streams(&router, &json!({"x": value, "y": "5.0"}))[0].as_str() {
        "default" => 'F',
        "failed" => 'E',
        _ => 'T',
    };
    values.as_array().unwrap().iter().map(letter).collect()
}

#[test]
fn the_constants_type_says_how_an_untyped_field_is_read() {
    let numbers = json!([" 101", "99", 100.5, "1e3", "many"]);
    assert_eq!(answers(&leaf("x", ">", "Integer", "100"), numbers.clone()), "TFTTE");
    assert_eq!(answers(&leaf("x", ">", "String", "100"), numbers), "TFTTE");
    assert_eq!(
        answers(&leaf("x", "=", "Number", "0.1"), json!(["0.10", 0.1, "0.1000000000000000055"])),
        "TTF"
    );
    assert_eq!(answers(&leaf("x", "=", "String", "01220"), json!(["01220", "1220"])), "TF");
    assert_eq!(
        answers(&leaf("x", "=", "Boolean", "Y"), json!(["true", "n", true, "maybe"])),
        "TFTE"
    );
    assert_eq!(answers(&leaf("x", "IN LIST", "String", "2;3"), json!(["2", 3, "02"])), "TTF");
    assert_eq!(answers(&fields("x", "=", "y"), json!([5, "5.00", "6", null])), "TFFF");
}

#[test]
fn a_mask_reads_only_the_constant() {
    let after = masked(&leaf("x", ">", "Date", "20/08/2025"), "dd/MM/yyyy");
    assert_eq!(answers(&after, json!(["2025-08-20", "2025-08-20 00:00:01", "21/08/2025"])), "FTE");
}

#[test]
fn null_and_empty_text_follow_hops_rules_in_untyped_fields() {
    for (function, expected) in
        [("<>", "TT"), ("=", "FF"), ("<", "FF"), (">=", "FF"), ("IS NULL", "TT")]
    {
        assert_eq!(
            answers(&leaf("x", function, "Integer", "1"), json!([null, ""])),
            expected,
            "{function}"
        );
    }
    assert_eq!(answers(&not(&leaf("x", "<", "String", "n")), json!([null, "", "a"])), "TTF");
    assert_eq!(answers(&fields("y", ">", "x"), json!([null, ""])), "TT");
}

#[test]
fn a_null_keeps_a_row_from_the_test_that_would_fail() {
    let guarded =
        group([("-", leaf("x", "=", "String", "a")), ("AND", leaf("y", "=", "Boolean", "Y"))]);
    let nested = group([("-", guarded), ("OR", test("x", "IS NULL", ""))]);
    assert_eq!(answers(&nested, json!([null, "b", "a"])), "TFE");
}

#[test]
fn dates_are_in_the_sessions_zone() {
    let builder =
        Router::builder(&Schema::parse("day date, at timestamp").unwrap()).zone("Asia/Tokyo");
    let midnight = |field| leaf(field, "=", "Date", "2025/08/20 00:00:00.000");
    let router =
        builder.stream("day", midnight("day")).stream("at", midnight("at")).build().unwrap();
    let at = Date::from_ymd(2025, 8, 19).unwrap().and_hms(15, 0, 0).unwrap();
    let row = [Value::Date(Date::from_ymd(2025, 8, 20).unwrap()), at.into()];
    assert_eq!(streams(&router, &row), ["day", "at"]);
}

#[test]
fn a_parameter_stays_text() {
    let value = "</text><isnull>Y</isnull>&";
    let router =
        Builder::default().parameter("P", value).stream("s", leaf("x", "=", "String", "${P}"));
    assert_eq!(streams(&router.build().unwrap(), &json!({"x": value})), ["s"]);
}

#[test]
fn a_bare_timestamp_in_the_default_form_under_another_mask_names_both() {
    let condition =
        masked(&leaf("x", ">", "Timestamp", "2025/01/01 00:00:00.000000000"), "dd.MM.yyyy");
    let message = refusal(&Builder::default().stream("s", condition));
    assert!(
        message.contains("`dd.MM.yyyy`") && message.contains("`yyyy/MM/dd HH:mm:ss.SSSSSSSSS`"),
        "{message}"
    );
}

#[test]
fn a_refusal_marks_the_element() {
    let builder = Router::builder(&Schema::parse("state string, floor int").unwrap());
    let first = || ("-", test("state", "IS NULL", ""));
    for (condition, marked) in [
        (leaf("stat", "=", "String", "FL"), "<leftvalue>stat</leftvalue>"),
        (leaf("state", "!=", "String", "FL"), "<function>!=</function>"),
        (leaf("floor", ">", "Long", "1"), "<type>Long</type>"),
        (leaf("floor", "IN LIST", "String", "1; 2"), "<text>1; 2</text>"),
        (leaf("state", "REGEXP", "String", "(${X}"), "<text>(${X}</text>"),
        (group([first(), ("NAND", first().1)]), "<operator>NAND</operator>"),
        (group([("AND NOT", first().1)]), "<operator>AND NOT</operator>"),
    ] {
        let condition = format!("\n  <?xml version=\"1.0\"?>\n{condition}");
        let error = builder.build_filter(&condition).unwrap_err();
        assert_eq!(&condition[error.span().unwrap()], marked);
    }
}

#[test]
fn a_condition_compiles_to_the_code_of_the_same_sql() {
    let schema =
        Schema::parse("state string, id int, total decimal(10,2), x any, day date").unwrap();
    let code = |condition: &str| {
        Router::builder(&schema).stream("s", condition).build().unwrap().bytecode().to_string()
    };
    let florida = || ("-", leaf("state", "=", "String", "FL"));
    for (xml, sql) in [
        (
            group([florida(), ("AND", leaf("id", ">", "Integer", "100"))]),
            "state = 'FL' AND id > 100",
        ),
        (
            group([florida(), ("OR", leaf("state", "IN LIST", "String", "CA;NY"))]),
            "state IN ('FL', 'CA', 'NY')",
        ),
        (leaf("id", "IN LIST", "String", "2;3;7"), "id IN (2, 3, 7)"),
        (not(&leaf("id", "=", "Integer", "1")), "id IS NULL OR id <> 1"),
        (leaf("total", "<=", "Number", "9.5"), "total <= 9.5"),
        (leaf("state", "CONTAINS", "String", "L"), "state LIKE '%L%'"),
        (leaf("x", "STARTS WITH", "String", "a"), "x LIKE 'a%'"),
        (leaf("day", ">=", "Date", "2025/01/01 00:00:00.000"), "day >= DATE '2025-01-01'"),
    ] {
        assert_eq!(code(&xml), code(sql), "{sql}");
    }
}

#[test]
fn streams_of_both_dialects_share_a_reading() {
    let builder =
        Builder::default().stream("hop", leaf("x", ">", "Integer", "5")).stream("sql", "x < 2 * y");
    let code = builder.build().unwrap().bytecode().to_string();
    let alone = Builder::default().stream("sql", "x > 5").stream("sql too", "x < 2 * y");
    let count = |code: &str| code.matches("read_number").count();
    assert_eq!(count(&code), count(&alone.build().unwrap().bytecode().to_string()));
    assert!(count(&code) > 0);
}
