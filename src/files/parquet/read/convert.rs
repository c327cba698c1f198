//! Turns the arrays that the library reads into those that conditions see.

use std::iter::Zip;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, IntervalYearMonthType};
use arrow_array::{ArrayRef, IntervalMonthDayNanoArray, StringArray, make_array};
use arrow_buffer::IntervalMonthDayNano;
use arrow_schema::ArrowError;

use super::fields::{Meaning, StoredField};
use super::file::ParquetFile;
use crate::files::parquet::nesting::{children, with_children};

const NANOS_PER_MILLI: i64 = 1_000_000;

type Leaves<'f> = Zip<Range<usize>, slice::Iter<'f, Meaning>>;

pub(super) fn convert(
    file: &ParquetFile,
    field: &StoredField,
    array: ArrayRef,
) -> Result<ArrayRef, ArrowError> {
    convert_part(file, &mut field.leaves.clone().zip(&field.meanings), array)
}

fn convert_part(
    file: &ParquetFile,
    leaves: &mut Leaves<'_>,
    array: ArrayRef,
) -> Result<ArrayRef, ArrowError> {
    let fields = children(array.data_type());
    if fields.is_empty() {
        let Some((leaf, meaning)) = leaves.next() else { return Ok(array) };
        return Ok(match meaning {
            Meaning::Uuid => {
                let each = array.as_fixed_size_binary().iter();
                Arc::new(each.map(|bytes| bytes.map(uuid_text)).collect::<StringArray>())
            }
            Meaning::Interval => {
                let each = array.as_fixed_size_binary().iter();
                let each = each.map(|bytes| bytes.and_then(interval));
                Arc::new(each.collect::<IntervalMonthDayNanoArray>())
            }
            Meaning::Months(_) => Arc::new(
                array.as_primitive::<Int32Type>().reinterpret_cast::<IntervalYearMonthType>(),
            ),
            _ => file.calendar.correct(array, file.leaves[leaf].descriptor.physical_type()),
        });
    }
    let data = array.to_data();
    let (mut parts, mut new_fields, mut has_changed) = (Vec::new(), Vec::new(), false);
    for (part, field) in data.child_data().iter().cloned().map(make_array).zip(fields) {
        let converted = convert_part(file, leaves, Arc::clone(&part))?;
        has_changed |= !Arc::ptr_eq(&part, &converted);
        new_fields
            .push(field.as_ref().clone().with_data_type(converted.data_type().clone()).into());
        parts.push(converted.to_data());
    }
    if !has_changed {
        return Ok(array);
    }
    let ty = with_children(array.data_type(), new_fields);
    data.into_builder().data_type(ty).child_data(parts).build().map(make_array)
}

fn uuid_text(bytes: &[u8]) -> String {
    let number = bytes.iter().fold(0u128, |number, &byte| number << 8 | u128::from(byte));
    let mut text = format!("{number:032x}");
    [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
    text
}

/// Reads the counts of months, days and milliseconds, of four bytes each.
fn interval(bytes: &[u8]) -> Option<IntervalMonthDayNano> {
    let &[months, days, millis] = bytes.as_chunks().0 else { return None };
    let nanos = i64::from(u32::from_le_bytes(millis)) * NANOS_PER_MILLI;
    Some(IntervalMonthDayNano::new(i32::from_le_bytes(months), i32::from_le_bytes(days), nanos))
}
