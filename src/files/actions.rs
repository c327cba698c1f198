//! What can be done with a job.

use std::io::Write;
use std::num::NonZero;
use std::path::Path;

use super::destinations::{Destinations, Target};
use super::explain::explain;
use super::pipeline::{self, Lookup, Survey};
use super::route::Task;
use super::run::Run;
use super::{Error, Explanation, Job, Notation, Summary};
use crate::{Builder, Router};

impl Job {
    /// Compiles the streams for the input's fields, and routes no row.
    pub fn compile(&self, rules: &Builder) -> Result<Router, Error> {
        let run = Run::new(self, rules)?;
        Survey::new(&run, rules, Task::Route { by: &[] }, false)
            .map(|survey| survey.plan().router.clone())
    }

    /// Writes each stream's rows to its destination.
    pub fn route(&self, rules: &Builder, to: Destinations<'_>) -> Result<Summary, Error> {
        pipeline::run(self, rules, None, to)
    }

    /// Counts each stream's rows.
    pub fn count(&self, rules: &Builder) -> Result<Summary, Error> {
        self.route(rules, Destinations::default())
    }

    /// Writes `NAME.EXT` in `folder` for each stream and for `default`, and `failed.EXT` and
    /// `failed.log` if a row fails. If an input is a folder, each stream is a folder of the same
    /// shape. The files appear only once all of them are complete.
    pub fn split(&self, rules: &Builder, folder: impl AsRef<Path>) -> Result<Summary, Error> {
        self.route(rules, Destinations::folder(folder.as_ref()))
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
        let Some((name, _)) = rules.streams.first() else {
            return Err(Error::unusable("there is no condition to filter by"));
        };
        let mut to =
            Destinations { may_skip_files: true, ..Destinations::default() }.writer(name, out);
        for (name, path) in [("default", false_file), ("failed", failed_file)] {
            if let Some(path) = path {
                to = to.with(Some(name), Target::Staged(path.to_owned()));
            }
        }
        self.route(&rules, to)
    }

    /// Writes every row once, with the names of its streams (or `default`, and `failed`) in a new
    /// last field: between semicolons in CSV, and as a list in JSON and Parquet.
    pub fn tag(
        &self,
        rules: &Builder,
        column: &str,
        out: impl Write + Send,
    ) -> Result<Summary, Error> {
        self.route(rules, Destinations::default().tag(column).all_rows(out))
    }

    /// Writes a line for each row, with the value of `expression` under the builder's settings.
    pub fn evaluate(
        &self,
        settings: &Builder,
        expression: &str,
        notation: Notation,
        out: impl Write + Send,
    ) -> Result<Summary, Error> {
        pipeline::run(
            self,
            settings,
            Some((expression, notation)),
            Destinations::default().all_rows(out),
        )
    }

    /// Evaluates each part of each condition for one row. Rows count from 1, below the header.
    pub fn explain(&self, rules: &Builder, row: NonZero<u64>) -> Result<Explanation, Error> {
        self.explain_at(rules, Lookup::Row(row), true)
    }

    /// As [`Job::explain`]. Without `all_streams`, it takes only those that the row matches or fails.
    pub fn explain_at(
        &self,
        rules: &Builder,
        row: Lookup,
        all_streams: bool,
    ) -> Result<Explanation, Error> {
        let run = Run::new(self, rules)?;
        let survey = Survey::new(&run, rules, Task::Route { by: &[] }, false)?;
        explain(pipeline::sample(&survey, row)?, all_streams)
    }
}
