//! Spark 2 counted days before October 1582 in the Julian calendar, and knew no zone's history before
//! 1900. Later versions can write such files too. These files are read as Spark reads them: each value
//! keeps the date and time of day that it had for its writer.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTimestampType, Date32Type, TimestampMicrosecondType, TimestampMillisecondType,
};
use arrow_schema::{DataType, TimeUnit};
use parquet::basic::ConvertedType::{DATE, TIMESTAMP_MICROS, TIMESTAMP_MILLIS};
use parquet::basic::Type as Physical;
use parquet::file::metadata::FileMetaData;

use crate::time::{WallClock, Zone};
use crate::value::{Date, Timestamp};

/// 1582-10-15.
const FIRST_GREGORIAN_DAY: Date = Date(-141_427);
/// 1 March of the year 0, in the Julian calendar.
const JULIAN_START: i64 = -719_470;
const DAYS_PER_FOUR_YEARS: i64 = 1461;
/// 1900-01-01.
const FIRST_EXACT_INSTANT: Timestamp = Timestamp(-2_208_988_800_000_000);
/// A January and a July of 2037. Summer time is ahead, so the lesser offset is the standard one.
const SEASONS: [Timestamp; 2] =
    [Timestamp(2_114_380_800_000_000), Timestamp(2_130_019_200_000_000)];

/// How a file's old dates and times were counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::files::parquet) struct Calendar {
    is_legacy: bool,
    /// INT96 timestamps changed calendar one Spark version later than other times, and have a setting of their own.
    int96_is_legacy: bool,
    zone: Option<String>,
}

impl Calendar {
    pub(super) fn of(file: &FileMetaData) -> Calendar {
        let find = |key: &str| {
            let mut pairs = file.key_value_metadata()?.iter();
            let pair =
                pairs.find(|pair| pair.key.strip_prefix("org.apache.spark.") == Some(key))?;
            Some(pair.value.as_deref().unwrap_or_default())
        };
        let Some(version) = find("version") else { return Calendar::default() };
        let leaves = || file.schema_descr().columns().iter();
        let is_legacy = (version < "3.0.0" || find("legacyDateTime").is_some())
            && leaves().any(|leaf| {
                matches!(leaf.converted_type(), DATE | TIMESTAMP_MILLIS | TIMESTAMP_MICROS)
            });
        let int96_is_legacy = (version < "3.1.0" || find("legacyINT96").is_some())
            && leaves().any(|leaf| leaf.physical_type() == Physical::INT96);
        let zone = find("timeZone").filter(|_| is_legacy || int96_is_legacy).map(str::to_owned);
        Calendar { is_legacy, int96_is_legacy, zone }
    }

    /// Whether values of this type, stored in this way, may need correcting.
    pub(super) fn affects(&self, ty: &DataType, stored: Physical) -> bool {
        let is_legacy =
            if stored == Physical::INT96 { self.int96_is_legacy } else { self.is_legacy };
        is_legacy && matches!(ty, DataType::Date32 | DataType::Timestamp(_, Some(_)))
    }

    /// Corrects the values of one leaf, which is stored in this way.
    pub(super) fn correct(&self, array: ArrayRef, stored: Physical) -> ArrayRef {
        match array.data_type() {
            _ if !self.affects(array.data_type(), stored) => array,
            DataType::Date32 => {
                let days = array.as_primitive::<Date32Type>();
                Arc::new(days.unary::<_, Date32Type>(|day| same_date(Date(day)).0))
            }
            DataType::Timestamp(TimeUnit::Microsecond, _) => {
                self.correct_instants::<TimestampMicrosecondType>(&array, 1)
            }
            DataType::Timestamp(TimeUnit::Millisecond, _) => {
                self.correct_instants::<TimestampMillisecondType>(&array, 1000)
            }
            _ => array,
        }
    }

    fn correct_instants<T: ArrowTimestampType>(&self, array: &ArrayRef, micros: i64) -> ArrayRef {
        let zone = self.zone.as_deref().and_then(Zone::parse).unwrap_or(Zone::UTC);
        let standard_offset = zone.offset(SEASONS[0]).min(zone.offset(SEASONS[1]));
        let corrected = |count: i64| {
            let instant = Timestamp(count.checked_mul(micros)?);
            let old = Some(instant).filter(|&instant| instant < FIRST_EXACT_INSTANT)?;
            let clock = WallClock::at_offset(old, standard_offset);
            Some(zone.instant(WallClock { date: same_date(clock.date), ..clock })?.0 / micros)
        };
        let counts = array.as_primitive::<T>().unary::<_, T>(|n| corrected(n).unwrap_or(n));
        Arc::new(counts.with_data_type(array.data_type().clone()))
    }
}

/// The day that the Gregorian calendar calls what the old one called `day`. A 29 February that it
/// lacks becomes 1 March.
fn same_date(day: Date) -> Date {
    if day >= FIRST_GREGORIAN_DAY {
        return day;
    }
    let quarters = 4 * (i64::from(day.0) - JULIAN_START) + 3;
    let year = quarters.div_euclid(DAYS_PER_FOUR_YEARS) as i32;
    let since_march = quarters.rem_euclid(DAYS_PER_FOUR_YEARS) / 4;
    Date::from_ymd(year, 3, 1).and_then(|march| march.plus_days(since_march)).unwrap_or(day)
}
