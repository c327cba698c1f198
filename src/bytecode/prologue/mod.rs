//! The instructions that every row runs first. They check each typed field, compute the index's
//! keys, and sort each key into its class.
//!
//! These *probes* are kept in a flat list for each kind, and have no jumps, so the processor
//! predicts all of them whatever the row holds. Numbers, dates and booleans stay in 64-bit
//! registers, from which kernels compute further keys.

mod disassemble;
mod emit;
mod search;

use std::sync::Arc;

use self::search::Search;
use super::Address;
use crate::index::{Classifier, TestSet, UntypedRead};
use crate::ir::{Domain, Kernel};
use crate::pattern::{Code, Signature, TextMap};
use crate::value::{Constant, Type, Value};

/// The lists run in the order in which they are declared.
#[derive(Default)]
pub(crate) struct Prologue {
    /// The integer fields, each with the least and the greatest value of its type.
    pub(crate) integers: Vec<(u32, (i64, i64), NumberUse)>,
    /// The fields that fit a register, integers aside.
    pub(crate) numbers: Vec<(u32, Form, NumberUse)>,
    pub(crate) codes: Vec<(u32, Key<TextMap<Code>>)>,
    pub(crate) texts: Vec<(u32, Key<TextMap<Signature>>)>,
    pub(crate) values: Vec<ValueProbe>,
    pub(crate) calls: Vec<CallProbe>,
    /// The text fields that patterns test. They come last, so that other keys can spare them.
    pub(crate) patterns: Vec<(u32, TestsUse)>,
    /// The registers as each row finds them: no probe writes those that hold constants.
    pub(crate) registers: Vec<Register>,
    /// How many sets of tests there are, each of which has a cache in the VM.
    pub(crate) test_sets: usize,
}

/// The type of a field that is loaded into a register.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Float,
    Double,
    Decimal { precision: u8, scale: u8 },
    Date,
    Timestamp,
    Bool,
}

/// A key of the index, with the [token](crate::index::Index::token) of each of its classes, so that
/// a probe finds all it needs in one place.
pub(crate) struct Key<Tokens> {
    pub(crate) number: u32,
    pub(crate) on_null: u64,
    pub(crate) by_class: Tokens,
}

/// What is done with a number.
pub(crate) struct NumberUse {
    /// The register that takes the number, if a call needs it.
    pub(crate) register: Option<u32>,
    /// The key that the number is sorted for, or the index's spare key.
    pub(crate) key: Key<Search>,
}

/// What is done with a value that a set of tests asks about.
pub(crate) struct TestsUse {
    pub(crate) tests: Arc<TestSet>,
    pub(crate) keys: Vec<Key<[u64; 64]>>,
    /// The position of the set's cache in the VM.
    pub(crate) cache: usize,
    /// For each test, the clauses that ask about it, if the index has a table of one word.
    askers: Box<[u64]>,
}

impl TestsUse {
    /// A bit for each test that one of these clauses asks about.
    #[inline(always)]
    pub(crate) fn tests_asked_by(&self, clauses: u64) -> u64 {
        self.askers.iter().rfold(0, |later, askers| 2 * later + u64::from(askers & clauses != 0))
    }
}

/// Computes a number from up to two registers.
pub(crate) struct CallProbe {
    pub(crate) kernel: Kernel,
    pub(crate) operands: [u32; 2],
    pub(crate) is_float: bool,
    pub(crate) result: NumberUse,
}

/// Gets a value of any type, and does what the other probes cannot with it and with its parts.
pub(crate) struct ValueProbe {
    pub(crate) source: ProbeSource,
    pub(crate) uses: Vec<ValueUse>,
}

pub(crate) enum ProbeSource {
    Field(u32),
    /// An untyped field. A value that has to be converted is left to the routine, or if there is
    /// none to the streams that ask for it.
    Untyped(UntypedRead, Option<Address>),
    Routine(Address),
}

pub(crate) struct ValueUse {
    /// The positions of the struct members that lead to the part that is used.
    pub(crate) path: Box<[usize]>,
    /// A kernel to call with that part, and its other arguments.
    pub(crate) call: Option<(Kernel, Box<[Constant]>)>,
    pub(crate) action: Action,
}

impl ValueUse {
    pub(crate) const MOST_ARGUMENTS: usize = 3;
}

#[expect(clippy::large_enum_variant, reason = "a box would cost each row a load")]
pub(crate) enum Action {
    Number(NumberUse),
    Text(Key<TextMap<Signature>>),
    Classify(Arc<Classifier>, Key<Box<[u64]>>),
    Test(TestsUse),
}

/// A number of the row.
#[derive(Clone, Copy)]
pub(crate) struct Register {
    /// An integer, the units of a decimal, days, microseconds, 0 or 1, or the bits of a float.
    pub(crate) bits: i64,
    pub(crate) state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Known,
    Null,
    /// Computing the number failed, or it needs more than 64 bits.
    Failed,
}

impl Register {
    pub(crate) const NULL: Register = Register { bits: 0, state: State::Null };
    pub(crate) const FAILED: Register = Register { bits: 0, state: State::Failed };

    #[inline(always)]
    pub(crate) fn of(value: Value<'_>) -> Register {
        let bits = match value {
            Value::Null => return Register::NULL,
            Value::Float(number) => Some(number.to_bits().cast_signed()),
            _ => Domain::Typed.ordinal(value).and_then(|ordinal| ordinal.try_into().ok()),
        };
        bits.map_or(Register::FAILED, |bits| Register { bits, state: State::Known })
    }
}

impl Form {
    /// `None` for an integer.
    fn of(ty: &Type) -> Option<Form> {
        Some(match *ty {
            Type::Float => Form::Float,
            Type::Double => Form::Double,
            Type::Decimal(precision, scale) => Form::Decimal { precision, scale },
            Type::Date => Form::Date,
            Type::Timestamp | Type::TimestampNtz => Form::Timestamp,
            Type::Boolean => Form::Bool,
            _ => return None,
        })
    }
}
