//! Hop's answers, but for the accidents that are read as meant or refused.

use rowshunt::{Builder, Router, Warning};
use serde_json::Value as Json;

use crate::harness::{self, Route, Table};

/// Hop's answer stands, with a warning.
const WARNED: [&str; 5] = [
    "narrowed-to-integer",
    "number-ordered-as-text",
    "in-list-decimal-text",
    "in-list-backslash",
    "like-is-regex",
];
const FUNCTIONS: [&str; 15] = [
    "=",
    "<>",
    "<",
    "<=",
    ">",
    ">=",
    "REGEXP",
    "IS NULL",
    "IS NOT NULL",
    "IN LIST",
    "CONTAINS",
    "STARTS WITH",
    "ENDS WITH",
    "LIKE",
    "TRUE",
];
const OPERATORS: [&str; 5] = ["OR", "AND", "OR NOT", "AND NOT", "XOR"];

#[test]
fn every_case_gives_hops_answer() {
    harness::run("hop", |case, table| {
        for (plan, builder) in table.builders() {
            check(&with_variables(builder, case), case, table)
                .map_err(|why| format!("[{plan}] {why}"))?;
        }
        Ok(())
    });
}

pub fn with_variables(builder: Builder, case: &Json) -> Builder {
    let variables = case["vars"].as_object().into_iter().flatten();
    variables
        .fold(builder, |builder, (name, value)| builder.parameter(name, value.as_str().unwrap()))
}

fn quirks(case: &Json) -> impl Iterator<Item = &str> {
    let further = case["also"].as_array().into_iter().flatten();
    [&case["quirk"]].into_iter().chain(further).filter_map(Json::as_str)
}

fn check(builder: &Builder, case: &Json, table: &Table) -> Result<(), String> {
    let xml = case["xml"].as_str().unwrap();
    let build = |xml: &str| builder.clone().stream("true", xml).build();
    let is_refused = |quirk| !WARNED.contains(&quirk) && quirk != "ends-with-stale-cache";
    if case.get("rejected").is_some() || quirks(case).any(is_refused) {
        let meant = respelt(xml).filter(|_| case.get("rejected").is_none());
        return match (build(xml), meant.and_then(|meant| build(&meant).ok())) {
            (Ok(router), Some(meant)) => {
                compare(&router, table, &letters(&table.routes(&meant)[0].1))
            }
            (Ok(_), None) => Err("accepted".to_owned()),
            (Err(error), Some(_)) => Err(format!("not read as meant: {}", error.message())),
            (Err(error), None) if error.span().is_none() && !xml.is_empty() => {
                Err(format!("no place: {error}"))
            }
            (Err(_), None) => Ok(()),
        };
    }
    let router = match build(xml) {
        Err(_) if case["broken"] == true => return Ok(()),
        built => built.map_err(|error| format!("refused: {}", error.message()))?,
    };
    // The optimizer has its own warnings, for a condition that is always or never true.
    let mut warnings = router.warnings().iter().map(Warning::message);
    if warnings.all(|warning| warning.starts_with("the condition of"))
        == quirks(case).any(|quirk| WARNED.contains(&quirk))
    {
        return Err(format!("the warnings are {:?}", router.warnings()));
    }
    let expected = case.get("rows_alone").unwrap_or(&case["rows"]).as_str().unwrap();
    compare(&router, table, expected)?;

    // As a value it is never NULL.
    let values = builder.build_expression(xml).unwrap().text_batch(&table.batch).unwrap();
    let values = values.into_iter().map(|value| value.map(|text| text.unwrap() == "true"));
    let values = letters(&values.collect::<Vec<_>>());
    if values == expected { Ok(()) } else { Err(format!("as a value: {values}, not {expected}")) }
}

pub fn compare(router: &Router, table: &Table, expected: &str) -> Result<(), String> {
    let differs = table.routes(router).into_iter().find(|(_, routes)| letters(routes) != expected);
    differs.map_or(Ok(()), |(vm, routes)| {
        Err(format!("{vm} VM: {}, not {expected}", letters(&routes)))
    })
}

pub fn letters(routes: &[Route]) -> String {
    let letter = |route: &Route| route.as_ref().map_or('E', |&holds| if holds { 'T' } else { 'F' });
    routes.iter().map(letter).collect()
}

/// The XML with its functions and operators in Hop's own spelling, if that changes any.
fn respelt(xml: &str) -> Option<String> {
    let mut meant = String::new();
    for piece in xml.split_inclusive('<') {
        let spelling = [("function>", &FUNCTIONS[..]), ("operator>", &OPERATORS[..])]
            .into_iter()
            .find_map(|(tag, words)| {
                let word = piece.strip_prefix(tag)?.strip_suffix('<')?.trim();
                let escaped = |known: &&str| known.replace('<', "&lt;").replace('>', "&gt;");
                let word =
                    words.iter().map(escaped).find(|known| known.eq_ignore_ascii_case(word))?;
                Some(format!("{tag}{word}<"))
            });
        meant.push_str(spelling.as_deref().unwrap_or(piece));
    }
    (meant != xml).then_some(meant)
}
