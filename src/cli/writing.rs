//! The arguments that `route` and `filter` share for their outputs.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum, ValueHint};

use super::gate::Gate;
use crate::Builder;
use crate::files::{Compression, Error, Job};

/// The path that stands for standard output.
pub(super) const STANDARD_OUTPUT: &str = "-";

#[derive(Args)]
pub(super) struct Writing {
    /// Compress the outputs; the extension of a named file decides for that file
    #[arg(long, value_name = "METHOD", ignore_case = true)]
    compress: Option<Compression>,

    /// Write the counts and warnings to this file or `-`, as JSON
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    summary: Option<PathBuf>,

    /// Exit with status 3 if this holds for the counts, as in 'failed > 0.01 * rows'
    #[arg(long, value_name = "CONDITION")]
    fail_if: Option<String>,

    /// Replace existing outputs, and remove the other files of an earlier run
    #[arg(long)]
    force: bool,
}

impl ValueEnum for Compression {
    fn value_variants<'a>() -> &'a [Compression] {
        &[Compression::Gzip, Compression::Zstd]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Compression::Gzip => PossibleValue::new("gzip").alias("gz"),
            Compression::Zstd => PossibleValue::new("zstd").alias("zst"),
        })
    }
}

impl Writing {
    /// Refuses a second use of standard output, which the command itself has `uses` for.
    pub(super) fn check_standard_output(&self, uses: usize) -> Result<(), Error> {
        match uses + usize::from(self.summary.as_ref().is_some_and(|path| path == STANDARD_OUTPUT))
        {
            0 | 1 => Ok(()),
            _ => Err(Error::unusable("standard output is named for two outputs")),
        }
    }

    /// Sets up `job`, and gives the condition to check when it has run.
    pub(super) fn apply(self, job: &mut Job, rules: &Builder) -> Result<Option<Gate>, Error> {
        job.compression = self.compress;
        job.summary_file = self.summary;
        job.force = self.force;
        job.skips_files = self.fail_if.is_none();
        self.fail_if.map(|condition| Gate::new(&condition, rules)).transpose()
    }
}
