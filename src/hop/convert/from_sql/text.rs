//! LIKE, RLIKE and the tests for a part of a text.

use super::{Operand, Translated, Translator, no_equivalent};
use crate::hop::convert::node::{Right, XmlCondition};
use crate::hop::convert::regex::enclose;
use crate::hop::meaning::REGEX_SYNTAX;
use crate::hop::vocabulary::{Function, HopType, TextFunction};
use crate::ir::Expr;
use crate::syntax::{Ast, Diagnostic};
use crate::value::{Type, Value};

impl Translator<'_> {
    pub(super) fn text_test(
        self,
        truth: bool,
        name: &str,
        text: &Ast<'_>,
        pattern: &Ast<'_>,
        escape: Option<&Ast<'_>>,
    ) -> Translated {
        let function = match name {
            "contains" => TextFunction::Contains,
            "startswith" => TextFunction::StartsWith,
            "endswith" => TextFunction::EndsWith,
            "like" => TextFunction::Like,
            "rlike" | "regexp" | "regexp_like" => TextFunction::Regexp,
            _ => return Err(no_equivalent()),
        };
        let column = self.column(text)?;
        let prints_alike = |ty: &Type| matches!(ty, Type::String | Type::Any) || ty.is_integer();
        if !prints_alike(column.expr.ty()) {
            let message =
                format!("Hop writes a value of type {} otherwise than SQL", column.expr.ty());
            return Err(Diagnostic::new(message).at(text.span));
        }
        let mut guards = Vec::from_iter((!truth).then(|| column.is_null(false)));
        let (function, right) = match self.operand(pattern)? {
            Operand::Field(part) if is_for_part(function) && prints_alike(part.expr.ty()) => {
                self.note_empty(&part, true);
                self.note_empty(&column, !truth);
                guards.push(part.is_null(false));
                (function, Right::Field(part.name))
            }
            Operand::Field(_) => {
                return Err(Diagnostic::new("Hop would read this field otherwise").at(pattern.span));
            }
            Operand::Constant(constant) => {
                let constant = self.context.coercer().cast(constant, &Type::String)?;
                let Some(written) = constant.text() else {
                    return Ok(XmlCondition::Constant(false));
                };
                let escape = escape.map(|escape| self.context.sql(escape)).transpose()?;
                let on_empty = [Expr::constant("", Type::String), constant.clone()];
                let on_empty = self
                    .context
                    .call(name, on_empty.into_iter().chain(escape.clone()).collect())?;
                let Some(Value::Bool(matches_empty)) = on_empty.value() else {
                    return Err(Diagnostic::new("this pattern is not valid").at(pattern.span));
                };
                let (function, written) = match function {
                    TextFunction::Like => {
                        like(written, escape.and_then(|it| it.text()?.parse().ok()))
                    }
                    TextFunction::Regexp => {
                        (function, enclose(ANYTHING, written, ANYTHING, self.context.coercer()))
                    }
                    _ => (function, written.to_owned()),
                };
                let is_blind = !truth
                    || !matches!(function, TextFunction::Contains | TextFunction::StartsWith);
                self.note_empty(&column, is_blind && matches_empty == truth);
                (function, Right::Constant(HopType::String, written))
            }
        };
        guards.push(
            XmlCondition::leaf(&column.name, Function::Text(function), right).negated_if(!truth),
        );
        Ok(XmlCondition::all(guards))
    }
}

const ANYTHING: &str = "(?s:.*)";

fn is_for_part(function: TextFunction) -> bool {
    !matches!(function, TextFunction::Like | TextFunction::Regexp)
}

#[derive(Clone, Copy, PartialEq)]
enum LikePart {
    Literal(char),
    AnyCharacter,
    AnyText,
}

/// The simplest of Hop's functions that does what a valid LIKE pattern does, and its constant.
fn like(pattern: &str, escape: Option<char>) -> (TextFunction, String) {
    let (mut pieces, mut rest) = (Vec::new(), pattern.chars());
    while let Some(character) = rest.next() {
        pieces.push(match character {
            _ if character == escape.unwrap_or('\\') => {
                LikePart::Literal(rest.next().unwrap_or(character))
            }
            '%' if pieces.last() == Some(&LikePart::AnyText) => continue,
            '%' => LikePart::AnyText,
            '_' => LikePart::AnyCharacter,
            _ => LikePart::Literal(character),
        });
    }
    let (function, middle) = match pieces.as_slice() {
        [LikePart::AnyText, middle @ .., LikePart::AnyText] => (TextFunction::Contains, middle),
        [middle @ .., LikePart::AnyText] => (TextFunction::StartsWith, middle),
        [LikePart::AnyText, middle @ ..] => (TextFunction::EndsWith, middle),
        all => (TextFunction::Like, all),
    };
    let literal = middle.iter().map(|piece| match piece {
        LikePart::Literal(character) => Some(character),
        _ => None,
    });
    let is_inert = |text: &str| !text.contains(['%', '?']) && !text.contains(REGEX_SYNTAX);
    if let Some(literal) = literal.collect::<Option<String>>()
        && (function != TextFunction::Like || is_inert(&literal))
    {
        return (function, literal);
    }
    let mut regex = String::from("(?s)");
    for piece in pieces {
        match piece {
            LikePart::Literal(sign) if sign == '?' || REGEX_SYNTAX.contains(&sign) => {
                regex.extend(['\\', sign])
            }
            LikePart::Literal(character) => regex.push(character),
            LikePart::AnyCharacter => regex.push('.'),
            LikePart::AnyText => regex.push_str(".*"),
        }
    }
    (TextFunction::Regexp, regex)
}
