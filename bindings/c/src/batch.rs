//! Routing a batch from the Arrow C Data Interface.

use std::ffi::c_char;
use std::ptr;
use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::{RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{Field, Schema};
use rowshunt::{Router, folded_name};

use crate::status::{Error, Result, RowshuntStatus, exclusive, guard, output, shared};
use crate::vm::{RowshuntFailure, RowshuntVm};

/// Where the rows of a batch go.
#[repr(C)]
pub struct RowshuntBatchOutcome {
    /// A bitmap for each stream, then one for `default` and one for `failed`. As in Arrow, row `i`
    /// is bit `i % 8` of byte `i / 8`.
    pub bitmaps: *const *const u8,
    /// In the order of rows, and then of streams.
    pub failures: *const RowshuntFailure,
    pub failure_count: usize,
}

/// Routes the rows of an Arrow struct array, which the caller still owns. Columns are found by
/// name, and only those that are read are looked at; their offsets and their UTF-8 are checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_route_batch(
    vm: *mut RowshuntVm,
    batch: *const FFI_ArrowArray,
    schema: *const FFI_ArrowSchema,
    outcome: *mut RowshuntBatchOutcome,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let (vm, out) = (exclusive(vm, "vm")?, output(outcome, "outcome")?);
        let batch = import(shared(batch, "batch")?, &import_schema(schema)?, vm.vm.router())?;
        let outcome = vm.vm.route_batch(&batch)?;
        vm.bitmaps = outcome.bitmaps().map(|bitmap| bitmap.into_parts().0).collect();
        vm.bitmap_starts = vm.bitmaps.iter().map(|bitmap| bitmap.values().as_ptr()).collect();
        let failures = vm.failures.keep(outcome.failures().iter().map(|(row, why)| (*row, why)));
        out.write(RowshuntBatchOutcome {
            bitmaps: vm.bitmap_starts.as_ptr(),
            failures: failures.as_ptr(),
            failure_count: failures.len(),
        });
        Ok(())
    })
}

pub(crate) unsafe fn import_schema(schema: *const FFI_ArrowSchema) -> Result<Schema> {
    let schema = shared(schema, "schema")?;
    schema.release().ok_or_else(|| Error::invalid("`schema` has been released"))?;
    Ok(Schema::try_from(schema)?)
}

/// The columns that `router` reads, borrowed from `rows`.
unsafe fn import(rows: &FFI_ArrowArray, schema: &Schema, router: &Router) -> Result<RecordBatch> {
    rows.release().ok_or_else(|| Error::invalid("`batch` has been released"))?;
    if rows.num_children() != schema.fields().len() {
        return Err(Error::invalid("`batch` and `schema` differ in their number of columns"));
    }
    if rows.null_count_opt().is_some_and(|nulls| nulls > 0) {
        return Err(Error::invalid("a whole row of `batch` is null"));
    }
    let read: Vec<_> = router.fields().map(|field| folded_name(field.name())).collect();
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for (at, field) in schema.fields().iter().enumerate() {
        if read.contains(&folded_name(field.name())) {
            let column = import_column(rows, at, field);
            columns.push(column.map_err(|e| e.within(format_args!("column `{}`", field.name())))?);
            fields.push(Field::new(field.name(), field.data_type().clone(), true));
        }
    }
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    Ok(RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), columns, &options)?)
}

unsafe fn import_column(
    rows: &FFI_ArrowArray,
    at: usize,
    field: &Field,
) -> Result<arrow_array::ArrayRef> {
    // Without a release callback, this copy leaves the host as the only owner.
    let mut view = ptr::read(rows.child(at));
    view.set_release(None);
    let data = from_ffi_and_data_type(view, field.data_type().clone())?;
    data.validate_full().map_err(|error| match error.to_string() {
        message if message.contains("UTF") => Error::new(RowshuntStatus::InvalidUtf8, message),
        message => Error::invalid(message),
    })?;
    if data.len() < rows.offset() + rows.len() {
        return Err(Error::invalid("it is shorter than its batch"));
    }
    Ok(make_array(data).slice(rows.offset(), rows.len()))
}
