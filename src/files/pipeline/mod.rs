//! Takes the rows of a job through the three stages, on all threads.
//!
//! `survey` opens the first input, and `planner` compiles the conditions for each input's fields.
//! `schedule` says which input a thread works on, `worker` takes each piece of it from reading to
//! writing, and `ledger` adds up the results in input order.

mod formats;
mod ledger;
mod merge;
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
