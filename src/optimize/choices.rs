//! A test of a CASE tests each result, so that no value is picked: `coalesce(a, 0) > 5` tests `a`.

use std::sync::Arc;

use crate::ir::{Expr, Node};

/// A CASE with more arms is left alone, since every test of it would repeat all its conditions.
const MOST_ARMS: usize = 4;

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Test(subject, test) = expr.node() else { return None };
    let Node::Case(arms, otherwise) = subject.node() else { return None };
    let tested = |result: &Expr| result.clone().test(Arc::clone(test));
    let arms = arms.iter().map(|(when, then)| (when.clone(), tested(then)));
    (arms.len() <= MOST_ARMS).then(|| Expr::case(arms, tested(otherwise)).at(subject.place()))
}
