//! Batches in from the capsules of the Arrow C Data Interface.
//!
//! A capsule's name is its producer's promise that it points at the named struct, and that the
//! struct and its buffers follow the Arrow specification. All that is unsafe here rests on that.

use std::ffi::{CStr, c_int};
use std::ptr::NonNull;

use arrow_array::RecordBatch;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_schema::{ArrowError, SchemaRef};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use rowshunt_arrow_import::import_columns;

use crate::errors::arrow_error;

/// The batches of one table, not yet imported.
pub(crate) enum Batches {
    Stream(FFI_ArrowArrayStream),
    Batch(Option<FFI_ArrowArray>),
}

fn malformed(what: &str) -> ArrowError {
    ArrowError::CDataInterface(what.to_owned())
}

impl Batches {
    /// Takes over what `__arrow_c_stream__` or `__arrow_c_array__` returned.
    pub(crate) fn open(capsules: &Bound<'_, PyAny>) -> PyResult<(FFI_ArrowSchema, Batches)> {
        fn content<T>(capsule: &Bound<'_, PyCapsule>, name: &CStr) -> PyResult<*mut T> {
            capsule.pointer_checked(Some(name)).map(NonNull::cast).map(NonNull::as_ptr)
        }
        let (schema, source) = if let Ok(capsule) = capsules.cast::<PyCapsule>() {
            let stream = content(capsule, c"arrow_array_stream")?;
            // SAFETY: the capsule's name vouches for the struct, and this leaves it released.
            let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(stream) };
            let (mut schema, get_schema) = (FFI_ArrowSchema::empty(), stream.get_schema());
            call(&mut stream, get_schema, &mut schema).map_err(arrow_error)?;
            (schema, Batches::Stream(stream))
        } else {
            let (schema, array) = capsules.extract()?;
            let schema = content(&schema, c"arrow_schema")?;
            let array = content(&array, c"arrow_array")?;
            // SAFETY: as above.
            let (schema, array) =
                unsafe { (FFI_ArrowSchema::from_raw(schema), FFI_ArrowArray::from_raw(array)) };
            (schema, Batches::Batch(Some(array)))
        };
        if schema.release().is_none()
            || matches!(&source, Batches::Batch(Some(a)) if a.is_released())
        {
            return Err(PyValueError::new_err("the Arrow capsule has been used already"));
        }
        if schema.format() != "+s" {
            return Err(PyTypeError::new_err("a table is needed, but this is a single column"));
        }
        Ok((schema, source))
    }

    /// Imports the columns at `positions`, whose types `fields` gives, from the next batches, until
    /// those have the `wanted` number of rows. At the end there are none.
    pub(crate) fn gather(
        &mut self,
        wanted: usize,
        positions: &[usize],
        fields: &SchemaRef,
    ) -> Result<Vec<RecordBatch>, ArrowError> {
        let (mut batches, mut rows) = (Vec::new(), 0);
        while rows < wanted
            && let Some(batch) = self.next()?
        {
            rows += batch.len();
            // SAFETY: `fields` is from the schema that came with the batches.
            batches.push(unsafe { import_columns(batch, positions, fields)? });
        }
        Ok(batches)
    }

    fn next(&mut self) -> Result<Option<FFI_ArrowArray>, ArrowError> {
        match self {
            Batches::Batch(batch) => Ok(batch.take()),
            Batches::Stream(stream) => {
                let (mut batch, get_next) = (FFI_ArrowArray::empty(), stream.get_next());
                call(stream, get_next, &mut batch)?;
                if batch.is_released() {
                    *self = Batches::Batch(None);
                    return Ok(None);
                }
                Ok(Some(batch))
            }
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
