//! Routing one row.

use std::cell::OnceCell;
use std::ffi::{CString, c_char};
use std::ptr;

use arrow_buffer::BooleanBuffer;
use rowshunt::{Failure, FieldRef, Outcome, Row, Scratch, Timestamp, Value, Vm};

use crate::router::RowshuntRouter;
use crate::status::{
    Error, RowshuntStatus, c_string, exclusive, free, guard, output, shared, slice,
};
use crate::value::RowshuntValue;

/// Routes rows on one thread. An outcome points into it, and lasts until its next call.
pub struct RowshuntVm {
    pub(crate) vm: Vm,
    /// How many values a row needs, to hold every field that is read.
    width: usize,
    pub(crate) failures: Failures,
    pub(crate) bitmaps: Vec<BooleanBuffer>,
    pub(crate) bitmap_starts: Vec<*const u8>,
}

/// Why one stream's condition could not be evaluated for one row.
#[repr(C)]
pub struct RowshuntFailure {
    /// The row's position in its batch, or 0.
    pub row: usize,
    pub stream: usize,
    /// A stable name for the cause: Spark's error condition, where it has one.
    pub code: *const c_char,
    /// The stream, the part of the condition, the values and the cause.
    pub message: *const c_char,
}

/// Where one row goes.
#[repr(C)]
pub struct RowshuntOutcome {
    /// Stream `i` matched if bit `i % 64` of `mask[i / 64]` is set.
    pub mask: *const u64,
    /// Whether the row matched nothing and failed nothing.
    pub is_default: bool,
    /// With any, the row belongs in `failed` as well as in the streams that it matched.
    pub failures: *const RowshuntFailure,
    pub failure_count: usize,
}

/// The last call's failures, and the strings that they point at.
#[derive(Default)]
pub(crate) struct Failures {
    list: Vec<RowshuntFailure>,
    texts: Vec<CString>,
}

impl Failures {
    /// One row's outcome as the host sees it, with its failures kept here.
    #[inline]
    fn describe(&mut self, outcome: Outcome<'_>) -> RowshuntOutcome {
        let failures = match outcome.failures() {
            [] => &[],
            failures => self.keep(failures.iter().map(|failure| (0, failure))),
        };
        RowshuntOutcome {
            mask: outcome.mask().words().as_ptr(),
            is_default: outcome.is_default(),
            failures: failures.as_ptr(),
            failure_count: failures.len(),
        }
    }

    #[inline(never)]
    pub(crate) fn keep<'f>(
        &mut self,
        failures: impl Iterator<Item = (usize, &'f Failure)>,
    ) -> &[RowshuntFailure] {
        *self = Failures::default();
        for (row, failure) in failures {
            self.texts.extend([c_string(failure.fault().code()), c_string(failure)]);
            let [code, message] = [2, 1].map(|back| self.texts[self.texts.len() - back].as_ptr());
            self.list.push(RowshuntFailure { row, stream: failure.stream(), code, message });
        }
        &self.list
    }
}

/// Makes a VM. Each thread needs its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_vm_new(
    router: *const RowshuntRouter,
    vm: *mut *mut RowshuntVm,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let out = output(vm, "vm")?.write(ptr::null_mut());
        let router = &shared(router, "router")?.router;
        *out = Box::into_raw(Box::new(RowshuntVm {
            vm: router.vm(),
            width: router.fields().last().map_or(0, |field| field.index() + 1),
            failures: Failures::default(),
            bitmaps: Vec::new(),
            bitmap_starts: Vec::new(),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_vm_free(vm: *mut RowshuntVm) {
    free(vm);
}

/// Fixes `now()` at `*micros` since 1970 in UTC. With NULL, each call reads the clock again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_vm_set_now(
    vm: *mut RowshuntVm,
    micros: *const i64,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    let now = micros.as_ref().copied().map(Timestamp);
    guard(error, || exclusive(vm, "vm").map(|vm| vm.vm.set_now(now)))
}

/// Routes one row, whose `values` are in the schema's order. Only those that are needed are looked
/// at. One that is not of its field's type is converted as an untyped one is, or fails the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_route(
    vm: *mut RowshuntVm,
    values: *const RowshuntValue,
    count: usize,
    outcome: *mut RowshuntOutcome,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let (vm, out) = (exclusive(vm, "vm")?, output(outcome, "outcome")?);
        let row = HostRow { values: slice(values, count, "values")?, malformed: OnceCell::new() };
        if count < vm.width {
            return Err(Error::invalid(format!("a row needs {} values, not {count}", vm.width)));
        }
        let outcome = vm.vm.route(&row);
        if let Some(error) = row.malformed.into_inner() {
            return Err(error);
        }
        out.write(vm.failures.describe(outcome));
        Ok(())
    })
}

/// Routes the `length` bytes of one JSON object, which need no NUL behind them. Fields are found by
/// name, and only what is read is decoded. Invalid JSON is a failure of every stream in the outcome.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_route_json(
    vm: *mut RowshuntVm,
    message: *const c_char,
    length: usize,
    outcome: *mut RowshuntOutcome,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let (vm, out) = (exclusive(vm, "vm")?, output(outcome, "outcome")?);
        let outcome = vm.vm.route_json(slice(message.cast::<u8>(), length, "message")?);
        out.write(vm.failures.describe(outcome));
        Ok(())
    })
}

struct HostRow<'h> {
    values: &'h [RowshuntValue],
    malformed: OnceCell<Error>,
}

impl Row for HostRow<'_> {
    #[inline(always)]
    fn value<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        let value = &self.values[field.index()];
        // SAFETY: the host's values are what their kinds say, and last for the call.
        unsafe { value.read_plain() }.unwrap_or_else(|| self.other(field, scratch))
    }
}

impl HostRow<'_> {
    /// A malformed value is an error of the call and not of the row, so the VM is given NULL and
    /// its answer is dropped.
    #[inline(never)]
    fn other<'a>(&'a self, field: FieldRef<'_>, scratch: &'a Scratch) -> Value<'a> {
        // SAFETY: as in `value`.
        unsafe { self.values[field.index()].read(scratch, false, 0) }.unwrap_or_else(|error| {
            self.malformed.get_or_init(|| error.within(format_args!("field `{}`", field.name())));
            Value::Null
        })
    }
}
