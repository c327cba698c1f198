//! A condition that could not be evaluated for a row.

use std::fmt;

use super::compile::Compiled;
use crate::bytecode::Instruction;
use crate::value::Fault;
use crate::vm::Stop;

const SHOWN_PART_BYTES: usize = 120;
const SHOWN_VALUES: usize = 8;

/// Why one stream's condition could not be evaluated for one row.
///
/// A failure prints as the stream, the cause, the part of the condition and the values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    stream: usize,
    name: String,
    fault: Fault,
    part: String,
    values: String,
}

impl Failure {
    #[cold]
    pub(super) fn new(compiled: &Compiled, stream: usize, stop: Stop<'_>) -> Failure {
        let place = compiled.program.places.get(stop.address as usize).copied().unwrap_or_default();
        let source = compiled.sources.get(place.source as usize);
        let part =
            source.and_then(|source| source.text.get(place.span.range())).unwrap_or_default();
        let shown = &part[..part.floor_char_boundary(SHOWN_PART_BYTES)];
        let cut = (shown.len() < part.len()).then_some("...");
        let mut values: Vec<_> =
            stop.values.iter().take(SHOWN_VALUES).map(ToString::to_string).collect();
        if let Some(&Instruction::Call { kernel, .. }) =
            compiled.program.code.get(stop.address as usize)
            && compiled.program.kernels[kernel as usize].is_swapped()
        {
            values.reverse();
        }
        Failure {
            stream,
            name: compiled.names[stream].clone(),
            fault: stop.fault,
            part: shown.split_whitespace().chain(cut).collect::<Vec<_>>().join(" "),
            values: values.join(", "),
        }
    }

    /// A failure because the value of a field that the stream names is not of the field's type.
    pub(super) fn of_field(
        compiled: &Compiled,
        stream: usize,
        field: u32,
        stop: &Stop<'_>,
    ) -> Failure {
        Failure {
            part: compiled.program.fields[field as usize].name().to_owned(),
            values: stop.values.iter().map(ToString::to_string).collect(),
            ..Failure::of_row(compiled, stream, stop.fault.clone())
        }
    }

    /// A failure of the row as a whole, for which no part of the condition is to blame.
    pub(super) fn of_row(compiled: &Compiled, stream: usize, fault: Fault) -> Failure {
        let name = compiled.names[stream].clone();
        Failure { stream, name, fault, part: String::new(), values: String::new() }
    }

    /// The stream's position.
    pub fn stream(&self) -> usize {
        self.stream
    }

    /// The cause, which is the same for all rows that fail the same way.
    pub fn fault(&self) -> &Fault {
        &self.fault
    }

    /// The part of the condition that failed.
    pub fn part(&self) -> &str {
        &self.part
    }

    /// The values that the part failed on, as text.
    pub fn values(&self) -> &str {
        &self.values
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part.as_str() {
            "" => write!(f, "{}: the row fails", self.name)?,
            part => write!(f, "{}: `{part}` fails", self.name)?,
        }
        if !self.values.is_empty() {
            write!(f, " on {}", self.values)?;
        }
        write!(f, ": {}", self.fault)
    }
}

impl std::error::Error for Failure {}
