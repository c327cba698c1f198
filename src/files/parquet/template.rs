//! The schema and settings of Parquet outputs, and the column that `--tag` adds.

use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type, TypePtr};

use super::column::{Column, Encoded};
use super::file::ParquetFile;
use super::footer;
use super::leveled::Leveled;
use super::writer::Writer;
use crate::files::route::Selection;
use crate::files::write::Sink;

/// What all outputs have in common.
pub(super) struct Template {
    schema: SchemaDescPtr,
    properties: WriterPropertiesPtr,
}

impl Template {
    pub(super) fn new(input: &ParquetFile, tag: Option<&str>) -> Result<Template> {
        let metadata = input.metadata.metadata();
        let mut root = input.metadata.parquet_schema().root_schema_ptr();
        let mut pairs = metadata.file_metadata().key_value_metadata().cloned().unwrap_or_default();
        if let Some(name) = tag {
            let fields = input.fields().iter().cloned().chain([tag_type(name)?]).collect();
            root = Arc::new(Type::group_type_builder(root.name()).with_fields(fields).build()?);
            footer::add_tags(&mut pairs, name);
        }
        let first_chunk = metadata.row_groups().first().and_then(|group| group.columns().first());
        let compression = match first_chunk.map(|chunk| chunk.compression()) {
            Some(Compression::ZSTD(_) | Compression::GZIP(_) | Compression::BROTLI(_)) => {
                Compression::ZSTD(ZstdLevel::default())
            }
            _ => Compression::SNAPPY,
        };
        let properties = WriterProperties::builder()
            .set_compression(compression)
            .set_key_value_metadata(Some(pairs).filter(|pairs| !pairs.is_empty()))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        Ok(Template {
            schema: SchemaDescriptor::new(root).into(),
            properties: properties.build().into(),
        })
    }

    pub(super) fn start<'w>(&self, sink: Sink<'w>) -> Result<Writer<'w>> {
        Writer::start(sink, self.schema.clone())
    }

    pub(super) fn finish(&self, writer: Writer<'_>) -> Result<()> {
        writer.finish(self.properties.key_value_metadata())
    }

    pub(super) fn encode(
        &self,
        columns: &mut [Box<dyn Column>],
        rows: &[u32],
    ) -> Result<Vec<Encoded>> {
        let columns = columns.iter_mut().zip(self.schema.columns());
        columns
            .map(|(column, stored)| column.encode(rows, stored.clone(), &self.properties))
            .collect()
    }

    /// The last column: for each row, the names of its outputs.
    pub(super) fn encode_tags(
        &self,
        selection: &Selection,
        names: &[ByteArray],
    ) -> Result<Encoded> {
        let rows_of = |output| selection.rows(output).map(move |row| (row, output));
        let mut pairs: Vec<_> = selection.outputs().flat_map(rows_of).collect();
        pairs.sort_unstable();
        let mut tags = Leveled::<ByteArrayType>::new();
        for row in pairs.chunk_by(|a, b| a.0 == b.0) {
            tags.values.extend(row.iter().map(|&(_, output)| names[output].clone()));
            tags.repetitions.extend((0..row.len()).map(|at| i16::from(at > 0)));
        }
        tags.definitions.resize(pairs.len(), 1);
        tags.encode(self.schema.column(self.schema.num_columns() - 1), &self.properties)
    }
}

fn tag_type(name: &str) -> Result<TypePtr> {
    let element = Type::primitive_type_builder("element", Physical::BYTE_ARRAY)
        .with_repetition(Repetition::REQUIRED)
        .with_logical_type(Some(LogicalType::String));
    let list = Type::group_type_builder("list")
        .with_repetition(Repetition::REPEATED)
        .with_fields(vec![element.build()?.into()]);
    let field = Type::group_type_builder(name)
        .with_repetition(Repetition::REQUIRED)
        .with_logical_type(Some(LogicalType::List))
        .with_fields(vec![list.build()?.into()]);
    Ok(field.build()?.into())
}
