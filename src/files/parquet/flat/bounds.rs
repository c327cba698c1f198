//! The least and greatest value of a chunk, by which later readers skip it.

use parquet::basic::{SortOrder, Type as Physical};
use parquet::data_type::{ByteArray, FixedLenByteArray};
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescriptor;

use super::Entries;

/// Longer bounds would swell the footer, and are left out.
const LONGEST_BOUND: usize = 256;

const SIGN: u64 = 1 << 63;

/// For each entry, its first 64 bits as a number that sorts as the column does. The bytes decide
/// between equal keys. A column without a known order has no keys.
#[derive(Default)]
pub(super) struct Bounds {
    keys: Vec<u64>,
}

impl Bounds {
    pub(super) fn new(entries: &Entries, descriptor: &ColumnDescriptor) -> Bounds {
        use {Physical::*, SortOrder::*};
        let keys = match (descriptor.physical_type(), descriptor.sort_order()) {
            (FLOAT | DOUBLE, _) => keys(entries, |value| {
                let bits = number(value);
                if bits & SIGN == 0 { bits | SIGN } else { !bits }
            }),
            (INT32 | INT64, SIGNED) => keys(entries, |value| number(value) ^ SIGN),
            (INT32 | INT64, UNSIGNED) => keys(entries, number),
            (FIXED_LEN_BYTE_ARRAY, SIGNED) => keys(entries, |value| prefix(value) ^ SIGN),
            (FIXED_LEN_BYTE_ARRAY | BYTE_ARRAY, UNSIGNED) => keys(entries, prefix),
            _ => Vec::new(),
        };
        Bounds { keys }
    }

    pub(super) fn statistics(
        &self,
        entries: &Entries,
        present: &[u32],
        nulls: u64,
        descriptor: &ColumnDescriptor,
    ) -> Statistics {
        let ends = self.ends(entries, present);
        let ends = ends.filter(|ends| ends.iter().all(|end| end.len() <= LONGEST_BOUND));
        macro_rules! of {
            ($ends:expr) => {{
                let [min, max] = $ends.map_or([None, None], |ends| ends.map(Some));
                ValueStatistics::new(min, max, None, Some(nulls), false)
            }};
        }
        // A NaN is one of the ends. Readers disagree about it, so such a chunk gets no bounds.
        macro_rules! of_floats {
            ($ty:ty) => {{
                let ends = parsed(ends, <$ty>::from_le_bytes);
                let ends = ends.filter(|ends| !ends.iter().any(|end| end.is_nan()));
                of!(ends).with_nan_count(ends.map(|_| 0)).into()
            }};
        }
        let arrays = || ends.map(|ends| ends.map(|end| ByteArray::from(end.to_vec())));
        match descriptor.physical_type() {
            Physical::INT32 => of!(parsed(ends, i32::from_le_bytes)).into(),
            Physical::INT64 => of!(parsed(ends, i64::from_le_bytes)).into(),
            Physical::FLOAT => of_floats!(f32),
            Physical::DOUBLE => of_floats!(f64),
            Physical::BYTE_ARRAY => of!(arrays()).into(),
            _ => of!(arrays().map(|ends| ends.map(FixedLenByteArray::from))).into(),
        }
    }

    fn ends<'e>(&self, entries: &'e Entries, present: &[u32]) -> Option<[&'e [u8]; 2]> {
        let &first = present.first()?;
        let first = (*self.keys.get(first as usize)?, entries.value(first));
        let (mut least, mut greatest) = (first, first);
        for &entry in present {
            let key = self.keys[entry as usize];
            if key <= least.0 {
                least = least.min((key, entries.value(entry)));
            }
            if key >= greatest.0 {
                greatest = greatest.max((key, entries.value(entry)));
            }
        }
        Some([least.1, greatest.1])
    }
}

fn keys(entries: &Entries, key: impl Fn(&[u8]) -> u64) -> Vec<u64> {
    (0..entries.len() as u32).map(|entry| key(entries.value(entry))).collect()
}

/// A little-endian number of 4 or 8 bytes, in the high bits.
#[inline]
fn number(value: &[u8]) -> u64 {
    let narrow =
        || value.first_chunk().map_or(0, |bytes| u64::from(u32::from_le_bytes(*bytes)) << 32);
    value.first_chunk().map_or_else(narrow, |bytes| u64::from_le_bytes(*bytes))
}

#[inline]
fn prefix(value: &[u8]) -> u64 {
    let short =
        || value.iter().zip((0..8).rev()).map(|(&byte, at)| u64::from(byte) << (8 * at)).sum();
    value.first_chunk().map_or_else(short, |bytes| u64::from_be_bytes(*bytes))
}

fn parsed<const N: usize, T>(ends: Option<[&[u8]; 2]>, parse: fn([u8; N]) -> T) -> Option<[T; 2]> {
    let [least, greatest] = ends?.map(|end| end.first_chunk().copied().map(parse));
    Some([least?, greatest?])
}
