//! What only Spark's copy of the schema says of a column: that it holds intervals, or has a collation.

use serde_json::Value as Json;

use super::footer::Footer;
use crate::Type;

pub(in crate::files::parquet) const SPARK_SCHEMA_KEY: &str =
    "org.apache.spark.sql.parquet.row.metadata";

const COLLATIONS_KEY: &str = "__COLLATIONS";

/// One top-level field of Spark's schema.
#[derive(Default)]
pub(super) struct SparkField {
    pub(super) name: String,
    /// For each leaf, its type if that is an interval.
    pub(super) intervals: Vec<Option<Type>>,
    /// A collation, other than by bytes, of any string in the field.
    pub(super) collation: Option<String>,
}

/// The fields of Spark's schema, unless none of them needs it.
pub(super) fn fields(footer: &Footer) -> Vec<SparkField> {
    let matters = |text: &&str| text.contains("interval ") || text.contains(COLLATIONS_KEY);
    let text = footer.value(SPARK_SCHEMA_KEY).filter(matters);
    let schema: Json = text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let field = |json: &Json| {
        let name = json["name"].as_str().unwrap_or_default().to_owned();
        let mut field = SparkField { name, ..SparkField::default() };
        field.add_member(json);
        field
    };
    schema["fields"].as_array().into_iter().flatten().map(field).collect()
}

impl SparkField {
    fn add_member(&mut self, member: &Json) {
        let collations = member["metadata"][COLLATIONS_KEY].as_object().into_iter().flatten();
        // A collation is written after its provider, as in `icu.UNICODE_CI`.
        let mut names = collations.filter_map(|(_, name)| name.as_str()?.rsplit('.').next());
        let collation = names.find(|&name| name != "UTF8_BINARY").map(str::to_owned);
        self.collation = self.collation.take().or(collation);
        self.add_type(&member["type"]);
    }

    fn add_type(&mut self, ty: &Json) {
        if let Some(name) = ty.as_str() {
            self.intervals.push(name.starts_with("interval ").then(|| name.parse().ok()).flatten());
        }
        ty["fields"].as_array().into_iter().flatten().for_each(|member| self.add_member(member));
        let parts = ["elementType", "keyType", "valueType", "sqlType"];
        parts.iter().filter_map(|part| ty.get(part)).for_each(|part| self.add_type(part));
    }
}
