//! Tests of one value against constants: what the VMs fuse and the index understands.

use std::fmt;
use std::sync::Arc;

use super::{Kernel, Ranges};
use crate::pattern::{Like, Regex, TextSet};
use crate::value::{Scratch, Value};

/// SQL's three truth values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Truth {
    False,
    True,
    Null,
}

impl From<Option<bool>> for Truth {
    #[inline]
    fn from(holds: Option<bool>) -> Truth {
        holds.map_or(Truth::Null, |holds| if holds { Truth::True } else { Truth::False })
    }
}

impl From<Value<'_>> for Truth {
    #[inline]
    fn from(value: Value<'_>) -> Truth {
        match value {
            Value::Bool(holds) => Some(holds).into(),
            _ => Truth::Null,
        }
    }
}

impl From<Truth> for Value<'_> {
    #[inline]
    fn from(truth: Truth) -> Self {
        (truth != Truth::Null).then_some(truth == Truth::True).into()
    }
}

/// A test never fails, and all but [`Test::Null`] are NULL for NULL.
#[repr(u8)]
pub(crate) enum Test {
    Null,
    Ranges(Ranges),
    Texts(TextSet),
    Like(Like),
    Regex(Regex),
    Cased(Cased),
}

/// A test of `upper(text)` or its kin, which seldom has to build that.
pub(crate) struct Cased {
    pub(crate) mapping: Kernel,
    pub(crate) on_mapped: Arc<Test>,
    /// Gives the same answers on text that needs no mapping. Without it, all such text fails.
    pub(crate) on_unmapped: Option<Box<Test>>,
    /// Whether the test sees nothing of a character beyond ASCII, unless that maps into ASCII.
    pub(crate) sees_only_ascii: bool,
}

impl Cased {
    #[inline]
    pub(crate) fn needs_mapping(&self, text: &str) -> bool {
        !text.is_ascii() && (!self.sees_only_ascii || text.chars().any(changes_case_into_ascii))
    }

    #[inline(never)]
    pub(crate) fn holds_once_mapped(&self, text: &str, scratch: &Scratch) -> bool {
        let mapped = self.mapping.run_unlimited(&[Value::Text(text)], scratch);
        self.on_mapped.apply(mapped, scratch) == Truth::True
    }
}

/// The characters beyond ASCII whose upper or lower case has an ASCII letter in it.
fn changes_case_into_ascii(char: char) -> bool {
    matches!(char, 'ß' | 'İ' | 'ı' | 'ŉ' | 'ſ' | 'ǰ' | 'ẖ'..='ẚ' | '\u{212a}' | 'ﬀ'..='ﬆ')
}

impl Test {
    /// A test for being one of `texts`.
    pub(crate) fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Test {
        Test::Texts(TextSet::new(texts))
    }

    #[inline]
    pub(crate) fn apply(&self, value: Value<'_>, scratch: &Scratch) -> Truth {
        match (self, value) {
            (Test::Null, _) => Some(value.is_null()),
            (Test::Ranges(ranges), _) => {
                ranges.domain().ordinal(value).map(|at| ranges.contains(at))
            }
            (_, Value::Text(text)) => Some(self.holds_for_text(text, scratch)),
            _ => None,
        }
        .into()
    }

    #[inline]
    pub(crate) fn holds_for_text(&self, text: &str, scratch: &Scratch) -> bool {
        match self {
            Test::Texts(texts) => texts.position(text).is_some(),
            _ => self.holds_for_pattern(text, scratch),
        }
    }

    fn holds_for_pattern(&self, text: &str, scratch: &Scratch) -> bool {
        let test = match self {
            Test::Cased(cased) if cased.needs_mapping(text) => {
                return cased.holds_once_mapped(text, scratch);
            }
            Test::Cased(Cased { on_unmapped: Some(test), .. }) => test,
            _ => self,
        };
        match test {
            Test::Texts(texts) => texts.position(text).is_some(),
            Test::Like(like) => like.matches(text),
            Test::Regex(regex) => regex.is_match(text),
            Test::Null | Test::Ranges(_) | Test::Cased(_) => false,
        }
    }

    /// Whether it reads all of a text, so that keeping its answer beats asking again.
    pub(crate) fn is_costly(&self) -> bool {
        match self {
            Test::Null | Test::Ranges(_) | Test::Texts(_) => false,
            Test::Like(like) => like.searches(),
            Test::Regex(_) | Test::Cased(_) => true,
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Test::Null => f.write_str("is null"),
            Test::Ranges(ranges) => write!(f, "in {} range(s)", ranges.as_slice().len()),
            Test::Texts(texts) => {
                write!(f, "in {}", Value::Array(&texts.iter().map(Value::Text).collect::<Vec<_>>()))
            }
            Test::Like(like) => write!(f, "like {}", Value::Text(&like.to_string())),
            Test::Regex(regex) => write!(f, "rlike {}", Value::Text(regex.as_str())),
            Test::Cased(cased) => write!(f, "as {} {}", cased.mapping.name(), cased.on_mapped),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_characters_that_change_case_into_ascii_are_unicodes() {
        for char in '\u{80}'..=char::MAX {
            let into_ascii = char.to_uppercase().chain(char.to_lowercase()).any(|to| to.is_ascii());
            assert_eq!(super::changes_case_into_ascii(char), into_ascii, "{char:?}");
        }
    }
}
