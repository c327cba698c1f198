//! Writes Hop's XML for the SQL that Hop can express.
//!
//! SQL has three truth values and Hop two. So each part is translated as "this is true" or as
//! "this is false", and NOT only swaps the two. A NULL is neither, which takes a guard wherever
//! Hop's test would hold for a null.

mod comparison;
mod text;

use super::node::XmlCondition;
use crate::hop::context::Context;
use crate::hop::vocabulary::{Function, HopType};
use crate::hop::xml::can_hold;
use crate::ir::{Comparison, Expr};
use crate::syntax::{self, Ast, Diagnostic, Kind, Predicate, Quantifier};
use crate::value::{Type, Value, recurse};

type Translated = Result<XmlCondition, Diagnostic>;

/// The XML for `sql`, which must be a valid condition.
pub(crate) fn to_hop(sql: &str, context: &dyn Context) -> Result<String, Diagnostic> {
    let settings = &context.coercer().settings;
    let tree = syntax::parse_sql(sql, &settings.parameters, &settings.limits)?;
    Ok(Translator { context }.is(true, &tree)?.to_xml())
}

#[derive(Clone, Copy)]
struct Translator<'c> {
    context: &'c dyn Context,
}

/// One side of a test. Hop has only fields and constants.
enum Operand {
    Field(HopField),
    Constant(Expr),
}

struct HopField {
    name: String,
    expr: Expr,
    /// The field's type in Hop, or `None` if it is untyped.
    hop_type: Option<HopType>,
}

impl HopField {
    fn is_null(&self, holds: bool) -> XmlCondition {
        XmlCondition::leaf(
            &self.name,
            if holds { Function::IsNull } else { Function::IsNotNull },
            None,
        )
    }

    fn may_be_text(&self) -> bool {
        matches!(self.expr.ty(), Type::String | Type::Any)
    }
}

impl Translator<'_> {
    /// A condition that holds where `part` is `truth`.
    fn is(self, truth: bool, part: &Ast<'_>) -> Translated {
        recurse(|| self.translate(truth, part)).map_err(|error| error.at(part.span))
    }

    fn translate(self, truth: bool, part: &Ast<'_>) -> Translated {
        let parts = part.children.as_slice();
        match (&part.kind, parts) {
            (Kind::And | Kind::Or, _) => {
                let is_all = matches!(part.kind, Kind::And) == truth;
                return join(is_all, parts.iter().map(|part| self.is(truth, part)));
            }
            (Kind::Not, [operand]) => return self.is(!truth, operand),
            _ => {}
        }
        if let Some(value) = self.context.sql(part)?.value() {
            return Ok(XmlCondition::Constant(value == Value::Bool(truth)));
        }
        match (&part.kind, parts) {
            (Kind::Name(_), _) => self.flag(truth, part),
            // In LIKE ANY and LIKE ALL, a NOT belongs to each pattern.
            (
                &Kind::Predicate { test: Predicate::MatchMany(name, many), negated },
                [text, rest @ ..],
            ) => {
                let each = |pattern| self.text_test(truth != negated, name, text, pattern, None);
                join((many == Quantifier::All) == truth, rest.iter().map(each))
            }
            (&Kind::Predicate { test, negated }, [subject, rest @ ..]) => {
                self.predicate(truth != negated, test, subject, rest)
            }
            (Kind::Operator(name), _) => self.call(truth, name, parts),
            (Kind::Call(name), _) => self.call(truth, name, parts),
            _ => Err(no_equivalent()),
        }
    }

    fn predicate(
        self,
        truth: bool,
        test: Predicate,
        subject: &Ast<'_>,
        rest: &[Ast<'_>],
    ) -> Translated {
        match (test, rest) {
            (Predicate::Null | Predicate::Unknown, _) => self.null(truth, subject),
            (Predicate::In, _) => self.one_of(truth, subject, rest),
            (Predicate::Between, [low, high]) => {
                let bounds = [(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)];
                join(truth, bounds.map(|(how, bound)| self.compare(truth, subject, how, bound)))
            }
            (Predicate::DistinctFrom, [other]) => self.same(!truth, subject, other),
            (Predicate::Truth(value), _) => Ok(self.is(value, subject)?.negated_if(!truth)),
            (Predicate::Match(name), [pattern, escape @ ..]) => {
                self.text_test(truth, name, subject, pattern, escape.first())
            }
            _ => Err(no_equivalent()),
        }
    }

    fn call(self, truth: bool, name: &str, arguments: &[Ast<'_>]) -> Translated {
        let how = match name {
            "=" => Some(Comparison::Equal),
            "!=" => Some(Comparison::NotEqual),
            "<" => Some(Comparison::Less),
            "<=" => Some(Comparison::LessOrEqual),
            ">" => Some(Comparison::Greater),
            ">=" => Some(Comparison::GreaterOrEqual),
            _ => None,
        };
        match (how, name, arguments) {
            (Some(how), _, [left, right]) => self.compare(truth, left, how, right),
            (_, "<=>" | "equal_null", [left, right]) => self.same(truth, left, right),
            (_, "not", [operand]) => self.is(!truth, operand),
            (_, "isnull" | "isnotnull", [operand]) => {
                self.null(truth == (name == "isnull"), operand)
            }
            (_, _, [text, pattern, escape @ ..]) => {
                self.text_test(truth, name, text, pattern, escape.first())
            }
            _ => Err(no_equivalent()),
        }
    }

    fn null(self, truth: bool, subject: &Ast<'_>) -> Translated {
        let column = self.column(subject)?;
        self.note_empty(&column, true);
        Ok(column.is_null(truth))
    }

    fn operand(self, part: &Ast<'_>) -> Result<Operand, Diagnostic> {
        let expr = self.context.sql(part)?;
        let name = match &part.kind {
            _ if expr.value().is_some() => return Ok(Operand::Constant(expr)),
            Kind::Name(name) => name,
            _ => return Err(no_equivalent().at(part.span)),
        };
        // A name may also be a function such as `current_date`.
        let field = self.context.field(name).ok().filter(|(field, _)| field.id() == expr.id());
        let (_, field) = field.ok_or_else(|| no_equivalent().at(part.span))?;
        if !field.name().chars().all(can_hold) {
            return Err(Diagnostic::new("XML cannot hold this name").at(part.span));
        }
        Ok(Operand::Field(HopField {
            name: field.name().to_owned(),
            expr,
            hop_type: HopType::of(&field),
        }))
    }

    fn column(self, part: &Ast<'_>) -> Result<HopField, Diagnostic> {
        match self.operand(part)? {
            Operand::Field(column) => Ok(column),
            Operand::Constant(_) => Err(Diagnostic::new("Hop needs a field here").at(part.span)),
        }
    }

    /// Warns, if `matters`, that Hop would send a row with an empty text the other way.
    fn note_empty(self, column: &HopField, matters: bool) {
        if matters && column.may_be_text() {
            let message = format!(
                "Hop takes an empty string in `{}` for null, and SQL does not",
                column.name
            );
            self.context.coercer().warn(Diagnostic::new(message).at(column.expr.span()));
        }
    }
}

fn join(is_all: bool, parts: impl IntoIterator<Item = Translated>) -> Translated {
    Ok(XmlCondition::joined(is_all, parts.into_iter().collect::<Result<Vec<_>, _>>()?))
}

fn no_equivalent() -> Diagnostic {
    Diagnostic::new("Hop's conditions have no equivalent of this")
        .help("they test a field against a constant or another field; compute this in an earlier transform")
}
