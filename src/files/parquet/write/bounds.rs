//! The statistics of a column chunk, by which later readers skip it.

use parquet::basic::{ConvertedType, SortOrder, Type as Physical};
use parquet::schema::types::ColumnDescriptor;

use crate::files::parquet::column::Values;
use crate::files::parquet::thrift::write_struct;

/// Longer bounds would swell the footer, and are left out.
const LONGEST_BOUND: usize = 256;

const SIGN: u64 = 1 << 63;

/// Appends Thrift's `Statistics` of a chunk. `parts` lists its values by their positions.
pub(super) fn write_statistics(
    descriptor: &ColumnDescriptor,
    parts: [(&Values, &[u32]); 2],
    nulls: usize,
    out: &mut Vec<u8>,
) {
    use {Physical::*, SortOrder::*};
    let is_float = matches!(descriptor.physical_type(), FLOAT | DOUBLE);
    let mut numbers = [[0; 8]; 2];
    let ends = match (descriptor.physical_type(), descriptor.sort_order()) {
        (FLOAT, _) => float_ends::<4>(parts, f32::INFINITY.to_bits().into(), &mut numbers),
        (DOUBLE, _) => float_ends::<8>(parts, f64::INFINITY.to_bits(), &mut numbers),
        (INT32, order @ (SIGNED | UNSIGNED)) => integer_ends::<4>(parts, order, &mut numbers),
        (INT64, order @ (SIGNED | UNSIGNED)) => integer_ends::<8>(parts, order, &mut numbers),
        (FIXED_LEN_BYTE_ARRAY, SIGNED) => byte_ends(parts, SIGN),
        (BOOLEAN | FIXED_LEN_BYTE_ARRAY | BYTE_ARRAY, UNSIGNED) => byte_ends(parts, 0),
        _ => None,
    };
    // Some readers refuse a whole file for a bound of a string that is not UTF-8.
    let is_text = descriptor.converted_type() == ConvertedType::UTF8;
    let is_fit =
        |end: &&[u8]| end.len() <= LONGEST_BOUND && (!is_text || str::from_utf8(end).is_ok());
    write_struct(out, |statistics| {
        statistics.i64(3, nulls as u64);
        if let Some([least, greatest]) = ends.filter(|ends| ends.iter().all(is_fit)) {
            statistics.binary(5, greatest);
            statistics.binary(6, least);
            if is_float {
                // The count of NaNs.
                statistics.i64(9, 0);
            }
        }
    });
}

/// The least and greatest `key` of some numbers of `WIDTH` bytes.
fn key_ends<const WIDTH: usize>(
    parts: [(&Values, &[u32]); 2],
    key: impl Fn(u64) -> u64,
) -> Option<[u64; 2]> {
    let (mut least, mut greatest) = (u64::MAX, 0);
    for (values, positions) in parts {
        let values = values.encoded().as_chunks::<WIDTH>().0;
        for &position in positions {
            let mut bits = [0; 8];
            bits[..WIDTH].copy_from_slice(&values[position as usize]);
            let key = key(u64::from_le_bytes(bits));
            (least, greatest) = (least.min(key), greatest.max(key));
        }
    }
    (least <= greatest).then_some([least, greatest])
}

fn integer_ends<'n, const WIDTH: usize>(
    parts: [(&Values, &[u32]); 2],
    order: SortOrder,
    numbers: &'n mut [[u8; 8]; 2],
) -> Option<[&'n [u8]; 2]> {
    let sign = u64::from(order == SortOrder::SIGNED) << (8 * WIDTH - 1);
    *numbers = key_ends::<WIDTH>(parts, |bits| bits ^ sign)?.map(|key| (key ^ sign).to_le_bytes());
    Some(numbers.each_ref().map(|number| &number[..WIDTH]))
}

/// Readers disagree about NaN, so a chunk that has one gets no bounds.
fn float_ends<'n, const WIDTH: usize>(
    parts: [(&Values, &[u32]); 2],
    infinity: u64,
    numbers: &'n mut [[u8; 8]; 2],
) -> Option<[&'n [u8]; 2]> {
    let (sign, all) = (SIGN >> (64 - 8 * WIDTH), u64::MAX >> (64 - 8 * WIDTH));
    let keys = key_ends::<WIDTH>(parts, |bits| bits ^ if bits & sign == 0 { sign } else { all })?;
    let [least, greatest] = keys.map(|key| key ^ if key & sign == 0 { all } else { sign });
    if (least & !sign).max(greatest & !sign) > infinity {
        return None;
    }
    // The format asks for -0 as a lower bound of zero, and for +0 as an upper one.
    let ends = [if least == 0 { sign } else { least }, if greatest == sign { 0 } else { greatest }];
    *numbers = ends.map(u64::to_le_bytes);
    Some(numbers.each_ref().map(|number| &number[..WIDTH]))
}

/// Compares the first eight bytes as one number, with `sign` flipped, and the rest only on a tie.
fn byte_ends<'v>(parts: [(&'v Values, &[u32]); 2], sign: u64) -> Option<[&'v [u8]; 2]> {
    let keyed =
        |values: &'v Values, position| (values.prefix(position) ^ sign, values.get(position));
    let first =
        parts.iter().find_map(|(values, positions)| Some(keyed(values, *positions.first()?)))?;
    let (mut least, mut greatest) = (first, first);
    for (values, positions) in parts {
        for &position in positions {
            let next = keyed(values, position);
            if next.0 <= least.0 {
                least = least.min(next);
            }
            if next.0 >= greatest.0 {
                greatest = greatest.max(next);
            }
        }
    }
    Some([least.1, greatest.1])
}
