//! What a row's outcome is.

use rowshunt::{Builder, Decimal, Filter, Router, Schema, Timestamp, Value};
use serde_json::json;

fn builder() -> Builder {
    Router::builder(&Schema::parse("n int, d int, s string").unwrap())
}

/// The names of the streams that match, then those that fail with a `!`.
fn route(builder: Builder, row: [Value<'_>; 3]) -> String {
    let router = builder.build().unwrap();
    let mut vm = router.vm();
    let outcome = vm.route(&row);
    let matched = outcome.matched().map(|stream| router.streams()[stream].clone());
    let failed =
        outcome.failures().iter().map(|failure| format!("{}!", router.streams()[failure.stream()]));
    let names: Vec<_> = matched.chain(failed).collect();
    assert_eq!(outcome.is_default(), names.is_empty());
    names.join(" ")
}

#[test]
fn a_failure_spares_the_other_streams_unless_the_first_match_is_wanted() {
    let streams = builder().streams([("a", "n > 5"), ("b", "n / d > 1"), ("c", "n > 0")]);
    assert_eq!(route(streams.clone(), [1.into(), 0.into(), Value::Null]), "c b!");
    assert_eq!(route(streams.clone().first_match(true), [1.into(), 0.into(), Value::Null]), "b!");
    assert_eq!(route(streams.clone().first_match(true), [9.into(), 0.into(), Value::Null]), "a");
    assert_eq!(route(streams.legacy(true), [1.into(), 0.into(), Value::Null]), "c");
}

#[test]
fn a_null_conjunct_ends_a_condition_only_at_the_top() {
    let streams = builder().streams([
        ("top", "s = 'x' AND n / d > 1"),
        ("nested", "(s = 'x' AND n / d > 1) OR n = 9"),
    ]);
    assert_eq!(route(streams.clone(), [1.into(), 0.into(), Value::Null]), "nested!");
    assert_eq!(route(streams, [1.into(), 0.into(), "y".into()]), "");
}

#[test]
fn a_failure_names_the_stream_the_part_and_the_value() {
    let mut vm = builder().stream("big", "n = 1 AND cast(s AS int) > 1").build().unwrap().vm();
    let message = vm.route(&[1.into(), 0.into(), "seven".into()]).failures()[0].to_string();
    assert!(message.starts_with("big: `cast(s AS int)` fails on 'seven': "), "{message}");
    assert!(vm.route(&[1.into(), 0.into(), "7".into()]).failures().is_empty());
    let mut quotient = builder().build_filter("n div d > 1").unwrap();
    assert_eq!(quotient.matches(&[10.into(), 0.into()]).unwrap_err().values(), "10, 0");
}

#[test]
fn the_mask_has_a_bit_for_any_number_of_streams() {
    let streams = (0..5000).map(|at| (format!("s{at}"), format!("n = {}", at % 2499)));
    let mut vm = builder().streams(streams).build().unwrap().vm();
    assert_eq!(vm.route(&[1.into()]).matched().collect::<Vec<_>>(), [1, 2500, 4999]);
    let mask = vm.route(&[64.into()]).mask();
    assert_eq!(
        (mask.words()[0], mask.words()[1], mask.contains(2563), mask.contains(2500)),
        (0, 1, true, false)
    );
}

#[test]
fn stream_names_are_unique_and_not_reserved() {
    for name in ["A", "Default", "failed", ""] {
        let error = builder().stream("a", "true").stream(name, "true").build().unwrap_err();
        assert!(error.message().contains(&format!("`{name}`")), "{error}");
    }
}

#[test]
fn a_value_of_another_type_is_converted_or_fails() {
    let schema = Schema::parse("total decimal(10,2), day date").unwrap();
    let mut filter = Filter::new(&schema, "total = 1.5 AND year(day) = 2020").unwrap();
    assert_eq!(filter.matches(&json!({"TOTAL": 1.5, "day": "2020-03-01"})), Ok(true));
    assert_eq!(filter.matches(&[Decimal::new(15, 1).into(), "2020-03-01".into()]), Ok(true));
    assert_eq!(filter.matches(&json!({"total": "much"})).unwrap_err().values(), "'much'");
}

#[test]
fn a_value_that_cannot_be_converted_fails_every_stream_that_names_its_field() {
    let streams = [("guarded", "d = 1 AND n > 0"), ("other", "d = 0"), ("folded", "n > 0 OR true")];
    for optimize in [false, true] {
        let builder = builder().streams(streams).optimize(optimize);
        assert_eq!(
            route(builder, ["many".into(), 0.into(), Value::Null]),
            "other guarded! folded!"
        );
    }
}

#[test]
fn a_number_that_its_field_cannot_hold_is_rounded_or_fails() {
    let (huge, long) = (Value::Int(1 << 32 | 1), Value::from(Decimal::new(12345, 2)));
    let cases = [
        ("x int", "x > 0", huge, None),
        ("x tinyint", "x + 1 > 0", 128.into(), None),
        ("x tinyint", "x > 0", 127.into(), Some(true)),
        ("x array<int>", "exists(x, n -> n > 0)", Value::Array(&[1.into(), huge]), None),
        ("x struct<n: int>", "x.n > 0", Value::Struct(&[huge]), None),
        ("x decimal(4,2)", "x < 1000", long, None),
        ("x decimal(5,2)", "x < 1000", long, Some(true)),
        ("x float", "x = 0.1F", 0.1.into(), Some(true)),
    ];
    for (schema, condition, value, expected) in cases {
        for optimize in [false, true] {
            let builder = Router::builder(&Schema::parse(schema).unwrap()).optimize(optimize);
            let matches = builder.build_filter(condition).unwrap().matches(&[value]);
            assert_eq!(matches.ok(), expected, "{condition} on {schema}");
        }
    }
}

#[test]
fn a_fraction_fails_a_field_of_an_integer_type() {
    let typed = Schema::parse("n int").unwrap();
    let declared = Router::builder(&typed).for_input(&Schema::untyped());
    for builder in [Router::builder(&typed), declared] {
        let mut filter = builder.build_filter("n = 1").unwrap();
        assert_eq!(filter.matches(&json!({"n": 1.0})), Ok(true));
        assert_eq!(filter.matches(&json!({"n": 1.9})).unwrap_err().values(), "1.9");
    }
}

#[test]
fn a_row_that_fails_as_a_whole_leaves_the_next_rows_alone() {
    let mut vm = Builder::default().stream("one", "a = 1").build().unwrap().vm();
    assert_eq!(vm.route(&json!({"a": 1, "A": 2})).failures().len(), 1);
    assert_eq!(vm.route(&json!({"a": 1})).matched().collect::<Vec<_>>(), [0]);
    assert!(vm.route(&json!({"a": 2})).is_default());
}

#[test]
fn a_name_is_the_same_in_every_letter_case() {
    let schema = Schema::parse("`κοστος` int").unwrap();
    let mut typed = Filter::new(&schema, "`ΚΟΣΤΟΣ` = 1").unwrap();
    let mut untyped = Filter::new(&Schema::untyped(), "`κοστος` = 1 AND `ΚΟΣΤΟΣ` > 0").unwrap();
    assert_eq!(untyped.router().fields().len(), 1);
    for row in [json!({"ΚΟΣΤΟΣ": 1}), json!({"κοστος": 1})] {
        assert_eq!((typed.matches(&row), untyped.matches(&row)), (Ok(true), Ok(true)));
    }
}

#[test]
fn the_clock_and_the_zone_can_be_set() {
    let builder = builder().stream("a", "hour(now()) = 9").zone("Asia/Tokyo").now(Timestamp(0));
    let mut vm = builder.build().unwrap().vm();
    assert!(!vm.route(&[]).is_default());
    vm.set_now(Some(Timestamp(3_600_000_000)));
    assert!(vm.route(&[]).is_default());
    assert!(builder.zone("Nowhere/City").build().unwrap_err().message().contains("Nowhere/City"));
}

#[test]
fn streams_that_cannot_be_meant_get_a_warning() {
    let streams = [
        ("never", "n > 5 AND n < 3"),
        ("wide", "n > 1"),
        ("narrow", "s = 'x' AND n > 10"),
        ("fine", "n = 0"),
        ("always", "1 = 1"),
        ("late", "d = 1"),
    ];
    let router = builder().first_match(true).streams(streams).build().unwrap();
    let warnings: Vec<_> = router.warnings().iter().map(|warning| warning.message()).collect();
    assert_eq!(
        warnings,
        [
            "the condition of `never` is never true",
            "no row can reach `narrow`: `wide` takes them all first",
            "the condition of `always` is always true",
            "no row can reach `late`: `always` takes them all first",
        ]
    );
}

#[test]
fn the_listing_shows_the_index_the_prologue_and_the_code() {
    let schema = Schema::parse("n int, s string, d date, e date, m decimal(10,2)").unwrap();
    let router = Router::builder(&schema)
        .stream("range", "year(d) BETWEEN 2000 AND 2009 AND d < e AND m <> 5")
        .stream("text", "upper(s) LIKE '%ERROR%' AND (s = 'a' OR s LIKE 'b')")
        .stream("shared", "abs(n) / 2 > 1 OR abs(n) / 2 < m")
        .build()
        .unwrap();
    assert_eq!(router.fields().map(|field| field.index()).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
    insta::assert_snapshot!(router.bytecode());
}

#[test]
fn threads_share_a_router() {
    let router = builder().stream("odd", "n % 2 = 1 AND s RLIKE 'a+b'").build().unwrap();
    let count = || {
        let mut vm = router.vm();
        (0..1000)
            .filter(|&n| !vm.route(&[n.into(), Value::Null, "aab".into()]).is_default())
            .count()
    };
    std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(count));
        assert_eq!(threads.map(|thread| thread.join().unwrap()), [500; 4]);
    });
}
