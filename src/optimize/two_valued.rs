//! Drops "NULL counts as false" where NULL and false lead the same way anyhow.
//!
//! Hop's leaves and SQL's IS TRUE are wrapped so. Unwrapped, they merge like any other test.

use hashbrown::HashMap;

use super::Conjuncts;
use crate::ir::{Expr, Node, recurse};

#[derive(Default)]
pub(super) struct Stripper {
    done: HashMap<usize, Expr>,
}

impl Stripper {
    pub(super) fn conjuncts(&mut self, terms: &[Expr]) -> Conjuncts {
        terms.iter().map(|term| self.strip(term)).collect()
    }

    /// Something that is true exactly when `expr` is.
    fn strip(&mut self, expr: &Expr) -> Expr {
        if let Some(stripped) = self.done.get(&expr.id()) {
            return stripped.clone().at(expr.place());
        }
        let stripped = recurse(|| match (expr.as_or_false(), expr.node()) {
            (Some(inner), _) => self.strip(inner).or_at(expr.place()),
            (_, Node::Or(_)) => expr.map_children(|term| self.strip(term)),
            (_, Node::And(terms)) => {
                // Before an effect they differ: false skips it, and NULL does not.
                let mut guards = 0..terms.iter().rposition(Expr::has_effect).unwrap_or(0);
                expr.map_children(|term| {
                    if guards.next().is_some() { term.clone() } else { self.strip(term) }
                })
            }
            _ => expr.clone(),
        });
        self.done.insert(expr.id(), stripped.clone());
        stripped
    }
}
