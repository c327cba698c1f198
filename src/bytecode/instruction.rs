//! The instruction set.

use crate::ir::{Comparison, Truth};
use crate::value::Value;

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

/// The untyped values that one reading leaves as they are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Text,
    Number,
    Integer,
    Double,
    Date,
    Timestamp,
}

impl Kind {
    #[inline(always)]
    pub(crate) fn holds(self, value: Value<'_>) -> bool {
        matches!(
            (self, value),
            (_, Value::Null)
                | (Kind::Text, Value::Text(_))
                | (Kind::Number | Kind::Integer, Value::Int(_))
                | (Kind::Number | Kind::Double, Value::Float(_))
                | (Kind::Number, Value::Decimal(_))
                | (Kind::Date, Value::Date(_))
                | (Kind::Timestamp, Value::Timestamp(_))
        )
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

    // The rest fuse reading a field, testing it and branching, and leave the stack alone.
    /// Any test.
    FieldTest {
        field: u16,
        test: u32,
        exits: Exits,
    },
    /// A test of text.
    TextTest {
        field: u16,
        test: u32,
        exits: Exits,
    },
    /// A test for being one of up to three texts, whose sketches decide it for most values.
    TextIn {
        field: u16,
        test: u32,
        exits: Exits,
        sketches: [u32; 3],
    },
    /// Whether the field is NULL.
    FieldIsNull {
        field: u16,
        exits: Exits,
    },
    /// Whether the ordinal is in `low..=high`.
    IntIn {
        field: u16,
        exits: Exits,
        low: i64,
        high: i64,
    },
    FloatIn {
        field: u16,
        exits: Exits,
        low: i64,
        high: i64,
    },
    DecimalIn {
        scale: u8,
        field: u16,
        exits: Exits,
        low: i64,
        high: i64,
    },
    DateIn {
        field: u16,
        exits: Exits,
        low: i64,
        high: i64,
    },
    TimestampIn {
        field: u16,
        exits: Exits,
        low: i64,
        high: i64,
    },
    /// Any test of an untyped field that is NULL or of this kind already. Otherwise it goes on to
    /// the next instructions, which convert the value and test that.
    Shortcut {
        kind: Kind,
        field: u16,
        test: u32,
        exits: Exits,
    },
    /// Compares two fields of one ordered type.
    CompareFields {
        comparison: Comparison,
        left: u16,
        right: u16,
        exits: Exits,
    },
}

const _: () = assert!(size_of::<Instruction>() == 32);

/// A fused instruction's bound as an ordinal: the ends of `i64` leave a range open.
pub(crate) fn widen_bound(bound: i64) -> i128 {
    match bound {
        i64::MIN => i128::MIN,
        i64::MAX => i128::MAX,
        _ => bound.into(),
    }
}

impl Instruction {
    /// How it changes the height of the stack, for the instruction that is written next.
    pub(super) fn stack_effect(&self) -> isize {
        use Instruction::*;
        match *self {
            Constant(_) | Field(_) | Variable(_) | Shared(_) => 1,
            Call { arguments, .. } | Apply { arguments, .. } => 1 - arguments as isize,
            Yield(_) | Branch(_) | BranchOnTest { .. } => -1,
            _ => 0,
        }
    }

    /// The work of running it once, besides that on its operands.
    pub(super) fn work(&self) -> usize {
        if matches!(self, Instruction::Call { .. }) { 24 } else { 3 }
    }

    /// The addresses that it can jump to.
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
            | TextTest { exits, .. }
            | TextIn { exits, .. }
            | FieldIsNull { exits, .. }
            | IntIn { exits, .. }
            | FloatIn { exits, .. }
            | DecimalIn { exits, .. }
            | DateIn { exits, .. }
            | TimestampIn { exits, .. }
            | Shortcut { exits, .. }
            | CompareFields { exits, .. } => &mut exits.0,
        }
    }
}
