//! Time zones, named as Java names them.

use std::fmt;

use super::cursor::TimeCursor;
use super::region::Region;
use super::{Date, MICROS_PER_SECOND, Timestamp, WallClock};

const MAX_OFFSET: u32 = 18 * 3600;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone(ZoneRules);

#[derive(Clone, Copy, Debug)]
enum ZoneRules {
    /// Seconds ahead of UTC, and what precedes them in the name: `GMT` in `GMT+01:00`.
    Fixed(i32, &'static str),
    Region(&'static Region),
}

impl Zone {
    pub(crate) const UTC: Zone = Zone(ZoneRules::Fixed(0, "UTC"));

    /// Reads a region (`Europe/Paris`), a short id (`PST`), or an offset (`Z`, `+05:30`, `GMT-8`).
    pub(crate) fn parse(name: &str) -> Option<Zone> {
        let name = if name.len() == 3 { expand_short_id(name) } else { name };
        let prefix = ["UTC", "GMT", "UT"].into_iter().find(|prefix| name.starts_with(prefix));
        let prefix = prefix.unwrap_or_default();
        match &name[prefix.len()..] {
            "" if !prefix.is_empty() => Some(Zone(ZoneRules::Fixed(0, prefix))),
            "Z" if prefix.is_empty() => Zone::at_offset(0),
            offset if offset.starts_with(['+', '-']) => {
                Some(Zone(ZoneRules::Fixed(parse_offset(offset)?, prefix)))
            }
            _ => Region::find(name).map(|region| Zone(ZoneRules::Region(region))),
        }
    }

    /// The zone that is always `seconds` ahead of UTC, which may be 18 hours at most.
    pub(super) fn at_offset(seconds: i32) -> Option<Zone> {
        (seconds.unsigned_abs() <= MAX_OFFSET).then_some(Zone(ZoneRules::Fixed(seconds, "")))
    }

    /// The region whose names this zone goes by, unless it is a bare offset.
    pub(super) fn region(self) -> Option<&'static Region> {
        match self.0 {
            ZoneRules::Fixed(0, name) => Region::find(name),
            ZoneRules::Fixed(..) => None,
            ZoneRules::Region(region) => Some(region),
        }
    }

    /// The seconds by which this zone is ahead of UTC, if that has never changed.
    pub(crate) fn fixed_offset(self) -> Option<i32> {
        match self.0 {
            ZoneRules::Fixed(seconds, _) => Some(seconds),
            ZoneRules::Region(region) => region.only_offset(),
        }
    }

    /// The seconds by which this zone is ahead of UTC at `instant`.
    #[inline]
    pub(crate) fn offset(self, instant: Timestamp) -> i32 {
        match self.0 {
            ZoneRules::Fixed(seconds, _) => seconds,
            ZoneRules::Region(region) => region.offset_at(instant.0.div_euclid(MICROS_PER_SECOND)),
        }
    }

    /// What this zone's clocks show at `instant`.
    #[inline]
    pub(crate) fn wall_clock(self, instant: Timestamp) -> WallClock {
        WallClock::at_offset(instant, self.offset(instant))
    }

    /// The instant at which this zone's clocks show `clock`, or `None` on overflow. As in Java, a
    /// time that occurs twice is the earlier one, and a time that is skipped moves on by the length
    /// of the gap.
    #[inline]
    pub(crate) fn instant(self, clock: WallClock) -> Option<Timestamp> {
        clock.minus_offset(match self.0 {
            ZoneRules::Fixed(seconds, _) => seconds,
            ZoneRules::Region(region) => region.offset_of_wall_clock(
                i64::from(clock.date.0) * 86_400 + clock.micros / MICROS_PER_SECOND,
            ),
        })
    }

    /// As [`Zone::instant`], but of a time that occurs twice it takes the one at `offset`.
    #[inline]
    pub(crate) fn instant_preferring(self, clock: WallClock, offset: i32) -> Option<Timestamp> {
        let preferred = clock.minus_offset(offset);
        preferred.filter(|&instant| self.offset(instant) == offset).or_else(|| self.instant(clock))
    }

    /// The first instant of `date`, or `None` on overflow.
    #[inline]
    pub(crate) fn start_of_day(self, date: Date) -> Option<Timestamp> {
        self.instant(WallClock::midnight(date))
    }
}

/// Java's id of the zone.
impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ZoneRules::Region(region) => f.write_str(region.name),
            ZoneRules::Fixed(0, "") => f.write_str("Z"),
            ZoneRules::Fixed(0, prefix) => f.write_str(prefix),
            ZoneRules::Fixed(offset, prefix) => {
                let (sign, seconds) = (if offset < 0 { '-' } else { '+' }, offset.abs());
                write!(f, "{prefix}{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
                if seconds % 60 == 0 { Ok(()) } else { write!(f, ":{:02}", seconds % 60) }
            }
        }
    }
}

/// Reads `+h`, `+hh`, `+hhmm`, `+hhmmss`, `+[h]h:[m]m` or `+[h]h:mm:ss`.
fn parse_offset(text: &str) -> Option<i32> {
    let mut cursor = TimeCursor::new(text);
    let sign = cursor.sign()?;
    let (hours, minutes, seconds) = match cursor.counted_digits(6) {
        (all, 6) => (all / 10_000, all / 100 % 100, all % 100),
        (both, 4) => (both / 100, both % 100, 0),
        (hours, 1 | 2) if cursor.eat(b':') => match cursor.counted_digits(2) {
            (minutes, 2) if cursor.eat(b':') => (hours, minutes, cursor.digits(2, 2)?.into()),
            (minutes, 1 | 2) => (hours, minutes, 0),
            _ => return None,
        },
        (hours, 1 | 2) => (hours, 0, 0),
        _ => return None,
    };
    let offset = hours * 3600 + minutes * 60 + seconds;
    let valid = cursor.is_done() && minutes < 60 && seconds < 60 && offset <= MAX_OFFSET.into();
    valid.then_some(sign * offset as i32)
}

/// Java's `ZoneId.SHORT_IDS`.
fn expand_short_id(name: &str) -> &str {
    match name {
        "ACT" => "Australia/Darwin",
        "AET" => "Australia/Sydney",
        "AGT" => "America/Argentina/Buenos_Aires",
        "ART" => "Africa/Cairo",
        "AST" => "America/Anchorage",
        "BET" => "America/Sao_Paulo",
        "BST" => "Asia/Dhaka",
        "CAT" => "Africa/Harare",
        "CNT" => "America/St_Johns",
        "CST" => "America/Chicago",
        "CTT" => "Asia/Shanghai",
        "EAT" => "Africa/Addis_Ababa",
        "ECT" => "Europe/Paris",
        "EST" => "-05:00",
        "HST" => "-10:00",
        "IET" => "America/Indiana/Indianapolis",
        "IST" => "Asia/Kolkata",
        "JST" => "Asia/Tokyo",
        "MIT" => "Pacific/Apia",
        "MST" => "-07:00",
        "NET" => "Asia/Yerevan",
        "NST" => "Pacific/Auckland",
        "PLT" => "Asia/Karachi",
        "PNT" => "America/Phoenix",
        "PRT" => "America/Puerto_Rico",
        "PST" => "America/Los_Angeles",
        "SST" => "Pacific/Guadalcanal",
        "VST" => "Asia/Ho_Chi_Minh",
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_java_reads_them() {
        let id = |name| Zone::parse(name).map(|zone| zone.to_string());
        assert_eq!(id("GMT+1").as_deref(), Some("GMT+01:00"));
        assert_eq!(id("-8:5").as_deref(), Some("-08:05"));
        assert_eq!(id("+013015").as_deref(), Some("+01:30:15"));
        assert_eq!(id("PST").as_deref(), Some("America/Los_Angeles"));
        assert_eq!(id("GMT0").as_deref(), Some("GMT0"));
        for name in ["", "utc", "europe/paris", "+18:01", "+123", "UTCZ", "PDT", "é+"] {
            assert_eq!(id(name), None, "{name}");
        }
    }

    #[test]
    fn the_tables_agree_with_jiff_around_every_change() {
        for name in ["America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Africa/Cairo"] {
            let zone = Zone::parse(name).unwrap();
            let rules = &Region::find(name).unwrap().rules;
            let changes = rules.following(jiff::Timestamp::MIN).take(2500);
            for change in changes.map(|change| change.timestamp().as_second()) {
                for second in [change - 1, change, change + 1800, change + 3600] {
                    let at = jiff::Timestamp::from_second(second).unwrap();
                    let instant = Timestamp(at.as_microsecond());
                    assert_eq!(zone.offset(instant), rules.to_offset(at).seconds());

                    let before = rules.to_offset(jiff::Timestamp::from_second(change - 1).unwrap());
                    let expected = rules.to_timestamp(before.to_datetime(at)).unwrap();
                    let clock = WallClock::at_offset(instant, before.seconds());
                    assert_eq!(zone.instant(clock), Some(Timestamp(expected.as_microsecond())));
                }
            }
        }
    }
}
