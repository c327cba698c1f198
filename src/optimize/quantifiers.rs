//! `exists` and `forall` apply a lambda that is one test of its parameter in a plain loop.

use std::sync::Arc;

use crate::ir::{Expr, HigherOrder, Node, Truth};
use crate::value::{Pace, Value};

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Apply(function, arguments, lambdas) = expr.node() else { return None };
    let decisive = function.decisive.filter(|_| function.can_fail)?;
    let (predicate, is_negated) = match lambdas[0].body.node() {
        Node::Not(predicate) => (predicate, true),
        _ => (&lambdas[0].body, false),
    };
    let Node::Test(subject, test) = predicate.node() else { return None };
    let Node::Variable(variable) = subject.before_retyping().node() else { return None };
    lambdas[0].parameters.contains(variable).then_some(())?;

    let (test, deciding) = (Arc::clone(test), Truth::from(Some(decisive != is_negated)));
    let is_costly = test.is_costly();
    let plain = HigherOrder::new(function.name, move |scratch, arguments, _| {
        let Value::Array(items) = arguments[0] else { return Ok(Value::Null) };
        scratch.spend(scratch.work_on(arguments[0], Pace::Quick))?;
        let (mut is_decided, mut has_null) = (false, false);
        for item in items {
            if is_costly {
                test.pay(item, scratch)?;
            }
            let truth = test.apply(item, scratch);
            is_decided |= truth == deciding;
            has_null |= truth == Truth::Null;
            // Stopping early is a branch on the data, which costs more than a few cheap tests.
            if is_costly && is_decided {
                break;
            }
        }
        Ok((is_decided || !has_null).then_some(is_decided == decisive).into())
    });
    // The lambda stays, for the batch VM to run on blocks of items.
    let plain = HigherOrder { decisive: Some(decisive), can_fail: false, ..plain };
    Some(plain.call(arguments.clone(), lambdas.clone(), expr.ty().clone()))
}
