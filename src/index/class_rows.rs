//! The rows of a block, sorted by the classes of one of the index's keys.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::clauses::Constraint;
use super::{Class, Classes, Classifier};
use crate::value::Scratch;
use crate::vector::{Rows, Vector};

/// With more classes, a pass for each costs more than a step for each row.
const MOST_PASSES: Class = 100;

pub(super) struct ClassRows<'a> {
    /// For each class, how many before it have a set. Those that no row has may have none.
    ranks: &'a [u32],
    /// An empty set, and then the rows of each class.
    sets: &'a [Rows],
    /// Whether each set includes all those before it, so that any range of classes is one difference.
    is_cumulative: bool,
    nulls: Rows,
}

impl<'a> ClassRows<'a> {
    /// For a key of which each row has one class.
    #[inline(always)]
    pub(super) fn of_classes(
        classifier: &Classifier,
        classes: &[Class],
        scratch: &'a Scratch,
    ) -> ClassRows<'a> {
        let count = classifier.count();
        let sort = if count < MOST_PASSES { sort_by_passes } else { sort_by_rows };
        let (ranks, sets) = sort(classes, count, scratch);
        let mut so_far = Rows::NONE;
        let nulls = sets.get(ranks[count as usize] as usize + 1).copied().unwrap_or(Rows::NONE);
        for set in &mut *sets {
            so_far |= *set;
            *set = so_far;
        }
        ClassRows { ranks, sets, is_cumulative: true, nulls }
    }

    /// For a key whose classes are the substrings that a text contains.
    pub(super) fn of_texts(
        classifier: &Classifier,
        texts: &Vector<'a>,
        rows: &Rows,
        scratch: &'a Scratch,
    ) -> ClassRows<'a> {
        let sets =
            scratch.arena().alloc_slice_fill_copy(classifier.count() as usize + 1, Rows::NONE);
        let mut classes = Classes::new(1);
        (*rows & texts.present).for_each(|row| {
            classes.start_row();
            classes.set(0, classifier, texts.get(row));
            classes.further(0).for_each(|class| sets[class as usize + 1].insert(row));
        });
        let ranks = scratch.arena().alloc_slice_fill_iter(0..sets.len() as u32);
        ClassRows { ranks, sets, is_cumulative: false, nulls: Rows::NONE }
    }

    #[inline(always)]
    pub(super) fn satisfying(&self, constraint: &Constraint) -> Rows {
        let mut rows = if constraint.null { self.nulls } else { Rows::NONE };
        for &(low, high) in &constraint.classes {
            let (before, last) =
                (self.ranks[low as usize] as usize, self.ranks[high as usize + 1] as usize);
            if !self.is_cumulative {
                self.sets[before + 1..=last].iter().for_each(|&set| rows |= set);
            } else {
                rows |= self.sets[last] - self.sets[before];
            }
        }
        rows
    }
}

/// The rank of each class, and the rows of each rank. NULL is class `last`.
type Sorted<'a> = (&'a [u32], &'a mut [Rows]);

fn sort_by_passes<'a>(classes: &[Class], last: Class, scratch: &'a Scratch) -> Sorted<'a> {
    let arena = scratch.arena();
    let bytes = arena.alloc_slice_fill_copy(classes.len().next_multiple_of(64), u8::MAX);
    let sets = arena.alloc_slice_fill_copy(last as usize + 2, Rows::NONE);
    dispatch!(Level::new(), simd => {
        for (byte, &class) in bytes.iter_mut().zip(classes) {
            *byte = class.min(last) as u8;
        }
        for (class, set) in (0..).zip(&mut sets[1..]) {
            for (word, bytes) in set.0.iter_mut().zip(bytes.as_chunks::<64>().0) {
                *word = u8x64::from_slice(simd, bytes).simd_eq(u8x64::splat(simd, class)).to_bitmask();
            }
        }
    });
    (arena.alloc_slice_fill_iter(0..last + 2), sets)
}

fn sort_by_rows<'a>(by_row: &[Class], last: Class, scratch: &'a Scratch) -> Sorted<'a> {
    let classes = by_row.iter().map(|&class| class.min(last) as usize);
    let ranks = scratch.arena().alloc_slice_fill_copy(last as usize + 2, 0);
    // An empty set for each class costs less than a pass to find the classes that no row has.
    if (last as usize) < classes.len() / 8 {
        ranks.fill(1);
    } else {
        classes.for_each(|class| ranks[class] = 1);
    }
    let mut distinct = 0;
    ranks.iter_mut().for_each(|rank| distinct += std::mem::replace(rank, distinct));
    let sets = scratch.arena().alloc_slice_fill_copy(distinct as usize + 1, Rows::NONE);
    // Rows are taken 64 apart, so that two of one class do not wait for each other's word.
    for bit in 0..64 {
        for (word, &class) in by_row.iter().skip(bit).step_by(64).enumerate() {
            sets[ranks[class.min(last) as usize] as usize + 1].0[word] |= 1 << bit;
        }
    }
    (ranks, sets)
}
