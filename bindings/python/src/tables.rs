//! Routing Arrow tables, with one compilation for each schema.

use std::iter;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::RecordBatch;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use hashbrown::HashMap;
use pyo3::prelude::*;
use rowshunt::{Field, Router, Schema, Type, Vm};

use crate::errors::arrow_error;
use crate::export::{export, export_masks};
use crate::import::Source;
use crate::spare::Spare;
use crate::tags::{bitmaps, export_tags};

/// A program that meets ever new schemas must not keep them all.
const KEPT_SCHEMAS: usize = 64;
/// Keeps the text of one batch of tags well within Arrow's 32-bit offsets.
const TAGGED_ROWS: usize = 1 << 16;

/// The streams, compiled for each schema met so far.
#[derive(Default)]
pub(crate) struct Tables(Mutex<HashMap<Vec<u8>, Arc<Table>>>);

/// The streams, compiled for one schema.
pub(crate) struct Table {
    router: Router,
    /// The columns that conditions read, and their schema.
    pub(crate) positions: Vec<usize>,
    read: SchemaRef,
    /// The schema of all columns, if all can be imported.
    whole: Option<SchemaRef>,
    spare: Spare<Vm>,
}

impl Tables {
    pub(crate) fn get(
        &self,
        schema: &FFI_ArrowSchema,
        compile: impl FnOnce(Schema) -> PyResult<Router>,
    ) -> PyResult<Arc<Table>> {
        let mut key = Vec::with_capacity(256);
        fingerprint(schema, &mut key);
        if let Some(table) = self.lock().get(&key) {
            return Ok(Arc::clone(table));
        }
        // Compiling can run Python code, so no lock is held.
        let table = Arc::new(Table::new(schema, compile)?);
        let mut known = self.lock();
        if known.len() >= KEPT_SCHEMAS {
            known.clear();
        }
        known.insert(key, Arc::clone(&table));
        Ok(table)
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Vec<u8>, Arc<Table>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Every name and type, which is far cheaper to gather than the schema is to import.
fn fingerprint(schema: &FFI_ArrowSchema, key: &mut Vec<u8>) {
    for text in [schema.format(), schema.name().unwrap_or_default()] {
        key.extend_from_slice(text.as_bytes());
        key.push(0);
    }
    key.push(schema.nullable().into());
    schema.children().chain(schema.dictionary()).for_each(|part| fingerprint(part, key));
    key.push(u8::MAX);
}

/// A column's name and type. Whether it is declared nullable does not matter here.
fn import_field(column: &FFI_ArrowSchema) -> Result<arrow_schema::Field, ArrowError> {
    let name = column.name().unwrap_or_default();
    let ty = DataType::try_from(column).map_err(|error| {
        ArrowError::SchemaError(format!("conditions cannot read column `{name}`: {error}"))
    })?;
    Ok(arrow_schema::Field::new(name, ty, true))
}

fn import_schema<'s>(
    columns: impl Iterator<Item = &'s FFI_ArrowSchema>,
) -> Result<SchemaRef, ArrowError> {
    let fields = columns.map(import_field).collect::<Result<Vec<_>, _>>()?;
    Ok(Arc::new(arrow_schema::Schema::new(fields)))
}

/// What a batch call gives.
#[derive(Clone, Copy)]
pub(crate) enum Product {
    Masks,
    Tags,
    /// For each batch of the input, one for each stream, then for `default` and for `failed`.
    Parts,
}

impl Table {
    fn new(
        schema: &FFI_ArrowSchema,
        compile: impl FnOnce(Schema) -> PyResult<Router>,
    ) -> PyResult<Table> {
        // A column that cannot be imported is an error only if it is read.
        let fields = schema.children().map(|column| match import_schema([column].into_iter()) {
            Ok(alone) => Schema::from_arrow(&alone).fields()[0].clone(),
            Err(_) => Field::new(column.name().unwrap_or_default(), Type::Any),
        });
        let router = compile(Schema::new(fields))?;
        let positions: Vec<_> = router.fields().map(|field| field.index()).collect();
        let read =
            import_schema(positions.iter().map(|&at| schema.child(at))).map_err(arrow_error)?;
        let whole = import_schema(schema.children()).ok();
        Ok(Table { spare: Spare::new(router.vm()), router, positions, read, whole })
    }

    pub(crate) fn route(
        &self,
        source: Source,
        product: Product,
    ) -> Result<Vec<FFI_ArrowArray>, ArrowError> {
        let fresh = || self.router.vm();
        self.spare.with(fresh, |vm| {
            vm.set_now(Some(self.router.now()));
            match product {
                Product::Masks => self.masks(vm, source),
                Product::Tags => self.tags(vm, source),
                Product::Parts => self.parts(vm, source),
            }
        })
    }

    fn masks(&self, vm: &mut Vm, mut source: Source) -> Result<Vec<FFI_ArrowArray>, ArrowError> {
        let mut route = |batch: &RecordBatch| {
            Ok(export_masks(bitmaps(&vm.route_batch_with(batch, |_, _| ())?), batch.num_rows()))
        };
        iter::from_fn(|| source.with_next(&self.positions, &self.read, &mut route).transpose())
            .collect()
    }

    fn tags(&self, vm: &mut Vm, mut source: Source) -> Result<Vec<FFI_ArrowArray>, ArrowError> {
        let mut tags = Vec::new();
        let mut route = |batch: &RecordBatch| {
            for start in (0..batch.num_rows()).step_by(TAGGED_ROWS) {
                let len = TAGGED_ROWS.min(batch.num_rows() - start);
                let outcome = vm.route_batch(&batch.slice(start, len))?;
                tags.push(export_tags(&outcome, self.router.streams(), len)?);
            }
            Ok(())
        };
        while source.with_next(&self.positions, &self.read, &mut route)?.is_some() {}
        Ok(tags)
    }

    fn parts(&self, vm: &mut Vm, mut source: Source) -> Result<Vec<FFI_ArrowArray>, ArrowError> {
        let unknown = || ArrowError::SchemaError("a column is of no standard Arrow type".into());
        let (whole, mut parts) = (self.whole.as_ref().ok_or_else(unknown)?, Vec::new());
        while let Some(batch) = source.next_whole(whole)? {
            parts.extend(
                vm.route_batch_with(&batch, |_, _| ())?.split(&batch)?.into_iter().map(export),
            );
        }
        Ok(parts)
    }
}
