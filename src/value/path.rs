//! Dotted names such as `log.file.name`, which data may hold as nested objects, as one key with dots
//! in it, or as a mix of the two.

use std::ops::Range;

/// The parts of a dotted name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DottedName {
    text: String,
    /// Where each part starts in `text`, and where one more would.
    starts: Vec<usize>,
}

impl DottedName {
    pub(crate) fn new(parts: &[&str]) -> DottedName {
        let mut starts = vec![0];
        parts.iter().for_each(|part| starts.push(starts[starts.len() - 1] + part.len() + 1));
        DottedName { text: parts.join("."), starts }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn parts(&self) -> usize {
        self.starts.len() - 1
    }

    /// The key that spells some neighbouring parts at once.
    #[inline]
    pub(crate) fn key(&self, parts: Range<usize>) -> &str {
        &self.text[self.starts[parts.start]..self.starts[parts.end] - 1]
    }
}
