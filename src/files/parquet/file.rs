//! One Parquet input, which several threads read at once.

use std::error::Error as StdError;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, DataType};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::TypePtr;

use super::calendar::Calendar;
use super::footer;
use crate::files::error::cannot;
use crate::files::read::Source;
use crate::files::turns::lock;
use crate::files::{Error, Format};

/// A multiple of 64, so that the bitmaps of batches join without shifting.
const BATCH_ROWS: usize = 8192;

pub(super) struct ParquetFile {
    pub(super) name: Arc<str>,
    pub(super) metadata: ArrowReaderMetadata,
    pub(super) calendar: Calendar,
    /// Whether it was a pipe or packed, and has been copied.
    pub(super) is_spooled: bool,
    bytes: SharedFile,
}

/// Some neighbouring rows of one row group.
pub(super) struct Slice {
    pub(super) file: Arc<ParquetFile>,
    pub(super) group: usize,
    pub(super) rows: Range<usize>,
    /// The rows of the file that come before it.
    pub(super) before: u64,
}

impl ParquetFile {
    pub(super) fn open(source: Source) -> Result<ParquetFile, Error> {
        let name = Arc::clone(&source.name);
        if source.format != Format::Parquet {
            return Err(Error::unusable(format!("{name} is not Parquet, but the first input is")));
        }
        let is_spooled = !source.is_plain_file;
        let unreadable = |error| cannot("read", &name, error);
        let file = match is_spooled {
            true => source.spool()?,
            false => File::open(&source.path).map_err(unreadable)?,
        };
        let length = file.metadata().map_err(unreadable)?.len();
        let bytes = SharedFile { file: Arc::new(Mutex::new(file)), length, position: 0 };
        let metadata = footer::read(&bytes).map_err(|error| {
            Error::unusable(format!("{name} is truncated, damaged or not Parquet: {error}"))
        })?;
        let calendar = Calendar::of(metadata.metadata().file_metadata());
        Ok(ParquetFile { name, metadata, calendar, is_spooled, bytes })
    }

    pub(super) fn size(&self) -> u64 {
        self.bytes.length
    }

    pub(super) fn fields(&self) -> &[TypePtr] {
        self.metadata.parquet_schema().root_schema().get_fields()
    }

    /// What keeps this file's rows from being written as rows of `other`.
    pub(super) fn difference(&self, other: &ParquetFile) -> Option<&'static str> {
        // The unit of a duration is not in Parquet's own schema.
        let units = |file: &ParquetFile| -> Vec<_> {
            let fields = file.metadata.schema().flattened_fields().into_iter();
            let types = fields.map(|field| field.data_type().clone());
            types.filter(|ty| matches!(ty, DataType::Duration(_))).collect()
        };
        if self.fields() != other.fields() || units(self) != units(other) {
            return Some("schemas");
        }
        (self.calendar != other.calendar).then_some("calendars (Spark's rebase modes)")
    }

    pub(super) fn unreadable(&self, cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Error {
        cannot("read", &self.name, io::Error::new(io::ErrorKind::InvalidData, cause)).into()
    }
}

impl Slice {
    pub(super) fn group(&self) -> &RowGroupMetaData {
        self.file.metadata.metadata().row_group(self.group)
    }

    /// The rows, with the top-level fields at these positions alone.
    pub(super) fn batches(
        &self,
        fields: &[(usize, String)],
    ) -> Result<impl Iterator<Item = Result<RecordBatch, ArrowError>>> {
        let ParquetFile { bytes, metadata, calendar, .. } = &*self.file;
        let stored = metadata.parquet_schema();
        let mask = ProjectionMask::roots(stored, fields.iter().map(|field| field.0));
        let reader =
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata.clone())
                .with_row_groups(vec![self.group])
                .with_projection(mask.clone())
                .with_batch_size(BATCH_ROWS);
        let batches = match self.rows.len() as i64 == self.group().num_rows() {
            true => reader.build(),
            false => reader.with_offset(self.rows.start).with_limit(self.rows.len()).build(),
        };
        Ok(batches?.map(move |batch| {
            let leaves = (0..stored.num_columns()).filter(|&leaf| mask.leaf_included(leaf));
            calendar.correct(batch?, leaves.map(|leaf| stored.column(leaf).physical_type()))
        }))
    }

    /// The pages of a leaf column, for the whole row group.
    pub(super) fn pages(&self, column: usize) -> Result<SerializedPageReader<SharedFile>> {
        let (bytes, group) = (Arc::new(self.file.bytes.clone()), self.group());
        SerializedPageReader::new(bytes, group.column(column), group.num_rows() as usize, None)
    }
}

/// Clones of a `File` share one position, so each of these keeps its own.
#[derive(Clone)]
pub(super) struct SharedFile {
    file: Arc<Mutex<File>>,
    length: u64,
    position: u64,
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<SharedFile>;

    /// Only page headers are read this way, and they are short.
    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(1024, SharedFile { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<Bytes> {
        if position.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("a page lies past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        SharedFile { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
