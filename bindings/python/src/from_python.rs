//! Reading Python objects as values.

use std::cell::Cell;

use bumpalo::Bump;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyTzInfo};
use pyo3::{PyTypeInfo, intern};
use rowshunt::{Date, Decimal, Interval, Limits, Scratch, Timestamp, Value};
use smallvec::SmallVec;

/// `date(1970, 1, 1).toordinal()`.
pub(crate) const EPOCH_ORDINAL: i32 = 719_163;
pub(crate) const MICROS_PER_DAY: i64 = 86_400_000_000;

/// What the standard library is needed for, looked up once.
pub(crate) struct Library {
    pub(crate) date: Py<PyAny>,
    pub(crate) timedelta: Py<PyAny>,
    pub(crate) decimal: Py<PyAny>,
    pub(crate) naive_epoch: Py<PyAny>,
    pub(crate) utc_epoch: Py<PyAny>,
    datetime: Py<PyAny>,
    to_ordinal: Py<PyAny>,
    /// Turns any other object into one of the types that are read here.
    pub(crate) plain: Py<PyAny>,
}

impl Library {
    #[inline]
    pub(crate) fn get(py: Python<'_>) -> PyResult<&'static Library> {
        static LIBRARY: PyOnceLock<Library> = PyOnceLock::new();
        LIBRARY.get_or_try_init(py, || {
            let import = |module, name| py.import(module)?.getattr(name);
            let (date, datetime) = (import("datetime", "date")?, import("datetime", "datetime")?);
            Ok(Library {
                timedelta: import("datetime", "timedelta")?.unbind(),
                decimal: import("decimal", "Decimal")?.unbind(),
                naive_epoch: datetime.call1((1970, 1, 1))?.unbind(),
                utc_epoch: datetime.call1((1970, 1, 1, 0, 0, 0, 0, PyTzInfo::utc(py)?))?.unbind(),
                to_ordinal: date.getattr("toordinal")?.unbind(),
                plain: import("rowshunt._values", "plain")?.unbind(),
                date: date.unbind(),
                datetime: datetime.unbind(),
            })
        })
    }
}

/// The parts of one list or dict. Most have so few that they need no allocation.
type Parts<T> = SmallVec<[T; 8]>;

/// Where the parts of a value are kept.
pub(crate) trait Arena {
    fn text(&self, text: &str) -> &str;
    fn slice<T: Copy>(&self, items: &[T]) -> &[T];
}

impl Arena for Bump {
    fn text(&self, text: &str) -> &str {
        self.alloc_str(text)
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.alloc_slice_copy(items)
    }
}

impl Arena for Scratch {
    fn text(&self, text: &str) -> &str {
        self.text(text)
    }

    fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.slice(items)
    }
}

/// Copies objects into an arena. The limits stop a list that holds itself, or one list many times.
pub(crate) struct ObjectReader<'a, A> {
    arena: &'a A,
    nesting: usize,
    value_bytes: usize,
    bytes: Cell<usize>,
    /// Whether NaN stands for a missing value, as it does in a pandas frame.
    pub(crate) nan_is_null: bool,
}

impl<'a, A: Arena> ObjectReader<'a, A> {
    #[inline]
    pub(crate) fn new(arena: &'a A, limits: &Limits) -> ObjectReader<'a, A> {
        ObjectReader {
            arena,
            nesting: limits.nesting,
            value_bytes: limits.value_bytes,
            bytes: Cell::new(0),
            nan_is_null: false,
        }
    }

    /// As [`ObjectReader::read`], but a string is not copied.
    #[inline(always)]
    pub(crate) fn borrow(
        &self,
        object: &'a Bound<'_, PyAny>,
        slot: &mut Value<'a>,
    ) -> PyResult<()> {
        match exactly::<PyString>(object) {
            Some(text) => text.to_str().map(|text| *slot = Value::Text(text)),
            None => self.read(object, 0, slot),
        }
    }

    /// Stores the value in `slot`, as copying one that was just returned would stall the processor.
    #[inline(always)]
    pub(crate) fn read(
        &self,
        object: &Bound<'_, PyAny>,
        depth: usize,
        slot: &mut Value<'a>,
    ) -> PyResult<()> {
        if object.is_exact_instance_of::<PyInt>() {
            match object.extract() {
                Ok(number) => *slot = Value::Int(number),
                Err(_) => *slot = exact_number(object)?,
            }
        } else if let Some(text) = exactly::<PyString>(object) {
            let text = text.to_str()?;
            self.spend(text.len())?;
            *slot = Value::Text(self.arena.text(text));
        } else if let Some(number) = exactly::<PyFloat>(object).map(|it| it.value()) {
            *slot = if number.is_nan() && self.nan_is_null { Value::Null } else { number.into() };
        } else if object.is_none() {
            *slot = Value::Null;
        } else if let Some(truth) = exactly::<PyBool>(object) {
            *slot = Value::Bool(truth.is_true());
        } else {
            *slot = self.read_other(object, depth)?;
        }
        Ok(())
    }

    fn read_other(&self, object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value<'a>> {
        match library_scalar(object)? {
            Some(Value::Float(number)) if number.is_nan() && self.nan_is_null => {
                return Ok(Value::Null);
            }
            Some(value) => return Ok(value),
            None => {}
        }
        if let Some(bytes) = exactly::<PyBytes>(object) {
            let bytes = bytes.as_bytes();
            return self.spend(bytes.len()).map(|()| Value::Binary(self.arena.slice(bytes)));
        }
        if depth >= self.nesting {
            return Err(exceeded("nesting", self.nesting));
        }
        let part = |part: &Bound<'_, PyAny>, slot: &mut Value<'a>| {
            self.spend(size_of::<Value>())?;
            self.read(part, depth + 1, slot)
        };
        // Reading a part can run Python code, which might change its list or dict, so the parts
        // are taken out first.
        if let Ok(dict) = object.cast::<PyDict>() {
            let mut parts = Parts::new();
            dict.iter().for_each(|entry| parts.push(entry));
            let mut entries = Parts::from_elem((Value::Null, Value::Null), parts.len());
            for ((key, value), slots) in parts.iter().zip(&mut entries) {
                part(key, &mut slots.0).and_then(|()| part(value, &mut slots.1))?;
            }
            return Ok(Value::Map(self.arena.slice(&entries)));
        }
        let mut parts = Parts::new();
        if let Some(list) = exactly::<PyList>(object) {
            parts.extend(list);
        } else if let Some(tuple) = exactly::<PyTuple>(object) {
            parts.extend(tuple);
        } else {
            let plain = Library::get(object.py())?.plain.bind(object.py()).call1((object,))?;
            let mut value = Value::Null;
            return part(&plain, &mut value).map(|()| value);
        }
        let mut items = Parts::from_elem(Value::Null, parts.len());
        parts.iter().zip(&mut items).try_for_each(|(item, slot)| part(item, slot))?;
        Ok(Value::Array(self.arena.slice(&items)))
    }

    fn spend(&self, bytes: usize) -> PyResult<()> {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        if self.bytes.get() > self.value_bytes {
            return Err(exceeded("value_bytes", self.value_bytes));
        }
        Ok(())
    }
}

fn exceeded(name: &str, limit: usize) -> PyErr {
    PyValueError::new_err(format!("the limit {name} ({limit}) is exceeded"))
}

/// `object` as a `T`, unless it is of another type or a subclass.
#[inline]
pub(crate) fn exactly<'a, 'py, T: PyTypeInfo>(
    object: &'a Bound<'py, PyAny>,
) -> Option<&'a Bound<'py, T>> {
    // A failed cast builds an error, which costs more than the test.
    object.is_exact_instance_of::<T>().then(|| object.cast_exact().ok())?
}

/// The value of a date, a time, a duration or a decimal.
fn library_scalar(object: &Bound<'_, PyAny>) -> PyResult<Option<Value<'static>>> {
    let py = object.py();
    let library = Library::get(py)?;
    let is = |ty: &Py<PyAny>| object.get_type_ptr().cast() == ty.as_ptr();
    Ok(Some(if is(&library.date) {
        let ordinal: i32 = library.to_ordinal.bind(py).call1((object,))?.extract()?;
        Value::Date(Date(ordinal - EPOCH_ORDINAL))
    } else if is(&library.datetime) {
        let since = |epoch: &Py<PyAny>| {
            let Interval { days, micros, .. } = interval(&object.sub(epoch)?)?;
            PyResult::Ok(Timestamp(i64::from(days) * MICROS_PER_DAY + micros))
        };
        match object.getattr(intern!(py, "tzinfo"))?.is_none() {
            true => Value::LocalTimestamp(since(&library.naive_epoch)?),
            false => Value::Timestamp(since(&library.utc_epoch)?),
        }
    } else if is(&library.decimal) {
        exact_number(object)?
    } else if is(&library.timedelta) {
        Value::Interval(interval(object)?)
    } else {
        return Ok(None);
    }))
}

fn interval(delta: &Bound<'_, PyAny>) -> PyResult<Interval> {
    let py = delta.py();
    let days = delta.getattr(intern!(py, "days"))?.extract()?;
    let seconds: i64 = delta.getattr(intern!(py, "seconds"))?.extract()?;
    let micros: i64 = delta.getattr(intern!(py, "microseconds"))?.extract()?;
    Ok(Interval { months: 0, days, micros: seconds * 1_000_000 + micros })
}

/// A `Decimal` or a large `int`. Like any untyped number, it is a double past 38 digits.
fn exact_number(number: &Bound<'_, PyAny>) -> PyResult<Value<'static>> {
    let text = number.str()?;
    let text = text.to_str()?;
    decimal(text).map_or_else(|| Ok(Value::Float(text.parse()?)), |exact| Ok(exact.into()))
}

fn decimal(text: &str) -> Option<Decimal> {
    let (mantissa, exponent) = text.split_once(['E', 'e']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.trim_start_matches('-').chars().chain(fraction.chars());
    let magnitude = digits.try_fold(0_i128, |units, digit| {
        units.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())
    })?;
    let units = if whole.starts_with('-') { -magnitude } else { magnitude };
    let scale = i64::try_from(fraction.len()).ok()? - i64::from(exponent.parse::<i32>().ok()?);
    match u32::try_from(-scale) {
        Ok(zeros) => Decimal::new(units.checked_mul(10_i128.checked_pow(zeros)?)?, 0),
        Err(_) => Decimal::new(units, scale.try_into().ok()?),
    }
}
