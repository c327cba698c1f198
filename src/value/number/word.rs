//! Reads a number of up to eight characters as one machine word. Unlike a loop over its digits, this
//! has no branch that depends on a number's length or on the place of its point.

use std::hint::select_unpredictable;

use super::parse::short_number;

const ONES: u64 = 0x0101_0101_0101_0101;

/// [`short_number`] of the first `length` bytes of `text`. It is quicker if `text` goes on.
#[inline(always)]
pub(crate) fn parse_short(text: &[u8], length: usize, point: u8) -> Option<(i64, Option<u8>)> {
    let sign = usize::from(*text.first()? == b'-');
    let count = length.wrapping_sub(sign);
    let Some(word) = text[sign..].first_chunk().filter(|_| (1..=8).contains(&count)) else {
        return short_number(text.get(..length)?, point);
    };
    // Each digit's value, with the last in the top byte and zeros before the first.
    let values = (u64::from_le_bytes(*word) ^ (ONES * u64::from(b'0'))) << (64 - 8 * count);
    // The lowest bit of each byte that is above 9. A carry can only flag a further byte.
    let others = ((values | values.wrapping_add(ONES * 0x76)) >> 7) & ONES;
    let (has_point, before_point) = (others != 0, others.wrapping_sub(1));
    let is_number = (others & before_point == 0)
        & (values & others.wrapping_mul(0xFF) == others.wrapping_mul(u64::from(point ^ b'0')))
        & (count > usize::from(has_point));
    let closed_up = ((values & before_point) << 8) | (values & !((before_point << 8) | 0xFF));
    let digits = select_unpredictable(has_point, closed_up, values);

    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00FF_00FF_00FF_00FF;
    let quads = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_FFFF_0000_FFFF;
    let size = ((quads & 0xFFFF) * 10_000 + (quads >> 32)) as i64;
    let places = has_point.then_some((others.leading_zeros() / 8) as u8);
    is_number.then_some((select_unpredictable(sign == 1, -size, size), places))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_read_as_the_loop_reads_it() {
        const BYTES: [u8; 7] = *b"09.-:/\xFF";
        for (stem, code) in ["", "123", "-4.56", "-98765"]
            .into_iter()
            .flat_map(|stem| (0..7 * 7 * 7 * 7).map(move |code| (stem, code)))
        {
            let tail = [1, 7, 49, 343].map(|step| BYTES[code / step % 7]);
            let text = [stem.as_bytes(), &tail, b"12345678"].concat();
            for length in 0..=stem.len() + tail.len() {
                let expected = short_number(&text[..length], b'.');
                assert_eq!(parse_short(&text, length, b'.'), expected, "{:?}", &text[..length]);
            }
        }
    }
}
