//! What the conditions of one router share while they are checked: fields, functions and nodes.

use std::cell::RefCell;

use super::fields::Fields;
use super::memo::Memo;
use crate::coerce::{Bound, Coercer, Settings};
use crate::functions::HostFunctions;
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::{Field, Schema, Type};

/// Checks the conditions of one router. Equal subexpressions, in any of them, become one node.
pub(crate) struct Checker {
    pub(super) coercer: Coercer,
    pub(super) fields: RefCell<Fields>,
    pub(super) memo: Memo,
    pub(super) host_functions: HostFunctions,
}

impl Checker {
    pub(crate) fn new(schema: &Schema, settings: Settings) -> Checker {
        let fields = RefCell::new(Fields::new(schema));
        let (memo, host_functions) = Default::default();
        Checker { coercer: Coercer::new(settings), fields, memo, host_functions }
    }

    pub(crate) fn with_functions(self, host_functions: HostFunctions) -> Checker {
        Checker { host_functions, ..self }
    }

    pub(crate) fn coercer(&self) -> &Coercer {
        &self.coercer
    }

    /// The field called `name`, and its value.
    pub(crate) fn field(&self, name: &str) -> Result<(Expr, Field), Diagnostic> {
        let mut fields = self.fields.borrow_mut();
        let position = fields.position(name)?;
        Ok((fields.read(position, &self.coercer)?, fields.list()[position].clone()))
    }

    /// The schema's fields, followed by those that conditions added to an open schema.
    pub(crate) fn fields(&self) -> Vec<Field> {
        self.fields.borrow().list().to_vec()
    }

    /// Requires a boolean as strictly as WHERE, which refuses even `NULL` and `'true'`.
    pub(super) fn boolean(&self, expr: Expr) -> Bound {
        match expr.ty() {
            Type::Boolean => Ok(expr),
            Type::Any => self.coercer.coerce(expr, &Type::Boolean),
            other => {
                let message = format!("a condition must be boolean, but this is of type {other}");
                Err(Diagnostic::new(message).at(expr.span()))
            }
        }
    }

    pub(super) fn text(&self, text: &str) -> Expr {
        self.memo.constant(Expr::constant(text, Type::String))
    }
}
