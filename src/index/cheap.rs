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

/// The reading of an untyped field, or of a member of the objects in it, as a type. A value of that
/// type is left as it is.
#[derive(Clone, Debug)]
pub(crate) struct UntypedRead {
    pub(crate) field: u32,
    /// The keys that lead from the field to the member.
    pub(crate) keys: Vec<String>,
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
        let (field, keys) = field_and_keys(operand, DEPTH)?;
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
        Some(UntypedRead { field, keys, target })
    }

    /// What the reading gives for this value of the field, unless it has to convert something, or to
    /// look for the member under other spellings.
    #[inline(always)]
    pub(crate) fn as_it_stands<'v, 'a>(&self, field: &'v Value<'a>) -> Option<&'v Value<'a>> {
        /// The search of a larger object is left to the bytecode, which charges for the work.
        const MOST_ENTRIES: usize = 256;
        let member = |object: &'v Value<'a>, key: &String| match *object {
            Value::Map(entries) if entries.len() <= MOST_ENTRIES => {
                let entry =
                    entries.iter().rfind(|it| matches!(it.0, Value::Text(own) if own == key));
                entry.map(|(_, member)| member).filter(|member| !member.is_null())
            }
            _ => None,
        };
        self.keys.iter().try_fold(field, member).filter(|value| self.keeps(value))
    }

    /// Whether the reading gives `value` itself.
    #[inline(always)]
    fn keeps(&self, value: &Value<'_>) -> bool {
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

/// The field that `expr` is, or is picked from by constant keys, and those keys.
fn field_and_keys(expr: &Expr, depth: u32) -> Option<(u32, Vec<String>)> {
    // The other operands are the key, or the fields that spell the same name with dots.
    let is_plain = |it: &Expr| {
        it.value().is_some() || matches!((it.node(), it.ty()), (Node::Field(_), Type::Any))
    };
    match expr.node() {
        &Node::Field(field) if *expr.ty() == Type::Any => Some((field, Vec::new())),
        Node::Call(kernel, operands)
            if !kernel.keys().is_empty() && operands[1..].iter().all(is_plain) =>
        {
            let (field, keys) = field_and_keys(&operands[0], depth.checked_sub(1)?)?;
            Some((field, [&keys, kernel.keys()].concat()))
        }
        _ => None,
    }
}
