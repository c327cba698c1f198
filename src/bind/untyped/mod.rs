//! Untyped values, which each use reads in its own way.
//!
//! Guessing a column's type from a sample misroutes the rows that the sample missed. So `total > 5`
//! reads `total` as a number, `year(day)` reads `day` as a date, and any other use reads text.

mod compare;
mod reader;

pub(crate) use compare::reading_for_literal;
pub(crate) use reader::Reader;
pub(super) use reader::{not_a_boolean, not_a_number};

use super::Binder;
use crate::ir::{Expr, Node};
use crate::value::Type;

impl Binder {
    /// Whether `expr` is a cell of a CSV file: always text, and never empty.
    pub(super) fn is_cell(&self, expr: &Expr) -> bool {
        self.settings.empty_is_null
            && matches!((expr.node(), expr.ty()), (Node::Field(_), Type::Any))
    }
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
