//! `rowshunt route`

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueHint};

use super::conditions::{Settings, Streams};
use super::console::{self, Console, Rows};
use super::reading::Reading;
use super::{Status, summary};
use crate::files::{Error, Summary};

const EXAMPLES: &str = "\
Examples:
  rowshunt route orders.csv --stream \"ca=State = 'CA'\" --stream 'no_id=ID IS NULL' --out split
  rowshunt route 2024-*.parquet --rules orders.rules --param LIMIT=1000 --count
  tail -f events.jsonl | rowshunt route --rules alerts.rules --tag alerts";

/// Send each row to every stream whose condition it matches
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("result").required(true))]
pub(super) struct Route {
    /// CSV, JSON Lines or Parquet files, perhaps in gzip or zstd [default: standard input]
    #[arg(value_name = "INPUT", value_hint = ValueHint::FilePath)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    streams: Streams,

    /// Write a file here for each stream and for `default`, and `failed` if a row fails
    #[arg(long, group = "result", value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// Print the number of rows of each stream
    #[arg(long, group = "result")]
    count: bool,

    /// Print every row once, with the names of its streams in this new field
    #[arg(long, group = "result", value_name = "COLUMN")]
    tag: Option<String>,

    /// Replace the files of an earlier run
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Route {
    pub(super) fn run(self) -> Result<Status, Error> {
        let rules = self.streams.builder(&self.settings)?;
        let console = Console::new(self.tag.is_some());
        let mut job = self.reading.job(&self.inputs, &console)?;
        job.force = self.force;
        let summary = console.finish(match (&self.out, &self.tag) {
            (Some(folder), _) => job.split(&rules, folder),
            (_, Some(column)) => job.tag(&rules, column, Rows::new()),
            _ => job.count(&rules),
        })?;
        if self.count {
            console::print(counts(&summary))?;
        } else if self.out.is_some() || console.is_watched() {
            summary::table(&summary, "default", &console);
        }
        Ok(summary::conclude(&summary))
    }
}

fn counts(summary: &Summary) -> String {
    let streams = summary.streams.iter().map(|(name, rows)| (name.as_str(), *rows));
    let all = streams.chain([("default", summary.default), ("failed", summary.failed)]);
    all.map(|(name, rows)| format!("{name}\t{rows}\n")).collect()
}
