//! Routing one row.

use super::compile::Compiled;
use super::message::MessageReader;
use super::select::{add_failure, run, select_and_run, verdict};
use super::{Failure, Router};
use crate::optimize::index::{Classes, Verdict};
use crate::value::{Fault, Scratch, Timestamp, set_bits};
use crate::vm::{Machine, Row, StreamMask};

/// Routes rows on one thread. Once warm, it allocates only for rows that fail.
pub struct Vm {
    pub(super) router: Router,
    pub(super) scratch: Scratch,
    pub(super) positions: Vec<u32>,
    plan: Plan,
    matched: StreamMask,
    classes: Classes,
    candidates: StreamMask,
    failures: Vec<Failure>,
    /// Made for the first JSON message.
    messages: Option<Box<MessageReader>>,
}

/// How a router's rows are routed. Each way does only the bookkeeping that it needs.
#[derive(Clone, Copy, PartialEq)]
enum Plan {
    /// Every stream runs, and they fit in a word.
    InTurn,
    /// By an index that gives the streams as a word.
    Directly,
    Selectively,
}

impl Plan {
    fn of(compiled: &Compiled) -> Plan {
        match &compiled.index {
            Some((index, _)) if index.direct.is_some() => Plan::Directly,
            None if compiled.starts.len() <= 64 && !compiled.first_match => Plan::InTurn,
            _ => Plan::Selectively,
        }
    }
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
            classes: Classes::new(compiled.index.as_ref().map_or(0, |(index, _)| index.keys.len())),
            candidates: StreamMask::new(compiled.starts.len()),
            failures: Vec::new(),
            messages: None,
            plan: Plan::of(compiled),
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
    #[inline(always)]
    pub fn route<R: Row + ?Sized>(&mut self, row: &R) -> Outcome<'_> {
        self.scratch.reset();
        if !self.failures.is_empty() {
            self.forget_failures();
        }
        let compiled = &*self.router.0;
        if let Err(fault) = row.check(compiled.read(), &self.scratch) {
            self.fail_whole_row(fault);
        } else if self.plan == Plan::Directly {
            self.route_directly(row);
        } else if self.plan == Plan::Selectively {
            self.route_selectively(row);
        } else {
            let mut machine =
                Machine::new(&compiled.program, row, &self.scratch, &mut self.positions);
            let (mut matched, mut bit) = (0, 1u64);
            for &start in &compiled.starts {
                match machine.holds(start) {
                    Ok(holds) => matched |= bit & u64::from(holds).wrapping_neg(),
                    Err(stop) => {
                        add_failure(&mut self.failures, compiled, bit.ilog2() as usize, stop)
                    }
                }
                bit <<= 1;
            }
            self.matched.set_only_word(matched);
        }
        Outcome { matched: &self.matched, failures: &self.failures }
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
            Err(fault) => {
                self.forget_failures();
                self.fail_whole_row(fault);
            }
        }
        self.messages = Some(reader);
        Outcome { matched: &self.matched, failures: &self.failures }
    }

    #[cold]
    fn fail_whole_row(&mut self, fault: Fault) {
        let compiled = &*self.router.0;
        let streams =
            (0..compiled.starts.len()).take(if compiled.first_match { 1 } else { usize::MAX });
        self.failures
            .extend(streams.map(|stream| Failure::of_row(compiled, stream, fault.clone())));
        self.matched = StreamMask::new(compiled.starts.len());
    }

    #[cold]
    fn forget_failures(&mut self) {
        self.failures.clear();
    }

    #[inline(never)]
    fn route_directly<R: Row + ?Sized>(&mut self, row: &R) {
        let compiled = &*self.router.0;
        let mut machine = Machine::new(&compiled.program, row, &self.scratch, &mut self.positions);
        let all = || Verdict { matches: 0, candidates: u64::MAX >> (64 - compiled.starts.len()) };
        let Verdict { mut matches, mut candidates } =
            verdict(compiled, &mut machine).unwrap_or_else(all);
        if compiled.first_match {
            // Only the streams before the first sure match can come first.
            matches &= matches.wrapping_neg();
            candidates &= matches.wrapping_sub(1);
        }
        if candidates & !matches != 0 {
            let mut found = 0;
            run(
                compiled,
                &mut machine,
                set_bits(candidates & !matches),
                &mut found,
                &mut self.failures,
            );
            let overtaken = compiled.first_match && (found != 0 || !self.failures.is_empty());
            matches = if overtaken { found } else { matches | found };
        }
        self.matched.set_only_word(matches);
    }

    #[inline(never)]
    fn route_selectively<R: Row + ?Sized>(&mut self, row: &R) {
        let Vm { router, scratch, positions, matched, classes, candidates, failures, .. } = self;
        let compiled = &*router.0;
        let mut machine = Machine::new(&compiled.program, row, scratch, positions);
        if compiled.starts.len() <= 64 {
            let mut word = 0;
            select_and_run(compiled, &mut machine, classes, (&mut word, &mut 0), failures);
            matched.set_only_word(word);
        } else {
            matched.clear();
            candidates.clear();
            select_and_run(compiled, &mut machine, classes, (matched, candidates), failures);
        }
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
