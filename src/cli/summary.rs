//! The closing report of a run.

use std::fmt::Write;

use indicatif::HumanCount;

use super::console::{self, BAD, BOLD, Console, DIM, paint};
use super::gate::Gate;
use super::status::Status;
use crate::files::{Error, Summary};

/// The table shows no more streams than this. `--count` lists them all.
const SHOWN_STREAMS: usize = 100;

/// The rows of each output. `default_name` is what the command calls `default`.
pub(super) fn table(
    summary: &Summary,
    default_name: &str,
    is_written: impl Fn(&str) -> bool,
    console: &Console,
) {
    let shown =
        summary.streams.iter().take(SHOWN_STREAMS).map(|(name, rows)| (name.as_str(), *rows));
    let lines: Vec<_> =
        shown.chain([(default_name, summary.default), ("failed", summary.failed)]).collect();
    let name_width = lines.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let count_width = HumanCount(summary.rows).to_string().len().max("rows".len());
    let heading = format!("{:name_width$}  {:>count_width$}", "stream", "rows");
    let mut text = format!("{}\n", paint(BOLD, heading));
    for (at, (name, rows)) in lines.into_iter().enumerate() {
        if at == SHOWN_STREAMS && summary.streams.len() > at {
            let more = format!("({} more streams)", summary.streams.len() - at);
            _ = writeln!(text, "{}", paint(DIM, more));
        }
        let (count, share) =
            (HumanCount(rows).to_string(), 100.0 * rows as f64 / summary.rows.max(1) as f64);
        let style = match rows {
            0 => DIM,
            _ if name == "failed" => BAD,
            _ => Default::default(),
        };
        let remark = if is_written(name) { "" } else { "  not written" };
        let line = format!("{name:name_width$}  {count:>count_width$}  {share:5.1}%{remark}");
        _ = writeln!(text, "{}", paint(style, line));
    }
    let seconds = console.started.elapsed().as_secs_f64();
    _ = write!(text, "{} read in {seconds:.2} s", rows(summary.rows));
    if summary.skipped_files > 0 {
        _ = write!(text, "; {} ruled out, and not read", counted(summary.skipped_files, "file"));
    }
    console::say(text);
}

/// A reader that closes its pipe has seen enough. That is an error only if the run `has_others`, which
/// are results that it did not then complete.
pub(super) fn unless_cut_short(
    result: Result<Summary, Error>,
    has_others: bool,
) -> Result<Summary, Error> {
    match result {
        Err(error) if error.is_closed_pipe() && has_others => Err(Error::unusable(format!(
            "a pipe was closed early, so the other outputs were given up ({error})"
        ))),
        result => result,
    }
}

/// Reports warnings, failures, and the verdict of `--fail-if`.
pub(super) fn conclude(summary: &Summary, gate: Option<Gate>) -> Status {
    summary.warnings.iter().for_each(console::warning);
    let status = report_failures(summary);
    gate.and_then(|gate| gate.judge(summary)).unwrap_or(status)
}

fn report_failures(summary: &Summary) -> Status {
    if summary.failed == 0 {
        return Status::Decided;
    }
    let mut text = format!("{}", paint(BAD, format!("{} failed:", rows(summary.failed))));
    for cause in &summary.causes {
        let place = if cause.rows == 1 { "at" } else { "the first at" };
        _ = write!(
            text,
            "\n  {}, {place} {}\n    {}",
            rows(cause.rows),
            cause.first,
            cause.message
        );
    }
    console::say(text);
    Status::RowsFailed
}

fn rows(count: u64) -> String {
    counted(count, "row")
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
