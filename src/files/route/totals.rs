//! The totals of a run.

use super::sheet::{Reason, Sheet};
use crate::files::Place;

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
    /// The files that were not read, as their `key=value` folders rule out any match. Their rows are
    /// in no count.
    pub skipped_files: u64,
}

/// The rows that failed in one way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// The number of rows.
    pub rows: u64,
    /// Where the first row is.
    pub first: Place,
    /// Why the first row failed.
    pub message: String,
    reason: Reason,
}

/// The counts of some pieces of input.
pub(crate) struct Totals {
    pub(crate) rows: u64,
    /// The rows of each output, by its number.
    pub(crate) counts: Vec<u64>,
    causes: Vec<Cause>,
}

impl Totals {
    pub(crate) fn new(outputs: usize) -> Totals {
        Totals { rows: 0, counts: vec![0; outputs], causes: Vec::new() }
    }

    /// Adds the next piece of input.
    pub(crate) fn add(&mut self, sheet: &Sheet, mut place_of: impl FnMut(usize) -> Place) {
        self.rows += sheet.rows;
        for output in sheet.selection.outputs() {
            self.counts[output] += sheet.selection.count(output);
        }
        for noted in &sheet.causes {
            let first = || (place_of(noted.first_row), noted.example.clone());
            self.add_cause(&noted.reason, noted.rows, first);
        }
    }

    /// Adds the totals of the next input.
    pub(crate) fn merge(&mut self, next: Totals) {
        self.rows += next.rows;
        self.counts.iter_mut().zip(next.counts).for_each(|(total, count)| *total += count);
        for Cause { rows, first, message, reason } in next.causes {
            self.add_cause(&reason, rows, || (first, message));
        }
    }

    fn add_cause(&mut self, reason: &Reason, rows: u64, first: impl FnOnce() -> (Place, String)) {
        let if_new = reason.clone().at(self.causes.len());
        match self.causes.iter_mut().find(|cause| [reason, &if_new].contains(&&cause.reason)) {
            Some(cause) => cause.rows += rows,
            None => {
                let (first, message) = first();
                self.causes.push(Cause { rows, first, message, reason: if_new });
            }
        }
    }

    pub(crate) fn into_summary(mut self, streams: &[String]) -> Summary {
        for cause in self.causes.iter_mut().filter(|cause| cause.reason == Reason::various()) {
            cause.message.insert_str(0, "various causes, such as ");
        }
        Summary {
            rows: self.rows,
            default: self.counts[streams.len()],
            failed: self.counts[streams.len() + 1],
            streams: streams.iter().cloned().zip(self.counts).collect(),
            causes: self.causes,
            ..Summary::default()
        }
    }
}
