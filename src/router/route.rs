//! Routing one row.

use super::decide::{Decider, RowRun};
use super::message::MessageReader;
use super::{Failure, Router};
use crate::mask::StreamMask;
use crate::value::{Scratch, Timestamp, Value};
use crate::vm::{KeptValues, Row};

/// Routes rows on one thread. Once warm, it allocates only for rows that fail.
pub struct Vm {
    pub(super) router: Router,
    pub(super) scratch: Scratch,
    /// Where the row loop keeps each shared value.
    positions: Box<[u32]>,
    decider: Decider,
    /// Made for the first JSON message.
    messages: Option<Box<MessageReader>>,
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
            positions: vec![0; compiled.program.shared.len()].into(),
            decider: Decider::new(compiled),
            messages: None,
            router,
        }
    }

    /// The router that this VM runs.
    pub fn router(&self) -> &Router {
        &self.router
    }

    /// Fixes `now()` for the rows to come; `None` goes back to the builder's time, or to the clock.
    pub fn set_now(&mut self, now: Option<Timestamp>) {
        self.scratch.fix_now(now.or(self.router.0.now));
    }

    /// Evaluates every stream's condition for `row`.
    #[inline(always)]
    pub fn route<R: Row + ?Sized>(&mut self, row: &R) -> Outcome<'_> {
        self.scratch.reset();
        let run = RowRun { compiled: &self.router.0, row, scratch: &self.scratch };
        self.decider.decide(run, &mut KeptValues::new(&mut self.positions));
        self.outcome()
    }

    /// Routes the text of a JSON object, as the command routes a line of JSON Lines.
    ///
    /// All of `message` is checked, but only the fields and nested members that conditions read are
    /// built. Anything but one valid object fails for every stream.
    ///
    /// ```
    /// use rowshunt::{Router, Schema};
    ///
    /// let router = Router::builder(&Schema::untyped()).stream("eu", "user.region = 'EU'").build()?;
    /// let mut vm = router.vm();
    /// assert!(vm.route_json(br#"{"id": 7, "user": {"region": "EU"}}"#).mask().contains(0));
    /// assert_eq!(vm.route_json(br#"{"id": 7"#).failures()[0].fault().code(), "MALFORMED_JSON_RECORD");
    /// # Ok::<(), rowshunt::CompileError>(())
    /// ```
    pub fn route_json(&mut self, message: impl AsRef<[u8]>) -> Outcome<'_> {
        self.route_message(message.as_ref())
    }

    fn route_message(&mut self, message: &[u8]) -> Outcome<'_> {
        let fresh = || Box::new(MessageReader::new(&self.router.0));
        let mut reader = self.messages.take().unwrap_or_else(fresh);
        match reader.read(message) {
            Ok(row) => _ = self.route(row),
            Err(fault) => self.decider.fail_whole_row(&self.router.0, fault),
        }
        self.messages = Some(reader);
        self.outcome()
    }

    #[inline(always)]
    fn outcome(&self) -> Outcome<'_> {
        Outcome { matched: &self.decider.matched, failures: &self.decider.failures }
    }

    /// The value of one of an expression's routines.
    pub(super) fn evaluate<'a, R: Row + ?Sized>(
        &'a mut self,
        routine: usize,
        row: &'a R,
    ) -> Result<Value<'a>, Failure> {
        self.scratch.reset();
        let run = RowRun { compiled: &self.router.0, row, scratch: &self.scratch };
        self.decider.evaluate(routine, run, &mut KeptValues::new(&mut self.positions))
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
