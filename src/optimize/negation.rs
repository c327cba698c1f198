//! Two NOTs cancel, and NOT of a range is the other ranges.

use crate::ir::{Expr, Node, Test};

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Not(operand) = expr.node() else { return None };
    match operand.node() {
        Node::Not(inner) => Some(inner.clone()),
        Node::Test(subject, test) => match &**test {
            Test::Ranges(ranges) => Some(subject.clone().test(Test::Ranges(ranges.complement()))),
            _ => None,
        },
        _ => None,
    }
}
