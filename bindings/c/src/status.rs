//! Errors, and the checks that every entry point makes.

use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call ended. A row that fails is not an error: its outcome says so.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum RowshuntStatus {
    Ok = 0,
    /// A pointer that is needed is NULL.
    NullPointer = 1,
    /// A string is not UTF-8.
    InvalidUtf8 = 2,
    /// A value, a setting or a batch is malformed.
    InvalidArgument = 3,
    /// A condition, a schema or a type is refused. The message marks the place.
    CompileError = 4,
    /// A bug in rowshunt. Free the builder or VM that was in use.
    Panic = 5,
}

/// Boxed, so that a call that succeeds moves only a word.
pub(crate) struct Error(Box<(RowshuntStatus, String)>);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(status: RowshuntStatus, message: impl Display) -> Error {
        Error(Box::new((status, message.to_string())))
    }

    pub(crate) fn null(name: &str) -> Error {
        Error::new(RowshuntStatus::NullPointer, format_args!("`{name}` is NULL"))
    }

    pub(crate) fn invalid(message: impl Display) -> Error {
        Error::new(RowshuntStatus::InvalidArgument, message)
    }

    /// Says what it is about.
    pub(crate) fn within(self, what: impl Display) -> Error {
        Error::new(self.0.0, format_args!("{what}: {}", self.0.1))
    }

    pub(crate) fn into_message(self) -> String {
        self.0.1
    }
}

impl From<rowshunt::CompileError> for Error {
    fn from(error: rowshunt::CompileError) -> Error {
        Error::new(RowshuntStatus::CompileError, error)
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Error {
        Error::invalid(error)
    }
}

/// Runs the body of an entry point.
#[inline]
pub(crate) unsafe fn guard(
    error: *mut *mut c_char,
    body: impl FnOnce() -> Result<()>,
) -> RowshuntStatus {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return RowshuntStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(_) => Error::new(RowshuntStatus::Panic, "rowshunt panicked; see standard error"),
    };
    let (status, message) = *failure.0;
    if !error.is_null() {
        error.write(c_string(message).into_raw());
    }
    status
}

/// Frees the message of an error. NULL is allowed, as it is for every `_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_error_free(error: *mut c_char) {
    if !error.is_null() {
        drop(CString::from_raw(error));
    }
}

/// A message can quote a value that holds a NUL.
pub(crate) fn c_string(text: impl Display) -> CString {
    CString::new(text.to_string().replace('\0', "\\0")).unwrap_or_default()
}

pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    if text.is_null() {
        return Err(Error::null(name));
    }
    CStr::from_ptr(text).to_str().map_err(|error| {
        Error::new(RowshuntStatus::InvalidUtf8, format_args!("`{name}` is not UTF-8: {error}"))
    })
}

/// An empty array may be NULL.
#[inline]
pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match (items.is_null(), count) {
        (false, _) => Ok(std::slice::from_raw_parts(items, count)),
        (true, 0) => Ok(&[]),
        (true, _) => Err(Error::null(name)),
    }
}

#[inline]
pub(crate) unsafe fn shared<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| Error::null(name))
}

#[inline]
pub(crate) unsafe fn exclusive<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    pointer.as_mut().ok_or_else(|| Error::null(name))
}

/// Where a result goes. It need not be initialised.
#[inline]
pub(crate) unsafe fn output<'a, T>(
    pointer: *mut T,
    name: &str,
) -> Result<&'a mut std::mem::MaybeUninit<T>> {
    exclusive(pointer.cast(), name)
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(catch_unwind(AssertUnwindSafe(|| drop(Box::from_raw(handle)))));
    }
}
