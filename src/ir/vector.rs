//! Values for a block of rows, and the loops that run a kernel over them.

use std::ops::{BitAnd, BitOrAssign, Sub};

use fearless_simd::{Level, dispatch};

use super::lane::{Arguments, Lane};
use super::{Kernel, Purity};
use crate::value::{Date, Decimal, Fault, Scratch, Timestamp, Value};

/// Enough rows to hide the cost of dispatch, and few enough for their vectors to stay in cache.
pub(crate) const BLOCK_ROWS: usize = 2048;
pub(crate) const BLOCK_WORDS: usize = BLOCK_ROWS / 64;

/// A set of the rows of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rows(pub(crate) [u64; BLOCK_WORDS]);

impl Rows {
    pub(crate) const NONE: Rows = Rows([0; BLOCK_WORDS]);
    pub(crate) const ALL: Rows = Rows([u64::MAX; BLOCK_WORDS]);

    /// The first `len` rows.
    #[inline]
    pub(crate) fn first(len: usize) -> Rows {
        if len == BLOCK_ROWS {
            return Rows::ALL;
        }
        let mut rows = Rows::NONE;
        rows.0[..len / 64].fill(u64::MAX);
        if let Some(last) = rows.0.get_mut(len / 64) {
            *last = (1 << (len % 64)) - 1;
        }
        rows
    }

    /// The rows whose flag is set.
    pub(crate) fn from_flags(flags: &[bool]) -> Rows {
        /// Multiplying by it gathers the low bit of each byte in the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut rows = Rows::NONE;
        let (eights, rest) = bytemuck::cast_slice::<bool, u8>(flags).as_chunks::<8>();
        for (word, eights) in rows.0.iter_mut().zip(eights.chunks(8)) {
            for (at, &eight) in eights.iter().enumerate() {
                *word |= (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) << (8 * at);
            }
        }
        let done = flags.len() - rest.len();
        (done..flags.len()).filter(|&row| flags[row]).for_each(|row| rows.insert(row));
        rows
    }

    /// A flag for each of the first `len` rows.
    pub(crate) fn flags<'a>(&self, len: usize, scratch: &'a Scratch) -> &'a [bool] {
        let flags = scratch.arena().alloc_slice_fill_copy(len.next_multiple_of(64), false);
        for (flags, word) in flags.as_chunks_mut::<64>().0.iter_mut().zip(self.0) {
            *flags = std::array::from_fn(|bit| (word >> bit) & 1 != 0);
        }
        &flags[..len]
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub(crate) fn count(&self) -> usize {
        // The baseline of x86-64 has no instruction for this.
        dispatch!(Level::new(), _ => {
            let mut count = 0;
            for word in &self.0 {
                count += word.count_ones() as usize;
            }
            count
        })
    }

    #[inline]
    pub(crate) fn contains(&self, row: usize) -> bool {
        (self.0[row / 64] >> (row % 64)) & 1 != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: usize) {
        self.0[row / 64] &= !(1 << (row % 64));
    }

    #[inline(always)]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (at, &word) in self.0.iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                visit(at * 64 + rest.trailing_zeros() as usize);
                rest &= rest - 1;
            }
        }
    }

    /// Those of these rows that pass `test`.
    #[inline(always)]
    pub(crate) fn filter(&self, mut test: impl FnMut(usize) -> bool) -> Rows {
        let mut passed = Rows::NONE;
        for (at, (&word, passed)) in self.0.iter().zip(&mut passed.0).enumerate() {
            let (mut rest, mut bits) = (word, 0);
            while rest != 0 {
                let bit = rest.trailing_zeros();
                bits |= u64::from(test(at * 64 + bit as usize)) << bit;
                rest &= rest - 1;
            }
            *passed = bits;
        }
        passed
    }
}

impl BitAnd for Rows {
    type Output = Rows;

    #[inline]
    fn bitand(self, other: Rows) -> Rows {
        Rows(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl Sub for Rows {
    type Output = Rows;

    #[inline]
    fn sub(self, other: Rows) -> Rows {
        Rows(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }
}

impl BitOrAssign for Rows {
    #[inline]
    fn bitor_assign(&mut self, other: Rows) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// A value for each row of a block, stored by type.
#[derive(Clone, Copy)]
pub(crate) enum Lanes<'a> {
    Bool(&'a [bool]),
    Int(&'a [i64]),
    Float(&'a [f64]),
    /// Units and their scale.
    Decimal(&'a [i128], u8),
    Date(&'a [Date]),
    Timestamp(&'a [Timestamp]),
    Text(&'a [&'a str]),
    Values(&'a [Value<'a>]),
    /// The same in every row.
    Repeated(Value<'a>),
}

/// An expression's values. Those of rows that it was not computed for are arbitrary.
#[derive(Clone, Copy)]
pub(crate) struct Vector<'a> {
    /// The rows that are not NULL.
    pub(crate) present: Rows,
    pub(crate) lanes: Lanes<'a>,
}

impl<'a> Vector<'a> {
    pub(crate) fn repeated(value: Value<'a>) -> Vector<'a> {
        let present = if value.is_null() { Rows::NONE } else { Rows::ALL };
        Vector { present, lanes: Lanes::Repeated(value) }
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> Value<'a> {
        if !self.present.contains(row) {
            return Value::Null;
        }
        match self.lanes {
            Lanes::Bool(lanes) => Value::Bool(lanes[row]),
            Lanes::Int(lanes) => Value::Int(lanes[row]),
            Lanes::Float(lanes) => Value::Float(lanes[row]),
            Lanes::Decimal(lanes, scale) => Value::Decimal(Decimal::of_type(lanes[row], scale)),
            Lanes::Date(lanes) => Value::Date(lanes[row]),
            Lanes::Timestamp(lanes) => Value::Timestamp(lanes[row]),
            Lanes::Text(lanes) => Value::Text(lanes[row]),
            Lanes::Values(lanes) => lanes[row],
            Lanes::Repeated(value) => value,
        }
    }

    /// The first `len` values as a slice of `L`, without a copy if they are stored that way.
    pub(crate) fn lanes_of<L: Lane>(&self, len: usize, scratch: &'a Scratch) -> &'a [L::Of<'a>] {
        let convert = |value| L::from_value(value).unwrap_or_default();
        match (L::borrow(self.lanes), self.lanes) {
            (Some(lanes), _) => lanes,
            (_, Lanes::Repeated(value)) if !L::ACCEPTS_NULL => {
                scratch.arena().alloc_slice_fill_copy(len, convert(value))
            }
            // What a NULL row holds does not matter to a kernel that never sees it.
            (_, Lanes::Text(texts)) if !L::ACCEPTS_NULL => scratch
                .arena()
                .alloc_slice_fill_iter(texts[..len].iter().map(|&text| convert(Value::Text(text)))),
            (_, Lanes::Values(values)) if !L::ACCEPTS_NULL => scratch
                .arena()
                .alloc_slice_fill_iter(values[..len].iter().map(|&value| convert(value))),
            _ => scratch.arena().alloc_slice_fill_with(len, |row| convert(self.get(row))),
        }
    }
}

/// The rows that a kernel is to run on, and where it reports those that fail.
pub(crate) struct Block<'a, 'run> {
    pub(crate) len: usize,
    pub(crate) active: &'run Rows,
    pub(crate) scratch: &'a Scratch,
    pub(crate) faults: &'run mut Vec<(usize, Fault)>,
}

impl<'a> Block<'a, '_> {
    /// The active rows in which no argument is a NULL that makes the result NULL.
    fn callable(&self, kernel: &Kernel, arguments: &[Vector<'a>]) -> Rows {
        let strict = arguments.iter().enumerate().filter(|&(at, _)| !kernel.accepts_null(at));
        strict.fold(*self.active, |rows, (_, argument)| rows & argument.present)
    }

    /// A plain loop, which the compiler can vectorize. Gives up if few rows are active or any fails.
    #[inline]
    pub(super) fn map_every_row<A: Arguments, R: Lane>(
        &self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        columns: A::Columns<'a>,
        body: &impl Fn(&'a Scratch, A::Of<'a>) -> Result<R::Of<'a>, Fault>,
    ) -> Option<Vector<'a>> {
        let rows = self.callable(kernel, arguments);
        if kernel.purity() == Purity::Volatile || rows.count() < self.len / 4 * 3 {
            return None;
        }
        let scratch = self.scratch;
        let results = scratch.arena().alloc_slice_fill_copy(self.len, R::Of::default());
        let failed = dispatch!(Level::new(), _ => {
            let (results, mut failed) = (&mut *results, false);
            let columns = A::cut(columns, results.len());
            for (row, result) in results.iter_mut().enumerate() {
                let computed = body(scratch, A::at(columns, row));
                failed |= computed.is_err();
                *result = computed.unwrap_or_default();
            }
            failed
        });
        (!failed).then(|| self.finish::<R>(kernel, rows, results))
    }

    #[inline]
    pub(super) fn map_active_rows<R: Lane>(
        &mut self,
        kernel: &Kernel,
        arguments: &[Vector<'a>],
        mut compute: impl FnMut(usize) -> Result<R::Of<'a>, Fault>,
    ) -> Vector<'a> {
        let rows = self.callable(kernel, arguments);
        let mut computed = rows;
        let results = self.scratch.arena().alloc_slice_fill_copy(self.len, R::Of::default());
        rows.for_each(|row| match compute(row) {
            Ok(result) => results[row] = result,
            Err(fault) => self.fail(kernel, row, fault, &mut computed),
        });
        self.finish::<R>(kernel, computed, results)
    }

    #[cold]
    fn fail(&mut self, kernel: &Kernel, row: usize, fault: Fault, computed: &mut Rows) {
        computed.remove(row);
        if !kernel.forgives(&fault) {
            self.faults.push((row, fault));
        }
    }

    #[inline(never)]
    fn finish<R: Lane>(&self, kernel: &Kernel, rows: Rows, results: &'a [R::Of<'a>]) -> Vector<'a> {
        let mut present = rows;
        if R::HOLDS_NULL {
            let flags = results.iter().map(|&result| !R::into_value(result, 0).is_null());
            present = present & Rows::from_flags(self.scratch.arena().alloc_slice_fill_iter(flags));
        }
        Vector { present, lanes: R::into_lanes(results, kernel.scale(), self.scratch) }
    }
}
