//! Routing one row.

use super::compile::Compiled;
use super::{Failure, Router};
use crate::bytecode::KeySource;
use crate::optimize::index::{Classes, Index};
use crate::value::{Scratch, Timestamp};
use crate::vm::{Machine, Row, StreamMask};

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
            classes: Classes::default(),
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
    #[inline]
    pub fn route<R: Row + ?Sized>(&mut self, row: &R) -> Outcome<'_> {
        self.scratch.reset();
        self.failures.clear();
        let compiled = &*self.router.0;
        if compiled.index.is_some() || compiled.starts.len() > 64 {
            self.route_many(row);
        } else {
            let mut machine =
                Machine::new(&compiled.program, row, &self.scratch, &mut self.positions);
            let mut matched = 0;
            let streams = 0..compiled.starts.len();
            run(compiled, &mut machine, streams, &mut self.failures, |stream, holds| {
                matched |= u64::from(holds) << stream;
            });
            self.matched.set_only_word(matched);
        }
        Outcome { matched: &self.matched, failures: &self.failures }
    }

    #[inline(never)]
    fn route_many<R: Row + ?Sized>(&mut self, row: &R) {
        let Vm { router, scratch, positions, matched, classes, candidates, failures } = self;
        let compiled = &*router.0;
        let mut machine = Machine::new(&compiled.program, row, scratch, positions);
        matched.clear();
        candidates.clear();
        match &compiled.index {
            Some((index, keys)) if classify(index, keys, &mut machine, classes).is_some() => {
                index.unindexed.iter().for_each(|&stream| candidates.insert(stream as usize));
                index.look_up(classes, |stream, is_match| {
                    // The first match is known only once the streams before it have run.
                    if is_match && !compiled.first_match {
                        matched.insert(stream)
                    } else {
                        candidates.insert(stream)
                    }
                });
            }
            _ => (0..compiled.starts.len()).for_each(|stream| candidates.insert(stream)),
        }
        run(compiled, &mut machine, candidates.iter(), failures, |stream, holds| {
            matched.insert_word(stream / 64, u64::from(holds) << (stream % 64));
        });
    }
}

/// Evaluates the index's keys; `None` if one fails.
#[inline]
fn classify<R: Row + ?Sized>(
    index: &Index,
    keys: &[KeySource],
    machine: &mut Machine<'_, R>,
    classes: &mut Classes,
) -> Option<()> {
    classes.clear();
    for (classifier, key) in index.keys.iter().zip(keys) {
        let value = match *key {
            KeySource::Field(field) => machine.field(field, 0),
            KeySource::Routine(start) => machine.evaluate(start),
        };
        classes.push(classifier, value.ok()?);
    }
    Some(())
}

/// Runs some streams' conditions in order, and tells `record` whether each holds.
#[inline(always)]
fn run<R: Row + ?Sized>(
    compiled: &Compiled,
    machine: &mut Machine<'_, R>,
    streams: impl Iterator<Item = usize>,
    failures: &mut Vec<Failure>,
    mut record: impl FnMut(usize, bool),
) {
    // A mask, so that only a router that needs to branches on each answer.
    let ends_search = u8::from(compiled.first_match);
    for stream in streams {
        let decided = match machine.holds(compiled.starts[stream]) {
            Ok(holds) => {
                record(stream, holds);
                holds
            }
            Err(stop) => {
                failures.push(Failure::new(compiled, stream, *stop));
                true
            }
        };
        if ends_search & u8::from(decided) != 0 {
            break;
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
