//! Casts and Spark's coercion rules, which fit arguments to the functions that take them.

mod cast;
mod clock;
mod compare;
mod implicit;
mod lists;
mod settings;
mod untyped;
mod widen;

use std::any::Any;
use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

pub(crate) use self::cast::{CastMode, Printer, may_give_null, out_of_range, wrap};
pub(crate) use self::compare::same_shape;
pub(crate) use self::implicit::operand_digits;
use self::lists::ListUse;
pub(crate) use self::lists::{SHORT_LIST, bad_item, in_empty_list};
pub(crate) use self::settings::Settings;
pub(crate) use self::untyped::UntypedReader;
pub(crate) use self::widen::Widening;
use crate::ir::{Expr, Node};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch, Type, recurse};

/// An expression, or why it is refused.
pub(crate) type Bound = Result<Expr, Diagnostic>;

/// The id of an operand, and how it is cast.
type CastKey = (usize, Type, CastMode);

/// What turning syntax into expressions needs throughout one compilation.
pub(crate) struct Coercer {
    pub(crate) settings: Settings,
    /// Each cast made so far, beside its operand, which keeps the operand's id in use.
    casts: RefCell<HashMap<CastKey, (Expr, Expr)>>,
    /// Each result of [`Coercer::once_for`] beside its operand, for the same reason.
    derived: RefCell<HashMap<(&'static str, usize), (Expr, Expr)>>,
    built_from_lists: RefCell<HashMap<ListUse, Box<dyn Any>>>,
    warnings: RefCell<Vec<Diagnostic>>,
    compiled_bytes: Cell<usize>,
}

impl Coercer {
    pub(crate) fn new(settings: Settings) -> Coercer {
        Coercer {
            settings,
            casts: RefCell::default(),
            derived: RefCell::default(),
            built_from_lists: RefCell::default(),
            warnings: RefCell::default(),
            compiled_bytes: Cell::new(0),
        }
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.settings.legacy
    }

    /// `CAST(expr AS to)`, in the session's mode.
    pub(crate) fn cast(&self, expr: Expr, to: &Type) -> Bound {
        self.cast_in(if self.is_legacy() { CastMode::Legacy } else { CastMode::Ansi }, expr, to)
    }

    /// Equal casts of one expression give one node, so that streams share it.
    pub(crate) fn cast_in(&self, mode: CastMode, expr: Expr, to: &Type) -> Bound {
        if expr.ty() == to {
            return Ok(expr);
        }
        let place = expr.place();
        let key = (expr.id(), to.clone(), mode);
        if let Some((_, cast)) = self.casts.borrow().get(&key) {
            return Ok(cast.clone().at(place));
        }
        let cast = recurse(|| cast::build(self, expr.clone(), to, mode));
        let cast = cast.map_err(|error| error.at(expr.span()))?;
        if expr.value().is_none() {
            self.casts.borrow_mut().insert(key, (expr, cast.clone()));
        } else if let Some(fault) = self.fault_of_constant(&cast) {
            self.warn_always_fails(&expr, &fault);
        }
        Ok(cast.at(place))
    }

    /// What `build` derives from `operand`, as one node for all streams that ask for this `purpose`.
    pub(crate) fn once_for(
        &self,
        purpose: &'static str,
        operand: &Expr,
        build: impl FnOnce() -> Expr,
    ) -> Expr {
        let mut derived = self.derived.borrow_mut();
        let entry = derived.entry((purpose, operand.id()));
        entry.or_insert_with(|| (operand.clone(), build())).1.clone().at(operand.place())
    }

    /// Why the cast of a constant was not folded, if that is a fault.
    fn fault_of_constant(&self, cast: &Expr) -> Option<Fault> {
        let Node::Call(kernel, operand) = cast.node() else { return None };
        kernel.run(&[operand.first()?.value()?], &Scratch::new(self.settings.limits, None)).err()
    }

    /// Counts what the program will keep, and which can be far larger than its text.
    pub(crate) fn count_compiled(&self, bytes: usize) -> Result<(), Diagnostic> {
        let limit = self.settings.limits.compiled_bytes;
        self.compiled_bytes.update(|total| total.saturating_add(bytes));
        if self.is_over_limit() {
            return Err(Diagnostic::new(Fault::limit("compiled_bytes", limit).message()));
        }
        Ok(())
    }

    /// Whether the program has outgrown its limit, so that checking more of it would only cost time.
    pub(crate) fn is_over_limit(&self) -> bool {
        self.compiled_bytes.get() > self.settings.limits.compiled_bytes
    }

    pub(crate) fn warn(&self, warning: Diagnostic) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Warns of a constant argument that will fail every row that reaches it. Spark accepts such a
    /// condition, and a guard may keep rows away.
    pub(crate) fn warn_always_fails(&self, argument: &Expr, fault: &Fault) {
        let message = format!("this fails every row that reaches it: {}", fault.message());
        self.warn(Diagnostic::new(message).at(argument.span()));
    }

    pub(crate) fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }
}
