//! A piece of an input as the readers see it, and what they find out about its records.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::Encoding;

use super::halt::Halt;
use crate::files::route::Block;
use crate::value::{Fault, fault};
use crate::vector::BLOCK_ROWS;

pub(super) type Visitor<'v> = dyn FnMut(Block<'_>) + 'v;

/// The most records in a block. Blocks then start at multiples of 64, as bitmaps need.
pub(super) const BLOCK_RECORDS: usize = BLOCK_ROWS;

/// A piece as a string, checked for UTF-8 all at once rather than cell by cell.
pub(super) struct Piece<'b> {
    pub(super) bytes: &'b [u8],
    /// The same, with `?` for each byte that is not UTF-8.
    pub(super) string: Cow<'b, str>,
    /// Whether it is the last of its input.
    pub(super) is_last: bool,
    /// The encoding that it was decoded from.
    encoding: &'static Encoding,
}

/// The complete records of a piece. Blank lines and comments are records too.
#[derive(Default)]
pub(super) struct Records {
    /// Where each record starts, and where the last one ends.
    pub(super) bounds: Vec<u32>,
    /// The lines in all of them.
    pub(super) lines: u64,
    /// The number and the cells of each record that does not have a row's usual shape, in order.
    /// A line that is no JSON object has no cells.
    pub(super) misshapen: Vec<(usize, usize)>,
    pub(super) halt: Option<Halt>,
}

impl<'b> Piece<'b> {
    pub(super) fn new(bytes: &'b [u8], is_last: bool, encoding: &'static Encoding) -> Piece<'b> {
        let repaired = |_| {
            let mut string = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                string.push_str(chunk.valid());
                string.extend(chunk.invalid().iter().map(|_| '?'));
            }
            Cow::Owned(string)
        };
        let string = simdutf8::basic::from_utf8(bytes).map_or_else(repaired, Cow::Borrowed);
        Piece { bytes, string, is_last, encoding }
    }

    pub(super) fn is_valid(&self) -> bool {
        matches!(self.string, Cow::Borrowed(_))
    }

    /// Fails a row if the field that lies at `span` could not be decoded.
    pub(super) fn check_field(&self, name: &str, span: Range<usize>) -> Result<(), Fault> {
        if self.is_valid() || self.bytes[span.clone()] == self.string.as_bytes()[span] {
            return Ok(());
        }
        let encoding = self.encoding.name();
        Err(fault!(
            "INVALID_UTF8_STRING",
            "`{name}` is not {encoding}; name the input's encoding with the setting `encoding`"
        ))
    }
}

impl Records {
    pub(super) fn clear(&mut self) {
        self.bounds.clear();
        self.bounds.push(0);
        self.misshapen.clear();
        (self.lines, self.halt) = (0, None);
    }

    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The bytes of some neighbouring records.
    #[inline]
    pub(super) fn span(&self, records: Range<usize>) -> Range<usize> {
        self.bounds[records.start] as usize..self.bounds[records.end] as usize
    }
}
