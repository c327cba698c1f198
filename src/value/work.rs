//! The work that one row may cause, which is what bounds its time.
//!
//! A unit is about what it takes to look at one byte. Outside lambdas each instruction runs at most
//! once for a row, so only long operands have to be counted there, and an ordinary row counts
//! nothing. Inside a lambda everything counts.

use std::cell::Cell;

use super::{Fault, Scratch, Value};

/// Outside lambdas, work on text of up to this length is not counted, which keeps the accounting
/// off the path of ordinary rows.
const SHORT_BYTES: usize = 1024;

/// The bytes that a SIMD search covers for one unit of work.
pub(crate) const QUICK_BYTES: usize = 8;

/// The units for looking at one element of a collection.
const ELEMENT: usize = 8;

/// The work, lambda calls and regex steps that the current row has used.
#[derive(Debug)]
pub(super) struct Meter {
    work: Cell<usize>,
    lambda_calls: Cell<usize>,
    regex_steps: Cell<usize>,
    short_bytes: Cell<usize>,
}

impl Meter {
    pub(super) fn new() -> Meter {
        let zero = || Cell::new(0);
        let short_bytes = Cell::new(SHORT_BYTES);
        Meter { work: zero(), lambda_calls: zero(), regex_steps: zero(), short_bytes }
    }
}

/// How a function's work grows with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// The work does not depend on the arguments.
    Constant,
    /// The function picks a part of a collection: directly from an array, or by a search from a
    /// map.
    Picking,
    /// The function searches, counts or compares many bytes at a time.
    Quick,
    /// The function may look at every byte. One that does more must call `Scratch::spend` for the
    /// rest.
    Linear,
}

impl Scratch {
    /// Whether work on an operand of this many bytes has to be counted.
    #[inline(always)]
    pub(crate) fn is_long(&self, bytes: usize) -> bool {
        bytes > self.meter.short_bytes.get()
    }

    /// Whether work on this value has to be counted.
    #[inline(always)]
    pub(crate) fn is_large(&self, value: &Value<'_>) -> bool {
        match value {
            Value::Text(text) => self.is_long(text.len()),
            Value::Binary(bytes) => self.is_long(bytes.len()),
            other => matches!(other, Value::Array(_) | Value::Map(_) | Value::Struct(_)),
        }
    }

    /// Runs `lambdas` with even short operands counted.
    #[inline]
    pub(crate) fn counting_all<T>(&self, lambdas: impl FnOnce() -> T) -> T {
        self.touch();
        let outer = self.meter.short_bytes.replace(0);
        let result = lambdas();
        self.meter.short_bytes.set(outer);
        result
    }

    #[inline]
    pub(crate) fn work_left(&self) -> usize {
        self.limits().work - self.meter.work.get()
    }

    /// Charges work to the row's budget. A charge that is too large uses the budget up, so that the
    /// row's other streams cannot repeat the same work.
    #[inline]
    pub(crate) fn spend(&self, units: usize) -> Result<(), Fault> {
        self.touch();
        let left = self.work_left();
        self.meter.work.set(self.meter.work.get() + units.min(left));
        if units > left { Err(Fault::limit("work", self.limits().work)) } else { Ok(()) }
    }

    /// Charges for comparing each of `these` characters with each of `those`.
    #[inline]
    pub(crate) fn afford_comparisons(&self, these: usize, those: usize) -> Result<(), Fault> {
        self.spend(these.saturating_mul(those))
    }

    /// The work that one argument makes for a function, or some number past what the row has left.
    pub(crate) fn work_on(&self, argument: Value<'_>, pace: Pace) -> usize {
        match (pace, argument) {
            (Pace::Constant, _) | (Pace::Picking, Value::Array(_) | Value::Struct(_)) => 0,
            (Pace::Picking, Value::Map(entries)) => {
                let work_on_key = |key: &Value<'_>| match key {
                    Value::Text(text) => text.len() / QUICK_BYTES,
                    _ => self.work_on(*key, Pace::Quick),
                };
                entries.iter().map(|(key, _)| ELEMENT + work_on_key(key)).sum()
            }
            _ => {
                let shift = if pace == Pace::Linear { 0 } else { QUICK_BYTES.ilog2() };
                let mut units = 0;
                add_work(argument, shift, self.work_left(), &mut units);
                units
            }
        }
    }

    /// Charges for one call of a lambda whose instructions cost `units`.
    #[inline]
    pub(crate) fn count_lambda_call(&self, units: usize) -> Result<(), Fault> {
        let (calls, limit) = (&self.meter.lambda_calls, self.limits().lambda_calls);
        calls.set(calls.get() + 1);
        if calls.get() > limit {
            return Err(Fault::limit("lambda_calls", limit));
        }
        self.spend(units)
    }

    /// The steps that regexes may still backtrack for this row.
    pub(crate) fn regex_steps_left(&self) -> usize {
        self.limits().regex_steps.saturating_sub(self.meter.regex_steps.get())
    }

    pub(crate) fn count_regex_steps(&self, steps: usize) {
        self.touch();
        self.meter.regex_steps.set(self.meter.regex_steps.get().saturating_add(steps));
    }
}

/// Adds the work on `value` to `units`, until they pass `most`. A unit is `1 << shift` bytes of text.
fn add_work(value: Value<'_>, shift: u32, most: usize, units: &mut usize) {
    let mut add_part = |part: &Value<'_>| {
        *units += ELEMENT;
        // The commonest parts are counted here, which spares a call for each element of a list.
        match part {
            Value::Null | Value::Int(_) | Value::Float(_) => {}
            Value::Text(text) => *units += text.len() >> shift,
            _ => add_work(*part, shift, most, units),
        }
        *units <= most
    };
    match value {
        Value::Text(text) => *units += text.len() >> shift,
        Value::Binary(bytes) => *units += bytes.len() >> shift,
        Value::Array(parts) | Value::Struct(parts) => _ = parts.iter().all(add_part),
        Value::Map(entries) => _ = entries.iter().all(|(k, v)| add_part(k) && add_part(v)),
        _ => {}
    }
}
