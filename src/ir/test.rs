//! Tests of one value against constants: what the VMs fuse and the index understands.

use std::fmt;

use super::{Cased, Ranges};
use crate::pattern::{Like, Regex, TextSet};
use crate::value::{Fault, QUICK_BYTES, Scratch, Value};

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
    Regex(Box<Regex>),
    Cased(Cased),
}

impl Test {
    /// A test for being one of `texts`.
    pub(crate) fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Test {
        Test::Texts(TextSet::new(texts))
    }

    #[inline]
    pub(crate) fn apply(&self, value: &Value<'_>, scratch: &Scratch) -> Truth {
        match (self, value) {
            (Test::Null, _) => Some(value.is_null()),
            (Test::Ranges(ranges), _) => ranges.holds(value),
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

    #[inline]
    fn holds_for_pattern(&self, text: &str, scratch: &Scratch) -> bool {
        match self {
            Test::Like(like) => like.matches(text),
            Test::Regex(regex) => regex.is_match(text),
            Test::Cased(cased) => cased.holds(text, scratch),
            Test::Null | Test::Ranges(_) | Test::Texts(_) => false,
        }
    }

    /// Charges the row's budget for testing `value`.
    #[inline(always)]
    pub(crate) fn pay(&self, value: &Value<'_>, scratch: &Scratch) -> Result<(), Fault> {
        match value {
            Value::Text(text) if scratch.is_long(text.len()) => self.pay_for_long(text, scratch),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn pay_for_long(&self, text: &str, scratch: &Scratch) -> Result<(), Fault> {
        if matches!(self, Test::Null) {
            return Ok(());
        }
        scratch.spend(self.work_on(text, scratch.work_left()))?;
        scratch.reserve::<u8>(0)
    }

    /// The work of testing `text`, or some number above `most`.
    pub(crate) fn work_on(&self, text: &str, most: usize) -> usize {
        match self {
            Test::Null => 0,
            Test::Ranges(_) | Test::Texts(_) => text.len() / QUICK_BYTES,
            Test::Like(like) => like.work_on(text),
            Test::Regex(regex) => regex.work_on(text, most),
            Test::Cased(cased) => text.len() + cased.on_mapped.work_on(text, most),
        }
    }

    /// Whether the test reads all of a text, so that keeping its answer beats asking again.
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
            Test::Like(like) => {
                let name = if like.is_blind() { "ilike" } else { "like" };
                write!(f, "{name} {}", Value::Text(&like.to_string()))
            }
            Test::Regex(regex) => write!(f, "rlike {}", Value::Text(regex.as_str())),
            Test::Cased(cased) => write!(f, "as {} {}", cased.mapping.name(), cased.on_mapped),
        }
    }
}
