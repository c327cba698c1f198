//! A pattern or format that is compiled once, even when it comes from a field.

use std::cell::RefCell;

use hashbrown::HashMap;
use thread_local::ThreadLocal;

use crate::bind::Binder;
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::Fault;

/// How many texts a thread remembers for one call, and how many bytes one of them may have.
const RECENT_TEXTS: usize = 64;
const RECENT_BYTES: usize = 1024;

type Compile<T> = Box<dyn Fn(&str) -> Result<T, Fault> + Send + Sync>;
type Recent<T> = RefCell<HashMap<String, Result<T, Fault>>>;

pub(super) enum Prepared<T: Send> {
    Constant(Result<T, Fault>),
    PerRow(Compile<T>, Box<ThreadLocal<Recent<T>>>),
}

impl<T: Send> Prepared<T> {
    /// Compiles `argument` now, if it is a constant. One that is invalid earns a warning, since a
    /// guard may keep rows away from it; one that is past a limit is refused.
    pub(super) fn new(
        binder: &Binder,
        argument: &Expr,
        compile: impl Fn(&str) -> Result<T, Fault> + Send + Sync + 'static,
    ) -> Result<Prepared<T>, Diagnostic> {
        let Some(text) = argument.text() else {
            return Ok(Prepared::PerRow(Box::new(compile), Box::default()));
        };
        let compiled = compile(text);
        match &compiled {
            Err(fault) if fault.is_limit() => {
                return Err(Diagnostic::new(fault.message()).at(argument.span()));
            }
            Err(fault) => binder.warn_always_fails(argument, fault),
            Ok(_) => {}
        }
        Ok(Prepared::Constant(compiled))
    }

    /// What a valid constant compiled to.
    pub(super) fn constant(&self) -> Option<&T> {
        match self {
            Prepared::Constant(compiled) => compiled.as_ref().ok(),
            Prepared::PerRow(..) => None,
        }
    }

    /// Calls `apply` with what `text`, the argument's value in this row, compiles to.
    #[inline]
    pub(super) fn with<R>(
        &self,
        text: &str,
        apply: impl FnOnce(&T) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mut recent;
        let compiled = match self {
            Prepared::Constant(compiled) => compiled,
            Prepared::PerRow(compile, threads) => {
                recent = threads.get_or_default().borrow_mut();
                if (recent.len() >= RECENT_TEXTS || text.len() > RECENT_BYTES)
                    && !recent.contains_key(text)
                {
                    recent.clear();
                }
                recent.entry_ref(text).or_insert_with(|| compile(text))
            }
        };
        apply(compiled.as_ref().map_err(Fault::clone)?)
    }
}
