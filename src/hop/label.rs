//! The parts of a condition in a few words, as Hop's editor shows them.

use super::Condition;
use super::flatten::Right;
use super::vocabulary::{Function, Word};
use crate::syntax::{Ast, Kind};
use crate::value::Value;

impl Condition {
    /// A node without its children, as in `NOT housenr > 100`.
    pub(crate) fn label(&self, node: &Ast<'_>) -> String {
        let (negated, label) = match node.kind {
            Kind::HopLeaf { index, negated } => (negated, self.leaf_label(index)),
            Kind::HopGroup { negated, .. } => (negated, "(...)".to_owned()),
            _ => (false, String::new()),
        };
        if negated { format!("NOT {label}") } else { label }
    }

    /// What joins a group's child to those before it, which for the first is nothing.
    pub(crate) fn operator(&self, group: &Ast<'_>, child: usize) -> &'static str {
        match (&group.kind, child.checked_sub(1)) {
            (Kind::HopGroup { operators, .. }, Some(at)) => operators[at].0.name(),
            _ => "",
        }
    }

    fn leaf_label(&self, index: usize) -> String {
        let leaf = &self.leaves[index];
        let (function, left) =
            (leaf.function.name(), leaf.left.as_ref().map_or("", |left| &left.text));
        match (leaf.function, &leaf.right) {
            (Function::True, _) => function.to_owned(),
            (Function::IsNull | Function::IsNotNull, _) | (_, None) => format!("{left} {function}"),
            (_, Some(Right::Field(right))) => format!("{left} {function} {}", right.text),
            (_, Some(Right::Constant(constant))) => match &constant.text {
                Some(number) if constant.ty.is_numeric() => format!("{left} {function} {number}"),
                text => format!("{left} {function} {}", Value::from(text.as_ref())),
            },
        }
    }
}
