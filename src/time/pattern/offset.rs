//! Reads and writes offsets from UTC, such as `+05:30` and `GMT-8`.

use std::fmt::{self, Write};

use super::field::Length;
use crate::time::cursor::TimeCursor;
use crate::time::print::write_padded;

#[derive(Clone, Copy, Debug)]
pub(super) struct OffsetStyle {
    /// Whether UTC is `Z` rather than zeros.
    pub(super) zulu: bool,
    pub(super) colons: bool,
    /// The least and the greatest number of parts shown, out of hours, minutes and seconds.
    pub(super) least: usize,
    pub(super) most: usize,
}

/// Reads an offset whose hours have at least `hour_digits` digits, and returns its seconds.
pub(super) fn read_offset(
    cursor: &mut TimeCursor<'_>,
    style: OffsetStyle,
    hour_digits: usize,
) -> Option<i32> {
    if style.zulu && cursor.eat_word("Z") {
        return Some(0);
    }
    let sign = cursor.sign()?;
    let mut seconds = 3600 * cursor.digits(hour_digits, 2).filter(|&hours| hours < 24)?;
    for (part, size) in (1..style.most).zip([60, 1]) {
        let mut ahead = *cursor;
        match (!style.colons || ahead.eat(b':')).then(|| ahead.digits(2, 2)).flatten() {
            Some(count @ ..60) => (seconds, *cursor) = (seconds + count * size, ahead),
            _ if part < style.least => return None,
            _ => break,
        }
    }
    Some(sign * seconds as i32)
}

pub(super) fn read_gmt_offset(cursor: &mut TimeCursor<'_>, length: Length) -> Option<i32> {
    cursor.eat_word("GMT").then_some(())?;
    if !matches!(cursor.peek(), Some(b'+' | b'-')) {
        return Some(0);
    }
    let least = if length == Length::Full { 2 } else { 1 };
    read_offset(cursor, OffsetStyle { zulu: false, colons: true, least, most: 3 }, least)
}

pub(super) fn write_gmt_offset(out: &mut impl Write, offset: i32, length: Length) -> fmt::Result {
    out.write_str("GMT")?;
    let least = if length == Length::Full { 2 } else { 1 };
    let style = OffsetStyle { zulu: false, colons: true, least, most: 3 };
    if offset == 0 { Ok(()) } else { write_offset(out, offset, style, least) }
}

pub(super) fn write_offset(
    out: &mut impl Write,
    offset: i32,
    style: OffsetStyle,
    hour_digits: usize,
) -> fmt::Result {
    let seconds = u64::from(offset.unsigned_abs());
    let parts = &[seconds / 3600, seconds / 60 % 60, seconds % 60][..style.most];
    let needed = parts.iter().rposition(|&part| part != 0).map_or(0, |last| last + 1);
    if needed == 0 && style.zulu {
        return out.write_char('Z');
    }
    out.write_char(if offset < 0 && needed > 0 { '-' } else { '+' })?;
    write_padded(out, parts[0], hour_digits)?;
    parts[1..needed.max(style.least)].iter().try_for_each(|&part| {
        out.write_str(if style.colons { ":" } else { "" })?;
        write_padded(out, part, 2)
    })
}
