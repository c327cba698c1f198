//! The conditions of each corpus, converted to the other dialect. One that is refused, or that
//! comes with a warning of a difference, need not route alike.

use rowshunt::{Dialect, Router};

use crate::harness;
use crate::hop::{compare, letters, with_variables};

#[test]
fn xml_becomes_sql_that_routes_alike() {
    let compared = std::cell::Cell::new(0);
    harness::run_as("to-sql", "hop", |case, table| {
        let (builder, xml) =
            (with_variables(Router::builder(&table.schema), case), case["xml"].as_str().unwrap());
        let Ok(source) = builder.clone().stream("true", xml).build() else { return Ok(()) };
        let sql = builder
            .convert(xml, Dialect::Sql)
            .map_err(|error| format!("[refused] {}", error.message()))?;
        let router = builder
            .stream("true", sql.text())
            .build()
            .map_err(|error| format!("[invalid] {error}"))?;
        if sql.warnings().iter().any(|warning| warning.message().starts_with("Spark")) {
            return Ok(());
        }
        compared.set(compared.get() + 1);
        compare(&router, table, &letters(&table.routes(&source)[0].1))
            .map_err(|why| format!("[{:?}] {why}", sql.text()))
    });
    assert!(
        compared.get() > 2500 || std::env::var_os("CASES").is_some(),
        "only {compared:?} are compared"
    );
}

#[test]
fn sql_becomes_xml_that_routes_alike() {
    let converted = std::cell::Cell::new(0);
    harness::run_as("to-hop", "spark", |case, table| {
        let builder = Router::builder(&table.schema).zone(case["zone"].as_str().unwrap_or("UTC"));
        let build = |condition| builder.clone().stream("true", condition).build();
        let sql = case["expr"].as_str().unwrap();
        let Ok(xml) = builder.convert(sql, Dialect::Hop) else { return Ok(()) };
        let router = build(xml.text()).map_err(|error| format!("[invalid] {}", error.message()))?;
        if !xml.warnings().is_empty() {
            return Ok(());
        }
        converted.set(converted.get() + 1);
        compare(&router, table, &letters(&table.routes(&build(sql).unwrap())[0].1))
    });
    assert!(
        converted.get() > 500 || std::env::var_os("CASES").is_some(),
        "only {converted:?} convert"
    );
}
