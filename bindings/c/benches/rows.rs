//! Times rows from Rust, as rows.c does from C. benches/c_rows.py runs both, and gives the formats.

use std::error::Error;
use std::time::{Duration, Instant};

use rowshunt::{Date, Router, Schema, Value};

const ROUNDS: usize = 200;
const MOST_ROWS: usize = 10_000_000;

fn parse(cell: &str) -> Result<Value<'_>, Box<dyn Error>> {
    Ok(match cell.split_at(1) {
        ("t", text) => text.into(),
        ("i", number) => Value::Int(number.parse()?),
        ("d", days) => Date(days.parse()?).into(),
        ("r", number) => Value::Float(number.parse()?),
        _ => Value::Null,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().filter(|argument| argument != "--bench").collect();
    let [_, schema, width, conditions @ ..] = arguments.as_slice() else {
        return Err("run this through benches/c_rows.py".into());
    };
    let streams = conditions.iter().enumerate().map(|(at, it)| (format!("s{at}"), it));
    let mut vm = Router::builder(&Schema::parse(schema)?).streams(streams).build()?.vm();

    let input = std::io::read_to_string(std::io::stdin())?;
    let values = input.split_terminator('\0').map(parse).collect::<Result<Vec<_>, _>>()?;
    let rows = values.chunks(width.parse()?);

    let (mut least, mut sum) = (Duration::MAX, 0);
    for _ in 0..ROUNDS.min(MOST_ROWS.div_ceil(rows.len())) {
        sum = 0;
        let start = Instant::now();
        for row in rows.clone() {
            let outcome = vm.route(row);
            sum += outcome.mask().words()[0] + outcome.failures().len() as u64;
        }
        least = least.min(start.elapsed());
    }
    println!("{} {sum}", least.as_secs_f64() * 1e9 / rows.len() as f64);
    Ok(())
}
