//! Explicit casts: which types convert to which, in each mode.
//!
//! Every cast is a chain of kernels of one argument. So the same table serves the elements of a
//! collection and the variants of an untyped value, through [`CastSteps`].

mod nested;
mod numeric;
mod pair;
mod print;
mod text;
mod time;
mod untyped;

pub(crate) use self::print::Printer;
pub(crate) use nested::may_give_null;
pub(crate) use numeric::{out_of_range, wrap};

use self::pair::Cast;
use super::coercer::{Bound, CastMode, Coercer};
use crate::ir::{Expr, Node};
use crate::value::{Fault, Scratch, Type, recurse};

impl Coercer {
    /// `CAST(expr AS to)`, in the session's mode.
    pub(crate) fn cast(&self, expr: Expr, to: &Type) -> Bound {
        self.cast_in(if self.is_legacy() { CastMode::Legacy } else { CastMode::Ansi }, expr, to)
    }

    /// Casts in the given mode. Equal casts of one expression give one node, so that streams share it.
    pub(crate) fn cast_in(&self, mode: CastMode, expr: Expr, to: &Type) -> Bound {
        if expr.ty() == to {
            return Ok(expr);
        }
        let place = expr.place();
        let key = (expr.id(), to.clone(), mode);
        if let Some((_, cast)) = self.casts.borrow().get(&key) {
            return Ok(cast.clone().at(place));
        }
        let cast = recurse(|| build(self, expr.clone(), to, mode));
        let cast = cast.map_err(|error| error.at(expr.span()))?;
        if expr.value().is_none() {
            self.casts.borrow_mut().insert(key, (expr, cast.clone()));
        } else if let Some(fault) = self.fault_of_constant(&cast) {
            self.warn_always_fails(&expr, &fault);
        }
        Ok(cast.at(place))
    }

    /// The fault that kept the cast of a constant from being folded, if there was one.
    fn fault_of_constant(&self, cast: &Expr) -> Option<Fault> {
        let Node::Call(kernel, operand) = cast.node() else { return None };
        kernel.run(&[operand.first()?.value()?], &Scratch::new(self.settings.limits, None)).err()
    }
}

fn build(coercer: &Coercer, expr: Expr, to: &Type, mode: CastMode) -> Bound {
    let from = expr.ty().clone();
    let cast = Cast { coercer, mode, from: &from, to };
    match (&from, to) {
        (Type::Null, _) => Ok(expr.retyped(to.clone())),
        (Type::Any, _) => cast.of_untyped(expr),
        (_, Type::Any) => cast.into_untyped(expr),
        (_, Type::String) => Ok(cast.into_text(expr)),
        (Type::String, _) => cast.of_text(expr),
        (Type::Array(_) | Type::Map(..) | Type::Struct(_), _) => cast.of_collection(expr),
        _ if is_temporal(&from) || is_temporal(to) => cast.of_or_into_time(expr),
        _ => cast.among_numbers(expr),
    }
}

fn is_temporal(ty: &Type) -> bool {
    ty.is_datetime() || ty.is_ansi_interval()
}
