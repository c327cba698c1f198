//! Comparison of two values of one type.

use std::cmp::Ordering;

use super::{Expr, Hint, Kernel};
use crate::value::{Date, Timestamp, Type, Value, float_ordinal};
use crate::vector::Lane;

/// The discriminant has a bit for each of less, equal and greater that the comparison accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Less = 0b001,
    Equal = 0b010,
    LessOrEqual = 0b011,
    Greater = 0b100,
    NotEqual = 0b101,
    GreaterOrEqual = 0b110,
}

impl Comparison {
    #[inline]
    pub(crate) fn accepts(self, order: Ordering) -> bool {
        (self as u8 >> (order as i8 + 1)) & 1 != 0
    }

    /// The comparison that holds where this one does not.
    pub(crate) fn opposite(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
        }
    }

    /// The comparison that means the same with its operands swapped.
    pub(crate) fn mirrored(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
            Comparison::Equal | Comparison::NotEqual => self,
        }
    }

    /// Whether the comparison asks for an order, and not just for equality.
    pub(crate) fn is_ordering(self) -> bool {
        !matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Comparison::Less => "<",
            Comparison::Equal => "=",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::NotEqual => "<>",
            Comparison::GreaterOrEqual => ">=",
        }
    }

    fn on<L: Lane>(
        self,
        order: impl for<'a> Fn(L::Of<'a>, L::Of<'a>) -> Ordering + Send + Sync + 'static,
    ) -> Kernel {
        Kernel::new::<(L, L), bool>(self.symbol(), move |_, (a, b)| self.accepts(order(a, b)))
    }
}

impl Expr {
    /// Compares with an expression of the same type; NULL if either is.
    pub(crate) fn compare(self, comparison: Comparison, other: Expr) -> Expr {
        let kernel = match self.ty() {
            ty if ty.is_integer() => comparison.on::<i64>(|a, b| a.cmp(&b)),
            ty if ty.is_floating() => {
                comparison.on::<f64>(|a, b| float_ordinal(a).cmp(&float_ordinal(b)))
            }
            Type::Decimal(..) => comparison.on::<i128>(|a, b| a.cmp(&b)),
            Type::Date => comparison.on::<Date>(|a, b| a.cmp(&b)),
            Type::Timestamp | Type::TimestampNtz => comparison.on::<Timestamp>(|a, b| a.cmp(&b)),
            Type::String if matches!(comparison, Comparison::Equal | Comparison::NotEqual) => {
                comparison.on::<&str>(|a, b| (a != b).cmp(&false))
            }
            Type::String => comparison.on::<&str>(|a, b| a.cmp(b)),
            _ => comparison.on::<Value>(|a, b| a.compare(&b)),
        };
        kernel.hint(Hint::Compare(comparison)).call([self, other], Type::Boolean)
    }
}
