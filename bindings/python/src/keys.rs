//! Finding the fields that conditions read among a dict's keys.
//!
//! Every key has to be looked at, since two that differ only in letter case fail the row. Rows
//! mostly have the same keys in the same order, often as the very same objects, so each key is
//! first compared with the one that stood there in the last row.

use std::ptr;

use hashbrown::HashMap;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::from_python::exactly;
use rowshunt::folded_name;

/// Keys may be data, so only so many are remembered, and no longer ones.
const MOST_KEYS: usize = 1024;
const LONGEST_KEY: usize = 256;

pub(crate) struct Keys {
    /// The number of each field that is read, by its lower-case name.
    slots: HashMap<String, usize>,
    last_row: Vec<Known>,
}

#[derive(Default)]
struct Known {
    /// Holding it keeps its address in use.
    object: Option<Py<PyString>>,
    text: String,
    slot: Option<usize>,
}

impl Keys {
    pub(crate) fn new<'n>(names: impl Iterator<Item = &'n str>) -> Keys {
        Keys { slots: names.map(folded_name).zip(0..).collect(), last_row: Vec::new() }
    }

    /// Puts each field's object in its slot of `objects`. The error is a slot that has two keys.
    #[inline]
    pub(crate) fn find<'py>(
        &mut self,
        dict: &Bound<'py, PyDict>,
        objects: &mut [Option<Bound<'py, PyAny>>],
    ) -> Result<(), usize> {
        let (py, mut cursor, mut number) = (dict.py(), 0, 0);
        let (mut key, mut value) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the GIL is held and no Python code runs in the loop, so the dict does not change
        // and keeps both objects alive. PyO3's iterator would count a reference to each.
        while unsafe { ffi::PyDict_Next(dict.as_ptr(), &mut cursor, &mut key, &mut value) } != 0 {
            let slot = match self.last_row.get(number) {
                Some(Known { object: Some(known), slot, .. }) if known.as_ptr() == key => *slot,
                // SAFETY: as above.
                _ => self.look_up(&*unsafe { Borrowed::from_ptr(py, key) }, number),
            };
            if let Some(slot) = slot {
                if objects[slot].is_some() {
                    return Err(slot);
                }
                // SAFETY: as above.
                objects[slot] = Some(unsafe { Bound::from_borrowed_ptr(py, value) });
            }
            number += 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn look_up(&mut self, key: &Bound<'_, PyAny>, number: usize) -> Option<usize> {
        let exact = exactly::<PyString>(key);
        let text = exact.or_else(|| key.cast().ok())?.to_str().ok()?;
        if let Some(known @ Known { object: Some(_), .. }) = self.last_row.get(number)
            && known.text == text
        {
            return known.slot;
        }
        let is_lower = text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let slot = if is_lower { self.slots.get(text) } else { self.slots.get(&folded_name(text)) };
        // Dropping an object of a subclass could run Python code.
        if let Some(exact) = exact.filter(|_| number < MOST_KEYS && text.len() <= LONGEST_KEY) {
            self.last_row.resize_with(self.last_row.len().max(number + 1), Known::default);
            let known = &mut self.last_row[number];
            text.clone_into(&mut known.text);
            (known.object, known.slot) = (Some(exact.clone().unbind()), slot.copied());
        }
        slot.copied()
    }
}
