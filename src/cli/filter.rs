//! `rowshunt filter`

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::conditions::Settings;
use super::console::{Console, Rows};
use super::reading::Reading;
use super::status::Status;
use super::summary;
use super::writing::Writing;
use crate::files::Error;

const EXAMPLES: &str = "\
Examples:
  rowshunt filter \"State = 'CA' AND total > 100\" orders.csv > big.csv
  rowshunt filter @pipeline.hpl --step 'Filter rows' orders.csv --false rest.csv
  tail -f app.jsonl | rowshunt filter \"request.status >= 500\"";

/// Print the rows for which a condition is true
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Filter {
    /// SQL, Hop XML, or @FILE
    #[arg(allow_hyphen_values = true)]
    condition: String,

    /// CSV, JSON or Parquet files, perhaps in gzip or zstd, or folders [default: standard input]
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,

    /// Write the rows for which it is false or NULL to this file
    #[arg(long = "false", value_name = "FILE", value_hint = ValueHint::FilePath)]
    false_file: Option<PathBuf>,

    /// Write the rows that fail to this file [default: report the first few on standard error]
    #[arg(long = "failed", value_name = "FILE", value_hint = ValueHint::FilePath)]
    failed_file: Option<PathBuf>,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Filter {
    pub(super) fn run(self) -> Result<Status, Error> {
        let rules =
            self.settings.add_stream(self.settings.builder()?, "filter", &self.condition)?;
        self.writing.check_standard_output(1)?;
        let console = Console::new(true);
        let mut job = self.reading.job(&self.inputs, &console)?;
        job.protected = self.settings.files([&self.condition]);
        let gate = self.writing.apply(&mut job, &rules)?;
        let (false_file, failed_file) = (self.false_file.as_deref(), self.failed_file.as_deref());
        let has_others =
            false_file.or(failed_file).is_some() || gate.is_some() || job.summary_file.is_some();
        let result = console.finish(job.filter(&rules, Rows::new(), false_file, failed_file));
        let mut summary = summary::unless_cut_short(result, has_others)?;
        if console.is_watched() {
            summary.streams[0].0 = "true".to_owned();
            summary::table(&summary, "false", |_| true, &console);
        }
        Ok(summary::conclude(&summary, gate))
    }
}
