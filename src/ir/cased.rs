//! A test of `upper(text)`, `lower(text)` or `initcap(text)` that seldom has to change the case.

use std::sync::Arc;

use super::{Kernel, Test, Truth};
use crate::value::{Scratch, Value};

/// The characters beyond ASCII whose upper or lower case has an ASCII letter in it.
pub(crate) const CHANGING_INTO_ASCII: &str = "ßİıŉſǰẖẗẘẙẚ\u{212a}ﬀﬁﬂﬃﬄﬅﬆ";

pub(crate) struct Cased {
    pub(crate) mapping: Kernel,
    pub(crate) on_mapped: Arc<Test>,
    /// The characters that make it necessary to map a text; `None` stands for all beyond ASCII.
    pub(crate) unusual: Option<Box<[char]>>,
    /// The test that any other text must pass, as it is, to pass once mapped.
    pub(crate) on_unmapped: Box<Test>,
    /// Whether passing `on_unmapped` is enough.
    pub(crate) unmapped_decides: bool,
}

impl Cased {
    #[inline]
    pub(crate) fn holds(&self, text: &str, scratch: &Scratch) -> bool {
        if self.is_unusual(text) {
            return self.holds_once_mapped(text, scratch);
        }
        let passes = match &*self.on_unmapped {
            Test::Like(like) => like.matches(text),
            Test::Texts(texts) => texts.position(text).is_some(),
            _ => false,
        };
        if self.unmapped_decides { passes } else { passes && self.holds_once_mapped(text, scratch) }
    }

    #[inline]
    fn is_unusual(&self, text: &str) -> bool {
        match self.unusual.as_deref() {
            Some([]) => false,
            Some(chars) => {
                !text.is_ascii()
                    && text.chars().any(|char| !char.is_ascii() && chars.contains(&char))
            }
            None => !text.is_ascii(),
        }
    }

    #[inline(never)]
    pub(crate) fn holds_once_mapped(&self, text: &str, scratch: &Scratch) -> bool {
        let mapped = self.mapping.run_unlimited(Value::Text(text), scratch);
        self.on_mapped.apply(&mapped, scratch) == Truth::True
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_characters_that_change_into_ascii_are_unicodes() {
        let changes =
            |char: &char| char.to_uppercase().chain(char.to_lowercase()).any(|to| to.is_ascii());
        assert_eq!(
            ('\u{80}'..=char::MAX).filter(changes).collect::<String>(),
            super::CHANGING_INTO_ASCII
        );
    }
}
