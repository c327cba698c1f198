//! `rowshunt diff`

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::conditions::Settings;
use super::console::{self, Console};
use super::reading::Reading;
use super::status::Status;
use super::summary::counted;
use crate::files::{Change, Error, Move};

const EXAMPLES: &str = "\
Example:
  rowshunt diff orders.csv --old <(git show HEAD:orders.rules) --new orders.rules";

/// Count the rows that each stream gains and loses by a change of rules
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Diff {
    /// CSV, JSON or Parquet files, or folders [default: standard input]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,

    /// The rules before the change; may be given more than once
    #[arg(long, required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    old: Vec<PathBuf>,

    /// The rules after the change; may be given more than once
    #[arg(long, required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    new: Vec<PathBuf>,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Diff {
    pub(super) fn run(self) -> Result<Status, Error> {
        let (settings, console) = (self.settings.builder()?, Console::new(false));
        let old = self.settings.add_rules(settings.clone(), &self.old)?;
        let new = self.settings.add_rules(settings, &self.new)?;
        let job = self.reading.job(&self.inputs, &console)?;
        let differences = console.finish(job.diff(&old, &new))?;
        let line =
            |Change { stream, gained, lost }: &Change| format!("{stream}\t{gained}\t{lost}\n");
        console::print(differences.changes.iter().map(line).collect())?;
        for Move { place, from, to } in &differences.examples {
            console::say(format_args!("{place}: {} -> {}", from.join(", "), to.join(", ")));
        }
        console::say(format_args!(
            "{} of {} moved",
            differences.moved,
            counted(differences.rows, "row")
        ));
        Ok(if differences.moved == 0 { Status::Decided } else { Status::FOUND })
    }
}
