//! Calls of functions that take lambdas.

use super::{RowVm, Run, Stop, stop};
use crate::bytecode::{Address, Application};
use crate::ir::Lambdas;
use crate::value::{Fault, Value, recurse};
use crate::vm::Row;

impl<'a, R: Row + ?Sized> RowVm<'_, 'a, R> {
    #[cfg(feature = "arrow")]
    pub(crate) fn apply(
        &mut self,
        application: &'a Application,
        arguments: &[Value<'a>],
        address: Address,
    ) -> Run<'a, Value<'a>> {
        self.with_stack(|machine, stack| machine.apply_on(application, arguments, address, stack))
    }

    #[inline(never)]
    pub(super) fn apply_on(
        &mut self,
        application: &'a Application,
        arguments: &[Value<'a>],
        address: Address,
        stack: &mut [Value<'a>],
    ) -> Run<'a, Value<'a>> {
        let scratch = self.scratch;
        let mut caller = Caller { machine: self, stack, application, stopped: None };
        scratch
            .counting_all(|| (application.function.body)(scratch, arguments, &mut caller))
            .and_then(|value| scratch.reserve::<u8>(0).map(|()| value))
            .map_err(|fault| match caller.stopped {
                Some(inner) if inner.fault == fault => inner,
                _ => stop(fault, address, scratch.slice(arguments)),
            })
    }
}

/// Lets a higher-order function run its lambdas.
struct Caller<'c, 'm, 'a, R: ?Sized> {
    machine: &'c mut RowVm<'m, 'a, R>,
    stack: &'c mut [Value<'a>],
    application: &'a Application,
    /// The last failure inside a lambda, which names a narrower place than the whole call.
    stopped: Option<Box<Stop<'a>>>,
}

impl<'a, R: Row + ?Sized> Lambdas<'a> for Caller<'_, '_, 'a, R> {
    fn call(&mut self, lambda: usize, arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
        self.machine.scratch.count_lambda_call(self.application.work)?;
        let (parameters, start) = &self.application.lambdas[lambda];
        let frame = self.machine.frame();
        if frame.variables.len() < parameters.end as usize {
            frame.variables.resize(parameters.end as usize, Value::Null);
        }
        let variables =
            frame.variables[parameters.start as usize..parameters.end as usize].iter_mut();
        variables.zip(arguments).for_each(|(variable, argument)| argument.put(variable));
        frame.binding += 1;
        let ran = recurse(|| self.machine.run(*start, self.stack));
        self.machine.frame().binding += 1;
        ran.map_err(|stopped| self.stopped.insert(stopped).fault.clone())?;
        // As with `Value::put`, a copy of the whole would stall.
        match self.stack[0] {
            Value::Bool(holds) => Ok(Value::Bool(holds)),
            other => Ok(other),
        }
    }
}
