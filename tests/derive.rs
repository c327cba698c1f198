//! `#[derive(Row)]`.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rowshunt::{Filter, Router, Row, Schema};
use rust_decimal::Decimal;

#[track_caller]
fn assert_all_hold(schema: &Schema, row: &impl Row, conditions: &[&str]) {
    for condition in conditions {
        assert_eq!(Filter::new(schema, condition).unwrap().matches(row), Ok(true), "{condition}");
    }
}

#[derive(Row)]
enum Tier {
    #[row(rename = "gold")]
    Gold,
    Plain,
}

#[derive(Row)]
struct Id(u64);

#[derive(Row)]
struct Customer {
    id: Id,
    tier: Tier,
}

#[derive(Row)]
struct Order<'a> {
    #[row(skip)]
    _raw: std::io::Empty,
    #[row(rename = "State")]
    region: &'a str,
    r#type: Cow<'a, str>,
    total: Option<Decimal>,
    #[row(decimal(12, 2))]
    tax: Decimal,
    items: u8,
    weight: f32,
    tags: Vec<String>,
    digest: Vec<u8>,
    customers: Vec<Option<Customer>>,
    stock: HashMap<String, BTreeMap<i32, bool>>,
    extra: serde_json::Value,
}

fn order() -> Order<'static> {
    let customer = |id, tier| Some(Customer { id: Id(id), tier });
    Order {
        _raw: std::io::empty(),
        region: "CA",
        r#type: "web".into(),
        total: Some(Decimal::new(1_000_001, 3)),
        tax: Decimal::new(15, 1),
        items: 200,
        weight: 0.1,
        tags: vec!["gift".into()],
        digest: vec![0xAB],
        customers: vec![customer(u64::MAX, Tier::Gold), None, customer(1, Tier::Plain)],
        stock: [("a".into(), [(7, true)].into())].into(),
        extra: serde_json::json!({"source": {"page": 3}}),
    }
}

#[test]
fn the_schema_follows_the_struct() {
    let ddl =
        "State string, type string, total any, tax decimal(12,2), items smallint, weight float,
        tags array<string>, digest binary, customers array<struct<id: decimal(20,0), tier: string>>,
        stock map<string, map<int, boolean>>, extra any";
    assert_eq!(Order::schema(), Schema::parse(ddl).unwrap());
}

#[test]
fn each_field_has_its_value() {
    let conditions = [
        "state = 'CA' AND type = 'web'",
        "total > 1000 AND total < 1000.002",
        "cast(tax AS string) = '1.50'",
        "items = 200 AND weight = 0.1F",
        "array_contains(tags, 'gift') AND hex(digest) = 'AB'",
        "customers[0].id = 18446744073709551615 AND customers[1] IS NULL",
        "customers.tier = array('gold', NULL, 'Plain')",
        "stock['a'][7] AND extra.source.page = 3",
    ];
    assert_all_hold(&Order::schema(), &order(), &conditions);
    assert_all_hold(&Order::schema(), &Order { total: None, ..order() }, &["total IS NULL"]);
}

#[test]
fn a_struct_may_be_generic() {
    #[derive(Row)]
    struct Envelope<T, Unread> {
        body: T,
        #[row(skip)]
        _unread: Unread,
    }
    let envelope = Envelope { body: [1, 2], _unread: () };
    assert_all_hold(&Envelope::<[i32; 2], ()>::schema(), &envelope, &["body[1] = 2"]);
}

#[test]
fn a_router_for_another_schema_fails_the_row() {
    #[derive(Row)]
    struct Swapped {
        tier: String,
        id: i64,
    }
    let mut filter = Filter::new(&Customer::schema(), "id = 1").unwrap();
    for _ in 0..2 {
        assert_eq!(filter.matches(&Customer { id: Id(1), tier: Tier::Gold }), Ok(true));
        let failure = filter.matches(&Swapped { tier: "1".into(), id: 2 }).unwrap_err();
        assert_eq!(failure.fault().code(), "SCHEMA_MISMATCH");
    }
}

#[test]
fn a_warm_vm_allocates_nothing() {
    let streams = [("a", "exists(customers, it -> it.tier = 'gold')"), ("b", "stock['a'][7]")];
    let mut vm = Router::builder(&Order::schema()).streams(streams).build().unwrap().vm();
    let order = order();
    let mut route = || assert_eq!(vm.route(&order).matched().count(), 2);
    route();
    route();
    assert_eq!(allocation_counter::measure(route).count_total, 0);
}

#[derive(Row)]
struct Times<Day, Instant, Local, Length> {
    day: Day,
    instant: Instant,
    local: Local,
    length: Length,
}

/// The instants are a nanosecond before 1970, which is cut down to the microsecond before.
const TIMES: [&str; 4] = [
    "instant = TIMESTAMP '1969-12-31 23:59:59.999999Z'",
    "length = INTERVAL 90 SECONDS",
    "day = DATE '1969-12-30'",
    "local = TIMESTAMP_NTZ '1969-12-31 23:59:59.999999' AND typeof(local) = 'timestamp_ntz'",
];

fn schema_of<A, B, C, D>(_: &Times<A, B, C, D>) -> Schema
where
    A: rowshunt::ToValue,
    B: rowshunt::ToValue,
    C: rowshunt::ToValue,
    D: rowshunt::ToValue,
{
    Times::<A, B, C, D>::schema()
}

#[test]
fn times_of_the_standard_library() {
    // Windows counts in steps of 100 nanoseconds.
    let instant: SystemTime = UNIX_EPOCH - Duration::from_nanos(100);
    let length = Duration::from_secs(90);
    let times = Times { day: rowshunt::Date(-2), instant, local: false, length };
    assert_all_hold(&schema_of(&times), &times, &TIMES[..3]);
}

#[cfg(feature = "jiff")]
#[test]
fn times_of_jiff() {
    let local = jiff::civil::datetime(1969, 12, 31, 23, 59, 59, 999_999_999);
    let instant = jiff::Timestamp::from_nanosecond(-1).unwrap().in_tz("Asia/Tokyo").unwrap();
    let (day, length) = (jiff::civil::date(1969, 12, 30), jiff::SignedDuration::from_secs(90));
    let times = Times { day, instant, local, length };
    assert_all_hold(&schema_of(&times), &times, &TIMES);
}

#[cfg(feature = "chrono")]
#[test]
fn times_of_chrono() {
    let instant = chrono::DateTime::from_timestamp_nanos(-1);
    let day = chrono::NaiveDate::from_ymd_opt(1969, 12, 30).unwrap();
    let times =
        Times { day, instant, local: instant.naive_utc(), length: chrono::TimeDelta::seconds(90) };
    assert_all_hold(&schema_of(&times), &times, &TIMES);
}
