//! `rowshunt why`

use std::fmt::Write;
use std::num::NonZero;
use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueHint};

use super::conditions::{Settings, Streams};
use super::console::{self, BAD, BOLD, Console, DIM, DOUBTFUL, GOOD, paint};
use super::flags;
use super::reading::Reading;
use super::status::Status;
use crate::Fault;
use crate::files::{Error, Explanation, Lookup, Part};

const EXAMPLES: &str = "Example:\n  rowshunt why orders.csv --rules orders.rules --row 3";

/// With more streams than fit on a few screens, those that the row does not reach are left out.
const FEW_STREAMS: usize = 20;

const SHOWN_PART_CHARS: usize = 72;
const SHOWN_ROW_CHARS: usize = 400;

/// Show the value of each part of each condition, for one row
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("which").required(true))]
pub(super) struct Why {
    /// A CSV, JSON Lines or Parquet file [default: standard input]
    #[arg(value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,

    /// The row's number; the first below the header is 1
    #[arg(long, group = "which", value_name = "N")]
    row: Option<NonZero<u64>>,

    /// A line of the row, as errors cite it
    #[arg(long, group = "which", value_name = "N")]
    line: Option<NonZero<u64>>,

    /// Show every stream, even if there are more than 20 [default: then those that match or fail]
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    streams: Streams,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,
}

impl Why {
    pub(super) fn run(self) -> Result<Status, Error> {
        let rules = self.streams.builder(&self.settings)?;
        let console = Console::new(false);
        let job = self.reading.job(self.input.as_slice(), &console)?;
        let row =
            self.row.map(Lookup::Row).or(self.line.map(Lookup::Line)).expect("clap requires one");
        let all_streams = self.all || rules.streams.len() <= FEW_STREAMS;
        let explanation = console.finish(job.explain_at(&rules, row, all_streams))?;
        console::print(render(&explanation, rules.streams.len()))?;
        let has_failed = explanation.outputs.last().is_some_and(|name| name == "failed");
        Ok(if has_failed { Status::RowsFailed } else { Status::Decided })
    }
}

/// `streams` is the number of all streams, if a note should count those that are not shown.
pub(super) fn render(
    Explanation { place, text, outputs, conditions }: &Explanation,
    streams: usize,
) -> String {
    let mut out = format!("{}\n", paint(BOLD, place));
    if let Some(text) = text {
        _ = writeln!(out, "{}", paint(DIM, cut(text, SHOWN_ROW_CHARS)));
    }
    match conditions {
        Err(fault) => _ = writeln!(out, "\n{}", failure(fault)),
        Ok(conditions) => {
            for (name, condition) in conditions {
                _ = writeln!(out, "\n{}", paint(BOLD, name));
                let mut lines = Vec::new();
                flatten(condition, "  ", "  ", &mut lines);
                let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
                lines
                    .iter()
                    .for_each(|(label, value)| _ = writeln!(out, "{label:width$}  {value}"));
            }
            if let others @ 1.. = streams.saturating_sub(conditions.len()) {
                let note =
                    format!("({others} other streams did not take the row; --all shows them)");
                _ = writeln!(out, "\n{}", paint(DIM, note));
            }
        }
    }
    _ = writeln!(out, "\ngoes to: {}", paint(BOLD, outputs.join(", ")));
    out
}

/// `branch` starts the part's own line, and `trunk` the lines below it.
fn flatten(part: &Part, branch: &str, trunk: &str, lines: &mut Vec<(String, String)>) {
    let value = match part.value.as_deref() {
        Ok("true") => paint(GOOD, "true").to_string(),
        Ok("NULL") => paint(DOUBTFUL, "NULL").to_string(),
        Ok(value) => cut(value, SHOWN_PART_CHARS),
        // The innermost part that fails tells the cause.
        Err(_) if part.parts.iter().any(|inner| inner.value == part.value) => {
            paint(BAD, "fails").to_string()
        }
        Err(fault) => failure(fault),
    };
    lines.push((format!("{branch}{}", cut(&part.text, SHOWN_PART_CHARS)), value));
    for (at, inner) in part.parts.iter().enumerate() {
        let is_last = at + 1 == part.parts.len() && !part.is_abridged;
        let (twig, below) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        flatten(inner, &format!("{trunk}{twig}"), &format!("{trunk}{below}"), lines);
    }
    if part.is_abridged {
        lines.push((format!("{trunk}└─ ..."), String::new()));
    }
}

fn failure(fault: &Fault) -> String {
    format!("{} {}", paint(BAD, "fails:"), flags::respell(&fault.to_string()))
}

fn cut(text: &str, chars: usize) -> String {
    text.char_indices()
        .nth(chars)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}
