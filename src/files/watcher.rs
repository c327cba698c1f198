//! What a run tells its caller while it runs.

use std::fmt;

use super::place::Place;
use crate::Warning;

/// Hears what happens while a [`Job`](super::Job) runs.
#[expect(unused_variables)]
pub trait Watcher: Send + Sync {
    /// The conditions have compiled, and no row has been routed yet.
    fn compiled(&self, warnings: &[Warning]) {}

    /// So many bytes of the inputs have been read. A pipe has no total.
    fn progress(&self, bytes: u64, total: Option<u64>) {}

    /// A row has failed in a run with live outputs, unless it is a [`Job::filter`](super::Job::filter)
    /// with a file for such rows. Parquet rows have no text.
    fn failed_row(&self, place: &Place, cause: &dyn fmt::Display, text: Option<&str>) {}

    /// Rewrites a message that is about to go into an output or a log, so that it can name settings as
    /// the user gives them. See [`Setting::respell`](crate::Setting::respell).
    fn respell(&self, message: String) -> String {
        message
    }
}

impl Watcher for () {}
