//! Making Python objects of values, for the arguments of Python functions.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList};
use pyo3::{IntoPyObjectExt, intern};
use rowshunt::{Type, Value};

use crate::from_python::{EPOCH_ORDINAL, Library};

pub(crate) fn to_python<'py>(
    py: Python<'py>,
    value: Value<'_>,
    ty: &Type,
) -> PyResult<Bound<'py, PyAny>> {
    let library = Library::get(py)?;
    let delta = |days: i32, micros: i64| library.timedelta.bind(py).call1((days, 0, micros));
    match (value, ty) {
        (Value::Null, _) => Ok(py.None().into_bound(py)),
        (Value::Bool(truth), _) => truth.into_bound_py_any(py),
        (Value::Int(micros), Type::DayTime(..)) => delta(0, micros),
        (Value::Int(number), Type::Number) => library.decimal.bind(py).call1((number,)),
        (Value::Int(number), _) => number.into_bound_py_any(py),
        (Value::Float(number), Type::Number) => {
            library.decimal.bind(py).call1((format!("{number:?}"),))
        }
        (Value::Float(number), _) => number.into_bound_py_any(py),
        (Value::Decimal(number), _) => library.decimal.bind(py).call1((number.to_string(),)),
        (Value::Text(text), _) => text.into_bound_py_any(py),
        (Value::Binary(bytes), _) => Ok(PyBytes::new(py, bytes).into_any()),
        (Value::Date(date), _) => {
            let ordinal = date.0.saturating_add(EPOCH_ORDINAL);
            library.date.bind(py).call_method1(intern!(py, "fromordinal"), (ordinal,))
        }
        (Value::Timestamp(time), Type::TimestampNtz) | (Value::LocalTimestamp(time), _) => {
            library.naive_epoch.bind(py).add(delta(0, time.0)?)
        }
        (Value::Timestamp(time), _) => library.utc_epoch.bind(py).add(delta(0, time.0)?),
        (Value::Interval(parts), _) if parts.months == 0 => delta(parts.days, parts.micros),
        (Value::Interval(_), _) => Err(PyValueError::new_err("a timedelta cannot hold months")),
        (Value::Struct(values), Type::Struct(members)) => {
            let dict = PyDict::new(py);
            for (&value, (name, ty)) in values.iter().zip(&**members) {
                dict.set_item(name, to_python(py, value, ty)?)?;
            }
            Ok(dict.into_any())
        }
        (Value::Array(items) | Value::Struct(items), _) => {
            let ty = if let Type::Array(element) = ty { element } else { &Type::Any };
            let items = items.iter().map(|&item| to_python(py, item, ty));
            Ok(PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        (Value::Map(entries), _) => {
            let (key_type, value_type) = match ty {
                Type::Map(key, value) => (&**key, &**value),
                _ => (&Type::Any, &Type::Any),
            };
            let dict = PyDict::new(py);
            for &(key, value) in entries {
                dict.set_item(to_python(py, key, key_type)?, to_python(py, value, value_type)?)?;
            }
            Ok(dict.into_any())
        }
    }
}
