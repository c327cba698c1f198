//! `=`, `<>`, `<`, `<=`, `>` and `>=`.

use std::cmp::Ordering;

use super::operand::{Named, Side, constant};
use super::{Meaning, Meant};
use crate::hop::coercion::Conversion;
use crate::hop::constant::Datum;
use crate::hop::formula::{Formula, Origin, Question, Term};
use crate::hop::vocabulary::HopType;
use crate::ir::{Comparison, Expr, Kernel};
use crate::syntax::Diagnostic;
use crate::value::decimal::fits;
use crate::value::{Decimal, Type, Value};

/// The first character from which the order of UTF-8 bytes is not that of UTF-16 units.
pub(in crate::hop) const PAST_SURROGATES: char = '\u{e000}';

/// The two sides in the type in which they are compared.
struct Pair {
    left: Term,
    right: Term,
    /// Whether the right side is really a little more, by less than the left can tell.
    is_just_above: bool,
}

impl Meaning<'_> {
    /// Hop's comparison. Null equals null and sorts first, but `<` and `<=` are false for a null on the
    /// left.
    /// Only those two spare the right side its conversion when the left is null.
    pub(super) fn comparison(mut self, left: Named<'_>, how: Comparison, right: Side<'_>) -> Meant {
        if how == Comparison::NotEqual {
            return Ok(self.comparison(left, Comparison::Equal, right)?.not());
        }
        if let (None, Side::Constant(written)) = (left.ty()?, &right) {
            self.may_be_empty &= !self.trusts_constants || written.ty == HopType::String;
        }
        let pair = self.pair(&left, how, &right)?;
        let Pair { left, right, .. } = &pair;
        let right_is_missing = self.missing(right)?;
        let holds = match right_is_missing {
            Formula::Constant(true) => Formula::Constant(false),
            _ => self.compare(&pair, how)?,
        };
        // An empty text is the least of all texts, so a comparison as text needs no guard against it.
        let is_text = match (left.expr.ty(), right.expr.text()) {
            (Type::Any, Some(text)) => self.coercer().is_text_against(text, how.is_ordering()),
            (ty, _) => *ty == Type::String,
        };
        let has_value = || if is_text { self.not_null(left) } else { self.present(left) };
        Ok(match how {
            Comparison::Less | Comparison::LessOrEqual => {
                self.present(left)?.and(right_is_missing.not()).and(holds)
            }
            Comparison::GreaterOrEqual => right_is_missing.or(has_value()?.and(holds)),
            Comparison::Greater => match right_is_missing {
                Formula::Constant(false) => has_value()?.and(holds),
                _ => {
                    let is_above = self.present(right)?.and(has_value()?).and(holds);
                    is_above.or(right_is_missing.and(self.present(left)?))
                }
            },
            Comparison::Equal | Comparison::NotEqual => {
                let right_has_value =
                    if is_text { self.not_null(right)? } else { self.present(right)? };
                right_has_value
                    .and(has_value()?)
                    .and(holds)
                    .or(right_is_missing.and(self.missing(left)?))
            }
        })
    }

    /// The comparison of two values that are not null.
    fn compare(self, pair: &Pair, how: Comparison) -> Meant {
        let how = match how {
            _ if !pair.is_just_above => how,
            Comparison::Less | Comparison::LessOrEqual => Comparison::LessOrEqual,
            Comparison::Greater | Comparison::GreaterOrEqual => Comparison::Greater,
            Comparison::Equal | Comparison::NotEqual => return Ok(Formula::Constant(false)),
        };
        let operands = vec![pair.left.clone(), pair.right.clone()];
        match as_java(&pair.left, how, &pair.right.expr) {
            Some(kernel) => self.kernel(Question::CompareAsJava(how), kernel, operands),
            None => self.call(Question::Compare(how), how.symbol(), operands),
        }
    }

    /// Brings both sides to one type, which is that of the left with few exceptions.
    fn pair(self, left: &Named<'_>, how: Comparison, right: &Side<'_>) -> Result<Pair, Diagnostic> {
        let (Some(left_type), Some(from)) = (left.ty()?, right.ty()?) else {
            return self.untyped_pair(left, right);
        };
        self.check(left, how, right, Conversion { from, to: left_type })?;
        let to = match (left_type, from) {
            (HopType::Integer, HopType::Number) => HopType::Number,
            (HopType::Date, _) if from.is_numeric() => HopType::Integer,
            _ => left_type,
        };
        let (right, nanos) = match right {
            Side::Field(field) => (self.converted(field, to)?, 0),
            Side::Constant(written) => {
                // A Date has no use for a fraction of a millisecond.
                let Datum { expr, nanos, .. } = match left_type {
                    HopType::Date => written.to(to, self.coercer().settings.zone)?,
                    _ => self.datum(written, to)?,
                };
                (constant(expr), nanos)
            }
        };
        let left = self.converted(left, to)?;
        let (left, right) =
            if to == HopType::BigNumber { self.exactly(left, right)? } else { (left, right) };
        Ok(Pair { left, right, is_just_above: nanos > 0 })
    }

    /// An untyped field is read as SQL reads it against such a value, and a Number counts as its digits.
    fn untyped_pair(self, left: &Named<'_>, right: &Side<'_>) -> Result<Pair, Diagnostic> {
        let (right, nanos) = match right {
            Side::Field(field) => field.ty().map(|_| (field.term.clone(), 0))?,
            Side::Constant(written) => {
                let mut datum = self.datum(written, written.ty)?;
                if let Value::Float(number) = datum.value()
                    && let Some(digits) = Decimal::from_float(number)
                {
                    datum = Datum::new(digits.normalized().into(), HopType::BigNumber, 0);
                }
                (constant(datum.expr), datum.nanos)
            }
        };
        Ok(Pair { left: left.term.clone(), right, is_just_above: nanos > 0 })
    }

    /// Makes two decimals compare exactly, where SQL would round them to a common type of 38 digits.
    fn exactly(self, left: Term, right: Term) -> Result<(Term, Term), Diagnostic> {
        if let (&Type::Decimal(precision, scale), Some(Value::Decimal(exact))) =
            (left.expr.ty(), right.expr.value())
            && exact.normalized().scale() <= scale
            && let Some(units) = exact.units_at(scale).filter(|&units| fits(units, precision))
        {
            let right = Expr::constant(Decimal::of_type(units, scale), left.expr.ty().clone());
            return Ok((left, constant(right)));
        }
        if left.expr.ty() == right.expr.ty() {
            return Ok((left, right));
        }
        Ok((self.cast(left, &Type::Number)?, self.cast(right, &Type::Number)?))
    }

    /// Refuses a pair of types that Hop fails on, and warns of one that it treats oddly.
    fn check(
        self,
        left: &Named<'_>,
        how: Comparison,
        right: &Side<'_>,
        conversion: Conversion,
    ) -> Result<(), Diagnostic> {
        let (Conversion { from, to }, name) = (conversion, left.name);
        let is_null = matches!(right, Side::Constant(written) if written.is_null());
        let minds_type_of_null = matches!(
            (from, to),
            (HopType::Boolean | HopType::Binary, HopType::Timestamp)
                | (HopType::Timestamp, HopType::Boolean)
        );
        if is_null && !minds_type_of_null {
            return Ok(());
        } else if [from, to].contains(&HopType::Timestamp) && (from.is_numeric() || to.is_numeric())
        {
            let message = "Hop has no one unit in which it compares a Timestamp with a number";
            return Err(Diagnostic::new(message).at(right.span()).help("compare two Timestamps"));
        } else if !conversion.exists() {
            let message = format!("Hop cannot convert {from} to {to}, the type of `{name}`");
            return Err(Diagnostic::new(message).at(right.span()));
        }
        let warning = match (to, from, right) {
            (HopType::String, ..) if from.is_numeric() && how.is_ordering() => {
                Diagnostic::new(format!("`{name}` is a String, so Hop orders the number as text, where 9 comes after 100"))
                    .help("give the field a numeric type")
            }
            (HopType::Integer, HopType::BigNumber, Side::Field(field))
            | (HopType::Boolean, HopType::Number, Side::Field(field)) => {
                Diagnostic::new(format!("Hop cuts `{}` to an integer to compare it with `{name}`", field.name))
                    .help("to keep the fraction, swap the two sides")
            }
            _ => return Ok(()),
        };
        self.warn(warning.at(right.span()));
        Ok(())
    }
}

/// A kernel that orders as Java does, if SQL could order these operands otherwise.
fn as_java(left: &Term, how: Comparison, right: &Expr) -> Option<Kernel> {
    let is_integer = matches!(&left.origin, Origin::Cast(field) if field.expr.ty().is_integer());
    let left = &left.expr;
    let name = match how {
        Comparison::Less => "java <",
        Comparison::LessOrEqual => "java <=",
        Comparison::Greater => "java >",
        Comparison::GreaterOrEqual => "java >=",
        Comparison::Equal | Comparison::NotEqual => "java =",
    };
    let are_doubles = left.ty().is_floating() && right.ty().is_floating();
    let zeros_differ = match right.value() {
        Some(Value::Float(zero)) if is_integer && zero.is_sign_positive() => false,
        Some(Value::Float(zero)) if zero == 0.0 => {
            how.accepts(Ordering::Equal) != how.accepts((-zero).total_cmp(&zero))
        }
        value => value.is_none(),
    };
    let are_texts = *left.ty() == Type::String && *right.ty() == Type::String;
    let orders_differ = right.text().is_none_or(|text| text.chars().any(|c| c >= PAST_SURROGATES));
    if are_doubles && zeros_differ {
        let key = |number: f64| if number.is_nan() { f64::NAN.abs() } else { number };
        Some(Kernel::new::<(f64, f64), bool>(name, move |_, (a, b)| {
            how.accepts(key(a).total_cmp(&key(b)))
        }))
    } else if are_texts && how.is_ordering() && orders_differ {
        Some(Kernel::new::<(&str, &str), bool>(name, move |_, (a, b)| {
            how.accepts(utf16_order(a, b))
        }))
    } else {
        None
    }
}

/// Orders as Java does. The first bytes of U+E000 to U+FFFF, 0xEE and 0xEF, go after those of later
/// characters.
fn utf16_order(a: &str, b: &str) -> Ordering {
    let rank = |byte: u8| if byte & 0xFE == 0xEE { byte + 0x10 } else { byte };
    let difference = a.bytes().zip(b.bytes()).find(|(a, b)| a != b);
    difference.map_or_else(|| a.len().cmp(&b.len()), |(a, b)| rank(a).cmp(&rank(b)))
}
