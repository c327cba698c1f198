//! Reviewing rules: against examples that name their streams, and against an earlier version.

mod differences;
mod examples;
mod rule_sets;

pub use differences::{Change, Differences, Move};
pub use examples::{Mismatch, TestReport};
