//! Comparisons in which a side is untyped.

use super::reading::UntypedReader;
use super::types::reading_for;
use crate::coerce::{Bound, Coercer};
use crate::ir::{Comparison, Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::{Type, Value};

impl Coercer {
    /// Reads `untyped` as its comparison with `other` asks, and gives both in one type.
    pub(in crate::coerce) fn align_untyped(
        &self,
        untyped: Expr,
        ordered: bool,
        other: Expr,
    ) -> Result<(Expr, Expr), Diagnostic> {
        if other.text() == Some("") && self.is_cell(&untyped) {
            let warning = Diagnostic::new("an empty cell is NULL, so this field never equals ''");
            self.warn(warning.help("use IS NULL or IS NOT NULL").at(other.span()));
        }
        let ty = match other.ty() {
            Type::Any => self.reading_for_parameter(&untyped, ordered, &other)?,
            Type::String if let Some(literal) = other.text() => self
                .reading_for_literal(literal, ordered)
                .map_err(|error| error.at(other.span()))?,
            // The untyped value may have a time of day, which counts as it would in a timestamp field.
            Type::Date => Type::Timestamp,
            ty => reading_for(ty),
        };
        Ok((self.coerce(untyped, &ty)?, self.coerce(other, &ty)?))
    }

    /// The type as which two untyped values are compared. A constant among them often settles that at
    /// once.
    fn reading_for_parameter(&self, a: &Expr, ordered: bool, b: &Expr) -> Result<Type, Diagnostic> {
        let Some((source, value)) = [a, b].into_iter().find_map(|it| Some((it, it.value()?)))
        else {
            return Ok(Type::Any);
        };
        let reader = UntypedReader::of(&self.settings, source)?;
        let is_cell = self.is_cell(a) || self.is_cell(b);
        Ok(match reader.as_instant(value) {
            Some(_) if ordered => Type::Timestamp,
            None if ordered && reader.as_number(value).is_some() => Type::Number,
            None if !ordered && is_cell && reader.as_plain_number(value).is_none() => Type::String,
            _ => Type::Any,
        })
    }

    pub(in crate::coerce) fn compare_untyped(&self, a: Expr, how: Comparison, b: Expr) -> Bound {
        let reader = UntypedReader::new(&self.settings)?;
        let kernel = if how.is_ordering() {
            let plain = reader.plain_order(how);
            Kernel::fallible::<(Value, Value), Option<bool>>(how.symbol(), move |_, (a, b)| {
                match reader.order(a, b) {
                    Ok(order) => Ok(Some(how.accepts(order))),
                    Err(_) if is_nan(a) || is_nan(b) => Ok(None),
                    Err(fault) => Err(fault),
                }
            })
            .reading_plainly(plain)
        } else {
            let meant = self.value_of_parameter(&a)?.or(self.value_of_parameter(&b)?);
            let parameter_is_first = a.text().is_some();
            let reads_strings =
                self.settings.fields_are_cells || matches!(meant, Some(Value::Timestamp(_)));
            Kernel::new::<(Value, Value), bool>(how.symbol(), move |_, (a, b)| {
                let other = if parameter_is_first { b } else { a };
                let meant = meant.filter(|_| reads_strings || !matches!(other, Value::Text(_)));
                let is_equal =
                    meant.is_some_and(|it| reader.equal(other, it)) || reader.equal(a, b);
                is_equal == (how == Comparison::Equal)
            })
        };
        Ok(kernel.null_on_fault(self.is_legacy()).call([a, b], Type::Boolean))
    }

    /// The instant or the plain number that `expr` spells, if it is constant text.
    fn value_of_parameter(&self, expr: &Expr) -> Result<Option<Value<'static>>, Diagnostic> {
        let Some(text) = expr.text().map(Value::Text) else { return Ok(None) };
        let reader = UntypedReader::of(&self.settings, expr)?;
        Ok(reader.as_instant(text).map(Value::Timestamp).or_else(|| reader.as_plain_number(text)))
    }

    /// A parameter beside a typed number becomes the literal that it spells, so that the other
    /// side keeps its type.
    pub(crate) fn settle_parameter(&self, expr: Expr, other: &Type) -> Expr {
        if *expr.ty() != Type::Any || expr.value().is_none() || other.as_decimal().is_none() {
            return expr;
        }
        let number = self.cast(expr.clone(), &Type::Number).ok();
        match number.as_ref().and_then(Expr::value).and_then(|number| number.as_exact()) {
            Some(exact)
                if exact.scale() == 0
                    && let Ok(whole) = i64::try_from(exact.units()) =>
            {
                Expr::constant(whole, Type::BigInt).written(true).at(expr.place())
            }
            Some(exact) if exact.precision() <= 18 => {
                let ty = Type::Decimal(exact.precision(), exact.scale());
                Expr::constant(exact, ty).written(true).at(expr.place())
            }
            _ => expr,
        }
    }
}

/// A NaN in an untyped field marks a missing value.
fn is_nan(value: Value<'_>) -> bool {
    matches!(value, Value::Float(number) if number.is_nan())
}
