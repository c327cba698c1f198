//! Dates and timestamps from text that comes with no pattern.

use super::cursor::TimeCursor;
use super::{Date, Timestamp, WallClock, Zone};

/// A parsed date and time, with its zone if the text named one. A missing time is midnight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) clock: WallClock,
    pub(crate) zone: Option<Zone>,
}

impl Reading {
    #[inline]
    fn local(clock: WallClock) -> Reading {
        Reading { clock, zone: None }
    }

    /// The instant, or `None` on overflow. `zone` applies unless the text named its own.
    #[inline]
    pub(crate) fn instant(self, zone: Zone) -> Option<Timestamp> {
        self.zone.unwrap_or(zone).instant(self.clock)
    }
}

/// Spark's cast to `date`: `[+-]yyyy[-[m]m[-[d]d]]`, and after a whole date and a space or `T`,
/// anything.
#[inline]
pub(crate) fn parse_date(text: &str) -> Option<Date> {
    match text.as_bytes().split_first_chunk() {
        Some((date, [] | [b' ' | b'T', ..])) if let Some(date) = plain_date(date) => Some(date),
        _ => lenient_date(&mut TimeCursor::trimmed(text), 7),
    }
}

/// Spark's cast to `timestamp`. A time without a date is on the day that `now` gives.
#[inline]
pub(crate) fn parse_timestamp(
    text: &str,
    zone: Zone,
    now: impl FnOnce() -> Timestamp,
) -> Option<Timestamp> {
    if let Some(reading) = parse_dated(text) {
        return reading.instant(zone);
    }
    let mut cursor = TimeCursor::trimmed(text);
    if !(text.starts_with('T') && cursor.eat(b'T') || cursor.rest().contains(':')) {
        return None;
    }
    let time = lenient_time(cursor, Date(0))?;
    let zone = time.zone.unwrap_or(zone);
    zone.instant(WallClock { date: zone.wall_clock(now()).date, ..time.clock })
}

/// Spark's cast to `timestamp_ntz`, which ignores a zone.
#[inline]
pub(crate) fn parse_timestamp_ntz(text: &str) -> Option<Timestamp> {
    parse_dated(text)?.clock.as_timestamp()
}

/// Spark's lenient forms of a timestamp, apart from a time without a date.
#[inline]
pub(crate) fn parse_dated(text: &str) -> Option<Reading> {
    plain(text).or_else(|| lenient_timestamp(text))
}

/// ISO text and nothing else, but for spaces around it: `yyyy-MM-dd`, perhaps followed by a space
/// or `T`, `HH:mm[:ss[.fraction]]` and a zone.
#[inline]
pub(crate) fn parse_iso(text: &str) -> Option<Reading> {
    plain(text).or_else(|| general_iso(text))
}

/// `convert` of the commonest forms that [`parse_iso`] takes. It is called apart for a date alone,
/// so that the compiler can leave out all that concerns a time of day.
#[cfg(feature = "arrow")]
#[inline(always)]
pub(crate) fn parse_plain_iso<T>(text: &[u8], convert: impl Fn(Reading) -> Option<T>) -> Option<T> {
    match text.try_into() {
        Ok(date) => convert(Reading::local(WallClock::midnight(plain_date(date)?))),
        Err(_) => convert(plain(str::from_utf8(text).ok()?)?),
    }
}

fn general_iso(text: &str) -> Option<Reading> {
    let text = TimeCursor::trimmed(text).rest();
    let date = plain_date(text.as_bytes().first_chunk()?)?;
    let mut cursor = TimeCursor::new(text.get(10..)?);
    if cursor.is_done() {
        return Some(Reading::local(WallClock::midnight(date)));
    }
    cursor.expect(b'T').or_else(|| cursor.expect(b' '))?;
    let hour = cursor.digits(2, 2)?;
    cursor.expect(b':')?;
    let minute = cursor.digits(2, 2)?;
    let (mut second, mut micro) = (0, 0);
    if cursor.eat(b':') {
        second = cursor.digits(2, 2)?;
        if cursor.eat(b'.') {
            micro = cursor.fraction(1, usize::MAX)?;
        }
    }
    with_zone(cursor, WallClock::new(date, hour, minute, second, micro)?)
}

/// The fast path for `yyyy-MM-dd`, and for `yyyy-MM-dd HH:mm:ss` with any fraction and zone.
#[inline]
fn plain(text: &str) -> Option<Reading> {
    match text.as_bytes().split_first_chunk()? {
        (date, []) => plain_date(date).map(WallClock::midnight).map(Reading::local),
        (date, [b' ' | b'T', time @ ..]) => {
            let pairs = digit_pairs(time.first_chunk()?, b"00:00:00")?;
            let mut clock = WallClock::new(plain_date(date)?, pairs[0], pairs[3], pairs[6], 0)?;
            if time.len() == 8 {
                return Some(Reading::local(clock));
            }
            let mut cursor = TimeCursor::new(text.get(19..)?);
            if cursor.eat(b'.') {
                clock.micros += i64::from(cursor.fraction(1, usize::MAX)?);
            }
            with_zone(cursor, clock)
        }
        _ => None,
    }
}

#[inline]
fn plain_date(text: &[u8; 10]) -> Option<Date> {
    let century = [text[0], text[1]].map(|digit| u32::from(digit.wrapping_sub(b'0')));
    let pairs = digit_pairs(text.last_chunk()?, b"00-00-00")?;
    if century[0] > 9 || century[1] > 9 {
        return None;
    }
    Date::from_ymd((century[0] * 1000 + century[1] * 100 + pairs[0]) as i32, pairs[3], pairs[6])
}

/// Checks eight bytes at once against `shape`, in which `0` is any digit. Gives for each place the
/// two-digit number that starts there.
#[inline]
fn digit_pairs(text: &[u8; 8], shape: &[u8; 8]) -> Option<[u32; 8]> {
    let digits = u64::from_le_bytes(*text) ^ u64::from_le_bytes(*shape);
    // Adding this sets the top bit of a digit above 9, and of a separator that differs.
    let headroom = u64::from_le_bytes(shape.map(|byte| if byte == b'0' { 0x76 } else { 0x7F }));
    let fits = (digits | digits.wrapping_add(headroom)) & 0x8080_8080_8080_8080 == 0;
    fits.then(|| (digits * 10 + (digits >> 8)).to_le_bytes().map(u32::from))
}

/// Reads a date up to the end of the text, or up to the space or `T` after a whole date.
fn lenient_date(cursor: &mut TimeCursor<'_>, year_digits: usize) -> Option<Date> {
    let year = cursor.sign().unwrap_or(1) * cursor.digits(4, year_digits)? as i32;
    let mut month_and_day = [1, 1];
    for part in &mut month_and_day {
        if !cursor.is_done() {
            cursor.expect(b'-')?;
            *part = cursor.digits(1, 2)?;
        }
    }
    let date = Date::from_ymd(year, month_and_day[0], month_and_day[1]);
    date.filter(|_| matches!(cursor.peek(), None | Some(b' ' | b'T')))
}

fn lenient_timestamp(text: &str) -> Option<Reading> {
    let mut cursor = TimeCursor::trimmed(text);
    let date = lenient_date(&mut cursor, 6)?;
    if cursor.eat(b' ') || cursor.eat(b'T') {
        lenient_time(cursor, date)
    } else {
        Some(Reading::local(WallClock::midnight(date)))
    }
}

/// Reads `[h]h[:[m]m[:[s]s[.fraction][zone]]]`.
fn lenient_time(mut cursor: TimeCursor<'_>, date: Date) -> Option<Reading> {
    let hour = cursor.digits(1, 2)?;
    let mut rest = [0, 0];
    for part in &mut rest {
        if !cursor.is_done() {
            cursor.expect(b':')?;
            *part = cursor.digits(1, 2)?;
        }
    }
    let micro = if cursor.eat(b'.') { cursor.fraction(0, usize::MAX)? } else { 0 };
    with_zone(cursor, WallClock::new(date, hour, rest[0], rest[1], micro)?)
}

/// Reads the rest of the text, if any, as the name of a zone.
#[inline]
fn with_zone(mut cursor: TimeCursor<'_>, clock: WallClock) -> Option<Reading> {
    cursor.eat_spaces();
    let zone = match cursor.rest() {
        "" => None,
        "Z" => Zone::at_offset(0),
        name => Some(Zone::parse(name)?),
    };
    Some(Reading { clock, zone })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_with_the_general_ones_after_any_change_of_one_byte() {
        for sample in ["2024-02-29 23:59:09", "2024-02-29T23:59:09.25Z", "1999-12-01"] {
            for (at, byte) in (0..sample.len()).flat_map(|at| (0..128).map(move |b| (at, b))) {
                let mut text = sample.as_bytes().to_vec();
                text[at] = byte;
                let text = str::from_utf8(&text).unwrap();
                let clock = |reading: Option<Reading>| reading.map(|reading| reading.clock);
                assert_eq!(clock(parse_dated(text)), clock(lenient_timestamp(text)), "{text:?}");
                assert_eq!(clock(parse_iso(text)), clock(general_iso(text)), "{text:?}");
                assert_eq!(parse_date(text), lenient_date(&mut TimeCursor::trimmed(text), 7));
            }
        }
    }

    #[test]
    fn iso_text_is_read_strictly() {
        let read = |text| Some(parse_iso(text)?.instant(Zone::UTC)?.to_string());
        assert_eq!(read(" 2020-01-05 ").as_deref(), Some("2020-01-05 00:00:00"));
        assert_eq!(read("2020-01-05T10:30+01:00").as_deref(), Some("2020-01-05 09:30:00"));
        assert_eq!(read("2020-01-05 10:30:00.25Z").as_deref(), Some("2020-01-05 10:30:00.25"));
        for text in ["2020", "2020-1-5", "2020-01-05 junk", "2020-01-05 10", "2020-01-0é", "10:30"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
