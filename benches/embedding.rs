//! Times the ways in which a Rust host hands rows over, for `python -m benches messages`.
//!
//! With `raw FOLDER...` or `parsed FOLDER...` it prints, for each folder of JSON messages and
//! conditions, the nanoseconds a message and the number of matches. With `derive` it prints numbers
//! of rules, each with the nanoseconds a row of a derived `Row` and of one that is written by hand.

use std::error::Error;
use std::fs::read_to_string;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rowshunt::{Date, FieldRef, Router, Row, Schema, Scratch, Value, Vm};

/// The nanoseconds a row of the fastest pass over `rows`, and the sum of what `route` gives in it.
fn time<T>(rows: &[T], mut route: impl FnMut(&T) -> usize) -> (f64, usize) {
    let (started, mut least, mut sum) = (Instant::now(), Duration::MAX, 0);
    while started.elapsed() < Duration::from_millis(150) {
        let pass = Instant::now();
        sum = black_box(rows).iter().map(&mut route).sum();
        least = least.min(pass.elapsed());
    }
    (least.as_nanos() as f64 / rows.len() as f64, sum)
}

fn vm<'c>(schema: &Schema, conditions: impl Iterator<Item = &'c str>) -> Vm {
    let streams = conditions.enumerate().map(|(at, sql)| (format!("s{at}"), sql));
    Router::builder(schema).streams(streams).build().expect("valid conditions").vm()
}

fn time_messages(folder: &str, is_raw: bool) -> Result<(), Box<dyn Error>> {
    let mut vm = vm(&Schema::untyped(), read_to_string(format!("{folder}/conditions"))?.lines());
    let text = read_to_string(format!("{folder}/messages"))?;
    let messages: Vec<_> = text.lines().map(str::as_bytes).collect();
    let (nanos, matches) = time(&messages, |message| {
        if is_raw {
            return vm.route_json(message).matched().count();
        }
        let parsed: serde_json::Value = serde_json::from_slice(message).expect("valid JSON");
        vm.route(&parsed).matched().count()
    });
    println!("{nanos} {matches}");
    Ok(())
}

#[derive(Row)]
struct Order {
    state: String,
    total: Option<f64>,
    items: i32,
    placed: Date,
    tags: Vec<String>,
}

struct ByHand(Order);

impl Row for ByHand {
    #[inline(always)]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        match field.index() {
            0 => (&self.0.state).into(),
            1 => self.0.total.into(),
            2 => self.0.items.into(),
            3 => self.0.placed.into(),
            _ => Value::Array(scratch.collect(self.0.tags.iter().map(Value::from))),
        }
    }
}

const CONDITIONS: [&str; 6] = [
    "total > 500",
    "state IN ('CA', 'NY') AND items >= 3",
    "total IS NULL",
    "placed BETWEEN DATE '2024-03-01' AND DATE '2024-06-30'",
    "state LIKE 'T%' OR items = 1",
    "array_contains(tags, 'gift')",
];

fn order(number: usize) -> Order {
    // Multiplying by a large odd number scatters the fields' values.
    let draw = |field: u32, range| (number.wrapping_mul(0x9E37_79B9) >> (5 * field)) % range;
    Order {
        state: ["CA", "NY", "TX", "FL", "WA"][draw(1, 5)].to_owned(),
        total: (draw(2, 10) > 0).then(|| draw(3, 100_000) as f64 / 100.0),
        items: draw(4, 7) as i32,
        placed: Date(19_700 + draw(5, 400) as i32),
        tags: ["rush", "gift"][..draw(6, 3)].iter().map(|tag| tag.to_string()).collect(),
    }
}

fn time_derive() {
    let orders: Vec<_> = (0..4096).map(order).collect();
    let by_hand: Vec<_> = (0..4096).map(order).map(ByHand).collect();
    for count in [1, 5, 6] {
        let mut vm = vm(&Order::schema(), CONDITIONS.into_iter().take(count));
        let derived = time(&orders, |order| vm.route(order).mask().words()[0] as usize);
        let written = time(&by_hand, |order| vm.route(order).mask().words()[0] as usize);
        assert_eq!(derived.1, written.1, "both kinds of row go to the same streams");
        println!("{count} {} {}", derived.0, written.0);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|each| each != "--bench");
    match arguments.next().as_deref() {
        Some(way @ ("raw" | "parsed")) => {
            arguments.try_for_each(|folder| time_messages(&folder, way == "raw"))?;
        }
        _ => time_derive(),
    }
    Ok(())
}
