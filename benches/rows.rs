//! Times rule sets one row at a time, on typed rows that are in cache.
//!
//! Usage: `cargo bench --bench rows -- FILE [SET...]`, where `python -m benches export` wrote the
//! file. Each line of output has a set's name, its nanoseconds a row, and its milliseconds to compile.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rowshunt::{Date, Decimal, Router, Schema, Type, Value};
use serde_json::Value as Json;

/// How long each set is timed for. Its fastest pass over the rows counts.
const TIME_PER_SET: Duration = Duration::from_millis(150);

/// The file gives a date as a number of days, and a decimal as a number of its smallest units.
/// Texts are copied, so that a row's values lie close together in memory.
fn typed(json: &Json, ty: &Type) -> Value<'static> {
    let integer = || json.as_i64().expect("an integer");
    match (json, ty) {
        (Json::Null, _) => Value::Null,
        (Json::String(text), _) => Value::Text(text.clone().leak()),
        (Json::Array(items), Type::Array(element)) => {
            Value::Array(Vec::leak(items.iter().map(|item| typed(item, element)).collect()))
        }
        (_, Type::Struct(members)) => Value::Struct(Vec::leak(
            members.iter().map(|(name, ty)| typed(&json[name], ty)).collect(),
        )),
        (_, Type::Double) => json.as_f64().into(),
        (_, Type::Date) => Date(integer() as i32).into(),
        (_, &Type::Decimal(_, scale)) => Decimal::new(integer().into(), scale).into(),
        _ => integer().into(),
    }
}

fn items(json: &Json) -> &[Json] {
    json.as_array().expect("a list")
}

fn text(json: &Json) -> &str {
    json.as_str().expect("a string")
}

fn measure(set: &Json, table: &[Json]) -> Result<(), Box<dyn Error>> {
    let (name, conditions) = (text(&set["name"]), items(&set["conditions"]));
    let schema = Schema::parse(text(&set["schema"]))?;
    let streams = conditions.iter().enumerate().map(|(at, sql)| (format!("s{at}"), text(sql)));
    let started = Instant::now();
    let mut vm = Router::builder(&schema).streams(streams).build()?.vm();
    let compile_millis = started.elapsed().as_secs_f64() * 1e3;

    let fields = schema.fields();
    let values: Vec<_> = table
        .iter()
        .flat_map(|row| fields.iter().map(|field| typed(&row[field.name()], field.ty())))
        .collect();
    let rows = values.chunks_exact(fields.len());

    let mut counts = vec![0_u64; conditions.len()];
    for row in rows.clone() {
        vm.route(row).matched().for_each(|stream| counts[stream] += 1);
    }
    if items(&set["expected_head"]) != counts {
        return Err(format!("wrong counts for {name}: {counts:?}").into());
    }

    let (started, mut least) = (Instant::now(), Duration::MAX);
    while started.elapsed() < TIME_PER_SET {
        let pass = Instant::now();
        black_box(rows.clone().fold(0, |all, row| all ^ vm.route(row).mask().words()[0]));
        least = least.min(pass.elapsed());
    }
    println!("{name}\t{:.2}\t{compile_millis:.2}", least.as_nanos() as f64 / table.len() as f64);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|each| each != "--bench").collect();
    let Some((path, chosen)) = arguments.split_first() else {
        eprintln!(
            "This needs a file of rule sets. `python -m benches rows` makes one and runs it."
        );
        return Ok(());
    };
    let file: Json = serde_json::from_slice(&std::fs::read(path)?)?;
    for set in items(&file["sets"]) {
        if chosen.is_empty() || chosen.iter().any(|name| text(&set["name"]).starts_with(name)) {
            measure(set, items(&file["tables"][text(&set["table"])]))?;
        }
    }
    Ok(())
}
