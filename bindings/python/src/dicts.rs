//! Routing one dict.

use std::cell::{Cell, OnceCell};

use bumpalo::Bump;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use rowshunt::{FieldRef, Limits, Router, Row, Scratch, Value, Vm};
use smallvec::SmallVec;

use crate::errors::{RowError, row_error};
use crate::from_python::{Library, Reader, exactly, scalar};
use crate::functions::is_interrupt;
use crate::spare::Spare;

/// How many fields or matches a row can have before it allocates.
const INLINE: usize = 16;

/// The streams, compiled for untyped rows.
pub(crate) struct Dicts {
    router: Router,
    streams: Vec<Py<PyString>>,
    /// One for each field that is read.
    keys: Vec<Key>,
    /// For each position in the schema, that in `keys`.
    slots: Vec<usize>,
    limits: Limits,
    spare: Spare<(Vm, Bump)>,
}

struct Key {
    /// A literal key in Python code is interned too, so a look-up compares only addresses.
    interned: Py<PyString>,
    lower: String,
}

impl Dicts {
    pub(crate) fn new(py: Python<'_>, router: Router, limits: Limits) -> Dicts {
        let intern = |text: &str| PyString::intern(py, text).unbind();
        let (mut keys, mut slots) = (Vec::new(), Vec::new());
        for field in router.fields() {
            slots.resize(field.index() + 1, keys.len());
            keys.push(Key { interned: intern(field.name()), lower: field.name().to_lowercase() });
        }
        let streams = router.streams().iter().map(|name| intern(name)).collect();
        Dicts {
            spare: Spare::new((router.vm(), Bump::new())),
            router,
            streams,
            keys,
            slots,
            limits,
        }
    }

    pub(crate) fn router(&self) -> &Router {
        &self.router
    }

    #[inline]
    pub(crate) fn route<'py>(&self, row: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let Some(dict) = exactly::<PyDict>(row) else { return self.route_other(row) };
        let py = row.py();
        let fresh = || (self.router.vm(), Bump::new());
        self.spare.with(fresh, |(vm, arena)| {
            arena.reset();
            let texts: SmallVec<[_; INLINE]> = self.keys.iter().map(|_| OnceCell::new()).collect();
            let values: SmallVec<[_; INLINE]> = self.keys.iter().map(|_| Cell::new(None)).collect();
            let row = DictRow {
                dicts: self,
                dict,
                reader: Reader::new(arena, &self.limits),
                texts: &texts,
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
    dict: &'r Bound<'py, PyDict>,
    reader: Reader<'r, Bump>,
    /// Keeps borrowed strings alive, even if a Python function changes the dict.
    texts: &'r [OnceCell<Bound<'py, PyAny>>],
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
        let key = &self.dicts.keys[slot];
        let object = match self.dict.get_item(key.interned.bind_borrowed(self.dict.py()))? {
            Some(object) => object,
            None => match self.in_another_case(&key.lower)? {
                Some(object) => object,
                None => return Ok(Value::Null),
            },
        };
        if object.is_exact_instance_of::<PyString>() {
            let text = self.texts[slot].get_or_init(|| object);
            return Ok(Value::Text(text.cast_exact::<PyString>()?.to_str()?));
        }
        scalar(&object)?.map_or_else(|| self.reader.read(&object, 0), Ok)
    }

    #[inline(never)]
    fn in_another_case(&self, lower: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let mut found = None;
        for (key, value) in self.dict {
            let Some(key) = key.cast::<PyString>().ok().and_then(|key| key.to_str().ok()) else {
                continue;
            };
            let same =
                key.eq_ignore_ascii_case(lower) || !key.is_ascii() && key.to_lowercase() == lower;
            if same && found.replace(value).is_some() {
                return Err(PyValueError::new_err("two keys differ from it only in letter case"));
            }
        }
        Ok(found)
    }

    /// The VM has no way to hear of an error, so it is given NULL and its answer is dropped.
    #[cold]
    fn refuse(&self, slot: usize, cause: PyErr) -> Value<'r> {
        let py = self.dict.py();
        self.unreadable.get_or_init(|| {
            if is_interrupt(py, &cause) {
                return cause;
            }
            let (name, reason) = (self.dicts.keys[slot].interned.bind(py), cause.value(py));
            let error = RowError::new_err(format!("the field `{name}` cannot be read: {reason}"));
            error.set_cause(py, Some(cause));
            error
        });
        Value::Null
    }
}
