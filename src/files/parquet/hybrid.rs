//! Parquet's encoding of levels and dictionary indexes, as runs that are repeated or bit-packed.
//!
//! Bit-packed numbers come in groups of eight, so a group of numbers of `width` bits takes `width`
//! bytes.

use bytes::Bytes;

use super::thrift::{read_varint, write_varint};

const GROUP: usize = 8;

/// Calls `$function::<WIDTH>`, so that its shifts are constants, or else `$otherwise`. A group of
/// wider numbers does not fit in a `u128`, and they are rare.
macro_rules! for_width {
    ($width:expr, $function:ident $arguments:tt, $otherwise:expr) => {
        for_width!($width, $function $arguments, $otherwise, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    ($width:expr, $function:ident $arguments:tt, $otherwise:expr, $($each:literal)*) => {
        match $width {
            $($each => $function::<$each> $arguments,)*
            _ => $otherwise,
        }
    };
}

/// The bits that the numbers up to `greatest` need.
pub(super) fn width_for(greatest: usize) -> usize {
    (usize::BITS - greatest.leading_zeros()) as usize
}

/// Reads a few numbers at a time, since a short run can stand for any number of them.
#[derive(Default)]
pub(super) struct Decoder {
    bytes: Bytes,
    width: usize,
    /// Where the next run starts.
    next_run: usize,
    /// How many numbers the current run still has.
    left: usize,
    /// The current run's number, or `None` if it is bit-packed.
    repeated: Option<u32>,
    /// Where the next number of a bit-packed run starts.
    bit: usize,
}

impl Decoder {
    pub(super) fn new(bytes: Bytes, width: usize) -> Option<Decoder> {
        (width <= 32).then(|| Decoder { bytes, width, ..Decoder::default() })
    }

    /// Reads the deprecated BIT_PACKED encoding, which is one run without a header.
    pub(super) fn without_header(bytes: Bytes, width: usize, count: usize) -> Decoder {
        Decoder { next_run: bytes.len(), bytes, width, left: count, ..Decoder::default() }
    }

    /// Appends `count` numbers; `None` if there are not that many.
    pub(super) fn read(&mut self, mut count: usize, out: &mut Vec<u32>) -> Option<()> {
        while count > 0 {
            if self.left == 0 {
                self.start_run()?;
            }
            let (start, taken) = (out.len(), count.min(self.left));
            out.resize(start + taken, self.repeated.unwrap_or(0));
            if self.repeated.is_none() {
                self.unpack(&mut out[start..])?;
            }
            (count, self.left) = (count - taken, self.left - taken);
        }
        Some(())
    }

    /// Passes over the next `count` numbers if the current run shows them all to be `number`.
    pub(super) fn skip_repeats(&mut self, number: u32, count: usize) -> bool {
        let has_run = self.left > 0 || self.start_run().is_some();
        let skips = has_run && self.repeated == Some(number) && self.left >= count;
        self.left -= if skips { count } else { 0 };
        skips
    }

    fn start_run(&mut self) -> Option<()> {
        let mut rest = self.bytes.get(self.next_run..)?;
        let header = u32::try_from(read_varint(&mut rest)?).ok()? as usize;
        let (start, length) = (self.bytes.len() - rest.len(), header >> 1);
        if header & 1 == 0 {
            let number = rest.get(..self.width.div_ceil(8))?;
            (self.left, self.repeated) = (length, Some(word_at(number, 0) as u32));
            self.next_run = start + number.len();
        } else {
            (self.left, self.repeated, self.bit) = (length.checked_mul(GROUP)?, None, start * 8);
            self.next_run = start.saturating_add(length.saturating_mul(self.width));
        }
        Some(())
    }

    fn unpack(&mut self, out: &mut [u32]) -> Option<()> {
        let (bytes, width, first) = (&self.bytes[..], self.width, self.bit);
        self.bit += out.len() * width;
        bytes.get(..self.bit.div_ceil(8))?;
        let one_by_one = |out: &mut [u32], first: usize| {
            for (at, out) in out.iter_mut().enumerate() {
                let bit = first + at * width;
                *out = (word_at(bytes, bit / 8) >> (bit % 8) & ((1 << width) - 1)) as u32;
            }
        };
        let unaligned = (0..GROUP).position(|at| (first + at * width).is_multiple_of(8))?;
        let (head, rest) = out.split_at_mut(unaligned.min(out.len()));
        one_by_one(head, first);
        let first = first + head.len() * width;
        let done = for_width!(width, unpack_groups(&bytes[first / 8..], rest), 0);
        one_by_one(&mut rest[done..], first + done * width);
        Some(())
    }
}

/// Fills `out` as far as it has whole groups, and gives the count of numbers.
fn unpack_groups<const WIDTH: usize>(bytes: &[u8], out: &mut [u32]) -> usize {
    let groups = out.as_chunks_mut::<GROUP>().0.iter_mut().zip(bytes.as_chunks::<WIDTH>().0);
    let count = groups.len() * GROUP;
    for (numbers, packed) in groups {
        let mut word = [0; 16];
        word[..WIDTH].copy_from_slice(packed);
        let word = u128::from_le_bytes(word);
        *numbers = std::array::from_fn(|at| (word >> (at * WIDTH)) as u32 & ((1 << WIDTH) - 1));
    }
    count
}

/// Eight bytes, with zeros past the end.
#[inline]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    match bytes[at..].first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes[at..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Appends one run. Stretches of equal numbers are left to the page's compression.
pub(super) fn encode(numbers: &[u32], width: usize, out: &mut Vec<u8>) {
    let Some(&first) = numbers.first() else { return };
    if numbers.iter().all(|&number| number == first) {
        return encode_repeated(first, numbers.len(), width, out);
    }
    write_varint((numbers.len().div_ceil(GROUP) as u64) << 1 | 1, out);
    pack(numbers, width, out);
}

pub(super) fn encode_repeated(number: u32, count: usize, width: usize, out: &mut Vec<u8>) {
    write_varint((count as u64) << 1, out);
    out.extend(&number.to_le_bytes()[..width.div_ceil(8)]);
}

/// Appends whole groups, with zeros after the last number.
pub(super) fn pack(numbers: &[u32], width: usize, out: &mut Vec<u8>) {
    let end = out.len() + numbers.len().div_ceil(GROUP) * width;
    let done = for_width!(width, pack_groups(numbers, out), 0);
    let (mut word, mut bits) = (0u64, 0);
    for &number in &numbers[done..] {
        word |= u64::from(number) << bits;
        bits += width;
        if bits >= 32 {
            out.extend_from_slice(&(word as u32).to_le_bytes());
            (word, bits) = (word >> 32, bits - 32);
        }
    }
    out.extend_from_slice(&word.to_le_bytes());
    out.resize(end, 0);
}

/// Appends the whole groups of `numbers`, and gives the count of numbers in them.
fn pack_groups<const WIDTH: usize>(numbers: &[u32], out: &mut Vec<u8>) -> usize {
    let (groups, start) = (numbers.as_chunks::<GROUP>().0, out.len());
    out.resize(start + groups.len() * WIDTH, 0);
    for (packed, group) in out[start..].as_chunks_mut::<WIDTH>().0.iter_mut().zip(groups) {
        let half = |first: usize| {
            (0..4).fold(0u64, |word, at| word | u64::from(group[first + at]) << (at * WIDTH))
        };
        let word = u128::from(half(0)) | u128::from(half(4)) << (4 * WIDTH);
        packed.copy_from_slice(&word.to_le_bytes()[..WIDTH]);
    }
    groups.len() * GROUP
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_come_back_in_pieces_of_any_size() {
        for (width, piece) in (1..=32).flat_map(|width| [1, 3, 8, 29].map(|n| (width, n))) {
            let scattered = |n: u32| n.wrapping_mul(0x9E37_79B9) >> (32 - width);
            let numbers: Vec<_> = (0..83).map(scattered).collect();
            let (mut bytes, mut found) = (Vec::new(), Vec::new());
            encode(&numbers, width, &mut bytes);
            let mut decoder = Decoder::new(bytes.into(), width).unwrap();
            numbers.chunks(piece).for_each(|part| decoder.read(part.len(), &mut found).unwrap());
            assert_eq!(found, numbers, "{width} bits, {piece} at a time");
            assert_eq!(decoder.read(GROUP, &mut found), None);
        }
    }
}
