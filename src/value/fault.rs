//! Why a value could not be computed.

use std::borrow::Cow;
use std::fmt;

/// The cause of a failed row.
///
/// The message leaves the row's values out, as the VM adds them. So a fault is cheap to make, and
/// failures can be grouped by cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    code: &'static str,
    message: Cow<'static, str>,
}

/// `fault!("DIVIDE_BY_ZERO", "division by zero")`; a message without arguments allocates nothing.
macro_rules! fault {
    ($code:expr, $($message:tt)+) => {
        $crate::value::Fault::new($code, format_args!($($message)+))
    };
}
pub(crate) use fault;

impl Fault {
    const LIMIT: &str = "LIMIT_EXCEEDED";

    #[inline]
    pub(crate) fn new(code: &'static str, message: fmt::Arguments<'_>) -> Fault {
        let message = message.as_str().map_or_else(|| message.to_string().into(), Cow::Borrowed);
        Fault { code, message }
    }

    /// The fault of a [`TryRow`](crate::TryRow) that cannot read a field, with the host's own
    /// message. Its code is `UNREADABLE_FIELD`.
    #[cold]
    pub fn unreadable(message: impl fmt::Display) -> Fault {
        fault!("UNREADABLE_FIELD", "{message}")
    }

    /// Adds the name of the field that could not be read to the message.
    #[cold]
    pub(crate) fn in_field(self, name: &str) -> Fault {
        fault!(self.code, "the field `{name}` cannot be read: {}", self.message)
    }

    /// The fault for exceeding the field of [`Limits`](super::Limits) called `name`.
    #[cold]
    pub(crate) fn limit(name: &str, limit: usize) -> Fault {
        fault!(Fault::LIMIT, "the limit {name} ({limit}) is exceeded")
    }

    /// The fault for two keys of one row that differ only in letter case.
    #[cold]
    pub(crate) fn ambiguous_keys(first: &str, second: &str) -> Fault {
        fault!("AMBIGUOUS_REFERENCE", "the keys `{first}` and `{second}` are one field")
    }

    /// Whether a limit was exceeded. Such a fault fails its row even where others become NULL.
    pub(crate) fn is_limit(&self) -> bool {
        self.code == Fault::LIMIT
    }

    /// A stable name for the cause: Spark's error condition, where it has one.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}]", self.message, self.code)
    }
}

impl std::error::Error for Fault {}
