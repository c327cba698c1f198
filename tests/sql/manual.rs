//! Each function's example, and the page that is made from the registry.
//!
//! `UPDATE_DOCS=1 cargo test --test sql manual` rewrites the page.
#![cfg(feature = "hashes")]

use std::fmt::Write;

use rowshunt::{Builder, functions};

#[test]
fn each_example_gives_its_value() {
    let wrong: Vec<_> = functions()
        .filter_map(|(_, function)| {
            let (example, expected) = function.example;
            let found = match Builder::default().build_expression(example) {
                Ok(mut expression) => match expression.text(&[]) {
                    Ok(text) => text.unwrap_or("NULL").to_owned(),
                    Err(failure) => failure.to_string(),
                },
                Err(error) => error.to_string(),
            };
            (found != expected).then(|| format!("{example} gives {found}, not {expected}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_page_of_functions_is_current() {
    let mut page = "# Functions\n\nThese follow Spark 4.3. `rowshunt functions [NAME]` prints the same, and \
        [SQL conditions](sql.md) has the\nsyntax, the types and what is refused. The page is made from \
        the entries in `src/functions`.\n"
        .to_owned();
    let mut heading = "";
    for (family, function) in functions() {
        if std::mem::replace(&mut heading, family) != family {
            write!(
                page,
                "\n## {family}\n\n| Function | What it gives | Example |\n|---|---|---|\n"
            )
            .unwrap();
        }
        let aliases: String = function.aliases.iter().map(|alias| format!(", `{alias}`")).collect();
        let (example, value) = function.example;
        let cells = [
            format!("`{}`{aliases}", function.signature),
            function.about.to_owned(),
            format!("`{example}` is `{value}`"),
        ];
        writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', r"\|")).join(" | ")).unwrap();
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/functions.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run this test with UPDATE_DOCS=1");
}
