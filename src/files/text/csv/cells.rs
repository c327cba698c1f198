//! Where the cells of one record are.

use std::ops::Range;

use super::dialect::Dialect;
use super::scan::BEFORE_START;

#[derive(Clone, Copy)]
pub(super) struct Cells<'t> {
    /// The separator before the record, and the one behind each cell.
    separators: &'t [u32],
    /// Where the last cell ends, which in CRLF is before its separator.
    end: usize,
}

impl<'t> Cells<'t> {
    /// A record without cells, so NULL in every column.
    pub(super) const NONE: Cells<'static> = Cells { separators: &[BEFORE_START], end: 0 };

    #[inline]
    pub(super) fn new(separators: &'t [u32], bytes: &[u8]) -> Cells<'t> {
        let last = separators[separators.len() - 1] as usize;
        let is_crlf = bytes.get(last.wrapping_sub(1)..=last) == Some(b"\r\n");
        Cells { separators, end: last - usize::from(is_crlf) }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.separators.len() - 1
    }

    /// The cell's bytes, which are none if the record is too short to have it.
    #[inline]
    pub(super) fn span(self, column: usize) -> Range<usize> {
        match self.separators.get(column..column + 2) {
            Some(&[before, behind]) => {
                before.wrapping_add(1) as usize..self.end.min(behind as usize)
            }
            _ => 0..0,
        }
    }

    /// The record without its line end.
    pub(super) fn content(self) -> Range<usize> {
        self.separators[0].wrapping_add(1) as usize..self.end
    }

    #[inline]
    pub(super) fn next_record(self, bytes: &[u8]) -> usize {
        bytes.len().min(self.separators[self.len()] as usize + 1)
    }

    pub(super) fn is_blank(self, bytes: &[u8]) -> bool {
        self.len() == 1 && self.is_blank_from(0, bytes)
    }

    /// Whether the cells from `column` on hold nothing but spaces.
    pub(super) fn is_blank_from(self, column: usize, bytes: &[u8]) -> bool {
        (column..self.len()).all(|column| bytes[self.span(column)].trim_ascii().is_empty())
    }

    pub(super) fn is_comment(self, bytes: &[u8], dialect: Dialect) -> bool {
        dialect.comment.is_some_and(|comment| bytes[self.content()].starts_with(&[comment]))
    }
}
