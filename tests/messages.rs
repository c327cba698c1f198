//! `route_json`, against `serde_json` and on untidy messages.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rowshunt::{Limits, Outcome, Router, Schema, Vm};
use serde_json::{Value as Json, json};

fn vm_for(schema: &Schema, conditions: &[&str]) -> Vm {
    let streams = conditions.iter().enumerate();
    let add =
        |builder: rowshunt::Builder, (at, it): (_, &&str)| builder.stream(format!("s{at}"), *it);
    streams.fold(Router::builder(schema), add).build().unwrap().vm()
}

fn vm(conditions: &[&str]) -> Vm {
    vm_for(&Schema::untyped(), conditions)
}

/// The streams that matched, and those that failed with their codes.
fn summary(outcome: Outcome<'_>) -> (Vec<usize>, Vec<(usize, &'static str)>) {
    let failures = outcome.failures().iter().map(|it| (it.stream(), it.fault().code()));
    (outcome.matched().collect(), failures.collect())
}

#[track_caller]
fn matched(vm: &mut Vm, message: impl AsRef<[u8]>) -> Vec<usize> {
    let (matched, failures) = summary(vm.route_json(message));
    assert_eq!(failures, []);
    matched
}

#[track_caller]
fn code(vm: &mut Vm, message: impl AsRef<[u8]>) -> &'static str {
    let (matched, failures) = summary(vm.route_json(message));
    assert!(matched.is_empty());
    failures[0].1
}

const LONG_KEY: &str = "a_key_that_is_longer_than_one_vector";

fn object(value: impl Strategy<Value = Json>) -> impl Strategy<Value = Json> {
    let keys = ["a", "b", "c", "A", "é\"", LONG_KEY, "a_key_that_is_longer_than_one_vectoR!"];
    let key = prop::sample::select(keys.map(String::from).to_vec());
    prop::collection::vec((key, value), 0..5).prop_map(Json::from_iter)
}

fn message() -> impl Strategy<Value = Json> {
    let texts = ["x", "1", "", "a\n\"}é", "text that is longer than one vector, with [brackets]"];
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        (-1..3).prop_map(Json::from),
        prop::sample::select(texts.to_vec()).prop_map(Json::from),
    ];
    object(leaf.prop_recursive(4, 32, 4, |inner| {
        let array = prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from);
        prop_oneof![1 => array, 4 => object(inner)]
    }))
}

#[test]
fn messages_route_as_their_parsed_values_do() {
    let long = format!("c.{LONG_KEY} IS NULL");
    let conditions = [
        "a.b = 1",
        "a.A.c > 0",
        "a.a IS NOT NULL",
        "b IS NULL",
        "b.`é\"` LIKE 'a%'",
        "c.a[0] = 'x'",
        "size(c.b) = 2",
        "c.b.a = 1",
        &long,
    ];
    let vms = std::cell::RefCell::new((vm(&conditions), vm(&conditions)));
    let config = Config { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Config::default() };
    let damage = (any::<prop::sample::Index>(), prop::sample::select(&b" \n,:{}[]\"\\0"[..]));
    proptest!(config, |(json in message(), is_pretty: bool, (at, byte) in damage)| {
        let (raw, parsed) = &mut *vms.borrow_mut();
        let mut text = if is_pretty { format!("{json:#}") } else { json.to_string() }.into_bytes();
        prop_assert_eq!(summary(raw.route_json(&text)), summary(parsed.route(&json)));

        let at = at.index(text.len());
        if text[at].is_ascii() {
            text[at] = byte;
            match serde_json::from_slice::<Json>(&text) {
                Ok(json) if json.is_object() => {
                    prop_assert_eq!(summary(raw.route_json(&text)), summary(parsed.route(&json)));
                }
                _ => prop_assert_eq!(raw.route_json(&text).failures().len(), conditions.len()),
            }
        }
    });
}

#[test]
fn the_optimizer_finds_the_members_that_the_plain_bytecode_does() {
    let few = ["a.b = 1", "a.b.c > 0", "a['b']['a'] = 'x'", "b.A LIKE 'a%'", "c.a", "b.b IS NULL"];
    let popular = (-1..20).map(|number| format!("c.b = {number}"));
    let streams: Vec<_> = few.map(String::from).into_iter().chain(popular).collect();
    let vm = |optimize| {
        let streams = streams.iter().enumerate().map(|(at, sql)| (format!("s{at}"), sql.as_str()));
        Router::builder(&Schema::untyped())
            .streams(streams)
            .optimize(optimize)
            .build()
            .unwrap()
            .vm()
    };
    let vms = std::cell::RefCell::new((vm(true), vm(false)));
    let config = Config { cases: 2000, rng_seed: RngSeed::Fixed(2), ..Config::default() };
    let dotted = prop::sample::select(vec!["a.b", "a.b.c", "c.b", "unread"]);
    proptest!(config, |(mut json in message(), key in dotted)| {
        let (optimized, plain) = &mut *vms.borrow_mut();
        json[key] = 1.into();
        prop_assert_eq!(summary(optimized.route(&json)), summary(plain.route(&json)));
    });
}

#[test]
fn an_invalid_message_fails_alone() {
    let mut vm = vm(&["a = 1"]);
    for bad in ["", " ", "[1]", "1", "{", r#"{"a":1"#, r#"{"a":1}{}"#, r#"{"a":1,"b":[1,]}"#] {
        assert_eq!(code(&mut vm, bad), "MALFORMED_JSON_RECORD", "{bad}");
        assert_eq!(matched(&mut vm, "\u{FEFF} {\"a\"\r\n:\t1 }\n"), [0]);
    }
    assert_eq!(code(&mut vm, b"{\"a\":\"\xFF\"}"), "INVALID_UTF8_STRING");
    assert_eq!(matched(&mut vm, b"{\"a\":1,\"unread\":\"\xFF\"}"), [0]);
}

#[test]
fn of_two_equal_keys_the_last_counts() {
    let mut vm = vm(&["a.x = 1", "a.y.z = 2"]);
    assert_eq!(matched(&mut vm, r#"{"a":{"x":1},"a":{"y":{"z":2}}}"#), [1]);
    assert_eq!(matched(&mut vm, r#"{"a":{"y":{"z":2},"x":0,"y":{},"x":1}}"#), [0]);
    assert_eq!(matched(&mut vm, r#"{"a":{"x":1,"X":0}}"#), [0]);
    assert_eq!(code(&mut vm, r#"{"a":{"x":1},"A":{}}"#), "AMBIGUOUS_REFERENCE");
}

#[test]
fn nan_is_null_unless_the_field_is_a_float() {
    let schema = Schema::parse("d double").unwrap().open();
    let mut vm =
        vm_for(&schema, &["x > 100", "x IS NULL", "n.x[0] IS NULL", "isnan(d)", "x < -1e300"]);
    assert_eq!(matched(&mut vm, r#"{"x":NaN,"n":{"x":[NaN]},"d":NaN}"#), [1, 2, 3]);
    assert_eq!(matched(&mut vm, r#"{"x":Infinity,"n":{"x":[-Infinity]}}"#), [0]);
    assert_eq!(matched(&mut vm, r#"{"x":-Infinity,"n":{"x":[Infinity]}}"#), [4]);
}

#[test]
fn limits_hold_for_members_that_are_read_or_not() {
    let mut limits = Limits::default();
    (limits.nesting, limits.record_bytes) = (8, 100);
    let builder = Router::builder(&Schema::untyped()).limits(limits);
    let mut vm = builder.stream("s", "a.a.a IS NOT NULL").build().unwrap().vm();
    for key in ["a", "b"] {
        let nested = |levels| (0..=levels).fold(json!(1), |inner, _| json!({ key: inner }));
        assert!(vm.route_json(nested(8).to_string()).failures().is_empty());
        assert_eq!(code(&mut vm, nested(9).to_string()), "LIMIT_EXCEEDED");
    }
    assert_eq!(code(&mut vm, json!({"b": "x".repeat(100)}).to_string()), "LIMIT_EXCEEDED");
}

#[test]
fn keys_that_are_data_do_not_hide_a_field() {
    let mut vm = vm(&["z.z = 1"]);
    let many: String = (0..5000).map(|key| format!("\"{key}\":0,")).collect();
    let long = "k".repeat(300);
    for _ in 0..2 {
        assert_eq!(matched(&mut vm, format!(r#"{{{many}"z":{{"{long}":0,"z":1}}}}"#)), [0]);
        assert_eq!(matched(&mut vm, r#"{"z":{"z":1}}"#), [0]);
    }
}

#[test]
fn a_warm_call_allocates_nothing() {
    let mut vm = vm(&["user.name LIKE 'é%'", "exists(items, it -> it.n > 1.5)", "absent IS NULL"]);
    let messages = [
        r#"{"user": {"name": "\u00e9a", "id": 1e3}, "items": [{"n": 2, "\n": "\t"}]}"#,
        r#"{"items":[{"n":1},{"n":1.75}],"Ünread":[ "\"" ],"USER":{"Name":"é"}}"#,
    ];
    let mut route = || messages.map(|message| vm.route_json(message).matched().count());
    route();
    let allocations = allocation_counter::measure(|| assert_eq!(route(), [3, 3]));
    assert_eq!(allocations.count_total, 0);
}
