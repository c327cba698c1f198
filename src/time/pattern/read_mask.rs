//! Reads text by a mask of Hop's, as Java's `SimpleDateFormat` does when it is not lenient.

use super::element::Element;
use super::field::{Length, ParsedFields, TimeField};
use super::offset::{OffsetStyle, read_offset};
use super::zone_names;
use crate::time::cursor::TimeCursor;
use crate::time::{Date, MICROS_PER_DAY, Timestamp, WallClock, Zone};

const WEEK_FIELDS: [TimeField; 5] = [
    TimeField::WeekYear,
    TimeField::WeekOfYear,
    TimeField::Weekday,
    TimeField::WeekOfMonth,
    TimeField::WeekdayInMonth,
];

/// The result of parsing a text with a date mask.
pub(crate) struct MaskReading<'t> {
    pub(crate) instant: Timestamp,
    /// The nanoseconds beyond the instant's last whole microsecond.
    pub(crate) nanos: u32,
    /// The text that the mask did not reach.
    pub(crate) rest: &'t str,
    /// Whether the milliseconds have other than three digits, as in `.1`, which is 1 ms.
    pub(crate) has_short_fraction: bool,
}

pub(super) fn read<'t>(elements: &[Element], text: &'t str, zone: Zone) -> Option<MaskReading<'t>> {
    let (mut cursor, mut given) = (TimeCursor::new(text), ParsedFields::default());
    let (mut offset, mut century_start, mut has_short_fraction) = (None, None, false);
    for (at, element) in elements.iter().enumerate() {
        if let Element::Literal(text) = element {
            (cursor.rest().starts_with(text) && cursor.eat_word(text)).then_some(())?;
            continue;
        }
        let skipped = cursor.take_while(|byte| byte == b' ' || byte == b'\t').len();
        // A number is cut to its letters' width only if another follows at once.
        let abuts = matches!(
            elements.get(at + 1),
            Some(Element::Number(_) | Element::ShortYear(_) | Element::Fraction(_))
        );
        let mut read_number = |field, width: usize| {
            let most = if abuts { width.saturating_sub(skipped) } else { usize::MAX };
            let (value, count) = cursor.counted_digits(most);
            let mut value = i32::try_from(value).ok().filter(|_| count > 0)?;
            if matches!(field, TimeField::YearOfEra | TimeField::WeekYear)
                && width <= 2
                && count == 2
            {
                let start = zone.wall_clock(Timestamp::now()).date.plus_months(-80 * 12)?;
                value = start.year() + (value - start.year()).rem_euclid(100);
                century_start = Some(start);
            }
            has_short_fraction |= field == TimeField::Milli && count != 3 && value != 0;
            given.set(field, value);
            Some(())
        };
        match *element {
            Element::Number(number) => read_number(number.field, number.least)?,
            Element::ShortYear(field) => read_number(field, 2)?,
            Element::Name(field, _) => {
                let full = field.read_name(&mut cursor, Length::Full);
                given.set(field, full.or_else(|| field.read_name(&mut cursor, Length::Short))?);
            }
            Element::Fraction(_) => {
                let (value, count) = cursor.counted_digits(9);
                (count > 0).then(|| {
                    given.set(TimeField::Nano, value as i32 * 10_i32.pow(9 - count as u32))
                })?;
            }
            Element::Offset(style) if style.zulu => {
                offset = Some(read_offset(&mut cursor, style, 2)?);
            }
            _ => offset = Some(read_any_zone(&mut cursor)?),
        }
    }
    if let Some(millis) = given.get(TimeField::Milli) {
        (millis < 1000).then(|| given.set(TimeField::Nano, millis * 1_000_000))?;
    }
    let clock = given.time_on(date(&given, century_start)?)?;
    let instant = match offset {
        Some(offset) => clock.minus_offset(offset)?,
        None => latest_instant(clock, zone)?,
    };
    let nanos = given.or(TimeField::Nano, 0) % 1000;
    Some(MaskReading { instant, nanos, rest: cursor.rest(), has_short_fraction })
}

/// The date that the parsed fields give. A two-digit year falls in the hundred years from
/// `century_start`.
fn date(given: &ParsedFields, century_start: Option<Date>) -> Option<Date> {
    if let Some(year) = given.get(TimeField::WeekYear) {
        let mut week = ParsedFields::default();
        week.set(TimeField::WeekYear, year);
        week.set(TimeField::WeekOfYear, given.get(TimeField::WeekOfYear).unwrap_or(1));
        week.set(TimeField::Weekday, given.get(TimeField::Weekday).unwrap_or(7));
        return first_agreeing(&week, Date::from_ymd(year, 1, 1)?.plus_days(-6)?);
    }
    let year = given.get(TimeField::YearOfEra).unwrap_or(1970);
    let year = if given.get(TimeField::Era) == Some(0) { 1 - year } else { year };
    let mut date = given.date_in(year).filter(|_| given.get(TimeField::YearOfEra) != Some(0))?;
    if century_start.is_some_and(|start| date < start) {
        date = given.date_in(year + 100)?;
    }
    if given.has_any(&[TimeField::Day, TimeField::DayOfYear]) {
        given.agrees(&WEEK_FIELDS, WallClock::midnight(date)).then_some(date)
    } else {
        first_agreeing(given, date)
    }
}

/// The first day from `start` on, within 54 weeks, that has the given week fields.
fn first_agreeing(given: &ParsedFields, start: Date) -> Option<Date> {
    let mut days = (0..54 * 7).map_while(|days| start.plus_days(days));
    days.find(|&date| given.agrees(&WEEK_FIELDS, WallClock::midnight(date)))
}

/// The later instant of a time that occurs twice, and none for a time that is skipped.
fn latest_instant(clock: WallClock, zone: Zone) -> Option<Timestamp> {
    let day_after = Timestamp(zone.instant(clock)?.0.checked_add(MICROS_PER_DAY)?);
    let instant = zone.instant_preferring(clock, zone.offset(day_after))?;
    (zone.wall_clock(instant) == clock).then_some(instant)
}

/// The offset in `+0100`, `GMT+1:00` or a zone's name, all of which `z` and `Z` both accept.
fn read_any_zone(cursor: &mut TimeCursor<'_>) -> Option<i32> {
    let has_prefix = cursor.eat_word("GMT");
    if matches!(cursor.peek(), Some(b'+' | b'-')) {
        let style = OffsetStyle { zulu: false, colons: has_prefix, least: 2, most: 2 };
        return read_offset(cursor, style, if has_prefix { 1 } else { 2 });
    }
    if has_prefix {
        return Some(0);
    }
    let name = zone_names::read(cursor, Length::Full);
    name.or_else(|| zone_names::read(cursor, Length::Short))?.offset()
}
