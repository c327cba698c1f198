//! Comparisons and IN, with constants in the type that Hop compares in.

use std::cmp::Ordering;

use super::{HopField, Operand, Translated, Translator, join};
use crate::hop::convert::node::{Right, XmlCondition};
use crate::hop::format::Format;
use crate::hop::meaning::PAST_SURROGATES;
use crate::hop::vocabulary::{Function, HopType, TextFunction};
use crate::ir::{Comparison, Expr};
use crate::syntax::{Ast, Diagnostic};
use crate::value::{Decimal, Type, Value};

impl Translator<'_> {
    pub(super) fn compare(
        self,
        truth: bool,
        left: &Ast<'_>,
        how: Comparison,
        right: &Ast<'_>,
    ) -> Translated {
        let how = if truth { how } else { how.opposite() };
        match (self.operand(left)?, self.operand(right)?) {
            (Operand::Field(left), Operand::Field(right)) => {
                self.between_fields(&left, how, &right)
            }
            (Operand::Field(left), Operand::Constant(right)) => {
                self.with_constant(&left, how, right)
            }
            (Operand::Constant(left), Operand::Field(right)) => {
                self.with_constant(&right, how.mirrored(), left)
            }
            (Operand::Constant(left), Operand::Constant(right)) => {
                let answer = self.context.coercer().compare(left, how, right)?;
                Ok(XmlCondition::Constant(answer.value() == Some(Value::Bool(true))))
            }
        }
    }

    /// A boolean field as a condition.
    pub(super) fn flag(self, truth: bool, field: &Ast<'_>) -> Translated {
        self.with_constant(&self.column(field)?, Comparison::Equal, Expr::boolean(truth))
    }

    /// Translates `<=>`, which is Hop's own `=`.
    pub(super) fn same(self, truth: bool, left: &Ast<'_>, right: &Ast<'_>) -> Translated {
        let same = match (self.operand(left)?, self.operand(right)?) {
            (Operand::Field(left), Operand::Field(right)) => {
                self.note_empty(&left, true);
                self.unguarded(&left, Comparison::Equal, &right)?
            }
            (_, Operand::Constant(null)) if is_null(&null) => self.null(true, left)?,
            (Operand::Constant(null), _) if is_null(&null) => self.null(true, right)?,
            _ => self.compare(true, left, Comparison::Equal, right)?,
        };
        Ok(same.negated_if(!truth))
    }

    pub(super) fn one_of(self, truth: bool, subject: &Ast<'_>, items: &[Ast<'_>]) -> Translated {
        let is_text =
            |item: &Ast<'_>| self.context.sql(item).is_ok_and(|it| *it.ty() == Type::String);
        if items.iter().any(is_text)
            && items.iter().any(|item| self.context.sql(item).is_ok_and(|it| it.ty().is_numeric()))
        {
            return Err(Diagnostic::new("Hop has no list that mixes text and numbers"));
        }
        if let Operand::Field(column) = self.operand(subject)?
            && let Some(list) =
                items.iter().map(|item| self.item(&column, item)).collect::<Option<Vec<_>>>()
        {
            self.note_empty(&column, !truth && !list.iter().any(String::is_empty));
            // Hop drops an empty item at the end.
            let list =
                list.join(";") + if list.last().is_some_and(String::is_empty) { ";" } else { "" };
            let list = Right::Constant(HopType::String, list);
            let listed =
                XmlCondition::leaf(&column.name, Function::Text(TextFunction::InList), list);
            return Ok(if truth {
                listed
            } else {
                XmlCondition::all([column.is_null(false), listed.negated_if(true)])
            });
        }
        join(!truth, items.iter().map(|item| self.compare(truth, subject, Comparison::Equal, item)))
    }

    /// An item of IN LIST, if comparing texts gives SQL's answer.
    fn item(self, column: &HopField, item: &Ast<'_>) -> Option<String> {
        let item = self.context.sql(item).ok()?;
        match (column.expr.ty(), item.value()?) {
            (ty, Value::Int(number)) if ty.is_integer() => Some(number.to_string()),
            (_, Value::Text(text)) if text.contains('\\') => None,
            (Type::String, Value::Text(text)) => Some(text.replace(';', "\\;")),
            (Type::Any, Value::Text(text)) if *item.ty() == Type::String => self
                .context
                .coercer()
                .is_text_against(text, false)
                .then(|| text.replace(';', "\\;")),
            _ => None,
        }
    }

    /// Compares two fields, with guards: a null on the left can pass Hop's `=` and `<>`, and one on the
    /// right its `<>`, `>` and `>=`.
    fn between_fields(self, left: &HopField, how: Comparison, right: &HopField) -> Translated {
        if let (Some(a), Some(b)) = (left.hop_type, right.hop_type)
            && holds_all_of(b, a)
        {
            return self.between_fields(right, how.mirrored(), left);
        }
        let guarded: &[&HopField] = match how {
            Comparison::Less | Comparison::LessOrEqual => &[],
            Comparison::Equal => &[left],
            Comparison::NotEqual => &[left, right],
            Comparison::Greater | Comparison::GreaterOrEqual => &[right],
        };
        self.note_empty(left, true);
        let guards = guarded.iter().map(|column| column.is_null(false));
        Ok(XmlCondition::all(guards.chain([self.unguarded(left, how, right)?])))
    }

    fn unguarded(self, left: &HopField, how: Comparison, right: &HopField) -> Translated {
        let note = match (left.hop_type, right.hop_type) {
            (Some(HopType::String), Some(HopType::String)) if how.is_ordering() => Some(TEXT_ORDER),
            (Some(HopType::Number), Some(b)) if b.is_numeric() => Some(ZEROS),
            (Some(a), Some(b)) if a == b || holds_all_of(a, b) => None,
            (Some(a), Some(b)) if holds_all_of(b, a) => {
                return self.unguarded(right, how.mirrored(), left);
            }
            _ if [left, right].iter().any(|column| *column.expr.ty() == Type::Any) => None,
            _ => return Err(unlike(left, right.expr.ty())),
        };
        self.note(note, left);
        Ok(XmlCondition::leaf(&left.name, Function::Compare(how), Right::Field(right.name.clone())))
    }

    fn with_constant(self, column: &HopField, how: Comparison, constant: Expr) -> Translated {
        if is_null(&constant) {
            return Ok(XmlCondition::Constant(false));
        }
        let span = constant.span();
        let (ty, text) = self.spelt(column, how, constant).map_err(|error| error.at(span))?;
        let leaf = |how, text: &str| {
            XmlCondition::leaf(
                &column.name,
                Function::Compare(how),
                Right::Constant(ty, text.to_owned()),
            )
        };
        if column.expr.ty().is_floating() && text.parse() == Ok(0.0) {
            // SQL's zero stands for both of Hop's, -0.0 and 0.0.
            let (low, high) = ("-0.0", "0.0");
            return Ok(match how {
                Comparison::Less | Comparison::GreaterOrEqual => leaf(how, low),
                Comparison::LessOrEqual | Comparison::Greater => leaf(how, high),
                Comparison::Equal => XmlCondition::joined(false, [leaf(how, high), leaf(how, low)]),
                Comparison::NotEqual => XmlCondition::joined(
                    false,
                    [leaf(Comparison::Less, low), leaf(Comparison::Greater, high)],
                ),
            });
        }
        if ty == HopType::String {
            self.note_empty(
                column,
                how.accepts(if text.is_empty() { Ordering::Equal } else { Ordering::Less }),
            );
            let orders_differ = how.is_ordering() && text.chars().any(|c| c >= PAST_SURROGATES);
            self.note(orders_differ.then_some(TEXT_ORDER), column);
        }
        let takes_null = how == Comparison::NotEqual
            || (ty == HopType::String && text.is_empty() && how == Comparison::GreaterOrEqual);
        Ok(XmlCondition::all(
            takes_null.then(|| column.is_null(false)).into_iter().chain([leaf(how, &text)]),
        ))
    }

    /// The type and the text of the constant against which Hop gives SQL's answers.
    fn spelt(
        self,
        column: &HopField,
        how: Comparison,
        constant: Expr,
    ) -> Result<(HopType, String), Diagnostic> {
        let (coercer, field) = (self.context.coercer(), column.expr.ty());
        let read_as = match (field, constant.ty(), constant.text()) {
            (Type::Any, Type::Any, Some(text)) => coercer.reading_for_literal(text, true)?,
            (Type::Any, _, Some(text)) => coercer.reading_for_literal(text, how.is_ordering())?,
            (_, Type::Any, _) if field.is_numeric() => Type::Number,
            (Type::Decimal(..), _, Some(_)) => Type::Double,
            _ if field.is_floating() && constant.ty().is_numeric() => Type::Double,
            (_, _, Some(_)) if field.is_integer() => Type::BigInt,
            (_, _, Some(_)) => field.clone(),
            (_, ty, _) => ty.clone(),
        };
        let mut constant = coercer.cast(constant, &read_as)?;
        if read_as.is_datetime() {
            constant = coercer.cast(constant, &Type::Timestamp)?;
        }
        let value = constant.value().filter(|value| !value.is_null());
        let value = value
            .ok_or_else(|| Diagnostic::new(format!("this is not a value of type {read_as}")))?;
        let exact = value.as_exact().filter(|_| read_as.is_numeric()).map(Decimal::normalized);
        let whole =
            exact.filter(|it| it.scale() == 0).and_then(|it| i64::try_from(it.units()).ok());
        let is_double = |exact: Decimal| Decimal::from_float(exact.to_float()) == Some(exact);
        let digits = exact.map(|exact| exact.to_string()).unwrap_or_default();
        Ok(match (column.hop_type, value) {
            _ if column.hop_type.is_none() && *field != Type::Any => {
                return Err(unlike(column, &read_as));
            }
            (None | Some(HopType::String), Value::Text(text)) => (HopType::String, text.to_owned()),
            (None | Some(HopType::Boolean), Value::Bool(truth)) => {
                (HopType::Boolean, (if truth { "Y" } else { "N" }).to_owned())
            }
            (None | Some(HopType::Binary), Value::Binary(bytes))
                if let Ok(text) = str::from_utf8(bytes) =>
            {
                (HopType::Binary, text.to_owned())
            }
            (None | Some(HopType::Integer | HopType::Number), Value::Float(number)) => {
                (HopType::Number, double(number))
            }
            (None | Some(HopType::Integer), _) if whole.is_some() => (HopType::Integer, digits),
            // Hop would cut a BigNumber to the Integer that it is compared with.
            (None | Some(HopType::Integer), _) if exact.is_some_and(is_double) => {
                (HopType::Number, digits)
            }
            (Some(HopType::Number), _) if exact.is_some() => (HopType::Number, digits),
            (None | Some(HopType::BigNumber), _) if exact.is_some() => (HopType::BigNumber, digits),
            (Some(HopType::BigNumber), Value::Float(number)) if number.is_finite() => {
                self.note(
                    Some("Spark compares these numbers as doubles, and Hop by their digits"),
                    column,
                );
                (HopType::Number, double(number))
            }
            (None | Some(HopType::Date | HopType::Timestamp), Value::Timestamp(time)) => {
                let ty = if time.0 % 1000 == 0 { HopType::Date } else { HopType::Timestamp };
                if column.hop_type == Some(HopType::Date) && ty == HopType::Timestamp {
                    return Err(Diagnostic::new("Hop cuts this time to the millisecond"));
                }
                (
                    ty,
                    self.time(ty, value)
                        .ok_or_else(|| Diagnostic::new("Hop's mask cannot hold this time"))?,
                )
            }
            _ => return Err(unlike(column, &read_as)),
        })
    }

    /// The text of `time` in the default mask, if that reads back as the same time.
    fn time(self, ty: HopType, time: Value<'_>) -> Option<String> {
        let (format, mut text) =
            (Format::new(ty, "", self.context.coercer().settings.zone).ok()?, String::new());
        format.write(&mut text, time, 0).ok()?;
        (format.read(&text).ok()?.value == time).then_some(text)
    }

    fn note(self, message: Option<&str>, column: &HopField) {
        if let Some(message) = message {
            self.context.coercer().warn(Diagnostic::new(message).at(column.expr.span()));
        }
    }
}

const TEXT_ORDER: &str = "Hop puts the characters past U+FFFF before U+E000, and SQL after";
const ZEROS: &str = "Hop puts -0.0 below 0.0, and to SQL they are equal";

/// Whether Hop converts `narrow` to `wide` as SQL does, so that `wide` belongs on the left.
fn holds_all_of(wide: HopType, narrow: HopType) -> bool {
    matches!(
        (wide, narrow),
        (HopType::Number, HopType::Integer | HopType::BigNumber)
            | (HopType::BigNumber, HopType::Integer)
            | (HopType::Timestamp, HopType::Date)
    )
}

fn is_null(constant: &Expr) -> bool {
    constant.value().is_some_and(|value| value.is_null())
}

fn double(number: f64) -> String {
    number.to_string().replace("inf", "∞")
}

fn unlike(column: &HopField, other: &Type) -> Diagnostic {
    let (name, ty) = (&column.name, column.expr.ty());
    Diagnostic::new(format!(
        "Hop does not compare `{name}`, of type {ty}, with this {other} as SQL does"
    ))
}
