//! Reads one top-level field of a row group: as Arrow arrays, as columns to copy, or both.

use std::iter;
use std::sync::{Arc, Mutex};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{DataType, Fields};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels};
use parquet::column::page::{Page, PageIterator, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::{SchemaDescriptor, Type as Node};

use super::convert::convert;
use super::decode::ColumnDecoder;
use super::fields::{Meaning, without_annotations};
use super::file::ParquetFile;
use super::pages::Pages;
use crate::files::turns::lock;

/// Conditions test a dictionary's values once for each batch, which pays while they are far fewer
/// than its rows.
const MOST_DICTIONARY_VALUES: u32 = 2048;
const MOST_DICTIONARY_BYTES: usize = 128 << 10;

pub(super) struct FieldReader {
    pub(super) field: usize,
    /// `None` if no condition reads the field.
    arrays: Option<ParquetRecordBatchReader>,
    /// One for each leaf, unless no rows are copied.
    pub(super) decoders: Vec<ColumnDecoder>,
}

impl FieldReader {
    /// With `batch_rows`, the field is read as arrays of that length.
    pub(super) fn open(
        file: &ParquetFile,
        group: usize,
        field: usize,
        batch_rows: Option<usize>,
        copies: bool,
    ) -> Result<FieldReader> {
        let leaves = file.fields[field].leaves.clone();
        let pages = leaves.clone().map(|leaf| Pages::open(file, group, leaf));
        let pages = pages.collect::<Result<Vec<_>>>()?;
        let (arrays, copied) = match batch_rows {
            None => (None, pages),
            Some(rows) => {
                let copied = pages.iter().filter(|_| copies).map(Pages::fork).collect();
                (Some(array_reader(file, group, field, pages, rows)?), copied)
            }
        };
        let decoders = file.leaves[leaves].iter().cloned().zip(copied);
        let decoders = decoders.map(|(leaf, pages)| ColumnDecoder::new(leaf, pages));
        Ok(FieldReader { field, arrays, decoders: decoders.collect::<Result<_>>()? })
    }

    /// The next array, which must have `rows` rows; `None` if the field is not read as arrays.
    pub(super) fn next_array(
        &mut self,
        file: &ParquetFile,
        rows: usize,
    ) -> Result<Option<ArrayRef>> {
        let Some(arrays) = &mut self.arrays else { return Ok(None) };
        let batch = arrays.next().transpose()?.filter(|batch| batch.num_rows() == rows);
        let wrong =
            || ParquetError::General("it has another number of rows than its row group".into());
        let array = Arc::clone(batch.ok_or_else(wrong)?.column(0));
        Ok(Some(convert(file, &file.fields[self.field], array)?))
    }
}

fn array_reader(
    file: &ParquetFile,
    group: usize,
    field: usize,
    pages: Vec<Pages>,
    batch_rows: usize,
) -> Result<ParquetRecordBatchReader> {
    let field = &file.fields[field];
    let first_pages = pages.iter().map(Pages::peek).collect::<Result<Vec<_>>>()?;
    let hint = field.with_types(|leaf, meaning| match meaning {
        Meaning::Text => {
            text_layout(&first_pages[leaf - field.leaves.start], field.arrow.data_type())
        }
        _ => meaning.stored_type(),
    });
    let mut meanings = field.meanings.iter();
    let stored = file.footer.metadata.file_metadata().schema_descr();
    let node = without_annotations(&stored.get_column_root_ptr(field.leaves.start), &mut |leaf| {
        meanings.next().is_some_and(|meaning| meaning.hides(leaf))
    })?;
    let schema =
        SchemaDescriptor::new(Node::group_type_builder("").with_fields(vec![node]).build()?.into());
    let levels = parquet_to_arrow_field_levels(
        &schema,
        ProjectionMask::all(),
        Some(&Fields::from(vec![hint])),
    )?;
    let chunks =
        FieldChunks { file, group, pages: Mutex::new(pages.into_iter().map(Some).collect()) };
    ParquetRecordBatchReader::try_new_with_row_groups(&levels, &chunks, batch_rows, None)
}

/// The layout for a leaf of text. None of them copies a dictionary's value for each of its uses.
fn text_layout(first_page: &Option<Page>, field_type: &DataType) -> DataType {
    match first_page {
        Some(Page::DictionaryPage { buf, num_values: 1..=MOST_DICTIONARY_VALUES, .. })
            if buf.len() <= MOST_DICTIONARY_BYTES && !field_type.is_nested() =>
        {
            DataType::Dictionary(DataType::Int32.into(), DataType::Binary.into())
        }
        Some(Page::DictionaryPage { .. }) => DataType::BinaryView,
        _ => DataType::Binary,
    }
}

/// The memory that an array keeps in use, apart from what it shares with the arrays before it.
pub(super) fn bytes_of(array: &dyn Array) -> usize {
    let views = match array.data_type() {
        DataType::BinaryView => array.as_binary_view().views(),
        _ => {
            let data = array.to_data();
            let parts = data.child_data().iter().map(|part| bytes_of(&make_array(part.clone())));
            return data.buffers().iter().map(|buffer| buffer.len()).chain(parts).sum();
        }
    };
    // A view starts with the length of its value.
    views.iter().map(|&view| size_of::<u128>() + view as u32 as usize).sum()
}

/// Presents one field's pages to the library as a file of one row group.
struct FieldChunks<'f> {
    file: &'f ParquetFile,
    group: usize,
    pages: Mutex<Vec<Option<Pages>>>,
}

struct OneChunk(Option<Pages>);

impl RowGroups for FieldChunks<'_> {
    fn num_rows(&self) -> usize {
        self.file.groups()[self.group].num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        Ok(Box::new(OneChunk(lock(&self.pages)[leaf].take())))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(&self.file.groups()[self.group]))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.footer.metadata
    }
}

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OneChunk {}
