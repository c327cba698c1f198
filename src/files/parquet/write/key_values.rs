//! An output's key-value metadata. Many readers go by their own copy of the schema in it, so these
//! copies must follow every change to the output's schema.

use arrow_schema::{DataType, Field, FieldRef, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::{Value as Json, json};

use crate::files::parquet::read::{PANDAS_KEY, ParquetFile, SPARK_SCHEMA_KEY};

/// Copies of the schema that readers can do without. They are dropped rather than changed.
pub(super) const OTHER_SCHEMA_KEYS: [&str; 3] =
    ["parquet.avro.schema", "avro.schema", "iceberg.schema"];

#[derive(Clone)]
pub(super) struct KeyValues {
    pub(super) pairs: Vec<KeyValue>,
    /// Arrow's copy of the schema. Its metadata repeats the pairs, and pyarrow reads them there.
    arrow: Option<Schema>,
}

impl KeyValues {
    pub(super) fn of(file: &ParquetFile) -> KeyValues {
        let pairs = file.footer.metadata.file_metadata().key_value_metadata();
        let arrow = file.footer.value(ARROW_SCHEMA_META_KEY).and_then(|encoded| {
            let message = BASE64_STANDARD.decode(encoded).ok()?;
            arrow_ipc::convert::try_schema_from_ipc_buffer(&message).ok()
        });
        KeyValues { pairs: pairs.cloned().unwrap_or_default(), arrow }
    }

    pub(super) fn arrow_fields(&self) -> Option<&[FieldRef]> {
        self.arrow.as_ref().map(|schema| &schema.fields()[..])
    }

    /// Replaces the first fields of Arrow's copy of the schema.
    pub(super) fn set_arrow_fields(&mut self, first: &[FieldRef]) {
        self.edit_arrow(|fields| fields[..first.len()].clone_from_slice(first));
    }

    pub(super) fn add_tags(&mut self, name: &str) {
        let ty = json!({"type": "array", "elementType": "string", "containsNull": false});
        let element = Field::new("element", DataType::Utf8, false);
        self.add_field(Field::new_list(name, element, false), ty);
    }

    /// Tells pandas that the column `field_name` holds the index that it knows as `name`.
    pub(super) fn add_index(&mut self, field_name: &str, name: &Json) {
        self.edit_json(PANDAS_KEY, |pandas| {
            pandas.get_mut("columns")?.as_array_mut()?.push(json!({
                "name": name, "field_name": field_name, "pandas_type": "int64",
                "numpy_type": "int64", "metadata": null,
            }));
            pandas["index_columns"] = json!([field_name]);
            Some(())
        });
        self.add_field(Field::new(field_name, DataType::Int64, false), json!("long"));
    }

    fn add_field(&mut self, field: Field, spark_type: Json) {
        let spark =
            json!({"name": field.name(), "type": spark_type, "nullable": false, "metadata": {}});
        self.edit_json(SPARK_SCHEMA_KEY, |schema| {
            schema.get_mut("fields")?.as_array_mut().map(|fields| fields.push(spark))
        });
        self.drop_other_schemas();
        self.edit_arrow(|fields| fields.push(field.into()));
    }

    pub(super) fn drop_other_schemas(&mut self) {
        OTHER_SCHEMA_KEYS.iter().for_each(|key| self.set(key, None));
    }

    /// A value that `edit` cannot change is dropped.
    fn edit_json(&mut self, key: &str, edit: impl FnOnce(&mut Json) -> Option<()>) {
        let text =
            self.pairs.iter().find(|pair| pair.key == key).and_then(|pair| pair.value.as_ref());
        let json = text.and_then(|text| serde_json::from_str(text).ok());
        let edited = json.and_then(|mut json| edit(&mut json).map(|()| json.to_string()));
        self.set(key, edited);
    }

    /// Replaces or removes a pair. Arrow's copy of it changes with the next call of `edit_arrow`.
    fn set(&mut self, key: &str, value: Option<String>) {
        if let Some(schema) = self.arrow.as_mut().filter(|it| it.metadata.contains_key(key)) {
            match value.clone() {
                Some(value) => _ = schema.metadata.insert(key.to_owned(), value),
                None => _ = schema.metadata.remove(key),
            }
        }
        self.pairs.retain(|pair| pair.key != key);
        self.pairs.extend(value.map(|value| KeyValue::new(key.to_owned(), value)));
    }

    fn edit_arrow(&mut self, edit: impl FnOnce(&mut Vec<FieldRef>)) {
        if let Some(schema) = &mut self.arrow {
            let mut fields = schema.fields().to_vec();
            edit(&mut fields);
            schema.fields = fields.into();
        }
        self.set(ARROW_SCHEMA_META_KEY, self.arrow.as_ref().map(encode_arrow_schema));
    }
}
