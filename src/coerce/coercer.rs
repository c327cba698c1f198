//! The state of one compilation. The other files of this folder add the rules as its methods.

use std::any::Any;
use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use super::settings::Settings;
use crate::ir::{Expr, Node};
use crate::syntax::Diagnostic;
use crate::value::{Fault, Type};

pub(super) const NULL_TEXTS: &str = "null_texts";

/// An expression, or why it is refused.
pub(crate) type Bound = Result<Expr, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CastMode {
    /// A value that does not convert fails its row.
    Ansi,
    /// Most values that do not convert become NULL, and numbers wrap around. More types convert.
    Legacy,
    /// A value that does not convert becomes NULL.
    Try,
}

/// The address of a list, and the purpose of what was built from it.
type ListUse = (usize, String);

/// The id of an operand, and how it is cast.
type CastKey = (usize, Type, CastMode);

/// What a result is for, and the id of its operand.
type DerivedKey = (&'static str, usize);

/// The settings, the shared casts and the warnings of one compilation.
pub(crate) struct Coercer {
    pub(crate) settings: Settings,
    /// Each cast made so far, beside its operand, which keeps the operand's id in use.
    pub(super) casts: RefCell<HashMap<CastKey, (Expr, Expr)>>,
    /// Each result of [`Coercer::once_for`] beside its operand, which keeps the operand's id in use.
    derived: RefCell<HashMap<DerivedKey, (Expr, Expr)>>,
    pub(super) built_from_lists: RefCell<HashMap<ListUse, Box<dyn Any>>>,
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

    /// Whether `expr` is a cell of a CSV file: always text, and never empty.
    pub(super) fn is_cell(&self, expr: &Expr) -> bool {
        let field = match expr.node() {
            Node::Call(kernel, field) if kernel.name() == NULL_TEXTS => &field[0],
            _ => expr,
        };
        self.settings.fields_are_cells
            && matches!((field.node(), field.ty()), (Node::Field(_), Type::Any))
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.settings.legacy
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

    /// Counts memory that the program will keep against its limit. A short text can compile to a lot.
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
