//! What the Spark corpus cannot show of dates and times: a set clock, parameters and untyped fields.

use rowshunt::{Builder, Date, Field, Schema, Type, Value};

/// The value of `expression` for a row whose untyped field `x` is `cell`, or the cause of failure.
fn value(settings: Builder, expression: &str, cell: &str) -> String {
    let schema = Schema::new([Field::new("x", Type::Any)]);
    let mut expression = settings.schema(&schema).build_expression(expression).unwrap();
    match expression.text(&[Value::Text(cell)]) {
        Ok(text) => text.unwrap_or("NULL").to_owned(),
        Err(failure) => failure.to_string(),
    }
}

#[test]
fn the_clock_is_read_in_the_set_zone() {
    let now = Date::from_ymd(2024, 2, 29).unwrap().and_hms(20, 0, 0).unwrap();
    let tokyo = || Builder::default().now(now).zone("Asia/Tokyo").parameter("DAYS", "7");
    for (expression, expected) in [
        ("current_date", "2024-03-01"),
        ("localtimestamp()", "2024-03-01 05:00:00"),
        ("unix_timestamp()", "1709236800"),
        ("DATE 'yesterday'", "2024-02-29"),
        ("TIMESTAMP 'tomorrow'", "2024-03-02 00:00:00"),
        ("TIMESTAMP '12:30'", "2024-03-01 12:30:00"),
        ("now() - INTERVAL 6 HOURS", "2024-02-29 23:00:00"),
        ("current_date - ${DAYS}", "2024-02-23"),
        ("now() - ${DAYS} * INTERVAL 1 HOUR", "2024-02-29 22:00:00"),
    ] {
        assert_eq!(value(tokyo(), expression, ""), expected, "{expression}");
    }
}

#[test]
fn an_untyped_field_is_read_as_its_use_asks() {
    for (expression, cell, expected) in [
        ("year(x)", "2024-02-29T23:30:00-05:00", "2024"),
        ("hour(x)", "2024-02-29T23:30-05:00", "4"),
        ("unix_timestamp(x)", "1970-01-02", "86400"),
        ("to_date(x, 'd.M.y')", "29.2.2024", "2024-02-29"),
        ("date_add(DATE '2024-02-28', x)", " 2 ", "2024-03-01"),
        ("DATE '2024-02-28' + x", "2", "2024-03-01"),
        ("DATE '2024-03-01' - x", "2024-02-01", "INTERVAL '29' DAY"),
        ("x + INTERVAL 1 MONTH", "2024-01-31", "2024-02-29 00:00:00"),
        ("x * INTERVAL 1 HOUR", "1.5", "INTERVAL '0 01:30:00' DAY TO SECOND"),
        ("timestamp_seconds(x)", "90.25", "1970-01-01 00:01:30.25"),
        ("timestamp_millis(x)", "1500", "1970-01-01 00:00:01.5"),
        ("from_unixtime(x, 'HH:mm')", "3600", "01:00"),
        ("make_date(x, 1, 1)", "2024", "2024-01-01"),
        ("extract(DOY FROM x)", "2024-02-29", "60"),
    ] {
        assert_eq!(value(Builder::default(), expression, cell), expected, "{expression}");
    }
}

#[test]
fn other_forms_of_date_need_the_date_format_setting() {
    let failure = value(Builder::default(), "month(x)", "29/02/2024");
    assert!(failure.contains("date_format") || failure.contains("date-format"), "{failure}");
    let day_first = || Builder::default().date_format("dd/MM/yyyy[ HH:mm]");
    assert_eq!(value(day_first(), "month(x)", "29/02/2024"), "2");
    assert_eq!(value(day_first(), "to_timestamp(x)", "29/02/2024 13:30"), "2024-02-29 13:30:00");
}
