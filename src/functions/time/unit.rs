//! The units by which timestamps are truncated, moved and measured.

use crate::time::{MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Months(u32),
    Days(u32),
    Micros(i64),
}

const NAMES: [(&str, Unit); 10] = [
    ("year", Unit::Months(12)),
    ("quarter", Unit::Months(3)),
    ("month", Unit::Months(1)),
    ("week", Unit::Days(7)),
    ("day", Unit::Days(1)),
    ("hour", Unit::Micros(MICROS_PER_HOUR)),
    ("minute", Unit::Micros(MICROS_PER_MINUTE)),
    ("second", Unit::Micros(MICROS_PER_SECOND)),
    ("millisecond", Unit::Micros(1000)),
    ("microsecond", Unit::Micros(1)),
];

impl Unit {
    /// The unit that has `name`, in any letter case, as its own or as one of `aliases`.
    pub(super) fn named(name: &str, aliases: &[(&str, Unit)]) -> Option<Unit> {
        let mut known = NAMES.iter().chain(aliases);
        known.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, unit)| unit)
    }
}
