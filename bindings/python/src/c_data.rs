//! The Arrow C Data Interface: batches in from capsules, and out to pyarrow.
//!
//! A capsule's name is its producer's promise that it points at the named struct, and that the
//! struct and its buffers follow the Arrow specification. All that is unsafe here rests on that.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{self, NonNull};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, RecordBatch, RecordBatchOptions, StructArray, make_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{ArrowError, DataType, SchemaRef};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::arrow_error;

/// The batches of one table, not yet imported.
pub(crate) enum Source {
    Stream(FFI_ArrowArrayStream),
    Batch(Option<FFI_ArrowArray>),
}

fn malformed(what: &str) -> ArrowError {
    ArrowError::CDataInterface(what.to_owned())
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
            let column = make_array(unsafe {
                let mut view = ptr::read(rows.child(at));
                view.set_release(None);
                from_ffi_and_data_type(view, field.data_type().clone())?
            });
            match column.len().checked_sub(rows.offset() + rows.len()) {
                Some(0) if rows.offset() == 0 => Ok(column),
                Some(_) => Ok(column.slice(rows.offset(), rows.len())),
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
        Ok(Some(StructArray::from(rows).into()))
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

/// `struct ArrowArray`. arrow-rs exports a column with five allocations, and there may be ten
/// thousand masks of a hundred rows; this takes four for the whole batch.
#[repr(C)]
struct RawArray {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *mut *const c_void,
    children: *mut *mut RawArray,
    dictionary: *mut RawArray,
    release: Option<unsafe extern "C" fn(*mut RawArray)>,
    private_data: *mut Masks,
}

/// What an exported batch of masks owns. Its columns own nothing, which suits pyarrow: it keeps a
/// batch whole until its last column is dropped.
struct Masks {
    _bitmaps: Vec<BooleanBuffer>,
    /// The batch's own absent validity buffer, then each column's, with its values.
    _buffers: Vec<[*const c_void; 2]>,
    _columns: Vec<RawArray>,
    _children: Vec<*mut RawArray>,
}

unsafe extern "C" fn release(array: *mut RawArray) {
    // SAFETY: a consumer calls this once, on an array that `export_masks` made.
    unsafe {
        if !(*array).private_data.is_null() {
            drop(Box::from_raw((*array).private_data));
        }
        (*array).release = None;
    }
}

/// A batch of `len` rows with a boolean column for each of `bitmaps`, which are not copied.
pub(crate) fn export_masks(bitmaps: Vec<BooleanBuffer>, len: usize) -> FFI_ArrowArray {
    let array = |offset: usize, buffers: &mut [*const c_void; 2]| RawArray {
        length: len as i64,
        null_count: 0,
        offset: offset as i64,
        n_buffers: 2,
        n_children: 0,
        buffers: buffers.as_mut_ptr(),
        children: ptr::null_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release),
        private_data: ptr::null_mut(),
    };
    let values = bitmaps.iter().map(|bitmap| bitmap.values().as_ptr().cast());
    let mut buffers: Vec<_> =
        [ptr::null()].into_iter().chain(values).map(|values| [ptr::null(), values]).collect();
    let (own, of_columns) = buffers.split_at_mut(1);
    let columns =
        bitmaps.iter().zip(of_columns).map(|(bits, buffers)| array(bits.offset(), buffers));
    let mut columns: Vec<_> = columns.collect();
    let mut children: Vec<_> = columns.iter_mut().map(ptr::from_mut).collect();
    let mut batch = array(0, &mut own[0]);
    (batch.n_buffers, batch.n_children) = (1, children.len() as i64);
    batch.children = children.as_mut_ptr();
    let masks =
        Masks { _bitmaps: bitmaps, _buffers: buffers, _columns: columns, _children: children };
    batch.private_data = Box::into_raw(Box::new(masks));
    // SAFETY: both are the `ArrowArray` of the specification.
    unsafe { std::mem::transmute::<RawArray, FFI_ArrowArray>(batch) }
}

pub(crate) fn export(batch: impl Into<StructArray>) -> FFI_ArrowArray {
    FFI_ArrowArray::new(&batch.into().into_data())
}

/// Makes pyarrow's batches of ours. `import` is `RecordBatch._import_from_c`, which unlike a
/// capsule takes a ready `schema`, and so does not parse a field for each stream at each call.
pub(crate) fn to_pyarrow<'py>(
    batches: Vec<FFI_ArrowArray>,
    import: &Bound<'py, PyAny>,
    schema: &Bound<'py, PyAny>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let convert = |mut batch: FFI_ArrowArray| {
        import.call1((ptr::from_mut(&mut batch).expose_provenance(), schema))
    };
    batches.into_iter().map(convert).collect()
}
