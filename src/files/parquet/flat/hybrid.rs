//! Parquet's encoding of small integers, as runs that are either repeated or bit-packed.

/// Replaces `out` with `count` numbers of `width` bits; `None` if `bytes` does not hold them.
pub(super) fn decode(mut bytes: &[u8], width: u8, count: usize, out: &mut Vec<u32>) -> Option<()> {
    let width = usize::from(width);
    let mask = (1u64 << Some(width).filter(|&width| width <= 32)?) - 1;
    out.clear();
    while out.len() < count {
        let header = read_varint(&mut bytes)?;
        let (length, wanted) = (header >> 1, count - out.len());
        let used = if header & 1 == 0 {
            let value = word_at(bytes.get(..width.div_ceil(8))?, 0) as u32;
            out.resize(out.len() + length.min(wanted), value);
            width.div_ceil(8)
        } else {
            let values = length.saturating_mul(8).min(wanted);
            bytes.get(..(values * width).div_ceil(8))?;
            let value = |bit: usize| (word_at(bytes, bit / 8) >> (bit % 8) & mask) as u32;
            out.extend((0..values).map(|at| value(at * width)));
            length.saturating_mul(width).min(bytes.len())
        };
        bytes = &bytes[used..];
    }
    Some(())
}

/// Eight bytes, with zeros past the end.
#[inline]
fn word_at(bytes: &[u8], at: usize) -> u64 {
    match bytes[at..].first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes[at..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Appends one run. Stretches of equal values are left to the page's compression.
pub(super) fn encode(values: &[u32], width: u8, out: &mut Vec<u8>) {
    let (Some(&first), width) = (values.first(), usize::from(width)) else { return };
    if values.iter().all(|&value| value == first) {
        write_varint(values.len() << 1, out);
        return out.extend(&first.to_le_bytes()[..width.div_ceil(8)]);
    }
    let groups = values.len().div_ceil(8);
    write_varint(groups << 1 | 1, out);
    let end = out.len() + groups * width;
    let (mut word, mut bits) = (0u64, 0);
    for &value in values {
        word |= u64::from(value) << bits;
        bits += width;
        if bits >= 32 {
            out.extend_from_slice(&(word as u32).to_le_bytes());
            (word, bits) = (word >> 32, bits - 32);
        }
    }
    out.extend_from_slice(&word.to_le_bytes());
    out.resize(end, 0);
}

fn read_varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    let groups = bytes.split_off(..length)?.iter().rev();
    usize::try_from(groups.fold(0u64, |number, byte| number << 7 | u64::from(byte & 0x7F))).ok()
}

fn write_varint(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
