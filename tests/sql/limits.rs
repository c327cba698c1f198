//! Conditions that are very wide, very deep, or built to blow up.

use rowshunt::{Builder, Limits, Router, Schema, Type, Value};

fn builder() -> Builder {
    Router::builder(&Schema::parse("n int, note any").unwrap())
}

/// Runs on the least stack that a host is promised to need.
fn answer_with(builder: Builder, expression: &str) -> String {
    let row = [Value::Int(7), Value::Text("a")];
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        thread.spawn_scoped(scope, || super::answer(&builder, expression, &row)).unwrap().join()
    })
    .unwrap()
}

fn answer(expression: &str) -> String {
    answer_with(builder(), expression)
}

fn nest(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

#[track_caller]
fn assert_past(limit: &str, answer: &str) {
    assert!(answer.contains(&format!("the limit {limit}")), "{answer:.200}");
}

#[test]
fn flat_lists_are_one_level() {
    let numbers = || (8..100_008).map(|number| number.to_string());
    let terms: Vec<_> = numbers().map(|number| format!("n = {number}")).collect();
    assert_eq!(answer(&format!("{} OR n = 7", terms.join(" OR "))), "true");
    assert_eq!(answer(&format!("n IN ({})", numbers().collect::<Vec<_>>().join(","))), "false");
}

#[test]
fn nesting_works_up_to_the_limit() {
    assert_eq!(answer(&nest("(", "n", ")", 256)), "7");
    assert_eq!(answer(&nest("abs(", "n", ")", 256)), "7");
    assert_eq!(answer(&nest("", "n", " + 1", 256)), "263");
    assert_eq!(answer(&nest("NOT ", "n > 1", "", 255)), "false");
    assert_eq!(answer(&nest("n < 0 OR (", "n > 1", ")", 255)), "true");
    assert_eq!(answer(&nest("array(", "n", ")", 256)), nest("[", "7", "]", 256));
    assert_eq!(answer(&nest("exists(array(n), x -> ", "x = 7", ")", 127)), "true");
    assert_past("nesting", &answer(&nest("abs(", "n", ")", 257)));
}

#[test]
fn deeper_nesting_is_refused() {
    for (open, close) in [
        ("(", ")"),
        ("abs(", ")"),
        ("NOT ", ""),
        ("- ", ""),
        ("", " + 1"),
        ("", "::int"),
        ("", ".a"),
        ("CASE WHEN true THEN ", " END"),
    ] {
        assert_past("nesting", &answer(&nest(open, "n", close, 200_000)));
    }
    let deep_type = nest("array<", "int", ">", 200_000);
    assert_past("nesting", &answer(&format!("NULL::{deep_type}")));
    assert_past("nesting", deep_type.parse::<Type>().unwrap_err().message());
}

#[test]
fn a_host_can_move_the_limits() {
    let mut limits = Limits::default();
    (limits.nesting, limits.condition_bytes) = (5_000, 30_000);
    let builder = || builder().limits(limits).parameter("LONG", "x".repeat(20_000));
    assert_eq!(answer_with(builder(), &nest("", "n", " + 1", 5_000)), "5007");
    assert_past("condition_bytes", &answer_with(builder(), &nest("", "n", " ", 30_000)));
    assert_past("condition_bytes", &answer_with(builder(), "'${LONG}${LONG}'"));
}

#[test]
fn large_collections_fail_their_row() {
    for expression in [
        "sequence(1, 2000000000)",
        "sequence(DATE '0001-01-01', DATE '9999-01-01', INTERVAL 25 HOURS)",
        "sequence(DATE '2020-03-10', DATE '2020-03-06', make_interval(0, 1, 0, -29))",
        "array_repeat(n, 2000000000)",
        "array_insert(array(1), 2000000000, n)",
        "array_repeat(array_repeat(array_repeat(array_repeat(1, 500), 500), 500), 500)",
        "array_join(array_repeat('a', 100000), repeat('-', 100000))",
        "aggregate(sequence(1, 60), 'a', (text, x) -> text || text)",
        "aggregate(sequence(1, 60), array(1), (list, x) -> list || list)",
    ] {
        assert_past("value_bytes", &answer(expression));
    }
}

#[test]
fn shared_parts_count_each_time() {
    let mut limits = Limits::default();
    limits.value_bytes = 1 << 20;
    let answer = |expression| answer_with(builder().limits(limits), expression);
    let doubling = "aggregate(sequence(1, 60), note, (tree, x) -> array(tree, tree))";
    assert_past("value_bytes", &answer(doubling));
    assert_past("nesting", &answer("aggregate(sequence(1, 999), note, (tree, x) -> array(tree))"));
}

#[test]
fn a_type_cannot_outgrow_its_text() {
    let doubling = nest("exists(array(struct(n, n)), n -> ", "true", ")", 60);
    assert_past("type_parts", &answer(&doubling));
    let deepening = format!("exists({}, n -> ", nest("array(", "n", ")", 100));
    assert_past("nesting", &answer(&nest(&deepening, "true", ")", 3)));
}

#[test]
fn lambda_calls_are_counted() {
    let mut limits = Limits::default();
    limits.lambda_calls = 10_000;
    let runaway = nest("exists(sequence(1, 50), x -> ", "x > n * 10", ")", 8);
    assert_past("lambda_calls", &answer_with(builder().limits(limits), &runaway));
}

#[test]
fn set_operations_handle_long_arrays() {
    let sizes = "array(size(array_union(a, b)), size(array_except(a, b)), size(array_distinct(a)))";
    let expression = format!(
        "transform(array(sequence(1, 50000)), a -> transform(array(sequence(n, 50010)), b -> {sizes}))"
    );
    assert_eq!(answer(&expression), "[[[50010, 6, 50000]]]");
}
