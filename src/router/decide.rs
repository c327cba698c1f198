//! Deciding one row's streams: by the prologue and the index, and then by the bytecode of those
//! that they leave open.

use std::hint::cold_path;

use super::Failure;
use super::compile::Compiled;
use crate::bytecode::Program;
use crate::index::RowLookUp;
use crate::mask::StreamMask;
use crate::value::{Fault, Scratch, Value, set_bits};
use crate::vm::{ConvertedRow, KeptValues, Misfit, Probing, Row, RowVm};

/// One thread's space for deciding rows, and the decision on the last.
pub(super) struct Decider {
    pub(super) matched: StreamMask,
    pub(super) failures: Vec<Failure>,
    probing: Probing,
    look_up: RowLookUp,
}

/// One row, with all that its routines need.
pub(super) struct RowRun<'a, R: ?Sized> {
    pub(super) compiled: &'a Compiled,
    pub(super) row: &'a R,
    pub(super) scratch: &'a Scratch,
}

impl<R: ?Sized> Clone for RowRun<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: ?Sized> Copy for RowRun<'_, R> {}

impl<'a, R: Row + ?Sized> RowRun<'a, R> {
    #[inline(always)]
    fn parts(self) -> (&'a Program, &'a R, &'a Scratch) {
        (&self.compiled.program, self.row, self.scratch)
    }

    #[inline(always)]
    fn machine<'m>(self, kept: &'m mut KeptValues<'a>) -> RowVm<'m, 'a, R> {
        RowVm::new(&self.compiled.program, self.row, self.scratch, kept)
    }

    /// Runs the bytecode of the `candidates`, which are in order, and adds to the sure matches.
    #[inline(always)]
    fn finish(
        self,
        kept: &mut KeptValues<'a>,
        candidates: impl Iterator<Item = usize>,
        matched: &mut StreamMask,
        failures: &mut Vec<Failure>,
    ) {
        let (compiled, mut machine) = (self.compiled, self.machine(kept));
        // With `first_match`, the first sure match counts unless an earlier stream comes first.
        let mut first_sure = None;
        if compiled.first_match {
            first_sure = matched.iter().next();
            matched.clear();
        }
        for stream in candidates.take_while(|&stream| first_sure.is_none_or(|sure| stream < sure)) {
            if matched.contains(stream) {
                continue;
            }
            match machine.holds(compiled.starts[stream]) {
                Ok(false) => continue,
                Ok(true) => matched.insert(stream),
                Err(stop) => failures.push(Failure::new(compiled, stream, *stop)),
            }
            if compiled.first_match {
                return;
            }
        }
        first_sure.into_iter().for_each(|stream| matched.insert(stream));
    }
}

impl Decider {
    pub(super) fn new(compiled: &Compiled) -> Decider {
        Decider {
            matched: StreamMask::new(compiled.starts.len()),
            failures: Vec::new(),
            probing: Probing::new(&compiled.program),
            look_up: RowLookUp::new(&compiled.index, compiled.starts.len()),
        }
    }

    #[inline(always)]
    pub(super) fn decide<'a, R: Row + ?Sized>(
        &mut self,
        run: RowRun<'a, R>,
        kept: &mut KeptValues<'a>,
    ) {
        if !self.failures.is_empty() {
            cold_path();
            self.failures.clear();
        }
        if let Err(fault) = run.row.check(run.compiled.read(), run.scratch) {
            self.fail_whole_row(run.compiled, fault);
        } else if let Err(Misfit) = self.decide_by_index(run, kept) {
            self.decide_converted(run.compiled, run.row, run.scratch, kept);
        }
    }

    /// Fails every stream, or with `first_match` the first.
    #[cold]
    pub(super) fn fail_whole_row(&mut self, compiled: &Compiled, fault: Fault) {
        let streams =
            (0..compiled.starts.len()).take(if compiled.first_match { 1 } else { usize::MAX });
        self.failures.clear();
        self.failures
            .extend(streams.map(|stream| Failure::of_row(compiled, stream, fault.clone())));
        self.matched.clear();
    }

    #[inline(always)]
    fn decide_by_index<'a, R: Row + ?Sized>(
        &mut self,
        run: RowRun<'a, R>,
        kept: &mut KeptValues<'a>,
    ) -> Result<(), Misfit> {
        let Some(table) = &run.compiled.word_table else {
            return self.decide_by_words(run.compiled, run.row, run.scratch, kept);
        };
        let mut look_up = table.start_row();
        self.probing.run(run.parts(), kept, &mut look_up)?;
        let (matches, candidates) = look_up.matches_and_candidates();
        self.matched.set_word(0, matches);
        if candidates != 0 {
            self.run_candidates(run.compiled, run.row, run.scratch, kept, candidates);
        } else if run.compiled.first_match {
            self.matched.set_word(0, matches & matches.wrapping_neg());
        }
        Ok(())
    }

    // The `#[inline(never)]` methods below take a row's parts as separate arguments, because a
    // struct of them would be passed in memory instead of registers.

    /// Decides a row by more clauses than one word holds.
    #[inline(never)]
    fn decide_by_words<'a, R: Row + ?Sized>(
        &mut self,
        compiled: &'a Compiled,
        row: &'a R,
        scratch: &'a Scratch,
        kept: &mut KeptValues<'a>,
    ) -> Result<(), Misfit> {
        let Decider { matched, failures, probing, look_up } = self;
        let run = RowRun { compiled, row, scratch };
        look_up.classes.start_row();
        probing.run(run.parts(), kept, &mut look_up.classes)?;
        let has_candidates = look_up.run(&compiled.index, matched);
        if has_candidates || compiled.first_match {
            let candidates = look_up.candidates.iter().take_while(|_| has_candidates);
            run.finish(kept, candidates, matched, failures);
        }
        Ok(())
    }

    #[inline(never)]
    fn run_candidates<'a, R: Row + ?Sized>(
        &mut self,
        compiled: &'a Compiled,
        row: &'a R,
        scratch: &'a Scratch,
        kept: &mut KeptValues<'a>,
        candidates: u64,
    ) {
        let run = RowRun { compiled, row, scratch };
        run.finish(kept, set_bits(candidates), &mut self.matched, &mut self.failures);
    }

    /// Decides a row in which some value is not in the form of its field's type. A stream fails if
    /// it names a field whose value cannot be converted.
    #[cold]
    #[inline(never)]
    fn decide_converted<'a, R: Row + ?Sized>(
        &mut self,
        compiled: &'a Compiled,
        row: &'a R,
        scratch: &'a Scratch,
        kept: &mut KeptValues<'a>,
    ) {
        let run = RowRun { compiled, row, scratch };
        let (row, unfit) = ConvertedRow::new(run.parts(), compiled.read(), kept);
        let run = RowRun { compiled, row, scratch };
        if unfit.is_empty() && self.decide_by_index(run, kept).is_ok() {
            return;
        }
        self.matched.clear();
        for (stream, named) in compiled.fields_named.iter().enumerate() {
            let holds = match unfit.iter().find(|(field, _)| named.contains(field)) {
                Some((field, stop)) => Err(Failure::of_field(compiled, stream, *field, stop)),
                None => (run.machine(kept).holds(compiled.starts[stream]))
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

    /// The value of one of the compiled routines.
    pub(super) fn evaluate<'a, R: Row + ?Sized>(
        &mut self,
        routine: usize,
        run: RowRun<'a, R>,
        kept: &mut KeptValues<'a>,
    ) -> Result<Value<'a>, Failure> {
        let RowRun { compiled, scratch, .. } = run;
        let checked = run.row.check(compiled.read(), scratch);
        checked.map_err(|fault| Failure::of_row(compiled, 0, fault))?;
        self.look_up.classes.start_row();
        let value = match self.probing.run(run.parts(), kept, &mut self.look_up.classes) {
            Ok(()) => run.machine(kept).evaluate(compiled.starts[routine]),
            Err(Misfit) => {
                let (row, unfit) = ConvertedRow::new(run.parts(), compiled.read(), kept);
                if let Some((field, stop)) = unfit.first() {
                    return Err(Failure::of_field(compiled, 0, *field, stop));
                }
                RowRun { compiled, row, scratch }.machine(kept).evaluate(compiled.starts[routine])
            }
        };
        value.map_err(|stop| Failure::new(compiled, 0, *stop))
    }
}
