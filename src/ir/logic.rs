//! Constructors of conditions and control flow. Each folds what is known at compile time, since
//! functions that need a constant argument must see one.

use std::sync::Arc;

use hashbrown::HashSet;

use super::kernel::FOLDED_BYTES;
use super::{Comparison, Domain, Expr, Kernel, Node, Ranges, Test};
use crate::value::{Limits, Scratch, Type, Value};

impl Expr {
    /// Three-valued NOT of a boolean.
    pub(crate) fn not(self) -> Expr {
        match (self.node(), self.value()) {
            (_, Some(Value::Bool(value))) => Expr::boolean(!value),
            (_, Some(_)) => self,
            _ => Expr::new(Node::Not(self), Type::Boolean),
        }
    }

    /// Three-valued AND of booleans.
    pub(crate) fn and(terms: impl IntoIterator<Item = Expr>) -> Expr {
        junction(terms, false, Node::And)
    }

    /// Three-valued OR of booleans.
    pub(crate) fn or(terms: impl IntoIterator<Item = Expr>) -> Expr {
        junction(terms, true, Node::Or)
    }

    /// CASE WHEN. The conditions are booleans, and the results all have the type of `otherwise`.
    pub(crate) fn case(arms: impl IntoIterator<Item = (Expr, Expr)>, mut otherwise: Expr) -> Expr {
        let mut open = Vec::new();
        for (when, then) in arms {
            match when.value() {
                Some(Value::Bool(true)) => {
                    otherwise = then;
                    break;
                }
                Some(_) => {}
                None => open.push((when, then)),
            }
        }
        if open.is_empty() {
            return otherwise;
        }
        let ty = otherwise.ty().clone();
        Expr::new(Node::Case(open, otherwise), ty)
    }

    /// The first that is not NULL, of this and `others`, which all have one type.
    pub(crate) fn coalesce(self, others: impl IntoIterator<Item = Expr>) -> Expr {
        let mut last = self;
        let mut arms = Vec::new();
        for next in others {
            let value = std::mem::replace(&mut last, next);
            arms.push((value.clone().is_null().not(), value));
        }
        Expr::case(arms, last)
    }

    /// Applies a test that suits this expression's type.
    pub(crate) fn test(self, test: impl Into<Arc<Test>>) -> Expr {
        let test = test.into();
        if let Some(value) = self.value() {
            let scratch = Scratch::new(Limits { work: FOLDED_BYTES, ..Limits::default() }, None);
            if test.pay(&value, &scratch).is_ok() {
                return Expr::constant(test.apply(&value, &scratch), Type::Boolean);
            }
        }
        Expr::new(Node::Test(self, test), Type::Boolean)
    }

    #[expect(clippy::wrong_self_convention, reason = "builds SQL's IS NULL")]
    pub(crate) fn is_null(self) -> Expr {
        self.test(Test::Null)
    }

    /// NULL, unless this expression fails.
    pub(crate) fn then_null(self, ty: Type) -> Expr {
        Kernel::new::<Value, Value>("null", |_, _| Value::Null).call([self], ty)
    }

    /// The terms that a WHERE clause tests in turn, each of which must be true.
    pub(crate) fn conjuncts(&self) -> Vec<Expr> {
        let (mut conjuncts, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![self.clone()];
        while let Some(term) = pending.pop() {
            match term.node() {
                // A repeated term is reached only if it was true the first time.
                _ if !seen.insert(term.id()) => {}
                Node::And(terms) => pending
                    .extend(terms.iter().rev().map(|inner| inner.clone().or_at(term.place()))),
                _ => conjuncts.push(term),
            }
        }
        conjuncts
    }

    /// SQL's IN, over `items` of this expression's type.
    pub(crate) fn in_list(self, items: Vec<Expr>) -> Expr {
        let constants: Option<Vec<Value<'_>>> = items.iter().map(Expr::value).collect();
        if let Some(mut constants) = constants {
            constants.retain(|value| !value.is_null());
            if let Some(test) = membership(self.ty(), &constants) {
                let unknown = (constants.len() < items.len()).then(|| Expr::null(Type::Boolean));
                return Expr::or([self.test(test)].into_iter().chain(unknown));
            }
        }
        Expr::or(items.into_iter().map(|item| self.clone().compare(Comparison::Equal, item)))
    }
}

/// A test for being one of `values`, where their type has one.
fn membership(ty: &Type, values: &[Value<'_>]) -> Option<Test> {
    if *ty == Type::String {
        return Some(Test::texts(values.iter().filter_map(|value| match value {
            Value::Text(text) => Some(*text),
            _ => None,
        })));
    }
    let domain = Domain::of(ty)?;
    let points = values.iter().map(|&value| domain.exact_ordinal(value).map(|at| (at, at)));
    Some(Test::Ranges(Ranges::new(domain, points.collect::<Option<_>>()?)))
}

/// AND or OR, which a term that is `decisive` ends.
fn junction(
    terms: impl IntoIterator<Item = Expr>,
    decisive: bool,
    node: fn(Vec<Expr>) -> Node,
) -> Expr {
    let mut open = Vec::new();
    for term in terms {
        match term.value() {
            Some(Value::Bool(value)) if value != decisive => {}
            Some(Value::Bool(_)) if open.iter().all(|term: &Expr| term.value().is_some()) => {
                return term;
            }
            Some(Value::Bool(_)) => {
                open.push(term);
                break;
            }
            _ => open.push(term),
        }
    }
    if open.len() <= 1 || open.iter().all(|term| term.value().is_some()) {
        return open.pop().unwrap_or_else(|| Expr::boolean(!decisive));
    }
    Expr::new(node(open), Type::Boolean)
}
