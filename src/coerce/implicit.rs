//! The casts that Spark inserts by itself, for arguments and for the operands of operators.

use super::untyped::mismatch;
use super::widen::{Widening, wider_decimal};
use super::{Bound, Coercer};
use crate::ir::Expr;
use crate::value::Type;

impl Coercer {
    /// Fits an argument to the type that its function expects, as Spark's implicit casts do.
    pub(crate) fn coerce(&self, expr: Expr, to: &Type) -> Bound {
        match expr.ty() {
            Type::Any if to.is_numeric() => self.cast(self.cast(expr, &Type::Number)?, to),
            from if self.converts_implicitly(from, to) => self.cast(expr, to),
            from => {
                Err(mismatch(format!("expected {to}, found {from}"), [from, to]).at(expr.span()))
            }
        }
    }

    fn converts_implicitly(&self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            _ if from == to => true,
            (Type::Null | Type::Any, _) | (_, Type::Any) => true,
            (Type::String, _) if self.is_legacy() => {
                to.is_numeric() || to.is_datetime() || *to == Type::Binary
            }
            (Type::String, _) => to.is_atomic(),
            (Type::Interval, Type::String) => !self.is_legacy(),
            (_, Type::String) => from.is_atomic(),
            (Type::YearMonth(..), Type::YearMonth(..)) | (Type::DayTime(..), Type::DayTime(..)) => {
                true
            }
            (Type::Array(from), Type::Array(to)) => self.converts_inside(from, to),
            (Type::Map(from_key, from), Type::Map(to_key, to)) => {
                self.converts_inside(from_key, to_key) && self.converts_inside(from, to)
            }
            (Type::Struct(from), Type::Struct(to)) => {
                from.len() == to.len()
                    && from.iter().zip(&**to).all(|(from, to)| self.converts_inside(&from.1, &to.1))
            }
            _ => from.is_numeric() && to.is_numeric() || from.is_datetime() && to.is_datetime(),
        }
    }

    /// Whether the parts of a collection convert implicitly. ANSI mode parses a lone string, but not
    /// those.
    fn converts_inside(&self, from: &Type, to: &Type) -> bool {
        let is_parsed = *from == Type::String && !matches!(to, Type::String | Type::Any);
        self.converts_implicitly(from, to) && (self.is_legacy() || !is_parsed)
    }

    /// The type in which an operator meets two operands. In legacy mode each operator has its own
    /// rule for strings, so that is left to the caller.
    pub(crate) fn operand_type(&self, a: &Expr, b: &Expr) -> Option<Type> {
        match (a.ty(), b.ty()) {
            (Type::Decimal(..), _) | (_, Type::Decimal(..))
                if let Some((a, b)) = operand_digits(a).zip(operand_digits(b)) =>
            {
                Some(wider_decimal(a, b))
            }
            (a, b) if !a.is_atomic() || !b.is_atomic() => self.widen(a, b, Widening::Tightest),
            (a, b) if self.is_legacy() => self.widen(a, b, Widening::Numbers),
            (a, b) => self.widen(a, b, Widening::Strings),
        }
    }
}

/// The precision and scale of an operand beside a decimal. An integer literal counts only its own
/// digits, so that `price * 3` loses no places to the ten digits of an int.
pub(crate) fn operand_digits(operand: &Expr) -> Option<(u8, u8)> {
    match (operand.ty(), operand.literal().and_then(|literal| literal.as_exact())) {
        (Type::SmallInt | Type::Int | Type::BigInt, Some(exact)) => Some((exact.precision(), 0)),
        (ty, _) => ty.as_decimal(),
    }
}
