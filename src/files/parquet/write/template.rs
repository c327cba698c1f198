//! What the outputs of some inputs have in common: the schema, the metadata and the compression.

use std::sync::Arc;

use arrow_schema::FieldRef;
use bytes::Bytes;
use parquet::basic::{Compression, Repetition};
use parquet::errors::Result;
use parquet::file::metadata::{FileMetaData, ParquetMetaData, ParquetMetaDataWriter};
use parquet::schema::types::TypePtr;

use super::columns::{Columns, schema_of, tags_node};
use super::footer::{ChunkEntry, footer};
use super::key_values::KeyValues;
use super::merge::{compare_metadata, compare_storage, merged_fields};
use super::pages::{Chunk, Codec};
use crate::files::Error;
use crate::files::parquet::column::Leaf;
use crate::files::parquet::read::{Footer, ParquetFile, RangeIndex, leaves_of};
use crate::files::parquet::thrift::{RawStruct, write_varint};
use crate::value::is_same_name;

/// The ids of some fields of Thrift's `SchemaElement`.
const REPETITION_FIELD: i16 = 3;
const CHILDREN_FIELD: i16 = 5;
const ID_FIELD: i16 = 9;

/// The column that pandas writes an index to if the index's own name will not do.
const SPARE_INDEX_NAME: &str = "__index_level_0__";

#[derive(Clone)]
pub(in crate::files) struct Template {
    first: Arc<ParquetFile>,
    /// The nodes of the schema, each before its children, and its leaves.
    elements: Vec<RawStruct>,
    leaves: Vec<Leaf>,
    /// The inputs' fields as Arrow has them.
    fields: Vec<FieldRef>,
    key_values: KeyValues,
    codec: Codec,
}

impl Template {
    /// `tag` names a last column of tags. Without a `codec`, the input's decides.
    pub(in crate::files) fn new(
        first: &Arc<ParquetFile>,
        tag: Option<&str>,
        codec: Option<Codec>,
    ) -> Result<Template, Error> {
        let first_chunk = first.groups().first().and_then(|group| group.columns().first());
        let codec = codec.unwrap_or(match first_chunk.map(|chunk| chunk.compression()) {
            Some(Compression::ZSTD(_) | Compression::GZIP(_) | Compression::BROTLI(_)) => {
                Codec::Zstd
            }
            _ => Codec::Snappy,
        });
        let key_values = KeyValues::of(first);
        let mut template = Template {
            first: Arc::clone(first),
            elements: first.footer.schema_elements(),
            leaves: first.leaves.iter().map(|leaf| Leaf::clone(leaf)).collect(),
            fields: arrow_fields(first, &key_values),
            key_values,
            codec,
        };
        template.add_columns(tag).map_err(|error| first.unreadable(error))?;
        Ok(template)
    }

    fn add_columns(&mut self, tag: Option<&str>) -> Result<()> {
        let (first, mut count) = (Arc::clone(&self.first), 0);
        if let Some(index) = &first.range_index {
            let taken = || first.fields.iter().map(|field| field.arrow.name().as_str()).chain(tag);
            let own = index.name.as_str().filter(|own| !taken().any(|it| is_same_name(it, own)));
            let name = own.unwrap_or(SPARE_INDEX_NAME);
            self.key_values.add_index(name, &index.name);
            self.add_column(RangeIndex::node(name)?, &mut count)?;
        }
        if let Some(name) = tag {
            self.key_values.add_tags(name);
            self.add_column(tags_node(name)?, &mut count)?;
        }
        Ok(())
    }

    /// Adds a last top-level field. `added` counts such fields.
    fn add_column(&mut self, node: TypePtr, added: &mut usize) -> Result<()> {
        let (schema, mut bytes) = (Arc::new(schema_of(node)?), Vec::new());
        self.leaves.extend(leaves_of(&schema));
        // The library only encodes a schema as part of a footer.
        let empty = ParquetMetaData::new(FileMetaData::new(1, 0, None, None, schema, None), vec![]);
        ParquetMetaDataWriter::new(&mut bytes, &empty).finish()?;
        let encoded = Footer::read(&Bytes::from(bytes))?.into_iter();
        self.elements.extend(encoded.flat_map(|footer| footer.schema_elements()).skip(1));
        *added += 1;
        let root = self.first.footer.metadata.file_metadata().schema();
        self.elements[0].set_i32(CHILDREN_FIELD, i32::try_from(root.get_fields().len() + *added)?);
        Ok(())
    }

    /// Makes room for the rows of a further input: a field that is optional there becomes optional
    /// here. An error is the first difference between that input and the first one.
    pub(in crate::files) fn admit(&mut self, file: &ParquetFile) -> Result<(), String> {
        let fields = merged_fields(&self.fields, &arrow_fields(file, &KeyValues::of(file)), "")?;
        compare_storage(&self.first, file)?;
        compare_metadata(&self.first, file)?;

        let (mut optional, mut has_changed) = (RawStruct::default(), fields != self.fields);
        optional.set_i32(REPETITION_FIELD, Repetition::OPTIONAL as i32);
        for (own, other) in self.elements.iter_mut().zip(file.footer.schema_elements()).skip(1) {
            let before = own.clone();
            if other.0.get(&REPETITION_FIELD) == optional.0.get(&REPETITION_FIELD) {
                own.0.extend(optional.0.clone());
            }
            if other.0.get(&ID_FIELD) != own.0.get(&ID_FIELD) {
                own.0.remove(&ID_FIELD);
            }
            has_changed |= *own != before;
        }
        for (own, other) in self.leaves.iter_mut().zip(&file.leaves) {
            let steps = own.path.iter_mut().zip(&other.path);
            steps.filter(|(_, it)| **it == Repetition::OPTIONAL).for_each(|(own, it)| *own = *it);
        }
        if has_changed {
            self.key_values.drop_other_schemas();
            self.key_values.set_arrow_fields(&fields);
            self.fields = fields;
        }
        Ok(())
    }

    /// As [`Template::admit`], for an input that is opened when rows have been written already.
    pub(in crate::files) fn check(&self, file: &ParquetFile) -> Result<(), String> {
        let mut widened = self.clone();
        widened.admit(file)?;
        match self.leaves.iter().zip(&widened.leaves).find(|(own, new)| own.path != new.path) {
            None => Ok(()),
            Some((leaf, _)) => Err(format!(
                "column `{}` can be NULL only in the second, which is a pipe",
                leaf.descriptor.path().string()
            )),
        }
    }

    /// Appends one row group of these rows, which are in order and not none. Gives the entry that
    /// [`Template::footer`] needs for it.
    pub(in crate::files) fn encode(
        &self,
        columns: &mut Columns,
        rows: &[u32],
        out: &mut Vec<u8>,
    ) -> Result<Box<[u8]>, Error> {
        let Columns { columns, encoder, writer, .. } = columns;
        assert_eq!(columns.len(), self.leaves.len(), "the slice's file was not admitted");
        let mut entry = Vec::new();
        write_varint(rows.len() as u64, &mut entry);
        for (column, leaf) in columns.iter().zip(&self.leaves) {
            let start = out.len();
            let mut chunk = Chunk { writer, codec: self.codec, out, uncompressed_bytes: 0 };
            let (levels, dictionary_bytes) = encoder.encode(column, rows, leaf, &mut chunk)?;
            let chunk = ChunkEntry {
                levels: levels as u64,
                bytes: (chunk.out.len() - start) as u64,
                uncompressed_bytes: chunk.uncompressed_bytes as u64,
                dictionary_bytes: dictionary_bytes as u64,
                statistics: &encoder.statistics,
            };
            chunk.write(&mut entry);
        }
        Ok(entry.into())
    }

    /// The end of a file, given the position and the entry of each of its row groups.
    pub(in crate::files) fn footer(&self, groups: &[(u64, Box<[u8]>)]) -> Vec<u8> {
        footer(&self.elements, &self.leaves, &self.key_values.pairs, self.codec, groups)
    }
}

/// The library leaves out what it cannot use of Arrow's copy of the schema, such as the time zone of
/// a count of seconds. Other readers do use it.
fn arrow_fields(file: &ParquetFile, key_values: &KeyValues) -> Vec<FieldRef> {
    let as_read = || file.fields.iter().map(|field| Arc::clone(&field.arrow)).collect();
    key_values.arrow_fields().map_or_else(as_read, <[FieldRef]>::to_vec)
}
