//! The compiled form of a rule set: instructions, the pools that they refer to, and the emitter.

mod disassemble;
mod emit;
mod instruction;
mod prologue;
mod sharing;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use emit::Emitter;
pub(crate) use instruction::{ACCEPT, Address, Exits, Instruction, REJECT};
pub(crate) use prologue::{
    Action, CallProbe, Form, Key, NumberUse, ProbeSource, Prologue, Register, State, TestsUse,
    ValueUse,
};

use crate::ir::{HigherOrder, Kernel, Place, Test};
use crate::value::{Constant, Field};

/// Routines that share one code array. Every jump goes forward and a routine calls only routines
/// of its own subexpressions, so every run ends.
#[derive(Default)]
pub(crate) struct Program {
    pub(crate) prologue: Prologue,
    pub(crate) code: Vec<Instruction>,
    /// The part of a condition that each instruction computes.
    pub(crate) places: Vec<Place>,
    pub(crate) fields: Vec<Field>,
    /// For each field that is read, what converts a value that is not of the field's type.
    pub(crate) converters: Vec<Option<Address>>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) tests: Vec<Arc<Test>>,
    pub(crate) applications: Vec<Application>,
    pub(crate) shared: Vec<SharedValue>,
    /// The most values that any routine has on the stack, with those that it calls.
    pub(crate) depth: usize,
}

/// A call that takes lambdas.
pub(crate) struct Application {
    pub(crate) function: HigherOrder,
    /// Each lambda's variables, and the routine that computes its body.
    pub(crate) lambdas: Vec<(Range<u32>, Address)>,
    /// The most work that the instructions of one call of a lambda take.
    pub(crate) work: usize,
}

/// A subexpression that is computed when a row first needs it, and then kept.
#[derive(Clone, Copy)]
pub(crate) struct SharedValue {
    pub(crate) start: Address,
    /// A value that reads a variable is kept only until a lambda is next called or returns.
    pub(crate) reads_variable: bool,
}

/// Where a block of rows gets the values of one of the index's keys.
#[derive(Clone, Copy)]
pub(crate) enum KeySource {
    Field(u32),
    Routine(Address),
}
