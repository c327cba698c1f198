//! A condition in SQL's terms: its tests and null guards, joined by AND, OR and XOR.
//!
//! A formula is built to be true or false, never NULL, so it is negated by De Morgan's laws alone.
//! The guards that make it so are then dropped wherever NULL does as well as false. That leaves
//! `x > 5` for `x IS NOT NULL AND x > 5`: the very node that SQL gives.

use std::rc::Rc;

use super::coercion::Conversion;
use crate::ir::{Comparison, Expr};
use crate::value::recurse;

/// An operand, and where it comes from.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) expr: Expr,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    Field(Rc<str>),
    Constant,
    /// SQL's own cast.
    Cast(Rc<Term>),
    Converted(Conversion, Rc<Term>),
    /// The same value, but a null fails the row.
    Required(Rc<Term>),
    /// The regex that a LIKE pattern stands for.
    Wildcards(Rc<Term>),
}

/// What a test asks of its operands. Except for `Null`, the answer is NULL if an operand is.
#[derive(Clone, Copy)]
pub(super) enum Question {
    Null,
    Empty,
    Compare(Comparison),
    /// A comparison with -0.0 below 0.0, or with text in the order of its UTF-16 units.
    CompareAsJava(Comparison),
    /// Whether the first operand is one of the others.
    OneOf,
    /// Whether the first is an item of the second, a list with `;` between its items.
    Listed,
    Function(&'static str),
    /// Whether all of the first matches the second, a regex.
    Matches,
    HasLineEnd,
}

#[derive(Clone)]
pub(super) struct Test {
    pub(super) question: Question,
    pub(super) operands: Rc<[Term]>,
    /// The answer, before any negation.
    pub(super) expr: Expr,
    pub(super) negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joint {
    And,
    Or,
    Xor,
}

pub(super) enum Formula {
    Constant(bool),
    Test(Test),
    Joined(Joint, Terms),
}

/// Two or more formulas, which are evaluated from left to right.
pub(super) struct Terms {
    pub(super) list: Vec<Formula>,
    can_fail: bool,
}

/// Drops on a growing stack, since a group that alternates its operators is as deep as it is long.
impl Drop for Terms {
    fn drop(&mut self) {
        recurse(|| self.list.clear());
    }
}

/// What a formula's answer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    /// The answer must be true or false.
    Value,
    /// NULL counts as false.
    Branch,
    /// As in WHERE, a conjunct that is NULL also ends the evaluation.
    Condition,
}

impl Joint {
    pub(super) fn dual(self) -> Joint {
        match self {
            Joint::And => Joint::Or,
            Joint::Or => Joint::And,
            Joint::Xor => Joint::Xor,
        }
    }
}

impl Formula {
    pub(super) fn and(self, next: Formula) -> Formula {
        self.join(Joint::And, next)
    }

    pub(super) fn or(self, next: Formula) -> Formula {
        self.join(Joint::Or, next)
    }

    pub(super) fn join(self, joint: Joint, next: Formula) -> Formula {
        let decides = |value: bool| value == (joint == Joint::Or);
        match (&self, &next) {
            _ if joint == Joint::Xor => {}
            (Formula::Constant(value), _) => return if decides(*value) { self } else { next },
            (_, Formula::Constant(value)) if !decides(*value) => return self,
            (_, Formula::Constant(_)) if !self.can_fail() => return next,
            _ => {}
        }
        let can_fail = self.can_fail() || next.can_fail();
        let mut list = self.into_terms(joint);
        list.extend(next.into_terms(joint));
        Formula::Joined(joint, Terms { list, can_fail })
    }

    fn into_terms(self, joint: Joint) -> Vec<Formula> {
        match self {
            Formula::Joined(own, mut terms) if own == joint => std::mem::take(&mut terms.list),
            other => vec![other],
        }
    }

    fn can_fail(&self) -> bool {
        match self {
            Formula::Constant(_) => false,
            Formula::Test(test) => test.expr.has_effect(),
            Formula::Joined(_, terms) => terms.can_fail,
        }
    }

    pub(super) fn negated_if(mut self, negated: bool) -> Formula {
        if negated {
            self.negate();
        }
        self
    }

    pub(super) fn not(self) -> Formula {
        self.negated_if(true)
    }

    fn negate(&mut self) {
        match self {
            Formula::Constant(value) | Formula::Test(Test { negated: value, .. }) => *value ^= true,
            Formula::Joined(joint, terms) => {
                let count = if *joint == Joint::Xor { 1 } else { terms.list.len() };
                terms.list[..count].iter_mut().for_each(|term| recurse(|| term.negate()));
                *joint = joint.dual();
            }
        }
    }

    /// The formula without the null guards that this use of it does not need.
    pub(super) fn relaxed(self, how: Use) -> Formula {
        let Formula::Joined(joint, mut terms) = self else { return self };
        let (mut kept, mut later_can_fail) = (Vec::<Formula>::new(), false);
        // The use of the term to the right, which takes over the job of a guard that is dropped.
        let mut next_use = Use::Value;
        while let Some(term) = terms.list.pop() {
            // False keeps a row from the terms that follow, and NULL does not.
            let must_stop = joint == Joint::And && later_can_fail && how != Use::Condition;
            let is_exact = how == Use::Value || joint == Joint::Xor || must_stop;
            let is_spare = joint == Joint::And && next_use != Use::Value;
            if is_spare && kept.last().is_some_and(|next| term.guards(next)) {
                continue;
            }
            next_use = if is_exact { Use::Value } else { Use::Branch };
            later_can_fail |= term.can_fail();
            kept.push(recurse(|| term.relaxed(next_use)));
        }
        kept.into_iter()
            .rev()
            .reduce(|all, term| all.join(joint, term))
            .unwrap_or(Formula::Constant(true))
    }

    /// Whether this is `x IS NOT NULL`, and `next` is NULL wherever `x` is.
    fn guards(&self, next: &Formula) -> bool {
        let (Formula::Test(guard), Formula::Test(next)) = (self, next) else { return false };
        matches!((guard.question, guard.negated), (Question::Null, true))
            && !matches!(next.question, Question::Null)
            && next.operands.iter().take(2).any(|it| it.expr.id() == guard.operands[0].expr.id())
    }

    pub(super) fn lower(&self) -> Expr {
        match self {
            Formula::Constant(value) => Expr::boolean(*value),
            Formula::Test(Test { expr, negated: true, .. }) => expr.clone().not().at(expr.place()),
            Formula::Test(test) => test.expr.clone(),
            Formula::Joined(joint, terms) => {
                let terms: Vec<_> =
                    terms.list.iter().map(|term| recurse(|| term.lower())).collect();
                match joint {
                    Joint::And => Expr::and(terms),
                    Joint::Or => Expr::or(terms),
                    Joint::Xor => parity(&terms),
                }
            }
        }
    }
}

/// Whether an odd number of `terms` hold. Halving keeps a long chain shallow.
fn parity(terms: &[Expr]) -> Expr {
    match terms.split_at(terms.len() / 2) {
        ([], only) => only[0].clone(),
        (left, right) => parity(left).compare(Comparison::NotEqual, parity(right)),
    }
}
