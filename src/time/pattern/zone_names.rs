//! The English names of zones, for the letters `z` and `v`.
//!
//! The time zone database has no long names, and no abbreviations for many regions. The table beside
//! this file has those that JDK 21 prints, which come from Unicode's CLDR. A name is read as the
//! first region of the first line that has it.

use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::sync::LazyLock;

use hashbrown::HashMap;

use super::field::Length;
use super::offset::write_gmt_offset;
use crate::time::cursor::TimeCursor;
use crate::time::{Timestamp, Zone};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Season {
    Standard,
    Summer,
    /// A name that holds all year, such as `PT` or `Pacific Time`.
    AllYear,
}

/// Regions that go by the same names.
struct Family {
    /// The short name for each season, then the full ones.
    names: [&'static str; 6],
    /// The offset of standard time, in minutes.
    offset: i32,
    regions: Vec<&'static str>,
}

static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let family = |line: &'static str| {
        let cells: Vec<_> = line.split('\t').collect();
        let (&names, [offset, regions]) = cells.split_first_chunk()? else { return None };
        Some(Family { names, offset: offset.parse().ok()?, regions: regions.split(' ').collect() })
    };
    include_str!("zone_names.tsv").lines().filter_map(family).collect()
});

static BY_REGION: LazyLock<HashMap<&str, &Family>> = LazyLock::new(|| {
    let regions = |family: &'static Family| family.regions.iter().map(move |&id| (id, family));
    FAMILIES.iter().flat_map(regions).collect()
});

/// All names, sorted by their initial and then by descending length.
static NAMES: LazyLock<Vec<Name>> = LazyLock::new(|| {
    let mut names = Vec::new();
    for family in FAMILIES.iter() {
        for season in [Season::Standard, Season::Summer, Season::AllYear] {
            names.extend([Length::Short, Length::Full].map(|length| Name {
                family,
                season,
                length,
            }));
        }
    }
    names.sort_by_key(|name| (name.initial(), Reverse(name.text().len())));
    names
});

#[derive(Clone, Copy)]
pub(super) struct Name {
    family: &'static Family,
    season: Season,
    length: Length,
}

impl Name {
    pub(super) fn zone(self) -> Option<Zone> {
        Zone::parse(self.family.regions[0])
    }

    /// The offset in seconds, or `None` for a name that holds all year.
    pub(super) fn offset(self) -> Option<i32> {
        match self.season {
            Season::Standard => Some(60 * self.family.offset),
            Season::Summer => Some(60 * self.family.offset + 3600),
            Season::AllYear => None,
        }
    }

    fn text(self) -> &'static str {
        self.family.names[self.season as usize + if self.length == Length::Full { 3 } else { 0 }]
    }

    fn initial(self) -> u8 {
        self.text().as_bytes()[0]
    }
}

pub(super) fn read(cursor: &mut TimeCursor<'_>, length: Length) -> Option<Name> {
    let initial = cursor.peek()?.to_ascii_uppercase();
    let from_initial = &NAMES[NAMES.partition_point(|name| name.initial() < initial)..];
    let mut candidates = from_initial.iter().copied().take_while(|name| name.initial() == initial);
    candidates.find(|name| name.length == length && cursor.eat_word(name.text()))
}

/// Writes the zone's name at an instant, or with `generic` its name that holds all year.
pub(super) fn write(
    out: &mut impl Write,
    zone: Zone,
    at: Timestamp,
    length: Length,
    generic: bool,
) -> fmt::Result {
    let Some(region) = zone.region() else {
        return write!(out, "{zone}");
    };
    let Some(&family) = BY_REGION.get(region.name) else {
        return write_gmt_offset(out, zone.offset(at), Length::Full);
    };
    let season = match generic {
        true => Season::AllYear,
        false if region.is_summer_time(at) => Season::Summer,
        false => Season::Standard,
    };
    out.write_str(Name { family, season, length }.text())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_table_names_a_known_region() {
        assert_eq!(FAMILIES.len(), include_str!("zone_names.tsv").lines().count() - 1);
        for name in NAMES.iter() {
            assert!(name.zone().is_some(), "{}", name.text());
        }
    }
}
