//! List parameters. Short and long lists take different paths, so each case runs with both.

use rowshunt::{Builder, Router, Schema, Value};
use serde_json::{Value as Json, json};

use super::answer;

/// The answer with `${L}` as `items`, which must stay the same among thousands of other items.
fn listed(
    builder: &Builder,
    items: &[&str],
    filler: fn(usize) -> String,
    expression: &str,
    row: &Json,
) -> String {
    let short = answer(&builder.clone().list("L", items), expression, row);
    let long = items.iter().map(|item| item.to_string()).chain((0..5000).map(filler));
    assert_eq!(answer(&builder.clone().list("L", long), expression, row), short, "{expression}");
    short
}

fn number(at: usize) -> String {
    (1_000_000 + at).to_string()
}

#[test]
fn an_item_equals_what_the_same_parameter_would() {
    let items = ["ann", "x' OR 1=1", "${L}", "7", "1.10", "01220", "2024-01-05", "true"];
    let values = json!([
        "ann",
        "Ann",
        "x' OR 1=1",
        "${L}",
        "7",
        "7.0",
        7,
        7.0,
        8,
        "1.10",
        "1.1",
        1.1,
        "01220",
        1220,
        "2024-01-05T00:00:00Z",
        "2024-01-06",
        true,
        "",
        null
    ]);
    let mut parameters = Builder::default();
    for (at, item) in items.iter().enumerate() {
        parameters = parameters.parameter(format!("P{at}"), *item);
    }
    let each: Vec<_> = (0..items.len()).map(|at| format!("v = ${{P{at}}}")).collect();
    for value in values.as_array().unwrap() {
        let row = json!({ "v": value });
        let expected = answer(&parameters, &each.join(" OR "), &row);
        for form in ["v IN (${L})", "NOT v NOT IN (${L})", "array_contains(${L}, v)"] {
            assert_eq!(
                listed(&Builder::default(), &items, number, form, &row),
                expected,
                "{value}"
            );
        }
    }
}

#[test]
fn items_take_the_type_of_a_typed_field() {
    let schema = Schema::parse("n int, p decimal(5,2), f float, s string").unwrap();
    let (builder, row) =
        (Router::builder(&schema), json!({"n": 7, "p": 1.5, "f": f64::from(0.1_f32), "s": "007"}));
    let all = "array(n IN (${L}), p IN (${L}), f IN (${L}), s IN (${L}), n + 1 IN (${L}, 8))";
    assert_eq!(
        listed(&builder, &["007", "1.500", "0.1"], number, all, &row),
        "[true, true, true, true, true]"
    );
    assert_eq!(
        listed(&builder, &["7.5", "1.501", "7e9"], number, all, &row),
        "[false, false, false, false, true]"
    );
    assert_eq!(
        listed(&builder, &["1", "seven"], number, "n IN (${L})", &row),
        "refused: item 2 of the list `L`, 'seven', is not a number"
    );
    let days = builder.list("L", ["2024-01-05"]);
    assert_eq!(answer(&days, "date_add(DATE '2023-12-29', n) IN (${L})", &row), "true");
}

#[test]
fn a_list_of_patterns_matches_where_one_of_them_does() {
    let patterns = ["whole", "pre%", "%suf", "%mid%", "a_c%z", r"100\%", "_", "%Ünï%"];
    let written = patterns.map(|pattern| format!("r'{pattern}'")).join(", ");
    let fillers: [fn(usize) -> String; 2] = [|at| format!("%#{at}#%"), |at| format!("#{at}%")];
    let texts = [
        "whole", "wholes", "prefix", "PREFIX", "a suf", "suffix", "amidst", "abc z", "ac z",
        "100%", "1000", "x", "", "ünï",
    ];
    for row in texts.iter().map(|text| json!({ "s": text })).chain([json!({})]) {
        for (form, filler) in
            ["LIKE ANY", "ILIKE ANY", "NOT LIKE ALL"].into_iter().zip(fillers.into_iter().cycle())
        {
            let expected = answer(&Builder::default(), &format!("s {form} ({written})"), &row);
            let actual =
                listed(&Builder::default(), &patterns, filler, &format!("s {form} (${{L}})"), &row);
            assert_eq!(actual, expected, "{form} on {row}");
        }
    }
    let both = Builder::default().list("L", ["a%", "%z"]);
    assert_eq!(
        answer(&both, "array(s LIKE ALL (${L}), s NOT LIKE ANY (${L}))", &json!({"s": "ab"})),
        "[false, true]"
    );
}

#[test]
fn a_list_is_an_array_elsewhere_and_never_one_value() {
    let builder = Builder::default().list("L", ["9", "10"]);
    let row = json!({"n": 9.5});
    assert_eq!(answer(&builder, "filter(${L}, x -> x > n)", &row), "[10]");
    assert_eq!(answer(&builder, "size(array(${L}))", &row), "2");
    for scalar in ["n = ${L}", "n LIKE ${L}", "n IN ('${L}')", "upper(${L})"] {
        assert!(answer(&builder, scalar, &row).contains("`L` is a list"), "{scalar}");
    }
}

#[test]
fn an_empty_list_matches_nothing_and_draws_no_warning() {
    let builder = Builder::default().list("L", [""; 0]);
    for condition in
        ["s IN (${L})", "s LIKE ANY (${L})", "ip_in(s, ${L})", "array_contains(${L}, s)"]
    {
        let mut filter = builder.build_filter(condition).unwrap();
        assert!(filter.router().warnings().is_empty(), "{condition}");
        assert_eq!(filter.matches(&[Value::Text("10.0.0.1")]), Ok(false));
        assert_eq!(answer(&builder, &format!("NOT {condition}"), &[Value::Null]), "true");
    }
}
