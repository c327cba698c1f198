//! Routing one dict.

use std::cell::{Cell, OnceCell};

use bumpalo::Bump;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use rowshunt::{FieldRef, Router, Row, Scratch, Value, Vm};
use smallvec::SmallVec;

use crate::errors::{RowError, row_error};
use crate::from_python::{Library, Reader, exactly, scalar};
use crate::functions::is_interrupt;
use crate::keys::Keys;
use crate::spare::Spare;

/// How many fields or matches a row can have before it allocates.
const INLINE: usize = 16;

/// The streams, compiled for untyped rows.
pub(crate) struct Dicts {
    router: Router,
    streams: Vec<Py<PyString>>,
    /// For each position in the schema, that among the fields that are read.
    slots: Vec<usize>,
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
        let mut slots = Vec::new();
        for (slot, field) in router.fields().enumerate() {
            slots.resize(field.index() + 1, slot);
        }
        let streams = router.streams().iter().map(|name| PyString::intern(py, name).unbind());
        let (streams, spare) = (streams.collect(), Spare::new(Workspace::new(&router)));
        Dicts { router, streams, slots, spare }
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
            // Collecting them instead would copy all their inline room.
            let (mut objects, mut values) =
                (SmallVec::<[_; INLINE]>::new(), SmallVec::<[_; INLINE]>::new());
            for _ in self.router.fields() {
                objects.push(None);
                values.push(Cell::new(None));
            }
            keys.find(dict, &mut objects).map_err(|slot| {
                let cause = PyValueError::new_err("two keys differ from it only in letter case");
                self.unreadable(py, slot, cause)
            })?;
            let row = DictRow {
                dicts: self,
                py,
                reader: Reader::new(arena, self.router.limits()),
                objects: &objects,
                values: &values,
                unreadable: OnceCell::new(),
            };
            let outcome = vm.route(&row);
            if let Some(error) = row.unreadable.into_inner() {
                return Err(error);
            }
            if !outcome.failures().is_empty() {
                return Err(row_error(outcome, self.router.streams()));
            }
            let mut matched = SmallVec::<[_; INLINE]>::new();
            outcome.matched().for_each(|stream| matched.push(&self.streams[stream]));
            PyList::new(py, matched.iter().copied())
        })
    }

    #[cold]
    fn unreadable(&self, py: Python<'_>, slot: usize, cause: PyErr) -> PyErr {
        let Some(field) = self.router.fields().nth(slot).filter(|_| !is_interrupt(py, &cause))
        else {
            return cause;
        };
        let (name, reason) = (field.name(), cause.value(py));
        let error = RowError::new_err(format!("the field `{name}` cannot be read: {reason}"));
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

/// Reads each field when it is first needed, and only once.
struct DictRow<'v, 'r, 'py> {
    dicts: &'r Dicts,
    py: Python<'py>,
    reader: Reader<'r, Bump>,
    /// Keeps borrowed strings alive, even if a Python function changes the dict.
    objects: &'r [Option<Bound<'py, PyAny>>],
    values: &'v [Cell<Option<Value<'r>>>],
    unreadable: OnceCell<PyErr>,
}

impl Row for DictRow<'_, '_, '_> {
    #[inline]
    fn value<'a>(&'a self, field: FieldRef<'_>, _: &'a Scratch) -> Value<'a> {
        let slot = self.dicts.slots[field.index()];
        self.values[slot].get().unwrap_or_else(|| self.load(slot))
    }
}

impl<'r, 'py> DictRow<'_, 'r, 'py> {
    #[inline(never)]
    fn load(&self, slot: usize) -> Value<'r> {
        let value = self.read(slot).unwrap_or_else(|error| self.refuse(slot, error));
        self.values[slot].set(Some(value));
        value
    }

    #[inline]
    fn read(&self, slot: usize) -> PyResult<Value<'r>> {
        let Some(object) = &self.objects[slot] else { return Ok(Value::Null) };
        if let Some(text) = exactly::<PyString>(object) {
            return Ok(Value::Text(text.to_str()?));
        }
        scalar(object)?.map_or_else(|| self.reader.read(object, 0), Ok)
    }

    /// The VM has no way to hear of an error, so it is given NULL and its answer is dropped.
    #[cold]
    fn refuse(&self, slot: usize, cause: PyErr) -> Value<'r> {
        self.unreadable.get_or_init(|| self.dicts.unreadable(self.py, slot, cause));
        Value::Null
    }
}
