//! The two sides of a leaf, and their conversion to the type in which they meet.

use std::rc::Rc;

use super::Meaning;
use crate::hop::coercion::Conversion;
use crate::hop::constant::{Datum, Written};
use crate::hop::flatten::{Name, Right};
use crate::hop::formula::{Origin, Term};
use crate::hop::vocabulary::HopType;
use crate::ir::{Expr, Kernel};
use crate::syntax::{Diagnostic, Span};
use crate::value::{Type, Value, fault};

/// A field that a leaf names.
pub(super) struct Named<'c> {
    pub(super) name: &'c str,
    pub(super) span: Span,
    pub(super) term: Term,
    hop_type: Option<HopType>,
}

pub(super) enum Side<'c> {
    Field(Named<'c>),
    Constant(&'c Written),
}

impl Named<'_> {
    /// The field's type in Hop, or `None` if it is untyped.
    pub(super) fn ty(&self) -> Result<Option<HopType>, Diagnostic> {
        match (self.hop_type, self.term.expr.ty()) {
            (Some(_), _) | (_, Type::Any) => Ok(self.hop_type),
            (None, ty) => {
                let message = format!("`{}` is of type {ty}, which Hop cannot compare", self.name);
                Err(Diagnostic::new(message).at(self.span))
            }
        }
    }
}

impl Side<'_> {
    pub(super) fn ty(&self) -> Result<Option<HopType>, Diagnostic> {
        match self {
            Side::Field(field) => field.ty(),
            Side::Constant(constant) => Ok(Some(constant.ty)),
        }
    }

    pub(super) fn span(&self) -> Span {
        match self {
            Side::Field(field) => field.span,
            Side::Constant(constant) => constant.span,
        }
    }
}

pub(super) fn constant(expr: Expr) -> Term {
    Term { expr, origin: Origin::Constant }
}

pub(super) fn text(text: &str) -> Term {
    constant(Expr::constant(text, Type::String))
}

impl<'c> Meaning<'c> {
    pub(super) fn field(
        self,
        Name { text: name, span }: &'c Name,
    ) -> Result<Named<'c>, Diagnostic> {
        let (expr, field) = self.context.field(name).map_err(|error| error.at(*span))?;
        let term =
            Term { expr: expr.at(self.place(*span)), origin: Origin::Field(field.name().into()) };
        Ok(Named { name, span: *span, term, hop_type: HopType::of(&field) })
    }

    pub(super) fn right(self, right: &'c Right) -> Result<Side<'c>, Diagnostic> {
        match right {
            Right::Field(name) => self.field(name).map(Side::Field),
            Right::Constant(constant) => Ok(Side::Constant(constant)),
        }
    }

    pub(super) fn datum(self, written: &Written, to: HopType) -> Result<Datum, Diagnostic> {
        let mut datum = written.to(to, self.coercer().settings.zone)?;
        datum.narrowing.take().into_iter().for_each(|warning| self.warn(warning));
        Ok(datum)
    }

    /// SQL's cast.
    pub(super) fn cast(self, term: Term, to: &Type) -> Result<Term, Diagnostic> {
        if term.expr.ty() == to {
            return Ok(term);
        }
        let expr = self.coercer().cast(term.expr.clone(), to)?;
        Ok(match term.origin {
            Origin::Constant => constant(expr),
            _ => Term { expr, origin: Origin::Cast(Rc::new(term)) },
        })
    }

    /// Hop's conversion of a field.
    pub(super) fn converted(self, field: &Named<'_>, to: HopType) -> Result<Term, Diagnostic> {
        let term = field.term.clone();
        let from = match (field.ty()?, to) {
            (None | Some(HopType::String | HopType::Integer), HopType::String) => {
                return self.cast(term, &Type::String);
            }
            // SQL's comparisons widen these as Hop does.
            (None, _)
            | (Some(HopType::Integer), HopType::BigNumber)
            | (Some(HopType::Date), HopType::Timestamp) => return Ok(term),
            (Some(HopType::Integer | HopType::BigNumber), HopType::Number) => {
                return self.cast(term, &Type::Double);
            }
            (Some(from), _) if from == to => return Ok(term),
            (Some(from), _) => from,
        };
        let conversion = Conversion { from, to };
        let operand = match from {
            HopType::Date | HopType::Timestamp => {
                self.coercer().cast(term.expr.clone(), &Type::Timestamp)?
            }
            _ => term.expr.clone(),
        };
        let expr = self.context.once(&format!("{from} to {to}"), vec![operand.clone()], &|| {
            let kernel = conversion.kernel(self.coercer().settings.zone);
            let kernel = kernel.map_err(|fault| Diagnostic::new(fault.message()))?;
            Ok(kernel.call([operand.clone()], to.sql_type()))
        })?;
        Ok(Term {
            expr: expr.at(term.expr.place()),
            origin: Origin::Converted(conversion, Rc::new(term)),
        })
    }

    /// A field as if it had the type `to`. An untyped one stays so, unless it is wanted as text.
    pub(super) fn retyped(self, field: Named<'c>, to: HopType) -> Result<Named<'c>, Diagnostic> {
        match field.ty()? {
            None if to != HopType::String => Ok(field),
            Some(from) if !(Conversion { from, to }).exists() => {
                let message = format!("Hop cannot convert `{}` from {from} to {to}", field.name);
                Err(Diagnostic::new(message).at(field.span))
            }
            _ => Ok(Named { term: self.converted(&field, to)?, hop_type: Some(to), ..field }),
        }
    }

    /// A side as its mask writes it.
    pub(super) fn formatted(self, side: &Side<'_>) -> Result<Term, Diagnostic> {
        match side {
            Side::Field(field) => self.converted(field, HopType::String),
            Side::Constant(written) => Ok(constant(self.datum(written, HopType::String)?.expr)),
        }
    }

    /// A side as the text functions see it, where Integers and Numbers do without their masks.
    pub(super) fn printed(self, side: &Side<'_>) -> Result<Term, Diagnostic> {
        let term = match side {
            _ if !matches!(side.ty()?, Some(HopType::Integer | HopType::Number)) => {
                return self.formatted(side);
            }
            Side::Field(field) => field.term.clone(),
            Side::Constant(written) => constant(self.datum(written, written.ty)?.expr),
        };
        // A float is a Number, and prints with all the digits of one.
        let term =
            if *term.expr.ty() == Type::Float { self.cast(term, &Type::Double)? } else { term };
        self.cast(term, &Type::String)
    }

    pub(super) fn required(self, term: Term) -> Result<Term, Diagnostic> {
        let expr = self.context.once("required", vec![term.expr.clone()], &|| {
            let kernel = Kernel::fallible::<Option<Value>, Value>("required", |_, value| {
                value.ok_or_else(|| fault!("NULL_OPERAND", "Hop fails where this operand is null"))
            });
            Ok(kernel.call([term.expr.clone()], Type::String))
        })?;
        Ok(Term { expr: expr.at(term.expr.place()), origin: Origin::Required(Rc::new(term)) })
    }
}
