//! Names, types and coercions: from a condition's text to a typed expression.

use crate::bind::{Binder, Bound, Settings};
use crate::syntax::Diagnostic;
use crate::value::{Field, Schema};

/// Checks the conditions of one router. Equal subexpressions, in any of them, become one node.
pub(crate) struct Checker {
    binder: Binder,
    fields: Vec<Field>,
}

impl Checker {
    pub(crate) fn new(schema: &Schema, settings: Settings) -> Checker {
        Checker { binder: Binder::new(settings), fields: schema.fields().to_vec() }
    }

    pub(crate) fn binder(&self) -> &Binder {
        &self.binder
    }

    /// Checks SQL or Hop XML as the boolean condition of stream number `source`.
    pub(crate) fn condition(&self, source: u32, text: &str) -> Bound {
        self.expression(source, text)
    }

    /// Checks SQL or Hop XML as an expression of any type.
    pub(crate) fn expression(&self, _source: u32, _text: &str) -> Bound {
        Err(Diagnostic::new("there is no parser"))
    }

    /// The schema's fields, followed by those that conditions added to an open schema.
    pub(crate) fn fields(&self) -> Vec<Field> {
        self.fields.clone()
    }
}
