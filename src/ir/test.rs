//! Tests of one value against constants: what the VMs fuse and the index understands.

use hashbrown::HashSet;

use super::Ranges;
use crate::pattern::{Like, Regex};
use crate::value::{Scratch, Value};

/// SQL's three truth values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Truth {
    False,
    True,
    Null,
}

impl From<Truth> for Value<'_> {
    fn from(truth: Truth) -> Self {
        (truth != Truth::Null).then_some(truth == Truth::True).into()
    }
}

/// A test never fails, and all but [`Test::Null`] are NULL for NULL.
pub(crate) enum Test {
    Null,
    Ranges(Ranges),
    Texts(HashSet<Box<str>>),
    Like(Like),
    Regex(Regex),
}

impl Test {
    /// A test for being one of `texts`.
    pub(crate) fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Test {
        Test::Texts(texts.into_iter().map(Into::into).collect())
    }

    pub(crate) fn apply(&self, value: Value<'_>, _: &Scratch) -> Truth {
        let holds = match (self, value) {
            (Test::Null, _) => Some(value.is_null()),
            (Test::Ranges(ranges), _) => {
                ranges.domain().ordinal(value).map(|at| ranges.contains(at))
            }
            (Test::Texts(texts), Value::Text(text)) => Some(texts.contains(text)),
            (Test::Like(like), Value::Text(text)) => Some(like.matches(text)),
            (Test::Regex(regex), Value::Text(text)) => Some(regex.is_match(text)),
            _ => None,
        };
        holds.map_or(Truth::Null, |holds| if holds { Truth::True } else { Truth::False })
    }
}
