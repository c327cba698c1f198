//! The arguments that say how inputs are read.

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::console::Console;
use super::signals::stop_on_signals;
use crate::files::{Error, Format, Job, Quote};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(super) struct Reading {
    /// The input's format [default: by its content and extension]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The character between cells, or `tab` [default: as in the header]
    #[arg(long, value_name = "CHARACTER", value_parser = character)]
    delimiter: Option<u8>,

    /// The character around cells, or `none` if quotes are plain text [default: "]
    #[arg(long, value_name = "CHARACTER", value_parser = quote)]
    quote: Option<Quote>,

    /// The character that escapes a quote inside quotes, usually \; "" is always understood
    #[arg(long, value_name = "CHARACTER", value_parser = character)]
    escape: Option<u8>,

    /// Lines that start with this character are not rows
    #[arg(long, value_name = "CHARACTER", value_parser = character)]
    comment: Option<u8>,

    /// The header's line; the lines above it are titles [default: the first with the fields]
    #[arg(long, value_name = "N", conflicts_with = "no_header")]
    header_line: Option<NonZero<u64>>,

    /// Rows may leave out their last cells, which are then NULL
    #[arg(long)]
    short_rows: bool,

    /// The array that holds a JSON document's rows, such as Records or data.items
    #[arg(long, value_name = "PATH")]
    rows: Option<String>,

    /// There is no header: the columns are _c0, _c1 and so on, or as --schema names them
    #[arg(long)]
    no_header: bool,

    /// The input's encoding, such as windows-1252; outputs keep it [default: UTF-8, or as marked]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Format] {
        &[Format::Csv, Format::Tsv, Format::JsonLines, Format::Parquet]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Format::Csv => PossibleValue::new("csv"),
            Format::Tsv => PossibleValue::new("tsv"),
            Format::JsonLines => PossibleValue::new("jsonl").aliases(["json", "ndjson"]),
            Format::Parquet => PossibleValue::new("parquet"),
        })
    }
}

fn character(argument: &str) -> Result<u8, &'static str> {
    match argument.as_bytes() {
        [byte] => Ok(*byte),
        br"\\" => Ok(b'\\'),
        br"\t" | b"tab" | b"TAB" => Ok(b'\t'),
        _ => Err("it must be one ASCII character, or `tab`"),
    }
}

fn quote(argument: &str) -> Result<Quote, &'static str> {
    match argument.as_bytes() {
        [byte] => Ok(Quote::Character(*byte)),
        other if other.eq_ignore_ascii_case(b"none") => Ok(Quote::None),
        _ => Err("it must be one ASCII character, or `none`"),
    }
}

/// Whether reading `inputs` would mean waiting for someone to type.
pub(super) fn is_keyboard(inputs: &[PathBuf]) -> bool {
    inputs.is_empty() && io::stdin().is_terminal()
}

impl Reading {
    pub(super) fn job(self, inputs: &[PathBuf], console: &Arc<Console>) -> Result<Job, Error> {
        let mut job = Job::new(inputs);
        job.format = self.format;
        job.delimiter = self.delimiter;
        job.escape = self.escape;
        job.quote = self.quote;
        job.comment = self.comment;
        job.header_line = self.header_line;
        job.short_rows = self.short_rows;
        job.rows = self.rows;
        job.has_header = !self.no_header;
        job.encoding = self.encoding;
        job.threads = self.threads;
        job.watcher = Arc::clone(console) as _;
        if is_keyboard(inputs) {
            super::console::note(
                "there is no INPUT, so rows are read from the keyboard; Ctrl-D ends them",
            );
        }
        stop_on_signals(&mut job)?;
        Ok(job)
    }
}
