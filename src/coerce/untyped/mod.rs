//! Untyped values, which each use reads in its own way.
//!
//! Guessing a column's type from a sample misroutes the rows that the sample missed. So `total > 5`
//! reads `total` as a number, `year(day)` reads `day` as a date, and any other use reads text.

mod advice;
mod compare;
mod literal;
mod nulls;
mod reading;

pub(super) use advice::{not_a_boolean, not_a_number, not_an_integer};
pub(crate) use reading::UntypedReader;

use super::Coercer;
use crate::ir::{Expr, Node};
use crate::syntax::Diagnostic;
use crate::value::Type;

impl Coercer {
    /// Whether `expr` is a cell of a CSV file: always text, and never empty.
    pub(super) fn is_cell(&self, expr: &Expr) -> bool {
        let field = match expr.node() {
            Node::Call(kernel, field) if kernel.name() == nulls::NULL_TEXTS => &field[0],
            _ => expr,
        };
        self.settings.fields_are_cells
            && matches!((field.node(), field.ty()), (Node::Field(_), Type::Any))
    }
}

/// Whether this is untyped, or a row value such as `(a, b)` with an untyped member.
pub(super) fn is_untyped(ty: &Type) -> bool {
    match ty {
        Type::Struct(members) => members.iter().any(|(_, member)| *member == Type::Any),
        _ => *ty == Type::Any,
    }
}

/// Says that two types do not go together, with advice where `day + 1` was probably meant as a date.
pub(super) fn mismatch(message: String, types: [&Type; 2]) -> Diagnostic {
    let is_time = |ty: &&Type| ty.is_datetime() || ty.is_ansi_interval();
    let error = Diagnostic::new(message);
    if types.contains(&&Type::Number) && types.iter().any(is_time) {
        return error.help("arithmetic reads an untyped field as a number; write `date(field)`");
    }
    error
}

/// The type as which an untyped value is read when it meets one of type `other`.
pub(super) fn reading_for(other: &Type) -> Type {
    match other {
        Type::Null => Type::Any,
        Type::Float => Type::Double,
        Type::Array(element) => Type::array(reading_for(element)),
        Type::Map(key, value) => Type::map(reading_for(key), reading_for(value)),
        Type::Struct(members) => {
            Type::Struct(members.iter().map(|(name, ty)| (name.clone(), reading_for(ty))).collect())
        }
        _ if other.as_decimal().is_some() => Type::Number,
        _ => other.clone(),
    }
}
