//! Functions that take lambdas.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Expr, Kernel, Lambda, Node};
use crate::value::{Fault, Scratch, Type, Value};

/// The lambdas that were passed to one call of a higher-order function.
pub(crate) trait Lambdas<'a> {
    /// Evaluates the lambda at position `lambda`. It ignores arguments that it has no name for.
    fn call(&mut self, lambda: usize, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault>;
}

type HigherOrderBody = dyn for<'a> Fn(&'a Scratch, &[Value<'a>], &mut dyn Lambdas<'a>) -> Result<Value<'a>, Fault>
    + Send
    + Sync;

/// The body of a function that takes lambdas. Its arguments may be NULL.
#[derive(Clone)]
pub(crate) struct HigherOrder {
    pub(crate) name: &'static str,
    pub(crate) body: Arc<HigherOrderBody>,
    /// For `exists` and `forall` with a predicate that reads nothing but its parameter: the answer
    /// of the predicate that decides the call.
    pub(crate) decisive: Option<bool>,
    /// A kernel that gives the same results without calling the lambda, and fails only on a limit.
    pub(crate) plain: Option<Kernel>,
}

impl HigherOrder {
    pub(crate) fn new(
        name: &'static str,
        body: impl for<'a> Fn(
            &'a Scratch,
            &[Value<'a>],
            &mut dyn Lambdas<'a>,
        ) -> Result<Value<'a>, Fault>
        + Send
        + Sync
        + 'static,
    ) -> HigherOrder {
        HigherOrder { name, body: Arc::new(body), decisive: None, plain: None }
    }

    pub(crate) fn call(
        self,
        arguments: impl Into<Vec<Expr>>,
        lambdas: impl Into<Vec<Lambda>>,
        ty: Type,
    ) -> Expr {
        Expr::new(Node::Apply(self, arguments.into(), lambdas.into()), ty)
    }
}

impl Lambda {
    /// Whether the body reads no field, and calls neither a lambda nor an impure function.
    pub(crate) fn is_self_contained(&self) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![&self.body]);
        while let Some(expr) = pending.pop() {
            match expr.node() {
                Node::Field(_) | Node::Apply(..) => return false,
                node if seen.insert(expr.id()) => node.for_each_child(|child| pending.push(child)),
                _ => {}
            }
        }
        !self.body.is_volatile()
    }
}

impl Expr {
    /// NULL wherever this fails, even in an operand.
    pub(crate) fn null_on_any_fault(self) -> Expr {
        if !self.has_effect() {
            return self;
        }
        let ty = self.ty().clone();
        let attempt = HigherOrder::new("try", |_, _, lambdas| match lambdas.call(0, &[]) {
            Err(fault) if !fault.is_limit() => Ok(Value::Null),
            result => result,
        });
        attempt.call([], [Lambda { parameters: 0..0, body: self }], ty)
    }
}
