//! Reads text by a pattern of Spark's, as Java's strict, case-blind `DateTimeFormatter` does.

use super::field::{EPOCH_AS_MODIFIED_JULIAN_DAY, Given};
use super::{Element, Field, Length, Number, OffsetStyle, Sign, zone_names};
use crate::time::cursor::Cursor;
use crate::time::region::Region;
use crate::time::{Date, Reading, WallClock, Zone};

pub(super) fn read(elements: &[Element], text: &str) -> Option<Reading> {
    let mut reader =
        Reader { cursor: Cursor::new(text), given: Given::default(), zone: None, offset: None };
    reader.read(elements)?;
    reader.cursor.is_done().then_some(())?;
    let clock = reader.given.time_on(date(&reader.given)?)?;
    let zone = match reader.offset {
        Some(offset) => reader.zone.or(Some(Zone::at_offset(offset)?)),
        None => reader.zone,
    };
    Some(Reading { clock, zone })
}

#[inline]
fn date(given: &Given) -> Option<Date> {
    if let Some(day) = given.get(Field::ModifiedJulianDay) {
        let date = Date(day).plus_days(-EPOCH_AS_MODIFIED_JULIAN_DAY)?;
        let fields = [Field::Year, Field::Month, Field::Day, Field::DayOfYear];
        return given.agrees(&fields, WallClock::midnight(date)).then_some(date);
    }
    given.date_in(match (given.get(Field::Era), given.get(Field::YearOfEra)) {
        (_, Some(..=0)) => return None,
        (Some(0), Some(year)) => 1 - year,
        (Some(_), Some(year)) => year,
        _ => given.get(Field::Year).unwrap_or(1970),
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    cursor: Cursor<'a>,
    given: Given,
    zone: Option<Zone>,
    offset: Option<i32>,
}

impl Reader<'_> {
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
                Element::Fraction(most) => (Field::Nano, cursor.fraction(1, most)? as i32 * 1000),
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
fn read_number(cursor: &mut Cursor<'_>, number: &Number) -> Option<i32> {
    if number.sign == Sign::Never && number.most == 2 {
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
        (Sign::Never, Some(_)) | (Sign::IfNegative, Some(1)) => false,
        (_, Some(-1)) => value != 0,
        (Sign::IfNegativeOrWide, _) => sign.is_some() == (count > number.least),
        _ => true,
    };
    let value = i32::try_from(value).ok()? * sign.unwrap_or(1);
    (sign_fits && count >= number.least).then_some(value)
}

/// Reads an offset whose hours have at least `hour_digits` digits, and returns its seconds.
pub(super) fn read_offset(
    cursor: &mut Cursor<'_>,
    style: OffsetStyle,
    hour_digits: usize,
) -> Option<i32> {
    if style.zulu && cursor.eat_word("Z") {
        return Some(0);
    }
    let sign = cursor.sign()?;
    let mut seconds = 3600 * cursor.digits(hour_digits, 2).filter(|&hours| hours < 24)?;
    for (part, size) in (1..style.most).zip([60, 1]) {
        let mut ahead = *cursor;
        match (!style.colons || ahead.eat(b':')).then(|| ahead.digits(2, 2)).flatten() {
            Some(count @ ..60) => (seconds, *cursor) = (seconds + count * size, ahead),
            _ if part < style.least => return None,
            _ => break,
        }
    }
    Some(sign * seconds as i32)
}

/// Records an offset, and fails if the text has already given a different one.
fn agree(known: &mut Option<i32>, offset: i32) -> Option<()> {
    (*known.get_or_insert(offset) == offset).then_some(())
}

fn read_gmt_offset(cursor: &mut Cursor<'_>, length: Length) -> Option<i32> {
    cursor.eat_word("GMT").then_some(())?;
    if !matches!(cursor.peek(), Some(b'+' | b'-')) {
        return Some(0);
    }
    let least = if length == Length::Full { 2 } else { 1 };
    read_offset(cursor, OffsetStyle { zulu: false, colons: true, least, most: 3 }, least)
}

fn read_zone_id(cursor: &mut Cursor<'_>) -> Option<Zone> {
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
