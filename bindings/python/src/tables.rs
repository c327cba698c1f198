//! Routing Arrow tables of one schema.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{BooleanArray, RecordBatch};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};
use arrow_schema::{ArrowError, SchemaRef};
use arrow_select::filter::filter_record_batch;
use pyo3::prelude::*;
use rowshunt::{Router, Schema, Timestamp, Vm};
use rowshunt_arrow_import::{import_fields, import_schema};

use crate::capsules::Batches;
use crate::errors::arrow_error;
use crate::export::{export, export_masks};
use crate::spare::Spare;
use crate::tags::export_tags;
use crate::workers::Work;

/// Small batches of a stream are gathered until each thread has this many rows. That outweighs
/// starting the threads, and still holds little of a long stream at once.
const GATHERED_ROWS: usize = 1 << 18;
/// Keeps the text of one batch of tags well within Arrow's 32-bit offsets.
const TAGGED_ROWS: usize = 1 << 16;

type Exported = Result<Vec<Option<FFI_ArrowArray>>, ArrowError>;

/// The streams, compiled for one schema.
pub(crate) struct TableRouter {
    router: Router,
    /// The columns that conditions read, and their schema.
    pub(crate) positions: Vec<usize>,
    read: SchemaRef,
    /// The schema of all columns, if all can be imported.
    whole: Option<SchemaRef>,
    spare: Spare<Vm>,
    routing: Work,
    filtering: Work,
}

/// What a call gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Product {
    Masks,
    Tags,
    /// For each batch of the input, a batch for each stream, then for `default` and for `failed`.
    /// `None` stands for an empty one, as pyarrow takes some microseconds a column to import any.
    Parts,
}

/// What all the threads of one call share.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub(crate) product: Product,
    pub(crate) threads: usize,
    /// The time of an earlier call that this one continues.
    pub(crate) now: Option<Timestamp>,
}

impl TableRouter {
    pub(crate) fn new(
        schema: &FFI_ArrowSchema,
        compile: impl FnOnce(Schema) -> PyResult<Router>,
    ) -> PyResult<TableRouter> {
        let router = compile(Schema::from_arrow(&import_schema(schema).map_err(arrow_error)?))?;
        let positions: Vec<_> = router.fields().map(|field| field.index()).collect();
        let all: Vec<_> = (0..schema.children().count()).collect();
        Ok(TableRouter {
            read: import_fields(schema, &positions).map_err(arrow_error)?,
            whole: import_fields(schema, &all).ok(),
            spare: Spare::new(router.vm()),
            routing: Work::default(),
            filtering: Work::default(),
            router,
            positions,
        })
    }

    pub(crate) fn route(&self, mut source: Batches, call: Call) -> Exported {
        let call = Call { now: Some(call.now.unwrap_or_else(|| self.router.now())), ..call };
        let (positions, fields) = match (call.product, &self.whole) {
            (Product::Masks | Product::Tags, _) => (&self.positions, &self.read),
            (Product::Parts, Some(whole)) => (&(0..whole.fields().len()).collect(), whole),
            (Product::Parts, None) => {
                return Err(ArrowError::SchemaError("a column is of no standard type".into()));
            }
        };
        let wanted = if call.threads == 1 { 1 } else { call.threads.saturating_mul(GATHERED_ROWS) };
        let mut exported = Vec::new();
        // Only the calling thread pulls batches, since a producer may be tied to it.
        while let batches @ [_, ..] = &*source.gather(wanted, positions, fields)? {
            exported.extend(match call.product {
                Product::Masks => self.masks(batches, call)?,
                Product::Tags => self.tags(batches, call)?,
                Product::Parts => self.parts(batches, call)?,
            });
        }
        if call.product == Product::Parts {
            // The package puts this last batch in the place of each `None`.
            let has_gaps = exported.iter().any(Option::is_none);
            exported.push(has_gaps.then(|| export(RecordBatch::new_empty(fields.clone()))));
        }
        Ok(exported)
    }

    fn masks(&self, batches: &[RecordBatch], call: Call) -> Exported {
        let masks = self.route_slices(batches, call, usize::MAX, |vm, slice| {
            Ok(export_masks(bitmaps(vm, slice)?, slice.num_rows()))
        })?;
        Ok(masks.into_iter().flatten().map(Some).collect())
    }

    fn tags(&self, batches: &[RecordBatch], call: Call) -> Exported {
        let tags = self.route_slices(batches, call, TAGGED_ROWS, export_tags)?;
        Ok(tags.into_iter().flatten().map(Some).collect())
    }

    fn parts(&self, batches: &[RecordBatch], call: Call) -> Exported {
        let routed = self.route_slices(batches, call, usize::MAX, bitmaps)?;
        let outputs = 0..self.router.streams().len() + 2;
        let jobs = batches
            .iter()
            .zip(&routed)
            .flat_map(|(batch, slices)| outputs.clone().map(move |output| (batch, slices, output)));
        let rows = batches.iter().map(RecordBatch::num_rows).sum();
        let threads = self.filtering.threads_for(rows, call.threads);
        let jobs = (&*jobs.collect::<Vec<_>>(), rows);
        let parts = self.filtering.run(jobs, threads, (&mut (), || ()), |(), job| {
            let &(batch, slices, output) = job;
            let mask = BooleanArray::from(joined(slices, output));
            let part = mask.has_true().then(|| filter_record_batch(batch, &mask));
            Ok(part.transpose()?.map(export))
        });
        parts.into_iter().collect()
    }

    /// Cuts `batches` into a slice for each thread, of at most `longest` rows, and gives what `route`
    /// makes of the slices of each batch.
    fn route_slices<T: Send>(
        &self,
        batches: &[RecordBatch],
        call: Call,
        longest: usize,
        route: impl Fn(&mut Vm, &RecordBatch) -> Result<T, ArrowError> + Sync,
    ) -> Result<Vec<Vec<T>>, ArrowError> {
        let rows: usize = batches.iter().map(RecordBatch::num_rows).sum();
        let threads = self.routing.threads_for(rows, call.threads);
        // Bitmaps are read and joined fastest from the start of a word.
        let step = rows.div_ceil(threads).next_multiple_of(64).clamp(64, longest);
        let starts = |batch: &RecordBatch| (0..batch.num_rows().max(1)).step_by(step);
        let slices = batches.iter().flat_map(|batch| {
            starts(batch).map(|start| batch.slice(start, step.min(batch.num_rows() - start)))
        });
        let (slices, fresh) = (slices.collect::<Vec<_>>(), || self.router.vm());
        let results = self.spare.with(fresh, |vm| {
            self.routing.run((&slices, rows), threads, (vm, fresh), |vm, slice| {
                vm.set_now(call.now);
                route(vm, slice)
            })
        });
        let mut results = results.into_iter();
        batches.iter().map(|batch| results.by_ref().take(starts(batch).len()).collect()).collect()
    }
}

/// A bitmap for each stream, then for `default` and for `failed`.
fn bitmaps(vm: &mut Vm, batch: &RecordBatch) -> Result<Vec<BooleanBuffer>, ArrowError> {
    let outcome = vm.route_batch_with(batch, |_, _| ())?;
    Ok(outcome.bitmaps().map(|bitmap| bitmap.into_parts().0).collect())
}

/// The bitmap of one output, from those of a batch's slices.
fn joined(slices: &[Vec<BooleanBuffer>], output: usize) -> BooleanBuffer {
    if let [only] = slices {
        return only[output].clone();
    }
    let mut bitmap = BooleanBufferBuilder::new(slices.iter().map(|it| it[output].len()).sum());
    slices.iter().for_each(|slice| bitmap.append_buffer(&slice[output]));
    bitmap.finish()
}
