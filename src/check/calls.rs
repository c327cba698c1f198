//! Finding the function that a name calls, and binding the call.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::{Checker, refused};
use crate::coerce::Bound;
use crate::functions::{self, Argument, Call, Function};
use crate::ir::Expr;
use crate::syntax::Diagnostic;

/// A function, and the one of its names that was used.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    name: &'static str,
    function: &'static Function,
}

impl Checker {
    /// The function that answers to a lower-case name.
    pub(super) fn callee(&self, name: &str) -> Result<Callee, Diagnostic> {
        if let Some(function) = functions::find(name)
            && let Some(name) = function.names().find(|known| *known == name)
        {
            return Ok(Callee { name, function });
        }
        let error = match refused::reason(name) {
            Some(reason) => {
                Diagnostic::new(format!("`{name}` cannot be used in a condition: {reason}"))
            }
            None => {
                let mut known: Vec<_> = self.host_functions.keys().map(String::as_str).collect();
                functions::functions().flat_map(|(_, f)| f.names()).for_each(|n| known.push(n));
                Diagnostic::new(format!("there is no function `{name}`")).suggest(name, known)
            }
        };
        Err(error.for_any_schema())
    }

    /// Binds a call as it was written.
    pub(super) fn call(&self, callee: Callee, arguments: Vec<Argument<'_>>) -> Bound {
        let Callee { name, function } = callee;
        if !function.arity().contains(&arguments.len()) {
            let error = wrong_count(name, function.arity(), arguments.len());
            return Err(error.help(format!("the call is `{}`", function.signature)));
        }
        let call = Call { coercer: &self.coercer, name, arguments };
        // A list counts by its name, so that it becomes an array only if the function needs one.
        let (mut key, mut values) = (Cow::from(name), Vec::new());
        for (position, argument) in call.arguments.iter().enumerate() {
            match argument {
                Argument::Value(value) => values.push(value.clone()),
                Argument::List(list) => key = format!("{key} {position} {}", list.name()).into(),
                // A lambda's variables belong to this one call.
                Argument::Lambda(_) => return (function.bind)(&call),
            }
        }
        self.memo.call(key, values, |_| (function.bind)(&call))
    }

    /// Binds a call of one of the host's functions.
    pub(super) fn call_host(&self, name: &str, arguments: Vec<Expr>) -> Bound {
        let function = &self.host_functions[name];
        if arguments.len() != function.arity() {
            return Err(wrong_count(name, function.arity()..=function.arity(), arguments.len()));
        }
        // An operator may call the built-in function of the same name.
        self.memo.call(format!("host {name}"), arguments, |arguments| {
            function.bind(&self.coercer, name, arguments)
        })
    }

    /// Binds the call that an operator or a special form stands for.
    pub(crate) fn builtin(&self, name: &str, arguments: Vec<Expr>) -> Bound {
        let Callee { name, function } = self.callee(name)?;
        self.memo.call(name, arguments, |arguments| {
            let arguments = arguments.iter().cloned().map(Argument::Value).collect();
            (function.bind)(&Call { coercer: &self.coercer, name, arguments })
        })
    }
}

fn wrong_count(name: &str, allowed: RangeInclusive<usize>, given: usize) -> Diagnostic {
    let allowed = match allowed.into_inner() {
        (0, 0) => "no arguments".into(),
        (1, 1) => "1 argument".into(),
        (least, most) if least == most => format!("{least} arguments"),
        (least, usize::MAX) => format!("{least} or more arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Diagnostic::new(format!("`{name}` takes {allowed}, but is given {given}")).for_any_schema()
}
