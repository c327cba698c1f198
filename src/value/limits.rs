//! Bounds on what a condition or a row may cost.

/// Declares each limit once, with its description and its default.
macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident = $default:expr;)*) => {
        /// Past a limit, a condition is refused or a row fails, and the message names the limit.
        ///
        /// ```
        /// let mut limits = rowshunt::Limits::default();
        /// limits.nesting = 32;
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])* pub $name: usize,)*
        }

        impl Default for Limits {
            fn default() -> Limits {
                Limits { $($name: $default,)* }
            }
        }

        impl Limits {
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The limit whose field has this name.
            pub fn named(&mut self, name: &str) -> Option<&mut usize> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

limits! {
    /// Bytes in one condition's text.
    condition_bytes = 16 << 20;
    /// Levels of nesting. A flat AND, OR or IN list, or a Hop group, is one level.
    nesting = 256;
    /// Parts of one computed type, which lambdas can make far larger than their text.
    type_parts = 100_000;
    /// Streams in one router.
    streams = 100_000;
    /// Bytes of the regexes and the computed constants of one router.
    compiled_bytes = 512 << 20;
    /// Bytes in one record of an input file.
    record_bytes = 64 << 20;
    /// Columns of a CSV file.
    columns = 100_000;
    /// Folders that a run makes for the values that it partitions by.
    partitions = 100_000;
    /// Bytes of the values built for one row.
    value_bytes = 64 << 20;
    /// Lambda calls for one row.
    lambda_calls = 10_000_000;
    /// Work for one row, which bounds its time. A unit is about one byte that a function looks at.
    work = 1_000_000_000;
    /// Bytes of one compiled regex, and of the choices that a match keeps open.
    regex_bytes = 10 << 20;
    /// Steps for one row in regexes that have look-around, back-references or atomic groups,
    /// besides a few for each byte of their texts.
    regex_steps = 10_000_000;
}

/// Runs one level of a recursion, on a new stack if this one is nearly full.
#[inline]
pub(crate) fn recurse<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}
