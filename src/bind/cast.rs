//! Explicit casts.

use super::{Binder, Bound};
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CastMode {
    Ansi,
    Legacy,
    Try,
}

pub(super) fn build(_: &Binder, expr: Expr, to: &Type, _: CastMode) -> Bound {
    match expr.ty() {
        Type::Null => Ok(expr.retyped(to.clone())),
        from => Err(Diagnostic::new(format!("cannot cast {from} to {to}"))),
    }
}
