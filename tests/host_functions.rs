//! Closures and dynamic functions that a host adds.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rowshunt::{Builder, Date, HostFunction, Router, Schema, Timestamp, Type, Value};
use rust_decimal::Decimal;

/// An expression's value as text, or the message of its failure.
fn text(builder: &Builder, expression: &str) -> String {
    match builder.build_expression(expression).unwrap().text(&[]) {
        Ok(text) => text.unwrap_or("NULL").to_owned(),
        Err(failure) => failure.fault().message().to_owned(),
    }
}

fn refusal(builder: &Builder, expression: &str) -> String {
    builder.build_expression(expression).unwrap_err().to_string()
}

#[test]
fn closures_take_and_return_each_type() {
    let builder = Builder::default()
        .function("answer", || 42_u8)
        .function("pick", |first: bool, a: &str, b: String| if first { a.to_owned() } else { b })
        .function("sum", |a: i8, b: u16, c: usize| i64::from(a) + i64::from(b) + c as i64)
        .function("mean_of", |a: f32, b: f64| (f64::from(a) + b) / 2.0)
        .function("backwards", |bytes: &[u8]| bytes.iter().rev().copied().collect::<Vec<_>>())
        .function("with_tax", |price: Decimal| price * Decimal::new(119, 2))
        .function("tomorrow", |date: Date| Date(date.0 + 1))
        .function("next_second", |time: Timestamp| Timestamp(time.0 + 1_000_000))
        .function("label", |truth: bool| if truth { "yes" } else { "no" });
    for (expression, expected) in [
        ("ANSWER() + 1", "43"),
        ("pick(true, 'a', 'b') || pick(false, 'c', 4)", "a4"),
        ("sum(-1, '2', 3)", "4"),
        ("mean_of(1, 2)", "1.5"),
        ("backwards(X'6162')", "ba"),
        ("with_tax(10.50)", "12.4950"),
        ("with_tax(100) = 119", "true"),
        ("tomorrow('2024-02-28')", "2024-02-29"),
        ("next_second(DATE '2024-01-01')", "2024-01-01 00:00:01"),
        ("label(1 > 2)", "no"),
    ] {
        assert_eq!(text(&builder, expression), expected, "{expression}");
    }
}

#[test]
fn only_an_option_is_given_null() {
    let builder = Builder::default()
        .function("both", |a: i64, b: Option<&str>| format!("{a} {b:?}"))
        .function("if_even", |n: i64| (n % 2 == 0).then_some(n));
    assert_eq!(text(&builder, "both(1, NULL)"), "1 None");
    assert_eq!(text(&builder, "both(NULL, 'b')"), "NULL");
    assert_eq!(text(&builder, "if_even(3)"), "NULL");
}

#[test]
fn untyped_fields_are_read_as_the_parameters_ask() {
    let builder = Builder::default().function("is_vip", |id: i64| id < 100);
    let mut filter = builder.build_filter("is_vip(id)").unwrap();
    assert_eq!(filter.matches(&serde_json::json!({"id": " 7 "})), Ok(true));
    assert_eq!(filter.matches(&serde_json::json!({"id": 700})), Ok(false));
    assert!(filter.matches(&serde_json::json!({"id": "seven"})).is_err());
}

#[test]
fn errors_and_misfits_fail_the_row_even_in_legacy_mode() {
    let builder = Builder::default()
        .legacy(true)
        .function("port", |text: &str| text.parse::<u16>())
        .function("twice", |n: u64| n * 2);
    assert_eq!(text(&builder, "port('x')"), "invalid digit found in string");
    assert_eq!(text(&builder, "twice(-1)"), "argument 1 does not fit u64");
    assert_eq!(text(&builder, "twice(9223372036854775807)"), "the result does not fit bigint");
}

#[test]
fn a_dynamic_result_is_held_to_its_type() {
    const ITEMS: &[Value] = &[Value::Int(1), Value::Null, Value::Int(300)];
    const MEMBERS: &[(Value, Value)] =
        &[(Value::Text("b"), Value::Text("x")), (Value::Text("a"), Value::Int(1))];
    for (ty, value, expected) in [
        ("tinyint", Value::Int(127), Some("127")),
        ("tinyint", Value::Int(128), None),
        ("int", Value::Text("1"), None),
        ("int", Value::Float(1.5), None),
        ("double", Value::Int(2), Some("2.0")),
        ("float", Value::Float(0.1), Some("0.1")),
        ("decimal(4,2)", Decimal::new(15, 1).into(), Some("1.50")),
        ("decimal(4,2)", Decimal::new(1505, 3).into(), None),
        ("decimal(4,2)", Value::Int(100), None),
        ("array<int>", Value::Array(ITEMS), Some("[1, null, 300]")),
        ("array<tinyint>", Value::Array(ITEMS), None),
        ("struct<a:double,b:string>", Value::Map(MEMBERS), Some("{1.0, x}")),
        ("struct<a:double,c:string>", Value::Map(MEMBERS), None),
        ("map<string,int>", Value::Map(&[(Value::Null, Value::Int(1))]), None),
    ] {
        let function = HostFunction::dynamic([], ty.parse().unwrap(), move |_, _| Ok(value));
        let expected = expected.map_or(format!("the result does not fit {ty}"), str::to_owned);
        assert_eq!(text(&Builder::default().function("f", function), "f()"), expected);
    }
}

#[test]
fn only_pure_calls_are_shared_or_folded() {
    for (pure, expected_calls) in [(false, [0, 4]), (true, [1, 2])] {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&calls);
        let count = HostFunction::dynamic([Type::Int], Type::Int, move |arguments, _| {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(arguments[0])
        });
        let router = Router::builder(&Schema::parse("n int").unwrap())
            .function("f", if pure { count.pure() } else { count })
            .streams([("a", "f(n) > f(0)"), ("b", "f(n) < f(0)")])
            .build()
            .unwrap();
        let when_compiled = calls.load(Ordering::Relaxed);
        assert_eq!(router.vm().route(&[1.into()]).matched().collect::<Vec<_>>(), [0]);
        assert_eq!([when_compiled, calls.load(Ordering::Relaxed)], expected_calls);
    }
}

#[test]
fn a_host_function_hides_a_built_in_one_from_calls_but_not_from_operators() {
    let function = HostFunction::new(|_: Option<i64>| "mine").pure();
    let builder = Builder::default().function("IsNull", function);
    assert_eq!(text(&builder, "isnull(1) || (1 IS NULL)"), "minefalse");
}

#[test]
fn bad_calls_are_refused() {
    let builder = Builder::default().function("is_vip", |id: i64| id < 100);
    assert!(refusal(&builder, "is_vip(1, 2)").contains("takes 1 argument, but is given 2"));
    assert!(refusal(&builder, "is_vip(true)").contains("must be of type bigint"));
    assert!(refusal(&builder, "is_vpi(1)").contains("did you mean `is_vip`?"));
}

#[cfg(feature = "arrow")]
#[test]
fn in_both_vms_a_guard_protects_and_a_panic_fails_one_row() {
    let batch = arrow_array::record_batch!(("n", Int64, [Some(5), Some(0), None, Some(-1)]));
    let batch = batch.unwrap();
    let router = Router::builder(&Schema::from_arrow(&batch.schema()))
        .function("tenth", |n: i64| 10 / n)
        .streams([("guarded", "n <> 0 AND tenth(n) > 1"), ("bare", "tenth(n) > 1")])
        .build()
        .unwrap();
    let mut vm = router.vm();
    let outcome = vm.route_batch(&batch).unwrap();
    assert_eq!(outcome.stream(1), vec![true, false, false, false].into());
    let [(1, failure)] = outcome.failures() else { panic!("{:?}", outcome.failures()) };
    assert_eq!((failure.stream(), failure.part(), failure.values()), (1, "tenth(n)", "0"));
    assert_eq!(failure.fault().message(), "the function panicked: attempt to divide by zero");
    assert_eq!(vm.route(&[0.into()]).failures(), std::slice::from_ref(failure));
    assert_eq!(vm.route(&[5.into()]).matched().count(), 2);
}
