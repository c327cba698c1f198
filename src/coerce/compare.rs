//! SQL's comparisons, with the coercions that bring their two sides to one type.

use hashbrown::HashMap;

use super::untyped::{is_untyped, mismatch};
use super::{Bound, Coercer};
use crate::ir::{Comparison, Expr};
use crate::syntax::Diagnostic;
use crate::value::decimal::{Rounding, power_of_ten};
use crate::value::{Type, Value};

impl Coercer {
    /// Compares as SQL's operators do, coercing both sides.
    pub(crate) fn compare(&self, left: Expr, comparison: Comparison, right: Expr) -> Bound {
        let known = beyond_integers(&left, comparison, &right)
            .or_else(|| beyond_integers(&right, comparison.mirrored(), &left));
        if let Some(holds) = known {
            return Ok(Expr::boolean(holds));
        }
        let (left, right) = self.align(left, comparison, right)?;
        self.compare_aligned(left, comparison, right)
    }

    /// SQL's `<=>`.
    pub(crate) fn equal_or_both_null(&self, left: Expr, right: Expr) -> Bound {
        let (left, right) = self.align(left, Comparison::Equal, right)?;
        let equal = self.compare_aligned(left.clone(), Comparison::Equal, right.clone())?;
        let (varying, other) = if left.value().is_some() { (right, left) } else { (left, right) };
        Ok(match other.value() {
            Some(Value::Null) => varying.is_null(),
            Some(_) => Expr::and([varying.is_null().not(), equal]),
            None => {
                let other_is_null = other.is_null();
                let arms = [
                    (varying.is_null(), other_is_null.clone()),
                    (other_is_null, Expr::boolean(false)),
                ];
                Expr::case(arms, equal)
            }
        })
    }

    /// SQL's IN.
    pub(crate) fn is_in(&self, subject: Expr, mut items: Vec<Expr>) -> Bound {
        if [&subject].into_iter().chain(&items).any(|expr| is_untyped(expr.ty())) {
            return self.is_in_untyped(subject, items);
        }
        let subject = if items.iter().all(|item| same_shape(subject.ty(), item.ty())) {
            subject
        } else {
            items.insert(0, subject);
            items = self.unify(items)?.0;
            items.remove(0)
        };
        require_order(&subject)?;
        Ok(subject.in_list(items))
    }

    /// IN with an untyped side. Each item reads the subject as `=` would, and the text items are tested
    /// first, since reading text cannot fail.
    fn is_in_untyped(&self, subject: Expr, items: Vec<Expr>) -> Bound {
        let mut lists = HashMap::new();
        let mut readings: Vec<(Expr, Vec<Expr>)> = Vec::new();
        for item in items {
            let (reading, item) = self.align(subject.clone(), Comparison::Equal, item)?;
            let at = *lists.entry(reading.ty().clone()).or_insert(readings.len());
            match readings.get_mut(at) {
                Some((_, list)) => list.push(item),
                None => readings.push((reading, vec![item])),
            }
        }
        readings.sort_by_key(|(reading, _)| *reading.ty() != Type::String);
        let mut terms = Vec::new();
        for (reading, list) in readings {
            if *reading.ty() != Type::Any {
                terms.push(reading.in_list(list));
                continue;
            }
            for item in list {
                terms.push(self.compare_aligned(reading.clone(), Comparison::Equal, item)?);
            }
        }
        Ok(Expr::or(terms))
    }

    fn compare_aligned(&self, left: Expr, comparison: Comparison, right: Expr) -> Bound {
        match left.ty() {
            Type::Any => self.compare_untyped(left, comparison, right),
            _ => Ok(left.compare(comparison, right)),
        }
    }

    /// Brings both sides to one type.
    fn align(&self, left: Expr, how: Comparison, right: Expr) -> Result<(Expr, Expr), Diagnostic> {
        let (left_type, right_type) = (left.ty().clone(), right.ty().clone());
        let left = self.adapt(left, how.mirrored(), &right_type)?;
        let right = self.adapt(right, how, &left_type)?;
        let (left, right) = match (left.ty(), right.ty()) {
            (Type::Any, _) => self.align_untyped(left, how.is_ordering(), right)?,
            (_, Type::Any) => {
                let (right, left) = self.align_untyped(right, how.is_ordering(), left)?;
                (left, right)
            }
            (a, b) if same_shape(a, b) => (left, right),
            // Spark puts a NULL in the void operand's place.
            (Type::Null, Type::String) => (Expr::null(Type::String), right),
            (Type::String, Type::Null) => (left, Expr::null(Type::String)),
            (a, b) => {
                let ty = self.comparison_type(&left, how, &right);
                let ty =
                    ty.ok_or_else(|| mismatch(format!("cannot compare {a} with {b}"), [a, b]))?;
                (self.cast(left, &ty)?, self.cast(right, &ty)?)
            }
        };
        require_order(&left)?;
        Ok((left, right))
    }

    /// Rewrites the constant in `other how constant`, so that the other side need not be cast.
    fn adapt(&self, constant: Expr, how: Comparison, other: &Type) -> Bound {
        let Some(number) = constant.literal() else {
            return Ok(self.settle_parameter(constant, other));
        };
        let rounding = match how {
            Comparison::Greater | Comparison::LessOrEqual => Some(Rounding::Floor),
            Comparison::Less | Comparison::GreaterOrEqual => Some(Rounding::Ceiling),
            Comparison::Equal | Comparison::NotEqual => None,
        };
        match (number, rounding) {
            (Value::Decimal(bound), Some(rounding)) if other.is_integer() => {
                let whole = rounding.divide(bound.units(), power_of_ten(bound.scale()));
                Ok(Expr::constant(whole as i64, Type::BigInt))
            }
            (_, None) if self.is_legacy() && *other == Type::Boolean => {
                let is = |truth: i64| number.as_exact() == Some(truth.into());
                if is(0) || is(1) { self.cast(constant, other) } else { Ok(constant) }
            }
            _ => Ok(constant),
        }
    }

    fn comparison_type(&self, left: &Expr, how: Comparison, right: &Expr) -> Option<Type> {
        match (left.ty(), right.ty()) {
            _ if !self.is_legacy() => self.operand_type(left, right),
            (Type::String, Type::Decimal(_, 1..)) | (Type::Decimal(_, 1..), Type::String) => {
                Some(Type::Double)
            }
            (Type::String, other) | (other, Type::String) if other.is_atomic() => {
                (!other.is_ansi_interval()).then(|| other.clone())
            }
            (Type::Boolean, other) | (other, Type::Boolean) if other.is_numeric() => {
                (!how.is_ordering()).then(|| other.clone())
            }
            _ => self.operand_type(left, right),
        }
    }
}

/// The answer of ordering an integer against a literal beyond all integers. Spark gives that answer at
/// compile time, and so even where the integer is NULL.
fn beyond_integers(integer: &Expr, how: Comparison, literal: &Expr) -> Option<bool> {
    let bound = literal.literal()?.as_exact()?;
    let is_beyond = bound < i64::MIN.into() || bound > i64::MAX.into();
    (is_beyond && how.is_ordering() && integer.ty().is_integer())
        .then(|| how.accepts(0.cmp(&bound.units())))
}

/// Refuses a type whose values Spark does not compare.
fn require_order(expr: &Expr) -> Result<(), Diagnostic> {
    if expr.ty().is_ordered() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("values of type {} cannot be compared", expr.ty())).at(expr.span()))
}

/// Whether two types are the same but for the names of members.
pub(crate) fn same_shape(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a), Type::Array(b)) => same_shape(a, b),
        (Type::Struct(a), Type::Struct(b)) => {
            a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| same_shape(&a.1, &b.1))
        }
        _ => a == b,
    }
}
