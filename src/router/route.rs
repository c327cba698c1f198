//! Routing one row.

use super::compile::Compiled;
use super::{Failure, Router};
use crate::bytecode::KeySource;
use crate::optimize::index::{Classes, Index};
use crate::value::{Scratch, Timestamp, set_bits};
use crate::vm::{Machine, Row, Stop, StreamMask};

/// Routes rows on one thread. Once warm, it allocates only for rows that fail.
pub struct Vm {
    pub(super) router: Router,
    pub(super) scratch: Scratch,
    pub(super) positions: Vec<u32>,
    matched: StreamMask,
    classes: Classes,
    candidates: StreamMask,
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
            classes: Classes::new(compiled.index.as_ref().map_or(0, |(index, _)| index.keys.len())),
            candidates: StreamMask::new(compiled.starts.len()),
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
    #[inline(always)]
    pub fn route<R: Row + ?Sized>(&mut self, row: &R) -> Outcome<'_> {
        self.scratch.reset();
        if !self.failures.is_empty() {
            self.forget_failures();
        }
        let compiled = &*self.router.0;
        if compiled.index.is_some() || compiled.starts.len() > 64 || compiled.first_match {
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

    #[cold]
    fn forget_failures(&mut self) {
        self.failures.clear();
    }

    #[inline(never)]
    fn route_selectively<R: Row + ?Sized>(&mut self, row: &R) {
        let Vm { router, scratch, positions, matched, classes, candidates, failures } = self;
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

/// A set of streams: one word where that is enough, or else a mask.
trait Streams {
    fn insert_if(&mut self, stream: usize, member: bool);
    fn members(&self) -> impl Iterator<Item = usize>;
}

impl Streams for u64 {
    #[inline(always)]
    fn insert_if(&mut self, stream: usize, member: bool) {
        *self |= u64::from(member) << stream;
    }

    #[inline(always)]
    fn members(&self) -> impl Iterator<Item = usize> {
        set_bits(*self)
    }
}

impl Streams for StreamMask {
    #[inline(always)]
    fn insert_if(&mut self, stream: usize, member: bool) {
        self.insert_word(stream / 64, u64::from(member) << (stream % 64));
    }

    #[inline(always)]
    fn members(&self) -> impl Iterator<Item = usize> {
        self.iter()
    }
}

/// Runs the streams that the index leaves open, or without it all of them.
#[inline(always)]
fn select_and_run<R: Row + ?Sized, S: Streams>(
    compiled: &Compiled,
    machine: &mut Machine<'_, R>,
    classes: &mut Classes,
    (matched, candidates): (&mut S, &mut S),
    failures: &mut Vec<Failure>,
) {
    match &compiled.index {
        Some((index, keys)) if classify(index, keys, machine, classes).is_some() => {
            index.unindexed.iter().for_each(|&stream| candidates.insert_if(stream as usize, true));
            index.look_up(classes, |stream, is_match| {
                // The first match is known only once the streams before it have run.
                let is_match = is_match & !compiled.first_match;
                matched.insert_if(stream, is_match);
                candidates.insert_if(stream, !is_match);
            });
            run(compiled, machine, candidates.members(), matched, failures);
        }
        _ => run(compiled, machine, 0..compiled.starts.len(), matched, failures),
    }
}

/// Evaluates the index's keys; `None` if one fails.
#[inline(always)]
fn classify<R: Row + ?Sized>(
    index: &Index,
    keys: &[KeySource],
    machine: &mut Machine<'_, R>,
    classes: &mut Classes,
) -> Option<()> {
    classes.start_row();
    for (key, (classifier, source)) in index.keys.iter().zip(keys).enumerate() {
        match *source {
            KeySource::Field(field) => classes.set(key, classifier, machine.field(field, 0).ok()?),
            KeySource::Routine(start) => {
                classes.set(key, classifier, machine.evaluate(start).ok()?)
            }
        }
    }
    Some(())
}

#[inline(always)]
fn run<R: Row + ?Sized>(
    compiled: &Compiled,
    machine: &mut Machine<'_, R>,
    streams: impl Iterator<Item = usize>,
    matched: &mut impl Streams,
    failures: &mut Vec<Failure>,
) {
    for stream in streams {
        let decided = match machine.holds(compiled.starts[stream]) {
            Ok(holds) => {
                matched.insert_if(stream, holds);
                holds
            }
            Err(stop) => {
                add_failure(failures, compiled, stream, stop);
                true
            }
        };
        if compiled.first_match && decided {
            break;
        }
    }
}

#[cold]
#[expect(clippy::boxed_local, reason = "unboxing it here keeps the callers' loops small")]
fn add_failure(
    failures: &mut Vec<Failure>,
    compiled: &Compiled,
    stream: usize,
    stop: Box<Stop<'_>>,
) {
    failures.push(Failure::new(compiled, stream, *stop));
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
