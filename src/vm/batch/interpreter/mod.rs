//! The block loop.
//!
//! An instruction runs for a set of active rows. A jump parks the rows that take it at its target,
//! and they join in again when the loop gets there; jumps go forward only, so it always does.

mod budget;
mod calls;
mod compare;
mod fields;
mod lambdas;
mod untyped;
mod whole_call;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use hashbrown::HashMap;

use self::fields::Fields;
use crate::bytecode::{ACCEPT, Address, Exits, Instruction, Program, REJECT};
use crate::ir::Test;
use crate::value::{Scratch, Value, recurse};
use crate::vector::{Rows, Vector};
use crate::vm::Stop;
use crate::vm::batch::columns::Columns;
use crate::vm::batch::operand::{Operand, Truths, blend};

/// A block has needed more memory or work than one row may use, so its rows must run one at a time.
pub(crate) struct OverBudget;

pub(crate) type Run<T> = Result<T, OverBudget>;

/// Runs routines for one block of rows.
pub(crate) struct BlockVm<'a> {
    pub(crate) program: &'a Program,
    pub(crate) fields: Fields<'a>,
    pub(crate) len: usize,
    pub(crate) scratch: &'a Scratch,
    pub(crate) stack: Vec<Operand<'a>>,
    parked: Vec<Parked<'a>>,
    /// The items that a lambda's parameter stands for, if this runs a lambda on a block of items.
    parameter: Option<&'a Operand<'a>>,
    /// For each shared value, the rows that it is known for.
    kept: HashMap<u32, (Rows, Operand<'a>)>,
    /// The rows of the block that have failed since this was last emptied.
    pub(crate) stops: Vec<(usize, Stop<'a>)>,
}

struct Parked<'a> {
    address: Address,
    rows: Rows,
    /// The height of the stack at `address`, not counting `carried`.
    depth: usize,
    carried: Option<Operand<'a>>,
}

impl<'a> BlockVm<'a> {
    #[inline]
    pub(crate) fn new(
        program: &'a Program,
        columns: &'a Columns<'a>,
        rows: Range<usize>,
        scratch: &'a Scratch,
    ) -> BlockVm<'a> {
        BlockVm {
            program,
            len: rows.len(),
            fields: Fields::new(columns, rows, scratch),
            scratch,
            stack: Vec::new(),
            parked: Vec::new(),
            parameter: None,
            kept: HashMap::new(),
            stops: Vec::new(),
        }
    }

    /// The `active` rows for which the condition that starts at `address` holds.
    pub(crate) fn holds(&mut self, address: Address, active: Rows) -> Run<Rows> {
        // The loop is dispatched as a whole, so that it combines sets of rows in the widest vectors.
        dispatch!(Level::new(), _ => self.run(address, active))
    }

    #[inline(always)]
    fn run(&mut self, mut address: Address, mut active: Rows) -> Run<Rows> {
        let (own_parked, mut accepted) = (self.parked.len(), Rows::NONE);
        if address >= REJECT {
            return Ok(if address == ACCEPT { active } else { accepted });
        }
        loop {
            self.step(address, &mut active, &mut accepted)?;
            address += 1;
            let next_parked = self.parked[own_parked..].iter().map(|parked| parked.address).min();
            match next_parked {
                Some(next) if next == address || active.is_empty() => {
                    address = next;
                    self.resume(address, own_parked, &mut active);
                }
                None if active.is_empty() => return Ok(accepted),
                _ => {}
            }
        }
    }

    /// The values of the routine at `address`, and the `active` rows that did not fail.
    pub(crate) fn evaluate(&mut self, address: Address, active: Rows) -> Run<(Rows, Vector<'a>)> {
        let (rows, operand) = self.operand(address, active)?;
        Ok((rows, self.vector(operand)))
    }

    pub(crate) fn operand(&mut self, address: Address, active: Rows) -> Run<(Rows, Operand<'a>)> {
        let depth = self.stack.len();
        let rows = recurse(|| self.holds(address, active))?;
        let operand = self.stack.drain(depth..).next();
        Ok((rows, operand.unwrap_or(Operand::Plain(Vector::repeated(Value::Null)))))
    }

    fn vector(&self, operand: Operand<'a>) -> Vector<'a> {
        operand.into_vector(self.scratch)
    }

    fn pop(&mut self) -> Operand<'a> {
        self.stack.pop().expect("the emitter balances the stack")
    }

    /// Joins the rows that are parked at `address` to the active rows that arrive there.
    #[inline(never)]
    fn resume(&mut self, address: Address, own_parked: usize, active: &mut Rows) {
        let (arriving, mut depth, mut parts) = (*active, 0, Vec::new());
        while let Some(at) =
            self.parked[own_parked..].iter().position(|parked| parked.address == address)
        {
            let parked = self.parked.swap_remove(own_parked + at);
            *active |= parked.rows;
            depth = parked.depth;
            parts.extend(parked.carried.map(|value| (parked.rows, self.vector(value))));
        }
        if !parts.is_empty() && !arriving.is_empty() {
            parts.push((arriving, self.vector(self.stack[depth])));
        }
        self.stack.truncate(depth);
        match parts[..] {
            [] => {}
            [(_, only)] => self.stack.push(Operand::Plain(only)),
            _ => self.stack.push(Operand::Plain(blend(&parts, self.len, self.scratch))),
        }
    }

    fn park(&mut self, address: Address, rows: Rows, depth: usize, carried: Option<Operand<'a>>) {
        if !rows.is_empty() {
            self.parked.push(Parked { address, rows, depth, carried });
        }
    }

    /// Runs one instruction, and leaves in `active` the rows that go on to the next.
    #[inline(always)]
    fn step(&mut self, address: Address, active: &mut Rows, accepted: &mut Rows) -> Run<()> {
        let (program, depth) = (self.program, self.stack.len());
        let (exits, Truths { known, trues }) = match program.code[address as usize] {
            Instruction::SkipIfNull { arguments, to } => {
                let present = self.stack[depth - 1].present(active);
                let null = Operand::Plain(Vector::repeated(Value::Null));
                self.park(to, *active - present, depth - arguments as usize, Some(null));
                *active = present;
                return Ok(());
            }
            Instruction::SkipIfDecided { by, to } => {
                let Truths { known, trues } = truths(&self.stack[depth - 1], active);
                let decided = if by { trues } else { known - trues };
                self.park(
                    to,
                    decided,
                    depth - 1,
                    Some(Operand::Plain(Vector::repeated(by.into()))),
                );
                *active = *active - decided;
                return Ok(());
            }
            Instruction::Yield(to) => {
                let rows = std::mem::replace(active, Rows::NONE);
                if to == ACCEPT {
                    *accepted = rows;
                } else {
                    self.park(to, rows, depth - 1, self.stack.last().copied());
                }
                return Ok(());
            }
            Instruction::Branch(exits) => (exits, truths(&self.pop(), active)),
            Instruction::BranchOnTest { test, exits } => {
                let subject = self.pop();
                (exits, self.test(&subject, test, address, active)?)
            }
            Instruction::FieldTest { field, test, exits } => {
                let truths = match *program.tests[test as usize] {
                    Test::Null => Truths {
                        known: *active,
                        trues: *active - self.fields.present(field, active),
                    },
                    _ => {
                        let subject = self.fields.operand(field);
                        self.test(subject, test, address, active)?
                    }
                };
                (exits, truths)
            }
            Instruction::CompareFields { comparison, left, right, exits } => {
                let (left, right) = (self.fields.operand(left), self.fields.operand(right));
                (exits, self.compare(left, comparison, right, active))
            }
            instruction => {
                let value = self.compute(instruction, address, active)?;
                self.stack.push(value);
                return self.scratch.reserve::<u8>(0).map_err(|_| OverBudget);
            }
        };
        self.branch(address, exits, [known - trues, trues, *active - known], active, accepted);
        Ok(())
    }

    #[inline(always)]
    fn branch(
        &mut self,
        address: Address,
        exits: Exits,
        rows: [Rows; 3],
        active: &mut Rows,
        accepted: &mut Rows,
    ) {
        *active = Rows::NONE;
        for (exit, rows) in exits.0.into_iter().zip(rows) {
            match exit {
                REJECT => {}
                ACCEPT => *accepted |= rows,
                _ if exit == address + 1 => *active |= rows,
                _ => match self.parked.last_mut().filter(|parked| parked.address == exit) {
                    Some(parked) => parked.rows |= rows,
                    None => self.park(exit, rows, self.stack.len(), None),
                },
            }
        }
    }

    /// Runs an instruction that gives a value.
    #[inline(never)]
    fn compute(
        &mut self,
        instruction: Instruction,
        address: Address,
        active: &mut Rows,
    ) -> Run<Operand<'a>> {
        let program = self.program;
        Ok(Operand::Plain(match instruction {
            Instruction::Constant(at) => Vector::repeated(program.constants[at as usize].value()),
            Instruction::Field(field) => {
                return Ok(self.fields.operand(field).wanting(active, self.scratch));
            }
            Instruction::Shared(slot) => return self.shared(slot, active),
            Instruction::Call { kernel, arguments } => {
                return self.call(&program.kernels[kernel as usize], arguments, address, active);
            }
            Instruction::Apply { application, arguments } => {
                return self.apply(application, arguments, address, active);
            }
            Instruction::Variable(_) => {
                return Ok(*self.parameter.expect("a lambda runs in blocks only on its parameter"));
            }
            Instruction::Test(test) => {
                let subject = self.pop();
                return Ok(Operand::boolean(
                    self.test(&subject, test, address, active)?,
                    self.scratch,
                ));
            }
            _ => unreachable!("`step` runs the jumps"),
        }))
    }

    #[inline(always)]
    fn test(
        &self,
        subject: &Operand<'a>,
        test: u32,
        address: Address,
        active: &Rows,
    ) -> Run<Truths> {
        let test = &*self.program.tests[test as usize];
        let known = subject.present(active);
        self.pay_for_test(subject, test, &known)?;
        Ok(match test {
            Test::Null => Truths { known: *active, trues: *active - known },
            _ => Truths {
                trues: subject.select_at((address, test), &known, self.len, self.scratch),
                known,
            },
        })
    }

    fn shared(&mut self, slot: u32, active: &mut Rows) -> Run<Operand<'a>> {
        let start = self.program.shared[slot as usize].start;
        // A field needs no slot, since its operand is kept for all the rows.
        if let [Instruction::Field(field), Instruction::Yield(ACCEPT), ..] =
            self.program.code[start as usize..]
        {
            return Ok(self.fields.operand(field).wanting(active, self.scratch));
        }
        let earlier = self.kept.get(&slot).copied();
        let missing = earlier.map_or(*active, |(known, _)| *active - known);
        if let Some((_, value)) = earlier.filter(|_| missing.is_empty()) {
            return Ok(value.wanting(active, self.scratch));
        }
        let (mut known, mut value) = self.operand(start, missing)?;
        if let Some((earlier_rows, earlier_value)) = earlier {
            let earlier_value = earlier_value.wanting(&earlier_rows, self.scratch);
            let parts = [(earlier_rows, self.vector(earlier_value)), (known, self.vector(value))];
            value = Operand::Plain(blend(&parts, self.len, self.scratch));
            known |= earlier_rows;
        }
        self.kept.insert(slot, (known, value));
        *active = *active & known;
        Ok(value)
    }
}

fn truths(boolean: &Operand<'_>, active: &Rows) -> Truths {
    let known = boolean.present(active);
    Truths { trues: boolean.trues(&known), known }
}
