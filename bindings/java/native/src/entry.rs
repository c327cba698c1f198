//! What the native methods share: errors as exceptions, and tables of strings.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::JNIEnv;
use jni::objects::{JObject, JObjectArray, JString, JThrowable};
use rowshunt::CompileError;

pub(crate) enum Error {
    Compile(CompileError),
    /// A call into the JVM failed, as a rule with an exception pending.
    Jni(jni::errors::Error),
    Bug(&'static str),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Error {
        Error::Compile(error)
    }
}

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Error {
        Error::Jni(error)
    }
}

/// Runs the body of a native method. An error or a panic becomes an exception.
#[inline]
pub(crate) fn guard<'l, T: Default>(
    mut env: JNIEnv<'l>,
    body: impl FnOnce(&mut JNIEnv<'l>) -> Result<T>,
) -> T {
    catch_unwind(AssertUnwindSafe(|| body(&mut env)))
        .unwrap_or(Err(Error::Bug("rowshunt panicked; see standard error")))
        .unwrap_or_else(|error| {
            // Throwing fails only where the JVM has thrown an error of its own.
            throw(&mut env, error).ok();
            T::default()
        })
}

#[cold]
fn throw(env: &mut JNIEnv<'_>, error: Error) -> jni::errors::Result<()> {
    const ILLEGAL_STATE: &str = "java/lang/IllegalStateException";
    if env.exception_check()? {
        return Ok(());
    }
    match error {
        Error::Compile(error) => {
            let marked = env.new_string(error.to_string())?;
            let summary = env.new_string(error.message())?;
            let exception = env.new_object(
                "rowshunt/CompileException",
                "(Ljava/lang/String;Ljava/lang/String;Z)V",
                &[(&marked).into(), (&summary).into(), error.is_for_any_schema().into()],
            )?;
            env.throw(JThrowable::from(exception))
        }
        Error::Jni(error) => env.throw_new(ILLEGAL_STATE, error.to_string()),
        Error::Bug(message) => env.throw_new(ILLEGAL_STATE, message),
    }
}

/// Reads a `String[][]`.
pub(crate) fn read_table(env: &mut JNIEnv<'_>, table: &JObjectArray) -> Result<Vec<Vec<String>>> {
    read_array(env, table, |env, row| {
        read_array(env, &row.into(), |env, cell| Ok(env.get_string(&JString::from(cell))?.into()))
    })
}

/// Makes a `String[][]`.
pub(crate) fn new_table<'l>(env: &mut JNIEnv<'l>, table: &[Vec<String>]) -> Result<JObject<'l>> {
    new_array(env, "[Ljava/lang/String;", table, |env, row| {
        new_array(env, "java/lang/String", row, |env, cell| Ok(env.new_string(cell)?.into()))
    })
}

/// The local references that one element of an array needs at once.
const FRAME_CAPACITY: i32 = 8;

pub(crate) fn read_array<T>(
    env: &mut JNIEnv<'_>,
    array: &JObjectArray,
    read: impl for<'f> Fn(&mut JNIEnv<'f>, JObject<'f>) -> Result<T>,
) -> Result<Vec<T>> {
    let length = env.get_array_length(array)?;
    let element = |at| {
        env.with_local_frame(FRAME_CAPACITY, |env| {
            let element = env.get_object_array_element(array, at)?;
            read(env, element)
        })
    };
    (0..length).map(element).collect()
}

fn new_array<'l, T>(
    env: &mut JNIEnv<'l>,
    class: &str,
    items: &[T],
    make: impl for<'f> Fn(&mut JNIEnv<'f>, &T) -> Result<JObject<'f>>,
) -> Result<JObject<'l>> {
    let array = env.new_object_array(items.len() as i32, class, JObject::null())?;
    for (at, item) in (0..).zip(items) {
        env.with_local_frame(FRAME_CAPACITY, |env| -> Result<()> {
            let element = make(env, item)?;
            Ok(env.set_object_array_element(&array, at, element)?)
        })?;
    }
    Ok(array.into())
}
