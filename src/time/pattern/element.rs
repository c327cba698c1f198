//! The elements that patterns of both dialects compile to.

use super::field::{Length, TimeField};
use super::offset::OffsetStyle;

#[derive(Clone, Debug)]
pub(super) enum Element {
    Literal(String),
    Number(NumberElement),
    /// The last two digits of a year.
    ShortYear(TimeField),
    /// The name of a month, weekday, era, quarter or half of the day.
    Name(TimeField, Length),
    /// This many digits of the second's fraction.
    Fraction(usize),
    Offset(OffsetStyle),
    /// `GMT+8`, or in full `GMT+08:00`.
    GmtOffset(Length),
    ZoneId,
    /// `PDT`, or in full `Pacific Daylight Time`.
    ZoneName(Length),
    /// `PT`, or in full `Pacific Time`.
    GenericZoneName(Length),
    /// A section in brackets, which the text may leave out.
    Optional(Vec<Element>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NumberElement {
    pub(super) field: TimeField,
    /// The least and the greatest number of digits.
    pub(super) least: usize,
    pub(super) most: usize,
    pub(super) sign: SignStyle,
    /// The digits to leave for the numbers of fixed width that follow, as `yyyy` does in `yyyyMMdd`.
    pub(super) reserved: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SignStyle {
    Never,
    IfNegative,
    /// A minus, or a plus if the number has more digits than its minimum width.
    IfNegativeOrWide,
}
