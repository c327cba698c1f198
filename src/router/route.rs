//! Routing one row.

use super::{Failure, Router};
use crate::value::{Scratch, Timestamp};
use crate::vm::{Machine, Row, StreamMask};

/// Routes rows on one thread. Once warm, it allocates only for rows that fail.
pub struct Vm {
    pub(super) router: Router,
    pub(super) scratch: Scratch,
    pub(super) positions: Vec<u32>,
    matched: StreamMask,
    failures: Vec<Failure>,
}

/// Where one row goes.
#[derive(Clone, Copy, Debug)]
#[must_use = "a row that fails or matches nothing is lost unless its outcome is looked at"]
pub struct Outcome<'vm> {
    matched: &'vm StreamMask,
    failures: &'vm [Failure],
}

impl<'vm> Outcome<'vm> {
    /// The streams whose conditions are true.
    #[inline]
    pub fn mask(&self) -> &'vm StreamMask {
        self.matched
    }

    /// The positions of the streams whose conditions are true, in order.
    #[inline]
    pub fn matched(&self) -> impl Iterator<Item = usize> + use<'vm> {
        self.matched.iter()
    }

    /// Whether the row matched nothing and failed nothing.
    #[inline]
    pub fn is_default(&self) -> bool {
        self.matched.is_empty() && self.failures.is_empty()
    }

    /// The conditions that could not be evaluated, in the order of their streams.
    #[inline]
    pub fn failures(&self) -> &'vm [Failure] {
        self.failures
    }
}

impl Vm {
    pub(super) fn new(router: Router) -> Vm {
        let compiled = &*router.0;
        Vm {
            scratch: Scratch::new(compiled.limits, compiled.now),
            positions: vec![0; compiled.program.shared.len()],
            matched: StreamMask::new(compiled.starts.len()),
            failures: Vec::new(),
            router,
        }
    }

    /// The router that it runs.
    pub fn router(&self) -> &Router {
        &self.router
    }

    /// Fixes `now()` for the rows to come; `None` goes back to the builder's time, or to the clock.
    pub fn set_now(&mut self, now: Option<Timestamp>) {
        self.scratch.fix_now(now.or(self.router.0.now));
    }

    /// Evaluates every stream's condition for `row`.
    #[inline]
    pub fn route<R: Row + ?Sized>(&mut self, row: &R) -> Outcome<'_> {
        self.scratch.reset();
        self.failures.clear();
        self.matched.clear();
        let compiled = &*self.router.0;
        let mut machine = Machine::new(&compiled.program, row, &self.scratch, &mut self.positions);
        for (stream, &start) in compiled.starts.iter().enumerate() {
            match machine.holds(start) {
                Ok(false) => continue,
                Ok(true) => self.matched.insert(stream),
                Err(stop) => self.failures.push(Failure::new(compiled, stream, *stop)),
            }
            if compiled.first_match {
                break;
            }
        }
        Outcome { matched: &self.matched, failures: &self.failures }
    }
}

/// A fresh VM for the same router.
impl Clone for Vm {
    fn clone(&self) -> Vm {
        self.router.vm()
    }
}

impl std::fmt::Debug for Vm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Vm").field("router", &self.router).finish_non_exhaustive()
    }
}
