//! Where the scanner found a value.

use std::ops::Range;

/// The place of a value in the scanned text. A missing value has an empty span.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    /// The start of the value's lead, from which its key can be read again.
    pub(super) lead: u32,
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) form: Form,
}

/// How a value is decoded.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Missing,
    /// A number, a keyword, or a string without escapes.
    Plain,
    /// An array, an object or any string, which is built in full.
    Whole,
    /// An object of which only the projection's members are built. Each has a span of its own.
    Partial,
}

impl Span {
    /// Whether the value is a number, a keyword, or a string without escapes.
    #[cfg(feature = "files")]
    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        self.form == Form::Plain
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
