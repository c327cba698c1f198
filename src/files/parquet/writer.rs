//! The schema and settings of Parquet outputs, and the column that `--tag` adds.

use std::io;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::column::{Column, Encoded};
use super::file::ParquetFile;
use super::footer;
use super::leveled::Leveled;
use crate::files::Error;
use crate::files::output::Sink;
use crate::files::selection::Selection;

pub(super) type Writer<'w> = SerializedFileWriter<Sink<'w>>;

/// What all outputs have in common.
pub(super) struct Template {
    schema: SchemaDescriptor,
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
        Ok(Template { schema: SchemaDescriptor::new(root), properties: properties.build().into() })
    }

    pub(super) fn start<'w>(&self, sink: Sink<'w>) -> Result<Writer<'w>> {
        let is_live = sink.is_live;
        let mut writer = Writer::new(sink, self.schema.root_schema_ptr(), self.properties.clone())?;
        // An output that cannot take Parquet then says so before any work is done.
        if is_live {
            writer.flush()?;
        }
        Ok(writer)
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

pub(super) fn append_group(writer: &mut Writer<'_>, columns: Vec<Encoded>) -> Result<()> {
    let mut group = writer.next_row_group()?;
    columns.into_iter().try_for_each(|(bytes, closed)| group.append_column(&bytes, closed))?;
    group.close().map(drop)
}

/// A sink's own error, which names it, if that is the cause.
pub(super) fn unwritable(error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => cause,
        other => other.into(),
    };
    match cause.downcast::<io::Error>() {
        Ok(error) => Error::Io(*error),
        Err(other) => Error::unusable(format!("cannot write Parquet: {other}")),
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
