//! What the corpus cannot show of the text functions: their limits, and untyped arguments.

use rowshunt::{Limits, Router, Schema, Value};

/// Small enough for a debug build to reach at once.
fn tight_limits() -> Limits {
    let mut limits = Limits::default();
    limits.value_bytes = 1 << 20;
    limits.regex_steps = 10_000;
    limits.work = 20_000_000;
    limits
}

/// The value of `expression` where the field `s` is `value`, or why there is none.
fn evaluate(expression: &str, ty: &str, value: Value<'_>) -> Result<Option<String>, String> {
    let builder =
        Router::builder(&Schema::parse(&format!("s {ty}")).unwrap()).limits(tight_limits());
    let mut expression = builder.build_expression(expression).map_err(|error| error.to_string())?;
    let row = [value];
    let text = expression.text(&row[..]).map_err(|failure| failure.to_string())?;
    Ok(text.map(str::to_owned))
}

#[track_caller]
fn assert_gives(expression: &str, text: &str, expected: &str) {
    assert_eq!(
        evaluate(expression, "string", text.into()),
        Ok(Some(expected.into())),
        "{expression}"
    );
}

#[track_caller]
fn assert_exceeds(limit: &str, expression: &str, text: &str) {
    let error = evaluate(expression, "string", text.into()).unwrap_err();
    assert!(error.contains(&format!("the limit {limit} ")), "{error:.300}");
}

#[test]
fn anchors_keep_a_regex_linear() {
    let run = "a".repeat(10_000);
    for (tail, expected) in [("b", "true"), ("b\r\n", "true"), ("bc", "false"), ("b\n\n", "false")]
    {
        assert_gives("s RLIKE '^(a+)+b$'", &format!("{run}{tail}"), expected);
    }
    assert_gives("s RLIKE '(?m)^(a+)+$\u{2028}b'", &format!("{run}c\u{2028}b"), "false");
    assert_gives(r"regexp_count(s, r'(a+)+\bc')", &format!("{run}\u{301}c"), "0");
}

#[test]
fn a_backtracking_regex_runs_out_of_steps() {
    assert_exceeds("regex_steps", r"s RLIKE r'^(a+)+\1$'", &format!("{}b", "a".repeat(60)));
    assert_exceeds("regex_steps", "s RLIKE '(?=.*x)(?=.*y)a'", &"ax".repeat(1_000));
    assert_exceeds("regex_steps", "regexp_count(s, 'a(?=.*$)')", &"a".repeat(2_000));
    assert_gives(r"s RLIKE r'(?<!\d)b'", &format!("{}b", "a".repeat(50_000)), "true");
}

#[test]
fn a_regex_that_is_too_large_is_refused() {
    let nested = |depth| format!("{}a{}", "(?:b|(".repeat(depth), ")+)".repeat(depth));
    assert_gives("regexp_count('b', s)", &nested(128), "1");
    assert_gives("'a' RLIKE s", &format!("{}a{}", "(?=".repeat(256), ")".repeat(256)), "true");
    assert_exceeds("nesting", "'a' RLIKE s", &nested(129));
    assert_exceeds("nesting", "'a' RLIKE s", &"[".repeat(100_000));
    assert_exceeds("regex_bytes", "'a' RLIKE s", &r"\pL".repeat(5_000));
    assert_exceeds("regex_bytes", "s RLIKE '((a{1000}){1000}){1000}'", "a");
}

#[test]
fn results_that_blow_up_fail_their_row() {
    for expression in [
        "repeat(s, 2000000000)",
        "space(2000000000)",
        "lpad(s, 2000000000)",
        "rpad(binary(s), 2000000000)",
        "replace(s, 'a', s)",
        "regexp_replace(s, '', s)",
        "concat_ws(s, split(s, ''))",
        "format_string('%2000000000s', s)",
        "format_string('%.2000000000f', 1D)",
    ] {
        let error = evaluate(expression, "string", (&"a".repeat(2_000)).into()).unwrap_err();
        assert!(error.contains("the limit "), "{expression}: {error}");
    }
}

#[test]
fn quadratic_comparisons_are_bounded() {
    let text = "ab".repeat(10_000);
    assert_exceeds("work", "levenshtein(s, upper(s))", &text);
    assert_exceeds("work", "jaro_winkler_similarity(s, upper(s))", &text);
    assert_exceeds("work", "instr(s, left(s, 10000), 1, 5000)", &text);
    assert_gives("levenshtein(s, reverse(s), 3)", &text, "2");
}

#[test]
fn deep_json_fails_its_row() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_gives("length(get_json_object(s, '$[0]'))", &nested(256), "510");
    for expression in
        ["get_json_object(s, '$.a')", "json_array_length(s)", "from_json(s, 'array<string>')"]
    {
        assert_exceeds("nesting", expression, &nested(100_000));
    }
}

#[test]
fn an_untyped_argument_is_read_as_its_use_asks() {
    let tags = [Value::Text("a"), Value::Null, Value::Int(2)];
    for (expression, value, expected) in [
        ("lpad(s, 5, '0')", Value::Text("012"), "00012"),
        ("left('Spark', s)", Value::Text(" 2"), "Sp"),
        ("hex(s)", Value::Text("17"), "3137"),
        ("hex(s + 0)", Value::Text("17"), "11"),
        ("hash(s) = hash('17')", Value::Text("17"), "true"),
        ("format_string('%03d %<.1f %<s', s)", Value::Text("+7"), "007 7.0 +7"),
        ("format_number(s, 1)", Value::Text("1234.56"), "1,234.6"),
        ("to_char(s, '000.0')", Value::Text("7.5"), "007.5"),
        ("to_char(s, 'd MMM')", Value::Text("2024-02-29"), "29 Feb"),
        ("get_json_object(s, '$[1]')", Value::Text("[1, 2]"), "2"),
        ("concat_ws('-', s, 'z')", Value::Array(&tags), "a-2-z"),
        ("to_json(s)", Value::Array(&tags), r#"["a",null,2]"#),
    ] {
        assert_eq!(evaluate(expression, "any", value), Ok(Some(expected.into())), "{expression}");
    }
}

#[test]
fn a_format_pays_for_each_reading_of_a_long_number() {
    let number = format!("0.{}", "1".repeat(100_000));
    let error = evaluate("format_string(repeat('%1$.1f', 500), s)", "any", (&number).into());
    assert!(error.unwrap_err().contains("the limit work"));
}
