//! A range of `f(x)` is a range of `x`, if `f` never falls: `year(d) >= 2000` tests the date.
//!
//! The bounds are found by bisection with the kernel itself, so no function needs an inverse.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::ir::{Domain, Expr, Hint, Kernel, Node, Ranges, Test};
use crate::value::decimal::power_of_ten;
use crate::value::{Limits, Scratch, Type, float_ordinal};

/// A longer IN list is left as it is, since each of its bounds takes a bisection.
const MOST_RANGES: usize = 256;

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Test(subject, test) = expr.node() else { return None };
    let Node::Call(kernel, arguments) = subject.node() else { return None };
    let mut varying = arguments.iter().filter(|argument| argument.value().is_none());
    let (Some(operand), None) = (varying.next(), varying.next()) else { return None };
    let same_domain = Domain::of(operand.ty()) == Domain::of(subject.ty());
    match (kernel.meaning(), &**test) {
        (Hint::Identity | Hint::Monotone, Test::Null) => Some(operand.clone().is_null()),
        (Hint::Identity, Test::Ranges(_)) if same_domain => {
            Some(operand.clone().test(Arc::clone(test)))
        }
        (Hint::Identity | Hint::Monotone, Test::Ranges(ranges)) => Some(
            operand.clone().test(Test::Ranges(preimage(kernel, arguments, operand.ty(), ranges)?)),
        ),
        _ => None,
    }
}

fn preimage(kernel: &Kernel, arguments: &[Expr], ty: &Type, ranges: &Ranges) -> Option<Ranges> {
    let (least, greatest) = ordinals_of(ty).filter(|_| ranges.as_slice().len() <= MOST_RANGES)?;
    let scratch = Scratch::new(Limits::default(), None);
    // The first ordinal whose image has `reached`, or one past the greatest.
    let first = |reached: &dyn Fn(i128) -> bool| {
        let (mut low, mut high) = (least, greatest + 1);
        while low < high {
            let middle = (low >> 1) + (high >> 1) + (low & high & 1);
            let values =
                arguments.iter().map(|it| it.value().unwrap_or(Domain::value_at(ty, middle)));
            let image = kernel.run(&SmallVec::<[_; 2]>::from_iter(values), &scratch).ok()?;
            if reached(ranges.domain().ordinal(image)?) { high = middle } else { low = middle + 1 }
        }
        Some(low)
    };
    let mut bounds = Vec::new();
    for &(low, high) in ranges.as_slice() {
        let (low, high) = (first(&|image| image >= low)?, first(&|image| image > high)? - 1);
        if low <= high {
            let low = if low == least { i128::MIN } else { low };
            bounds.push((low, if high == greatest { i128::MAX } else { high }));
        }
    }
    Some(Ranges::new(Domain::Typed, bounds))
}

/// The least and greatest ordinal of a type.
fn ordinals_of(ty: &Type) -> Option<(i128, i128)> {
    let (least, greatest) = match ty {
        Type::Decimal(precision, _) => {
            return Some((1 - power_of_ten(*precision), power_of_ten(*precision) - 1));
        }
        Type::Float | Type::Double => (float_ordinal(f64::NEG_INFINITY), i64::MAX),
        Type::Date => (i32::MIN.into(), i32::MAX.into()),
        Type::Timestamp | Type::TimestampNtz => (i64::MIN, i64::MAX),
        _ => ty.integer_bounds()?,
    };
    Some((least.into(), greatest.into()))
}
