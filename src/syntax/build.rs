//! The grammar's actions. Every node is made here, so no tree is ever deeper than the limit.

use std::borrow::Cow;
use std::ops::Range;

use lalrpop_util::ParseError;

use super::ast::{Ast, Kind, Literal, Predicate};
use super::{Diagnostic, Token};
use crate::value::folded_name;

type Built<'s> = Result<Ast<'s>, ParseError<usize, Token<'s>, Diagnostic>>;

#[derive(Clone, Copy)]
pub(super) struct AstBuilder {
    pub(super) nesting: usize,
}

impl AstBuilder {
    pub(super) fn node<'s>(
        self,
        span: Range<usize>,
        kind: Kind<'s>,
        children: Vec<Ast<'s>>,
    ) -> Built<'s> {
        let depth = children.iter().map(|child| child.depth + 1).max().unwrap_or(0);
        if depth > self.nesting {
            return Err(Diagnostic::too_deep(self.nesting).at(Some(span.into())).into());
        }
        Ok(Ast { kind, children, span: span.into(), depth })
    }

    pub(super) fn predicate<'s>(
        self,
        span: Range<usize>,
        subject: Ast<'s>,
        (negated, test, mut operands): (bool, Predicate, Vec<Ast<'s>>),
    ) -> Built<'s> {
        operands.insert(0, subject);
        self.node(span, Kind::Predicate { test, negated }, operands)
    }

    pub(super) fn call<'s>(
        self,
        span: Range<usize>,
        name: Cow<'s, str>,
        mut arguments: Vec<Ast<'s>>,
    ) -> Built<'s> {
        let name = folded_name(&name);
        let with_unit = match (name.as_str(), arguments.len()) {
            ("timestampadd" | "dateadd" | "date_add", 3) => "timestampadd",
            ("timestampdiff" | "datediff" | "date_diff" | "timediff", 3) => "timestampdiff",
            ("mask", _) => {
                return self.node(span, Kind::Call(name.into()), by_position(arguments)?);
            }
            _ => return self.node(span, Kind::Call(name.into()), arguments),
        };
        unit_as_text(&mut arguments[0])?;
        self.node(span, Kind::Call(with_unit.into()), arguments)
    }

    /// Builds a call with a qualified name, such as `builtin.abs(x)` or `system.builtin.abs(x)`.
    pub(super) fn qualified_call<'s>(
        self,
        span: Range<usize>,
        catalog: &Ast<'s>,
        name: Cow<'s, str>,
        arguments: Vec<Ast<'s>>,
    ) -> Built<'s> {
        let is_named = |ast: &Ast<'_>, word: &str| matches!(&ast.kind, Kind::Name(name) if name.eq_ignore_ascii_case(word));
        let is_builtin = match &catalog.kind {
            Kind::Member(last) => {
                last.eq_ignore_ascii_case("builtin") && is_named(&catalog.children[0], "system")
            }
            _ => is_named(catalog, "builtin"),
        };
        if !is_builtin {
            let error = Diagnostic::new("there is no catalog of functions with this name");
            return Err(error.at(catalog.span).help(format!("call it as `{name}(...)`")).into());
        }
        self.call(span, name, arguments)
    }

    /// Builds the call `name(first FROM second)`.
    pub(super) fn call_with_from<'s>(
        self,
        span: Range<usize>,
        name: &str,
        mut first: Ast<'s>,
        second: Ast<'s>,
    ) -> Built<'s> {
        let function = match folded_name(name).as_str() {
            "trim" => "trim",
            "extract" => {
                unit_as_text(&mut first)?;
                "date_part"
            }
            _ => {
                let message = format!("`{name}` takes its arguments separated by commas");
                return Err(Diagnostic::new(message).at(Some(span.into())).into());
            }
        };
        self.node(span, Kind::Call(function.into()), vec![first, second])
    }

    /// Builds a lambda. Its parameters were parsed as an expression, since only the arrow tells them
    /// from one.
    pub(super) fn lambda<'s>(
        self,
        span: Range<usize>,
        parameters: &Ast<'s>,
        body: Ast<'s>,
    ) -> Built<'s> {
        let list = match &parameters.kind {
            Kind::Call(name) if name == "struct" => parameters.children.as_slice(),
            _ if parameters.span.start as usize > span.start => {
                let error = Diagnostic::new("a lambda's one parameter stands without brackets");
                return Err(error.at(parameters.span).into());
            }
            _ => std::slice::from_ref(parameters),
        };
        let names = list.iter().map(|parameter| match &parameter.kind {
            Kind::Name(name) => Ok(name.clone()),
            _ => Err(Diagnostic::new("a lambda's parameter must be a name").at(parameter.span)),
        });
        self.node(span, Kind::Lambda(names.collect::<Result<_, _>>()?), vec![body])
    }
}

/// Turns the bare `DAY` of `EXTRACT(DAY FROM d)` and its like into a string.
fn unit_as_text(unit: &mut Ast<'_>) -> Result<(), Diagnostic> {
    let Kind::Name(name) = &unit.kind else {
        return Err(Diagnostic::new("expected a unit without quotes, such as DAY").at(unit.span));
    };
    unit.kind = Kind::Literal(Literal::Text(name.clone()));
    Ok(())
}

/// Puts the named arguments of `mask`, the one function that has any, in their places.
fn by_position(arguments: Vec<Ast<'_>>) -> Result<Vec<Ast<'_>>, Diagnostic> {
    const PARAMETERS: [&str; 5] = ["str", "upperChar", "lowerChar", "digitChar", "otherChar"];
    const DEFAULTS: [Option<&str>; 5] = [None, Some("X"), Some("x"), Some("n"), None];
    let Some(first_named) = arguments.iter().position(|it| matches!(it.kind, Kind::Named(_)))
    else {
        return Ok(arguments);
    };
    let (span, mut places) = (arguments[first_named].span, [const { None }; PARAMETERS.len()]);
    for (position, mut argument) in arguments.into_iter().enumerate() {
        let misplaced = Diagnostic::new("`mask` has no free place for this").at(argument.span);
        let (position, value) = match &argument.kind {
            Kind::Named(name) => (
                PARAMETERS.iter().position(|it| it.eq_ignore_ascii_case(name)),
                argument.children.pop(),
            ),
            _ => ((position < first_named).then_some(position), Some(argument)),
        };
        let place = position.and_then(|at| places.get_mut(at)).filter(|place| place.is_none());
        *place.ok_or(misplaced)? = value;
    }
    if places[0].is_none() {
        return Err(Diagnostic::new("`mask` needs its first argument, `str`").at(span));
    }
    let default = |text: Option<&'static str>| {
        let literal = text.map_or(Literal::Null, |text| Literal::Text(text.into()));
        Ast { kind: Kind::Literal(literal), children: Vec::new(), span, depth: 0 }
    };
    Ok(places
        .into_iter()
        .zip(DEFAULTS)
        .map(|(given, text)| given.unwrap_or(default(text)))
        .collect())
}
