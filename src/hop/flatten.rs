//! Flattens a `<condition>` to the grammar's tokens, and sets its comparisons aside as leaves.
//!
//! Hop reads a misspelt function as `=` and skips a condition whose operator it does not know.
//! Such slips are refused here, at their element.

use super::constant::Written;
use super::variables::Variables;
use super::vocabulary::{Function, HopType, TextFunction, Word};
use super::xml::{Element, Xml};
use crate::coerce::Settings;
use crate::ir::Comparison;
use crate::syntax::{self, Ast, Diagnostic, HopOperator, Span, Token};
use crate::value::recurse;

/// One comparison, without its negation.
pub(super) struct LeafCondition {
    pub(super) function: Function,
    /// The left field, which only the function TRUE does without.
    pub(super) left: Option<Name>,
    /// The type that the left field is converted to first. Only the conditions that stand for a
    /// Switch / Case have a `<lefttype>`.
    pub(super) left_type: Option<HopType>,
    pub(super) right: Option<Right>,
    /// The place of the `<function>`, or failing that of the whole condition.
    pub(super) span: Span,
}

pub(super) struct Name {
    pub(super) text: String,
    pub(super) span: Span,
}

pub(super) enum Right {
    Field(Name),
    Constant(Written),
}

type Tokens = Vec<(Token<'static>, Span)>;

/// The tree of a `<condition>`, and the leaves that it refers to.
pub(super) fn parse(
    xml: &str,
    settings: &Settings,
) -> Result<(Ast<'static>, Vec<LeafCondition>), Diagnostic> {
    syntax::check_length(xml, &settings.limits)?;
    let (tokens, leaves) = flatten(xml, settings)?;
    Ok((syntax::parse_hop(xml, tokens, &settings.limits)?, leaves))
}

fn flatten(text: &str, settings: &Settings) -> Result<(Tokens, Vec<LeafCondition>), Diagnostic> {
    let xml = Xml::parse(text)?;
    let mut flattener = Flattener {
        tokens: Vec::new(),
        leaves: Vec::new(),
        variables: Variables::new(settings),
        nesting: settings.limits.nesting,
        from_pipeline: settings.from_pipeline,
    };
    check_leading_operator(xml.root())?;
    flattener.condition(xml.root(), 0)?;
    Ok((flattener.tokens, flattener.leaves))
}

struct Flattener<'s> {
    tokens: Tokens,
    leaves: Vec<LeafCondition>,
    variables: Variables<'s>,
    nesting: usize,
    from_pipeline: bool,
}

impl Flattener<'_> {
    fn condition(&mut self, condition: Element<'_>, depth: usize) -> Result<(), Diagnostic> {
        let span = condition.span();
        if depth > self.nesting {
            return Err(Diagnostic::too_deep(self.nesting).at(condition.opening()));
        }
        if flag(condition, "negated")? {
            self.tokens.push((Token::Not, span));
        }
        let digits = condition.child("value").map(digits).transpose()?.unwrap_or_default();
        let mut children = condition.all(&["conditions", "condition"]);
        let Some(first) = children.next() else {
            let leaf = self.leaf(condition, digits)?;
            self.tokens.push((Token::HopLeaf(self.leaves.len()), span));
            self.leaves.push(leaf);
            return Ok(());
        };
        self.tokens.push((Token::Open, span));
        check_leading_operator(first)?;
        recurse(|| self.condition(first, depth + 1))?;
        for child in children {
            self.tokens.push(operator(child)?);
            recurse(|| self.condition(child, depth + 1))?;
        }
        self.tokens.push((Token::Close, span));
        Ok(())
    }

    fn leaf(
        &mut self,
        condition: Element<'_>,
        digits: (i32, i32),
    ) -> Result<LeafCondition, Diagnostic> {
        let (function, span) = match text(condition, "function")? {
            Some((name, span)) if !name.trim().is_empty() => (function(name, span)?, span),
            _ => (Function::Compare(Comparison::Equal), condition.opening()),
        };
        let name = |element| {
            let name = text(condition, element)?.filter(|(name, _)| !name.is_empty());
            Ok::<_, Diagnostic>(name.map(|(name, span)| Name { text: name.to_owned(), span }))
        };
        let (left, right) = (name("leftvalue")?, name("rightvalue")?);
        if left.is_none() && function != Function::True {
            return Err(empty(condition));
        }
        let right = match (right, condition.child("value")) {
            (Some(field), _) => Some(Right::Field(field)),
            (None, Some(value)) if function != Function::True => {
                Some(Right::Constant(self.constant(value, digits, function)?))
            }
            _ => None,
        };
        let left_type = text(condition, "lefttype")?.and_then(|(name, _)| HopType::named(name));
        Ok(LeafCondition { function, left, left_type, right, span })
    }

    fn constant(
        &mut self,
        value: Element<'_>,
        (length, precision): (i32, i32),
        function: Function,
    ) -> Result<Written, Diagnostic> {
        let (name, span) = text(value, "type")?.unwrap_or(("", value.opening()));
        let ty = HopType::named(name).ok_or_else(|| {
            let message = match name {
                "" => "this constant has no <type>".to_owned(),
                _ => format!("`{name}` is not a type that a constant can have"),
            };
            Diagnostic::new(message).at(span).help(format!("the types are {}", HopType::listed()))
        })?;
        let is_like = function == Function::Text(TextFunction::Like);
        let (content, span) = match (flag(value, "isnull")?, text(value, "text")?) {
            (true, _) => (None, value.opening()),
            (false, Some((content, span))) => (
                Some(self.variables.expand(content, is_like).map_err(|error| error.at(span))?),
                span,
            ),
            (false, None) => {
                let error = Diagnostic::new("this constant has no <text>").at(value.opening());
                return Err(error.help("for null, write <isnull>Y</isnull>"));
            }
        };
        let mask = text(value, "mask")?.map(|(mask, _)| mask.to_owned()).unwrap_or_default();
        Ok(Written {
            ty,
            text: content,
            mask,
            length,
            precision,
            from_pipeline: self.from_pipeline,
            span,
        })
    }
}

/// The text of a child and that child's place, if it is there.
fn text<'x>(
    parent: Element<'x>,
    name: &'static str,
) -> Result<Option<(&'x str, Span)>, Diagnostic> {
    let Some(element) = parent.child(name) else { return Ok(None) };
    if element.has_split_text() {
        let message =
            format!("the text of <{name}> is in pieces, of which Hop reads only the first");
        let help = "move the comment or element out, or put all of the text in one CDATA section";
        return Err(Diagnostic::new(message).at(element.span()).help(help));
    }
    Ok(Some((element.text().unwrap_or_default(), element.span())))
}

fn flag(parent: Element<'_>, name: &'static str) -> Result<bool, Diagnostic> {
    let Some((word, span)) = text(parent, name)? else { return Ok(false) };
    match &*word.to_ascii_lowercase() {
        "y" | "yes" | "t" | "true" => Ok(true),
        "" | "n" | "no" | "f" | "false" => Ok(false),
        _ => {
            Err(Diagnostic::new(format!("<{name}> must be Y or N; Hop takes `{word}` for N"))
                .at(span))
        }
    }
}

/// A value's length and precision, which Hop checks even where it does not use the value.
fn digits(value: Element<'_>) -> Result<(i32, i32), Diagnostic> {
    let number = |name| match text(value, name)? {
        None => Ok(0),
        Some((number, span)) => number.parse().map_err(|_| {
            Diagnostic::new(format!("<{name}> must be an integer")).at(span).help("-1 means none")
        }),
    };
    Ok((number("length")?, number("precision")?))
}

fn function(name: &str, span: Span) -> Result<Function, Diagnostic> {
    Function::named(name.trim()).ok_or_else(|| {
        let message =
            format!("`{}` is not a function of Hop's, which takes it for `=`", name.trim());
        Diagnostic::new(message).at(span).help(format!("the functions are {}", Function::listed()))
    })
}

fn operator(condition: Element<'_>) -> Result<(Token<'static>, Span), Diagnostic> {
    let (name, span) = text(condition, "operator")?.unwrap_or(("", condition.opening()));
    let operator = HopOperator::named(name.trim()).ok_or_else(|| {
        let problem = match name.trim() {
            "" | "-" => "no <operator> joins this condition to those before it".to_owned(),
            name => format!("`{name}` does not join two conditions"),
        };
        Diagnostic::new(format!("{problem}, so Hop skips the condition"))
            .at(span)
            .help(format!("the operators are {}", HopOperator::listed()))
    })?;
    Ok((Token::HopOperator(operator), span))
}

/// The operator of a condition that has none before it does not count, but its NOT may be meant.
fn check_leading_operator(condition: Element<'_>) -> Result<(), Diagnostic> {
    match text(condition, "operator")? {
        Some((name, span)) if name.trim().to_ascii_uppercase().ends_with("NOT") => {
            Err(Diagnostic::new("Hop ignores the NOT in the operator of a first condition")
                .at(span)
                .help("write <operator>-</operator>, and to negate, <negated>Y</negated>"))
        }
        _ => Ok(()),
    }
}

fn empty(condition: Element<'_>) -> Diagnostic {
    let help = match condition.child("condition") {
        _ if !condition.is("condition") => {
            "a condition starts at <condition>; a pipeline is a rules file"
        }
        Some(_) => "the conditions of a group go inside <conditions>",
        None => "name a field in <leftvalue>",
    };
    Diagnostic::new("this condition is empty, so in Hop it is false even when negated")
        .at(condition.opening())
        .help(help)
}
