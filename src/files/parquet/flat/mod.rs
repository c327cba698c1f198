//! The fast way to copy the usual column: not nested, and plain or with a dictionary.
//!
//! A general writer hashes every value to build a dictionary, once for each output. Here values stay
//! the bytes that they were stored as, and an output's dictionary is the part of the input's that
//! it uses.

mod bounds;
mod decode;
mod encode;
mod hybrid;

use self::bounds::Bounds;

/// In place of an entry's number.
const NULL: u32 = u32::MAX;

pub(super) struct FlatColumn {
    entries: Entries,
    /// How many of the first entries are the dictionary.
    dictionary_len: usize,
    /// Each row's entry.
    rows: Vec<u32>,
    bounds: Bounds,
    /// For each entry of the dictionary, its number in the output being written, or `NULL`.
    renumbered: Vec<u32>,
}

/// Values in Parquet's plain encoding, one after the other.
struct Entries {
    bytes: Vec<u8>,
    /// The size of each, or `None` if each starts with its length.
    width: Option<usize>,
    /// Without a width, where each starts, and where the last ends.
    starts: Vec<u32>,
}

/// The length that stands before a byte array.
const PREFIX_BYTES: usize = 4;

impl Entries {
    fn len(&self) -> usize {
        self.width.map_or(self.starts.len() - 1, |width| self.bytes.len() / width)
    }

    /// The encoded form of some neighbouring entries.
    #[inline]
    fn stored(&self, first: u32, count: usize) -> &[u8] {
        let first = first as usize;
        match self.width {
            Some(width) => &self.bytes[first * width..][..count * width],
            None => &self.bytes[self.starts[first] as usize..self.starts[first + count] as usize],
        }
    }

    #[inline]
    fn value(&self, entry: u32) -> &[u8] {
        &self.stored(entry, 1)[if self.width.is_some() { 0 } else { PREFIX_BYTES }..]
    }

    /// Adds the `count` values that `page` starts with.
    fn append(&mut self, page: &[u8], count: usize) -> Option<()> {
        let (base, mut length) = (self.bytes.len(), 0);
        u32::try_from(base + page.len()).ok()?;
        match self.width {
            Some(width) => length = count.checked_mul(width)?,
            None => {
                for _ in 0..count {
                    let prefix = page.get(length..)?.first_chunk()?;
                    length =
                        (length + PREFIX_BYTES).checked_add(u32::from_le_bytes(*prefix) as usize)?;
                    self.starts.push((base + length) as u32);
                }
            }
        }
        self.bytes.extend_from_slice(page.get(..length)?);
        Some(())
    }

    fn write(&self, entries: &[u32], out: &mut Vec<u8>) {
        match self.width {
            Some(4) => self.write_fixed::<4>(entries, out),
            Some(8) => self.write_fixed::<8>(entries, out),
            _ => {
                let runs = entries.chunk_by(|entry, next| entry + 1 == *next);
                runs.for_each(|run| out.extend_from_slice(self.stored(run[0], run.len())));
            }
        }
    }

    fn write_fixed<const WIDTH: usize>(&self, entries: &[u32], out: &mut Vec<u8>) {
        let (values, start) = (self.bytes.as_chunks::<WIDTH>().0, out.len());
        out.resize(start + entries.len() * WIDTH, 0);
        let places = out[start..].as_chunks_mut().0.iter_mut();
        places.zip(entries).for_each(|(place, &entry)| *place = values[entry as usize]);
    }
}
