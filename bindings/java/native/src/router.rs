//! Compiling, and what Java asks of the result.

use jni::JNIEnv;
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::jlong;
use rowshunt::{Router, Rules, Setting, folded_name};

use crate::entry::{guard, new_table, read_array, read_table};
use crate::function::Callback;
use crate::recipe::{Recipe, replay};
use crate::stack;

pub(crate) struct JavaRouter {
    pub router: Router,
    pub has_functions: bool,
    conditions: Vec<String>,
}

#[unsafe(no_mangle)]
extern "system" fn Java_rowshunt_Native_compile(
    env: JNIEnv,
    _: JClass,
    steps: JObjectArray,
    functions: JObjectArray,
) -> jlong {
    guard(env, |env| {
        stack::remember_own();
        let callbacks = read_array(env, &functions, |env, function| Callback::new(env, &function))?;
        let has_functions = !callbacks.is_empty();
        let Recipe { builder, conditions } = replay(&read_table(env, &steps)?, callbacks)?;
        let router = builder.build()?;
        // A pure function that was called on constants may have thrown an `Error`.
        if env.exception_check()? {
            return Err(jni::errors::Error::JavaException.into());
        }
        Ok(Box::into_raw(Box::new(JavaRouter { router, has_functions, conditions })) as jlong)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_describe<'l>(
    env: JNIEnv<'l>,
    _: JClass,
    router: *const JavaRouter,
) -> JObject<'l> {
    // SAFETY: Java passes a live router.
    let JavaRouter { router, conditions, .. } = unsafe { &*router };
    guard(env, |env| {
        let limits = router.limits();
        let description = [
            router.streams().to_vec(),
            conditions.clone(),
            router.fields().map(|field| field.name().to_owned()).collect(),
            router.fields().map(|field| field.index().to_string()).collect(),
            router.warnings().iter().map(ToString::to_string).collect(),
            [limits.nesting, limits.record_bytes]
                .map(|limit| limit.min(i32::MAX as usize).to_string())
                .to_vec(),
        ];
        new_table(env, &description)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_rowshunt_Native_freeRouter(
    _: JNIEnv,
    _: JClass,
    router: *mut JavaRouter,
) {
    // SAFETY: Java frees a router once, and does not use it again.
    drop(unsafe { Box::from_raw(router) });
}

#[unsafe(no_mangle)]
extern "system" fn Java_rowshunt_Native_settings<'l>(env: JNIEnv<'l>, _: JClass) -> JObject<'l> {
    let row = |setting: &Setting| vec![setting.name.to_owned(), setting.help.to_owned()];
    guard(env, |env| new_table(env, &Vec::from_iter(Setting::all().iter().map(row))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_rowshunt_Native_readRules<'l>(
    env: JNIEnv<'l>,
    _: JClass,
    path: JString,
    step: JString,
) -> JString<'l> {
    guard(env, |env| {
        let path = String::from(env.get_string(&path)?);
        let step =
            (!step.is_null()).then(|| env.get_string(&step).map(String::from)).transpose()?;
        Ok(env.new_string(Rules::read(path, step.as_deref())?.text())?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_rowshunt_Native_foldedName<'l>(
    env: JNIEnv<'l>,
    _: JClass,
    name: JString,
) -> JString<'l> {
    guard(env, |env| {
        let name = String::from(env.get_string(&name)?);
        Ok(env.new_string(folded_name(&name))?)
    })
}
