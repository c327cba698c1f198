//! `rowshunt route`

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueHint};

use super::conditions::{Settings, Streams};
use super::console::{self, Console, Rows};
use super::reading::Reading;
use super::status::Status;
use super::summary;
use super::writing::{STANDARD_OUTPUT, Writing};
use crate::files::{Destinations, Error, Summary};
use crate::folded_name;

const EXAMPLES: &str = "\
Examples:
  rowshunt route orders.csv --stream \"ca=State = 'CA'\" --stream 'no_id=ID IS NULL' --out split
  rowshunt route 2024-*.parquet --rules orders.rules --param LIMIT=1000 --count
  rowshunt route drop/ --rules checks.rules --out checked --fail-if 'bad > 0.01 * rows'
  rowshunt route orders.csv --by State --by 'year=year(ordered)' --out by_state --compress zstd
  tail -f events.jsonl | rowshunt route --rules alerts.rules --to page=- --to default=rest.jsonl";

/// Send each row to every stream whose condition it matches
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("result").required(true).multiple(true))]
#[command(mut_group("streams", |streams| streams.required(false)))]
pub(super) struct Route {
    /// CSV, JSON or Parquet files, perhaps in gzip or zstd, or folders [default: standard input]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    streams: Streams,

    /// Write each stream here, `default` too, and `failed` and `failed.log` if a row fails
    #[arg(long, group = "result", value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// Write a stream to a file, a pipe or `-`, as its rows arrive; may be given more than once
    #[arg(long, group = "result", value_name = "STREAM=PATH", value_parser = destination)]
    to: Vec<(String, PathBuf)>,

    /// Print the number of rows of each stream
    #[arg(long, group = "result", conflicts_with_all = ["out", "tag"])]
    count: bool,

    /// Add this field, with the names of a row's streams; alone, it prints every row once
    #[arg(long, group = "result", value_name = "COLUMN")]
    tag: Option<String>,

    /// Make a NAME=VALUE folder for each value; may be given more than once, and needs no stream
    #[arg(long, requires = "out", value_name = "FIELD|NAME=EXPRESSION", value_parser = level)]
    by: Vec<(String, Option<String>)>,

    /// Give each input file its own outputs, as the files of an input folder have
    #[arg(long, requires = "out")]
    keep_files: bool,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

fn destination(argument: &str) -> Result<(String, PathBuf), &'static str> {
    match argument.split_once('=') {
        Some((stream, path)) if !path.is_empty() => Ok((stream.trim().to_owned(), path.into())),
        _ => Err("the stream's name and `=` come first, as in big=big.csv"),
    }
}

/// A level of folders: its name, and its expression unless it is a field.
fn level(argument: &str) -> Result<(String, Option<String>), &'static str> {
    match argument.split_once('=') {
        None => Ok((argument.trim().trim_matches('`').to_owned(), None)),
        Some((name, expression)) if !name.ends_with(['<', '>', '!']) => {
            Ok((name.trim().to_owned(), Some(expression.to_owned())))
        }
        Some(_) => Err("the folders' name and `=` come first, as in 'big=total >= 100'"),
    }
}

impl Route {
    pub(super) fn run(self) -> Result<Status, Error> {
        let (rules, to) = (self.streams.builder(&self.settings)?, self.destinations());
        if rules.streams.is_empty() && self.by.is_empty() {
            return Err(Error::unusable(
                "there is nothing to route by: give --stream, --rules or --by",
            ));
        }
        let printed = self.to.iter().filter(|(_, path)| path == STANDARD_OUTPUT).count()
            + usize::from(self.prints_all_rows());
        self.writing.check_standard_output(printed + usize::from(self.count))?;
        let console = Console::new(printed > 0);
        let mut job = self.reading.job(&self.inputs, &console)?;
        job.protected = self.streams.files(&self.settings);
        let gate = self.writing.apply(&mut job, &rules)?;
        let has_others = self.out.is_some()
            || self.to.len() > 1
            || self.count
            || gate.is_some()
            || job.summary_file.is_some();
        let summary = summary::unless_cut_short(console.finish(job.route(&rules, to)), has_others)?;
        if self.count {
            console::print(counts(&summary))?;
        } else if self.out.is_some() || !self.to.is_empty() || console.is_watched() {
            let has_path =
                |name: &str| self.to.iter().any(|(own, _)| folded_name(own) == folded_name(name));
            let is_written =
                |name: &str| self.out.is_some() || self.to.is_empty() || has_path(name);
            summary::table(&summary, "default", is_written, &console);
        }
        Ok(summary::conclude(&summary, gate))
    }

    fn prints_all_rows(&self) -> bool {
        self.tag.is_some() && self.out.is_none() && self.to.is_empty()
    }

    fn destinations(&self) -> Destinations<'static> {
        let mut to = self.out.as_ref().map(Destinations::folder).unwrap_or_default();
        for (name, expression) in &self.by {
            to = match expression {
                Some(expression) => to.by(name, expression),
                None => to.by_field(name),
            };
        }
        for (stream, path) in &self.to {
            to = if path == STANDARD_OUTPUT {
                to.writer(stream, Rows::new())
            } else {
                to.path(stream, path)
            };
        }
        if let Some(column) = &self.tag {
            to = to.tag(column);
        }
        if self.prints_all_rows() {
            to.all_rows(Rows::new())
        } else {
            to.keep_files(self.keep_files)
        }
    }
}

fn counts(summary: &Summary) -> String {
    let streams = summary.streams.iter().map(|(name, rows)| (name.as_str(), *rows));
    let all = streams.chain([("default", summary.default), ("failed", summary.failed)]);
    all.map(|(name, rows)| format!("{name}\t{rows}\n")).collect()
}
