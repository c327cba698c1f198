//! The clauses as a plain list, for a block of rows to go through together.

use std::sync::Arc;

use super::Classifier;
use super::clauses::{Clause, Constraint};
use crate::vector::BLOCK_ROWS;

pub(super) struct Listing {
    pub(super) clauses: Vec<Listed>,
    /// Fewer rows are looked up sooner one by one.
    pub(super) least_rows: usize,
}

pub(super) struct Listed {
    pub(super) stream: usize,
    pub(super) exact: bool,
    pub(super) constraints: Box<[Constraint]>,
}

impl Listing {
    /// `None` if not even a whole block has rows enough.
    pub(super) fn new(clauses: &[(u32, Clause)], keys: &[Arc<Classifier>]) -> Option<Listing> {
        // Costs are in operations on one set of rows.
        let constraints = clauses.iter().flat_map(|(_, clause)| &clause.constraints);
        let of_key = |key: &Arc<Classifier>| match key.count() as usize {
            count if key.has_further_classes() => count,
            count => count / 8 + count.min(BLOCK_ROWS),
        };
        let block_cost = constraints.map(|each| each.classes.len()).chain(keys.iter().map(of_key));
        let row_cost = (2 + clauses.len() / 16).min(64);
        let least_rows = block_cost.sum::<usize>().div_ceil(row_cost);
        if least_rows > BLOCK_ROWS {
            return None;
        }
        // Neighbours then have like shapes, and read neighbouring sets.
        let mut in_order: Vec<_> = clauses.iter().collect();
        in_order.sort_by_cached_key(|(_, clause)| {
            let largest = clause.constraints.iter().max_by_key(|it| keys[it.key as usize].count());
            largest.map(|it| {
                (clause.constraints.len(), it.key, it.classes.len(), it.classes.first().copied())
            })
        });
        let listed = |(stream, clause): &(u32, Clause)| Listed {
            stream: *stream as usize,
            exact: clause.exact,
            constraints: clause.constraints.iter().map(|each| Constraint::clone(each)).collect(),
        };
        Some(Listing { clauses: in_order.into_iter().map(listed).collect(), least_rows })
    }
}
