//! Guesses where a record ends, without reading the text from its start.

use super::dialect::Dialect;
use crate::files::text::lines::last_line_end;

/// How far back a quote is sought. A longer cell is rare, and only makes the guess wrong.
const WINDOW_BYTES: usize = 16 << 10;

/// The end of `lines`, or an earlier line end if the nearest quote seems to open a cell. A wrong
/// guess costs only time.
pub(in crate::files::text) fn likely_record_end(lines: &[u8], dialect: Dialect) -> usize {
    let Some(quote) = dialect.quote else { return lines.len() };
    let floor = lines.len().saturating_sub(WINDOW_BYTES);
    let (mut end, mut searched) = (lines.len(), lines.len());
    while let Some(last) = lines.get(floor..searched).and_then(|near| memchr::memrchr(quote, near))
    {
        let behind = floor + last + 1;
        let quotes = lines[floor..behind].iter().rev().take_while(|&&byte| byte == quote).count();
        searched = behind - quotes;
        if quotes % 2 == 0 {
            continue;
        }
        let starts_cell = lines[..searched].last().is_none_or(|&byte| dialect.ends_cell(byte));
        if !starts_cell || dialect.ends_cell(lines[behind]) {
            break;
        }
        let Some(earlier) = last_line_end(&lines[..=searched]) else { return lines.len() };
        (end, searched) = (earlier, earlier);
    }
    end
}
