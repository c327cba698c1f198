//! Reads text by a pattern of Spark's, as Java's strict, case-blind `DateTimeFormatter` does.

use super::element::{Element, NumberElement, SignStyle};
use super::field::{EPOCH_AS_MODIFIED_JULIAN_DAY, ParsedFields, TimeField};
use super::offset::{OffsetStyle, read_gmt_offset, read_offset};
use super::zone_names;
use crate::time::cursor::TimeCursor;
use crate::time::region::Region;
use crate::time::{Date, Reading, WallClock, Zone};

pub(super) fn read(elements: &[Element], text: &str) -> Option<Reading> {
    let mut parser = PatternParser {
        cursor: TimeCursor::new(text),
        given: ParsedFields::default(),
        zone: None,
        offset: None,
    };
    parser.read(elements)?;
    parser.cursor.is_done().then_some(())?;
    let clock = parser.given.time_on(date(&parser.given)?)?;
    let zone = match parser.offset {
        Some(offset) => parser.zone.or(Some(Zone::at_offset(offset)?)),
        None => parser.zone,
    };
    Some(Reading { clock, zone })
}

#[inline]
fn date(given: &ParsedFields) -> Option<Date> {
    if let Some(day) = given.get(TimeField::ModifiedJulianDay) {
        let date = Date(day).plus_days(-EPOCH_AS_MODIFIED_JULIAN_DAY)?;
        let fields = [TimeField::Year, TimeField::Month, TimeField::Day, TimeField::DayOfYear];
        return given.agrees(&fields, WallClock::midnight(date)).then_some(date);
    }
    given.date_in(match (given.get(TimeField::Era), given.get(TimeField::YearOfEra)) {
        (_, Some(..=0)) => return None,
        (Some(0), Some(year)) => 1 - year,
        (Some(_), Some(year)) => year,
        _ => given.get(TimeField::Year).unwrap_or(1970),
    })
}

#[derive(Clone, Copy)]
struct PatternParser<'a> {
    cursor: TimeCursor<'a>,
    given: ParsedFields,
    zone: Option<Zone>,
    offset: Option<i32>,
}

impl PatternParser<'_> {
    fn read(&mut self, elements: &[Element]) -> Option<()> {
        for element in elements {
            let cursor = &mut self.cursor;
            let (field, value) = match *element {
                Element::Literal(ref text) => {
                    cursor.eat_word(text).then_some(())?;
                    continue;
                }
                Element::Number(ref number) => (number.field, read_number(cursor, number)?),
                Element::ShortYear(field) => (field, 2000 + cursor.digits(2, 2)? as i32),
                Element::Name(field, length) => (field, field.read_name(cursor, length)?),
                Element::Fraction(most) => {
                    (TimeField::Nano, cursor.fraction(1, most)? as i32 * 1000)
                }
                _ => {
                    self.read_rare(element)?;
                    continue;
                }
            };
            self.given.get(field).is_none_or(|before| before == value).then_some(())?;
            self.given.set(field, value);
        }
        Some(())
    }

    /// Reads a zone, an offset or an optional section.
    fn read_rare(&mut self, element: &Element) -> Option<()> {
        let cursor = &mut self.cursor;
        match *element {
            Element::Offset(style) => agree(&mut self.offset, read_offset(cursor, style, 2)?)?,
            Element::GmtOffset(length) => {
                agree(&mut self.offset, read_gmt_offset(cursor, length)?)?
            }
            Element::ZoneName(length) | Element::GenericZoneName(length) => {
                let mut after_id = *cursor;
                let by_id = read_zone_id(&mut after_id);
                let by_name = zone_names::read(cursor, length).and_then(|name| name.zone());
                if by_name.is_some() && cursor.rest().len() <= after_id.rest().len() {
                    self.zone = by_name;
                } else {
                    (self.zone, *cursor) = (Some(by_id?), after_id);
                }
            }
            Element::Optional(ref section) => {
                let before = *self;
                if self.read(section).is_none() {
                    *self = before;
                }
            }
            _ => self.zone = Some(read_zone_id(cursor)?),
        }
        Some(())
    }
}

#[inline]
fn read_number(cursor: &mut TimeCursor<'_>, number: &NumberElement) -> Option<i32> {
    if number.sign == SignStyle::Never && number.most == 2 {
        return cursor.digits(2, 2).map(u32::cast_signed);
    }
    let sign = cursor.sign();
    let mut most = number.most;
    if number.reserved > 0 {
        let (_, run) = { *cursor }.counted_digits(most + number.reserved);
        most = run.saturating_sub(number.reserved).max(number.least);
    }
    let (value, count) = cursor.counted_digits(most);
    let sign_fits = match (number.sign, sign) {
        (SignStyle::Never, Some(_)) | (SignStyle::IfNegative, Some(1)) => false,
        (_, Some(-1)) => value != 0,
        (SignStyle::IfNegativeOrWide, _) => sign.is_some() == (count > number.least),
        _ => true,
    };
    let value = i32::try_from(value).ok()? * sign.unwrap_or(1);
    (sign_fits && count >= number.least).then_some(value)
}

/// Records an offset, and fails if the text has already given a different one.
fn agree(known: &mut Option<i32>, offset: i32) -> Option<()> {
    (*known.get_or_insert(offset) == offset).then_some(())
}

fn read_zone_id(cursor: &mut TimeCursor<'_>) -> Option<Zone> {
    const OFFSET: OffsetStyle = OffsetStyle { zulu: false, colons: true, least: 2, most: 3 };
    let has_prefix = ["GMT0", "UTC", "GMT", "UT"].iter().any(|prefix| cursor.eat_word(prefix));
    let mut ahead = *cursor;
    if let Some(zone) = read_offset(&mut ahead, OFFSET, 2).and_then(Zone::at_offset) {
        *cursor = ahead;
        return Some(zone);
    }
    if has_prefix {
        return Some(Zone::UTC);
    }
    match Region::name_at_start_of(cursor.rest()) {
        Some(name) if cursor.eat_word(name) => Zone::parse(name),
        _ => cursor.eat_word("Z").then_some(Zone::UTC),
    }
}
