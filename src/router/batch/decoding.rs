//! Which fields' text some condition decodes, so that it has to be valid UTF-8.
//!
//! The answer comes from the conditions as they are written, so no optimisation changes which rows fail.

use hashbrown::HashSet;

use crate::ir::{Comparison, Expr, Hint, Node, Test};
use crate::value::Type;

/// The positions of the fields whose text is put to another use than a test against constants.
pub(in crate::router) fn decoded_fields(roots: &[Expr]) -> Vec<u32> {
    let (mut seen, mut pending) = (HashSet::new(), roots.iter().collect::<Vec<_>>());
    let mut fields: Vec<_> = roots.iter().filter_map(field_with_text).collect();
    while let Some(expr) = pending.pop() {
        if seen.insert(expr.id()) {
            expr.node().for_each_child(|child| {
                fields.extend(field_with_text(child).filter(|_| !works_on_bytes(expr)));
                pending.push(child);
            });
        }
    }
    fields.sort_unstable();
    fields.dedup();
    fields
}

/// The field that `expr` is, or is a member of, if `expr` can hold text.
fn field_with_text(mut expr: &Expr) -> Option<u32> {
    expr.ty().contains(|ty| matches!(ty, Type::String | Type::Any)).then_some(())?;
    loop {
        match expr.node() {
            Node::Field(field) => return Some(*field),
            Node::Call(kernel, operands) if matches!(kernel.meaning(), Hint::Member(_)) => {
                expr = &operands[0];
            }
            _ => return None,
        }
    }
}

/// Whether `expr` gives the same for invalid bytes as for U+FFFD in their place.
fn works_on_bytes(expr: &Expr) -> bool {
    let is_plain = |text: &str| !text.contains(char::REPLACEMENT_CHARACTER);
    match expr.node() {
        Node::Test(_, test) => match &**test {
            Test::Null => true,
            Test::Texts(texts) => texts.iter().all(is_plain),
            Test::Like(like) => like.literals().all(|literal| is_plain(literal.as_str())),
            // A pattern can spell U+FFFD by its number.
            Test::Regex(regex) => {
                is_plain(regex.as_str()) && !regex.as_str().to_ascii_lowercase().contains("fffd")
            }
            Test::Ranges(_) | Test::Cased(_) => false,
        },
        Node::Call(kernel, operands) => match kernel.meaning() {
            Hint::Member(_) | Hint::Size => true,
            Hint::Compare(Comparison::Equal | Comparison::NotEqual) | Hint::Contains => {
                operands.iter().filter_map(Expr::text).any(is_plain)
            }
            _ => false,
        },
        _ => false,
    }
}
