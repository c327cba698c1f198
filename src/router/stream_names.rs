//! The rules for the names of streams.

use hashbrown::HashSet;

use crate::syntax::{Diagnostic, Span};
use crate::value::folded_name;

/// The folded names that one router's streams have taken so far.
#[derive(Default)]
pub(super) struct StreamNames(HashSet<String>);

impl StreamNames {
    /// An error points at the start of the stream's condition, which tells its file and line.
    pub(super) fn claim(&mut self, name: &str) -> Result<(), Diagnostic> {
        let problem = match &*folded_name(name) {
            "" => "is empty",
            "default" => "is kept for the rows that match no stream",
            "failed" => "is kept for the rows that cannot be evaluated",
            folded => match self.0.insert(folded.to_owned()) {
                true => return Ok(()),
                false => "is used twice (letter case does not count)",
            },
        };
        let error = Diagnostic::new(format!("the stream name `{name}` {problem}"));
        Err(error.at(Span::default()).for_any_schema())
    }
}
