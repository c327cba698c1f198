//! `rowshunt check`

use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::conditions::{Settings, Streams};
use super::console::{self, BAD, BOLD, Console, GOOD, paint};
use super::reading::{Reading, is_keyboard};
use super::status::Status;
use super::summary;
use crate::Router;
use crate::files::Error;

const EXAMPLES: &str = "\
Examples:
  rowshunt check orders.csv --rules orders.rules --first-match
  rowshunt check --stream 'big=total > 100' --schema 'total double' --bytecode";

/// Compile conditions, and list their errors, warnings and the fields that they read
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Check {
    /// A file whose fields the conditions must fit; without one, any name is a field
    #[arg(value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,

    #[command(flatten)]
    streams: Streams,

    /// Exit with 1 if there is a warning
    #[arg(long)]
    strict: bool,

    /// Also list the bytecode and the index
    #[arg(long)]
    bytecode: bool,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Check {
    pub(super) fn run(self) -> Result<Status, Error> {
        let (rules, inputs) = (self.streams.builder(&self.settings)?, self.input.as_slice());
        let router = if is_keyboard(inputs) {
            rules.build().inspect(|router| console::warnings(router.warnings()))?
        } else {
            self.reading.job(inputs, &Console::new(false))?.compile(&rules)?
        };
        let passes = !self.strict || router.warnings().is_empty();
        let mut report = describe(&router, passes);
        if self.bytecode {
            _ = write!(report, "\n{}", router.bytecode());
        }
        console::print(report)?;
        Ok(if passes { Status::Decided } else { Status::FOUND })
    }
}

fn describe(router: &Router, passes: bool) -> String {
    let counted = |count: usize, noun| summary::counted(count as u64, noun);
    let (streams, warnings) =
        (counted(router.streams().len(), "stream"), counted(router.warnings().len(), "warning"));
    let verdict = if passes { paint(GOOD, "ok") } else { paint(BAD, "not ok") };
    let mut text = format!("{verdict}: {streams}, {warnings}\n");
    _ = writeln!(text, "{}", paint(BOLD, counted(router.fields().len(), "field") + " read"));
    let width = router.fields().map(|field| field.name().chars().count()).max().unwrap_or(0);
    router
        .fields()
        .for_each(|field| _ = writeln!(text, "  {:width$}  {}", field.name(), field.ty()));
    text
}
