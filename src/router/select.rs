//! Choosing which streams to run for a row, and running them.

use super::Failure;
use super::compile::Compiled;
use crate::bytecode::KeySource;
use crate::optimize::index::{Classes, Index, Verdict};
use crate::value::set_bits;
use crate::vm::{Machine, Row, Stop, StreamMask};

/// A set of streams: one word where that is enough, or else a mask.
pub(super) trait Streams {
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
pub(super) fn select_and_run<R: Row + ?Sized, S: Streams>(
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

/// What a direct index says of a row; `None` if a key fails.
#[inline(always)]
pub(super) fn verdict<R: Row + ?Sized>(
    compiled: &Compiled,
    machine: &mut Machine<'_, R>,
) -> Option<Verdict> {
    let (index, sources) = compiled.index.as_ref()?;
    let mut verdict = Verdict::default();
    index.unindexed.iter().for_each(|&stream| verdict.candidates |= 1 << stream);
    for ((classifier, &source), verdicts) in
        index.keys.iter().zip(sources).zip(index.direct.as_ref()?)
    {
        verdict |= verdicts.of_value(classifier, machine.key(source)?);
    }
    Some(verdict)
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
        classes.set(key, classifier, machine.key(*source)?);
    }
    Some(())
}

#[inline(always)]
pub(super) fn run<R: Row + ?Sized>(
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
pub(super) fn add_failure(
    failures: &mut Vec<Failure>,
    compiled: &Compiled,
    stream: usize,
    stop: Box<Stop<'_>>,
) {
    failures.push(Failure::new(compiled, stream, *stop));
}
