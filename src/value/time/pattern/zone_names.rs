//! The English names of zones, for the letters `z` and `v`.
//!
//! The time zone database has no long names, and no abbreviations for many regions. This table
//! covers the widely used zones; any other is written by its abbreviation or its offset.

use std::fmt::{self, Write};

use super::Length;
use super::write::write_gmt_offset;
use crate::value::time::cursor::Cursor;
use crate::value::time::{Timestamp, Zone};

/// Regions that go by the same names.
struct Family {
    /// The one that a name stands for when it is read.
    region: &'static str,
    /// Of standard time, in minutes.
    offset: i32,
    /// For standard time, then for summer time.
    short: [&'static str; 2],
    /// What precedes `Time` in the long names: a stem, and a word for each season.
    stem: &'static str,
    seasons: [&'static str; 2],
}

const DAYLIGHT: [&str; 2] = [" Standard", " Daylight"];
const SUMMER: [&str; 2] = [" Standard", " Summer"];
const PLAIN: [&str; 2] = ["", " Summer"];

macro_rules! families {
    ($($region:literal $offset:literal $standard:literal $summer:literal $stem:literal $seasons:expr;)*) => {
        &[$(Family {
            region: $region,
            offset: $offset,
            short: [$standard, $summer],
            stem: $stem,
            seasons: $seasons,
        }),*]
    };
}

/// Of two families with one abbreviation, the first is the one that is read.
const FAMILIES: &[Family] = families! {
    "UTC" 0 "UTC" "UTC" "Coordinated Universal" ["", ""];
    "GMT" 0 "GMT" "GMT" "Greenwich Mean" ["", ""];
    "America/New_York" -300 "EST" "EDT" "Eastern" DAYLIGHT;
    "America/Chicago" -360 "CST" "CDT" "Central" DAYLIGHT;
    "America/Denver" -420 "MST" "MDT" "Mountain" DAYLIGHT;
    "America/Los_Angeles" -480 "PST" "PDT" "Pacific" DAYLIGHT;
    "America/Anchorage" -540 "AKST" "AKDT" "Alaska" DAYLIGHT;
    "Pacific/Honolulu" -600 "HST" "HDT" "Hawaii-Aleutian" DAYLIGHT;
    "America/Halifax" -240 "AST" "ADT" "Atlantic" DAYLIGHT;
    "America/St_Johns" -210 "NST" "NDT" "Newfoundland" DAYLIGHT;
    "America/Sao_Paulo" -180 "BRT" "BRST" "Brasilia" SUMMER;
    "America/Argentina/Buenos_Aires" -180 "ART" "ARST" "Argentina" SUMMER;
    "Europe/London" 0 "GMT" "BST" "" ["Greenwich Mean", "British Summer"];
    "Europe/Lisbon" 0 "WET" "WEST" "Western European" SUMMER;
    "Europe/Paris" 60 "CET" "CEST" "Central European" SUMMER;
    "Europe/Bucharest" 120 "EET" "EEST" "Eastern European" SUMMER;
    "Europe/Moscow" 180 "MSK" "MSD" "Moscow" SUMMER;
    "Europe/Istanbul" 180 "TRT" "TRST" "Turkey" PLAIN;
    "Africa/Lagos" 60 "WAT" "WAST" "West Africa" SUMMER;
    "Africa/Maputo" 120 "CAT" "CAST" "Central Africa" PLAIN;
    "Africa/Johannesburg" 120 "SAST" "SAST" "South Africa" SUMMER;
    "Africa/Nairobi" 180 "EAT" "EAST" "East Africa" PLAIN;
    "Asia/Dubai" 240 "GST" "GDT" "Gulf" DAYLIGHT;
    "Asia/Karachi" 300 "PKT" "PKST" "Pakistan" SUMMER;
    "Asia/Kolkata" 330 "IST" "IDT" "India" DAYLIGHT;
    "Asia/Kathmandu" 345 "NPT" "NPST" "Nepal" PLAIN;
    "Asia/Bangkok" 420 "ICT" "ICST" "Indochina" PLAIN;
    "Asia/Jakarta" 420 "WIB" "WIST" "Western Indonesia" PLAIN;
    "Asia/Shanghai" 480 "CST" "CDT" "China" DAYLIGHT;
    "Asia/Hong_Kong" 480 "HKT" "HKST" "Hong Kong" SUMMER;
    "Asia/Singapore" 480 "SGT" "SGST" "Singapore" SUMMER;
    "Asia/Manila" 480 "PST" "PDT" "Philippine" SUMMER;
    "Asia/Tokyo" 540 "JST" "JDT" "Japan" DAYLIGHT;
    "Asia/Seoul" 540 "KST" "KDT" "Korean" DAYLIGHT;
    "Asia/Jerusalem" 120 "IST" "IDT" "Israel" DAYLIGHT;
    "Europe/Dublin" 0 "GMT" "IST" "" ["Greenwich Mean", "Irish Standard"];
    "Australia/Perth" 480 "AWST" "AWDT" "Australian Western" DAYLIGHT;
    "Australia/Adelaide" 570 "ACST" "ACDT" "Australian Central" DAYLIGHT;
    "Australia/Sydney" 600 "AEST" "AEDT" "Australian Eastern" DAYLIGHT;
    "Australia/Lord_Howe" 630 "LHST" "LHDT" "Lord Howe" DAYLIGHT;
    "Pacific/Auckland" 720 "NZST" "NZDT" "New Zealand" DAYLIGHT;
};

/// A family's name for one season.
#[derive(Clone, Copy)]
pub(super) struct Name {
    family: &'static Family,
    summer: bool,
}

impl Name {
    fn all() -> impl Iterator<Item = Name> + Clone {
        FAMILIES.iter().flat_map(|family| [false, true].map(|summer| Name { family, summer }))
    }

    pub(super) fn zone(self) -> Option<Zone> {
        Zone::parse(self.family.region)
    }

    /// In seconds.
    pub(super) fn offset(self) -> i32 {
        60 * self.family.offset + if self.summer { 3600 } else { 0 }
    }

    fn words(self, length: Length) -> [&'static str; 3] {
        let season = usize::from(self.summer);
        match length {
            Length::Short => [self.family.short[season], "", ""],
            Length::Full => [self.family.stem, self.family.seasons[season], " Time"],
        }
    }
}

pub(super) fn read(cursor: &mut Cursor<'_>, length: Length) -> Option<Name> {
    let start = *cursor;
    let found = Name::all().find(|name| {
        *cursor = start;
        name.words(length).iter().all(|word| cursor.eat_word(word))
    });
    if found.is_none() {
        *cursor = start;
    }
    found
}

/// A `generic` name holds all year, as `PT` and `Pacific Time` do.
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
    let offset = zone.offset(at);
    region.with_abbreviation(at, |abbreviation, summer| {
        let name =
            Name::all().find(|name| name.family.region == region.name && name.summer == summer);
        let name = name.or_else(|| {
            Name::all().find(|name| {
                name.offset() == offset && name.words(Length::Short)[0] == abbreviation
            })
        });
        let words = match (name, length) {
            (Some(name), _) if !generic || name.family.stem.is_empty() => name.words(length),
            (Some(name), Length::Full) => [name.family.stem, " Time", ""],
            (Some(Name { family: Family { short: [standard, _], .. }, .. }), Length::Short) => {
                standard.strip_suffix("ST").map_or([standard, "", ""], |start| [start, "T", ""])
            }
            (None, Length::Short) if !abbreviation.starts_with(['+', '-']) => {
                [abbreviation, "", ""]
            }
            (None, _) => return write_gmt_offset(out, offset, Length::Full),
        };
        words.iter().try_for_each(|word| out.write_str(word))
    })
}
