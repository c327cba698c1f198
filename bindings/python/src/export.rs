//! Batches out to pyarrow, through the Arrow C Data Interface.

use std::ffi::c_void;
use std::ptr;

use arrow_array::ffi::FFI_ArrowArray;
use arrow_array::{Array, StructArray};
use arrow_buffer::BooleanBuffer;
use pyo3::prelude::*;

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
    batches: Vec<Option<FFI_ArrowArray>>,
    import: &Bound<'py, PyAny>,
    schema: &Bound<'py, PyAny>,
) -> PyResult<Vec<Option<Bound<'py, PyAny>>>> {
    let convert = |mut batch: FFI_ArrowArray| {
        import.call1((ptr::from_mut(&mut batch).expose_provenance(), schema))
    };
    batches.into_iter().map(|batch| batch.map(convert).transpose()).collect()
}
