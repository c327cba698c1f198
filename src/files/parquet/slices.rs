//! Cuts the inputs, one after the other, into slices for the threads.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::file::{ParquetFile, Slice};
use crate::files::input::{Sample, values_of};
use crate::files::read::{Source, can_reopen};
use crate::files::route::listed;
use crate::files::run::Run;
use crate::files::{Error, Place};
use crate::value::folded_name;
use crate::vm::batch::Columns;
use crate::{Field, Router, Schema};

/// A larger row group is cut, so that it neither fills the memory nor keeps to one thread.
const SLICE_ROWS: usize = 1 << 18;
const SLICE_BYTES: usize = 48 << 20;

pub(in crate::files) struct ParquetInput<'r> {
    pub(super) run: &'r Run<'r>,
    pub(super) first: Arc<ParquetFile>,
    /// What is left of the current input, each with its share of the file's bytes.
    slices: VecDeque<(Slice, u64)>,
    later: &'r [PathBuf],
}

impl<'r> ParquetInput<'r> {
    pub(in crate::files) fn open(run: &'r Run<'r>, source: Source) -> Result<Self, Error> {
        let first = Arc::new(ParquetFile::open(source)?);
        let slices = slices(&first)?;
        let input = ParquetInput { run, first, slices, later: &run.job.inputs[1..] };
        let mut checkable = input.later.iter().filter(|path| can_reopen(path));
        run.without_progress(|| checkable.try_for_each(|path| input.open_later(path).map(drop)))?;
        Ok(input)
    }

    fn open_later(&self, path: &Path) -> Result<Arc<ParquetFile>, Error> {
        let file = ParquetFile::open(Source::open(path, self.run)?)?;
        if let Some(what) = file.difference(&self.first) {
            let message = format!("{} and {} have different {what}", self.first.name, file.name);
            return Err(Error::with_help(message, "route them in separate runs"));
        }
        Ok(Arc::new(file))
    }

    pub(in crate::files) fn schema(&self, declared: &[Field]) -> Result<Schema, Error> {
        let schema = Schema::from_arrow(self.first.metadata.schema());
        let is_stored = |field: &&Field| {
            let name = folded_name(field.name());
            schema.fields().iter().any(|f| folded_name(f.name()) == name && f.ty() == field.ty())
        };
        match declared.iter().find(|field| !is_stored(field)) {
            None => Ok(schema),
            Some(field) => Err(Error::with_help(
                format!(
                    "{} has no field `{}` of type {}",
                    self.first.name,
                    field.name(),
                    field.ty()
                ),
                "Parquet has types of its own: leave --schema out, and use CAST in the condition",
            )),
        }
    }

    pub(super) fn next_slice(&mut self) -> Result<Option<Slice>, Error> {
        self.run.control.check()?;
        while self.slices.is_empty() {
            // Should this input fail, no other thread may go on to the next.
            let [next, rest @ ..] = std::mem::take(&mut self.later) else { return Ok(None) };
            self.slices = slices(&self.open_later(next)?)?;
            self.later = rest;
        }
        Ok(self.slices.pop_front().map(|(slice, bytes)| {
            self.run.control.bytes_read.fetch_add(bytes, Relaxed);
            slice
        }))
    }

    /// The row, or else how many there are.
    pub(in crate::files) fn sample(
        mut self,
        router: &Router,
        wanted: u64,
    ) -> Result<Result<Sample, u64>, Error> {
        let mut seen = 0;
        while let Some(mut slice) = self.next_slice()? {
            let within = wanted - 1 - seen;
            seen += slice.rows.len() as u64;
            if seen < wanted {
                continue;
            }
            let row = slice.rows.start + within as usize;
            slice.rows = row..row + 1;
            let (file, fields) = (&slice.file, listed(router.fields()));
            let mut batches = slice.batches(&fields).map_err(|e| file.unreadable(e))?;
            let batch = batches.next().ok_or_else(|| file.unreadable("rows are missing"))?;
            let batch = batch.map_err(|error| file.unreadable(error))?;
            let columns = Columns::new(&batch, router.fields()).map_err(|e| file.unreadable(e))?;
            let values = Ok(values_of(&columns.row(0), router));
            let place = Place::row(&file.name, slice.before + within + 1);
            return Ok(Ok(Sample { place, text: None, values }));
        }
        Ok(Err(seen))
    }
}

fn slices(file: &Arc<ParquetFile>) -> Result<VecDeque<(Slice, u64)>, Error> {
    let (mut slices, mut before) = (VecDeque::new(), 0);
    for (group, metadata) in file.metadata.metadata().row_groups().iter().enumerate() {
        let rows = u32::try_from(metadata.num_rows());
        let rows =
            rows.map_err(|_| file.unreadable("a row group's size is out of range"))? as usize;
        let bytes = usize::try_from(metadata.total_byte_size()).unwrap_or(0);
        let parts = rows.div_ceil(SLICE_ROWS).max(bytes.div_ceil(SLICE_BYTES)).clamp(1, 1 << 16);
        let step = rows.div_ceil(parts).max(1);
        for start in (0..rows).step_by(step) {
            let rows = start..rows.min(start + step);
            let count = rows.len() as u64;
            slices.push_back((Slice { file: Arc::clone(file), group, rows, before }, 0));
            before += count;
        }
    }
    let share = if file.is_spooled { 0 } else { file.size() / slices.len().max(1) as u64 };
    slices.iter_mut().for_each(|(_, bytes)| *bytes = share);
    Ok(slices)
}
