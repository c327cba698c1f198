//! The offsets that a region of the time zone database has had, as a table.
//!
//! A table is built from the bundled database at first use and kept, so no answer depends on the
//! host's files, and a look-up is an index and a comparison or two.

use std::sync::{LazyLock, OnceLock};

use hashbrown::HashMap;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use super::calendar::DAYS_PER_CYCLE;
use super::cursor::TimeCursor;
use super::{MICROS_PER_SECOND, Timestamp};

const SECONDS_PER_CYCLE: i64 = DAYS_PER_CYCLE * 86_400;
/// 1800-01-01. No region changed its offset earlier.
const TABLE_START: i64 = -5_364_662_400;
/// 2100-01-01. From here on, the changes repeat with the calendar.
const CYCLE_START: i64 = 4_102_444_800;
const TABLE_END: i64 = CYCLE_START + SECONDS_PER_CYCLE;
/// A bucket of the index spans 97 days.
const BUCKET_BITS: u32 = 23;

/// The regions that Java leaves out of its copy of the database.
const UNKNOWN_TO_JAVA: [&str; 2] = ["Factory", "ROC"];
static REGIONS: LazyLock<HashMap<String, OnceLock<Option<Region>>>> = LazyLock::new(|| {
    let database = TimeZoneDatabase::bundled();
    let names = database.available().map(|name| name.to_string());
    let known = names.filter(|name| !UNKNOWN_TO_JAVA.contains(&name.as_str()));
    known.map(|name| (name, OnceLock::new())).collect()
});

#[derive(Debug)]
pub(super) struct Region {
    pub(super) name: &'static str,
    pub(super) rules: TimeZone,
    periods: Vec<Period>,
    /// For each bucket, the period in which it starts.
    index: Vec<u16>,
}

/// A stretch of time with one offset from UTC. Its end and its offset are in seconds.
#[derive(Clone, Copy, Debug)]
struct Period {
    end: i64,
    offset: i32,
}

impl Region {
    /// The region of exactly this name.
    pub(super) fn find(name: &str) -> Option<&'static Region> {
        let (name, region) = REGIONS.get_key_value(name)?;
        region.get_or_init(|| Region::load(name)).as_ref()
    }

    /// The longest region name with which `text` starts, in any letter case.
    pub(super) fn name_at_start_of(text: &str) -> Option<&'static str> {
        if let Some((name, _)) = REGIONS.get_key_value(text) {
            return Some(name);
        }
        let names = REGIONS.keys().map(String::as_str);
        names.filter(|name| TimeCursor::new(text).eat_word(name)).max_by_key(|name| name.len())
    }

    fn load(name: &'static str) -> Option<Region> {
        let rules = TimeZoneDatabase::bundled().get(name).ok()?;
        let start = jiff::Timestamp::from_second(TABLE_START).ok()?;
        let mut offset = rules.to_offset(start).seconds();
        let mut periods = Vec::new();
        for change in rules.following(start) {
            let end = change.timestamp().as_second();
            periods.push(Period { end, offset });
            offset = change.offset().seconds();
            if end > TABLE_END {
                break;
            }
        }
        periods.push(Period { end: i64::MAX / 2, offset });
        let buckets = (TABLE_START..TABLE_END).step_by(1 << BUCKET_BITS);
        let index = buckets.map(|at| periods.partition_point(|period| period.end <= at) as u16);
        Some(Region { name, rules, index: index.collect(), periods })
    }

    /// The offset, if it has never changed.
    pub(super) fn only_offset(&self) -> Option<i32> {
        (self.periods.len() == 1).then(|| self.periods[0].offset)
    }

    pub(super) fn is_summer_time(&self, instant: Timestamp) -> bool {
        let seconds = within_table(instant.0.div_euclid(MICROS_PER_SECOND));
        let info =
            self.rules.to_offset_info(jiff::Timestamp::from_second(seconds).unwrap_or_default());
        info.dst().is_dst()
    }

    /// The offset at an instant, given in seconds.
    #[inline]
    pub(super) fn offset_at(&self, instant: i64) -> i32 {
        let instant = within_table(instant);
        let mut at = self.first_candidate(instant);
        while instant >= self.periods[at].end {
            at += 1;
        }
        self.periods[at].offset
    }

    /// The offset by which to read a wall-clock time, given in seconds. Where a change skips or
    /// repeats that time, it is the offset before the change.
    #[inline]
    pub(super) fn offset_of_wall_clock(&self, wall: i64) -> i32 {
        let wall = within_table(wall);
        let mut at = self.first_candidate(wall - 86_400);
        while let [this, next, ..] = self.periods[at..]
            && wall >= this.end + i64::from(this.offset.max(next.offset))
        {
            at += 1;
        }
        self.periods[at].offset
    }

    #[inline]
    fn first_candidate(&self, instant: i64) -> usize {
        self.index[((instant - TABLE_START).max(0) >> BUCKET_BITS) as usize].into()
    }
}

/// A time that the table covers, and that has the same offset as `seconds`.
#[inline]
fn within_table(seconds: i64) -> i64 {
    if seconds < TABLE_END {
        seconds.max(TABLE_START)
    } else {
        CYCLE_START + (seconds - CYCLE_START) % SECONDS_PER_CYCLE
    }
}
