//! Takes the rows of a job through the three stages, on all threads.
//!
//! `start` has a whole run. In it, `survey` opens the first input, `planner` compiles the conditions
//! for each input's fields, and `merge` checks the inputs that share outputs. Then `schedule` gives each
//! thread an `active` input, `worker` takes each piece from reading to writing, and `ledger` adds up the
//! results.

mod active;
mod formats;
mod ledger;
mod merge;
mod mode;
mod planner;
mod sample;
mod schedule;
mod start;
mod survey;
mod walk;
mod worker;

pub use sample::Lookup;
pub(super) use sample::{Sample, sample};
pub(super) use start::run;
pub(super) use survey::Survey;
pub(super) use walk::{Visited, Visitor, walk};
