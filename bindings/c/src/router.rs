//! Compiled streams, and what a host can ask of them.

use std::ffi::{CString, c_char};
use std::ptr;

use rowshunt::Router;

use crate::builder::RowshuntBuilder;
use crate::status::{RowshuntStatus, c_string, free, guard, output, shared};

/// Compiled streams. The strings that it gives out last until it is freed.
pub struct RowshuntRouter {
    pub(crate) router: Router,
    streams: Vec<CString>,
    fields: Vec<(CString, usize)>,
    warnings: Vec<CString>,
}

/// Compiles a builder's streams. The builder can then be freed, or changed and compiled again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_router_new(
    builder: *const RowshuntBuilder,
    router: *mut *mut RowshuntRouter,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let out = output(router, "router")?.write(ptr::null_mut());
        let router = shared(builder, "builder")?.builder.build()?;
        *out = Box::into_raw(Box::new(RowshuntRouter {
            streams: router.streams().iter().map(c_string).collect(),
            fields: router.fields().map(|field| (c_string(field.name()), field.index())).collect(),
            warnings: router.warnings().iter().map(c_string).collect(),
            router,
        }));
        Ok(())
    })
}

/// Frees a router. The router's VMs may outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_router_free(router: *mut RowshuntRouter) {
    free(router);
}

/// How many streams there are; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_router_stream_count(router: *const RowshuntRouter) -> usize {
    router.as_ref().map_or(0, |router| router.streams.len())
}

/// The name of a stream, or NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_router_stream(
    router: *const RowshuntRouter,
    index: usize,
) -> *const c_char {
    let name = router.as_ref().and_then(|router| router.streams.get(index));
    name.map_or(ptr::null(), |name| name.as_ptr())
}

/// The name of one of the fields that the conditions read, or NULL past the last. Unless
/// `position` is NULL, it is set to the field's place in a row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_router_field(
    router: *const RowshuntRouter,
    index: usize,
    position: *mut usize,
) -> *const c_char {
    let Some((name, at)) = router.as_ref().and_then(|router| router.fields.get(index)) else {
        return ptr::null();
    };
    if !position.is_null() {
        position.write(*at);
    }
    name.as_ptr()
}

/// One of the compiler's warnings, or NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_router_warning(
    router: *const RowshuntRouter,
    index: usize,
) -> *const c_char {
    let warning = router.as_ref().and_then(|router| router.warnings.get(index));
    warning.map_or(ptr::null(), |warning| warning.as_ptr())
}
