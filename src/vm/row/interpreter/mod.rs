//! The row VM's loop over stack instructions.

mod lambdas;

use std::hint::cold_path;

use bumpalo::collections::Vec as BumpVec;

use crate::bytecode::{ACCEPT, Address, Instruction, Program};
use crate::ir::{Domain, Truth};
use crate::value::{Fault, Scratch, Value, fault, recurse};
use crate::vm::{FieldRef, Row};

/// A stack of so many values is enough for most programs, and lives on the thread's own.
const SMALL_STACK: usize = 8;

/// Why and where a run failed.
pub(crate) struct Stop<'a> {
    pub(crate) fault: Fault,
    pub(crate) address: Address,
    /// The arguments of the call that failed.
    pub(crate) values: &'a [Value<'a>],
}

type Run<'a, T> = Result<T, Box<Stop<'a>>>;

/// Runs routines for one row, whose typed fields the prologue has found to fit their types.
pub(crate) struct RowVm<'m, 'a, R: ?Sized> {
    program: &'a Program,
    row: &'a R,
    scratch: &'a Scratch,
    kept: &'m mut KeptValues<'a>,
}

/// The shared values and the variables of one row.
pub(crate) struct KeptValues<'a> {
    /// For each shared value, where in `Frame::kept` it would be. The entry there names its slot,
    /// so positions left over from other rows need no clearing.
    positions: &'a mut [u32],
    /// Made when first needed, as the prologue alone decides most rows.
    frame: Option<&'a mut Frame<'a>>,
}

impl<'a> KeptValues<'a> {
    /// `positions` has an entry for each of the program's shared values.
    #[inline(always)]
    pub(crate) fn new(positions: &'a mut [u32]) -> KeptValues<'a> {
        KeptValues { positions, frame: None }
    }
}

struct Frame<'a> {
    /// For a program that needs a deeper stack than [`SMALL_STACK`].
    spare_stack: Option<&'a mut [Value<'a>]>,
    kept: BumpVec<'a, Kept<'a>>,
    variables: BumpVec<'a, Value<'a>>,
    /// A count that changes whenever the variables do.
    binding: u64,
}

#[derive(Clone, Copy)]
struct Kept<'a> {
    slot: u32,
    binding: u64,
    value: Value<'a>,
}

impl<'m, 'a, R: Row + ?Sized> RowVm<'m, 'a, R> {
    #[inline(always)]
    pub(crate) fn new(
        program: &'a Program,
        row: &'a R,
        scratch: &'a Scratch,
        kept: &'m mut KeptValues<'a>,
    ) -> RowVm<'m, 'a, R> {
        RowVm { program, row, scratch, kept }
    }

    /// Goes on to another row, and keeps the scratch space.
    #[cfg(feature = "arrow")]
    pub(crate) fn move_to(&mut self, row: &'a R) {
        self.row = row;
        if let Some(frame) = &mut self.kept.frame {
            frame.kept.clear();
        }
    }

    /// Whether the condition that starts at `address` holds.
    pub(crate) fn holds(&mut self, address: Address) -> Run<'a, bool> {
        self.with_stack(|machine, stack| Ok(machine.run(address, stack)? == ACCEPT))
    }

    /// The value of the routine that starts at `address`.
    pub(crate) fn evaluate(&mut self, address: Address) -> Run<'a, Value<'a>> {
        self.with_stack(|machine, stack| machine.run(address, stack).map(|_| stack[0]))
    }

    #[inline(always)]
    fn with_stack<T>(&mut self, work: impl FnOnce(&mut Self, &mut [Value<'a>]) -> T) -> T {
        let (depth, scratch) = (self.program.depth, self.scratch);
        if depth <= SMALL_STACK {
            return work(self, &mut [Value::Null; SMALL_STACK]);
        }
        let spare = self.frame().spare_stack.take();
        let stack =
            spare.unwrap_or_else(|| scratch.arena().alloc_slice_fill_copy(depth, Value::Null));
        let result = work(self, stack);
        self.frame().spare_stack = Some(stack);
        result
    }

    #[inline(always)]
    fn read(&self, field: u32) -> Value<'a> {
        let field = FieldRef { index: field as usize, fields: &self.program.fields };
        self.row.value(field, self.scratch)
    }

    /// Runs a routine from `address` on, and gives the end that it comes to. A value is left at the
    /// bottom of `stack`.
    fn run(&mut self, mut address: Address, stack: &mut [Value<'a>]) -> Run<'a, Address> {
        let (program, scratch, mut top) = (self.program, self.scratch, 0);
        while let Some(instruction) = program.code.get(address as usize) {
            let mut next = address + 1;
            match *instruction {
                Instruction::Constant(at) => {
                    program.constants[at as usize].value().put(&mut stack[top])
                }
                Instruction::Field(field) => self.read(field).put(&mut stack[top]),
                Instruction::Variable(at) => {
                    self.frame()
                        .variables
                        .get(at as usize)
                        .unwrap_or(&Value::Null)
                        .put(&mut stack[top]);
                }
                Instruction::Shared(slot) => self.shared(slot, &mut stack[top..])?,
                Instruction::Call { kernel, arguments } => {
                    let count = arguments as usize;
                    top -= count;
                    if let Err(fault) = program.kernels[kernel as usize].run_in_place(
                        &mut stack[top..],
                        count,
                        scratch,
                    ) {
                        return Err(stop(*fault, address, scratch.slice(&stack[top..][..count])));
                    }
                }
                Instruction::Apply { application, arguments } => {
                    let (below, above) = stack.split_at_mut(top);
                    top -= arguments as usize;
                    stack[top] = self.apply_on(
                        &program.applications[application as usize],
                        &below[top..],
                        address,
                        above,
                    )?;
                }
                Instruction::Test(test) => {
                    top -= 1;
                    stack[top] = self.test(test, &stack[top], address)?.into();
                }
                Instruction::SkipIfNull { arguments, to } => {
                    top -= 1;
                    if stack[top].is_null() {
                        (top, next) = (top + 1 - arguments as usize, to);
                        stack[top] = Value::Null;
                    }
                }
                Instruction::SkipIfDecided { by, to } => {
                    top -= 1;
                    if matches!(stack[top], Value::Bool(truth) if truth == by) {
                        next = to;
                    }
                }
                Instruction::Yield(to) => (top, next) = (top - 1, to),
                Instruction::Branch(ref exits) => {
                    top -= 1;
                    address = exits.on(stack[top].into());
                    continue;
                }
                Instruction::BranchOnTest { test, ref exits } => {
                    top -= 1;
                    address = exits.on(self.test(test, &stack[top], address)?);
                    continue;
                }
                Instruction::FieldTest { field, test, ref exits } => {
                    let value = self.read(field);
                    address = exits.on(self.test(test, &value, address)?);
                    continue;
                }
                Instruction::CompareFields { comparison, left, right, ref exits } => {
                    let left = Domain::Typed.ordinal(self.read(left));
                    let right = Domain::Typed.ordinal(self.read(right));
                    let order = left.zip(right).map(|(left, right)| left.cmp(&right));
                    address = exits.on(order.map(|order| comparison.accepts(order)).into());
                    continue;
                }
            }
            // Every arm that did not `continue` has left its result at `top`.
            (top, address) = (top + 1, next);
        }
        Ok(address)
    }

    #[inline(always)]
    fn test(&self, test: u32, value: &Value<'a>, address: Address) -> Run<'a, Truth> {
        let (test, scratch) = (&self.program.tests[test as usize], self.scratch);
        test.pay(value, scratch).map_err(|fault| stop(fault, address, scratch.slice(&[*value])))?;
        Ok(test.apply(value, scratch))
    }

    #[inline(always)]
    fn frame(&mut self) -> &mut Frame<'a> {
        let scratch = self.scratch;
        self.kept.frame.get_or_insert_with(|| Frame::new(scratch))
    }

    /// Puts a shared value at the bottom of `stack`.
    #[inline]
    fn shared(&mut self, slot: u32, stack: &mut [Value<'a>]) -> Run<'a, ()> {
        if let Some(value) = self.kept(slot) {
            value.put(&mut stack[0]);
            return Ok(());
        }
        recurse(|| self.run(self.program.shared[slot as usize].start, stack))?;
        self.keep(slot, stack[0]);
        Ok(())
    }

    /// A shared value, if it has been computed for this row and these variables.
    #[inline(always)]
    fn kept(&self, slot: u32) -> Option<Value<'a>> {
        let frame = self.kept.frame.as_ref()?;
        let kept = frame.kept.get(self.kept.positions[slot as usize] as usize)?;
        let is_current =
            || kept.binding == frame.binding || !self.program.shared[slot as usize].reads_variable;
        (kept.slot == slot && is_current()).then_some(kept.value)
    }

    #[inline(always)]
    fn keep(&mut self, slot: u32, value: Value<'a>) {
        let position = self.kept.positions[slot as usize] as usize;
        let frame = self.frame();
        let kept = Kept { slot, binding: frame.binding, value };
        match frame.kept.get_mut(position).filter(|earlier| earlier.slot == slot) {
            Some(stale) => *stale = kept,
            None => {
                frame.kept.push(kept);
                self.kept.positions[slot as usize] = (frame.kept.len() - 1) as u32;
            }
        }
    }

    /// Converts a value to the type of the field at this position.
    #[cold]
    pub(super) fn convert(&mut self, field: usize, value: Value<'a>) -> Run<'a, Value<'a>> {
        let scratch = self.scratch;
        let values = scratch.slice(&[value]);
        let Some(converter) = self.program.converters[field] else {
            let fault = fault!("DATATYPE_MISMATCH", "the value is not of its field's type");
            return Err(stop(fault, ACCEPT, values));
        };
        let own = BumpVec::from_iter_in([value], scratch.arena());
        let outer = std::mem::replace(&mut self.frame().variables, own);
        self.frame().binding += 1;
        let converted = self.evaluate(converter);
        self.frame().variables = outer;
        self.frame().binding += 1;
        converted.map_err(|stopped| stop(stopped.fault, ACCEPT, values))
    }
}

impl<'a> Frame<'a> {
    /// A frame lives in the arena, and so needs no dropping.
    #[inline(never)]
    fn new(scratch: &'a Scratch) -> &'a mut Frame<'a> {
        let (kept, variables) = (scratch.vec(8), scratch.vec(0));
        scratch.arena().alloc(Frame { spare_stack: None, kept, variables, binding: 0 })
    }
}

fn stop<'a>(fault: Fault, address: Address, values: &'a [Value<'a>]) -> Box<Stop<'a>> {
    cold_path();
    Box::new(Stop { fault, address, values })
}
