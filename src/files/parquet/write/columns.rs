//! The decoded columns of a slice, with the column that tags add.

use std::sync::Arc;

use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};

use super::encode::Encoder;
use super::pages::PageWriter;
use crate::files::Error;
use crate::files::parquet::column::{LeafColumn, Levels, NULL, Values};
use crate::files::parquet::read::{Slice, leaves_of};

/// What [`Template::encode`](super::Template::encode) takes the rows of each output from.
pub(in crate::files) struct Columns {
    pub(super) columns: Vec<LeafColumn>,
    pub(super) encoder: Encoder,
    pub(super) writer: PageWriter,
    rows: usize,
}

impl Columns {
    /// Decodes a slice that was read with [`Reading::copies`](crate::files::parquet::Reading).
    pub(in crate::files) fn of(slice: &mut Slice) -> Result<Columns, Error> {
        let (encoder, writer) = Default::default();
        Ok(Columns { columns: slice.take_columns()?, encoder, writer, rows: slice.rows })
    }

    /// Adds the last column. `tags_of` gives each row's tags, as positions in `names`.
    pub(in crate::files) fn add_tags<'t>(
        &mut self,
        names: &[&str],
        tags_of: impl Fn(usize) -> &'t [u32],
    ) {
        let schema = tags_node("tags").and_then(schema_of).expect("the tags' schema is valid");
        let leaf = leaves_of(&schema).remove(0);
        let mut dictionary = Values::new(&leaf.descriptor);
        names.iter().for_each(|name| _ = dictionary.push(name.as_bytes()));
        let (mut column, mut levels) =
            (LeafColumn::new(leaf.into(), dictionary.into()), Levels::default());
        for tags in (0..self.rows).map(tags_of) {
            levels.row_starts.push(column.slots.len() as u32);
            column.has_nulls |= tags.is_empty();
            column.slots.extend(if tags.is_empty() { &[NULL] } else { tags });
            levels.definitions.resize(column.slots.len(), u8::from(!tags.is_empty()));
            levels.repetitions.push(0);
            levels.repetitions.resize(column.slots.len(), 1);
        }
        self.columns.push(LeafColumn {
            indexed: column.slots.len(),
            levels: Some(levels),
            ..column
        });
    }
}

/// The schema of a list of strings.
pub(super) fn tags_node(name: &str) -> Result<TypePtr> {
    let element = Node::primitive_type_builder("element", Physical::BYTE_ARRAY)
        .with_repetition(Repetition::REQUIRED)
        .with_logical_type(Some(LogicalType::String));
    let list = Node::group_type_builder("list")
        .with_repetition(Repetition::REPEATED)
        .with_fields(vec![element.build()?.into()]);
    let field = Node::group_type_builder(name)
        .with_repetition(Repetition::REQUIRED)
        .with_logical_type(Some(LogicalType::List))
        .with_fields(vec![list.build()?.into()]);
    field.build().map(Arc::new)
}

/// The schema of a file that has only this field.
pub(super) fn schema_of(field: TypePtr) -> Result<SchemaDescriptor> {
    Ok(SchemaDescriptor::new(Node::group_type_builder("").with_fields(vec![field]).build()?.into()))
}
