//! Spark's answers, in ANSI and legacy mode, as values and as conditions.

use std::collections::HashSet;

use rowshunt::{Builder, Date, Failure, Type};
use serde_json::Value as Json;

use crate::conjuncts::conjuncts;
use crate::harness::{self, Table};

#[test]
fn every_case_gives_sparks_answer() {
    let listed =
        std::fs::read_to_string(harness::folder("spark").join("known_differences.tsv")).unwrap();
    let known: HashSet<_> =
        listed.lines().skip(1).filter_map(|line| line.split('\t').next()).collect();
    harness::run("spark", |case, table| {
        match (check(case, table), known.contains(case["id"].as_str().unwrap_or_default())) {
            (Ok(()), true) => Err("passes, but is listed as a known difference".to_owned()),
            (Err(_), true) if case["tier"] != "core" => Ok(()),
            (result, _) => result,
        }
    });
}

fn check(case: &Json, table: &Table) -> Result<(), String> {
    // An answer can hold `current_date`, so the clock is set to the day of the recording.
    let recorded = Date::from_ymd(2027, 1, 1).and_then(|day| day.and_hms(12, 0, 0)).unwrap();
    for mode in ["ansi", "legacy"] {
        for (plan, builder) in table.builders() {
            let zone = case["zone"].as_str().unwrap_or("UTC");
            let builder = builder.legacy(mode == "legacy").zone(zone).now(recorded);
            check_with(&builder, case, case.get(mode).unwrap_or(&case["ansi"]), table)
                .map_err(|mismatch| format!("[{mode}, {plan}] {mismatch}"))?;
        }
    }
    Ok(())
}

fn check_with(
    builder: &Builder,
    case: &Json,
    expected: &Json,
    table: &Table,
) -> Result<(), String> {
    let text = case["expr"].as_str().unwrap();
    let mut expression = match (builder.build_expression(text), expected.get("rejected")) {
        (Err(_), Some(_)) => return Ok(()),
        (Ok(_), Some(reason)) => return Err(format!("accepted, but Spark says {reason}")),
        (Err(error), None) => return Err(format!("refused: {}", error.message())),
        (Ok(expression), None) => expression,
    };
    if expected["type"] != expression.ty().to_string() {
        return Err(format!("type {}, not {}", expression.ty(), expected["type"]));
    }

    let (batch, values) = (&table.batch, expected["values"].as_array().unwrap());
    let by_row =
        (0..batch.num_rows()).map(|row| expression.text_batch_row(batch, row).unwrap()).collect();
    for (vm, results) in [("row", by_row), ("batch", expression.text_batch(batch).unwrap())] {
        assert_eq!(results.len(), values.len());
        for (row, (result, expected)) in results.iter().zip(values).enumerate() {
            if !agrees(result, expected, case["approx"] == true) {
                let result = result.as_ref().map_err(ToString::to_string);
                return Err(format!("{vm} VM, row {row}: {result:?}, not {expected}"));
            }
        }
    }

    if *expression.ty() == Type::Boolean {
        let router =
            builder.clone().stream("match", text).build().map_err(|error| error.to_string())?;
        for (vm, routes) in table.routes(&router) {
            for (row, (route, expected)) in routes.iter().zip(values).enumerate() {
                let stops = expected.is_object() && stops_at_null(builder, text, table, row);
                let agrees = match route {
                    Ok(matched) if expected.is_object() => stops && !matched,
                    Ok(matched) => *matched == (expected == "true"),
                    Err(failure) => !stops && same_cause(failure, expected),
                };
                if !agrees {
                    return Err(format!(
                        "{vm} VM, row {row} as a condition: {route:?}, not {expected}"
                    ));
                }
            }
        }
    }
    Ok(())
}

/// Whether the first conjunct that is not true is NULL. A condition stops there, where a value goes
/// on and may fail.
fn stops_at_null(builder: &Builder, condition: &str, table: &Table, row: usize) -> bool {
    let terms = conjuncts(condition);
    let mut values = terms.iter().take(terms.len() - 1).map(|term| {
        let mut term = builder.build_expression(&format!("boolean({term})")).unwrap();
        term.text_batch_row(&table.batch, row).unwrap()
    });
    matches!(
        values.find(|value| !matches!(value, Ok(Some(text)) if text == "true")),
        Some(Ok(None))
    )
}

fn agrees(result: &Result<Option<String>, Failure>, expected: &Json, approximate: bool) -> bool {
    match (result, expected) {
        (Ok(None), Json::Null) => true,
        (Ok(Some(text)), Json::String(expected)) => {
            text == expected || (approximate && close(text, expected))
        }
        (Err(failure), _) => same_cause(failure, expected),
        _ => false,
    }
}

fn close(a: &str, b: &str) -> bool {
    matches!((a.parse::<f64>(), b.parse::<f64>()), (Ok(a), Ok(b)) if (a - b).abs() <= 1e-12 * b.abs())
}

fn same_cause(failure: &Failure, expected: &Json) -> bool {
    let class = |code: &str| code.split('.').next().map(str::to_owned);
    expected["error"].as_str().is_some_and(|code| {
        code.starts_with("java.")
            || code.starts_with("_LEGACY")
            || class(code) == class(failure.fault().code())
    })
}
