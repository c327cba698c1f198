//! A warm VM routes a row without touching the heap.

use rowshunt::{Date, Decimal, Router, Schema, Value};

#[test]
fn a_warm_route_allocates_nothing() {
    let schema = Schema::parse("n int, s string, d date, m decimal(10,2), cell any").unwrap();
    let everyday = [
        "n > 3 AND s = 'CA'",
        "upper(s) LIKE '%ERROR%' OR initcap(s) IN ('China', 'Japan')",
        "s RLIKE 'status=5[0-9]{2}'",
        "year(d) >= 2000 AND date_format(d, 'MMM') = 'Jan'",
        "m * (1 - m) > n / 2",
        "cell > 1.5 OR concat(lower(s), '-', n) = substring(s, 2)",
        "exists(split(s, ' '), word -> length(word) > n)",
    ];
    let indexed = (0..200).map(|at| format!("n = {at} AND s LIKE '%r{at}%'"));
    let conditions: Vec<_> = everyday.map(String::from).into_iter().chain(indexed).collect();
    let rows = ["CA", "Größe error r7", "status=503 japan"].map(|text| {
        [
            7.into(),
            text.into(),
            Date(11_000).into(),
            Decimal::new(1050, 2).into(),
            Value::Text("2.25"),
        ]
    });
    for count in [everyday.len(), conditions.len()] {
        let streams =
            conditions[..count].iter().enumerate().map(|(at, text)| (format!("s{at}"), text));
        let mut vm = Router::builder(&schema).streams(streams).build().unwrap().vm();
        let mut route_all =
            || rows.iter().map(|row| vm.route(row).matched().count()).sum::<usize>();
        let matches = (0..3).map(|_| route_all()).last().unwrap();
        assert!(matches >= rows.len());
        let counted = allocation_counter::measure(|| assert_eq!(route_all(), matches));
        assert_eq!(counted.count_total, 0, "with {count} streams");
    }
}
