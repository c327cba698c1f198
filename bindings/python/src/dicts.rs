//! Routing one dict, or one JSON message.

use bumpalo::Bump;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyMemoryView, PyString};
use rowshunt::{Fault, FieldRef, Outcome, Router, Scratch, TryRow, Type, Value, Vm};
use smallvec::SmallVec;

use crate::errors::row_error;
use crate::from_python::{Library, ObjectReader, exactly};
use crate::functions::is_interrupt;
use crate::keys::Keys;
use crate::spare::Spare;

/// How many fields or matches a row can have before it allocates.
const INLINE: usize = 16;

/// The streams, compiled for untyped rows.
pub(crate) struct Dicts {
    router: Router,
    streams: Vec<Py<PyString>>,
    /// For each field that is read, its position in the schema and whether it is untyped.
    fields: Vec<(usize, bool)>,
    spare: Spare<Workspace>,
}

/// What one call needs for itself.
struct Workspace {
    vm: Vm,
    arena: Bump,
    keys: Keys,
}

impl Workspace {
    fn new(router: &Router) -> Workspace {
        let names: Vec<_> = router.fields().collect();
        let keys = Keys::new(names.iter().map(|field| field.name()));
        Workspace { vm: router.vm(), arena: Bump::new(), keys }
    }
}

impl Dicts {
    pub(crate) fn new(py: Python<'_>, router: Router) -> Dicts {
        let fields = router.fields().map(|it| (it.index(), *it.ty() == Type::Any)).collect();
        let streams = router.streams().iter().map(|name| PyString::intern(py, name).unbind());
        let (streams, spare) = (streams.collect(), Spare::new(Workspace::new(&router)));
        Dicts { router, streams, fields, spare }
    }

    pub(crate) fn router(&self) -> &Router {
        &self.router
    }

    #[inline]
    pub(crate) fn route<'py>(&self, row: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let Some(dict) = exactly::<PyDict>(row) else { return self.route_other(row) };
        let py = row.py();
        let fresh = || Workspace::new(&self.router);
        self.spare.with(fresh, |Workspace { vm, arena, keys }| {
            arena.reset();
            // The objects keep borrowed strings alive, even if a Python function changes the dict.
            let mut objects = SmallVec::<[_; INLINE]>::new();
            // The vector is filled in place, because `collect` would copy its whole inline buffer.
            objects.extend(self.fields.iter().map(|_| None));
            if let Err(slot) = keys.find(dict, &mut objects) {
                let cause = PyValueError::new_err("two keys differ from it only in letter case");
                return Err(self.unreadable(py, vm, self.fields[slot].0, cause));
            }
            let width = self.fields.last().map_or(0, |(position, _)| position + 1);
            let values = arena.alloc_slice_fill_copy(width, Value::Null);
            let mut reader = ObjectReader::new(&*arena, self.router.limits());
            for (&(position, is_untyped), object) in self.fields.iter().zip(&objects) {
                let Some(object) = object else { continue };
                reader.nan_is_null = is_untyped;
                if let Err(cause) = reader.borrow(object, &mut values[position]) {
                    return Err(self.unreadable(py, vm, position, cause));
                }
            }
            self.names(py, vm.route(&*values))
        })
    }

    pub(crate) fn route_json<'py>(
        &self,
        message: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyList>> {
        let py = message.py();
        let bytes = if let Ok(bytes) = message.cast::<PyBytes>() {
            bytes.as_bytes()
        } else if let Ok(text) = message.cast::<PyString>() {
            match text.to_str() {
                Ok(text) => text.as_bytes(),
                // A lone surrogate then fails the row as any other byte that is not UTF-8 does.
                Err(_) => {
                    return self
                        .route_json(&text.call_method1("encode", ("utf-8", "surrogatepass"))?);
                }
            }
        } else if message.is_instance_of::<PyByteArray>()
            || message.is_instance_of::<PyMemoryView>()
        {
            return self.route_json(&py.get_type::<PyBytes>().call1((message,))?);
        } else {
            let kind = message.get_type().name()?;
            return Err(PyTypeError::new_err(format!("a message is bytes or str, not {kind}")));
        };
        let fresh = || Workspace::new(&self.router);
        self.spare.with(fresh, |workspace| self.names(py, workspace.vm.route_json(bytes)))
    }

    /// The names of the streams that matched, unless one failed.
    #[inline]
    fn names<'py>(&self, py: Python<'py>, outcome: Outcome<'_>) -> PyResult<Bound<'py, PyList>> {
        if !outcome.failures().is_empty() {
            return Err(row_error(outcome, self.router.streams()));
        }
        let mut matched = SmallVec::<[_; INLINE]>::new();
        outcome.matched().for_each(|stream| matched.push(&self.streams[stream]));
        PyList::new(py, matched.iter().copied())
    }

    /// The error for a row whose field at `position` raised `cause`.
    #[cold]
    fn unreadable(&self, py: Python<'_>, vm: &mut Vm, position: usize, cause: PyErr) -> PyErr {
        if is_interrupt(py, &cause) {
            return cause;
        }
        let row = UnreadableRow { position, fault: Fault::unreadable(cause.value(py)) };
        let error = row_error(vm.route(&row), self.router.streams());
        error.set_cause(py, Some(cause));
        error
    }

    /// Another mapping, a named tuple, a dataclass, or an engine's row.
    #[cold]
    fn route_other<'py>(&self, row: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let plain = Library::get(row.py())?.plain.bind(row.py()).call1((row,))?;
        if !plain.is_exact_instance_of::<PyDict>() {
            let kind = row.get_type().name()?;
            return Err(PyTypeError::new_err(format!("a row has named fields, but is a {kind}")));
        }
        self.route(&plain)
    }
}

/// A row with one field that could not be read.
struct UnreadableRow {
    position: usize,
    fault: Fault,
}

impl TryRow for UnreadableRow {
    fn try_value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Result<Value<'a>, Fault> {
        if field.index() == self.position { Err(self.fault.clone()) } else { Ok(Value::Null) }
    }
}
