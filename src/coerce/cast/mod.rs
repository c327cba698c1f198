//! Explicit casts: which types convert to which, in each mode.
//!
//! Every cast is a chain of kernels of one argument. So the same table serves the elements of a
//! collection and the variants of an untyped value, through [`Conversion`].

mod nested;
mod numeric;
mod print;
mod text;
mod time;
mod untyped;

pub(crate) use self::print::Printer;
pub(crate) use nested::may_give_null;
pub(crate) use numeric::{out_of_range, wrap};

use super::{Bound, Coercer};
use crate::ir::{Expr, Kernel, Node};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CastMode {
    /// A value that does not convert fails its row.
    Ansi,
    /// Most such values become NULL, and numbers wrap around. More types convert.
    Legacy,
    /// Such a value becomes NULL.
    Try,
}

pub(super) fn build(coercer: &Coercer, expr: Expr, to: &Type, mode: CastMode) -> Bound {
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

/// One entry of the table.
#[derive(Clone, Copy)]
struct Cast<'c> {
    coercer: &'c Coercer,
    mode: CastMode,
    from: &'c Type,
    to: &'c Type,
}

impl Cast<'_> {
    fn is_legacy(self) -> bool {
        self.mode == CastMode::Legacy
    }

    fn refused(self) -> Diagnostic {
        Diagnostic::new(format!("cannot cast {} to {}", self.from, self.to))
    }

    /// Applies a kernel whose faults are NULL outside ANSI mode.
    fn apply(self, kernel: Kernel, expr: Expr) -> Expr {
        kernel.null_on_fault(self.mode != CastMode::Ansi).call([expr], self.to.clone())
    }

    /// Applies a kernel whose faults fail the row even in legacy mode.
    fn apply_strictly(self, kernel: Kernel, expr: Expr) -> Expr {
        kernel.null_on_fault(self.mode == CastMode::Try).call([expr], self.to.clone())
    }

    /// Casts to `step`, and from there to the target.
    fn by_way_of(self, step: &Type, expr: Expr) -> Bound {
        let halfway = self.coercer.cast_in(self.mode, expr, step).map_err(|_| self.refused())?;
        self.coercer.cast_in(self.mode, halfway, self.to).map_err(|_| self.refused())
    }

    fn conversion(self, from: &Type, to: &Type) -> Result<Conversion, Diagnostic> {
        Conversion::new(from, |value| self.coercer.cast_in(self.mode, value, to))
    }
}

/// A cast that a kernel applies to values of its own choosing.
#[derive(Clone)]
struct Conversion {
    steps: Box<[Kernel]>,
}

impl Conversion {
    fn new(from: &Type, cast: impl FnOnce(Expr) -> Bound) -> Result<Conversion, Diagnostic> {
        let whole = cast(Expr::variable(0, from.clone()))?;
        let (mut steps, mut rest) = (Vec::new(), &whole);
        while let Node::Call(kernel, arguments) = rest.node() {
            steps.insert(0, kernel.clone());
            rest = &arguments[0];
        }
        Ok(Conversion { steps: steps.into() })
    }

    fn can_fail(&self) -> bool {
        self.steps.iter().any(Kernel::can_fail)
    }

    #[inline]
    fn run<'a>(&self, scratch: &'a Scratch, value: Value<'a>) -> Result<Value<'a>, Fault> {
        self.steps.iter().try_fold(value, |value, step| step.run(&[value], scratch))
    }
}
