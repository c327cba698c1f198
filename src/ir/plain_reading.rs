//! What a kernel on untyped values does with plain ones, so that a block of them needs no kernel.

use super::Comparison;
use crate::time::Zone;

/// Plain values are short numbers with this decimal mark, and ISO times in the session's zone.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "arrow"), expect(dead_code, reason = "only the batch VM reads it"))]
pub(crate) enum PlainReading {
    /// Gives text as it is.
    Text,
    Number {
        point: u8,
    },
    Date,
    Instant(Zone),
    /// Orders two numbers or two instants.
    Order {
        comparison: Comparison,
        point: u8,
        zone: Zone,
    },
}
