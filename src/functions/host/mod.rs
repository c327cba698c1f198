//! Functions that a host adds.

mod closure;
mod fit;

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use closure::{HostArgument, HostResult, IntoHostFunction};

use crate::coerce::{Bound, Coercer};
use crate::ir::{Expr, Kernel, Purity};
use crate::syntax::Diagnostic;
use crate::value::{Scratch, Type, Value, fault};

/// A router's host functions, by lower-case name.
pub(crate) type HostFunctions = BTreeMap<String, HostFunction>;

type Body = dyn for<'a> Fn(&[Value<'a>], &'a Scratch) -> Result<Value<'a>, String> + Send + Sync;

/// A function that the host adds with [`Builder::function`](crate::Builder::function).
///
/// Arguments are cast to the parameters' types as they are for a built-in function. An error, a
/// panic, or a result that does not fit its type fails that row alone, in legacy mode too.
///
/// ```
/// use rowshunt::{Builder, HostFunction};
///
/// let reversed = HostFunction::new(|text: &str| text.chars().rev().collect::<String>());
/// let builder = Builder::default().function("reversed", reversed.pure());
/// assert_eq!(builder.build_expression("reversed('drawer')")?.text(&[])?, Some("reward"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct HostFunction {
    parameters: Vec<Type>,
    result: Type,
    purity: Purity,
    body: Arc<Body>,
}

impl HostFunction {
    /// A closure of up to eight [`HostArgument`]s that returns a [`HostResult`].
    pub fn new<Signature>(closure: impl IntoHostFunction<Signature>) -> HostFunction {
        closure.into_host_function()
    }

    /// A function whose types are known only at run time. Its body is called for NULL arguments
    /// too.
    ///
    /// ```
    /// use rowshunt::{Builder, HostFunction, Type, Value};
    ///
    /// let head = HostFunction::dynamic([Type::String], Type::String, |arguments, _| match arguments {
    ///     [Value::Text(text)] => Ok(text.lines().next().into()),
    ///     _ => Err("there is no text".into()),
    /// });
    /// let builder = Builder::default().function("head", head);
    /// assert_eq!(builder.build_expression(r"head('one\ntwo')")?.text(&[])?, Some("one"));
    /// assert!(builder.build_expression("head(NULL)")?.text(&[]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn dynamic(
        parameters: impl Into<Vec<Type>>,
        result: Type,
        body: impl for<'a> Fn(&[Value<'a>], &'a Scratch) -> Result<Value<'a>, String>
        + Send
        + Sync
        + 'static,
    ) -> HostFunction {
        let (parameters, body) = (parameters.into(), Arc::new(body));
        HostFunction { parameters, result, purity: Purity::Volatile, body }
    }

    /// Promises that the result depends on the arguments alone. Equal calls are then made once for
    /// a row, and calls on constants at compile time.
    pub fn pure(self) -> HostFunction {
        HostFunction { purity: Purity::Pure, ..self }
    }

    pub(crate) fn arity(&self) -> usize {
        self.parameters.len()
    }

    /// Binds a call that has the right number of arguments.
    pub(crate) fn bind(&self, coercer: &Coercer, name: &str, arguments: &[Expr]) -> Bound {
        let coerce = |(at, (argument, ty)): (usize, (&Expr, &Type))| {
            coercer.coerce(argument.clone(), ty).map_err(|_| {
                let expected = format!("argument {} of `{name}` must be of type {ty}", at + 1);
                Diagnostic::new(format!("{expected}, but its type is {}", argument.ty()))
                    .at(argument.span())
            })
        };
        let arguments = arguments.iter().zip(&self.parameters).enumerate().map(coerce);
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;

        let (body, ty, zone) = (Arc::clone(&self.body), self.result.clone(), coercer.settings.zone);
        let kernel = Kernel::variadic::<Value>("host_function", move |scratch, arguments| {
            let result = catch_unwind(AssertUnwindSafe(|| body(arguments, scratch)))
                .unwrap_or_else(|panic| Err(panic_message(&*panic)))
                .map_err(|message| fault!("FAILED_EXECUTE_UDF", "{message}"))?;
            fit::fit(result, &ty, zone, scratch)
                .ok_or_else(|| fault!("FAILED_EXECUTE_UDF", "the result does not fit {ty}"))
        });
        Ok(kernel.accepting_nulls(0).with_purity(self.purity).call(arguments, self.result.clone()))
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    match owned.or_else(|| panic.downcast_ref::<&str>().copied()) {
        Some(message) => format!("the function panicked: {message}"),
        None => "the function panicked".into(),
    }
}

impl fmt::Debug for HostFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("HostFunction");
        fields.field("parameters", &self.parameters).field("result", &self.result);
        fields.finish_non_exhaustive()
    }
}
