//! A converted condition routes rows as its source does.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rowshunt::{Builder, Date, Decimal, Dialect, Router, Schema, Timestamp, Value};

use crate::streams;
use crate::xml::{fields, group, leaf, not, test};

/// Names and texts full of what is syntax to SQL, XML, a regex, a list or a variable.
const TEXT_FIELDS: [&str; 2] = ["it's <a> & `b`;%", "select"];
const TEXTS: [&str; 16] = [
    "a", "ab", "b", "it's", "\"<&>\"", "a;b", "50%", "a_b", "a.b", "a\\b", "a\nb", "%%a%%", "${a}",
    "$[41]", "a?", "😀",
];
const COMPARISONS: [&str; 6] = ["=", "<>", "<", "<=", ">", ">="];

fn builder() -> Builder {
    let schema = "`it's <a> & ``b``;%` string, `select` string, i int, j bigint, n double, \
                  price decimal(6,2), day date, at timestamp, flag boolean";
    Router::builder(&Schema::parse(schema).unwrap()).zone("Europe/Berlin")
}

fn config() -> Config {
    Config {
        cases: 256,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    }
}

fn rows() -> impl Strategy<Value = Vec<Vec<Value<'static>>>> {
    let of = |values: Vec<Value<'static>>| prop_oneof![1 => Just(Value::Null), 4 => select(values)];
    let texts = || of(TEXTS.iter().chain(&["", "axb", "～"]).map(|&text| text.into()).collect());
    let integers = || of((-1..4).map(Value::Int).collect());
    let row = vec![
        texts(),
        texts(),
        integers(),
        integers(),
        of([-1.0, -0.0, 0.0, 1.5, 2.0, f64::NAN].map(Value::Float).into()),
        of([0, 149, 150, 200].map(|cents| Decimal::new(cents, 2).unwrap().into()).into()),
        of((20_088..20_091).map(|day| Date(day).into()).collect()),
        of([-1, 0, 1, 1000].map(|micros| Timestamp(1_735_686_000_000_000 + micros).into()).into()),
        of(vec![true.into(), false.into()]),
    ];
    prop::collection::vec(row, 30)
}

fn sql_text() -> impl Strategy<Value = String> + Clone {
    select(&TEXTS[..]).prop_map(|text| {
        format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace("${", "\\${"))
    })
}

fn sql_test() -> impl Strategy<Value = String> {
    let text =
        || select(&TEXT_FIELDS[..]).prop_map(|name| format!("`{}`", name.replace('`', "``")));
    let (how, not) = (|| select(&COMPARISONS[..]), || select(&["", "NOT"][..]));
    let number_field = || select(&["i", "j", "n", "price"][..]);
    let number = || select(&["0", "2", "1.5", "1.495", "-1", "'2'", "NULL", "j", "price"][..]);
    let time = select(
        &["DATE '2025-01-01'", "TIMESTAMP '2025-01-01 00:00:00.001'", "'2025-01-02'", "at"][..],
    );
    let pattern = select(
        &["'a%'", "'%b'", "'%;%'", "'a_b'", r"'a\\_b'", r"'%\\%'", "'%'", "'a.b'", "'ab'", "'%?'"]
            [..],
    );
    prop_oneof![
        (text(), how(), prop_oneof![sql_text(), text()])
            .prop_map(|(a, how, b)| format!("{a} {how} {b}")),
        (text(), not(), sql_text(), sql_text())
            .prop_map(|(a, not, b, c)| format!("{a} {not} IN ({b}, {c})")),
        (text(), not(), pattern).prop_map(|(a, not, b)| format!("{a} {not} LIKE {b}")),
        (text(), select(&["'^a'", "'b$|;'", r"r'\Q.'", "'(?i)A.'"][..]))
            .prop_map(|(a, b)| format!("{a} RLIKE {b}")),
        (
            select(&["contains", "startswith", "endswith"][..]),
            text(),
            prop_oneof![sql_text(), text()]
        )
            .prop_map(|(name, a, b)| format!("{name}({a}, {b})")),
        (number_field(), how(), number()).prop_map(|(a, how, b)| format!("{b} {how} {a}")),
        (number_field(), not()).prop_map(|(a, not)| format!("{a} {not} IN (0, 2)")),
        (number_field(), not(), number(), number())
            .prop_map(|(a, not, b, c)| format!("{a} {not} BETWEEN {b} AND {c}")),
        (number_field(), number()).prop_map(|(a, b)| format!("{a} <=> {b}")),
        (select(&["day", "at"][..]), how(), time).prop_map(|(a, how, b)| format!("{a} {how} {b}")),
        (prop_oneof![text(), number_field().prop_map(String::from)], not())
            .prop_map(|(a, not)| format!("{a} IS {not} NULL")),
        select(&["flag", "flag = false", "i IN (1, NULL)", "true"][..]).prop_map(String::from),
    ]
}

fn sql() -> impl Strategy<Value = String> {
    sql_test().prop_recursive(3, 6, 2, |part| {
        prop_oneof![
            (part.clone(), select(&["AND", "OR"][..]), part.clone())
                .prop_map(|(a, joint, b)| format!("({a}) {joint} ({b})")),
            part.clone().prop_map(|a| format!("NOT ({a})")),
            (part, select(&["TRUE", "NOT TRUE", "FALSE"][..]))
                .prop_map(|(a, truth)| format!("({a}) IS {truth}")),
        ]
    })
}

fn hop_test() -> impl Strategy<Value = String> {
    let (text, how) = (|| select(&TEXT_FIELDS[..]), || select(&COMPARISONS[..]));
    let for_text = || {
        prop_oneof![
            how(),
            select(&["IN LIST", "CONTAINS", "STARTS WITH", "ENDS WITH", "IS NULL"][..])
        ]
    };
    let constant =
        select(&TEXTS[..]).prop_map(|text| text.replace('$', "$[24]").replace('%', "$[25]"));
    let number_field = || select(&["i", "j", "n", "price"][..]);
    let number = select(
        &[
            ("Integer", "0"),
            ("Integer", ""),
            ("Number", "1.5"),
            ("Number", "-0"),
            ("BigNumber", "1.495"),
        ][..],
    );
    let time = select(
        &[("Date", "2025/01/01 00:00:00.000"), ("Timestamp", "2025/01/01 00:00:00.000000500")][..],
    );
    let pattern = select(&["a%", "%b", "a?b", "a_b", "%", "a.b|b", ".*", r"\Qa.b"][..]);
    prop_oneof![
        (text(), for_text(), prop_oneof![constant, Just(String::new())])
            .prop_map(|(a, how, b)| leaf(a, how, "String", &b)),
        (text(), for_text(), text()).prop_map(|(a, how, b)| fields(a, how, b)),
        (text(), select(&["LIKE", "REGEXP"][..]), pattern)
            .prop_map(|(a, how, b)| leaf(a, how, "String", b)),
        (number_field(), how(), number).prop_map(|(a, how, (ty, b))| leaf(a, how, ty, b)),
        (select(&["i", "n"][..]), how(), select(&["j", "n", "flag"][..]))
            .prop_map(|(a, how, b)| fields(a, how, b)),
        number_field().prop_map(|a| leaf(a, "IN LIST", "String", "2;1.5")),
        (select(&["day", "at"][..]), how(), time).prop_map(|(a, how, (ty, b))| leaf(a, how, ty, b)),
        how().prop_map(|how| leaf("flag", how, "Boolean", "Y")),
        Just(test("i", "IS NOT NULL", "")),
    ]
}

fn hop() -> impl Strategy<Value = String> {
    let negated = |(xml, negated): (String, bool)| if negated { not(&xml) } else { xml };
    (hop_test(), any::<bool>()).prop_map(negated).prop_recursive(2, 8, 3, move |child| {
        let rest = prop::collection::vec(
            (select(&["AND", "OR", "AND NOT", "OR NOT", "XOR"][..]), child.clone()),
            1..3,
        );
        let children =
            (child, rest).prop_map(|(first, rest)| group([("-", first)].into_iter().chain(rest)));
        (children, any::<bool>()).prop_map(negated)
    })
}

fn router(condition: &str) -> Router {
    builder().stream("s", condition).build().unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn sql_from_hop_routes_alike(xml in hop(), rows in rows()) {
        let sql = builder().convert(&xml, Dialect::Sql).unwrap();
        let (source, converted) = (router(&xml), router(sql.text()));
        for row in &rows {
            prop_assert_eq!(streams(&converted, &row[..]), streams(&source, &row[..]), "{} on {:?}", sql.text(), row);
        }
    }

    #[test]
    fn hop_from_sql_routes_alike_but_where_it_warns(sql in sql(), rows in rows()) {
        let xml = builder().convert(&sql, Dialect::Hop).unwrap();
        let (source, converted) = (router(&sql), router(xml.text()));
        let warns = |words| xml.warnings().iter().any(|warning| warning.message().contains(words));
        let is_excused = |value: &Value<'_>| match *value {
            Value::Text("") => warns("empty string"),
            Value::Text("～") => warns("U+E000"),
            Value::Float(number) => number == 0.0 && number.is_sign_negative() && warns("-0.0"),
            _ => false,
        };
        for row in rows.iter().filter(|row| !row.iter().any(is_excused)) {
            prop_assert_eq!(streams(&converted, &row[..]), streams(&source, &row[..]), "{} on {:?}", xml.text(), row);
        }
    }
}

#[test]
fn sql_spells_out_grouping_and_nulls() {
    let xml = group([
        ("-", leaf("state", "IN LIST", "String", "FL;CA")),
        ("OR", leaf("name", "<", "String", "n")),
        ("AND NOT", leaf("floor", ">", "Integer", "100")),
    ]);
    assert_eq!(
        Builder::default().convert(&xml, Dialect::Sql).unwrap().text(),
        "(state IN ('FL', 'CA') OR (length(name) <> 0 AND name < 'n')) AND (floor IS NULL OR floor <= 100)"
    );
}

#[test]
fn the_manuals_example_converts_as_it_says() {
    let manual = include_str!("../../docs/hop.md");
    let block =
        |fence| manual.split(fence).nth(1).and_then(|rest| rest.split("\n```").next()).unwrap();
    let schema =
        Schema::parse("billing_state string, shipping_state string, total double").unwrap();
    let sql = Router::builder(&schema).convert(block("```xml\n"), Dialect::Sql).unwrap();
    assert_eq!(sql.text(), block("```sql\n"));
}

#[test]
fn xml_is_laid_out_as_by_hops_editor() {
    let expected = "\
<condition>
  <negated>N</negated>
  <operator>-</operator>
  <leftvalue>i</leftvalue>
  <function>&gt;</function>
  <value>
    <name>constant</name>
    <type>Integer</type>
    <text>100</text>
    <length>-1</length>
    <precision>0</precision>
    <isnull>N</isnull>
    <mask>####0;-####0</mask>
  </value>
  <conditions/>
</condition>";
    assert_eq!(builder().convert("NOT 100 >= I", Dialect::Hop).unwrap().text(), expected);
}

#[test]
fn what_hop_cannot_say_is_refused_at_its_place() {
    for (sql, marked) in [
        ("i > 1 AND upper(`select`) = 'A'", "upper(`select`)"),
        ("flag OR i + 1 > j", "i + 1"),
        ("day < current_date", "current_date"),
        ("`select` > 5", "5"),
        ("`select` ILIKE 'a%'", "`select` ILIKE 'a%'"),
    ] {
        assert_eq!(&sql[builder().convert(sql, Dialect::Hop).unwrap_err().span().unwrap()], marked);
    }
}
