//! The names and types of a foreign table's columns.

use std::sync::Arc;

use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::ffi::FFI_ArrowSchema;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, UnionFields, UnionMode};

/// Every column of `table`, to compile conditions for. A column of no standard Arrow type matters
/// only if it is read, so here it is a union, which has no SQL type either.
pub fn import_schema(table: &FFI_ArrowSchema) -> Result<Schema, ArrowError> {
    if table.release().is_none() {
        return Err(ArrowError::CDataInterface("the schema has been released".to_owned()));
    }
    if table.format() != "+s" {
        return Err(ArrowError::CDataInterface("a table's schema must be a struct".to_owned()));
    }
    let fields = table.children().map(|column| {
        import_field(column).unwrap_or_else(|_| {
            let no_type = DataType::Union(UnionFields::empty(), UnionMode::Sparse);
            Field::new(column.name().unwrap_or_default(), no_type, true)
        })
    });
    Ok(Schema::new(fields.collect::<Vec<_>>()))
}

/// The columns of `table` at `positions`, for [`import_columns`](crate::import_columns).
pub fn import_fields(
    table: &FFI_ArrowSchema,
    positions: &[usize],
) -> Result<SchemaRef, ArrowError> {
    let fields = positions.iter().map(|&position| import_field(table.child(position)));
    Ok(Arc::new(Schema::new(fields.collect::<Result<Vec<_>, _>>()?)))
}

/// The name of the extension type of a column, or of its dictionary's values.
pub fn extension_name(column: &FFI_ArrowSchema) -> Option<String> {
    let own = column.metadata().ok().and_then(|mut pairs| pairs.remove(EXTENSION_TYPE_NAME_KEY));
    own.or_else(|| extension_name(column.dictionary()?))
}

/// Producers do not always keep to a declared lack of NULLs, so every column is nullable here.
fn import_field(column: &FFI_ArrowSchema) -> Result<Field, ArrowError> {
    let name = column.name().unwrap_or_default();
    let ty = DataType::try_from(column).map_err(|error| {
        ArrowError::SchemaError(format!("conditions cannot read column `{name}`: {error}"))
    })?;
    let field = Field::new(name, ty, true);
    Ok(match extension_name(column) {
        Some(extension) => field.with_metadata([(EXTENSION_TYPE_NAME_KEY.to_owned(), extension)]),
        None => field,
    })
}
