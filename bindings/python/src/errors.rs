//! Raising the exceptions that `rowshunt._errors` defines.

use arrow_schema::ArrowError;
use pyo3::exceptions::PyValueError;
use pyo3::import_exception;
use pyo3::prelude::*;
use rowshunt::{Failure, Setting};

import_exception!(rowshunt._errors, CompileError);
import_exception!(rowshunt._errors, RowError);

/// A message, with each setting that it names spelt as a keyword argument.
pub(crate) fn in_keywords(message: impl ToString) -> String {
    Setting::respell(&message.to_string(), |name, value| match value {
        None => format!("`{name}=`"),
        Some("true") => format!("`{name}=True`"),
        Some(value) => format!("`{name}={value:?}`"),
    })
}

pub(crate) fn compile_error(error: rowshunt::CompileError) -> PyErr {
    CompileError::new_err((in_keywords(&error), in_keywords(error.message())))
}

/// The refusal of conditions that would compile if a table's text columns were untyped.
pub(crate) fn typed_text_error(error: &rowshunt::CompileError) -> PyErr {
    let help = "help: the table's text columns have the type string; `untyped=True` reads them as \
        CSV cells are read";
    let report = format!("{}\n{help}", in_keywords(error).trim_end());
    CompileError::new_err((report, in_keywords(error.message())))
}

pub(crate) fn warn(py: Python<'_>, warning: &str) -> PyResult<()> {
    py.import("rowshunt._errors")?.call_method1("warn", (warning,)).map(drop)
}

pub(crate) fn arrow_error(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// One row's failures, a line for each.
pub(crate) fn reasons<'f>(failures: impl IntoIterator<Item = &'f Failure>) -> String {
    failures.into_iter().map(in_keywords).collect::<Vec<_>>().join("\n")
}

#[cold]
pub(crate) fn row_error(outcome: rowshunt::Outcome<'_>, streams: &[String]) -> PyErr {
    let matched: Vec<_> = outcome.matched().map(|stream| streams[stream].clone()).collect();
    let describe = |failure: &Failure| {
        let (stream, fault) = (streams[failure.stream()].clone(), failure.fault());
        let (part, values) = (failure.part().to_owned(), failure.values().to_owned());
        (stream, fault.code(), in_keywords(fault.message()), part, values)
    };
    let failures: Vec<_> = outcome.failures().iter().map(describe).collect();
    RowError::new_err((reasons(outcome.failures()), matched, failures))
}
