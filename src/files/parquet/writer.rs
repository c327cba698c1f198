//! One output: its row groups as they come, and then the footer that lists them.
//!
//! The library's writer keeps a kilobyte for each column chunk until the end, which adds up over
//! thousands of outputs. Here each row group's entry waits in its encoded form, a tenth of that.

use std::io::Write;

use parquet::errors::Result;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataReader, ParquetMetaDataWriter,
    RowGroupMetaData,
};
use parquet::file::properties::DEFAULT_CREATED_BY;
use parquet::schema::types::SchemaDescPtr;

use super::column::Encoded;
use crate::files::write::Sink;

const MAGIC: &[u8] = b"PAR1";
const FORMAT_VERSION: i32 = 1;

pub(super) struct Writer<'w> {
    sink: Sink<'w>,
    schema: SchemaDescPtr,
    position: i64,
    /// For each row group, a footer that lists it alone.
    groups: Vec<Box<[u8]>>,
}

impl<'w> Writer<'w> {
    pub(super) fn start(mut sink: Sink<'w>, schema: SchemaDescPtr) -> Result<Writer<'w>> {
        // An output that cannot take Parquet says so here, before any work is done.
        sink.write_rows(MAGIC)?;
        Ok(Writer { sink, schema, position: MAGIC.len() as i64, groups: Vec::new() })
    }

    pub(super) fn append(&mut self, columns: Vec<Encoded>, rows: usize) -> Result<()> {
        let (start, mut chunks) = (self.position, Vec::with_capacity(columns.len()));
        for (bytes, chunk) in columns {
            let (dictionary, data) = (chunk.dictionary_page_offset(), chunk.data_page_offset());
            let placed = chunk
                .into_builder()
                .set_dictionary_page_offset(dictionary.map(|offset| self.position + offset))
                .set_data_page_offset(self.position + data);
            chunks.push(placed.build()?);
            self.sink.write_all(&bytes)?;
            self.position += bytes.len() as i64;
        }
        let group = RowGroupMetaData::builder(self.schema.clone())
            .set_num_rows(rows as i64)
            .set_total_byte_size(chunks.iter().map(|chunk| chunk.uncompressed_size()).sum())
            .set_column_metadata(chunks)
            .set_ordinal(i32::try_from(self.groups.len())?)
            .set_file_offset(start);
        let footer = self.footer(vec![group.build()?], None)?;
        self.groups.push(footer[..footer.len() - FOOTER_SIZE].into());
        Ok(())
    }

    pub(super) fn finish(mut self, pairs: Option<&Vec<KeyValue>>) -> Result<()> {
        let mut groups = Vec::with_capacity(self.groups.len());
        for footer in &self.groups {
            groups.extend_from_slice(ParquetMetaDataReader::decode_metadata(footer)?.row_groups());
        }
        self.sink.write_all(&self.footer(groups, pairs.cloned())?)?;
        Ok(self.sink.flush()?)
    }

    fn footer(
        &self,
        groups: Vec<RowGroupMetaData>,
        pairs: Option<Vec<KeyValue>>,
    ) -> Result<Vec<u8>> {
        let rows = groups.iter().map(RowGroupMetaData::num_rows).sum();
        let creator = Some(DEFAULT_CREATED_BY.to_owned());
        let file =
            FileMetaData::new(FORMAT_VERSION, rows, creator, pairs, self.schema.clone(), None);
        let mut bytes = Vec::new();
        ParquetMetaDataWriter::new(&mut bytes, &ParquetMetaData::new(file, groups)).finish()?;
        Ok(bytes)
    }
}
