//! Whether the rows of two files can share an output and keep their meaning.
//!
//! An error is the first difference, as words that follow the two files' names.

use std::collections::BTreeSet;
use std::fmt::Display;

use arrow_schema::{DataType, Field, FieldRef};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, PARQUET_FIELD_ID_META_KEY};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::ColumnDescriptor;
use serde_json::{Value as Json, json};

use super::key_values::OTHER_SCHEMA_KEYS;
use crate::files::parquet::column::{Categories, Leaf, Values};
use crate::files::parquet::nesting::{children, with_children};
use crate::files::parquet::read::{PANDAS_KEY, ParquetFile, SPARK_SCHEMA_KEY, first_dictionary};

/// Keys that are compared by what they say of each column, or that only say who wrote the file.
const UNCOMPARED_KEYS: [&str; 8] = [
    ARROW_SCHEMA_META_KEY,
    PANDAS_KEY,
    SPARK_SCHEMA_KEY,
    "org.apache.spark.timeZone",
    "org.apache.spark.legacyDateTime",
    "org.apache.spark.legacyINT96",
    "writer.model.name",
    "content_defined_chunking",
];

/// A longer value of the metadata is cut short in a message.
const SHOWN_CHARS: usize = 60;

fn differ(what: impl Display, first: impl Display, second: impl Display) -> String {
    format!("{what} is {first} in the first and {second} in the second")
}

/// The fields that can hold the values of both lists of fields. `parent` is the path to them.
pub(super) fn merged_fields(
    first: &[FieldRef],
    second: &[FieldRef],
    parent: &str,
) -> Result<Vec<FieldRef>, String> {
    let path = |field: &FieldRef| format!("{parent}{}", field.name());
    let merged = |at: usize| match (first.get(at), second.get(at)) {
        (Some(a), Some(b)) if a.name() == b.name() => merged_field(a, b, &path(a)),
        (a, b) => {
            let [a, b] =
                [a, b].map(|it| it.map_or("missing".into(), |it| format!("`{}`", path(it))));
            Err(differ(format_args!("column {}", at + 1), a, b))
        }
    };
    (0..first.len().max(second.len())).map(merged).collect()
}

fn merged_field(first: &Field, second: &Field, path: &str) -> Result<FieldRef, String> {
    use DataType::*;
    let (a, b) = (first.data_type(), second.data_type());
    let is_ordered = |field: &Field| field.dict_is_ordered() == Some(true);
    let ty = match (children(a), children(b)) {
        _ if is_ordered(first) != is_ordered(second) => {
            let [a, b] =
                [first, second].map(|it| if is_ordered(it) { "ordered" } else { "not ordered" });
            return Err(differ(format_args!("column `{path}`"), a, b));
        }
        _ if family(a) != family(b) => return Err(differ(format_args!("column `{path}`"), a, b)),
        (these, those) if matches!(a, Struct(_)) => {
            with_children(a, merged_fields(these, those, &format!("{path}."))?)
        }
        // Writers have various names for the parts of lists and maps, which mean nothing.
        ([this], [that]) if matches!(a, Map(..)) => {
            let pairs = children(this.data_type()).iter().zip(children(that.data_type()));
            let pair = pairs.map(|(this, that)| merged_field(this, that, path));
            let entry = Struct(pair.collect::<Result<_, _>>()?);
            with_children(a, vec![this.as_ref().clone().with_data_type(entry).into()])
        }
        ([this], [that]) => with_children(a, vec![merged_field(this, that, &format!("{path}[]"))?]),
        _ => match (a, b) {
            (Dictionary(this, _), Dictionary(that, _))
                if this.primitive_width() >= that.primitive_width() =>
            {
                a.clone()
            }
            (Dictionary(..), _) => b.clone(),
            _ => a.clone(),
        },
    };
    let mut metadata = first.metadata().clone();
    let keys: BTreeSet<_> = first.metadata().keys().chain(second.metadata().keys()).collect();
    for key in keys {
        let [a, b] = [first, second].map(|field| field.metadata().get(key).map(String::as_str));
        match a == b {
            true => {}
            false if key == PARQUET_FIELD_ID_META_KEY => _ = metadata.remove(key),
            false => {
                return Err(differ(
                    format_args!("the metadata `{key}` of column `{path}`"),
                    shown(a),
                    shown(b),
                ));
            }
        }
    }
    let is_nullable = first.is_nullable() || second.is_nullable();
    Ok(first.clone().with_data_type(ty).with_nullable(is_nullable).with_metadata(metadata).into())
}

/// A type without its parts, and without the choices that only concern its layout in memory.
fn family(ty: &DataType) -> DataType {
    use DataType::*;
    let any = || FieldRef::new(Field::new("", Null, true));
    match ty {
        Dictionary(_, values) => family(values),
        Utf8 | LargeUtf8 | Utf8View => Utf8,
        Binary | LargeBinary | BinaryView => Binary,
        List(_) | LargeList(_) | ListView(_) | LargeListView(_) => List(any()),
        Timestamp(unit, Some(zone)) if matches!(&**zone, "+00:00" | "Etc/UTC") => {
            Timestamp(*unit, Some("UTC".into()))
        }
        Struct(_) => Struct(Default::default()),
        _ => with_children(ty, vec![any()]),
    }
}

/// Compares all that Arrow's fields do not show, for files whose fields can be merged.
pub(super) fn compare_storage(first: &ParquetFile, second: &ParquetFile) -> Result<(), String> {
    for (a, b) in first.fields.iter().zip(&second.fields) {
        let name = a.arrow.name();
        if a.collation != b.collation {
            let [a, b] = [a, b].map(|field| field.collation.as_deref().unwrap_or("UTF8_BINARY"));
            return Err(differ(format_args!("the collation of column `{name}`"), a, b));
        }
        for (at, (this, that)) in a.leaves.clone().zip(a.meanings.iter().zip(&b.meanings)) {
            let stored = [first, second].map(|file| &*file.leaves[at]);
            let [a, b] = stored.map(storage);
            if !is_stored_alike(stored) {
                return Err(differ(
                    format_args!("column `{name}`"),
                    format_args!("stored as {a}"),
                    format_args!("as {b}"),
                ));
            }
            if !this.is_like(that) {
                return Err(differ(format_args!("column `{name}`"), this, that));
            }
            if stored[0].categories == Categories::Ordered
                && let [Some(this), Some(that)] = [first, second].map(|it| first_dictionary(it, at))
                && this != that
            {
                return Err(format!("the ordered categories of column `{name}` are not the same"));
            }
        }
    }
    match first.calendar == second.calendar {
        true => Ok(()),
        false => Err("Spark wrote their dates and times in different calendars".into()),
    }
}

fn is_stored_alike([first, second]: [&Leaf; 2]) -> bool {
    let (a, b) = (&*first.descriptor, &*second.descriptor);
    let converted = |leaf: &ColumnDescriptor| match leaf.converted_type() {
        ConvertedType::INT_32 | ConvertedType::INT_64 => ConvertedType::NONE,
        other => other,
    };
    let is_annotated_alike = match (a.logical_type_ref(), b.logical_type_ref()) {
        (Some(this), Some(that)) => this == that,
        _ => converted(a) == converted(b),
    };
    let lists =
        |leaf: &Leaf| leaf.path.iter().map(|&it| it == Repetition::REPEATED).collect::<Vec<_>>();
    let width = |leaf| Values::new(leaf).width;
    (a.physical_type(), width(a), lists(first)) == (b.physical_type(), width(b), lists(second))
        && is_annotated_alike
}

fn storage(leaf: &Leaf) -> String {
    let stored = &leaf.descriptor;
    let mut text = stored.physical_type().to_string();
    if stored.type_length() > 0 {
        text += &format!("({})", stored.type_length());
    }
    if stored.converted_type() != ConvertedType::NONE {
        text += &format!(" {}", stored.converted_type());
    }
    if leaf.path.len() > 1 {
        text += &format!(" at {}", stored.path().string());
    }
    text
}

/// Compares the key-value metadata. A key that is not known here may well say what the values mean.
pub(super) fn compare_metadata(first: &ParquetFile, second: &ParquetFile) -> Result<(), String> {
    let files = [first, second];
    let pairs =
        files.into_iter().flat_map(|it| it.footer.metadata.file_metadata().key_value_metadata());
    for key in pairs.flatten().map(|pair| pair.key.as_str()) {
        let [a, b] = files.map(|file| file.footer.value(key));
        let is_uncompared = UNCOMPARED_KEYS.contains(&key) || OTHER_SCHEMA_KEYS.contains(&key);
        // A key such as `drill.version` names the writer's release.
        if a != b && !is_uncompared && !key.ends_with(".version") {
            return Err(differ(format_args!("the metadata `{key}`"), shown(a), shown(b)));
        }
    }
    let json = |file: &ParquetFile, key| -> Json {
        file.footer.value(key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    };
    let pandas = files.map(|file| json(file, PANDAS_KEY));
    let [a, b] = [0, 1].map(|at| pandas_index(files[at], &pandas[at]));
    if a != b {
        return Err(differ("the pandas index", a, b));
    }
    let columns =
        pandas.each_ref().map(|it| it["columns"].as_array().map_or(&[][..], Vec::as_slice));
    for (a, b) in columns[0].iter().zip(columns[1]) {
        // Only pandas' metadata tells periods from integers in the files of fastparquet.
        let types = [a, b].map(|column| column["numpy_type"].as_str().unwrap_or_default());
        if types[0] != types[1] && types.iter().any(|ty| ty.starts_with("period")) {
            return Err(differ(format_args!("column {}", a["name"]), types[0], types[1]));
        }
    }
    Ok(())
}

fn pandas_index(file: &ParquetFile, pandas: &Json) -> String {
    let columns = pandas["index_columns"].as_array().into_iter().flatten();
    let columns: Vec<_> = columns.filter(|column| column.is_string()).collect();
    match &file.range_index {
        Some(index) => format!("a range named {}", index.name),
        None if columns.is_empty() => "the rows' positions".into(),
        None => format!("the columns {}", json!(columns)),
    }
}

fn shown(value: Option<&str>) -> String {
    match value {
        None => "missing".into(),
        Some(text) if text.chars().nth(SHOWN_CHARS).is_none() => format!("`{text}`"),
        Some(text) => format!("`{}...`", text.chars().take(SHOWN_CHARS).collect::<String>()),
    }
}
