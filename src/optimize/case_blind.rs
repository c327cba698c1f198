//! A test of `upper(x)`, `lower(x)` or `initcap(x)` looks at `x` itself, ignoring letter case.

use std::sync::Arc;

use crate::ir::{Cased, Expr, Hint, Node, Test};
use crate::pattern::TextSet;
use crate::value::{Limits, Scratch, Value};

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Test(subject, test) = expr.node() else { return None };
    let Node::Call(mapping, arguments) = subject.node() else { return None };
    let ([operand], Hint::Upper | Hint::Lower | Hint::InitCap) =
        (&arguments[..], mapping.meaning())
    else {
        return None;
    };
    // Mapped ASCII text can hold only what the mapping leaves as it is.
    let scratch = Scratch::new(Limits::default(), None);
    let can_occur = |text: &str| {
        text.is_ascii()
            && mapping.run_unlimited(&[Value::Text(text)], &scratch) == Value::Text(text)
    };
    let (on_unmapped, sees_only_ascii) = match &**test {
        Test::Texts(texts) => {
            let blind = TextSet::blind(texts.iter().filter(|text| can_occur(text)))?;
            (Some(Test::Texts(blind)), texts.iter().all(str::is_ascii))
        }
        Test::Like(like) if mapping.meaning() != Hint::InitCap => {
            let possible = like.literals().all(|literal| can_occur(literal.as_str()));
            let blind = if possible { Some(Test::Like(like.blind()?)) } else { None };
            (blind, possible && !like.counts_characters())
        }
        _ => return None,
    };
    let (mapping, on_mapped, on_unmapped) =
        (mapping.clone(), Arc::clone(test), on_unmapped.map(Box::new));
    Some(operand.clone().test(Test::Cased(Cased {
        mapping,
        on_mapped,
        on_unmapped,
        sees_only_ascii,
    })))
}
