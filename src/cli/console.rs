//! What the user sees beside the rows: progress, warnings and errors, all on standard error.
//!
//! `anstream` leaves the colours out where there is no terminal, or NO_COLOR is set. Nothing can be
//! done about a standard error that cannot be written, so such errors are ignored.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anstream::AutoStream;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::flags;
use crate::Warning;
use crate::files::{Error, Place, Watcher};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const BAD: Style = AnsiColor::BrightRed.on_default().bold();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();

/// So many failed rows are reported at once. After those, one more is reported in each interval.
const FIRST_FAILURES: u64 = 5;
const FAILURE_INTERVAL: Duration = Duration::from_secs(1);

/// A shorter run shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(300);
const BAR: &str = "{wide_bar} {percent:>3}%  {bytes_per_sec:>12}  {eta:>3} left";
const BAR_FOR_PIPE: &str = "{spinner} {bytes}  {bytes_per_sec}";

pub(super) fn paint(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{style}")?;
        text.fmt(f)?;
        write!(f, "{style:#}")
    })
}

pub(super) fn say(text: impl Display) {
    _ = write_whole(io::stderr(), flags::respell(&format!("{text}\n")));
}

/// Writes a report to standard output.
pub(super) fn print(text: String) -> Result<(), Error> {
    Ok(write_whole(io::stdout(), text)?)
}

/// One write, so that lines stay whole and a long report is quick.
fn write_whole(mut stream: impl anstream::stream::RawStream, text: String) -> io::Result<()> {
    match AutoStream::choice(&stream) {
        anstream::ColorChoice::Never => {
            stream.write_all(anstream::adapter::strip_str(&text).to_string().as_bytes())
        }
        _ => stream.write_all(text.as_bytes()),
    }
}

pub(super) fn note(text: impl Display) {
    say(format_args!("{}: {text}", paint(BOLD, "note")));
}

pub(super) fn warning(text: impl Display) {
    say(format_args!("{}: {text}", paint(DOUBTFUL, "warning")));
}

pub(super) fn alarm(text: impl Display) {
    say(format_args!("{}: {text}", paint(BAD, "error")));
}

pub(super) fn warnings(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| say(warning.to_colored_string()));
}

pub(super) fn error(error: &Error) {
    match error {
        Error::Compile { error, note: about_header } => {
            say(error.to_colored_string());
            about_header.iter().for_each(note);
        }
        other => alarm(other),
    }
}

/// Watches one run.
pub(super) struct Console {
    pub(super) started: Instant,
    shows_bar: bool,
    bar: OnceLock<ProgressBar>,
    bytes_read: AtomicU64,
    failures: Mutex<Failures>,
}

#[derive(Default)]
struct Failures {
    shown: u64,
    /// The failed rows since the last one that was shown, and when that was.
    unshown: u64,
    last: Option<Instant>,
}

impl Console {
    /// A bar would get in the way of rows that reach the same terminal, through a pipe or not.
    pub(super) fn new(prints_rows: bool) -> Arc<Console> {
        let output = same_file::Handle::stdout().and_then(|output| output.as_file().metadata());
        let prints_to_file = output.is_ok_and(|output| output.is_file());
        Arc::new(Console {
            started: Instant::now(),
            shows_bar: io::stderr().is_terminal() && (!prints_rows || prints_to_file),
            bar: OnceLock::new(),
            bytes_read: AtomicU64::new(0),
            failures: Mutex::default(),
        })
    }

    /// Takes the bar off the screen when a run has ended, well or not.
    pub(super) fn finish<T>(&self, result: T) -> T {
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
        result
    }

    /// Whether someone is looking at standard error, and the rows go elsewhere.
    pub(super) fn is_watched(&self) -> bool {
        self.shows_bar
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }
}

impl Watcher for Console {
    fn compiled(&self, found: &[Warning]) {
        warnings(found);
    }

    fn progress(&self, bytes: u64, total: Option<u64>) {
        self.bytes_read.store(bytes, Relaxed);
        if self.shows_bar && self.started.elapsed() > BAR_DELAY {
            let new_bar = || {
                let style =
                    ProgressStyle::with_template(if total.is_some() { BAR } else { BAR_FOR_PIPE });
                let bar = ProgressBar::new(total.unwrap_or(u64::MAX)).with_position(bytes);
                bar.reset_eta();
                bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            };
            self.bar.get_or_init(new_bar).set_position(bytes);
        }
    }

    fn respell(&self, message: String) -> String {
        flags::respell(&message)
    }

    /// The row itself is left out, as users' data does not belong in a log.
    fn failed_row(&self, place: &Place, cause: &dyn Display, _: Option<&str>) {
        let Ok(mut failures) = self.failures.lock() else { return };
        let is_recent = |last: Instant| last.elapsed() < FAILURE_INTERVAL;
        if failures.shown >= FIRST_FAILURES && failures.last.is_some_and(is_recent) {
            failures.unshown += 1;
            return;
        }
        let others = match std::mem::take(&mut failures.unshown) {
            0 => String::new(),
            count => format!(" (and {} more since the last report)", HumanCount(count)),
        };
        (failures.shown, failures.last) = (failures.shown + 1, Some(Instant::now()));
        let report = || say(format_args!("{}: {place}: {cause}{others}", paint(BAD, "failed")));
        self.bar.get().map_or_else(report, |bar| bar.suspend(report));
    }
}

/// Standard output for rows. It refuses to spill Parquet or compressed rows onto a terminal.
pub(super) struct Rows {
    is_unchecked_terminal: bool,
}

impl Rows {
    pub(super) fn new() -> Rows {
        Rows { is_unchecked_terminal: io::stdout().is_terminal() }
    }
}

impl Write for Rows {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The first write of a Parquet output is its magic number alone.
        let is_binary = matches!(bytes, b"PAR1" | [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..]);
        if self.is_unchecked_terminal && is_binary {
            return Err(io::Error::other(
                "Parquet and compressed rows are not for a terminal; add > FILE",
            ));
        }
        self.is_unchecked_terminal = false;
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
