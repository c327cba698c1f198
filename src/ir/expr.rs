//! Expressions, as a graph in which one node can have many users.
//!
//! Cloning an [`Expr`] shares its node, and a node with several users is computed once for a row.
//! So `nullif(a, b)` can simply be built as `if(a = b, NULL, a)`.

use std::ops::Range;
use std::sync::Arc;

use super::{HigherOrder, Kernel, Purity, Test};
use crate::syntax::Span;
use crate::value::{Constant, Type, Value, recurse};

/// Where an expression was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    /// The stream whose condition holds the span.
    pub(crate) source: u32,
    pub(crate) span: Span,
}

/// One use of a node.
#[derive(Clone)]
pub(crate) struct Expr {
    data: Arc<Data>,
    /// An expression without a place is reported at the place of its user.
    place: Option<Place>,
}

struct Data {
    node: Node,
    ty: Type,
    fallible: bool,
    volatile: bool,
    reads_variable: bool,
    literal: bool,
}

pub(crate) enum Node {
    Constant(Constant),
    /// The field at this position of the schema.
    Field(u32),
    /// A lambda's parameter, numbered from the outermost lambda inwards.
    Variable(u32),
    /// Arguments are evaluated in order, until a NULL that the kernel does not accept.
    Call(Kernel, Vec<Expr>),
    /// A call that also takes lambdas. All its arguments are evaluated, NULL or not.
    Apply(HigherOrder, Vec<Expr>, Vec<Lambda>),
    Test(Expr, Arc<Test>),
    Not(Expr),
    /// Stops at the first false term.
    And(Vec<Expr>),
    /// Stops at the first true term.
    Or(Vec<Expr>),
    /// The value of the first arm whose condition is true, or else the last expression.
    Case(Vec<(Expr, Expr)>, Expr),
}

#[derive(Clone)]
pub(crate) struct Lambda {
    /// The numbers of the variables that stand for the parameters.
    pub(crate) parameters: Range<u32>,
    pub(crate) body: Expr,
}

impl Node {
    /// Visits the children in the order in which they are written.
    pub(crate) fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            Node::Constant(_) | Node::Field(_) | Node::Variable(_) => {}
            Node::Test(child, _) | Node::Not(child) => visit(child),
            Node::Call(_, children) | Node::And(children) | Node::Or(children) => {
                children.iter().for_each(visit);
            }
            Node::Apply(_, arguments, lambdas) => {
                arguments.iter().chain(lambdas.iter().map(|lambda| &lambda.body)).for_each(visit);
            }
            Node::Case(arms, otherwise) => {
                arms.iter()
                    .flat_map(|(when, then)| [when, then])
                    .chain([otherwise])
                    .for_each(visit);
            }
        }
    }
}

impl Expr {
    pub(super) fn new(node: Node, ty: Type) -> Expr {
        let (mut fallible, mut volatile) = match &node {
            Node::Call(kernel, _) => (kernel.can_fail(), kernel.purity() == Purity::Volatile),
            Node::Apply(function, ..) => (function.plain.is_none(), false),
            _ => (false, false),
        };
        let mut reads_variable = matches!(node, Node::Variable(_));
        node.for_each_child(|child| {
            fallible |= child.data.fallible;
            volatile |= child.data.volatile;
            reads_variable |= child.data.reads_variable;
        });
        let data = Data { node, ty, fallible, volatile, reads_variable, literal: false };
        Expr { data: Arc::new(data), place: None }
    }

    /// `value` must be in the form that `ty` computes with.
    pub(crate) fn constant<'a>(value: impl Into<Value<'a>>, ty: Type) -> Expr {
        Expr::new(Node::Constant(Constant::new(value.into())), ty)
    }

    pub(crate) fn null(ty: Type) -> Expr {
        Expr::constant(Value::Null, ty)
    }

    pub(crate) fn boolean(value: bool) -> Expr {
        Expr::constant(value, Type::Boolean)
    }

    pub(crate) fn field(index: u32, ty: Type) -> Expr {
        Expr::new(Node::Field(index), ty)
    }

    pub(crate) fn variable(index: u32, ty: Type) -> Expr {
        Expr::new(Node::Variable(index), ty)
    }

    pub(crate) fn node(&self) -> &Node {
        &self.data.node
    }

    pub(crate) fn ty(&self) -> &Type {
        &self.data.ty
    }

    /// The node's identity, which is the same for all its uses for as long as the node lives.
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.data).addr()
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.place
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.place.map(|place| place.span)
    }

    pub(crate) fn at(self, place: impl Into<Option<Place>>) -> Expr {
        Expr { place: place.into().or(self.place), data: self.data }
    }

    /// Sets the place, unless the expression has one.
    pub(crate) fn or_at(self, place: Option<Place>) -> Expr {
        Expr { place: self.place.or(place), data: self.data }
    }

    /// The value, if it is known at compile time.
    pub(crate) fn value(&self) -> Option<Value<'_>> {
        match self.node() {
            Node::Constant(constant) => Some(constant.value()),
            _ => None,
        }
    }

    /// Records whether a constant number was written as a literal or was computed. Spark gives
    /// `price * 3` another type than `price * (1 + 2)`.
    pub(crate) fn written(self, literal: bool) -> Expr {
        match self.node() {
            Node::Constant(number) if self.ty().is_numeric() && self.data.literal != literal => {
                let (node, ty) = (Node::Constant(number.clone()), self.ty().clone());
                Expr { data: Arc::new(Data { node, ty, literal, ..*self.data }), ..self }
            }
            _ => self,
        }
    }

    /// The value, if this is a number that was written as a literal.
    pub(crate) fn literal(&self) -> Option<Value<'_>> {
        self.value().filter(|_| self.data.literal)
    }

    /// The text, if this is a constant string.
    pub(crate) fn text(&self) -> Option<&str> {
        match self.value()? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it matters if and when this is evaluated: it can fail, or calls an impure function.
    pub(crate) fn has_effect(&self) -> bool {
        self.data.fallible || self.data.volatile
    }

    /// Whether the expression calls an impure function, so that two copies of it are not equal.
    pub(crate) fn is_volatile(&self) -> bool {
        self.data.volatile
    }

    pub(crate) fn reads_variable(&self) -> bool {
        self.data.reads_variable
    }

    /// The same operation on other children, or this very node if none of them changes.
    pub(crate) fn map_children(&self, mut map: impl FnMut(&Expr) -> Expr) -> Expr {
        let mut changed = false;
        let mut map = |child: &Expr| {
            let mapped = map(child);
            changed |= mapped.id() != child.id();
            mapped
        };
        let node = match self.node() {
            Node::Constant(_) | Node::Field(_) | Node::Variable(_) => return self.clone(),
            Node::Call(kernel, arguments) => {
                Node::Call(kernel.clone(), arguments.iter().map(map).collect())
            }
            Node::Apply(function, arguments, lambdas) => Node::Apply(
                function.clone(),
                arguments.iter().map(&mut map).collect(),
                lambdas.iter().map(|old| Lambda { body: map(&old.body), ..old.clone() }).collect(),
            ),
            Node::Test(subject, test) => Node::Test(map(subject), Arc::clone(test)),
            Node::Not(operand) => Node::Not(map(operand)),
            Node::And(terms) => Node::And(terms.iter().map(map).collect()),
            Node::Or(terms) => Node::Or(terms.iter().map(map).collect()),
            Node::Case(arms, otherwise) => Node::Case(
                arms.iter().map(|(when, then)| (map(when), map(then))).collect(),
                map(otherwise),
            ),
        };
        if changed { Expr::new(node, self.ty().clone()).at(self.place) } else { self.clone() }
    }
}

/// Dropping recurses on a stack that grows, because a flat Hop group that alternates its operators
/// lowers to a graph as deep as the group is long.
impl Drop for Data {
    fn drop(&mut self) {
        if !matches!(self.node, Node::Constant(_) | Node::Field(_)) {
            recurse(|| self.node = Node::Field(0));
        }
    }
}
