//! The columns of a foreign batch.

use std::ptr;
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, from_ffi_and_data_type};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{ArrowError, DataType, SchemaRef};

use crate::views::with_safe_views;

/// The columns at `positions` of the struct array `rows`, which is released with the last of them.
///
/// # Safety
/// `rows` must follow the Arrow specification, except that its text need not be UTF-8, and `fields`
/// must have the types of those columns.
pub unsafe fn import_columns(
    rows: FFI_ArrowArray,
    positions: &[usize],
    fields: &SchemaRef,
) -> Result<RecordBatch, ArrowError> {
    if rows.null_count_opt().is_some_and(|nulls| nulls > 0) {
        return Err(ArrowError::CDataInterface("a whole row of the table is null".to_owned()));
    }
    let rows = Arc::new(rows);
    let columns = positions.iter().zip(fields.fields()).map(|(&position, field)| {
        // SAFETY: the caller's promise.
        unsafe { import_column(&rows, position, field.data_type()) }.map_err(|cause| {
            ArrowError::CDataInterface(format!("column `{}`: {cause}", field.name()))
        })
    });
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    let columns = columns.collect::<Result<_, _>>()?;
    RecordBatch::try_new_with_options(Arc::clone(fields), columns, &options)
}

unsafe fn import_column(
    rows: &Arc<FFI_ArrowArray>,
    position: usize,
    ty: &DataType,
) -> Result<ArrayRef, String> {
    if position >= rows.num_children() {
        return Err("the batch has fewer columns than its schema".to_owned());
    }
    // SAFETY: the copy's release callback is replaced, so the producer's is still called only once,
    // through `rows`. The copy holds a count of `rows`, which keeps the buffers alive.
    let data = unsafe {
        let mut column = ptr::read(rows.child(position));
        column.set_private_data(Arc::into_raw(Arc::clone(rows)).cast_mut().cast());
        column.set_release(Some(release_column));
        from_ffi_and_data_type(column, ty.clone())
    };
    let data = data.map_err(|error| error.to_string())?;
    let array = make_array(with_safe_views(&data).unwrap_or(data));
    match array.len().checked_sub(rows.offset() + rows.len()) {
        Some(0) if rows.offset() == 0 => Ok(array),
        Some(_) => Ok(array.slice(rows.offset(), rows.len())),
        None => Err("the column is shorter than its batch".to_owned()),
    }
}

unsafe extern "C" fn release_column(column: *mut FFI_ArrowArray) {
    // SAFETY: this is called once, on a copy that `import_column` made.
    unsafe {
        drop(Arc::from_raw((*column).private_data().cast::<FFI_ArrowArray>().cast_const()));
        (*column).set_release(None);
    }
}
