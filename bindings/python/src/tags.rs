//! A batch's outcome by row: the names of each row's streams, and why it failed.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::ffi::FFI_ArrowArray;
use arrow_array::{ArrayRef, ListArray, RecordBatch, StringArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, DataType, Field};
use rowshunt::{BatchMatches, Vm};

use crate::errors::reasons;
use crate::export::export;

/// Routes `batch`, and gives a batch of two columns: a list of names, and a reason or null.
pub(crate) fn export_tags(vm: &mut Vm, batch: &RecordBatch) -> Result<FFI_ArrowArray, ArrowError> {
    let matches = vm.match_batch(batch)?;
    let columns: [(_, ArrayRef); 2] = [
        ("streams", Arc::new(name_lists(&matches, vm.router().streams())?)),
        ("reason", Arc::new(reason_column(&matches, batch.num_rows())?)),
    ];
    Ok(export(StructArray::try_from(Vec::from(columns))?))
}

fn name_lists(matches: &BatchMatches, streams: &[String]) -> Result<ListArray, ArrowError> {
    let failed = matches.failed();
    let (mut names, mut ends) = (Vec::with_capacity(failed.len()), vec![0]);
    for (row, is_failed) in failed.values().iter().enumerate() {
        let matched = matches.row(row);
        names.extend(matched.iter().map(|&stream| streams[stream as usize].as_str()));
        if is_failed || matched.is_empty() {
            names.push(if is_failed { "failed" } else { "default" });
        }
        ends.push(names.len() as i32);
    }
    // No name is empty, so this bounds their number too.
    check_size(names.iter().map(|name| name.len()).sum())?;
    let item = Arc::new(Field::new_list_field(DataType::Utf8, true));
    let names = Arc::new(StringArray::from_iter_values(names));
    ListArray::try_new(item, OffsetBuffer::new(ends.into()), names, None)
}

fn reason_column(matches: &BatchMatches, len: usize) -> Result<StringArray, ArrowError> {
    let (mut column, mut rows) = (StringBuilder::with_capacity(len, 0), 0);
    for failures in matches.failures().chunk_by(|a, b| a.0 == b.0) {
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
