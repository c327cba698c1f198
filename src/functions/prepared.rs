//! A pattern or format that is compiled once, even when it comes from a field.

use std::cell::RefCell;

use hashbrown::HashMap;
use thread_local::ThreadLocal;

use crate::coerce::Coercer;
use crate::ir::Expr;
use crate::pattern::CompiledRegex;
use crate::syntax::Diagnostic;
use crate::value::{Fault, Scratch};

/// Each thread caches up to this many compiled texts for one call. An entry that is larger than the
/// two sizes below empties the cache, which bounds its memory.
const RECENT_TEXTS: usize = 64;
const RECENT_BYTES: usize = 1024;
const RECENT_REGEX_BYTES: usize = 1 << 20;

/// The units of work for compiling a regex: a fixed part, and a part for each compiled byte.
const WORK_FOR_A_REGEX: usize = 4096;
const WORK_FOR_A_REGEX_BYTE: usize = 8;

type Compile<T> = Box<dyn Fn(&str) -> Result<T, Fault> + Send + Sync>;
type Recent<T> = RefCell<HashMap<String, Result<T, Fault>>>;

pub(super) enum Prepared<T: Send> {
    Constant(Result<T, Fault>),
    PerRow(Compile<T>, Box<ThreadLocal<Recent<T>>>),
}

impl<T: Send> Prepared<T> {
    /// Compiles `argument` now, if it is a constant. An invalid constant gives only a warning,
    /// since a guard may keep rows away from it. A constant that is past a limit is refused.
    pub(super) fn new(
        coercer: &Coercer,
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
            Err(fault) => coercer.warn_always_fails(argument, fault),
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
        self.with_compiler(text, |compile| Ok((compile(text), text.len() > RECENT_BYTES)), apply)
    }

    /// As `with`, but `compiler` also says whether its result is too large to cache beside others.
    #[inline]
    fn with_compiler<R>(
        &self,
        text: &str,
        compiler: impl FnOnce(&Compile<T>) -> Result<(Result<T, Fault>, bool), Fault>,
        apply: impl FnOnce(&T) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mut recent;
        let compiled = match self {
            Prepared::Constant(compiled) => compiled,
            Prepared::PerRow(compile, threads) => {
                recent = threads.get_or_default().borrow_mut();
                match recent.get(text) {
                    Some(compiled) => compiled,
                    None => {
                        let (compiled, is_large) = compiler(compile)?;
                        if is_large || recent.len() >= RECENT_TEXTS {
                            recent.clear();
                        }
                        &*recent.entry_ref(text).or_insert(compiled)
                    }
                }
            }
        };
        apply(compiled.as_ref().map_err(Fault::clone)?)
    }
}

/// A short regex can take long to compile and much memory to keep, so it is charged by its compiled
/// size.
impl<T: Send + CompiledRegex> Prepared<T> {
    pub(super) fn regex(
        coercer: &Coercer,
        argument: &Expr,
        compile: impl Fn(&str) -> Result<T, Fault> + Send + Sync + 'static,
    ) -> Result<Prepared<T>, Diagnostic> {
        let prepared = Prepared::new(coercer, argument, compile)?;
        let bytes = prepared.constant().map_or(0, T::bytes);
        coercer.count_compiled(bytes).map_err(|error| error.at(argument.span()))?;
        Ok(prepared)
    }

    #[inline]
    pub(super) fn with_regex<R>(
        &self,
        scratch: &Scratch,
        text: &str,
        apply: impl FnOnce(&T) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let compiler = |compile: &Compile<T>| {
            scratch.spend(WORK_FOR_A_REGEX)?;
            let compiled = compile(text);
            let bytes = match &compiled {
                Ok(regex) => regex.bytes(),
                Err(fault) if fault.is_limit() => scratch.limits().regex_bytes,
                Err(_) => 0,
            };
            let paid = scratch.spend(WORK_FOR_A_REGEX_BYTE.saturating_mul(bytes));
            // If the pattern is invalid, its own fault is more helpful than that of the work limit.
            if compiled.is_ok() {
                paid?;
            }
            Ok((compiled, text.len() > RECENT_BYTES || bytes > RECENT_REGEX_BYTES))
        };
        self.with_compiler(text, compiler, apply)
    }
}
