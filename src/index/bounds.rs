//! Counting how many of some sorted bounds a number has reached, without a branch on the number.

use std::hint::select_unpredictable;

use super::Class;

/// Sorted 64-bit bounds.
///
/// The span from the least bound to the greatest is cut into equal buckets. A table gives the class
/// in which each bucket starts, and a binary search of a fixed length covers the bounds inside it.
#[derive(Clone)]
pub(crate) struct Bounds {
    buckets: Buckets,
    /// The first step of the search, or 0 if no bucket has a bound inside it.
    first_step: u32,
    first_classes: Box<[Class]>,
    /// The number just below each bound, then enough of `i64::MAX` for any search to run past the end.
    thresholds: Box<[i64]>,
}

#[derive(Clone, Copy)]
struct Buckets {
    /// The first bucket starts at `low` and also takes every lower number. The last holds `high`
    /// and also takes every higher number.
    low: i64,
    high: i64,
    /// A bucket is `1 << shift` wide.
    shift: u32,
}

impl Buckets {
    #[inline(always)]
    fn of_number(self, number: i64) -> u32 {
        let number = select_unpredictable(number < self.low, self.low, number);
        let number = select_unpredictable(number > self.high, self.high, number);
        (number.wrapping_sub(self.low) as u64 >> self.shift) as u32
    }
}

impl Bounds {
    fn new(bounds: &[i64]) -> Bounds {
        /// So many buckets take 1 KiB, and mostly leave one comparison or none.
        const FEWEST_BUCKETS: usize = 256;
        debug_assert!(bounds.is_sorted());
        let low = bounds.first().map_or(0, |first| first.saturating_sub(1));
        let span = bounds.last().map_or(0, |last| last.abs_diff(low));
        let most_buckets = (4 * bounds.len()).max(FEWEST_BUCKETS) as u64;
        let shift = (span / most_buckets).checked_ilog2().map_or(0, |log| log + 1);
        let reached = |at: i64| bounds.partition_point(|&bound| bound <= at) as Class;
        let starts = (0..=span >> shift).map(|bucket| low.wrapping_add_unsigned(bucket << shift));
        let inside =
            |start: i64| reached(start.saturating_add_unsigned((1 << shift) - 1)) - reached(start);
        let most_inside = starts.clone().map(inside).max().unwrap_or(0);
        let first_step = most_inside.checked_ilog2().map_or(0, |log| 1 << log);
        let padding = std::iter::repeat_n(i64::MAX, 2 * first_step as usize);
        let thresholds =
            bounds.iter().map(|bound| bound.saturating_sub(1)).chain(padding).collect();
        let buckets = Buckets { low, high: low.wrapping_add_unsigned(span), shift };
        Bounds { buckets, first_step, first_classes: starts.map(reached).collect(), thresholds }
    }

    /// How many of the bounds are at most `number`.
    #[inline(always)]
    pub(crate) fn class(&self, number: i64) -> Class {
        self.class_in(self.buckets.of_number(number), number)
    }

    /// The class of each number. The buckets have a loop of their own, which compiles to vector
    /// instructions; in one loop, the compiler finds each with a branch on the number.
    #[cfg(feature = "arrow")]
    pub(crate) fn classes<'a>(
        &self,
        numbers: &[impl Copy + Into<i64>],
        arena: &'a bumpalo::Bump,
    ) -> &'a mut [Class] {
        let classes = arena.alloc_slice_fill_copy(numbers.len(), 0);
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
            let own = self.buckets;
            for (class, &number) in classes.iter_mut().zip(numbers) {
                *class = own.of_number(number.into());
            }
        });
        for (class, &number) in classes.iter_mut().zip(numbers) {
            *class = self.class_in(*class, number.into());
        }
        classes
    }

    #[inline(always)]
    fn class_in(&self, bucket: u32, number: i64) -> Class {
        let mut class = self.first_classes[bucket as usize];
        let mut step = self.first_step;
        while step > 0 {
            let has_reached = number > self.thresholds[(class + step - 1) as usize];
            class = select_unpredictable(has_reached, class + step, class);
            step /= 2;
        }
        class
    }
}

/// Sorted 128-bit bounds, as the ordinals of wide decimals and of untyped numbers need.
pub(crate) struct Ordinals {
    /// Each bound without as many of its low bits as it takes for all to fit in 64.
    coarse: Bounds,
    dropped_bits: u32,
    exact: Box<[i128]>,
}

impl Ordinals {
    pub(super) fn new(bounds: Vec<i128>) -> Ordinals {
        let bits = |&bound: &i128| 128 - (bound ^ (bound >> 127)).leading_zeros();
        let dropped_bits = bounds.iter().map(bits).max().unwrap_or(0).saturating_sub(63);
        let coarse: Vec<_> = bounds.iter().map(|bound| (bound >> dropped_bits) as i64).collect();
        Ordinals { coarse: Bounds::new(&coarse), dropped_bits, exact: bounds.into() }
    }

    pub(crate) fn as_slice(&self) -> &[i128] {
        &self.exact
    }

    /// The same bounds in 64 bits, if they all fit.
    pub(crate) fn narrow(&self) -> Option<&Bounds> {
        (self.dropped_bits == 0).then_some(&self.coarse)
    }

    /// How many of the bounds are at most `ordinal`.
    #[inline]
    pub(crate) fn class(&self, ordinal: i128) -> Class {
        let reached = match i64::try_from(ordinal >> self.dropped_bits) {
            Ok(coarse) => self.coarse.class(coarse) as usize,
            Err(_) if ordinal < 0 => 0,
            Err(_) => self.exact.len(),
        };
        // The coarse search can count bounds that are above the ordinal. It is usually out by one
        // at most, so the exact bounds are searched only if it is out by more.
        let is_above = |back: usize| {
            self.exact.get(reached.wrapping_sub(back)).is_some_and(|&bound| bound > ordinal)
        };
        match self.dropped_bits {
            0 => reached as Class,
            _ if is_above(2) => self.exact.partition_point(|&bound| bound <= ordinal) as Class,
            _ => (reached - usize::from(is_above(1))) as Class,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Bounds;

    #[test]
    fn a_class_is_the_count_of_bounds_reached() {
        let crowded: Vec<_> = (0..300).map(|at| at * at * at).collect();
        let sets: [&[i64]; 6] =
            [&[], &[5, 6], &[i64::MIN], &[i64::MIN, -1, 0, 0, 7, i64::MAX], &[i64::MAX], &crowded];
        for bounds in sets {
            let table = Bounds::new(bounds);
            let near = |&at: &i64| [at.saturating_sub(1), at, at.saturating_add(1)];
            for number in bounds.iter().chain(&[i64::MIN, 0, i64::MAX]).flat_map(near) {
                let expected = bounds.iter().filter(|&&bound| bound <= number).count();
                assert_eq!(table.class(number) as usize, expected, "{number} in {bounds:?}");
            }
        }
    }
}
