//! Which nodes have several users and are worth computing only once.

use hashbrown::HashMap;

use crate::ir::{Expr, Hint, Node};
use crate::value::Type;

#[derive(Default)]
pub(super) struct Sharing {
    uses: HashMap<usize, u32>,
}

impl Sharing {
    /// Counts one use of `root`.
    pub(super) fn count(&mut self, root: &Expr) {
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            let uses = self.uses.entry(expr.id()).or_default();
            *uses += 1;
            // A node that is emitted again uses its operands again. Counting past two changes nothing.
            if *uses == 1 || (*uses == 2 && is_repeated(expr)) {
                expr.node().for_each_child(|child| pending.push(child));
            }
        }
    }

    pub(super) fn is_shared(&self, expr: &Expr) -> bool {
        !is_repeated(expr) && self.uses.get(&expr.id()).is_some_and(|&uses| uses > 1)
    }
}

/// Whether emitting a node again is cheaper than keeping its value. At most one of its operands has
/// operands of its own, so the code cannot grow exponentially.
fn is_repeated(expr: &Expr) -> bool {
    match expr.node() {
        Node::Constant(_) | Node::Variable(_) => true,
        // A host may build a collection each time that it is asked for it.
        Node::Field(_) => !matches!(expr.ty(), Type::Array(_) | Type::Map(..) | Type::Struct(_)),
        Node::Not(operand) => !matches!(operand.node(), Node::Not(_)),
        Node::Test(subject, test) => {
            !test.is_costly() && (!matches!(subject.node(), Node::Field(_)) || is_repeated(subject))
        }
        Node::Call(kernel, arguments) => match kernel.meaning() {
            Hint::Identity | Hint::Member(_) => true,
            Hint::Compare(_) => arguments.iter().all(|side| matches!(side.node(), Node::Field(_))),
            _ => false,
        },
        _ => false,
    }
}
