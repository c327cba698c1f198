//! Untyped fields, which each use reads in its own way. No engine has these rules, so the expected
//! values follow from the table in the manual.

use rowshunt::{Builder, Date, Decimal, Field, Router, Schema, Timestamp, Type, Value};

fn untyped() -> Builder {
    Router::builder(&Schema::new([Field::new("a", Type::Any), Field::new("b", Type::Any)]))
}

/// The value as text, `NULL`, or `fails: ` and the cause; with the optimizer on and off.
fn answer(builder: &Builder, expression: &str, row: &[Value<'_>]) -> String {
    let [plain, optimized] = [false, true].map(|optimize| {
        let compiled = builder.clone().optimize(optimize).build_expression(expression);
        match compiled.unwrap_or_else(|error| panic!("{error}")).text(row) {
            Ok(text) => text.unwrap_or("NULL").to_owned(),
            Err(failure) => format!("fails: {}", failure.fault().message()),
        }
    });
    assert_eq!(plain, optimized, "{expression} on {row:?}");
    plain
}

/// An expected `fails: X` asks only that the cause mentions X.
fn check_values(builder: &Builder, cases: &[(&str, Value<'_>, Value<'_>, &str)]) {
    let differences = cases.iter().filter_map(|&(expression, a, b, expected)| {
        let actual = answer(builder, expression, &[a, b]);
        let agrees = match expected.strip_prefix("fails: ") {
            Some(cause) => actual.starts_with("fails: ") && actual.contains(cause),
            None => actual == expected,
        };
        (!agrees).then(|| format!("{expression} on {a:?}, {b:?} is {actual}, not {expected}"))
    });
    assert_eq!(differences.collect::<Vec<_>>(), [""; 0]);
}

/// The values are text, and an empty one is NULL.
fn check(builder: &Builder, cases: &[(&str, &str, &str, &str)]) {
    let cell = |text| Some(text).filter(|text: &&str| !text.is_empty()).into();
    let cases = cases.iter().map(|&(expression, a, b, is)| (expression, cell(a), cell(b), is));
    check_values(builder, &cases.collect::<Vec<_>>());
}

#[test]
fn a_numeric_use_reads_an_exact_decimal() {
    check(
        &untyped(),
        &[
            ("a + 0", " 7 ", "", "7"),
            ("a + b", "+1", ".05", "1.05"),
            ("a * b", "008", "1e3", "8000"),
            ("a + b = 0.3", "0.1", "0.2", "true"),
            ("a - 1", "9223372036854775809", "", "9223372036854775808"),
            ("a * a", "4294967296", "", "18446744073709551616"),
            ("a % b", "-7.5", "2", "-1.5"),
            ("pmod(a, b)", "-7.5", "2", "0.5"),
            ("a DIV b", "7.5", "2", "3"),
            ("-a", "1.50", "", "-1.50"),
            ("abs(a)", "-9223372036854775808", "", "9223372036854775808"),
            ("round(a, 2)", "1.005", "", "1.01"),
            ("floor(a) || ' ' || ceil(a)", "-1.5", "", "-2 -1"),
            ("a & 6", "3", "", "2"),
            ("substring('abcd', a)", "3.0", "", "cd"),
            ("a > 1780921717355446272", "1780921717355446273", "", "true"),
            ("a > 0.1", "0.1000000000000000000000001", "", "true"),
            ("a = 0.1D", "0.10", "", "true"),
            ("a > '9'", "10", "", "true"),
            ("a BETWEEN '9' AND 11", "10", "", "true"),
            ("a IN (1, 2.5)", "2.50", "", "true"),
            ("a / b", "1", "0.0", "fails: division by zero"),
            ("a > 0", "NA", "", "fails: `null`"),
            ("a > 0", "12d", "", "fails: not a number"),
            ("sqrt(a)", "0x10p0", "", "fails: not a number"),
            ("a > 0", "5,5", "", "fails: `decimal_comma`"),
            ("a > 0", "", "", "NULL"),
        ],
    );
}

#[test]
fn a_number_is_a_double_only_where_it_cannot_be_exact() {
    let zeros = format!("1.5{}", "0".repeat(60));
    check(
        &untyped(),
        &[
            ("a / b", "0.3", "0.1", "3.0"),
            ("a + 0", "1e37", "", "10000000000000000000000000000000000000"),
            ("a + 0", "1e38", "", "1.0E38"),
            ("a * a", "1e20", "", "1.0E40"),
            ("a * a = 2.25", &zeros, "", "true"),
            ("a + 0", "1e999999999", "", "Infinity"),
            ("a + 0", "0e999999999999999999999", "", "0"),
            ("a > 0", "1e-300", "", "true"),
            ("a > 1e308", "NaN", "", "fails: `null`"),
            ("isnan(a) AND nanvl(a, 0) = 0 AND double(a) > 1e308", "NaN", "", "true"),
            ("a < -5", "-Infinity", "", "true"),
        ],
    );
}

#[test]
fn a_use_as_a_time_reads_an_iso_date_or_timestamp() {
    check(
        &untyped(),
        &[
            ("year(a)", "2020-02-29", "", "2020"),
            ("year(a)", "2020-12-31T23:00:00-05:00", "", "2021"),
            ("hour(a)", "2020-02-29 13:00", "", "13"),
            ("a = '2020-01-05'", "2020-01-05T00:00:00Z", "", "true"),
            ("a > DATE '2020-01-05'", "2020-01-05 10:00:00", "", "true"),
            ("a > TIMESTAMP '2030-01-01'", "9999-12-31 23:59:59", "", "true"),
            ("a IN ('2020-01-05', '2020-01-06')", "2020-01-06 00:00:00", "", "true"),
            ("a = '2020-13-45'", "2020-13-45", "", "true"),
            ("a >= '2020-01-01'", "3/1/2019", "", "fails: `date_format`"),
            ("year(a)", "2020", "", "fails: `date_format`"),
            ("year(a)", "2020-01-05 junk", "", "fails: `date_format`"),
        ],
    );
    check(
        &untyped().zone("America/New_York"),
        &[
            ("a <= b AND a >= b", "2020-01-05 07:00:00", "2020-01-05T12:00:00Z", "true"),
            ("day(a)", "2020-01-05T03:00:00Z", "", "4"),
        ],
    );
}

#[test]
fn a_condition_reads_a_boolean_and_any_other_use_reads_text() {
    check(
        &untyped(),
        &[
            ("a AND NOT b", "Yes", "0", "true"),
            ("a = true", " t ", "", "true"),
            ("if(a, 1, 2)", "maybe", "", "fails: not a boolean"),
            ("a = '01220'", "1220", "", "false"),
            ("a IN ('1', '2')", "1.0", "", "false"),
            ("a IN (1, 'none')", "none", "", "true"),
            ("(a, b) IN ((1, 'x'), (2, 'y'))", "2.0", "y", "true"),
            ("(a, b) < (10, 'a')", "9", "b", "true"),
            ("a < 'b'", "10", "", "true"),
            ("a || '|'", " 007 ", "", " 007 |"),
            ("a <=> 'x'", "", "", "false"),
        ],
    );
}

#[test]
fn two_untyped_values_compare_by_what_both_are() {
    let (long, next) = (format!("{}1", "9".repeat(40)), format!("{}2", "9".repeat(40)));
    check(
        &untyped(),
        &[
            ("a = b", "x", "X", "false"),
            ("a = b", "1.50", "1.5", "false"),
            ("a = b", "01220", "1220", "false"),
            ("a = b", "0e12", "0e34", "false"),
            ("a = b", &long, &next, "false"),
            ("a <> b", "5", "five", "true"),
            ("a = b", "2024-01-10", "2024-01-10T00:00:00Z", "false"),
            ("a <=> b", "", "", "true"),
            ("'x' IN (a, b)", "y", "x", "true"),
            ("a < b", "9", "10", "true"),
            ("a < b", "2024-01-10", "2024-01-10 08:00:00", "true"),
            ("greatest(a, b)", "9", "10", "10"),
            ("least(a, b)", "2024-01-10", "", "2024-01-10"),
            ("a < b", "5", "NA", "fails: `null`"),
            ("a < b", "3/1/2019", "12/1/2019", "fails: `date_format`"),
            ("a < b", "apple", "pear", "fails: string(field)"),
            ("a < b", "1,5", "2,5", "fails: `decimal_comma`"),
        ],
    );
}

#[test]
fn use_passes_through_conditionals() {
    check(
        &untyped(),
        &[
            ("coalesce(a, b) > 9", "", "10.5", "true"),
            ("coalesce(a, '0') > 9", "10.5", "", "true"),
            ("coalesce(a, 0) + 1", "", "", "1"),
            ("coalesce(a, 0) = '007'", "007", "", "true"),
            ("nullif(a, 'NA') > 9", "NA", "", "NULL"),
            ("if(b, a, NULL) * 2", "1.25", "y", "2.50"),
            ("year(CASE WHEN b THEN a ELSE DATE '1999-01-01' END)", "2020-01-05", "n", "1999"),
            ("nvl(a, TIMESTAMP_NTZ '2020-01-05 10:00:00') < '2021-01-01'", "", "", "true"),
        ],
    );
}

#[test]
fn settings_change_how_text_is_read() {
    check(&untyped().legacy(true), &[("a > 0", "oops", "", "NULL"), ("a < b", "x", "y", "NULL")]);
    check(
        &untyped().decimal_comma(true).parameter("LIMIT", "5.25"),
        &[
            ("a + b", "5,5", "1,5e1", "20.5"),
            ("a > ${LIMIT}", "5,3", "", "true"),
            ("a > '5.25'", "5,3", "", "true"),
            ("cast(a AS decimal(3,1)) || cast(a AS double)", "1,25", "", "1.31.25"),
            ("a > 0", "1.234", "", "fails: `decimal_comma`"),
        ],
    );
    check(
        &untyped().date_format("ddMMyyyy"),
        &[
            ("month(a)", "03012019", "", "1"),
            ("a < b", "31012019", "01022019", "true"),
            ("a < '2019-02-01'", "31012019", "", "true"),
        ],
    );
    let error = untyped().date_format("YYYY").build_expression("year(a)").err().unwrap();
    assert!(error.message().contains("date format"), "{error}");
}

#[test]
fn a_parameter_is_one_untyped_value() {
    let builder = untyped().parameter("N", "10").parameter("DAY", "2020-01-05");
    check(
        &builder,
        &[
            ("a < ${N}", "9", "", "true"),
            ("a = ${N}", "10.0", "", "false"),
            ("a = ${DAY}", "2020-01-05T00:00:00Z", "", "true"),
            ("a = ${N}", "ten", "", "false"),
            ("length(a) * 1.5 < ${N}", "abc", "", "true"),
            ("a > ${DAY}", "2020-01-05 00:00:01", "", "true"),
        ],
    );
}

#[test]
fn values_that_have_a_kind_keep_it() {
    let (null, price) = (Value::Null, Value::Decimal(Decimal::new(150, 2).unwrap()));
    let list = Value::Array(&[Value::Int(1), Value::Text("2"), Value::Null]);
    let object = Value::Map(&[(Value::Text("N"), Value::Text("7")), (Value::Text("s"), price)]);
    let reordered = Value::Map(&[(Value::Text("s"), 1.5.into()), (Value::Text("N"), 7.into())]);
    let (day, noon) = (Value::Date(Date(1)), Timestamp(36 * 3_600_000_000));
    check_values(
        &untyped().zone("+02:00"),
        &[
            ("a + b", 1.into(), price, "2.50"),
            ("a = 0.1", 0.1.into(), null, "true"),
            ("a > 100", f64::NAN.into(), null, "NULL"),
            ("a > b", f64::NAN.into(), 100.into(), "NULL"),
            ("a = b", 1.5.into(), "1.50".into(), "true"),
            ("a || b", true.into(), price, "true1.50"),
            ("a > 0", true.into(), null, "fails: not a number"),
            ("NOT a", 5.into(), null, "fails: not a boolean"),
            ("year(a)", 1_700_000_000.into(), null, "fails: `date_format`"),
            ("a < b", day, noon.into(), "true"),
            ("hour(a) - hour(b)", noon.into(), Value::LocalTimestamp(noon), "2"),
            ("cast(a AS int)", price, null, "1"),
            ("cast(a AS array<double>)", list, null, "[1.0, 2.0, null]"),
            ("cast(a AS struct<n:int,s:string,gone:date>)", object, null, "{7, 1.50, null}"),
            ("cast(a AS map<string,decimal(3,1)>)", object, null, "{N -> 7.0, s -> 1.5}"),
            ("a = b", object, reordered, "true"),
            ("a = array(1, 2, NULL)", list, null, "true"),
            ("cast(a AS array<int>)", object, null, "fails: array<int>"),
            ("try_cast(a AS date)", list, null, "NULL"),
        ],
    );
}

#[test]
fn a_value_that_needs_no_reading_is_tested_as_the_others_are() {
    let floats = [0.1, 0.1 + 1e-16, -0.1, -0.0, 7.0, 1e-7, 999_999_999.999_999, 1e9, f64::NAN];
    let mut values = Vec::from(floats.map(Value::Float));
    values.extend(["7", "0.1", "1970-01-02", "x"].map(Value::Text));
    values.extend([Value::Null, true.into(), 7.into(), Decimal::new(10, 2).into()]);
    values.extend([Date(1).into(), Timestamp(1).into(), Value::LocalTimestamp(Timestamp(1))]);
    for condition in [
        "a IN (0.1, -0.1, 0, 0.0000001, 999999999.999999)",
        "NOT a > 0.1",
        "a = '7' OR b IS NOT NULL",
        "upper(a) LIKE '%X%'",
        "cast(a AS bigint) = 7",
        "cast(a AS double) < 1",
        "year(a) = 1970",
        "cast(a AS timestamp) > TIMESTAMP '1970-01-01 00:00:00Z'",
    ] {
        let builder = untyped().zone("+02:00");
        let mut plain = builder.clone().optimize(false).build_filter(condition).unwrap();
        let mut optimized = builder.build_filter(condition).unwrap();
        for row in values.iter().map(|&value| [value]) {
            assert_eq!(optimized.matches(&row), plain.matches(&row), "{condition} on {row:?}");
        }
    }
}

#[test]
fn a_declared_type_overrides_use() {
    let declared = |ty: Type| {
        Router::builder(&Schema::new(["a", "b"].map(|name| Field::declared(name, ty.clone()))))
    };
    check(&declared(Type::String), &[("a < b", "10", "9", "true")]);
    check(&declared(Type::Decimal(4, 1)), &[("a", "1.25", "", "1.3"), ("a", "1e3", "", "fails: ")]);
    check(&declared(Type::Int), &[("a", "1.5", "", "fails: `schema`")]);
}

#[test]
fn arithmetic_that_was_meant_for_dates_is_refused_with_advice() {
    for expression in ["month(a + 1)", "a - b > INTERVAL 3 DAYS"] {
        let error = untyped().build_expression(expression).err().unwrap().to_string();
        assert!(error.contains("date(field)"), "{error}");
    }
    check(&untyped(), &[("date(a) - b > INTERVAL 3 DAYS", "2020-01-05", "2020-01-01", "true")]);
}

#[test]
fn a_number_with_one_reading_is_read_and_one_with_two_names_both() {
    let as_every_type = "concat_ws(' ', a + 0, cast(a AS decimal(9,2)), double(a))";
    check(
        &untyped(),
        &[
            (as_every_type, "1,250.50", "", "1250.50 1250.50 1250.5"),
            (as_every_type, "(1 250)", "", "-1250 -1250.00 -1250.0"),
            ("int(a) + b", "2,000,000", "1'000", "2001000"),
            ("a + b", "\u{2212}5", "12,34,567.5-", "-1234572.5"),
            ("a > '1,250.00'", "900", "", "false"),
            (
                "a + 0",
                "65,535",
                "",
                "fails: `thousands=,` if it groups digits, or the setting `dec",
            ),
            ("a + 0", "0,535", "", "fails: written with a decimal comma"),
            ("a + 0", "2.776,09", "", "fails: written with a decimal comma"),
            ("a + 0", "1,25,0.5", "", "fails: not a number"),
            ("a + 0", "(-5)", "", "fails: not a number"),
            ("a + 0", "5 6", "", "fails: not a number"),
        ],
    );
    check(
        &untyped().thousands(','),
        &[("int(a) + a", "65,535", "", "131070"), ("a + 0", "1,5", "", "fails: `thousands`")],
    );
    check(
        &untyped().decimal_comma(true),
        &[
            (as_every_type, "2.776,09", "", "2776.09 2776.09 2776.09"),
            ("a + 0", "2.776", "", "fails: `thousands=.`"),
            ("a > '5,5'", "10", "", "true"),
        ],
    );
    let points = untyped().thousands('.').parameter("N", "1.250");
    check(&points, &[("a + b", "2.776", "0,5", "2776.5"), ("int(a)", "2.776", "", "2776")]);
    assert!(refusal(&points, "a > ${N}").contains("may group digits"));
    assert!(refusal(&untyped(), "a > '65,535'").contains("looks like an amount"));
    assert!(refusal(&untyped().thousands(',').decimal_comma(true), "a").contains("both claim"));
}

fn refusal(builder: &Builder, expression: &str) -> String {
    builder.build_expression(expression).expect_err(expression).to_string()
}

#[test]
fn following_a_hint_gives_the_amount() {
    for (cell, sign, amount) in
        [("$1,250.00", "$", "1250.00"), ("(5 €)", "€", "-5"), ("7%", "%", "7")]
    {
        let advised = format!("replace(a, '{sign}', '')::any");
        let failure = answer(&untyped(), "a > 0", &[cell.into()]);
        assert!(failure.contains(&advised.replace("(a,", "(field,")), "{failure}");
        assert_eq!(answer(&untyped(), &format!("{advised} + 0"), &[cell.into()]), amount);
    }
    for amount in ["$5", "5 kg", "USD 5", "65,535", "1.2.3"] {
        for expression in ["a > 0", "a < a", "NOT a", "year(a)"] {
            let failure = answer(&untyped(), expression, &[amount.into()]);
            assert!(failure.starts_with("fails") && !failure.contains("`null`"), "{failure}");
        }
    }
    check(&untyped().null("NA"), &[("a > 0", "NA", "", "NULL"), ("a > 0", "1", "", "true")]);
    check(&untyped(), &[("year(timestamp_seconds(a))", "1700000000", "", "2023")]);
}

#[test]
fn a_literal_in_the_date_format_is_a_date() {
    let american = untyped().date_format("M/d/yyyy");
    check(
        &american,
        &[
            ("a BETWEEN '1/1/2024' AND '12/31/2024'", "3/4/2024", "", "true"),
            ("a BETWEEN '1/1/2024' AND '12/31/2024'", "12/1/2023", "", "false"),
            ("a IN ('3/4/2024')", "03/04/2024", "", "true"),
            ("date(a) > '12/31/2023'", "3/4/2024", "", "true"),
            ("greatest(a, '12/31/2023')", "3/4/2024", "", "3/4/2024"),
        ],
    );
    assert!(refusal(&american, "a > '31/12/2023'").contains("does not fit"));
    for date in ["1/1/2024", "31.01.24", "2024/1/31 10:00", "31-JAN-24", "Jan 31, 2024", "1/2024"] {
        assert!(refusal(&untyped(), &format!("a >= '{date}'")).contains("`date_format`"));
        check(
            &untyped(),
            &[(&format!("string(a) >= '{date}' AND a = '{date}'"), date, "", "true")],
        );
    }
    check(&untyped(), &[("a > '1.2.10' AND b > '2024-01'", "1.3", "2024-02-01", "true")]);
}
