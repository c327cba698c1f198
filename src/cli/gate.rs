//! `--fail-if`: a condition on the counts of a run.

use super::console;
use super::status::Status;
use crate::files::{Error, Summary};
use crate::{Builder, Field, Filter, Schema, Type, Value};

pub(super) struct Gate {
    condition: String,
    filter: Filter,
}

impl Gate {
    /// Compiles the condition before the run, so that a slip in it costs no time.
    pub(super) fn new(condition: &str, rules: &Builder) -> Result<Gate, Error> {
        let streams = rules.streams.iter().map(|(name, _)| name.as_str());
        let names = streams.chain(["default", "failed", "rows"]);
        let counts = Schema::new(names.map(|name| Field::new(name, Type::BigInt)));
        // In legacy mode `bad / rows` is NULL for an input without rows, and so does not hold.
        let filter = rules.clone().schema(&counts).legacy(true).build_filter(condition)?;
        Ok(Gate { condition: condition.to_owned(), filter })
    }

    /// A condition that cannot be evaluated rejects the run too, as nothing shows that it is sound.
    pub(super) fn judge(mut self, summary: &Summary) -> Option<Status> {
        let streams = summary.streams.iter();
        let counts =
            streams.map(|(_, rows)| *rows).chain([summary.default, summary.failed, summary.rows]);
        let counts: Vec<_> = counts.map(|count| Value::from(count as i64)).collect();
        match self.filter.matches(&counts[..]) {
            Ok(false) => return None,
            Ok(true) => console::alarm(format_args!("--fail-if holds: {}", self.condition)),
            Err(failure) => {
                console::alarm(format_args!("--fail-if `{}`: {}", failure.part(), failure.fault()))
            }
        }
        Some(Status::Rejected)
    }
}
