//! The link from Hop's conditions to the checker, which is a later stage.

use crate::coerce::{Bound, Coercer};
use crate::ir::Expr;
use crate::syntax::{Ast, Diagnostic};
use crate::value::Field;

/// What Hop's conditions need of the checker, through which they share nodes with other streams.
pub(crate) trait Context {
    fn coercer(&self) -> &Coercer;

    /// The field called `name`, and its value.
    fn field(&self, name: &str) -> Result<(Expr, Field), Diagnostic>;

    /// The call of a SQL function or operator.
    fn call(&self, name: &str, arguments: Vec<Expr>) -> Bound;

    /// What `build` gives, or what it gave earlier for this key and these operands.
    fn once(&self, key: &str, operands: Vec<Expr>, build: &dyn Fn() -> Bound) -> Bound;

    /// Checks a part of a SQL expression.
    fn sql(&self, ast: &Ast<'_>) -> Bound;
}
