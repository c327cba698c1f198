//! What the reader of any kind of rules file finds in it.

use crate::syntax::{Diagnostic, Source};

#[derive(Clone, Debug, Default)]
pub(super) struct Content {
    pub(super) streams: Vec<(String, Source)>,
    /// The file's defaults for parameters.
    pub(super) parameters: Vec<(String, String)>,
    pub(super) legacy: Option<bool>,
    pub(super) zone: Option<String>,
    /// Whether the conditions are those of a Hop or Kettle transform.
    pub(super) from_pipeline: bool,
    /// The lines that are no rules, which did not keep the reader from finding the others.
    pub(super) errors: Vec<Diagnostic>,
}
