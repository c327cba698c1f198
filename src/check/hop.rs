//! Lets Hop's conditions use the fields, functions and shared nodes that SQL's do.

use super::Checker;
use crate::coerce::{Bound, Coercer};
use crate::hop::Context;
use crate::ir::Expr;
use crate::syntax::{Ast, Diagnostic};
use crate::value::Field;

impl Context for Checker {
    fn coercer(&self) -> &Coercer {
        &self.coercer
    }

    fn field(&self, name: &str) -> Result<(Expr, Field), Diagnostic> {
        Checker::field(self, name)
    }

    fn call(&self, name: &str, arguments: Vec<Expr>) -> Bound {
        self.builtin(name, self.shared(arguments).collect())
    }

    fn once(&self, key: &str, operands: Vec<Expr>, build: &dyn Fn() -> Bound) -> Bound {
        let key = self.shared(operands).chain([self.text(key)]).collect();
        self.memo.call("a step of Hop's", key, |_| build())
    }

    fn sql(&self, ast: &Ast<'_>) -> Bound {
        Checker::sql(self, 0, ast)
    }
}

impl Checker {
    fn shared(&self, operands: Vec<Expr>) -> impl Iterator<Item = Expr> {
        operands.into_iter().map(|operand| {
            let place = operand.place();
            self.memo.constant(operand).at(place)
        })
    }
}
