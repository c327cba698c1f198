//! A batch's outcome by row: the names of each row's streams, and why it failed.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::ffi::FFI_ArrowArray;
use arrow_array::{ArrayRef, ListArray, StringArray, StructArray};
use arrow_buffer::{BooleanBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field};
use rowshunt::BatchOutcome;

use crate::errors::reasons;
use crate::export::export;

/// A bitmap for each stream, then for `default` and for `failed`.
pub(crate) fn bitmaps(outcome: &BatchOutcome) -> Vec<BooleanBuffer> {
    outcome.bitmaps().map(|bitmap| bitmap.into_parts().0).collect()
}

/// A batch of two columns: a list of names, and a reason or null.
pub(crate) fn export_tags(
    outcome: &BatchOutcome,
    streams: &[String],
    len: usize,
) -> Result<FFI_ArrowArray, ArrowError> {
    let names = streams.iter().map(String::as_str).chain(["default", "failed"]).collect::<Vec<_>>();
    let columns: [(_, ArrayRef); 2] = [
        ("streams", Arc::new(name_lists(&bitmaps(outcome), &names, len)?)),
        ("reason", Arc::new(reason_column(outcome, len)?)),
    ];
    Ok(export(StructArray::try_from(Vec::from(columns))?))
}

/// Counts each row's names, and then puts each in its place.
fn name_lists(
    bitmaps: &[BooleanBuffer],
    names: &[&str],
    len: usize,
) -> Result<ListArray, ArrowError> {
    let (mut counts, mut bytes) = (vec![0; len], 0);
    for (bitmap, name) in bitmaps.iter().zip(names) {
        for row in bitmap.set_indices() {
            counts[row] += 1;
            bytes += name.len();
        }
    }
    check_size(bytes)?;
    let offsets = OffsetBuffer::<i32>::from_lengths(counts);
    let mut next = offsets.to_vec();
    let mut items = vec![""; next[len] as usize];
    for (bitmap, name) in bitmaps.iter().zip(names) {
        for row in bitmap.set_indices() {
            items[next[row] as usize] = name;
            next[row] += 1;
        }
    }
    let item = Arc::new(Field::new_list_field(DataType::Utf8, true));
    ListArray::try_new(item, offsets, Arc::new(StringArray::from_iter_values(items)), None)
}

fn reason_column(outcome: &BatchOutcome, len: usize) -> Result<StringArray, ArrowError> {
    let (mut column, mut rows) = (StringBuilder::with_capacity(len, 0), 0);
    for failures in outcome.failures().chunk_by(|a, b| a.0 == b.0) {
        let (row, reason) = (failures[0].0, reasons(failures.iter().map(|(_, failure)| failure)));
        check_size(column.values_slice().len() + reason.len())?;
        column.append_nulls(row - rows);
        column.append_value(reason);
        rows = row + 1;
    }
    column.append_nulls(len - rows);
    Ok(column.finish())
}

fn check_size(bytes: usize) -> Result<(), ArrowError> {
    i32::try_from(bytes).map(drop).map_err(|_| ArrowError::OffsetOverflowError(bytes))
}
