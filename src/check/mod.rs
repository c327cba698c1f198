//! Names, types and coercions: from a condition's text to a typed expression.

mod calls;
mod fields;
mod hop;
mod lists;
mod literal;
mod members;
mod memo;
mod paths;
mod refused;
mod slips;
mod sql;

use std::cell::RefCell;

use self::fields::Fields;
use self::memo::Memo;
use self::sql::Scope;
use crate::coerce::{Bound, Coercer, Settings};
use crate::functions::HostFunctions;
use crate::hop::Use;
use crate::hop::xml::is_xml;
use crate::ir::Expr;
use crate::syntax::{self, Ast, Diagnostic};
use crate::value::{Field, Schema, Type};

/// Checks the conditions of one router. Equal subexpressions, in any of them, become one node.
pub(crate) struct Checker {
    coercer: Coercer,
    fields: RefCell<Fields>,
    memo: Memo,
    host_functions: HostFunctions,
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

    /// Checks SQL or Hop XML as the boolean condition of stream number `source`.
    pub(crate) fn condition(&self, source: u32, text: &str) -> Bound {
        self.boolean(self.check(source, text, Use::Condition)?)
    }

    /// Checks SQL or Hop XML as an expression of any type.
    pub(crate) fn expression(&self, source: u32, text: &str) -> Bound {
        self.check(source, text, Use::Value)
    }

    fn check(&self, source: u32, text: &str, how: Use) -> Bound {
        if is_xml(text) {
            return crate::hop::lower(text, source, how, self);
        }
        let Settings { parameters, limits, .. } = &self.coercer.settings;
        let ast =
            syntax::parse_sql(text, parameters, limits).map_err(Diagnostic::for_any_schema)?;
        slips::find(&ast, text).into_iter().for_each(|warning| self.coercer.warn(warning));
        self.sql(source, &ast)
    }

    /// Checks a SQL expression, or a part of one that is outside any lambda.
    pub(crate) fn sql(&self, source: u32, ast: &Ast<'_>) -> Bound {
        Scope::new(self, source).check(ast)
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

    /// As strict as WHERE, which refuses even `NULL` and `'true'`.
    fn boolean(&self, expr: Expr) -> Bound {
        match expr.ty() {
            Type::Boolean => Ok(expr),
            Type::Any => self.coercer.coerce(expr, &Type::Boolean),
            other => {
                let message = format!("a condition must be boolean, but this is of type {other}");
                Err(Diagnostic::new(message).at(expr.span()))
            }
        }
    }

    fn text(&self, text: &str) -> Expr {
        self.memo.constant(Expr::constant(text, Type::String))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_one_node(first: &str, second: &str) -> bool {
        let schema = Schema::parse("s string, n int, x double").unwrap();
        let checker = Checker::new(&schema, Settings::default());
        let [first, second] = [first, second].map(|text| checker.expression(0, text).unwrap());
        first.id() == second.id()
    }

    #[test]
    fn equal_expressions_are_one_node() {
        assert!(is_one_node("upper(s) || 'a'", "concat(UPPER(`S`), \"a\")"));
        assert!(is_one_node("n + CAST('1' AS int) <> 2", "(n + '1'::int) != 2"));
    }

    #[test]
    fn constants_that_only_compare_equal_stay_apart() {
        assert!(!is_one_node("x * 0D", "x * -0D"));
        assert!(!is_one_node("n + 1", "n + 1L"));
    }
}
