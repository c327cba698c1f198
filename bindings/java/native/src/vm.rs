//! Routing one row.
//!
//! Java passes one off-heap buffer for each call. The words of the stream mask are written at its
//! start, and the row follows them. A call returns the number of failures.

use jni::JNIEnv;
use jni::objects::{JByteBuffer, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};
use rowshunt::{Failure, Fault, FieldRef, Outcome, Scratch, Timestamp, TryRow, Value, Vm};

use crate::decode::{Packed, SLOT_BYTES};
use crate::entry::{guard, new_table};
use crate::router::JavaRouter;
use crate::stack;

struct JavaVm {
    vm: Vm,
    has_functions: bool,
    mask_bytes: usize,
    /// The position in the schema of each field that is read. A row has a slot for each.
    positions: Vec<usize>,
    /// A row in the schema's order. Its values borrow from Java's buffer, so each call replaces all
    /// that are read before it routes them.
    values: Vec<Value<'static>>,
    failures: Vec<Failure>,
}

impl JavaVm {
    /// The mask and the row, of a buffer that has `length` bytes after the mask.
    ///
    /// # Safety
    /// The slices must not be used once the native method has returned.
    #[inline(always)]
    unsafe fn enter(&self, buffer: *mut u8, length: jint) -> (&'static mut [u8], &'static [u8]) {
        if self.has_functions {
            stack::remember_own();
        }
        let size = self.mask_bytes + length as usize;
        // SAFETY: Java's buffer has this size, and nothing else uses it during the call.
        let (mask, row) =
            unsafe { std::slice::from_raw_parts_mut(buffer, size) }.split_at_mut(self.mask_bytes);
        (mask, row)
    }

    #[inline(always)]
    fn route(&mut self, mask: &mut [u8], row: Packed<'static>) -> jint {
        for (slot, &position) in self.positions.iter().enumerate() {
            match row.scalar(slot * SLOT_BYTES) {
                Some(value) => self.values[position] = value,
                None => return self.route_with_parts(mask, row),
            }
        }
        report(self.vm.route(&self.values[..]), mask, &mut self.failures)
    }

    /// Arrays, maps and structs need the VM's scratch space, which only a row type is lent.
    #[inline(never)]
    fn route_with_parts(&mut self, mask: &mut [u8], row: Packed<'_>) -> jint {
        let row = PackedRow { row, positions: &self.positions };
        report(self.vm.route(&row), mask, &mut self.failures)
    }
}

struct PackedRow<'r> {
    row: Packed<'r>,
    positions: &'r [usize],
}

impl TryRow for PackedRow<'_> {
    fn try_value<'a>(
        &'a self,
        field: FieldRef<'_>,
        scratch: &'a Scratch,
    ) -> Result<Value<'a>, Fault> {
        let slot = self.positions.partition_point(|&position| position < field.index());
        self.row.value(slot * SLOT_BYTES, scratch).map_err(Fault::unreadable)
    }
}

#[inline(always)]
fn report(outcome: Outcome<'_>, mask: &mut [u8], failures: &mut Vec<Failure>) -> jint {
    for (bytes, word) in mask.as_chunks_mut().0.iter_mut().zip(outcome.mask().words()) {
        *bytes = word.to_le_bytes();
    }
    if !outcome.failures().is_empty() {
        outcome.failures().clone_into(failures);
    }
    outcome.failures().len() as jint
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_newVm(
    env: JNIEnv,
    _: JClass,
    router: *const JavaRouter,
) -> jlong {
    // SAFETY: Java passes a live router.
    let JavaRouter { router, has_functions, .. } = unsafe { &*router };
    guard(env, |_| {
        let positions: Vec<_> = router.fields().map(FieldRef::index).collect();
        let vm = JavaVm {
            vm: router.vm(),
            has_functions: *has_functions,
            mask_bytes: router.streams().len().div_ceil(64).max(1) * size_of::<u64>(),
            values: vec![Value::Null; positions.last().map_or(0, |last| last + 1)],
            positions,
            failures: Vec::new(),
        };
        Ok(Box::into_raw(Box::new(vm)) as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_freeVm(_: JNIEnv, _: JClass, vm: *mut JavaVm) {
    // SAFETY: Java frees a VM once, and does not use it again.
    drop(unsafe { Box::from_raw(vm) });
}

#[unsafe(no_mangle)]
extern "system" fn Java_rowshunt_Native_address(
    env: JNIEnv,
    _: JClass,
    buffer: JByteBuffer,
) -> jlong {
    guard(env, |env| Ok(env.get_direct_buffer_address(&buffer)? as jlong))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_route(
    env: JNIEnv,
    _: JClass,
    vm: *mut JavaVm,
    buffer: *mut u8,
    length: jint,
) -> jint {
    // SAFETY: Java passes a live VM that no other call is using.
    let vm = unsafe { &mut *vm };
    // SAFETY: the slices are used only in this call.
    let (mask, row) = unsafe { vm.enter(buffer, length) };
    guard(env, |_| Ok(vm.route(mask, Packed(row))))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_routeJson(
    env: JNIEnv,
    _: JClass,
    vm: *mut JavaVm,
    buffer: *mut u8,
    length: jint,
) -> jint {
    // SAFETY: Java passes a live VM that no other call is using.
    let vm = unsafe { &mut *vm };
    // SAFETY: the slices are used only in this call.
    let (mask, json) = unsafe { vm.enter(buffer, length) };
    guard(env, |_| Ok(report(vm.vm.route_json(json), mask, &mut vm.failures)))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_failures<'l>(
    env: JNIEnv<'l>,
    _: JClass,
    vm: *const JavaVm,
) -> JObject<'l> {
    // SAFETY: Java passes a live VM that no other call is using.
    let failures = unsafe { &(*vm).failures };
    let row = |failure: &Failure| {
        vec![failure.stream().to_string(), failure.fault().code().to_owned(), failure.to_string()]
    };
    guard(env, |env| new_table(env, &Vec::from_iter(failures.iter().map(row))))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_setNow(
    _: JNIEnv,
    _: JClass,
    vm: *mut JavaVm,
    is_fixed: jboolean,
    micros: jlong,
) {
    // SAFETY: Java passes a live VM that no other call is using.
    unsafe { &mut *vm }.vm.set_now((is_fixed != 0).then_some(Timestamp(micros)));
}
