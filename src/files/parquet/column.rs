//! One leaf column of a slice, decoded once so that each output can take its rows.
//!
//! A general writer hashes every value to build a dictionary, once for each output. Here values stay
//! the bytes that they were stored as, and an output's dictionary is the part of the input's that
//! it uses.

use std::sync::Arc;

use parquet::basic::{Repetition, Type as Physical};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

/// The slot of a NULL or of an empty list.
pub(super) const NULL: u32 = u32::MAX;

/// The length that stands before a byte array.
const PREFIX_BYTES: usize = 4;

/// A value up to this size, such as a decimal, is copied in one instruction.
pub(super) const SHORT_BYTES: usize = 16;

/// How a leaf column is stored.
#[derive(Clone)]
pub(super) struct Leaf {
    pub(super) descriptor: ColumnDescPtr,
    /// The repetition of each field on the way from the root to the leaf.
    pub(super) path: Vec<Repetition>,
    pub(super) categories: Categories,
}

/// Whether a column's dictionary is part of its type, as with a categorical column of pandas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Categories {
    None,
    Unordered,
    Ordered,
}

pub(super) struct LeafColumn {
    pub(super) leaf: Arc<Leaf>,
    /// The dictionary of the whole column chunk, which its slices share.
    pub(super) dictionary: Arc<Values>,
    pub(super) plain: Values,
    /// For each level, the position of its value or `NULL`. The first `indexed` slots point into
    /// `dictionary`, and the others into `plain`, since writers give up on a dictionary midway.
    pub(super) slots: Vec<u32>,
    pub(super) indexed: usize,
    pub(super) has_nulls: bool,
    /// `None` for a column that is not nested, whose slots are its rows.
    pub(super) levels: Option<Levels>,
}

#[derive(Default)]
pub(super) struct Levels {
    pub(super) definitions: Vec<u8>,
    pub(super) repetitions: Vec<u8>,
    /// The first slot of each row.
    pub(super) row_starts: Vec<u32>,
}

/// Values in Parquet's plain encoding, one after the other. A boolean takes a whole byte.
pub(super) struct Values {
    bytes: Vec<u8>,
    /// The size of each value, or `None` if each starts with its length.
    pub(super) width: Option<usize>,
    /// Without a width, where each value starts, and where the last ends.
    starts: Vec<u32>,
    len: usize,
}

impl Leaf {
    pub(super) fn greatest_definition(&self) -> usize {
        self.path.iter().filter(|&&field| field != Repetition::REQUIRED).count()
    }

    pub(super) fn greatest_repetition(&self) -> usize {
        self.descriptor.max_rep_level() as usize
    }
}

impl LeafColumn {
    pub(super) fn new(leaf: Arc<Leaf>, dictionary: Arc<Values>) -> LeafColumn {
        let is_nested = leaf.greatest_repetition() > 0 || leaf.greatest_definition() > 1;
        LeafColumn {
            plain: Values::new(&leaf.descriptor),
            levels: is_nested.then(Levels::default),
            leaf,
            dictionary,
            slots: Vec::new(),
            indexed: 0,
            has_nulls: false,
        }
    }

    /// The memory that it takes, apart from the dictionary.
    pub(super) fn bytes(&self) -> usize {
        let slot = size_of::<u32>() + if self.levels.is_some() { 2 * size_of::<u8>() } else { 0 };
        self.slots.len() * slot + self.plain.bytes.len() + size_of_val(&self.plain.starts[..])
    }
}

impl Values {
    pub(super) fn new(descriptor: &ColumnDescriptor) -> Values {
        let width = match descriptor.physical_type() {
            Physical::BOOLEAN => Some(1),
            Physical::INT32 | Physical::FLOAT => Some(4),
            Physical::INT64 | Physical::DOUBLE => Some(8),
            Physical::INT96 => Some(12),
            Physical::FIXED_LEN_BYTE_ARRAY => Some(descriptor.type_length().max(0) as usize),
            Physical::BYTE_ARRAY => None,
        };
        Values { bytes: Vec::new(), width, starts: vec![0], len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn encoded(&self) -> &[u8] {
        &self.bytes
    }

    /// The encoded form of some neighbouring values.
    #[inline]
    pub(super) fn stored(&self, first: u32, count: usize) -> &[u8] {
        let first = first as usize;
        match self.width {
            Some(width) => &self.bytes[first * width..][..count * width],
            None => &self.bytes[self.starts[first] as usize..self.starts[first + count] as usize],
        }
    }

    #[inline]
    pub(super) fn get(&self, position: u32) -> &[u8] {
        &self.stored(position, 1)[if self.width.is_some() { 0 } else { PREFIX_BYTES }..]
    }

    /// A value's first eight bytes as a big-endian number, with zeros past its end.
    #[inline]
    pub(super) fn prefix(&self, position: u32) -> u64 {
        let (at, value) = (position as usize, self.get(position));
        let start =
            self.width.map_or_else(|| self.starts[at] as usize + PREFIX_BYTES, |it| at * it);
        match self.bytes[start..].first_chunk() {
            Some(word) => {
                u64::from_be_bytes(*word)
                    & !(u128::from(u64::MAX) >> (8 * value.len().min(8))) as u64
            }
            None => {
                value.iter().zip((0..8).rev()).map(|(&byte, at)| u64::from(byte) << (8 * at)).sum()
            }
        }
    }

    /// Adds the `count` values that `encoded` starts with, and gives the bytes that they take.
    pub(super) fn append(&mut self, encoded: &[u8], count: usize) -> Option<usize> {
        let (base, mut length) = (self.bytes.len(), 0);
        u32::try_from(base + encoded.len()).ok()?;
        match self.width {
            Some(width) => length = count.checked_mul(width)?,
            None => {
                for _ in 0..count {
                    let prefix = u32::from_le_bytes(*encoded.get(length..)?.first_chunk()?);
                    length = (length + PREFIX_BYTES).checked_add(prefix as usize)?;
                    self.starts.push((base + length) as u32);
                }
            }
        }
        self.bytes.extend_from_slice(encoded.get(..length)?);
        self.len += count;
        Some(length)
    }

    pub(super) fn push(&mut self, value: &[u8]) -> Option<()> {
        if self.width.is_none() {
            self.starts.push(u32::try_from(self.bytes.len() + PREFIX_BYTES + value.len()).ok()?);
            self.bytes.extend((value.len() as u32).to_le_bytes());
        }
        self.bytes.extend_from_slice(value);
        self.len += 1;
        self.width.is_none_or(|width| width == value.len()).then_some(())
    }

    /// Appends the encoded values at these positions.
    pub(super) fn write(&self, positions: &[u32], out: &mut Vec<u8>) {
        match self.width {
            Some(4) => self.write_fixed::<4>(positions, out),
            Some(8) => self.write_fixed::<8>(positions, out),
            Some(width @ ..=SHORT_BYTES) => self.write_short(positions, width, out),
            _ => {
                let runs = positions.chunk_by(|position, next| position + 1 == *next);
                runs.for_each(|run| out.extend_from_slice(self.stored(run[0], run.len())));
            }
        }
    }

    /// Copies a constant number of bytes for each value, which the next value partly overwrites.
    fn write_short(&self, positions: &[u32], width: usize, out: &mut Vec<u8>) {
        let (start, end) = (out.len(), out.len() + positions.len() * width);
        out.resize(end + SHORT_BYTES, 0);
        for (at, &position) in positions.iter().enumerate() {
            let (from, to) =
                (&self.bytes[position as usize * width..], &mut out[start + at * width..]);
            match from.first_chunk::<SHORT_BYTES>() {
                Some(bytes) => to[..SHORT_BYTES].copy_from_slice(bytes),
                None => to[..from.len()].copy_from_slice(from),
            }
        }
        out.truncate(end);
    }

    fn write_fixed<const WIDTH: usize>(&self, positions: &[u32], out: &mut Vec<u8>) {
        let values = self.bytes.as_chunks::<WIDTH>().0;
        out.extend(positions.iter().flat_map(|&position| values[position as usize]));
    }
}
