//! Which expressions cost so little that a row may compute them before any stream asks.

use crate::ir::{Expr, Hint, Node};
use crate::value::{Type, Value};

/// Deeper arithmetic is left to the bytecode. The bound also keeps this walk of a graph short.
const DEPTH: u32 = 5;

pub(super) fn is_cheap(subject: &Expr) -> bool {
    is_cheap_within(subject, DEPTH)
}

fn is_cheap_within(expr: &Expr, depth: u32) -> bool {
    let expr = expr.before_retyping();
    match expr.node() {
        Node::Field(_) | Node::Constant(_) => true,
        Node::Call(..) if UntypedRead::of(expr).is_some() => true,
        Node::Call(kernel, operands) if depth > 0 => {
            let picks = matches!(kernel.meaning(), Hint::Member(_) | Hint::Size | Hint::Length);
            (picks || kernel.is_narrow())
                && operands.iter().all(|it| is_cheap_within(it, depth - 1))
        }
        _ => false,
    }
}

/// The reading of an untyped field as a type, which leaves a value of that type as it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UntypedRead {
    pub(crate) field: u32,
    target: Target,
}

#[derive(Clone, Copy, Debug)]
enum Target {
    Text,
    Number,
    Integer,
    Double,
    Boolean,
    Date,
    Timestamp,
}

impl UntypedRead {
    pub(crate) fn of(expr: &Expr) -> Option<UntypedRead> {
        let Node::Call(kernel, operands) = expr.node() else { return None };
        let (Hint::Reads, [operand]) = (kernel.meaning(), &operands[..]) else { return None };
        let Node::Field(field) = *operand.node() else { return None };
        let target = match expr.ty() {
            Type::String => Target::Text,
            Type::Number => Target::Number,
            Type::BigInt => Target::Integer,
            Type::Double => Target::Double,
            Type::Boolean => Target::Boolean,
            Type::Date => Target::Date,
            Type::Timestamp => Target::Timestamp,
            _ => return None,
        };
        Some(UntypedRead { field, target })
    }

    /// Whether the reading gives `value` itself.
    #[inline(always)]
    pub(crate) fn keeps(self, value: &Value<'_>) -> bool {
        if matches!(value, Value::Float(number) if number.is_nan()) {
            return false;
        }
        matches!(
            (self.target, value),
            (_, Value::Null)
                | (Target::Text, Value::Text(_))
                | (Target::Number | Target::Integer, Value::Int(_))
                | (Target::Number | Target::Double, Value::Float(_))
                | (Target::Number, Value::Decimal(_))
                | (Target::Boolean, Value::Bool(_))
                | (Target::Date, Value::Date(_))
                | (Target::Timestamp, Value::Timestamp(_))
        )
    }
}
