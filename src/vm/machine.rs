//! The row loop.

use std::hint::cold_path;

use bumpalo::collections::Vec as BumpVec;

use super::{FieldRef, Row};
use crate::bytecode::{ACCEPT, Address, Application, Exits, Instruction, Program, widen_bound};
use crate::ir::{Domain, Lambdas, Truth, recurse};
use crate::value::{Fault, Scratch, Value, fault, float_ordinal};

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
    stack: BumpVec<'a, Value<'a>>,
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
            frame.stack.clear();
            frame.kept.clear();
        }
    }

    /// Whether the condition that starts at `address` holds.
    #[inline(always)]
    pub(crate) fn holds(&mut self, mut address: Address) -> Run<'a, bool> {
        let code = self.program.code.as_slice();
        while let Some(instruction) = code.get(address as usize) {
            address = match self.step_fused(instruction) {
                Some(next) => next,
                None => self.run_with_stack(address)?,
            };
        }
        Ok(address == ACCEPT)
    }

    /// The value of the routine that starts at `address`.
    pub(crate) fn evaluate(&mut self, address: Address) -> Run<'a, Value<'a>> {
        let depth = self.frame().stack.len();
        let result = recurse(|| self.holds(address)).map(|_| self.pop());
        self.frame().stack.truncate(depth);
        result
    }

    #[inline(always)]
    fn read(&self, field: impl Into<u32>) -> Value<'a> {
        let field = FieldRef { index: field.into() as usize, fields: &self.program.fields };
        self.row.value(field, self.scratch)
    }

    /// A field's value, converted if it is not of the field's type.
    #[inline(always)]
    pub(crate) fn field(&mut self, field: u32, address: Address) -> Run<'a, Value<'a>> {
        let value = self.read(field);
        if value.fits(self.program.fields[field as usize].arriving_ty()) {
            return Ok(value);
        }
        self.convert(field as usize, value, address)
    }

    /// Runs a fused instruction, unless it is another kind or meets a value of an unexpected type.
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
                Value::Text(text) => {
                    let test = &self.program.tests[test as usize];
                    Some(exits.on_bool(test.holds_for_text(text, self.scratch)))
                }
                other => if_null(other, exits),
            },
            Instruction::Shortcut { kind, field, test, ref exits } => {
                let (value, test) = (self.read(field), &self.program.tests[test as usize]);
                kind.holds(value).then(|| exits.on(test.apply(value, self.scratch)))
            }
            _ => None,
        }
    }

    /// Runs instructions from `address` to the next branch, and gives where that leads.
    #[inline(never)]
    fn run_with_stack(&mut self, mut address: Address) -> Run<'a, Address> {
        let (program, scratch) = (self.program, self.scratch);
        loop {
            let value = match program.code[address as usize] {
                Instruction::Constant(at) => program.constants[at as usize].value(),
                Instruction::Field(field) => self.field(field, address)?,
                Instruction::Variable(at) => {
                    self.frame().variables.get(at as usize).copied().unwrap_or_default()
                }
                Instruction::Shared(slot) => self.shared(slot)?,
                Instruction::Call { kernel, arguments } => {
                    let stack = &mut self.frame().stack;
                    let base = stack.len() - arguments as usize;
                    let value = program.kernels[kernel as usize]
                        .run(&stack[base..], scratch)
                        .map_err(|fault| stop(fault, address, scratch.slice(&stack[base..])))?;
                    stack.truncate(base);
                    value
                }
                Instruction::Apply { application, arguments } => {
                    let stack = &mut self.frame().stack;
                    let base = stack.len() - arguments as usize;
                    let arguments = smallvec::SmallVec::<[_; 4]>::from_slice(&stack[base..]);
                    stack.truncate(base);
                    self.apply(&program.applications[application as usize], &arguments, address)?
                }
                Instruction::Test(test) => {
                    program.tests[test as usize].apply(self.pop(), scratch).into()
                }
                Instruction::SkipIfNull { arguments, to } => {
                    let stack = &mut self.frame().stack;
                    if !stack.last().is_some_and(Value::is_null) {
                        address += 1;
                        continue;
                    }
                    stack.truncate(stack.len() - arguments as usize);
                    stack.push(Value::Null);
                    return Ok(to);
                }
                Instruction::SkipIfDecided { by, to } => {
                    let decided =
                        matches!(self.frame().stack.last(), Some(&Value::Bool(top)) if top == by);
                    return Ok(if decided { to } else { address + 1 });
                }
                Instruction::Shortcut { .. } => {
                    address += 1;
                    continue;
                }
                Instruction::Yield(to) => return Ok(to),
                Instruction::Branch(exits) => return Ok(exits.on(self.pop().into())),
                Instruction::BranchOnTest { test, exits } => {
                    return Ok(exits.on(program.tests[test as usize].apply(self.pop(), scratch)));
                }
                Instruction::FieldTest { field, test, exits }
                | Instruction::TextTest { field, test, exits } => {
                    let value = self.field(field.into(), address)?;
                    return Ok(exits.on(program.tests[test as usize].apply(value, scratch)));
                }
                Instruction::FieldIsNull { field, exits } => {
                    return Ok(exits.on_bool(self.read(field).is_null()));
                }
                Instruction::IntIn { field, exits, low, high }
                | Instruction::FloatIn { field, exits, low, high }
                | Instruction::DecimalIn { field, exits, low, high, .. }
                | Instruction::DateIn { field, exits, low, high }
                | Instruction::TimestampIn { field, exits, low, high } => {
                    let ordinal = Domain::Typed.ordinal(self.field(field.into(), address)?);
                    let range = widen_bound(low)..=widen_bound(high);
                    return Ok(exits.on(ordinal.map(|at| range.contains(&at)).into()));
                }
                Instruction::CompareFields { comparison, left, right, exits } => {
                    let left = Domain::Typed.ordinal(self.field(left.into(), address)?);
                    let right = Domain::Typed.ordinal(self.field(right.into(), address)?);
                    let holds =
                        left.zip(right).map(|(left, right)| comparison.accepts(left.cmp(&right)));
                    return Ok(exits.on(holds.into()));
                }
            };
            self.frame().stack.push(value);
            address += 1;
        }
    }

    #[inline(always)]
    fn frame(&mut self) -> &mut Frame<'a> {
        let scratch = self.scratch;
        self.frame.get_or_insert_with(|| Frame::new(scratch))
    }

    #[inline(always)]
    fn pop(&mut self) -> Value<'a> {
        self.frame().stack.pop().unwrap_or_default()
    }

    #[inline]
    fn shared(&mut self, slot: u32) -> Run<'a, Value<'a>> {
        let shared = self.program.shared[slot as usize];
        let position = self.positions[slot as usize] as usize;
        let frame = self.frame();
        let earlier = frame.kept.get(position).copied().filter(|kept| kept.slot == slot);
        if let Some(kept) = earlier
            && (!shared.reads_variable || kept.binding == frame.binding)
        {
            return Ok(kept.value);
        }
        let value = self.evaluate(shared.start)?;
        let frame = self.frame();
        let kept = Kept { slot, binding: frame.binding, value };
        if earlier.is_some() {
            frame.kept[position] = kept;
        } else {
            frame.kept.push(kept);
            self.positions[slot as usize] = (frame.kept.len() - 1) as u32;
        }
        Ok(value)
    }

    /// Calls a function that takes lambdas.
    pub(crate) fn apply(
        &mut self,
        application: &'a Application,
        arguments: &[Value<'a>],
        address: Address,
    ) -> Run<'a, Value<'a>> {
        let scratch = self.scratch;
        let mut caller = Caller { machine: self, application, stopped: None };
        (application.function.body)(scratch, arguments, &mut caller)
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
        let (stack, kept, variables) = (scratch.vec(8), scratch.vec(8), scratch.vec(0));
        scratch.arena().alloc(Frame { stack, kept, variables, binding: 0 })
    }
}

fn stop<'a>(fault: Fault, address: Address, values: &'a [Value<'a>]) -> Box<Stop<'a>> {
    cold_path();
    Box::new(Stop { fault, address, values })
}

/// Lets a higher-order function run its lambdas.
struct Caller<'m, 'a, R: ?Sized> {
    machine: &'m mut Machine<'a, R>,
    application: &'a Application,
    /// The last failure inside a lambda, which names a narrower place than the whole call.
    stopped: Option<Box<Stop<'a>>>,
}

impl<'a, R: Row + ?Sized> Lambdas<'a> for Caller<'_, 'a, R> {
    fn call(&mut self, lambda: usize, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        self.machine.scratch.count_lambda_call()?;
        let (parameters, start) = &self.application.lambdas[lambda];
        let frame = self.machine.frame();
        if frame.variables.len() < parameters.end as usize {
            frame.variables.resize(parameters.end as usize, Value::Null);
        }
        let variables =
            frame.variables[parameters.start as usize..parameters.end as usize].iter_mut();
        variables.zip(arguments).for_each(|(variable, argument)| *variable = *argument);
        frame.binding += 1;
        let result = self.machine.evaluate(*start);
        self.machine.frame().binding += 1;
        result.map_err(|stopped| self.stopped.insert(stopped).fault.clone())
    }
}
