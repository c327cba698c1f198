//! Finding one type for several values.

use super::Coercer;
use super::cast::may_give_null;
use super::untyped::{is_untyped, reading_for};
use crate::ir::Expr;
use crate::syntax::Diagnostic;
use crate::value::decimal::MAX_PRECISION;
use crate::value::{Type, is_same_name};

/// How far types may be stretched to meet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Widening {
    /// One of the two types must hold the other, as for the elements of compared arrays.
    Tightest,
    /// Decimals may also grow, or become doubles, as for `greatest`.
    Numbers,
    /// Strings also meet other types, as for `coalesce`.
    Strings,
}

impl Coercer {
    /// The type that holds both `a` and `b`. An untyped value is read as the type that it meets.
    pub(crate) fn widen(&self, a: &Type, b: &Type, how: Widening) -> Option<Type> {
        Some(match (a, b) {
            _ if a == b => a.clone(),
            (Type::Null, other) | (other, Type::Null) => other.clone(),
            (Type::Any, other) | (other, Type::Any) => reading_for(other),
            _ if a.is_numeric() && b.is_numeric() => return self.widen_numbers(a, b, how),
            (Type::String, other) | (other, Type::String) if how == Widening::Strings => {
                return self.meet_string(other);
            }
            _ if a.is_datetime() && b.is_datetime() => {
                if [a, b].contains(&&Type::Timestamp) {
                    Type::Timestamp
                } else {
                    Type::TimestampNtz
                }
            }
            (&Type::YearMonth(a, y), &Type::YearMonth(b, z)) => Type::YearMonth(a.min(b), y.max(z)),
            (&Type::DayTime(a, y), &Type::DayTime(b, z)) => Type::DayTime(a.min(b), y.max(z)),
            (Type::Array(a), Type::Array(b)) => Type::array(self.widen(a, b, how)?),
            (Type::Map(a_key, a), Type::Map(b_key, b)) => {
                let key = self.widen(a_key, b_key, how)?;
                if may_give_null(a_key, &key) || may_give_null(b_key, &key) {
                    return None;
                }
                Type::map(key, self.widen(a, b, how)?)
            }
            (Type::Struct(ours), Type::Struct(theirs)) if ours.len() == theirs.len() => {
                // Untyped members take the types that they meet, and structs of equal types need no
                // equal names.
                let by_position = is_untyped(a) || is_untyped(b);
                let members = ours.iter().zip(&**theirs).map(|((name, a), (other_name, b))| {
                    let is_same = by_position || is_same_name(name, other_name);
                    Some((name.clone(), self.widen(a, b, how).filter(|_| is_same)?))
                });
                Type::Struct(members.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn widen_numbers(&self, a: &Type, b: &Type, how: Widening) -> Option<Type> {
        let has = |test: fn(&Type) -> bool| test(a) || test(b);
        let has_decimal = has(|ty| matches!(ty, Type::Decimal(..)));
        match a.as_decimal().zip(b.as_decimal()) {
            Some((a_digits, b_digits)) if !has_decimal => {
                Some(if a_digits > b_digits { a } else { b }.clone())
            }
            Some((a_digits, b_digits)) => {
                let wider = wider_decimal(a_digits, b_digits);
                let holds_integer = |decimal: &Type, (p, s): (u8, u8), integer: &Type, digits| {
                    integer.is_integer() && *decimal == wider && p - s >= digits
                };
                let is_tight = holds_integer(a, a_digits, b, b_digits.0)
                    || holds_integer(b, b_digits, a, a_digits.0);
                (is_tight || how > Widening::Tightest).then_some(wider)
            }
            None if !has(Type::is_floating) => Some(Type::Number),
            None if has_decimal => (how > Widening::Tightest).then_some(Type::Double),
            None if self.is_legacy() && has(Type::is_integer) && has(|ty| *ty == Type::Float) => {
                Some(Type::Float)
            }
            None => Some(Type::Double),
        }
    }

    /// The type in which a string meets `other`. ANSI mode parses the string, and legacy mode prints
    /// the other value.
    fn meet_string(&self, other: &Type) -> Option<Type> {
        if self.is_legacy() {
            let prints = other.is_atomic() && !matches!(other, Type::Boolean | Type::Binary);
            return prints.then_some(Type::String);
        }
        match other {
            Type::Number => Some(Type::Number),
            _ if other.is_integer() => Some(Type::BigInt),
            _ if other.is_numeric() => Some(Type::Double),
            _ => (other.is_atomic() && !other.is_ansi_interval()).then(|| other.clone()),
        }
    }

    /// Casts all of `exprs` to the type that holds them all, and gives that type.
    pub(crate) fn unify(&self, exprs: Vec<Expr>) -> Result<(Vec<Expr>, Type), Diagnostic> {
        self.unify_by(exprs, Widening::Strings)
    }

    pub(crate) fn unify_by(
        &self,
        exprs: Vec<Expr>,
        how: Widening,
    ) -> Result<(Vec<Expr>, Type), Diagnostic> {
        // In legacy mode an int and a date, which do not meet, both meet a string.
        let goes_first = |expr: &&Expr| self.is_legacy() && holds_strings(expr.ty());
        let mut ty = Type::Null;
        for expr in exprs.iter().filter(goes_first).chain(exprs.iter().filter(|e| !goes_first(e))) {
            ty = self.widen(&ty, expr.ty(), how).ok_or_else(|| {
                let message = format!("{ty} and {} have no type in common", expr.ty());
                Diagnostic::new(message).at(expr.span())
            })?;
        }
        Ok((self.cast_all(exprs, &ty)?, ty))
    }

    /// As [`Coercer::unify`], for the results of a CASE or its kin. If one of them is untyped, then
    /// so is the whole, and the use of the whole decides how it is read.
    pub(crate) fn unify_choices(&self, exprs: Vec<Expr>) -> Result<(Vec<Expr>, Type), Diagnostic> {
        if exprs.iter().any(|expr| *expr.ty() == Type::Any) {
            return Ok((self.cast_all(exprs, &Type::Any)?, Type::Any));
        }
        self.unify(exprs)
    }

    fn cast_all(&self, exprs: Vec<Expr>, ty: &Type) -> Result<Vec<Expr>, Diagnostic> {
        exprs.into_iter().map(|expr| self.cast(expr, ty)).collect()
    }
}

/// The decimal that holds two precisions and scales. Past 38 digits, the scale gives way.
pub(super) fn wider_decimal((p1, s1): (u8, u8), (p2, s2): (u8, u8)) -> Type {
    let whole = (p1 - s1).max(p2 - s2);
    let scale = s1.max(s2).min(MAX_PRECISION - whole);
    Type::Decimal(whole + scale, scale)
}

fn holds_strings(ty: &Type) -> bool {
    match ty {
        Type::Array(element) => holds_strings(element),
        _ => *ty == Type::String,
    }
}
