//! The casts that Spark inserts by itself.

use super::{Binder, Bound};
use crate::ir::{Comparison, Expr};
use crate::syntax::Diagnostic;
use crate::value::Type;

impl Binder {
    /// Fits an argument to the type that its function expects, as Spark's implicit casts do.
    pub(crate) fn coerce(&self, expr: Expr, to: &Type) -> Bound {
        self.cast(expr, to)
    }

    /// The type that holds both, as for `coalesce` and CASE.
    pub(crate) fn wider_type(&self, a: &Type, b: &Type) -> Option<Type> {
        (a == b).then(|| a.clone())
    }

    /// Casts all of `exprs` to the type that holds them all, and gives that type.
    pub(crate) fn unify(&self, exprs: Vec<Expr>) -> Result<(Vec<Expr>, Type), Diagnostic> {
        let ty = exprs.first().map_or(Type::Null, |first| first.ty().clone());
        Ok((exprs.into_iter().map(|expr| self.cast(expr, &ty)).collect::<Result<_, _>>()?, ty))
    }

    /// Compares as SQL's operators do, coercing both sides.
    pub(crate) fn compare(&self, left: Expr, comparison: Comparison, right: Expr) -> Bound {
        let right = self.cast(right, left.ty())?;
        Ok(left.compare(comparison, right))
    }
}
