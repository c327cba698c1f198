//! A test of `upper(x)`, `lower(x)` or `initcap(x)` looks at `x` itself, ignoring letter case.

use std::sync::Arc;

use crate::ir::{CHANGING_INTO_ASCII, Cased, Expr, Hint, Node, Test};
use crate::pattern::{Like, TextSet};
use crate::value::{Limits, Pace, Scratch, Value};

/// Rewrites only searches for a substring, which the index can do in the unmapped text. For many
/// equalities or prefixes, the index is faster if it maps the text once.
pub(super) fn searches(expr: &Expr) -> Option<Expr> {
    let Node::Test(_, test) = expr.node() else { return None };
    matches!(&**test, Test::Like(like) if like.prefix().is_none()).then(|| rewrite(expr))?
}

pub(super) fn rewrite(expr: &Expr) -> Option<Expr> {
    let Node::Test(subject, test) = expr.node() else { return None };
    let Node::Call(mapping, arguments) = subject.node() else { return None };
    let ([operand], Hint::Upper | Hint::Lower | Hint::InitCap) =
        (&arguments[..], mapping.meaning())
    else {
        return None;
    };
    let scratch = Scratch::new(Limits::default(), None);
    // The work budget is charged for the test as a whole, so the mapping is not charged again.
    let mapping = mapping.clone().pace(Pace::Constant);
    let mapped = |text: &str| match mapping.run_unlimited(Value::Text(text), &scratch) {
        Value::Text(mapped) => mapped.to_owned(),
        _ => String::new(),
    };
    // Mapped ASCII text can hold only what the mapping leaves as it is.
    let can_occur = |text: &str| text.is_ascii() && mapped(text) == text;
    // Where only ASCII is sought, a character beyond it matters only if it maps to a letter of that.
    let mapping_into = |sought: String| {
        let matters = |char: &char| {
            let images = mapped(&format!("{char}{char}"));
            images.chars().any(|image| image.is_ascii() && sought.contains(image))
        };
        CHANGING_INTO_ASCII.chars().filter(matters).collect()
    };

    let (on_unmapped, unmapped_decides, unusual) = match &**test {
        Test::Texts(texts) => {
            let blind = TextSet::blind(texts.iter().filter(|text| can_occur(text)))?;
            let unusual =
                texts.iter().all(str::is_ascii).then(|| mapping_into(texts.iter().collect()));
            (Test::Texts(blind), true, unusual)
        }
        Test::Like(like) if like.is_blind() => return None,
        Test::Like(like) if mapping.meaning() != Hint::InitCap => {
            let literals = || like.literals().map(|literal| literal.as_str());
            if literals().all(can_occur) {
                let unusual =
                    (!like.counts_characters()).then(|| mapping_into(literals().collect()));
                (Test::Like(like.blind()?), true, unusual)
            } else {
                let runs =
                    literals().flat_map(|literal| literal.split(|char: char| !char.is_ascii()));
                match runs.max_by_key(|run| run.len()).filter(|run| run.len() > 1) {
                    Some(run) => (
                        Test::Like(Like::containing(run).blind()?),
                        false,
                        Some(mapping_into(run.to_owned())),
                    ),
                    None => (Test::texts([]), true, None),
                }
            }
        }
        _ => return None,
    };
    let (on_mapped, on_unmapped) = (Arc::clone(test), Box::new(on_unmapped));
    Some(operand.clone().test(Test::Cased(Cased {
        mapping,
        on_mapped,
        unusual,
        on_unmapped,
        unmapped_decides,
    })))
}
