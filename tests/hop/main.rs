//! Hop's conditions beyond the recorded answers, their conversion, and the files that hold rules.

mod conditions;
mod convert;
mod limits;
mod pipelines;
mod rules;
mod switch;
mod xml;

use rowshunt::{Builder, Router, Row};

/// The streams that a row goes to, with `default` or `failed` where it does.
fn streams<R: Row + ?Sized>(router: &Router, row: &R) -> Vec<String> {
    let mut vm = router.vm();
    let outcome = vm.route(row);
    let matched = outcome.matched().map(|stream| router.streams()[stream].as_str());
    let other = [("default", outcome.is_default()), ("failed", !outcome.failures().is_empty())];
    matched
        .chain(other.iter().filter(|(_, goes)| *goes).map(|(name, _)| *name))
        .map(str::to_owned)
        .collect()
}

/// What the user reads when a builder is refused.
fn refusal(builder: &Builder) -> String {
    builder.build().expect_err("it compiles").to_string()
}
