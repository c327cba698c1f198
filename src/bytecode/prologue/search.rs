//! From a number to the token of its class, in as few steps as the key's bounds allow.

use std::hint::select_unpredictable;

use crate::index::{Bounds, Class, Ordinals};

#[repr(u8)]
pub(crate) enum Search {
    Four(Tree<4>),
    Sixteen(Tree<16>),
    Many(Bounds, Box<[u64]>),
}

/// A binary search among at most `CLASSES`, which is a power of two.
pub(crate) struct Tree<const CLASSES: usize> {
    /// The number just below each bound, and then `i64::MAX`.
    thresholds: [i64; CLASSES],
    tokens: [u64; CLASSES],
}

impl<const CLASSES: usize> Tree<CLASSES> {
    fn new(bounds: &[i128], token: impl Fn(Class) -> u64) -> Option<Self> {
        let mut thresholds = [i64::MAX; CLASSES];
        for (at, bound) in bounds.iter().enumerate() {
            *thresholds[..CLASSES - 1].get_mut(at)? = (bound - 1).try_into().ok()?;
        }
        Some(Tree { thresholds, tokens: std::array::from_fn(|class| token(class as Class)) })
    }

    #[inline(always)]
    fn token(&self, number: i64) -> u64 {
        let (mut class, mut step) = (0, CLASSES / 2);
        while step > 0 {
            let has_reached = number > self.thresholds[class + step - 1];
            class = select_unpredictable(has_reached, class + step, class);
            step /= 2;
        }
        self.tokens[class]
    }
}

impl Search {
    /// The search of a key with one class.
    pub(super) fn without_bounds(token: u64) -> Search {
        Search::Four(Tree { thresholds: [i64::MAX; 4], tokens: [token; 4] })
    }

    /// `None` if a bound needs more than 64 bits.
    pub(super) fn new(ordinals: &Ordinals, token: impl Fn(Class) -> u64) -> Option<Search> {
        let bounds = ordinals.as_slice();
        let many = || {
            let tokens = (0..=bounds.len() as Class).map(&token).collect();
            Some(Search::Many(ordinals.narrow()?.clone(), tokens))
        };
        let sixteen = || Tree::new(bounds, &token).map(Search::Sixteen);
        Tree::new(bounds, &token).map(Search::Four).or_else(sixteen).or_else(many)
    }

    pub(super) fn bound_count(&self) -> usize {
        let count = |thresholds: &[i64]| thresholds.partition_point(|&it| it < i64::MAX);
        match self {
            Search::Four(tree) => count(&tree.thresholds),
            Search::Sixteen(tree) => count(&tree.thresholds),
            Search::Many(_, tokens) => tokens.len() - 1,
        }
    }

    #[inline(always)]
    pub(crate) fn token(&self, number: i64) -> u64 {
        match self {
            Search::Four(tree) => tree.token(number),
            Search::Sixteen(tree) => tree.token(number),
            Search::Many(bounds, tokens) => tokens[bounds.class(number) as usize],
        }
    }
}
