//! What is done with each row, whatever the format.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use crate::files::turns::lock;
use crate::json::Projection;
use crate::{Expression, FieldRef, Outcome, Router, Vm};

pub(crate) enum Task<'a> {
    /// Copies rows to those of the outputs that exist.
    Copy {
        router: Router,
        /// Whether failed rows go to the watcher.
        reports_failed: bool,
    },
    /// Writes each row once, with the names of its outputs in a new field.
    Tag { router: Router, column: &'a str },
    /// Writes a line for each row. The lock lets threads take their copies.
    Print(Box<Mutex<Expression>>, Notation),
}

/// One thread's means of doing a task.
pub(crate) enum Engine {
    Route(Vm),
    Print(Expression, Notation),
}

impl Task<'_> {
    pub(crate) fn engine(&self) -> Engine {
        match self {
            Task::Copy { router, .. } | Task::Tag { router, .. } => Engine::Route(router.vm()),
            Task::Print(expression, notation) => Engine::Print(lock(expression).clone(), *notation),
        }
    }

    pub(crate) fn streams(&self) -> &[String] {
        match self {
            Task::Copy { router, .. } | Task::Tag { router, .. } => router.streams(),
            Task::Print(..) => &[],
        }
    }

    /// The position and name of each field that is read.
    pub(crate) fn fields(&self) -> Vec<(usize, String)> {
        match self {
            Task::Copy { router, .. } | Task::Tag { router, .. } => listed(router.fields()),
            Task::Print(expression, _) => listed(lock(expression).fields()),
        }
    }

    /// The same fields, with the nested members that are read.
    pub(crate) fn projection(&self) -> Arc<Projection> {
        match self {
            Task::Copy { router, .. } | Task::Tag { router, .. } => router.projection(),
            Task::Print(expression, _) => lock(expression).projection(),
        }
    }

    pub(crate) fn reports_failed(&self) -> bool {
        matches!(self, Task::Copy { reports_failed: true, .. })
    }

    /// The name of each output, by its number.
    pub(crate) fn output_names(&self) -> impl Iterator<Item = &str> {
        self.streams().iter().map(String::as_str).chain(["default", "failed"])
    }
}

/// The names of a row's outputs.
pub(crate) fn names_of<'n>(
    outcome: Outcome<'n>,
    streams: &'n [String],
) -> impl Iterator<Item = &'n str> {
    (outcome.matched().map(|stream| streams[stream].as_str()))
        .chain(outcome.is_default().then_some("default"))
        .chain((!outcome.failures().is_empty()).then_some("failed"))
}

pub(crate) fn listed<'r>(fields: impl Iterator<Item = FieldRef<'r>>) -> Vec<(usize, String)> {
    fields.map(|field| (field.index(), field.name().to_owned())).collect()
}

/// How [`Job::evaluate`](crate::files::Job::evaluate) writes a value, which is cast to string first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The text itself, `NULL`, or `ERROR: ` and the cause.
    Plain,
    /// A JSON string, `null`, or `{"error": "the cause"}`.
    Json,
}

impl Notation {
    /// Appends one value's line to `out`.
    pub(crate) fn write_line(self, value: Result<Option<&str>, &dyn Display>, out: &mut Vec<u8>) {
        match (self, value) {
            (Notation::Plain, Ok(text)) => out.extend(text.unwrap_or("NULL").as_bytes()),
            (Notation::Plain, Err(cause)) => out.extend(format!("ERROR: {cause}").as_bytes()),
            (Notation::Json, Ok(None)) => out.extend(b"null"),
            (Notation::Json, Ok(Some(text))) => write_json_string(text, out),
            (Notation::Json, Err(cause)) => {
                out.extend(b"{\"error\": ");
                write_json_string(&cause.to_string(), out);
                out.push(b'}');
            }
        }
        out.push(b'\n');
    }
}

pub(crate) fn write_json_string(text: &str, out: &mut Vec<u8>) {
    // Writing a string to memory cannot fail.
    _ = serde_json::to_writer(out, text);
}
