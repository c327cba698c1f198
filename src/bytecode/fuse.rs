//! The single instructions that do the commonest tests of fields.

use std::sync::Arc;

use super::instruction::Kind;
use super::{Exits, Instruction, Program};
use crate::ir::{Domain, Expr, Hint, Node, Ranges, Test};
use crate::pattern::text_set::sketch;
use crate::value::Type;

/// The instruction that branches on `condition` by itself, if there is one.
pub(super) fn fuse(condition: &Expr, exits: Exits, program: &mut Program) -> Option<Instruction> {
    match condition.node() {
        Node::Test(subject, test) => {
            let field = field_of(subject)?;
            let special = match &**test {
                Test::Null => Some(Instruction::FieldIsNull { field, exits }),
                Test::Ranges(ranges) => one_range(field, subject.ty(), ranges, exits),
                _ => None,
            };
            special.or_else(|| {
                let sketches = sketches(test);
                let test = super::emit::pool(&mut program.tests, Arc::clone(test));
                Some(match (subject.ty(), sketches) {
                    (_, Some(sketches)) => Instruction::TextIn { field, test, exits, sketches },
                    (Type::String, _) => Instruction::TextTest { field, test, exits },
                    _ => Instruction::FieldTest { field, test, exits },
                })
            })
        }
        Node::Call(kernel, sides) => {
            let (Hint::Compare(comparison), [left, right]) = (kernel.meaning(), &sides[..]) else {
                return None;
            };
            Domain::of(left.ty()).filter(|&domain| domain == Domain::Typed)?;
            let (left, right) = (field_of(left)?, field_of(right)?);
            Some(Instruction::CompareFields { comparison, left, right, exits })
        }
        _ => None,
    }
}

fn sketches(test: &Test) -> Option<[u32; 3]> {
    let Test::Texts(texts) = test else { return None };
    // A sketch holds only the low byte of the length.
    let mut sketches = texts.iter().map(|text| (text.len() < 256).then(|| sketch(text.as_bytes())));
    let first = sketches.next()??;
    let all =
        [first, sketches.next().unwrap_or(Some(first))?, sketches.next().unwrap_or(Some(first))?];
    sketches.next().is_none().then_some(all)
}

/// The instruction that tests `subject` without computing it, if that only reads an untyped field.
pub(super) fn shortcut(subject: &Expr, test: u32, exits: Exits) -> Option<Instruction> {
    let Node::Call(kernel, operands) = subject.node() else { return None };
    let (Hint::Reads, [operand]) = (kernel.meaning(), &operands[..]) else { return None };
    let Node::Field(field) = *operand.node() else { return None };
    let kind = match subject.ty() {
        Type::String => Kind::Text,
        Type::Number => Kind::Number,
        Type::BigInt => Kind::Integer,
        Type::Double => Kind::Double,
        Type::Date => Kind::Date,
        Type::Timestamp => Kind::Timestamp,
        _ => return None,
    };
    Some(Instruction::Shortcut { kind, field: field.try_into().ok()?, test, exits })
}

fn field_of(expr: &Expr) -> Option<u16> {
    match expr.before_retyping().node() {
        Node::Field(index) => u16::try_from(*index).ok(),
        _ => None,
    }
}

/// Covers one range, and everything but one range.
fn one_range(field: u16, ty: &Type, ranges: &Ranges, mut exits: Exits) -> Option<Instruction> {
    let (low, high) = match *ranges.as_slice() {
        [range] => range,
        [(i128::MIN, below), (above, i128::MAX)] => {
            exits.0.swap(0, 1);
            (below + 1, above - 1)
        }
        _ => return None,
    };
    // The ends of `i64` stand for open bounds.
    let narrow = |bound: i128| match bound {
        i128::MIN => Some(i64::MIN),
        i128::MAX => Some(i64::MAX),
        _ => i64::try_from(bound).ok().filter(|&bound| bound != i64::MIN && bound != i64::MAX),
    };
    let (low, high) = (narrow(low)?, narrow(high)?);
    Some(match *ty {
        Type::Float | Type::Double => Instruction::FloatIn { field, exits, low, high },
        Type::Decimal(_, scale) => Instruction::DecimalIn { scale, field, exits, low, high },
        Type::Date => Instruction::DateIn { field, exits, low, high },
        Type::Timestamp | Type::TimestampNtz => {
            Instruction::TimestampIn { field, exits, low, high }
        }
        _ if ty.is_integer() => Instruction::IntIn { field, exits, low, high },
        _ => return None,
    })
}
