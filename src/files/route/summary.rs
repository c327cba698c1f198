//! The totals of a run.

use std::fmt;
use std::sync::Arc;

use super::sheet::{Reason, Sheet};

/// How many rows went where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The rows of all inputs.
    pub rows: u64,
    /// Each stream's name and rows, in order.
    pub streams: Vec<(String, u64)>,
    /// The rows that matched nothing and failed nothing.
    pub default: u64,
    /// The rows that are malformed, or for which a condition could not be evaluated.
    pub failed: u64,
    /// Why rows failed, in the order of each cause's first row.
    pub causes: Vec<Cause>,
    /// Slips that only the rows could show, such as a JSON field that none of them had.
    pub warnings: Vec<String>,
}

/// The rows that failed in one way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// How many there are.
    pub rows: u64,
    /// Where the first is.
    pub first: Place,
    /// Why the first failed.
    pub message: String,
    reason: Reason,
}

/// Where a row is: its first line in a text file, or its number in a Parquet file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    input: Arc<str>,
    unit: &'static str,
    number: u64,
}

impl Place {
    pub(crate) fn line(input: &Arc<str>, number: u64) -> Place {
        Place { input: Arc::clone(input), unit: "line", number }
    }

    pub(crate) fn row(input: &Arc<str>, number: u64) -> Place {
        Place { input: Arc::clone(input), unit: "row", number }
    }

    pub(crate) fn advance(&mut self, count: u64) {
        self.number += count;
    }

    /// The input's path, or `standard input`.
    pub fn input(&self) -> &str {
        &self.input
    }

    /// The line or row, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.input, self.unit, self.number)
    }
}

impl Summary {
    pub(crate) fn new(streams: &[String]) -> Summary {
        let streams = streams.iter().map(|name| (name.clone(), 0)).collect();
        Summary { streams, ..Summary::default() }
    }

    /// Adds the next piece of input. `place_of` is asked about its rows in order.
    pub(crate) fn add(&mut self, sheet: &Sheet, mut place_of: impl FnMut(usize) -> Place) {
        self.rows += sheet.rows;
        for output in sheet.selection.outputs() {
            let total = match self.streams.get_mut(output) {
                Some((_, rows)) => rows,
                None if output == sheet.default_output() => &mut self.default,
                None => &mut self.failed,
            };
            *total += sheet.selection.count(output);
        }
        for noted in &sheet.causes {
            let if_new = noted.reason.clone().at(self.causes.len());
            let is_same = |cause: &&mut Cause| [&noted.reason, &if_new].contains(&&cause.reason);
            match self.causes.iter_mut().find(is_same) {
                Some(cause) => cause.rows += noted.rows,
                None => self.causes.push(Cause {
                    rows: noted.rows,
                    first: place_of(noted.first_row),
                    message: match if_new == Reason::various() {
                        true => format!("various causes, such as {}", noted.example),
                        false => noted.example.clone(),
                    },
                    reason: if_new,
                }),
            }
        }
    }
}
