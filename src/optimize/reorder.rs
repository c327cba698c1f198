//! Cheap terms go first, so that costly ones run on fewer rows.

use crate::ir::{Expr, Node, Test};

/// How many levels of a term, and how many children of a node, its cost is estimated from. The graph
/// may be far too large to walk as a tree.
const DEPTH: u32 = 3;
const WIDTH: usize = 8;

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let (Node::And(terms) | Node::Or(terms)) = expr.node() else { return None };
    let ordered = cheapest_first(terms.clone());
    let changed = !ordered.iter().map(Expr::id).eq(terms.iter().map(Expr::id));
    let mut ordered = ordered.into_iter();
    changed.then(|| expr.map_children(|term| ordered.next().unwrap_or_else(|| term.clone())))
}

pub(super) fn cheapest_first(mut terms: Vec<Expr>) -> Vec<Expr> {
    for run in terms.split_mut(Expr::has_effect) {
        // Terms of like cost keep the order that their author chose.
        run.sort_by_cached_key(|term| cost(term, DEPTH).max(2).ilog2() / 2);
    }
    terms
}

/// The rough cost of evaluating `expr`, where comparing two numbers costs 1.
fn cost(expr: &Expr, depth: u32) -> u32 {
    let mut total = match expr.node() {
        Node::Constant(_) | Node::Field(_) | Node::Variable(_) => 0,
        Node::Not(_) | Node::And(_) | Node::Or(_) | Node::Case(..) => 0,
        Node::Test(_, test) if matches!(**test, Test::Regex(_)) => 64,
        Node::Test(_, test) if test.is_costly() => 16,
        Node::Test(..) => 1,
        Node::Call(kernel, _) if matches!(kernel.meaning(), crate::ir::Hint::Compare(_)) => 1,
        Node::Call(..) | Node::Apply(..) => 16,
    };
    let mut looked_at = 0..if depth > 0 { WIDTH } else { 0 };
    expr.node()
        .for_each_child(|child| total += looked_at.next().map_or(0, |_| cost(child, depth - 1)));
    total
}
