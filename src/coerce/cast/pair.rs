//! One cast between a pair of types, with what the files for each kind of type need to build it.

use crate::coerce::coercer::{Bound, CastMode, Coercer};
use crate::ir::{Expr, Kernel, Node};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, Value};

/// The cast from one type to another in one mode.
#[derive(Clone, Copy)]
pub(super) struct Cast<'c> {
    pub(super) coercer: &'c Coercer,
    pub(super) mode: CastMode,
    pub(super) from: &'c Type,
    pub(super) to: &'c Type,
}

impl Cast<'_> {
    pub(super) fn is_legacy(self) -> bool {
        self.mode == CastMode::Legacy
    }

    pub(super) fn refused(self) -> Diagnostic {
        Diagnostic::new(format!("cannot cast {} to {}", self.from, self.to))
    }

    /// Applies a kernel whose faults are NULL outside ANSI mode.
    pub(super) fn apply(self, kernel: Kernel, expr: Expr) -> Expr {
        kernel.null_on_fault(self.mode != CastMode::Ansi).call([expr], self.to.clone())
    }

    /// Applies a kernel whose faults fail the row even in legacy mode.
    pub(super) fn apply_strictly(self, kernel: Kernel, expr: Expr) -> Expr {
        kernel.null_on_fault(self.mode == CastMode::Try).call([expr], self.to.clone())
    }

    /// Casts to `step`, and from there to the target.
    pub(super) fn by_way_of(self, step: &Type, expr: Expr) -> Bound {
        let halfway = self.coercer.cast_in(self.mode, expr, step).map_err(|_| self.refused())?;
        self.coercer.cast_in(self.mode, halfway, self.to).map_err(|_| self.refused())
    }

    pub(super) fn conversion(self, from: &Type, to: &Type) -> Result<CastSteps, Diagnostic> {
        CastSteps::new(from, |value| self.coercer.cast_in(self.mode, value, to))
    }
}

/// A cast as a chain of kernels, which another kernel applies to the parts of a value.
#[derive(Clone)]
pub(super) struct CastSteps {
    steps: Box<[Kernel]>,
}

impl CastSteps {
    pub(super) fn new(
        from: &Type,
        cast: impl FnOnce(Expr) -> Bound,
    ) -> Result<CastSteps, Diagnostic> {
        let whole = cast(Expr::variable(0, from.clone()))?;
        let (mut steps, mut rest) = (Vec::new(), &whole);
        while let Node::Call(kernel, arguments) = rest.node() {
            steps.insert(0, kernel.clone());
            rest = &arguments[0];
        }
        Ok(CastSteps { steps: steps.into() })
    }

    pub(super) fn can_fail(&self) -> bool {
        self.steps.iter().any(Kernel::can_fail)
    }

    #[inline]
    pub(super) fn run<'a>(
        &self,
        scratch: &'a Scratch,
        value: Value<'a>,
    ) -> Result<Value<'a>, Fault> {
        self.steps.iter().try_fold(value, |value, step| step.run(&[value], scratch))
    }
}
