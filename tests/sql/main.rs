//! What Spark's answers do not cover: the wording of errors, limits, parameters and untyped nesting.

mod errors;
mod limits;
mod lists;
mod manual;
mod names;
mod networks;
mod soup;
mod untyped_nesting;
mod warnings;

use rowshunt::{Builder, Row};

/// The value as text, `NULL`, or the refusal or failure.
fn answer(builder: &Builder, expression: &str, row: &(impl Row + ?Sized)) -> String {
    match builder.build_expression(expression) {
        Err(error) => format!("refused: {}", error.message()),
        Ok(mut compiled) => match compiled.text(row) {
            Ok(text) => text.unwrap_or("NULL").to_owned(),
            Err(failure) => format!("failed: {}", failure.fault()),
        },
    }
}
