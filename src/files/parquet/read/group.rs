//! Reads one row group from its start to its end, in steps of a few thousand rows.

use std::sync::{Arc, Mutex};
use std::{mem, panic, thread};

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_schema::Schema;
use parquet::basic::Encoding;
use parquet::errors::ParquetError;

use super::decode::ColumnDecoder;
use super::field_reader::{FieldReader, bytes_of};
use super::file::ParquetFile;
use crate::files::Error;
use crate::files::parquet::column::LeafColumn;
use crate::files::turns::lock;
use crate::router::{Extent, Router};

/// A larger row group is cut, so that it neither fills the memory nor keeps to one thread. The bytes
/// are those of the decoded slice.
pub(super) const SLICE_ROWS: usize = 1 << 18;
const SLICE_BYTES: usize = 32 << 20;

/// A slice of long rows is read in about this many steps, after each of which it can end early.
const STEPS_PER_SLICE: usize = 32;
const MOST_STEP_ROWS: usize = 8192;

/// Each batch but a slice's last has a multiple of this many rows, so that their bitmaps join
/// without shifting.
const WORD_ROWS: usize = 64;

/// What a level takes in a [`LeafColumn`], with the offset of its value, and at most in an Arrow array.
const COPIED_LEVEL_BYTES: usize = 8;
const ARRAY_LEVEL_BYTES: usize = 16;

/// A list's items also have levels, and the encoder gathers all of them once more.
const COPIED_ITEM_BYTES: usize = 16;

/// Every row may get every tag, and a tag takes about as much memory as any other value.
const SLICE_TAGS: usize = SLICE_BYTES / COPIED_ITEM_BYTES;

/// Thousands of streams hardly ever all match, and shorter row groups would swell the footer.
const LEAST_TAGGED_ROWS: usize = 4096;

/// What is wanted of a file.
#[derive(Clone, Default)]
pub(in crate::files) struct Reading {
    /// The positions of the fields that batches hold. Any past the file's last field are ignored.
    pub(in crate::files) fields: Vec<usize>,
    /// Whether rows may be written.
    pub(in crate::files) copies: bool,
    /// Row groups that this router rules out are not read.
    pub(in crate::files) pruner: Option<Router>,
    /// The position and value of each field that is the same in all rows, for the pruner.
    pub(in crate::files) constants: Vec<(usize, Extent)>,
    /// How many tags a row can get.
    pub(in crate::files) tag_names: usize,
    /// How many threads may decode a row group that is cut.
    pub(in crate::files) threads: usize,
}

/// How a row group is cut, judged by its metadata.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) rows: usize,
    step_rows: usize,
    steps_per_slice: usize,
    /// Whether the row group is sure to fit in one slice.
    pub(super) is_one_slice: bool,
}

pub(super) struct GroupReader {
    file: Arc<ParquetFile>,
    group: usize,
    plan: Plan,
    /// The rows that no batch has had yet.
    pub(super) rows_left: usize,
    readers: Vec<FieldReader>,
}

impl Plan {
    pub(super) fn new(file: &ParquetFile, group: usize, reading: &Reading) -> Result<Plan, Error> {
        let group = &file.groups()[group];
        let rows = u32::try_from(group.num_rows());
        let rows =
            rows.map_err(|_| file.unreadable("a row group's size is out of range"))? as usize;
        let (mut bytes, mut is_bounded) = (0usize, true);
        for (at, field) in file.fields.iter().enumerate() {
            let is_read = reading.fields.contains(&at);
            for chunk in
                group.columns()[field.leaves.clone()].iter().filter(|_| is_read || reading.copies)
            {
                let width = chunk.column_descr().type_length().max(0) as usize;
                let is_list = chunk.column_descr().max_rep_level() > 0;
                let copied_bytes = if is_list { COPIED_ITEM_BYTES } else { COPIED_LEVEL_BYTES };
                let level_bytes = usize::from(reading.copies) * copied_bytes
                    + usize::from(is_read) * ARRAY_LEVEL_BYTES.max(width);
                let mut stored = chunk.uncompressed_size();
                // Values that share their beginnings can be any number of times their stored size.
                if chunk.encodings().any(|encoding| encoding == Encoding::DELTA_BYTE_ARRAY) {
                    stored = stored.max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0));
                    is_bounded = false;
                }
                let levels = (chunk.num_values().max(0) as usize).saturating_mul(level_bytes);
                bytes = bytes.saturating_add(levels).saturating_add(stored.max(0) as usize);
            }
        }
        let most_rows =
            (SLICE_TAGS / reading.tag_names.max(1)).clamp(LEAST_TAGGED_ROWS, SLICE_ROWS);
        let slices = rows.div_ceil(most_rows).max(bytes.div_ceil(SLICE_BYTES)).max(1);
        let slice_rows = rows.div_ceil(slices).max(1);
        let row_bytes = bytes / rows.max(1);
        let step_rows = (SLICE_BYTES / STEPS_PER_SLICE / row_bytes.max(1)).min(MOST_STEP_ROWS);
        let step_rows = step_rows.max(1).next_multiple_of(WORD_ROWS).min(slice_rows);
        let steps_per_slice = slice_rows.div_ceil(step_rows);
        Ok(Plan { rows, step_rows, steps_per_slice, is_one_slice: slices == 1 && is_bounded })
    }
}

impl GroupReader {
    pub(super) fn open(
        file: &Arc<ParquetFile>,
        group: usize,
        plan: Plan,
        reading: &Reading,
    ) -> Result<GroupReader, Error> {
        let reader = |field| {
            let batch_rows = reading.fields.contains(&field).then_some(plan.step_rows);
            (batch_rows.is_some() || reading.copies).then(|| {
                let reader = FieldReader::open(file, group, field, batch_rows, reading.copies);
                reader.map_err(|error| file.damaged(field, group, error))
            })
        };
        let readers = (0..file.fields.len()).filter_map(reader).collect::<Result<_, _>>()?;
        Ok(GroupReader { file: Arc::clone(file), group, plan, rows_left: plan.rows, readers })
    }

    /// Reads the next step of the fields that conditions read, and leaves the columns for later.
    pub(super) fn next_batch(&mut self) -> Result<Option<RecordBatch>, Error> {
        let GroupReader { file, group, readers, .. } = self;
        let rows = self.rows_left.min(self.plan.step_rows);
        if rows == 0 {
            return Ok(None);
        }
        self.rows_left -= rows;
        let mut arrays = Vec::new();
        for reader in readers {
            let array =
                reader.next_array(file, rows).map_err(|e| file.damaged(reader.field, *group, e))?;
            arrays.extend(array.map(|array| (reader.field, array)));
        }
        batch_of(file, arrays, rows).map(Some)
    }

    /// Decodes the columns of the whole row group.
    pub(super) fn all_columns(&mut self) -> Result<Vec<LeafColumn>, Error> {
        for FieldReader { field, decoders, .. } in &mut self.readers {
            let read = |decoder: &mut ColumnDecoder| {
                decoder.read(self.plan.rows)?;
                decoder.expect_end()
            };
            let result = decoders.iter_mut().try_for_each(read);
            result.map_err(|error| self.file.damaged(*field, self.group, error))?;
        }
        Ok(self.take_columns())
    }

    /// Reads the batches and the columns of the next slice. It ends early if its rows turn out to be
    /// much longer than the row group's average.
    ///
    /// No later slice can be read meanwhile, so threads share the fields of each step among them.
    pub(super) fn next_slice(
        &mut self,
        threads: usize,
    ) -> Result<(Vec<RecordBatch>, Vec<LeafColumn>), Error> {
        let GroupReader { file, group, plan, rows_left, readers } = self;
        let work: Vec<_> =
            readers.iter_mut().map(|reader| Mutex::new(FieldWork::new(reader))).collect();
        let mut lengths = Vec::new();
        let steps = (0..plan.steps_per_slice).map_while(|_| {
            // Locking each reader waits for the step before, so that timing never changes a slice.
            let bytes: usize = work.iter().map(|reader| lock(reader).bytes()).sum();
            let rows = plan.step_rows.min(*rows_left);
            (rows > 0 && bytes < SLICE_BYTES * 3 / 2).then(|| {
                *rows_left -= rows;
                lengths.push(rows);
                (rows, *rows_left == 0)
            })
        });
        let tasks = steps.flat_map(|step| work.iter().map(move |reader| (lock(reader), step)));
        let tasks = Mutex::new(tasks);
        let run_tasks = || loop {
            let Some((mut work, (rows, is_last))) = lock(&tasks).next() else { return Ok(()) };
            let read = work.read(file, rows, is_last);
            read.map_err(|error| file.damaged(work.reader.field, *group, error))?;
        };
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, run_tasks).ok();
            let helpers: Vec<_> = (1..threads.min(work.len())).map_while(spawn).collect();
            let own: Result<(), Error> = run_tasks();
            let theirs = helpers.into_iter().map(|helper| helper.join());
            theirs.fold(own, |first, next| {
                first.and(next.unwrap_or_else(|it| panic::resume_unwind(it)))
            })
        })?;

        let mut arrays: Vec<_> = (work.iter().map(lock))
            .map(|mut work| (work.reader.field, mem::take(&mut work.arrays).into_iter()))
            .collect();
        let batches = lengths.into_iter().map(|rows| {
            let each = arrays.iter_mut().filter_map(|(field, all)| Some((*field, all.next()?)));
            batch_of(file, each.collect(), rows)
        });
        Ok((batches.collect::<Result<_, _>>()?, self.take_columns()))
    }

    fn take_columns(&mut self) -> Vec<LeafColumn> {
        self.readers
            .iter_mut()
            .flat_map(|reader| &mut reader.decoders)
            .map(ColumnDecoder::take)
            .collect()
    }
}

/// What one field adds to a slice.
struct FieldWork<'l> {
    reader: &'l mut FieldReader,
    arrays: Vec<ArrayRef>,
    array_bytes: usize,
}

impl<'l> FieldWork<'l> {
    fn new(reader: &'l mut FieldReader) -> FieldWork<'l> {
        FieldWork { reader, arrays: Vec::new(), array_bytes: 0 }
    }

    fn bytes(&self) -> usize {
        self.array_bytes + self.reader.decoders.iter().map(ColumnDecoder::bytes).sum::<usize>()
    }

    fn read(&mut self, file: &ParquetFile, rows: usize, is_last: bool) -> Result<(), ParquetError> {
        if let Some(array) = self.reader.next_array(file, rows)? {
            self.array_bytes += bytes_of(&array);
            self.arrays.push(array);
        }
        self.reader.decoders.iter_mut().try_for_each(|decoder| {
            decoder.read(rows)?;
            if is_last { decoder.expect_end() } else { Ok(()) }
        })
    }
}

fn batch_of(
    file: &ParquetFile,
    arrays: Vec<(usize, ArrayRef)>,
    rows: usize,
) -> Result<RecordBatch, Error> {
    let fields = arrays.iter().map(|(field, array)| {
        let field = file.fields[*field].with_types(|_, meaning| meaning.converted_type());
        field.with_data_type(array.data_type().clone())
    });
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let arrays = arrays.into_iter().map(|(_, array)| array).collect();
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(schema, arrays, &options).map_err(|e| file.unreadable(e))
}
