//! A comparison with a constant, and a LIKE without wildcards, become tests.

use crate::ir::{Comparison, Domain, Expr, Hint, Node, Ranges, Test};
use crate::value::Type;

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    match expr.node() {
        Node::Call(kernel, sides) => match (kernel.meaning(), &sides[..]) {
            (Hint::Compare(comparison), [left, right]) => against_constant(left, comparison, right)
                .or_else(|| against_constant(right, comparison.mirrored(), left)),
            _ => None,
        },
        Node::Test(subject, test) => match &**test {
            Test::Like(like) => Some(subject.clone().test(Test::texts([like.as_exact()?]))),
            _ => None,
        },
        _ => None,
    }
}

fn against_constant(subject: &Expr, comparison: Comparison, constant: &Expr) -> Option<Expr> {
    let value = constant.value()?;
    if value.is_null() {
        return (!subject.has_effect()).then(|| Expr::null(Type::Boolean));
    }
    if *subject.ty() == Type::String {
        let equal = subject.clone().test(Test::texts([constant.text()?]));
        return match comparison {
            Comparison::Equal => Some(equal),
            Comparison::NotEqual => Some(equal.not()),
            _ => None,
        };
    }
    let domain = Domain::of(subject.ty())?;
    let ranges = Ranges::comparing(domain, comparison, domain.exact_ordinal(value)?)?;
    Some(subject.clone().test(Test::Ranges(ranges)))
}
