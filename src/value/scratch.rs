//! Memory and counters that last for one row.

use std::cell::Cell;
use std::fmt;

use bumpalo::Bump;
use bumpalo::collections::{String as BumpString, Vec as BumpVec};

use super::work::Meter;
use super::{Fault, Limits, Timestamp};

/// Holds the values that are built for a row, and is reused for the next.
///
/// A [`Row`](crate::Row) or a host function needs it only to return something that it cannot borrow.
#[derive(Debug)]
pub struct Scratch {
    arena: Bump,
    /// Whether the row has used the arena, the clock or the meter. If not, the reset is skipped.
    touched: Cell<bool>,
    now: Cell<Option<Timestamp>>,
    fixed_now: Option<Timestamp>,
    pub(super) meter: Meter,
    limits: Limits,
    /// The address of the last list of a derived row's names that was found to suit the router.
    pub(crate) checked_names: Cell<usize>,
}

impl Scratch {
    pub(crate) fn new(limits: Limits, fixed_now: Option<Timestamp>) -> Scratch {
        Scratch {
            arena: Bump::new(),
            touched: Cell::new(false),
            now: Cell::new(fixed_now),
            fixed_now,
            meter: Meter::new(),
            limits,
            checked_names: Cell::new(0),
        }
    }

    /// Keeps a copy of `text` until the row is done.
    #[inline]
    pub fn text(&self, text: &str) -> &str {
        self.arena().alloc_str(text)
    }

    /// Keeps a copy of `items` (bytes, values or map entries) until the row is done.
    #[inline]
    pub fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.arena().alloc_slice_copy(items)
    }

    /// Collects values or map entries, and keeps them until the row is done.
    #[inline]
    pub fn collect<T: Copy>(&self, items: impl IntoIterator<Item = T>) -> &[T] {
        BumpVec::from_iter_in(items, self.arena()).into_bump_slice()
    }

    /// An empty string in the arena. Call `into_bump_str` to finish it.
    #[inline]
    pub(crate) fn string(&self, capacity: usize) -> BumpString<'_> {
        BumpString::with_capacity_in(capacity, self.arena())
    }

    /// The text that `write` makes, unless it outgrows the row's budget.
    pub(crate) fn written<'a>(
        &'a self,
        write: impl FnOnce(&mut Budgeted<'a>) -> fmt::Result,
    ) -> Result<&'a str, Fault> {
        let mut out = Budgeted { text: self.string(32), scratch: self };
        write(&mut out).map_err(|_| Fault::limit("value_bytes", self.limits.value_bytes))?;
        Ok(out.text.into_bump_str())
    }

    /// An empty vector in the arena. Call `into_bump_slice` to finish it.
    #[inline]
    pub(crate) fn vec<T>(&self, capacity: usize) -> BumpVec<'_, T> {
        BumpVec::with_capacity_in(capacity, self.arena())
    }

    #[inline]
    pub(crate) fn arena(&self) -> &Bump {
        self.touch();
        &self.arena
    }

    #[inline]
    pub(crate) fn used(&self) -> usize {
        self.arena.allocated_bytes() - self.arena.chunk_capacity()
    }

    /// Fails unless `count` more `T`s fit in the row's budget. The VM checks the budget after each
    /// call, so only a function whose result can dwarf its arguments has to ask first.
    #[inline]
    pub(crate) fn reserve<T>(&self, count: usize) -> Result<(), Fault> {
        if self.used().saturating_add(count.saturating_mul(size_of::<T>()))
            > self.limits.value_bytes
        {
            return Err(Fault::limit("value_bytes", self.limits.value_bytes));
        }
        Ok(())
    }

    /// As [`Scratch::reserve`] for an array, with Spark's own fault where Spark would fail too.
    pub(crate) fn reserve_elements(&self, count: usize) -> Result<(), Fault> {
        const LONGEST_IN_SPARK: usize = i32::MAX as usize - 15;
        self.reserve::<super::Value>(count).map_err(|limit| match count {
            ..=LONGEST_IN_SPARK => limit,
            _ => super::fault!("COLLECTION_SIZE_LIMIT_EXCEEDED", "{}", limit.message()),
        })
    }

    /// The router's limits, for a row or function that builds values from a host's own.
    #[inline]
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    #[inline]
    pub(super) fn touch(&self) {
        self.touched.set(true);
    }

    /// The current time, read at most once for a row.
    pub(crate) fn now(&self) -> Timestamp {
        self.touch();
        let now = self.now.get().unwrap_or_else(Timestamp::now);
        self.now.set(Some(now));
        now
    }

    /// Fixes the time for the rows to come, or with `None` goes back to the clock.
    pub(crate) fn fix_now(&mut self, now: Option<Timestamp>) -> Option<Timestamp> {
        self.now.set(now);
        std::mem::replace(&mut self.fixed_now, now)
    }

    /// Frees the values that were built, and charges work for them. The counters are not reset.
    #[cfg(feature = "arrow")]
    pub(crate) fn release(&mut self) -> Result<(), Fault> {
        let built = self.used();
        self.arena.reset();
        self.spend(built / super::QUICK_BYTES)
    }

    #[inline]
    pub(crate) fn reset(&mut self) {
        if self.touched.get() {
            self.touched.set(false);
            self.arena.reset();
            self.now.set(self.fixed_now);
            self.meter = Meter::new();
        }
    }
}

/// A string that refuses to grow past the row's budget. An array that repeats one value prints far
/// larger than it is stored.
pub(crate) struct Budgeted<'a> {
    text: BumpString<'a>,
    scratch: &'a Scratch,
}

impl fmt::Write for Budgeted<'_> {
    #[inline]
    fn write_str(&mut self, part: &str) -> fmt::Result {
        if part.len() > self.text.capacity() - self.text.len() {
            self.scratch.reserve::<u8>(part.len()).map_err(|_| fmt::Error)?;
        }
        self.text.push_str(part);
        Ok(())
    }
}
