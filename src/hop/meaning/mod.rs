//! Hop's rules: what a parsed condition means, once its fields' types are known.

mod comparison;
mod list;
mod operand;
mod text;

use super::context::Context;
use super::flatten::{LeafCondition, Right};
use super::formula::{Formula, Joint, Origin, Question, Term, Test};
use super::vocabulary::{Function, Word};
use crate::coerce::Coercer;
use crate::ir::{Expr, Kernel, Place};
use crate::syntax::{Ast, Diagnostic, HopOperator, Kind, Span};
use crate::value::{Type, Value, recurse};

pub(super) use self::comparison::PAST_SURROGATES;
pub(super) use self::text::{LINE_ENDS, REGEX_SYNTAX, WILDCARDS};

type Meant = Result<Formula, Diagnostic>;

#[derive(Clone, Copy)]
pub(super) struct Meaning<'c> {
    context: &'c dyn Context,
    /// The stream's number.
    source: u32,
    leaves: &'c [LeafCondition],
    /// Whether a field's text can be empty, which a CSV cell's never is.
    may_be_empty: bool,
    trusts_constants: bool,
}

impl<'c> Meaning<'c> {
    pub(super) fn new(
        leaves: &'c [LeafCondition],
        source: u32,
        context: &'c dyn Context,
    ) -> Meaning<'c> {
        let may_be_empty = !context.coercer().settings.fields_are_cells;
        Meaning { context, source, leaves, may_be_empty, trusts_constants: false }
    }

    /// Assumes that an untyped field holds no empty text where its constant is not a String.
    pub(super) fn trusting_types_of_constants(self) -> Meaning<'c> {
        Meaning { trusts_constants: true, ..self }
    }

    /// The formula of `node`, or if `opposite` of its negation.
    pub(super) fn of(self, node: &Ast<'_>, opposite: bool) -> Meant {
        let (operators, negated) = match &node.kind {
            Kind::HopLeaf { index, negated } => {
                return Ok(self.leaf(&self.leaves[*index])?.negated_if(opposite != *negated));
            }
            Kind::HopGroup { operators, negated } => (operators, opposite != *negated),
            _ => return Err(Diagnostic::new("this is not a condition of Hop's").at(node.span)),
        };
        let mut formula = recurse(|| self.of(&node.children[0], negated))?;
        for ((operator, _), child) in operators.iter().zip(&node.children[1..]) {
            let (joint, opposite) = match operator {
                HopOperator::And => (Joint::And, negated),
                HopOperator::Or => (Joint::Or, negated),
                HopOperator::AndNot => (Joint::And, !negated),
                HopOperator::OrNot => (Joint::Or, !negated),
                HopOperator::Xor => (Joint::Xor, false),
            };
            let joint = if negated { joint.dual() } else { joint };
            formula = formula.join(joint, recurse(|| self.of(child, opposite))?);
        }
        Ok(formula)
    }

    fn leaf(self, leaf: &'c LeafCondition) -> Meant {
        // Hop looks for every field that is named, and reads every constant, needed or not.
        let left = leaf.left.as_ref().map(|name| self.field(name)).transpose()?;
        let left = match (left, leaf.left_type) {
            (Some(field), Some(ty)) => Some(self.retyped(field, ty)?),
            (left, _) => left,
        };
        let right = leaf.right.as_ref().map(|right| self.right(right)).transpose()?;
        let meant = match (leaf.function, left, right) {
            (Function::True, ..) | (_, None, _) => Ok(Formula::Constant(true)),
            (Function::IsNull | Function::IsNotNull, Some(left), _) => {
                if let Some(Right::Constant(unused)) = &leaf.right {
                    unused.to(unused.ty, self.coercer().settings.zone)?;
                }
                Ok(self.missing(&left.term)?.negated_if(leaf.function == Function::IsNotNull))
            }
            (function, _, None) => {
                Err(Diagnostic::new(format!("{} has no right side", function.name()))
                    .help("name a field in <rightvalue>, or give a constant in <value>"))
            }
            (Function::Compare(how), Some(left), Some(right)) => self.comparison(left, how, right),
            (Function::Text(function), Some(left), Some(right)) => {
                self.text_function(left, function, right)
            }
        };
        meant.map_err(|error| error.at(leaf.span))
    }

    fn coercer(self) -> &'c Coercer {
        self.context.coercer()
    }

    pub(super) fn place(self, span: Span) -> Place {
        Place { source: self.source, span }
    }

    /// A test that is the SQL function or operator `name`.
    fn call(self, question: Question, name: &str, operands: Vec<Term>) -> Meant {
        let expr =
            self.context.call(name, operands.iter().map(|term| term.expr.clone()).collect())?;
        Ok(test(question, operands, expr))
    }

    /// A test that SQL has no function for.
    fn kernel(self, question: Question, kernel: Kernel, operands: Vec<Term>) -> Meant {
        let arguments: Vec<_> = operands.iter().map(|term| term.expr.clone()).collect();
        let build = || Ok(kernel.clone().call(arguments.clone(), Type::Boolean));
        let expr = self.context.once(kernel.name(), arguments.clone(), &build)?;
        Ok(test(question, operands, expr))
    }

    fn null(self, term: &Term) -> Meant {
        self.call(Question::Null, "isnull", vec![term.clone()])
    }

    fn not_null(self, term: &Term) -> Meant {
        Ok(self.null(term)?.not())
    }

    /// Whether `term` is null to Hop's comparisons, which an empty String is too.
    fn missing(self, term: &Term) -> Meant {
        let field = match &term.origin {
            Origin::Constant => {
                let is_missing = matches!(term.expr.value(), Some(Value::Null | Value::Text("")));
                return Ok(Formula::Constant(is_missing));
            }
            Origin::Cast(field) => field,
            _ => term,
        };
        let may_be_empty = matches!(field.origin, Origin::Field(_))
            && matches!(field.expr.ty(), Type::String | Type::Any)
            && self.may_be_empty;
        let empty = match term.expr.ty() {
            _ if !may_be_empty => Formula::Constant(false),
            Type::String => {
                self.call(Question::Empty, "=", vec![term.clone(), operand::text("")])?
            }
            _ => {
                let kernel = Kernel::new::<Value, bool>("is_empty", |_, value| {
                    matches!(value, Value::Text(""))
                });
                self.kernel(Question::Empty, kernel, vec![term.clone()])?
            }
        };
        Ok(self.null(term)?.or(empty))
    }

    fn present(self, term: &Term) -> Meant {
        Ok(self.missing(term)?.not())
    }

    fn warn(self, warning: Diagnostic) {
        self.coercer().warn(warning);
    }
}

/// A test as a formula. A failure points at the last operand that comes from a field.
fn test(question: Question, operands: Vec<Term>, expr: Expr) -> Formula {
    if let Some(Value::Bool(value)) = expr.value() {
        return Formula::Constant(value);
    }
    let blamed = operands.iter().rfind(|term| !matches!(term.origin, Origin::Constant));
    let expr = expr.at(blamed.and_then(|term| term.expr.place()));
    Formula::Test(Test { question, operands: operands.into(), expr, negated: false })
}
