//! Routing a batch from the Arrow C Data Interface.

use std::ffi::c_char;
use std::ptr;

use arrow_array::RecordBatch;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType};
use rowshunt::{Router, folded_name};
use rowshunt_arrow_import::{import_columns, import_fields, import_schema};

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
/// name, and only those that are read are looked at; their offsets are checked. A row
/// fails if a string that a condition has to decode is not UTF-8.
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
        let batch = import(shared(batch, "batch")?, shared(schema, "schema")?, vm.vm.router())?;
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

/// The columns that `router` reads, borrowed from `rows`.
unsafe fn import(
    rows: &FFI_ArrowArray,
    schema: &FFI_ArrowSchema,
    router: &Router,
) -> Result<RecordBatch> {
    let columns = import_schema(schema)?;
    rows.release().ok_or_else(|| Error::invalid("`batch` has been released"))?;
    if rows.num_children() != columns.fields().len() {
        return Err(Error::invalid("`batch` and `schema` differ in their number of columns"));
    }
    let read: Vec<_> = router.fields().map(|field| folded_name(field.name())).collect();
    let is_read = |&at: &usize| read.contains(&folded_name(columns.field(at).name()));
    let positions: Vec<_> = (0..rows.num_children()).filter(is_read).collect();
    // Without a release callback, this copy leaves the host as the only owner.
    let mut lent = ptr::read(rows);
    lent.set_release(None);
    let batch = import_columns(lent, &positions, &import_fields(schema, &positions)?)?;
    for (column, field) in batch.columns().iter().zip(batch.schema_ref().fields()) {
        check_layout(&column.to_data())
            .map_err(|error| Error::invalid(format!("column `{}`: {error}", field.name())))?;
    }
    Ok(batch)
}

/// Checks offsets, views and keys, which a C host may well have laid out by hand. Text is checked
/// as bytes, since the router fails just the rows that are not UTF-8.
fn check_layout(data: &ArrayData) -> std::result::Result<(), ArrowError> {
    let as_bytes = |ty| data.clone().into_builder().data_type(ty).build().map(drop);
    match data.data_type() {
        DataType::Utf8 => as_bytes(DataType::Binary),
        DataType::LargeUtf8 => as_bytes(DataType::LargeBinary),
        DataType::Utf8View => as_bytes(DataType::BinaryView),
        _ => {
            data.validate_data().and_then(|()| data.child_data().iter().try_for_each(check_layout))
        }
    }
}
