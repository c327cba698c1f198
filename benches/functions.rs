//! Every function in the registry, on both VMs. Arguments choose functions.
//!
//! A function is timed on its example, with one literal replaced by a column `x` that holds that
//! value in every row. A boolean one runs as a condition. Any other is tested for NULL with the
//! optimizer off, so that the call is really made. It prints a line of JSON for each function,
//! which `functions.py` compares with other engines.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow_array::*;
use regex::Regex;
use rowshunt::{Builder, Function, Router, Schema, Type, Value, functions};

const BATCH_ROWS: usize = 1 << 15;
const ROWS: usize = 500;

fn column(value: Value<'_>, ty: &Type) -> Option<ArrayRef> {
    Some(match (value, ty) {
        (Value::Bool(value), _) => Arc::new(BooleanArray::from(vec![value; BATCH_ROWS])),
        (Value::Int(value), Type::Int) => {
            Arc::new(Int32Array::from_value(value as i32, BATCH_ROWS))
        }
        (Value::Int(value), Type::BigInt) => Arc::new(Int64Array::from_value(value, BATCH_ROWS)),
        (Value::Float(value), _) => Arc::new(Float64Array::from_value(value, BATCH_ROWS)),
        (Value::Decimal(value), &Type::Decimal(precision, scale)) => Arc::new(
            Decimal128Array::from_value(value.units(), BATCH_ROWS)
                .with_precision_and_scale(precision, scale as i8)
                .ok()?,
        ),
        (Value::Text(value), _) => Arc::new(StringArray::from(vec![value; BATCH_ROWS])),
        (Value::Binary(value), _) => Arc::new(BinaryArray::from(vec![value; BATCH_ROWS])),
        (Value::Date(value), _) => Arc::new(Date32Array::from_value(value.0, BATCH_ROWS)),
        (Value::Timestamp(value), _) => Arc::new(
            TimestampMicrosecondArray::from_value(value.0, BATCH_ROWS)
                .with_timezone_opt((*ty == Type::Timestamp).then_some("UTC")),
        ),
        _ => return None,
    })
}

/// Nanoseconds for each of `rows`, in the best of some passes.
fn time(rows: usize, mut pass: impl FnMut()) -> f64 {
    let (started, mut best) = (Instant::now(), Duration::MAX);
    while started.elapsed() < Duration::from_millis(15) {
        let one = Instant::now();
        pass();
        best = best.min(one.elapsed());
    }
    best.as_nanos() as f64 / rows as f64
}

/// `None` if the function needs a constant in place of this literal.
fn measure(function: &Function, literal: regex::Match<'_>) -> Option<serde_json::Value> {
    let mut constant = Builder::default().build_expression(literal.as_str()).ok()?;
    let (ty, text) = (constant.ty().to_string(), constant.text(&[]).ok()??.to_owned());
    let column_type = constant.ty().clone();
    let row = [constant.value(&[]).ok()?];
    let batch = RecordBatch::try_from_iter([("x", column(row[0], &column_type)?)]).ok()?;

    let mut expression = function.example.0.to_owned();
    expression.replace_range(literal.range(), "x");
    let builder = Router::builder(&Schema::from_arrow(&batch.schema()));
    let gives = builder.build_expression(&expression).ok()?.ty().clone();
    let builder = match gives {
        Type::Boolean => builder.stream("a", &expression),
        _ => builder.optimize(false).stream("a", format!("({expression}) IS NULL")),
    };
    let mut vm = builder.build().ok()?.vm();
    vm.route(&row).failures().is_empty().then_some(())?;
    Some(serde_json::json!({
        "name": function.name(), "aliases": function.aliases, "expression": expression,
        "type": ty, "x": text, "result": function.example.1, "gives": gives.to_string(),
        "row": time(ROWS, || (0..ROWS).for_each(|_| _ = black_box(vm.route(black_box(&row))))),
        "batch": time(BATCH_ROWS, || _ = black_box(vm.route_batch(&batch))),
    }))
}

fn main() {
    let chosen: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let literals = r"(?i)\b(date|timestamp\w*) '[^']*'|\bX?'[^']*'|'[^']*'|-?\b\d[\d.]*(e-?\d+)?[DL]?\b|\b(true|false)\b";
    let literals = Regex::new(literals).unwrap();
    for (_, function) in functions() {
        if chosen.is_empty() || chosen.iter().any(|name| name == function.name()) {
            // Units and formats come before the time that they apply to.
            let mut candidates: Vec<_> = literals.find_iter(function.example.0).collect();
            candidates.sort_by_key(|literal| !literal.as_str().starts_with(['D', 'T']));
            match candidates.into_iter().find_map(|literal| measure(function, literal)) {
                Some(figures) => println!("{figures}"),
                None => eprintln!("{} has no argument that a column can replace", function.name()),
            }
        }
    }
}
