//! The row loop.

use std::hint::cold_path;

use bumpalo::collections::Vec as BumpVec;

use super::{FieldRef, Row};
use crate::bytecode::{
    ACCEPT, Address, Application, Exits, Instruction, KeySource, Program, widen_bound,
};
use crate::ir::{Domain, Lambdas, Truth, recurse};
use crate::pattern::text_set::{SKETCH_BYTES, sketch};
use crate::value::{Fault, Scratch, Type, Value, fault, float_ordinal};

const SMALL_STACK: usize = 8;

/// Why and where a run failed.
pub(crate) struct Stop<'a> {
    pub(crate) fault: Fault,
    pub(crate) address: Address,
    /// The arguments of the call that failed.
    pub(crate) values: &'a [Value<'a>],
}

type Run<'a, T> = Result<T, Box<Stop<'a>>>;

/// Runs routines for one row.
pub(crate) struct Machine<'a, R: ?Sized> {
    program: &'a Program,
    row: &'a R,
    scratch: &'a Scratch,
    /// For each shared value, where in `Frame::kept` it would be. The entry there names its slot,
    /// so positions left over from other rows need no clearing.
    positions: &'a mut [u32],
    /// Made when first needed: most conditions are fused instructions alone.
    frame: Option<&'a mut Frame<'a>>,
}

struct Frame<'a> {
    /// For a program that needs a deeper stack than [`SMALL_STACK`].
    spare_stack: Option<&'a mut [Value<'a>]>,
    kept: BumpVec<'a, Kept<'a>>,
    variables: BumpVec<'a, Value<'a>>,
    /// Changes whenever the variables do.
    binding: u64,
}

#[derive(Clone, Copy)]
struct Kept<'a> {
    slot: u32,
    binding: u64,
    value: Value<'a>,
}

impl<'a, R: Row + ?Sized> Machine<'a, R> {
    /// `positions` has an entry for each of the program's shared values.
    #[inline]
    pub(crate) fn new(
        program: &'a Program,
        row: &'a R,
        scratch: &'a Scratch,
        positions: &'a mut [u32],
    ) -> Machine<'a, R> {
        Machine { program, row, scratch, positions, frame: None }
    }

    /// Goes on to another row, and keeps the scratch space.
    #[cfg(feature = "arrow")]
    pub(crate) fn move_to(&mut self, row: &'a R) {
        self.row = row;
        if let Some(frame) = &mut self.frame {
            frame.kept.clear();
        }
    }

    /// Whether the condition that starts at `address` holds.
    #[inline(always)]
    pub(crate) fn holds(&mut self, mut address: Address) -> Run<'a, bool> {
        let code = self.program.code.as_slice();
        while let Some(instruction) = code.get(address as usize) {
            match self.step_fused(instruction) {
                Some(next) => address = next,
                None => address = self.step_unfused(instruction, address)?,
            }
        }
        Ok(address == ACCEPT)
    }

    /// The value of the routine that starts at `address`.
    pub(crate) fn evaluate(&mut self, address: Address) -> Run<'a, Value<'a>> {
        self.with_stack(|machine, stack| machine.run(address, stack).map(|_| stack[0]))
    }

    /// The value of one of the index's keys, unless that fails.
    #[inline(always)]
    pub(crate) fn key(&mut self, source: KeySource) -> Option<Value<'a>> {
        match source {
            KeySource::Field(field) => match self.read(field) {
                text @ Value::Text(_)
                    if matches!(
                        self.program.fields[field as usize].arriving_ty(),
                        Type::String
                    ) =>
                {
                    Some(text)
                }
                _ => self.key_field(field),
            },
            KeySource::Routine(start) => self.evaluate(start).ok(),
        }
    }

    #[inline(never)]
    fn key_field(&mut self, field: u32) -> Option<Value<'a>> {
        self.field(field, 0).ok()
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
    fn read(&self, field: impl Into<u32>) -> Value<'a> {
        let field = FieldRef { index: field.into() as usize, fields: &self.program.fields };
        self.row.value(field, self.scratch)
    }

    /// A field's value, converted if it is not of the field's type.
    #[inline(always)]
    fn field(&mut self, field: u32, address: Address) -> Run<'a, Value<'a>> {
        let value = self.read(field);
        if value.fits(self.program.fields[field as usize].arriving_ty()) {
            return Ok(value);
        }
        self.convert(field as usize, value, address)
    }

    #[inline(always)]
    fn ordinal(&mut self, field: u16, address: Address) -> Run<'a, Option<i128>> {
        let value = self.read(field);
        if value.fits(self.program.fields[usize::from(field)].arriving_ty()) {
            return Ok(Domain::Typed.ordinal(value));
        }
        self.convert(field.into(), value, address).map(|value| Domain::Typed.ordinal(value))
    }

    /// Runs a fused instruction, unless it is another kind or meets a value of an unexpected type,
    /// or one so long that the work on it counts.
    #[inline(always)]
    fn step_fused(&self, instruction: &Instruction) -> Option<Address> {
        let within = |ordinal: i64, low: i64, high: i64, exits: &Exits| {
            Some(exits.on_bool(ordinal.wrapping_sub(low) as u64 <= high.wrapping_sub(low) as u64))
        };
        let if_null =
            |value: Value<'_>, exits: &Exits| value.is_null().then(|| exits.on(Truth::Null));
        match *instruction {
            Instruction::FieldIsNull { field, ref exits } => {
                Some(exits.on_bool(self.read(field).is_null()))
            }
            Instruction::IntIn { field, ref exits, low, high } => match self.read(field) {
                Value::Int(number) => within(number, low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::FloatIn { field, ref exits, low, high } => match self.read(field) {
                Value::Float(number) => within(float_ordinal(number), low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::DecimalIn { scale, field, ref exits, low, high } => match self.read(field)
            {
                Value::Decimal(number) if number.scale() == scale => {
                    within(i64::try_from(number.units()).ok()?, low, high, exits)
                }
                other => if_null(other, exits),
            },
            Instruction::DateIn { field, ref exits, low, high } => match self.read(field) {
                Value::Date(date) => within(date.0.into(), low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::TimestampIn { field, ref exits, low, high } => match self.read(field) {
                Value::Timestamp(time) => within(time.0, low, high, exits),
                other => if_null(other, exits),
            },
            Instruction::TextTest { field, test, ref exits } => match self.read(field) {
                Value::Text(text) if !self.scratch.is_long(text.len()) => {
                    Some(exits.on_bool(test_text(self.program, test, text, self.scratch)))
                }
                other => if_null(other, exits),
            },
            Instruction::Shortcut { kind, field, test, ref exits } => {
                let value = self.read(field);
                (kind.holds(value) && !self.scratch.is_large(&value))
                    .then(|| exits.on(test_value(self.program, test, &value, self.scratch)))
            }
            Instruction::TextIn { field, test, ref exits, sketches: [a, b, c] } => {
                match self.read(field) {
                    Value::Text(text) => {
                        let own = sketch(text.as_bytes());
                        let alike = (own == a) | (own == b) | (own == c);
                        if alike & (text.len() > SKETCH_BYTES) {
                            return Some(exits.on_bool(test_text(
                                self.program,
                                test,
                                text,
                                self.scratch,
                            )));
                        }
                        Some(exits.on_bool(alike))
                    }
                    other => if_null(other, exits),
                }
            }
            _ => None,
        }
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
                Instruction::Field(field) => {
                    self.read(field).put(&mut stack[top]);
                    if !stack[top].fits(program.fields[field as usize].arriving_ty()) {
                        stack[top] = self.convert(field as usize, stack[top], address)?;
                    }
                }
                Instruction::Variable(at) => {
                    stack[top] =
                        self.frame().variables.get(at as usize).copied().unwrap_or_default();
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
                _ => {
                    address = self.step_on_fields(instruction, address)?;
                    continue;
                }
            }
            // Each of the others has left a value at `top`.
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

    /// Runs any fused instruction, whatever its fields hold.
    #[inline(never)]
    fn step_on_fields(&mut self, instruction: &Instruction, address: Address) -> Run<'a, Address> {
        self.step_fused(instruction).map_or_else(|| self.step_unfused(instruction, address), Ok)
    }

    /// Runs what [`Machine::step_fused`] does not. An instruction that needs the stack is run with
    /// the rest of its routine.
    #[inline(never)]
    fn step_unfused(&mut self, instruction: &Instruction, address: Address) -> Run<'a, Address> {
        Ok(match *instruction {
            Instruction::FieldTest { field, test, ref exits }
            | Instruction::TextTest { field, test, ref exits }
            | Instruction::TextIn { field, test, ref exits, .. } => {
                let value = self.field(field.into(), address)?;
                exits.on(self.test(test, &value, address)?)
            }
            Instruction::IntIn { field, exits, low, high }
            | Instruction::FloatIn { field, exits, low, high }
            | Instruction::DecimalIn { field, exits, low, high, .. }
            | Instruction::DateIn { field, exits, low, high }
            | Instruction::TimestampIn { field, exits, low, high } => {
                let ordinal = self.ordinal(field, address)?;
                let range = widen_bound(low)..=widen_bound(high);
                exits.on(ordinal.map(|at| range.contains(&at)).into())
            }
            Instruction::CompareFields { comparison, left, right, ref exits } => {
                let (left, right) = (self.ordinal(left, address)?, self.ordinal(right, address)?);
                exits.on(left
                    .zip(right)
                    .map(|(left, right)| comparison.accepts(left.cmp(&right)))
                    .into())
            }
            Instruction::Shortcut { .. } => address + 1,
            _ => self.with_stack(|machine, stack| machine.run(address, stack))?,
        })
    }

    #[inline(always)]
    fn frame(&mut self) -> &mut Frame<'a> {
        let scratch = self.scratch;
        self.frame.get_or_insert_with(|| Frame::new(scratch))
    }

    /// Puts a shared value at the bottom of `stack`.
    #[inline]
    fn shared(&mut self, slot: u32, stack: &mut [Value<'a>]) -> Run<'a, ()> {
        let shared = self.program.shared[slot as usize];
        let position = self.positions[slot as usize] as usize;
        let frame = self.frame();
        let earlier = frame.kept.get(position).filter(|kept| kept.slot == slot);
        if let Some(kept) = earlier
            && (!shared.reads_variable || kept.binding == frame.binding)
        {
            kept.value.put(&mut stack[0]);
            return Ok(());
        }
        let is_stale = earlier.is_some();
        recurse(|| self.run(shared.start, stack))?;
        let frame = self.frame();
        let kept = Kept { slot, binding: frame.binding, value: stack[0] };
        if is_stale {
            frame.kept[position] = kept;
        } else {
            frame.kept.push(kept);
            self.positions[slot as usize] = (frame.kept.len() - 1) as u32;
        }
        Ok(())
    }

    /// Calls a function that takes lambdas.
    #[cfg(feature = "arrow")]
    pub(crate) fn apply(
        &mut self,
        application: &'a Application,
        arguments: &[Value<'a>],
        address: Address,
    ) -> Run<'a, Value<'a>> {
        self.with_stack(|machine, stack| machine.apply_on(application, arguments, address, stack))
    }

    #[inline(never)]
    fn apply_on(
        &mut self,
        application: &'a Application,
        arguments: &[Value<'a>],
        address: Address,
        stack: &mut [Value<'a>],
    ) -> Run<'a, Value<'a>> {
        let scratch = self.scratch;
        let mut caller = Caller { machine: self, stack, application, stopped: None };
        scratch
            .counting_all(|| (application.function.body)(scratch, arguments, &mut caller))
            .and_then(|value| scratch.reserve::<u8>(0).map(|()| value))
            .map_err(|fault| match caller.stopped {
                Some(inner) if inner.fault == fault => inner,
                _ => stop(fault, address, scratch.slice(arguments)),
            })
    }

    #[cold]
    fn convert(&mut self, field: usize, value: Value<'a>, address: Address) -> Run<'a, Value<'a>> {
        let scratch = self.scratch;
        let values = scratch.slice(&[value]);
        let Some(converter) = self.program.converters[field] else {
            let fault = fault!("DATATYPE_MISMATCH", "the value is not of its field's type");
            return Err(stop(fault, address, values));
        };
        let own = BumpVec::from_iter_in([value], scratch.arena());
        let outer = std::mem::replace(&mut self.frame().variables, own);
        self.frame().binding += 1;
        let converted = self.evaluate(converter);
        self.frame().variables = outer;
        self.frame().binding += 1;
        converted.map_err(|stopped| stop(stopped.fault, address, values))
    }
}

impl<'a> Frame<'a> {
    /// It lives in the arena, and so needs no dropping.
    #[inline(never)]
    fn new(scratch: &'a Scratch) -> &'a mut Frame<'a> {
        let (kept, variables) = (scratch.vec(8), scratch.vec(0));
        scratch.arena().alloc(Frame { spare_stack: None, kept, variables, binding: 0 })
    }
}

// These two are out of line, to keep the loop of fused instructions small.
#[inline(never)]
fn test_text(program: &Program, test: u32, text: &str, scratch: &Scratch) -> bool {
    program.tests[test as usize].holds_for_text(text, scratch)
}

#[inline(never)]
fn test_value(program: &Program, test: u32, value: &Value<'_>, scratch: &Scratch) -> Truth {
    program.tests[test as usize].apply(value, scratch)
}

fn stop<'a>(fault: Fault, address: Address, values: &'a [Value<'a>]) -> Box<Stop<'a>> {
    cold_path();
    Box::new(Stop { fault, address, values })
}

/// Lets a higher-order function run its lambdas.
struct Caller<'m, 'a, R: ?Sized> {
    machine: &'m mut Machine<'a, R>,
    stack: &'m mut [Value<'a>],
    application: &'a Application,
    /// The last failure inside a lambda, which names a narrower place than the whole call.
    stopped: Option<Box<Stop<'a>>>,
}

impl<'a, R: Row + ?Sized> Lambdas<'a> for Caller<'_, 'a, R> {
    fn call(&mut self, lambda: usize, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        self.machine.scratch.count_lambda_call(self.application.work)?;
        let (parameters, start) = &self.application.lambdas[lambda];
        let frame = self.machine.frame();
        if frame.variables.len() < parameters.end as usize {
            frame.variables.resize(parameters.end as usize, Value::Null);
        }
        let variables =
            frame.variables[parameters.start as usize..parameters.end as usize].iter_mut();
        variables.zip(arguments).for_each(|(variable, argument)| *variable = *argument);
        frame.binding += 1;
        let result = recurse(|| self.machine.run(*start, self.stack)).map(|_| self.stack[0]);
        self.machine.frame().binding += 1;
        result.map_err(|stopped| self.stopped.insert(stopped).fault.clone())
    }
}
