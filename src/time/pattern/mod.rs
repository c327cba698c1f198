//! Java's date patterns, in two dialects: `DateTimeFormatter`'s as Spark restricts it, and
//! `SimpleDateFormat`'s, which Hop calls masks.
//!
//! Both compile to one list of [`Element`]s, which one writer prints. Each has its own parser, as
//! they disagree on nearly every detail of what text is acceptable.

mod compile;
mod element;
mod field;
mod offset;
mod read;
mod read_mask;
mod write;
mod zone_names;

use std::fmt;

pub(crate) use self::compile::Fraction;
use self::element::Element;
pub(crate) use self::read_mask::MaskReading;
use super::{Reading, Timestamp, Zone};
use crate::value::Fault;

/// A compiled date pattern in Spark's dialect.
#[derive(Clone, Debug)]
pub(crate) struct DatePattern(Vec<Element>);

impl DatePattern {
    pub(crate) fn for_parsing(pattern: &str) -> Result<DatePattern, Fault> {
        compile::spark(pattern, true).map(DatePattern)
    }

    pub(crate) fn for_writing(pattern: &str) -> Result<DatePattern, Fault> {
        compile::spark(pattern, false).map(DatePattern)
    }

    /// Parses the whole of `text`. Fields that the pattern lacks are taken from 1970-01-01
    /// 00:00:00.
    pub(crate) fn parse(&self, text: &str) -> Option<Reading> {
        read::read(&self.0, text)
    }

    pub(crate) fn write(
        &self,
        out: &mut impl fmt::Write,
        at: Timestamp,
        zone: Zone,
    ) -> fmt::Result {
        write::write(&self.0, out, at, 0, zone)
    }
}

/// A compiled date mask in Hop's dialect.
#[derive(Clone, Debug)]
pub(crate) struct DateMask(Vec<Element>);

impl DateMask {
    pub(crate) fn new(mask: &str, fraction: Fraction) -> Result<DateMask, Fault> {
        compile::mask(mask, fraction).map(DateMask)
    }

    /// Reads the start of `text`.
    pub(crate) fn parse<'t>(&self, text: &'t str, zone: Zone) -> Option<MaskReading<'t>> {
        read_mask::read(&self.0, text, zone)
    }

    pub(crate) fn write(
        &self,
        out: &mut impl fmt::Write,
        at: Timestamp,
        extra_nanos: u32,
        zone: Zone,
    ) -> fmt::Result {
        write::write(&self.0, out, at, extra_nanos, zone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_mask(mask: &str, text: &str, zone: &str) -> Option<String> {
        let mask = DateMask::new(mask, Fraction::Millis).unwrap();
        Some(mask.parse(text, Zone::parse(zone).unwrap())?.instant.to_string())
    }

    #[test]
    fn masks_are_read_as_simple_date_format_reads_them() {
        for (mask, text, expected) in [
            ("yyyyMMddHHmm", "202402291330", Some("2024-02-29 13:30:00")),
            ("yyyy-MM-dd", " 2024-2-9 and more", Some("2024-02-09 00:00:00")),
            ("ss.SSS", "01.5", Some("1970-01-01 00:00:01.005")),
            ("EEE d MMM yyyy K a", "thursday 29 FEBRUARY 2024 0 pm", Some("2024-02-29 12:00:00")),
            ("EEE d MMM yyyy", "Fri 29 Feb 2024", None),
            ("yyyy-DDD HH z", "2024-060 12 PDT", Some("2024-02-29 19:00:00")),
            ("YYYY-MM-dd", "2021-06-15", Some("2020-12-27 00:00:00")),
            ("yyyy-MM-dd hh", "2024-02-29 13", None),
            ("yyyy'T'", "2024t", None),
        ] {
            assert_eq!(read_mask(mask, text, "UTC").as_deref(), expected, "{mask}: {text}");
        }
    }

    #[test]
    fn a_mask_takes_the_later_of_two_instants_and_none_in_a_gap() {
        let read = |text| read_mask("yyyy-MM-dd HH:mm", text, "America/New_York");
        assert_eq!(read("2021-11-07 01:30").as_deref(), Some("2021-11-07 06:30:00"));
        assert_eq!(read("2021-03-14 02:30"), None);
    }

    #[test]
    fn nanoseconds_survive_a_mask() {
        let mask = DateMask::new("ss.SSSSSSSSS", Fraction::Nanos).unwrap();
        let MaskReading { instant: at, nanos, .. } = mask.parse("01.123456789", Zone::UTC).unwrap();
        assert_eq!((at, nanos), (Timestamp(1_123_456), 789));
        let mut text = String::new();
        mask.write(&mut text, at, nanos, Zone::UTC).unwrap();
        assert_eq!(text, "01.123456789");
    }

    #[test]
    fn deeply_nested_sections_are_refused() {
        let fault = DatePattern::for_parsing(&"[".repeat(100_000)).unwrap_err();
        assert!(fault.message().contains("levels"), "{fault}");
    }
}
