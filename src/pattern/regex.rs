//! A Java regular expression that runs in linear time, and so cannot fail.

use super::Needle;

#[derive(Clone, Debug)]
pub(crate) struct Regex {
    regex: ::regex::Regex,
    required: Option<Needle>,
}

impl Regex {
    #[inline]
    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.required.as_ref().is_none_or(|needle| needle.find(text.as_bytes()).is_some())
            && self.regex.is_match(text)
    }

    /// A literal that every match contains.
    pub(crate) fn required(&self) -> Option<&Needle> {
        self.required.as_ref()
    }

    /// The pattern, as it was written.
    pub(crate) fn as_str(&self) -> &str {
        self.regex.as_str()
    }
}
