//! `--fail-if`: a condition on the counts of a run.

use super::console;
use super::status::Status;
use crate::files::{Error, Summary};
use crate::{Builder, Field, Filter, Schema, Type, Value};

pub(super) struct Gate {
    condition: String,
    filter: Filter,
    /// The condition in legacy mode, where `bad / rows` is NULL for an input without rows.
    for_no_rows: Filter,
}

impl Gate {
    /// Compiles the condition before the run, so that a slip in it costs no time.
    pub(super) fn new(condition: &str, rules: &Builder) -> Result<Gate, Error> {
        let streams = rules.streams.iter().map(|(name, _)| name.as_str());
        let names = streams.chain(["default", "failed", "rows"]);
        let counts = Schema::new(names.map(|name| Field::new(name, Type::BigInt)));
        let build = |legacy| rules.clone().schema(&counts).legacy(legacy).build_filter(condition);
        Ok(Gate {
            condition: condition.to_owned(),
            filter: build(false)?,
            for_no_rows: build(true)?,
        })
    }

    /// A condition that cannot be evaluated rejects the run too, as nothing shows that it is sound.
    pub(super) fn judge(mut self, summary: &Summary) -> Option<Status> {
        let streams = summary.streams.iter();
        let counts =
            streams.map(|(_, rows)| *rows).chain([summary.default, summary.failed, summary.rows]);
        let counts: Vec<_> = counts.map(|count| Value::from(count as i64)).collect();
        let filter = if summary.rows == 0 { &mut self.for_no_rows } else { &mut self.filter };
        match filter.matches(&counts[..]) {
            Ok(false) => return None,
            Ok(true) => console::alarm(format_args!("--fail-if holds: {}", self.condition)),
            Err(failure) => {
                console::alarm(format_args!("--fail-if `{}`: {}", failure.part(), failure.fault()))
            }
        }
        Some(Status::Rejected)
    }
}
