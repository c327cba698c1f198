//! The prologue as text, for people.

use std::fmt::{self, Write};

use super::{Action, Key, NumberUse, ProbeSource, Prologue, State};
use crate::bytecode::Address;
use crate::pattern::{Sketch, TextMap};
use crate::value::Field;

impl Prologue {
    /// The routines that its probes call.
    pub(in crate::bytecode) fn routines(&self) -> impl Iterator<Item = Address> {
        self.values.iter().filter_map(|probe| match probe.source {
            ProbeSource::Routine(start) | ProbeSource::Untyped(_, Some(start)) => Some(start),
            _ => None,
        })
    }

    pub(in crate::bytecode) fn disassemble(
        &self,
        fields: &[Field],
        out: &mut impl Write,
    ) -> fmt::Result {
        let name = |field: &u32| fields[*field as usize].name().to_owned();
        let numbers = self.numbers.iter().map(|(field, _, uses)| (field, uses));
        let numbers = self.integers.iter().map(|(field, _, uses)| (field, uses)).chain(numbers);
        let mut lines: Vec<_> =
            numbers.map(|(field, uses)| (name(field), of_number(uses))).collect();
        lines.extend(self.codes.iter().map(|(field, key)| (name(field), of_text(key))));
        lines.extend(self.texts.iter().map(|(field, key)| (name(field), of_text(key))));
        for probe in &self.values {
            let source = match &probe.source {
                ProbeSource::Field(field) => name(field),
                ProbeSource::Untyped(reading, _) => {
                    reading.keys.iter().fold(name(&reading.field), |of, key| format!("{of}.{key}"))
                }
                ProbeSource::Routine(start) => format!("routine {start}"),
            };
            lines.extend(probe.uses.is_empty().then(|| (source.clone(), "check".to_owned())));
            for each in &probe.uses {
                let part = each.path.iter().fold(source.clone(), |of, at| format!("{of}.{at}"));
                let called =
                    each.call.as_ref().map(|(kernel, _)| format!("{} of {part}", kernel.name()));
                lines.push((called.unwrap_or(part), of_action(&each.action)));
            }
        }
        for call in &self.calls {
            // A register that is known before any row holds a constant.
            let operand = |at: &u32| match self.registers[*at as usize].state {
                State::Known => "a constant".to_owned(),
                _ => format!("r{at}"),
            };
            let mut operands: Vec<_> = call.operands.iter().map(operand).collect();
            operands.dedup();
            let called = format!("{} of {}", call.kernel.name(), operands.join(" and "));
            lines.push((called, of_number(&call.result)));
        }
        lines.extend(
            self.patterns.iter().map(|(field, of)| (name(field), format!("sort by {}", of.tests))),
        );
        if !lines.is_empty() {
            writeln!(out, "prologue:")?;
        }
        lines.iter().try_for_each(|(value, action)| writeln!(out, "        {value}: {action}"))
    }
}

fn of_number(uses: &NumberUse) -> String {
    let bounds = uses.key.by_class.bound_count();
    let sorting = format!("sort by {bounds} range bound(s)");
    match uses.register {
        Some(register) if bounds == 0 => format!("keep in r{register}"),
        Some(register) => format!("keep in r{register}, {sorting}"),
        None if bounds == 0 => "sort by NULL".to_owned(),
        None => sorting,
    }
}

fn of_text(key: &Key<TextMap<impl Sketch>>) -> String {
    format!("sort by {} text(s)", key.by_class.len())
}

fn of_action(action: &Action) -> String {
    match action {
        Action::Number(uses) => of_number(uses),
        Action::Text(key) => of_text(key),
        Action::Classify(classifier, _) => format!("sort by {classifier}"),
        Action::Test(of) => format!("sort by {}", of.tests),
    }
}
