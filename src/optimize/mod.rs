//! Rewrites that make conditions cheaper and leave every outcome as it is, failures included.
//!
//! A pass looks at one node, whose children are done, and may give a better one. No pass skips or
//! moves a term that [has an effect](Expr::has_effect).

mod case_blind;
mod choices;
mod constant_tests;
mod lint;
mod merge;
mod monotone;
mod negation;
mod quantifiers;
mod reorder;
mod text_parts;

use hashbrown::HashMap;

pub(crate) use self::lint::{lint, twins};
use crate::ir::Expr;
use crate::value::recurse;

type Pass = fn(&Expr) -> Option<Expr>;

/// The passes that bring conditions to the few shapes that the index and the emitter know.
const SIMPLIFY: &[Pass] = &[
    constant_tests::rewrite,
    monotone::rewrite,
    text_parts::counts,
    negation::rewrite,
    merge::rewrite,
    case_blind::searches,
];

/// The passes that choose how to run a condition. They run later, as they can hide that many streams
/// test one expression.
const TUNE: &[Pass] = &[
    choices::rewrite,
    text_parts::edges,
    case_blind::rewrite,
    quantifiers::rewrite,
    reorder::rewrite,
];

/// A stream's condition, as the terms that must each be true.
pub(crate) type Conjuncts = Vec<Expr>;

pub(crate) fn simplify(conditions: &[Conjuncts]) -> Vec<Conjuncts> {
    let mut rewriter = Rewriter::new(SIMPLIFY);
    conditions.iter().map(|terms| merge::conjuncts(rewriter.all(terms))).collect()
}

/// Brings simplified expressions to their final form. Nodes that they share stay shared.
pub(crate) struct Tuner(Rewriter);

impl Tuner {
    pub(crate) fn new() -> Tuner {
        Tuner(Rewriter::new(TUNE))
    }

    pub(crate) fn conditions(&mut self, conditions: &[Conjuncts]) -> Vec<Conjuncts> {
        conditions.iter().map(|terms| reorder::cheapest_first(self.0.all(terms))).collect()
    }

    pub(crate) fn expression(&mut self, expr: &Expr) -> Expr {
        self.0.rewrite(expr)
    }
}

pub(crate) fn expressions(roots: &[Expr]) -> Vec<Expr> {
    Rewriter::new(TUNE).all(&Rewriter::new(SIMPLIFY).all(roots))
}

/// Applies passes from the leaves up, once for each node however many users it has.
struct Rewriter {
    passes: &'static [Pass],
    /// The original and the result of each rewritten node, by its id. Holding the original keeps
    /// that id from being reused.
    done: HashMap<usize, (Expr, Expr)>,
}

impl Rewriter {
    fn new(passes: &'static [Pass]) -> Rewriter {
        Rewriter { passes, done: HashMap::new() }
    }

    fn all(&mut self, roots: &[Expr]) -> Vec<Expr> {
        roots.iter().map(|root| self.rewrite(root)).collect()
    }

    fn rewrite(&mut self, expr: &Expr) -> Expr {
        if expr.value().is_some() {
            return expr.clone();
        }
        if let Some((_, result)) = self.done.get(&expr.id()) {
            return result.clone().at(expr.place());
        }
        let mut result = recurse(|| expr.map_children(|child| self.rewrite(child)));
        while let Some(better) = self.passes.iter().find_map(|pass| pass(&result)) {
            result = better.or_at(expr.place());
        }
        self.done.insert(expr.id(), (expr.clone(), result.clone()));
        result
    }
}
