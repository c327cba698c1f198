//! `exists` and `forall` apply a lambda that is one test of its parameter in a plain loop.

use std::sync::Arc;

use crate::ir::{Expr, HigherOrder, Kernel, Node, Truth};
use crate::value::Pace;
use crate::vector::Array;

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Apply(function, arguments, lambdas) = expr.node() else { return None };
    let decisive = function.decisive.filter(|_| function.plain.is_none())?;
    let (predicate, is_negated) = match lambdas[0].body.node() {
        Node::Not(predicate) => (predicate, true),
        _ => (&lambdas[0].body, false),
    };
    let Node::Test(subject, test) = predicate.node() else { return None };
    let Node::Variable(variable) = subject.before_retyping().node() else { return None };
    lambdas[0].parameters.contains(variable).then_some(())?;

    let (test, deciding) = (Arc::clone(test), Truth::from(Some(decisive != is_negated)));
    let is_costly = test.is_costly();
    let plain = Kernel::fallible::<Array, Option<bool>>(function.name, move |scratch, items| {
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
        Ok((is_decided || !has_null).then_some(is_decided == decisive))
    });
    // The lambda stays, for the batch VM to run on blocks of items.
    let plain = plain.failing_only_on_limits().pace(Pace::Quick);
    let kernel = plain.clone();
    let call = HigherOrder::new(function.name, move |scratch, list, _| kernel.run(list, scratch));
    let call = HigherOrder { decisive: Some(decisive), plain: Some(plain), ..call };
    Some(call.call(arguments.clone(), lambdas.clone(), expr.ty().clone()))
}
