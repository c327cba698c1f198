//! A test of a part, a position or a length looks at the text itself: `left(x, 2) = 'ab'` is
//! `x LIKE 'ab%'`.

use crate::ir::{Expr, Hint, Node, Ranges, Test};
use crate::pattern::Like;
use crate::value::{Type, Value};

/// The kind of call that is tested, its text, its other arguments and the test.
fn tested_call(expr: &Expr) -> Option<(Hint, Expr, &[Expr], &Test)> {
    let Node::Test(subject, test) = expr.node() else { return None };
    let Node::Call(kernel, arguments) = subject.node() else { return None };
    let (text, others) = arguments.split_first().filter(|(text, _)| *text.ty() == Type::String)?;
    Some((kernel.meaning(), text.clone().or_at(subject.place()), others, test))
}

/// Rewrites a test of `instr` or `length` that asks only whether the result is 0.
pub(super) fn counts(expr: &Expr) -> Option<Expr> {
    let (hint, text, others, Test::Ranges(ranges)) = tested_call(expr)? else { return None };
    let positive = (1, i32::MAX.into());
    let is_zero = match (hint, others) {
        (Hint::Position, [part]) => text.test(Test::Like(Like::containing(part.text()?))).not(),
        (Hint::Length, []) => text.test(Test::texts([""])),
        _ => return None,
    };
    let only_zero = |ranges: &Ranges| ranges.contains(0) && ranges.complement().covers(positive);
    if only_zero(ranges) {
        Some(is_zero)
    } else {
        only_zero(&ranges.complement()).then(|| is_zero.not())
    }
}

/// Rewrites an equality on the first or last few characters as a prefix or a suffix.
pub(super) fn edges(expr: &Expr) -> Option<Expr> {
    let (hint, text, others, Test::Texts(texts)) = tested_call(expr)? else { return None };
    let edge = texts.iter().next().filter(|edge| texts.iter().len() == 1 && !edge.is_empty())?;
    let is = |argument: &Expr, number: usize| argument.value() == Some(Value::Int(number as i64));
    let like = match (hint, others) {
        (Hint::Substring, [start, length]) if is(start, 1) && is(length, edge.chars().count()) => {
            Like::starting_with(edge)
        }
        (Hint::Right, [length]) if is(length, edge.chars().count()) => Like::ending_with(edge),
        _ => return None,
    };
    Some(text.test(Test::Like(like)))
}
