//! A program as text, for people.

use std::fmt;

use super::{ACCEPT, Address, Exits, Instruction, Program, REJECT};
use crate::ir::{Domain, Test};
use crate::value::Type;

impl Program {
    /// Lists the code, with a heading above each routine. `named` has the starts and the
    /// headings of the streams' routines.
    pub(crate) fn disassemble(
        &self,
        named: impl Iterator<Item = (Address, String)>,
        out: &mut impl fmt::Write,
    ) -> fmt::Result {
        self.prologue.disassemble(&self.fields, out)?;
        let shared = self.shared.iter().enumerate();
        let lambdas = self.applications.iter().flat_map(|call| {
            call.lambdas
                .iter()
                .map(|(_, start)| (*start, format!("lambda of {}", call.function.name)))
        });
        let keys = self.prologue.routines().map(|start| (start, format!("routine {start}")));
        let mut headings: Vec<_> = named
            .chain(keys)
            .chain(shared.map(|(slot, value)| (value.start, format!("shared {slot}"))))
            .chain(lambdas)
            .collect();
        headings.sort();
        // Converters come last, and run only for values of the wrong type.
        let end = self.converters.iter().flatten().min().map_or(self.code.len(), |&at| at as usize);
        let mut headings = headings.into_iter().peekable();
        for (address, instruction) in (0..).zip(&self.code[..end]) {
            while let Some((_, heading)) = headings.next_if(|(start, _)| *start == address) {
                writeln!(out, "{heading}:")?;
            }
            writeln!(out, "{address:>6}  {}", self.describe(*instruction))?;
        }
        let always = headings.filter(|(start, _)| *start == ACCEPT);
        always.into_iter().try_for_each(|(_, heading)| writeln!(out, "{heading}:\n        accept"))
    }

    fn describe(&self, instruction: Instruction) -> String {
        use Instruction::*;
        let name = |field: u32| self.fields[field as usize].name();
        match instruction {
            Constant(at) => format!("constant {}", self.constants[at as usize].value()),
            Field(at) => format!("field {}", self.fields[at as usize].name()),
            Variable(at) => format!("variable {at}"),
            Shared(slot) => format!("shared {slot}"),
            Call { kernel, arguments } => {
                format!("call {} of {arguments}", self.kernels[kernel as usize].name())
            }
            Apply { application, arguments } => {
                format!(
                    "call {} of {arguments}",
                    self.applications[application as usize].function.name
                )
            }
            Test(test) => format!("test {}", self.tests[test as usize]),
            SkipIfNull { to, .. } => format!("if null, skip to {}", show(to)),
            SkipIfDecided { by, to } => format!("if {by}, skip to {}", show(to)),
            Yield(ACCEPT) => "return".to_owned(),
            Yield(to) => format!("skip to {to}"),
            Branch(exits) => format!("branch{}", show_exits(exits)),
            BranchOnTest { test, exits } => {
                format!("test {}{}", self.tests[test as usize], show_exits(exits))
            }
            FieldTest { field, test, exits } => {
                let test = show_test(&self.tests[test as usize], self.fields[field as usize].ty());
                format!("{} {test}{}", name(field), show_exits(exits))
            }
            CompareFields { comparison, left, right, exits } => {
                format!(
                    "{} {} {}{}",
                    name(left),
                    comparison.symbol(),
                    name(right),
                    show_exits(exits)
                )
            }
        }
    }
}

/// A test of a value of type `ty`, with the bounds of its ranges if they are few.
fn show_test(test: &Test, ty: &Type) -> String {
    const MOST_SHOWN: usize = 4;
    let Test::Ranges(ranges) = test else { return test.to_string() };
    if ranges.domain() != Domain::Typed || ranges.as_slice().len() > MOST_SHOWN {
        return test.to_string();
    }
    let bound = |at| match at {
        i128::MIN | i128::MAX => String::new(),
        _ => Domain::value_at(ty, at).to_string(),
    };
    let shown =
        ranges.as_slice().iter().map(|&(low, high)| format!("{}..{}", bound(low), bound(high)));
    format!("in [{}]", shown.collect::<Vec<_>>().join(", "))
}

fn show(address: Address) -> String {
    match address {
        ACCEPT => "accept".to_owned(),
        REJECT => "reject".to_owned(),
        _ => address.to_string(),
    }
}

fn show_exits(Exits([on_false, on_true, on_null]): Exits) -> String {
    let if_null =
        if on_null == on_false { String::new() } else { format!(", if null {}", show(on_null)) };
    format!(" ? {} : {}{if_null}", show(on_true), show(on_false))
}
