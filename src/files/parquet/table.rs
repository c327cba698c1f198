//! A Parquet file as the pipeline sees it. A piece is a slice, and becomes a row group of each output
//! that it has rows for.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::read::{ParquetFile, Reading, Slice, Slices};
use super::write::{Codec, Columns, MAGIC, Template};
use crate::files::read::InputBytes;
use crate::files::route::{Block, Selection, Tags};
use crate::files::run::Run;
use crate::files::table::{Additions, FooterEntry, PieceCursor, Request, Shape, Table};
use crate::files::turns::lock;
use crate::files::{Compression, Error, Format, Place};
use crate::router::Extent;
use crate::value::is_same_name;
use crate::vm::batch;
use crate::{Field, FieldRef, Schema};

pub(in crate::files) struct ParquetTable<'r> {
    run: &'r Run<'r>,
    file: Arc<ParquetFile>,
    /// The first cursor starts them, as it knows what is wanted.
    slices: Mutex<Option<Slices>>,
}

struct ParquetShape {
    template: Template,
    /// The name of the first input that has this shape.
    input: Arc<str>,
}

struct SliceCursor<'c> {
    table: &'c ParquetTable<'c>,
    request: &'c Request<'c>,
    /// A file without rows has no slice.
    slice: Option<Slice>,
    /// The slice's columns, once an output has wanted them.
    columns: Option<Columns>,
    rows: Vec<u32>,
}

impl<'r> ParquetTable<'r> {
    pub(in crate::files) fn open(source: InputBytes, run: &'r Run<'r>) -> Result<Self, Error> {
        Ok(ParquetTable {
            run,
            file: Arc::new(ParquetFile::open(source)?),
            slices: Mutex::default(),
        })
    }

    fn with_slices<T>(
        &self,
        request: &Request,
        work: impl FnOnce(&mut Slices) -> T,
    ) -> Result<T, Error> {
        let mut started = lock(&self.slices);
        let slices = match started.take() {
            Some(slices) => slices,
            None => Slices::new(Arc::clone(&self.file), self.reading(request))?,
        };
        Ok(work(started.insert(slices)))
    }

    fn reading(&self, request: &Request) -> Reading {
        let extent =
            |(field, text): &(usize, Option<String>)| (*field, Extent::of_text(text.as_deref()));
        Reading {
            fields: request.fields.iter().map(|(at, _)| *at).collect(),
            copies: request.copies,
            pruner: request.pruner.cloned(),
            constants: request.constants.iter().map(extent).collect(),
            tag_names: request.additions.tag.map_or(0, |_| request.additions.names.len()),
            threads: self.run.threads,
        }
    }

    fn differs(&self, shape: &ParquetShape, difference: String) -> String {
        format!("{} and {} differ: {difference}", shape.input, self.file.name)
    }

    fn stray(&self) -> String {
        format!("{} is Parquet, but the first input is not", self.file.name)
    }
}

impl Table for ParquetTable<'_> {
    fn format(&self) -> Format {
        Format::Parquet
    }

    fn has_field(&self, name: &str) -> bool {
        self.file.field_names().any(|own| is_same_name(own, name))
    }

    fn schema(&self, declared: &[Field]) -> Result<Schema, Error> {
        self.file.schema(declared)
    }

    fn shape(&self, additions: Additions<'_>) -> Result<Box<dyn Shape>, Error> {
        let codec = additions.compression.map(|compression| match compression {
            Compression::Gzip => Codec::Gzip,
            Compression::Zstd => Codec::Zstd,
        });
        let template = Template::new(&self.file, additions.tag, codec)?;
        Ok(Box::new(ParquetShape { template, input: Arc::clone(&self.file.name) }))
    }

    fn difference(&self, shape: &dyn Shape) -> Option<String> {
        let Some(shape) = (shape as &dyn Any).downcast_ref::<ParquetShape>() else {
            return Some(self.stray());
        };
        shape.template.check(&self.file).err().map(|difference| self.differs(shape, difference))
    }

    fn merge_into(&self, shape: &mut dyn Shape) -> Option<String> {
        let Some(shape) = (shape as &mut dyn Any).downcast_mut::<ParquetShape>() else {
            return Some(self.stray());
        };
        shape.template.admit(&self.file).err().map(|difference| self.differs(shape, difference))
    }

    fn cursor<'c>(&'c self, request: &'c Request<'c>) -> Box<dyn PieceCursor + 'c> {
        Box::new(SliceCursor { table: self, request, slice: None, columns: None, rows: Vec::new() })
    }
}

impl Shape for ParquetShape {
    fn head(&self) -> &[u8] {
        MAGIC
    }

    fn footer(&self, entries: &[(u64, FooterEntry)]) -> Vec<u8> {
        self.template.footer(entries)
    }
}

impl SliceCursor<'_> {
    fn decode(&mut self) -> Result<&mut Columns, Error> {
        let columns = match self.columns.take() {
            Some(columns) => columns,
            None => Columns::of(self.slice.as_mut().expect("only a slice has rows to write"))?,
        };
        Ok(self.columns.insert(columns))
    }
}

impl PieceCursor for SliceCursor<'_> {
    fn skip(&mut self, rows: u64) -> Result<u64, Error> {
        self.table.with_slices(self.request, |slices| slices.skip_groups(rows))
    }

    fn advance(&mut self) -> Result<bool, Error> {
        (self.slice, self.columns) = (None, None);
        let (slice, is_last) =
            self.table.with_slices(self.request, |slices| (slices.next(), slices.have_ended()))?;
        self.slice = slice.transpose()?;
        let bytes = self.slice.as_ref().map_or(0, |slice| slice.stored_bytes);
        self.table.run.control.bytes_read.fetch_add(bytes, Relaxed);
        Ok(is_last || self.slice.is_none())
    }

    fn ruled_out(&mut self) -> Option<usize> {
        self.slice.as_ref().filter(|slice| slice.is_ruled_out()).map(|slice| slice.rows)
    }

    fn scan(&mut self, visit: &mut dyn FnMut(Block<'_>)) -> Result<(), Error> {
        let (Some(slice), mut first) = (&mut self.slice, 0) else { return Ok(()) };
        let Request { fields, schema, .. } = self.request;
        slice.for_each_batch(|batch| {
            let read = fields.iter().map(|&(index, _)| FieldRef { index, fields: schema.fields() });
            let (columns, len) = (batch::Columns::new(&batch, read)?, batch.num_rows());
            visit(Block { first, len, columns, skipped: &[] });
            first += len;
            Ok(())
        })
    }

    fn place(&mut self, row: usize) -> Place {
        let before = self.slice.as_ref().map_or(0, |slice| slice.before);
        Place::row(&self.table.file.name, before + row as u64 + 1)
    }

    fn tag(&mut self, selection: &Selection) -> Result<(), Error> {
        let names: Vec<_> = self.request.additions.names.iter().map(String::as_str).collect();
        let tags = Tags::new(selection);
        self.decode()?.add_tags(&names, |row| tags.of(row));
        Ok(())
    }

    fn encode(
        &mut self,
        runs: &[Range<u32>],
        shape: &dyn Shape,
        out: &mut Vec<u8>,
    ) -> Result<FooterEntry, Error> {
        let shape =
            (shape as &dyn Any).downcast_ref::<ParquetShape>().expect("the input fits the shape");
        let mut rows = std::mem::take(&mut self.rows);
        rows.clear();
        runs.iter().for_each(|run| rows.extend(run.clone()));
        let entry = shape.template.encode(self.decode()?, &rows, out);
        self.rows = rows;
        entry
    }
}
