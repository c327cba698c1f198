//! Runs the prologue's probes of patterns, nested values, untyped fields and routines.

use super::{Misfit, Probing, Sink, misfit, of_float, put_text};
use crate::bytecode::{Action, ProbeSource, Program, Register, State, TestsUse, ValueUse};
use crate::index::Answers;
use crate::value::{Scratch, Value};
use crate::vm::{FieldRef, KeptValues, Row, RowVm};

// The two loops are out of line, to keep those over the usual probes small.
impl Probing {
    #[inline(never)]
    pub(super) fn run_value_probes<'a, R: Row + ?Sized>(
        &mut self,
        program: &'a Program,
        row: &'a R,
        scratch: &'a Scratch,
        kept: &mut KeptValues<'a>,
        sink: &mut impl Sink,
    ) -> Result<(), Misfit> {
        let fields = &program.fields;
        let read = |field: u32| row.value(FieldRef { index: field as usize, fields }, scratch);
        for probe in &program.prologue.values {
            let mut value = Value::Null;
            let routine = match probe.source {
                ProbeSource::Field(field) => {
                    read(field).put(&mut value);
                    if !value.fits(fields[field as usize].arriving_ty()) {
                        return misfit();
                    }
                    None
                }
                ProbeSource::Untyped(ref reading, routine) => {
                    match reading.as_it_stands(&read(reading.field)) {
                        Some(found) => {
                            found.put(&mut value);
                            None
                        }
                        None => Some(routine),
                    }
                }
                ProbeSource::Routine(start) => Some(Some(start)),
            };
            if let Some(routine) = routine {
                let evaluate = |start| RowVm::new(program, row, scratch, kept).evaluate(start).ok();
                let Some(computed) = routine.and_then(evaluate) else {
                    probe.uses.iter().for_each(|each| self.fail(&each.action, sink));
                    continue;
                };
                computed.put(&mut value);
            }
            for each in &probe.uses {
                self.use_part(each, &value, scratch, sink);
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn run_pattern_probes<R: Row + ?Sized>(
        &mut self,
        program: &Program,
        row: &R,
        scratch: &Scratch,
        sink: &mut impl Sink,
    ) -> Result<(), Misfit> {
        for (field, tests) in &program.prologue.patterns {
            match row.value(FieldRef { index: *field as usize, fields: &program.fields }, scratch) {
                Value::Text(text) => self.test_text(tests, text, scratch, sink),
                Value::Null => tests.keys.iter().for_each(|key| sink.put(key.number, key.on_null)),
                _ => return misfit(),
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn use_part<'a>(
        &mut self,
        of: &'a ValueUse,
        whole: &Value<'a>,
        scratch: &'a Scratch,
        sink: &mut impl Sink,
    ) {
        let mut value = of.path.iter().fold(whole, |parent, &at| parent.member(at));
        let mut arguments = [Value::Null; ValueUse::MOST_ARGUMENTS];
        if let Some((kernel, constants)) = &of.call {
            value.put(&mut arguments[0]);
            constants.iter().zip(&mut arguments[1..]).for_each(|(it, slot)| it.value().put(slot));
            if kernel.run_in_place(&mut arguments, 1 + constants.len(), scratch).is_err() {
                return self.fail(&of.action, sink);
            }
            value = &arguments[0];
        }
        match (&of.action, value) {
            (Action::Number(uses), &Value::Int(number)) => self.known(uses, (number, number), sink),
            (Action::Number(uses), &Value::Bool(truth)) => {
                self.known(uses, (truth.into(), truth.into()), sink)
            }
            (Action::Number(uses), _) => match Register::of(*value) {
                Register { bits, state: State::Known } => {
                    let is_float = matches!(value, Value::Float(_));
                    self.known(uses, if is_float { of_float(bits) } else { (bits, bits) }, sink);
                }
                unknown => self.unknown(uses, unknown, sink),
            },
            (Action::Text(key), Value::Text(text)) => put_text(key, text, sink),
            (Action::Text(key), _) => sink.put(key.number, key.on_null),
            (Action::Classify(classifier, key), _) => sink.put_value(key, classifier, *value),
            (Action::Test(tests), Value::Null) => {
                tests.keys.iter().for_each(|key| sink.put(key.number, key.on_null));
            }
            (Action::Test(tests), Value::Text(text)) => self.test_text(tests, text, scratch, sink),
            (Action::Test(tests), _) => {
                let answer = |asked| tests.tests.answers_for_other(value, asked, scratch);
                sort_by_answers(tests, scratch.is_large(value), answer, sink);
            }
        }
    }

    #[inline(always)]
    fn test_text(&mut self, of: &TestsUse, text: &str, scratch: &Scratch, sink: &mut impl Sink) {
        let cache = &mut self.caches[of.cache];
        let answer = |asked| of.tests.answers_for_text(text, asked, cache, scratch);
        sort_by_answers(of, scratch.is_long(text.len()), answer, sink);
    }

    #[cold]
    fn fail(&mut self, action: &Action, sink: &mut impl Sink) {
        match action {
            Action::Number(uses) => self.unknown(uses, Register::FAILED, sink),
            Action::Text(key) => sink.fail(key.number),
            Action::Classify(_, key) => sink.fail(key.number),
            Action::Test(tests) => tests.keys.iter().for_each(|key| sink.fail(key.number)),
        }
    }
}

/// Sorts a value that is not NULL by a set of tests. `answer` is given a bit for each test that it
/// has to answer.
#[inline(always)]
fn sort_by_answers(
    of: &TestsUse,
    is_large: bool,
    answer: impl FnOnce(u64) -> Answers,
    sink: &mut impl Sink,
) {
    // Work on a large value is charged to the stream that asks for it.
    if is_large {
        return of.keys.iter().for_each(|key| sink.doubt(key.number));
    }
    // Any answer will do for a test that no live clause asks about.
    let (asked, waiting) = match sink.live_clauses() {
        Some(live) => (of.tests_asked_by(live), 0),
        None => of.tests.eager_and_waiting(),
    };
    let answers = answer(asked);
    let unanswered = if answers.is_complete { 0 } else { waiting };
    for (key, bits) in of.keys.iter().zip(of.tests.key_bits()) {
        match bits.class(unanswered) {
            0 => sink.put(key.number, key.by_class[bits.class(answers.trues)]),
            _ => sink.doubt(key.number),
        }
    }
}
