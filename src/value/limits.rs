//! Bounds on what a condition or a row may cost.

/// Past a limit, a condition is refused or a row fails, and the message names the limit.
///
/// ```
/// let mut limits = rowshunt::Limits::default();
/// limits.nesting = 32;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one condition's text.
    pub condition_bytes: usize,
    /// Levels of nesting. A flat AND, OR or IN list, or a Hop group, is one level.
    pub nesting: usize,
    /// Parts of one computed type, which lambdas can make far larger than their text.
    pub type_parts: usize,
    /// Streams in one router.
    pub streams: usize,
    /// Bytes of the regexes and the computed constants of one router.
    pub compiled_bytes: usize,
    /// Bytes in one record of an input file.
    pub record_bytes: usize,
    /// Bytes of the values built for one row.
    pub value_bytes: usize,
    /// Lambda calls for one row.
    pub lambda_calls: usize,
    /// Work for one row, which bounds its time. A unit is about one byte that a function looks at.
    pub work: usize,
    /// Bytes of one compiled regex, and of the choices that a match keeps open.
    pub regex_bytes: usize,
    /// Steps for one row in regexes that have look-around, back-references or atomic groups,
    /// besides a few for each byte of their texts.
    pub regex_steps: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            condition_bytes: 16 << 20,
            nesting: 256,
            type_parts: 100_000,
            streams: 100_000,
            compiled_bytes: 512 << 20,
            record_bytes: 64 << 20,
            value_bytes: 64 << 20,
            lambda_calls: 10_000_000,
            work: 1_000_000_000,
            regex_bytes: 10 << 20,
            regex_steps: 10_000_000,
        }
    }
}

impl Limits {
    /// The limit whose field has this name, for hosts that take settings as text.
    pub fn named(&mut self, name: &str) -> Option<&mut usize> {
        Some(match name {
            "condition_bytes" => &mut self.condition_bytes,
            "nesting" => &mut self.nesting,
            "type_parts" => &mut self.type_parts,
            "streams" => &mut self.streams,
            "compiled_bytes" => &mut self.compiled_bytes,
            "record_bytes" => &mut self.record_bytes,
            "value_bytes" => &mut self.value_bytes,
            "lambda_calls" => &mut self.lambda_calls,
            "work" => &mut self.work,
            "regex_bytes" => &mut self.regex_bytes,
            "regex_steps" => &mut self.regex_steps,
            _ => return None,
        })
    }
}

/// Runs one level of a recursion, on a new stack if this one is nearly full.
#[inline]
pub(crate) fn recurse<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}
