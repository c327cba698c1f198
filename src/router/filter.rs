//! A router of one condition.

use super::{Failure, Outcome, Router, Vm};
use crate::syntax::CompileError;
use crate::value::Schema;
use crate::vm::Row;

/// One condition, with the scratch space to run it. Clone it for each thread.
///
/// ```
/// use rowshunt::{Filter, Schema};
///
/// let mut filter = Filter::new(&Schema::untyped(), "total / items > 10")?;
/// assert!(filter.matches(&serde_json::json!({"total": 42, "items": 2}))?);
/// assert!(filter.matches(&serde_json::json!({"total": 42, "items": 0})).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter(Vm);

impl Filter {
    /// Compiles SQL or Hop XML with the default settings; [`Builder`](super::Builder) has others.
    pub fn new(schema: &Schema, condition: &str) -> Result<Filter, CompileError> {
        Router::builder(schema).build_filter(condition)
    }

    pub(super) fn of(router: Router) -> Filter {
        Filter(router.vm())
    }

    /// Whether the condition is true for `row`; NULL is not.
    #[inline]
    pub fn matches<R: Row + ?Sized>(&mut self, row: &R) -> Result<bool, Failure> {
        answer(self.0.route(row))
    }

    /// As [`Filter::matches`], for the text of a JSON object; see [`Vm::route_json`].
    pub fn matches_json(&mut self, message: impl AsRef<[u8]>) -> Result<bool, Failure> {
        answer(self.0.route_json(message))
    }

    /// The router of this one condition, which lists its fields and warnings.
    pub fn router(&self) -> &Router {
        self.0.router()
    }
}

#[inline]
fn answer(outcome: Outcome<'_>) -> Result<bool, Failure> {
    outcome.failures().first().cloned().map_or(Ok(outcome.mask().contains(0)), Err)
}
