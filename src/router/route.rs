//! Routing one row.

use super::compile::Compiled;
use super::message::MessageReader;
use super::{Failure, Router};
use crate::bytecode::Register;
use crate::index::{RowLookUp, Verdict};
use crate::mask::StreamMask;
use crate::value::{Fault, Scratch, Timestamp, set_bits};
use crate::vm::{Machine, Row, UnfitField};

/// Routes rows on one thread. Once warm, it allocates only for rows that fail.
pub struct Vm {
    pub(super) router: Router,
    pub(super) scratch: Scratch,
    /// Where the row loop keeps each shared value.
    pub(super) positions: Vec<u32>,
    pub(super) registers: Vec<Register>,
    pub(super) look_up: RowLookUp,
    matched: StreamMask,
    failures: Vec<Failure>,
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
            positions: vec![0; compiled.program.shared.len()],
            matched: StreamMask::new(compiled.starts.len()),
            registers: compiled.program.prologue.registers.clone(),
            look_up: RowLookUp::new(&compiled.index, compiled.starts.len()),
            failures: Vec::new(),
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
        if !self.failures.is_empty() {
            self.forget_failures();
        }
        let compiled = &*self.router.0;
        if let Err(fault) = row.check(compiled.read(), &self.scratch) {
            self.fail_whole_row(fault);
        } else if let Some(table) = &compiled.index.word_table {
            let mut machine =
                Machine::new(&compiled.program, row, &self.scratch, &mut self.positions);
            let mut look_up = table.start_row();
            match machine.run_prologue(&mut self.registers, &mut look_up) {
                Ok(()) => {
                    let verdict = look_up.verdict();
                    let matches = decide(compiled, &mut machine, (0, verdict), &mut self.failures);
                    self.matched.set_word(0, matches);
                }
                Err(UnfitField) => self.route_with_unfit_fields(row),
            }
        } else {
            self.route_by_words(row);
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
        self.matched.clear();
    }

    #[cold]
    fn forget_failures(&mut self) {
        self.failures.clear();
    }

    /// Routes a row by more clauses than one word holds.
    #[inline(never)]
    fn route_by_words<R: Row + ?Sized>(&mut self, row: &R) {
        let Vm { router, scratch, positions, registers, look_up, matched, failures, .. } = self;
        let compiled = &*router.0;
        let mut machine = Machine::new(&compiled.program, row, scratch, positions);
        look_up.classes.start_row();
        if let Err(UnfitField) = machine.run_prologue(registers, &mut look_up.classes) {
            return self.route_with_unfit_fields(row);
        }
        matched.clear();
        let mut is_decided = false;
        look_up.for_each_verdict(&compiled.index, |word, verdict| {
            if !is_decided {
                let matches = decide(compiled, &mut machine, (word, verdict), failures);
                matched.set_word(word, matches);
                is_decided = compiled.first_match && (matches != 0 || !failures.is_empty());
            }
        });
    }

    /// Fails the streams that name a field whose value is not of its type, and runs all the others.
    #[cold]
    #[inline(never)]
    fn route_with_unfit_fields<R: Row + ?Sized>(&mut self, row: &R) {
        let compiled = &*self.router.0;
        let mut machine = Machine::new(&compiled.program, row, &self.scratch, &mut self.positions);
        let unfit = machine.unfit_fields(&compiled.fields_read);
        self.matched.clear();
        for (stream, named) in compiled.fields_named.iter().enumerate() {
            let holds = match unfit.iter().find(|(field, _)| named.contains(field)) {
                Some((field, stop)) => Err(Failure::of_field(compiled, stream, *field, stop)),
                None => (machine.holds(compiled.starts[stream]))
                    .map_err(|stop| Failure::new(compiled, stream, *stop)),
            };
            match holds {
                Ok(false) => continue,
                Ok(true) => self.matched.insert(stream),
                Err(failure) => self.failures.push(failure),
            }
            if compiled.first_match {
                break;
            }
        }
    }
}

/// The matches in one word of streams, given the word's position and the index's verdict on it.
#[inline(always)]
fn decide<R: Row + ?Sized>(
    compiled: &Compiled,
    machine: &mut Machine<'_, R>,
    (word, Verdict { mut matches, mut candidates }): (usize, Verdict),
    failures: &mut Vec<Failure>,
) -> u64 {
    if compiled.first_match {
        // Only the streams before the first sure match can come first.
        matches &= matches.wrapping_neg();
        candidates &= matches.wrapping_sub(1);
    }
    match candidates & !matches {
        0 => matches,
        candidates => {
            run_candidates(compiled, machine, (word, Verdict { matches, candidates }), failures)
        }
    }
}

#[inline(never)]
fn run_candidates<R: Row + ?Sized>(
    compiled: &Compiled,
    machine: &mut Machine<'_, R>,
    (word, Verdict { mut matches, candidates }): (usize, Verdict),
    failures: &mut Vec<Failure>,
) -> u64 {
    for bit in set_bits(candidates) {
        let stream = 64 * word + bit;
        match machine.holds(compiled.starts[stream]) {
            Ok(holds) if compiled.first_match && holds => return 1 << bit,
            Ok(holds) => matches |= u64::from(holds) << bit,
            Err(stop) => {
                failures.push(Failure::new(compiled, stream, *stop));
                if compiled.first_match {
                    return 0;
                }
            }
        }
    }
    matches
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
