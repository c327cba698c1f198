//! Batches in from the capsules of the Arrow C Data Interface.
//!
//! A capsule's name is its producer's promise that it points at the named struct, and that the
//! struct and its buffers follow the Arrow specification. All that is unsafe here rests on that.

use std::ffi::{CStr, c_int};
use std::ptr::{self, NonNull};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, StructArray, make_array};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, SchemaRef};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::arrow_error;
use crate::views::with_safe_views;

/// The batches of one table, not yet imported.
pub(crate) enum Source {
    Stream(FFI_ArrowArrayStream),
    Batch(Option<FFI_ArrowArray>),
}

fn malformed(what: &str) -> ArrowError {
    ArrowError::CDataInterface(what.to_owned())
}

fn column(data: ArrayData) -> ArrayRef {
    make_array(with_safe_views(&data).unwrap_or(data))
}

impl Source {
    /// Takes over what `__arrow_c_stream__` or `__arrow_c_array__` returned.
    pub(crate) fn open(capsules: &Bound<'_, PyAny>) -> PyResult<(FFI_ArrowSchema, Source)> {
        fn content<T>(capsule: &Bound<'_, PyCapsule>, name: &CStr) -> PyResult<*mut T> {
            capsule.pointer_checked(Some(name)).map(NonNull::cast).map(NonNull::as_ptr)
        }
        let (schema, source) = if let Ok(capsule) = capsules.cast::<PyCapsule>() {
            let stream = content(capsule, c"arrow_array_stream")?;
            // SAFETY: the capsule's name vouches for the struct, and this leaves it released.
            let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(stream) };
            let (mut schema, get_schema) = (FFI_ArrowSchema::empty(), stream.get_schema());
            call(&mut stream, get_schema, &mut schema).map_err(arrow_error)?;
            (schema, Source::Stream(stream))
        } else {
            let (schema, array) = capsules.extract()?;
            let schema = content(&schema, c"arrow_schema")?;
            let array = content(&array, c"arrow_array")?;
            // SAFETY: as above.
            let (schema, array) =
                unsafe { (FFI_ArrowSchema::from_raw(schema), FFI_ArrowArray::from_raw(array)) };
            (schema, Source::Batch(Some(array)))
        };
        if schema.release().is_none()
            || matches!(&source, Source::Batch(Some(a)) if a.is_released())
        {
            return Err(PyValueError::new_err("the Arrow capsule has been used already"));
        }
        if schema.format() != "+s" {
            return Err(PyTypeError::new_err("a table is needed, but this is a single column"));
        }
        Ok((schema, source))
    }

    /// Lends `work` the next batch's columns at `positions`, whose types `schema` gives. Buffers
    /// are not copied, unless one is misaligned.
    pub(crate) fn with_next<T>(
        &mut self,
        positions: &[usize],
        schema: &SchemaRef,
        work: impl FnOnce(&RecordBatch) -> Result<T, ArrowError>,
    ) -> Result<Option<T>, ArrowError> {
        let Some(rows) = self.next()? else { return Ok(None) };
        let import = |(&at, field): (&usize, &arrow_schema::FieldRef)| {
            if at >= rows.num_children() {
                return Err(malformed("a batch has fewer columns than its schema"));
            }
            // SAFETY: the copy has no release callback, so `rows` remains the only owner. It
            // outlives the batch, of which `work` keeps nothing.
            let array = column(unsafe {
                let mut view = ptr::read(rows.child(at));
                view.set_release(None);
                from_ffi_and_data_type(view, field.data_type().clone())?
            });
            match array.len().checked_sub(rows.offset() + rows.len()) {
                Some(0) if rows.offset() == 0 => Ok(array),
                Some(_) => Ok(array.slice(rows.offset(), rows.len())),
                None => Err(malformed("a column is shorter than its batch")),
            }
        };
        let columns =
            positions.iter().zip(schema.fields()).map(import).collect::<Result<_, _>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        work(&RecordBatch::try_new_with_options(schema.clone(), columns, &options)?).map(Some)
    }

    /// The next batch with all its columns, whose types `schema` gives.
    pub(crate) fn next_whole(
        &mut self,
        schema: &SchemaRef,
    ) -> Result<Option<RecordBatch>, ArrowError> {
        let Some(rows) = self.next()? else { return Ok(None) };
        // SAFETY: the batch came with this schema.
        let rows =
            unsafe { from_ffi_and_data_type(rows, DataType::Struct(schema.fields.clone()))? };
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let rows = StructArray::from(rows);
        let columns = rows.columns().iter().map(|member| column(member.to_data())).collect();
        RecordBatch::try_new_with_options(schema.clone(), columns, &options).map(Some)
    }

    fn next(&mut self) -> Result<Option<FFI_ArrowArray>, ArrowError> {
        let batch = match self {
            Source::Batch(batch) => batch.take(),
            Source::Stream(stream) => {
                let (mut batch, get_next) = (FFI_ArrowArray::empty(), stream.get_next());
                call(stream, get_next, &mut batch)?;
                (!batch.is_released()).then_some(batch)
            }
        };
        match batch.as_ref().and_then(FFI_ArrowArray::null_count_opt) {
            Some(1..) => Err(malformed("a whole row of the table is null")),
            _ => Ok(batch),
        }
    }
}

/// Calls one of a stream's own callbacks.
fn call<T>(
    stream: &mut FFI_ArrowArrayStream,
    callback: Option<unsafe extern "C" fn(*mut FFI_ArrowArrayStream, *mut T) -> c_int>,
    out: &mut T,
) -> Result<(), ArrowError> {
    let callback = stream.release().and(callback);
    let callback = callback.ok_or_else(|| malformed("the stream has been used already"))?;
    // SAFETY: the stream is live, and its message is copied before the next call.
    unsafe {
        if callback(stream, out) == 0 {
            return Ok(());
        }
        let message = stream.get_last_error().map(|get| get(stream)).filter(|text| !text.is_null());
        let message = message.map(|text| CStr::from_ptr(text).to_string_lossy());
        Err(malformed(message.as_deref().unwrap_or("the stream failed")))
    }
}
