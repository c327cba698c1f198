//! One compilation for each schema that a router meets.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::ffi::FFI_ArrowSchema;
use hashbrown::HashMap;
use pyo3::prelude::*;
use rowshunt::{Router, Schema};
use rowshunt_arrow_import::extension_name;

use crate::tables::TableRouter;

/// A program that meets ever new schemas must not keep them all.
const KEPT_SCHEMAS: usize = 64;

type ByFingerprint = HashMap<Vec<u8>, Arc<TableRouter>>;

/// The streams, compiled for each schema met so far.
#[derive(Default)]
pub(crate) struct TableRouters(Mutex<ByFingerprint>);

impl TableRouters {
    pub(crate) fn get(
        &self,
        schema: &FFI_ArrowSchema,
        compile: impl FnOnce(Schema) -> PyResult<Router>,
    ) -> PyResult<Arc<TableRouter>> {
        let mut key = Vec::with_capacity(256);
        fingerprint(schema, &mut key);
        if let Some(router) = self.lock().get(&key) {
            return Ok(Arc::clone(router));
        }
        // Compiling can run Python code, so no lock is held.
        let router = Arc::new(TableRouter::new(schema, compile)?);
        let mut known = self.lock();
        if known.len() >= KEPT_SCHEMAS {
            known.clear();
        }
        known.insert(key, Arc::clone(&router));
        Ok(router)
    }

    fn lock(&self) -> MutexGuard<'_, ByFingerprint> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gathers every name and type, which is far cheaper than importing the schema.
fn fingerprint(schema: &FFI_ArrowSchema, key: &mut Vec<u8>) {
    let extension = extension_name(schema).unwrap_or_default();
    for text in [schema.format(), schema.name().unwrap_or_default(), &extension] {
        key.extend_from_slice(text.as_bytes());
        key.push(0);
    }
    key.push(schema.nullable().into());
    schema.children().chain(schema.dictionary()).for_each(|part| fingerprint(part, key));
    key.push(u8::MAX);
}
