//! Java's functions in conditions.

use jni::objects::{JByteArray, JObject, WeakRef};
use jni::{JNIEnv, JavaVM};
use rowshunt::{HostFunction, Scratch, Type, Value};

use crate::decode::Packed;
use crate::entry::Result;
use crate::{encode, stack};

/// A `rowshunt.JavaFunction`.
pub(crate) struct Callback {
    jvm: JavaVM,
    /// The Java router keeps the function alive. A strong reference would hide from the garbage
    /// collector a function that refers to its own router, and so keep both for good.
    function: WeakRef,
}

impl Callback {
    pub(crate) fn new(env: &JNIEnv<'_>, function: &JObject<'_>) -> Result<Callback> {
        let function =
            env.new_weak_ref(function)?.ok_or(jni::errors::Error::NullPtr("function"))?;
        Ok(Callback { jvm: env.get_java_vm()?, function })
    }

    pub(crate) fn typed(self, parameters: Vec<Type>, result: Type) -> HostFunction {
        HostFunction::dynamic(parameters.clone(), result, move |arguments, scratch| {
            self.run(&encode::arguments(arguments, &parameters), scratch)
        })
    }

    fn run<'a>(
        &self,
        arguments: &[u8],
        scratch: &'a Scratch,
    ) -> std::result::Result<Value<'a>, String> {
        if !stack::is_own() {
            return Err("the call is nested too deeply for this thread's stack".to_owned());
        }
        let result = self.call(arguments).map_err(|error| error.to_string())?;
        Packed(scratch.slice(&result)).value(0, scratch).map_err(str::to_owned)
    }

    fn call(&self, arguments: &[u8]) -> jni::errors::Result<Vec<u8>> {
        let mut env = self.jvm.get_env()?;
        // An `Error` that an earlier call threw stays pending until the native method returns.
        if env.exception_check()? {
            return Err(jni::errors::Error::JavaException);
        }
        env.with_local_frame(8, |env| {
            let function = self.function.upgrade_local(env)?.unwrap_or_default();
            let arguments = env.byte_array_from_slice(arguments)?;
            let result = env.call_method(function, "call", "([B)[B", &[(&arguments).into()])?;
            env.convert_byte_array(JByteArray::from(result.l()?))
        })
    }
}
