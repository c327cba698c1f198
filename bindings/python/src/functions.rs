//! Python callables as host functions.

use std::cell::RefCell;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rowshunt::{HostFunction, Type, Value};

use crate::errors::{RowError, compile_error};
use crate::from_python::ObjectReader;
use crate::to_python::to_python;

thread_local! {
    /// What a function raised during the current call of a router: an interrupt, if there was one.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// `rowshunt.Function`.
#[derive(FromPyObject)]
pub(crate) struct Function {
    body: Py<PyAny>,
    parameters: Vec<String>,
    returns: String,
    takes_none: Vec<bool>,
    pure: bool,
}

impl Function {
    pub(crate) fn into_host_function(self) -> PyResult<HostFunction> {
        let Function { body, parameters, returns, takes_none, pure } = self;
        let types = parameters.iter().map(|ty| parse_type(ty)).collect::<PyResult<Vec<_>>>()?;
        let function = HostFunction::dynamic(types.clone(), parse_type(&returns)?, {
            move |arguments, scratch| {
                if arguments.iter().zip(&takes_none).any(|(value, takes)| value.is_null() && !takes)
                {
                    return Ok(Value::Null);
                }
                Python::attach(|py| {
                    attempt(py, || {
                        let objects =
                            arguments.iter().zip(&types).map(|(&v, ty)| to_python(py, v, ty));
                        let objects = PyTuple::new(py, objects.collect::<PyResult<Vec<_>>>()?)?;
                        let (result, mut value) = (body.bind(py).call1(objects)?, Value::Null);
                        ObjectReader::new(scratch, scratch.limits())
                            .read(&result, 0, &mut value)?;
                        PyResult::Ok(value)
                    })
                })
            }
        });
        Ok(if pure { function.pure() } else { function })
    }
}

/// Spark's DDL has no name for a decimal of any scale.
fn parse_type(ddl: &str) -> PyResult<Type> {
    if ddl == "number" { Ok(Type::Number) } else { ddl.parse().map_err(compile_error) }
}

/// `KeyboardInterrupt` and its kin are meant for the program, not for one row.
pub(crate) fn is_interrupt(py: Python<'_>, error: &PyErr) -> bool {
    !error.is_instance_of::<PyException>(py)
}

/// Makes a call, unless an earlier one was interrupted.
fn attempt<T>(py: Python<'_>, call: impl FnOnce() -> PyResult<T>) -> Result<T, String> {
    if RAISED.with_borrow(|raised| raised.as_ref().is_some_and(|error| is_interrupt(py, error))) {
        return Err("the call was interrupted".into());
    }
    call().map_err(|error| {
        let message = error.to_string();
        drop(RAISED.replace(Some(error)));
        message
    })
}

/// Ends a call of a router that has functions: passes an interrupt on, or gives a failed row the
/// exception behind it as its cause.
pub(crate) fn settle<T>(py: Python<'_>, result: PyResult<T>) -> PyResult<T> {
    match (RAISED.take(), result) {
        (Some(raised), _) if is_interrupt(py, &raised) => Err(raised),
        (cause @ Some(_), Err(error)) if error.is_instance_of::<RowError>(py) => {
            error.set_cause(py, cause);
            Err(error)
        }
        (_, result) => result,
    }
}
