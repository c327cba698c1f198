//! The `%t` conversions of `java.util.Formatter`, which read a long as milliseconds since 1970.

use std::fmt::{self, Write};

use crate::time::{DateMask, Fraction, Zone};
use crate::value::Timestamp;

pub(super) enum TimePart {
    Mask(DateMask),
    HalfOfDay,
    Century,
    /// The time since 1970, in units of this many milliseconds.
    Count(i64),
}

impl TimePart {
    /// The part that the letter after `%t` names.
    pub(super) fn of(letter: char) -> Option<TimePart> {
        let mask = match letter {
            'p' => return Some(TimePart::HalfOfDay),
            'C' => return Some(TimePart::Century),
            's' => return Some(TimePart::Count(1000)),
            'Q' => return Some(TimePart::Count(1)),
            'H' => "HH",
            'I' => "hh",
            'k' => "H",
            'l' => "h",
            'M' => "mm",
            'S' => "ss",
            'L' => "SSS",
            'N' => "SSS000000",
            'z' => "Z",
            'Z' => "z",
            'B' => "MMMM",
            'b' | 'h' => "MMM",
            'A' => "EEEE",
            'a' => "EEE",
            'Y' => "yyyy",
            'y' => "yy",
            'j' => "DDD",
            'm' => "MM",
            'd' => "dd",
            'e' => "d",
            'R' => "HH:mm",
            'T' => "HH:mm:ss",
            'r' => "hh:mm:ss a",
            'D' => "MM/dd/yy",
            'F' => "yyyy-MM-dd",
            'c' => "EEE MMM dd HH:mm:ss z yyyy",
            _ => return None,
        };
        DateMask::new(mask, Fraction::Millis).ok().map(TimePart::Mask)
    }

    /// Writes this part in UTC. Spark uses the zone of its JVM here, not that of its session.
    pub(super) fn write(&self, out: &mut impl Write, millis: i64) -> fmt::Result {
        let at = millis.checked_mul(1000).map(Timestamp).ok_or(fmt::Error);
        match self {
            TimePart::Mask(mask) => mask.write(out, at?, 0, Zone::UTC),
            TimePart::Count(unit) => write!(out, "{}", millis / unit),
            TimePart::Century => write!(out, "{:02}", Zone::UTC.wall_clock(at?).date.year() / 100),
            TimePart::HalfOfDay => {
                out.write_str(if Zone::UTC.wall_clock(at?).hms().0 < 12 { "am" } else { "pm" })
            }
        }
    }
}
