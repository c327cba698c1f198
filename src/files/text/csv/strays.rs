//! Quotes that were meant as text. Two of them would make one cell of all the rows in between.

use memchr::{memchr_iter, memchr2, memmem};

use super::cells::Cells;
use super::dialect::Dialect;
use super::scan::Structure;
use crate::files::text::halt::Halt;
use crate::files::text::lines::count_lines;

/// The first cell within `bytes` that spans lines and goes on behind its closing quote.
pub(super) fn text_after_long_cell(
    structure: &Structure,
    bytes: &[u8],
    dialect: Dialect,
) -> Option<Halt> {
    structure.has_quoted_line_end.then_some(())?;
    let mut afters = structure.after_closing_quotes(bytes, dialect);
    afters.find_map(|after| {
        let cell = structure.cell_around(after)?;
        memchr2(b'\n', b'\r', &bytes[cell.start..after])?;
        (!bytes[after..cell.end].trim_ascii().is_empty()).then(|| Halt::TextAfterQuote {
            lines: [cell.start, after].map(|at| count_lines(&bytes[..at])),
            has_backslash: has_backslash_quote(&bytes[cell], dialect),
        })
    })
}

/// The first record of several lines that may just as well be rows of this `width`.
pub(super) fn quoted_rows(
    structure: &Structure,
    bytes: &[u8],
    dialect: Dialect,
    width: usize,
) -> Option<Halt> {
    (structure.has_quoted_line_end && width > 1).then_some(())?;
    let mut records = structure.records().map(|separators| Cells::new(separators, bytes).content());
    let record = records.find(|record| {
        let text = &bytes[record.clone()];
        memchr2(b'\n', b'\r', text).is_some() && looks_like_rows(text, dialect, width)
    })?;
    Some(Halt::QuotedRows { lines: [record.start, record.end].map(|at| count_lines(&bytes[..at])) })
}

/// Files with tabs often quote nothing, so there it is enough that each line is a whole row. Other
/// files do quote prose, whose lines can have that width by chance. So theirs must have no space
/// after a delimiter, and be three or more, or have the lone quotes that mean "ditto".
fn looks_like_rows(record: &[u8], dialect: Dialect, width: usize) -> bool {
    let lines =
        || record.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty());
    let has_ditto = |line: &[u8]| {
        line.split(|&byte| byte == dialect.delimiter).any(|cell| cell == dialect.quote.as_slice())
    };
    let is_prose =
        || dialect.space().is_empty() && memmem::find(record, &[dialect.delimiter, b' ']).is_some();
    lines().all(|line| unquoted_width(line, dialect) == width)
        && (dialect.delimiter == b'\t'
            || (lines().count() > 2 || lines().all(has_ditto)) && !is_prose())
}

/// The cells of a line if its quotes are text.
pub(super) fn unquoted_width(line: &[u8], dialect: Dialect) -> usize {
    memchr_iter(dialect.delimiter, line).count() + 1
}

/// Whether `text` has `\"`, and the dialect has no escape character to give that a meaning.
pub(super) fn has_backslash_quote(text: &[u8], dialect: Dialect) -> bool {
    let quote = dialect.quote.filter(|_| dialect.escape.is_none());
    quote.is_some_and(|quote| memmem::find(text, &[b'\\', quote]).is_some())
}
