//! A host's callbacks as functions.

use std::ffi::{c_char, c_void};

use rowshunt::{HostFunction, Scratch, Type, Value};

use crate::builder::RowshuntBuilder;
use crate::status::{Error, Result, RowshuntStatus, exclusive, guard, shared, slice, text};
use crate::value::RowshuntValue;

/// A function that conditions can call.
#[repr(C)]
pub struct RowshuntFunction {
    /// The name, which ignores letter case and hides a built-in function of that name.
    pub name: *const c_char,
    /// The type of each parameter, in Spark's DDL.
    pub parameters: *const *const c_char,
    pub parameter_count: usize,
    /// The type of the result. One that does not fit fails the row.
    pub result: *const c_char,
    /// Whether the result depends on the arguments alone, so that equal calls can be made once.
    pub is_pure: bool,
    /// Sets `*result`, which starts as NULL, and returns true. To fail the row it returns false,
    /// with the reason as text in `*result`. There is an argument for each parameter, and any may
    /// be NULL. What the result points at is copied as soon as this returns, and may be a part of
    /// an argument. Every thread that routes calls it, and it must not unwind or use the same VM.
    pub call: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            arguments: *const RowshuntValue,
            result: *mut RowshuntValue,
        ) -> bool,
    >,
    pub context: *mut c_void,
    /// Called once, when the builder and all that was made from it are freed. It may be NULL.
    pub free_context: Option<unsafe extern "C" fn(context: *mut c_void)>,
}

struct Callback {
    call: unsafe extern "C" fn(*mut c_void, *const RowshuntValue, *mut RowshuntValue) -> bool,
    context: *mut c_void,
    free_context: Option<unsafe extern "C" fn(*mut c_void)>,
}

// SAFETY: the header tells hosts that any thread may call it.
unsafe impl Send for Callback {}
unsafe impl Sync for Callback {}

impl Callback {
    unsafe fn run<'a>(
        &self,
        arguments: &[Value<'a>],
        scratch: &'a Scratch,
    ) -> std::result::Result<Value<'a>, String> {
        let arguments = arguments.iter().map(|&value| RowshuntValue::of(value, scratch));
        let mut result = RowshuntValue::of(Value::Null, scratch);
        let succeeded = (self.call)(self.context, scratch.collect(arguments).as_ptr(), &mut result);
        match result.read(scratch, true, 0) {
            Ok(value) if succeeded => Ok(value),
            Ok(Value::Text(reason)) => Err(reason.to_owned()),
            Ok(_) => Err("the function failed".to_owned()),
            Err(error) => Err(error.within("the function's result").into_message()),
        }
    }
}

impl Drop for Callback {
    fn drop(&mut self) {
        if let Some(free_context) = self.free_context {
            // SAFETY: the host gave the two together.
            unsafe { free_context(self.context) };
        }
    }
}

/// Adds a function. If this fails, the caller still owns its `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rowshunt_builder_function(
    builder: *mut RowshuntBuilder,
    function: *const RowshuntFunction,
    error: *mut *mut c_char,
) -> RowshuntStatus {
    guard(error, || {
        let (builder, function) = (exclusive(builder, "builder")?, shared(function, "function")?);
        let parse = |ddl, name| Ok(text(ddl, name)?.parse::<Type>()?);
        let parameters = slice(function.parameters, function.parameter_count, "parameters")?;
        let parameters = parameters.iter().map(|&ddl| parse(ddl, "parameter"));
        let parameters = parameters.collect::<Result<Vec<_>>>()?;
        let (name, result) = (text(function.name, "name")?, parse(function.result, "result")?);
        let call = function.call.ok_or_else(|| Error::null("call"))?;
        let callback =
            Callback { call, context: function.context, free_context: function.free_context };
        let host = HostFunction::dynamic(parameters, result, move |arguments, scratch| {
            callback.run(arguments, scratch)
        });
        let host = if function.is_pure { host.pure() } else { host };
        builder.change(|builder| builder.function(name, host));
        Ok(())
    })
}
