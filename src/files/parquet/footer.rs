//! The types that a file's columns are read as, and the copies of its schema that writers leave in
//! its key-value metadata.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::Type as Physical;
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::reader::ChunkReader;
use serde_json::json;

const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";
const AVRO_SCHEMA_KEY: &str = "parquet.avro.schema";

pub(super) fn read(bytes: &impl ChunkReader) -> Result<ArrowReaderMetadata> {
    let found = ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new())?;
    let mut leaves = found.parquet_schema().columns().iter().map(|leaf| leaf.physical_type());
    if !leaves.clone().any(|leaf| leaf == Physical::INT96) {
        return Ok(found);
    }
    let fields = found.schema().fields().iter().map(|field| with_instants(field, &mut leaves));
    let schema = Schema::new(fields.collect::<Vec<_>>());
    let options = ArrowReaderOptions::new().with_schema(schema.into());
    ArrowReaderMetadata::try_new(Arc::clone(found.metadata()), options)
}

/// INT96 holds Spark's instants, which overflow Arrow's default of nanoseconds in 2262.
fn with_instants(field: &FieldRef, leaves: &mut impl Iterator<Item = Physical>) -> FieldRef {
    use DataType::*;
    let mut part = |part: &FieldRef| with_instants(part, leaves);
    let ty = match field.data_type() {
        Struct(members) => Struct(members.iter().map(part).collect()),
        Map(entries, is_sorted) => Map(part(entries), *is_sorted),
        List(item) => List(part(item)),
        LargeList(item) => LargeList(part(item)),
        ListView(item) => ListView(part(item)),
        LargeListView(item) => LargeListView(part(item)),
        FixedSizeList(item, size) => FixedSizeList(part(item), *size),
        leaf => match leaves.next() {
            Some(Physical::INT96) => Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(ty))
}

/// Readers go by their own copy of the schema, so it must list a new last column of tags too. One
/// that cannot be extended is dropped.
pub(super) fn add_tags(pairs: &mut Vec<KeyValue>, name: &str) {
    pairs.retain_mut(|KeyValue { key, value }| {
        let extend = match key.as_str() {
            ARROW_SCHEMA_META_KEY => extend_for_arrow,
            SPARK_SCHEMA_KEY => extend_for_spark,
            other => return other != AVRO_SCHEMA_KEY,
        };
        *value = value.as_deref().and_then(|schema| extend(schema, name));
        value.is_some()
    });
}

fn extend_for_arrow(encoded: &str, name: &str) -> Option<String> {
    let message = BASE64_STANDARD.decode(encoded).ok()?;
    let schema = arrow_ipc::convert::try_schema_from_ipc_buffer(&message).ok()?;
    let tags = Field::new_list(name, Field::new("element", DataType::Utf8, false), false);
    let fields: Vec<_> = schema.fields().iter().cloned().chain([tags.into()]).collect();
    Some(encode_arrow_schema(&Schema::new_with_metadata(fields, schema.metadata)))
}

fn extend_for_spark(encoded: &str, name: &str) -> Option<String> {
    let mut schema: serde_json::Value = serde_json::from_str(encoded).ok()?;
    let ty = json!({"type": "array", "elementType": "string", "containsNull": false});
    let tags = json!({"name": name, "type": ty, "nullable": false, "metadata": {}});
    schema.get_mut("fields")?.as_array_mut()?.push(tags);
    Some(schema.to_string())
}
