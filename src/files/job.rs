//! The inputs, how to read them, and what can be done with them.

use std::fmt;
use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use same_file::Handle;

use super::explain::explain;
use super::input::Input;
use super::read::{STANDARD_INPUT, open_regular};
use super::route::Task;
use super::run::Run;
use super::write::{Sink, Staging, Unfinished, file_name};
use super::{Error, Explanation, Format, Notation, Place, Quote, Summary};
use crate::{Builder, Router, Warning};

/// Input files, and the settings for reading them.
///
/// Each method takes the conditions as a [`Builder`], and compiles them for the input's fields.
/// The fields of the builder's own schema declare types for CSV columns and JSON keys.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("in.csv");
/// # std::fs::write(&path, "id;total\n1;NA\n2;7\n")?;
/// let mut job = rowshunt::files::Job::new([path]);
/// job.nulls.push("NA".to_owned());
///
/// let summary = job.count(&rowshunt::Builder::default().stream("unknown", "total IS NULL"))?;
/// assert_eq!((summary.streams[0].1, summary.default), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Job {
    pub(super) inputs: Vec<PathBuf>,
    /// Without one, an input's first bytes and its extension decide.
    pub format: Option<Format>,
    /// The ASCII character between cells. Without one, the header decides.
    pub delimiter: Option<u8>,
    /// The ASCII character that makes the next one plain text, inside a quoted cell.
    pub escape: Option<u8>,
    /// Without one, cells may be in `"`, but a line break between tabs that looks like the end of a
    /// row stops the run.
    pub quote: Option<Quote>,
    /// The ASCII character that starts a line which is no row.
    pub comment: Option<u8>,
    /// The header's line, counted from 1. Without one, the conditions' fields decide.
    pub header_line: Option<NonZero<u64>>,
    /// Whether a CSV row may leave out its last cells, which are then NULL.
    pub short_rows: bool,
    /// The array that holds the rows of a JSON document, as in `Records` or `data.items`.
    pub rows: Option<String>,
    /// Without a header, columns take the builder's field names in order, or are `_c0`, `_c1`...
    pub has_header: bool,
    /// A label such as `windows-1252`, for text that is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
    /// Further spellings of NULL in a CSV cell or a JSON string.
    pub nulls: Vec<String>,
    /// The default is one for each core.
    pub threads: Option<NonZero<usize>>,
    /// How much input a thread takes at a time. It changes only speed and memory.
    pub buffer_bytes: Option<NonZero<usize>>,
    /// Whether output files may replace existing ones. They never replace an input.
    pub force: bool,
    /// Setting this, from any thread, ends the run with [`Error::Stopped`] at its next piece of input.
    pub stop: Arc<AtomicBool>,
    /// Who is told what happens during the run.
    pub watcher: Arc<dyn Watcher>,
    /// Where the run keeps its unfinished files, if another thread may have to remove them.
    pub(crate) unfinished: Option<Unfinished>,
}

/// Hears what happens while a [`Job`] runs.
#[expect(unused_variables)]
pub trait Watcher: Send + Sync {
    /// The conditions have compiled, and no row has been routed yet.
    fn compiled(&self, warnings: &[Warning]) {}

    /// So many bytes of the inputs have been read. A pipe has no total.
    fn progress(&self, bytes: u64, total: Option<u64>) {}

    /// A row has failed in a [`Job::filter`] that has no file for it. Parquet rows have no text.
    fn failed_row(&self, place: &Place, cause: &dyn fmt::Display, text: Option<&str>) {}
}

impl Watcher for () {}

impl Job {
    /// A job on these files, in this order. `-`, or no file at all, is standard input.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Job {
        let mut inputs: Vec<_> = inputs.into_iter().map(Into::into).collect();
        if inputs.is_empty() {
            inputs.push(STANDARD_INPUT.into());
        }
        Job {
            inputs,
            format: None,
            delimiter: None,
            escape: None,
            quote: None,
            comment: None,
            header_line: None,
            short_rows: false,
            rows: None,
            has_header: true,
            encoding: None,
            nulls: Vec::new(),
            threads: None,
            buffer_bytes: None,
            force: false,
            stop: Arc::default(),
            watcher: Arc::new(()),
            unfinished: None,
        }
    }

    /// Compiles the streams for the input's fields, and routes no row.
    pub fn compile(&self, rules: &Builder) -> Result<Router, Error> {
        Input::with_router(&Run::new(self, rules), rules).map(|(_, router)| router)
    }

    /// Counts each stream's rows.
    pub fn count(&self, rules: &Builder) -> Result<Summary, Error> {
        let run = Run::new(self, rules);
        let (input, router) = Input::with_router(&run, rules)?;
        input.run(&Task::Copy { router, reports_failed: false }, Vec::new())
    }

    /// Writes `NAME.EXT` in `folder` for each stream and for `default`, and `failed.EXT` if a row
    /// fails. The files appear only once all of them are complete.
    pub fn split(&self, rules: &Builder, folder: impl AsRef<Path>) -> Result<Summary, Error> {
        let (run, folder) = (Run::new(self, rules), folder.as_ref());
        let (input, router) = Input::with_router(&run, rules)?;
        let task = Task::Copy { router, reports_failed: false };
        let mut staging = Staging::new(self, task.output_names().count());
        staging.make_folder(folder)?;
        let extension = input.format().extension_for(&self.inputs[0]);
        let paths = task.output_names().map(|name| folder.join(file_name(name, extension)));
        let sinks = paths.map(|path| staging.add(path).map(Some)).collect::<Result<_, _>>()?;
        let summary = input.run(&task, sinks)?;
        staging.commit(summary.failed == 0)?;
        Ok(summary)
    }

    /// Writes the rows of the builder's first stream to `out`. The rows for which it is false or
    /// NULL, and those that fail, go to their files if these are given.
    pub fn filter(
        &self,
        rules: &Builder,
        out: impl Write + Send,
        false_file: Option<&Path>,
        failed_file: Option<&Path>,
    ) -> Result<Summary, Error> {
        let mut rules = rules.clone();
        rules.streams.truncate(1);
        if rules.streams.is_empty() {
            return Err(Error::unusable("there is no condition to filter by"));
        }
        let run = Run::new(self, &rules);
        let (input, router) = Input::with_router(&run, &rules)?;
        let mut staging = Staging::new(self, 2);
        let mut sinks = vec![Some(Sink::live("the output", out))];
        for path in [false_file, failed_file] {
            sinks.push(path.map(|path| staging.add_chosen(path)).transpose()?);
        }
        let task = Task::Copy { router, reports_failed: failed_file.is_none() };
        let summary = input.run(&task, sinks)?;
        staging.commit(false)?;
        Ok(summary)
    }

    /// Writes every row once, with the names of its streams (or `default`, and `failed`) in a new
    /// last field: between semicolons in CSV, and as a list in JSON and Parquet.
    pub fn tag(
        &self,
        rules: &Builder,
        column: &str,
        out: impl Write + Send,
    ) -> Result<Summary, Error> {
        let run = Run::new(self, rules);
        let (input, router) = Input::with_router(&run, rules)?;
        input.check_new_field(column)?;
        input.run(&Task::Tag { router, column }, vec![Some(Sink::live("the output", out))])
    }

    /// Writes a line for each row, with the value of `expression` under the builder's settings.
    pub fn evaluate(
        &self,
        settings: &Builder,
        expression: &str,
        notation: Notation,
        out: impl Write + Send,
    ) -> Result<Summary, Error> {
        let run = Run::new(self, settings);
        let (input, expression) = Input::with_expression(&run, settings, expression)?;
        let task = Task::Print(Box::new(Mutex::new(expression)), notation);
        input.run(&task, vec![Some(Sink::live("the output", out))])
    }

    /// Evaluates each part of each condition for one row. Rows count from 1, below the header.
    pub fn explain(&self, rules: &Builder, row: NonZero<u64>) -> Result<Explanation, Error> {
        let run = Run::new(self, rules);
        let (input, router) = Input::with_router(&run, rules)?;
        explain(input, &router, row.get())
    }

    /// Whether `file` is one of the inputs.
    pub(crate) fn reads(&self, file: &Handle) -> bool {
        let inputs = self.inputs.iter().filter_map(|path| open_regular(path));
        inputs.filter_map(|input| Handle::from_file(input).ok()).any(|input| input == *file)
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
