//! The instruction set.

use crate::ir::{Comparison, Truth};

/// A position in the code, or one of the two ends of a routine.
pub(crate) type Address = u32;

/// Ends a condition that holds, or a routine that has left its value on the stack.
pub(crate) const ACCEPT: Address = Address::MAX;
/// Ends a condition that is false or NULL.
pub(crate) const REJECT: Address = Address::MAX - 1;

/// Where to go on false, true and NULL. Picking from a table needs no branch of the processor's, so
/// a condition's last test costs the same however unpredictable it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exits(pub(crate) [Address; 3]);

impl Exits {
    #[inline(always)]
    pub(crate) fn on(&self, truth: Truth) -> Address {
        self.0[truth as usize]
    }

    #[inline(always)]
    pub(crate) fn on_bool(&self, holds: bool) -> Address {
        self.0[usize::from(holds)]
    }
}

/// Each comment starts with the effect on the stack. Bare numbers are positions in the program's pools.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Instruction {
    /// `-- value`
    Constant(u32),
    /// `-- value`
    Field(u32),
    /// `-- value`: a lambda's parameter.
    Variable(u32),
    /// `-- value`: runs a shared routine, unless it has run for this row.
    Shared(u32),
    /// `arguments -- value`
    Call {
        kernel: u32,
        arguments: u32,
    },
    /// `arguments -- value`: a call that takes lambdas.
    Apply {
        application: u32,
        arguments: u32,
    },
    /// `subject -- truth`
    Test(u32),
    /// `value -- value`, or on NULL `arguments -- NULL` and a jump past their call.
    SkipIfNull {
        arguments: u32,
        to: Address,
    },
    /// `truth -- truth`, and a jump if it is the one that decides an AND or OR.
    SkipIfDecided {
        by: bool,
        to: Address,
    },
    /// `value -- value`: goes on elsewhere with the value.
    Yield(Address),
    /// `truth --`
    Branch(Exits),
    /// `subject --`
    BranchOnTest {
        test: u32,
        exits: Exits,
    },

    // These two read fields, test them and branch, and leave the stack alone. The batch VM runs them
    // on its columns as they are stored.
    FieldTest {
        field: u32,
        test: u32,
        exits: Exits,
    },
    /// Compares two fields of one ordered type.
    CompareFields {
        comparison: Comparison,
        left: u32,
        right: u32,
        exits: Exits,
    },
}

const _: () = assert!(size_of::<Instruction>() == 24);

impl Instruction {
    /// The change in the height of the stack, as the next instruction in the code finds it.
    pub(super) fn stack_effect(&self) -> isize {
        use Instruction::*;
        match *self {
            Constant(_) | Field(_) | Variable(_) | Shared(_) => 1,
            Call { arguments, .. } | Apply { arguments, .. } => 1 - arguments as isize,
            Yield(_) | Branch(_) | BranchOnTest { .. } => -1,
            _ => 0,
        }
    }

    /// The units of work for running the instruction once, besides the work on its operands.
    pub(super) fn work(&self) -> usize {
        if matches!(self, Instruction::Call { .. }) { 24 } else { 3 }
    }

    /// The addresses that the instruction can jump to.
    pub(super) fn targets_mut(&mut self) -> &mut [Address] {
        use Instruction::*;
        match self {
            Constant(_)
            | Field(_)
            | Variable(_)
            | Shared(_)
            | Call { .. }
            | Apply { .. }
            | Test(_) => &mut [],
            SkipIfNull { to, .. } | SkipIfDecided { to, .. } | Yield(to) => {
                std::slice::from_mut(to)
            }
            Branch(exits)
            | BranchOnTest { exits, .. }
            | FieldTest { exits, .. }
            | CompareFields { exits, .. } => &mut exits.0,
        }
    }
}
