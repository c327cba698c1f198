//! Dictionary-encoded operands, on which work is done once for each value.

use super::blend::{by_lane, sample};
use crate::value::{Date, Scratch, Timestamp, Value};
use crate::vector::{Lane, Lanes, Rows, Vector};
use crate::vm::batch::select::{Ordered, select};

#[derive(Clone, Copy)]
pub(crate) struct Dictionary<'a> {
    /// Arbitrary in the rows that are not `keyed`.
    pub(crate) keys: &'a [i32],
    /// The rows that were not NULL in the column.
    pub(crate) keyed: Rows,
    pub(crate) values: Vector<'a>,
    pub(crate) count: usize,
}

impl<'a> Dictionary<'a> {
    /// The `active` rows whose key is one of `chosen`.
    pub(super) fn rows_with(&self, chosen: &Rows, active: &Rows) -> Rows {
        let chosen = [*chosen & Rows::first(self.count)];
        rows_with_keys(self.keys, &chosen, self.count, &(*active & self.keyed))
    }

    /// Each row's value.
    pub(super) fn decoded(&self, scratch: &'a Scratch) -> Vector<'a> {
        fn gather<'a, L: Lane>(
            scale: u8,
            dictionary: &Dictionary<'a>,
            scratch: &'a Scratch,
        ) -> Lanes<'a> {
            let values = dictionary.values.lanes_of::<L>(dictionary.count, scratch);
            let value = |&key: &i32| values.get(key as usize).copied().unwrap_or_default();
            L::into_lanes(
                scratch.arena().alloc_slice_fill_iter(dictionary.keys.iter().map(value)),
                scale,
                scratch,
            )
        }
        Vector {
            present: self.rows_with(&self.values.present, &Rows::first(self.keys.len())),
            lanes: by_lane!(sample(&self.values), gather(self, scratch)),
        }
    }
}

/// The `active` rows whose key is among `chosen`, which are some of `count` values, a block at a time.
pub(super) fn rows_with_keys(keys: &[i32], chosen: &[Rows], count: usize, active: &Rows) -> Rows {
    /// A pass for each key costs about a twelfth of looking up each row's bit.
    const MOST_PASSES: usize = 12;
    let words: &[u64] = bytemuck::cast_slice(chosen);
    match chosen.iter().map(Rows::count).sum::<usize>() {
        0 => Rows::NONE,
        all if all == count => *active,
        _ if count <= 32 => {
            let word = words[0] as u32;
            select(keys, active, move |key| word.wrapping_shr(key as u32) & 1 != 0)
        }
        _ if count <= 64 => {
            let word = words[0];
            select(keys, active, move |key| word.wrapping_shr(key as u32) & 1 != 0)
        }
        1..=MOST_PASSES => {
            let mut rows = Rows::NONE;
            for (at, &word) in words.iter().enumerate() {
                for key in crate::value::set_bits(word).map(|bit| (64 * at + bit) as i128) {
                    rows |= Ordered::Narrow(keys).within((key, key), active);
                }
            }
            rows
        }
        _ => select(keys, active, move |key| {
            words[(key as u32 as usize / 64).min(words.len() - 1)].wrapping_shr(key as u32) & 1 != 0
        }),
    }
}
