//! `rowshunt test`

use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::conditions::{Settings, Streams};
use super::console::{self, BAD, BOLD, Console, GOOD, paint};
use super::reading::Reading;
use super::status::Status;
use super::summary::counted;
use super::why;
use crate::files::{Error, Mismatch, TestReport};

const EXAMPLES: &str = "\
Examples:
  rowshunt route sample.csv --rules orders.rules --tag to > examples.csv
  rowshunt test examples.csv --rules orders.rules --expect to";

/// Check rules against rows that name the streams they belong in
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Test {
    /// CSV, JSON or Parquet files of examples [default: standard input]
    #[arg(value_name = "EXAMPLES", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    streams: Streams,

    /// The field that names each row's streams, as `route --tag` writes it
    #[arg(long, value_name = "COLUMN")]
    expect: String,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Test {
    pub(super) fn run(self) -> Result<Status, Error> {
        let (rules, console) = (self.streams.builder(&self.settings)?, Console::new(false));
        let job = self.reading.job(&self.inputs, &console)?;
        let report = console.finish(job.test(&rules, &self.expect))?;
        if report.examples == 0 {
            return Err(Error::unusable("there is no example to test"));
        }
        console::print(render(&report))?;
        Ok(if report.mismatched == 0 { Status::Decided } else { Status::FOUND })
    }
}

fn render(TestReport { examples, mismatched, mismatches, unmatched }: &TestReport) -> String {
    let mut out = String::new();
    for Mismatch { expected, unknown, explanation } in mismatches {
        out += &why::render(explanation, 0);
        if !expected.is_empty() {
            _ = writeln!(out, "expected: {}", paint(BOLD, expected.join(", ")));
        }
        unknown.iter().for_each(|name| _ = writeln!(out, "the rules have no stream `{name}`"));
        out.push('\n');
    }
    if !unmatched.is_empty() {
        _ = writeln!(out, "no example matches: {}", unmatched.join(", "));
    }
    let examples = counted(*examples, "example");
    _ = match mismatched {
        0 => writeln!(out, "{}: {examples}", paint(GOOD, "ok")),
        _ => writeln!(out, "{}: {mismatched} of {examples}", paint(BAD, "mismatched")),
    };
    out
}
