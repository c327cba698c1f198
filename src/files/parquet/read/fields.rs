//! A file's top-level fields, and the types that conditions see them as.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, IntervalUnit, TimeUnit};
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::{ConvertedType, LogicalType, Repetition, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type as Node, TypePtr};

use super::footer::Footer;
use super::spark;
use crate::Type;
use crate::files::parquet::column::{Categories, Leaf};
use crate::files::parquet::nesting::{leaves, map_leaves};

const EXTENSION_KEY: &str = "ARROW:extension:name";

pub(in crate::files::parquet) struct StoredField {
    /// The field as the library reads it, by Arrow's copy of the schema if the file has one.
    pub(in crate::files::parquet) arrow: FieldRef,
    /// The positions of its leaves among the file's.
    pub(in crate::files::parquet) leaves: Range<usize>,
    /// The meaning of each of its leaves.
    pub(in crate::files::parquet) meanings: Vec<Meaning>,
    pub(in crate::files::parquet) collation: Option<String>,
}

/// What a leaf's stored values stand for.
#[derive(Clone, PartialEq)]
pub(in crate::files::parquet) enum Meaning {
    /// The library reads the values as this type.
    Plain(DataType),
    /// Read as bytes, since the library would stop at any that are not UTF-8. The router fails just
    /// their rows.
    Text,
    /// Sixteen bytes, which conditions see as their usual text.
    Uuid,
    /// Parquet's own interval of months, days and milliseconds. The library would drop the months.
    Interval,
    /// Spark's intervals of this type, which it stores as plain integers.
    Months(Type),
    Micros(Type),
}

/// The fields of a file, and their leaves.
pub(super) fn of(footer: &Footer) -> Result<(Vec<StoredField>, Vec<Leaf>)> {
    let file = footer.metadata.file_metadata();
    let known = without_annotations(&file.schema_descr().root_schema_ptr(), &mut is_unknown)?;
    let arrow = parquet_to_arrow_schema(&SchemaDescriptor::new(known), file.key_value_metadata())?;
    let (spark, mut stored) = (spark::fields(footer), leaves_of(file.schema_descr()));
    let mut end = 0;
    let field = |arrow: &FieldRef| {
        let (parts, start) = (leaves(arrow), end);
        end += parts.len();
        let spark = spark.iter().find(|field| field.name == *arrow.name());
        let intervals = spark.map(|field| &field.intervals).filter(|all| all.len() == parts.len());
        let meaning = |(at, part): (usize, &&Field)| {
            let leaf = &mut stored[start + at];
            leaf.categories = match part.dict_is_ordered() {
                None => Categories::None,
                Some(false) => Categories::Unordered,
                Some(true) => Categories::Ordered,
            };
            Meaning::of(part, &leaf.descriptor, intervals.and_then(|all| all[at].clone()))
        };
        StoredField {
            arrow: Arc::clone(arrow),
            leaves: start..end,
            meanings: parts.iter().enumerate().map(meaning).collect(),
            collation: spark.and_then(|field| field.collation.clone()),
        }
    };
    Ok((arrow.fields().iter().map(field).collect(), stored))
}

pub(in crate::files::parquet) fn leaves_of(schema: &SchemaDescriptor) -> Vec<Leaf> {
    fn add_paths(group: &Node, above: &[Repetition], paths: &mut Vec<Vec<Repetition>>) {
        for field in group.get_fields() {
            let path = [above, &[field.get_basic_info().repetition()]].concat();
            if field.is_group() { add_paths(field, &path, paths) } else { paths.push(path) }
        }
    }
    let mut paths = Vec::new();
    add_paths(schema.root_schema(), &[], &mut paths);
    let leaves = schema.columns().iter().cloned().zip(paths);
    leaves
        .map(|(descriptor, path)| Leaf { descriptor, path, categories: Categories::None })
        .collect()
}

/// Whether a leaf's logical type is newer than the library. Such a leaf is read as its physical type.
fn is_unknown(leaf: &Node) -> bool {
    matches!(leaf.get_basic_info().logical_type_ref(), Some(LogicalType::_Unknown { .. }))
}

/// The same schema, in which the leaves that `is_stripped` picks have only their physical type.
pub(super) fn without_annotations(
    node: &TypePtr,
    is_stripped: &mut dyn FnMut(&Node) -> bool,
) -> Result<TypePtr> {
    Ok(Arc::new(match &**node {
        Node::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(|field| without_annotations(field, is_stripped));
            Node::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.collect::<Result<_>>()?,
            }
        }
        Node::PrimitiveType { basic_info, physical_type, type_length, .. } if is_stripped(node) => {
            Node::primitive_type_builder(node.name(), *physical_type)
                .with_repetition(basic_info.repetition())
                .with_length(*type_length)
                .build()?
        }
        _ => return Ok(Arc::clone(node)),
    }))
}

impl StoredField {
    /// The field with the types that `type_of` gives for each leaf's position and meaning.
    pub(super) fn with_types(&self, mut type_of: impl FnMut(usize, &Meaning) -> DataType) -> Field {
        let mut each = self.leaves.clone().zip(&self.meanings);
        map_leaves(&self.arrow, &mut |field| match each.next() {
            // Text is read as bytes, which an extension's name would mark as codes.
            Some((leaf, text @ Meaning::Text)) => {
                Field::new(field.name(), type_of(leaf, text), field.is_nullable())
            }
            Some((leaf, meaning)) => field.with_data_type(type_of(leaf, meaning)),
            None => field,
        })
    }

    /// The type that conditions see, given the one that the field's Arrow form has. Arrow does not
    /// say between which units an interval lies.
    pub(super) fn exact_type(&self, from_arrow: &Type) -> Type {
        fn exact(ty: &Type, meanings: &mut std::slice::Iter<'_, Meaning>) -> Type {
            match ty {
                Type::Array(item) => Type::array(exact(item, meanings)),
                Type::Map(key, value) => Type::map(exact(key, meanings), exact(value, meanings)),
                Type::Struct(members) => Type::Struct(
                    members.iter().map(|(name, ty)| (name.clone(), exact(ty, meanings))).collect(),
                ),
                _ => match meanings.next() {
                    Some(Meaning::Months(exact) | Meaning::Micros(exact)) if *ty != Type::Any => {
                        exact.clone()
                    }
                    _ => ty.clone(),
                },
            }
        }
        exact(from_arrow, &mut self.meanings.iter())
    }
}

impl Meaning {
    fn of(arrow: &Field, stored: &ColumnDescriptor, spark_interval: Option<Type>) -> Meaning {
        use DataType::*;
        let ty = match arrow.data_type() {
            Dictionary(_, values) => values,
            plain => plain,
        };
        let is_uuid = stored.logical_type_ref() == Some(&LogicalType::Uuid)
            || arrow.metadata().get(EXTENSION_KEY).is_some_and(|name| name == "arrow.uuid");
        match (ty, spark_interval) {
            (Int32, Some(interval @ Type::YearMonth(..))) => Meaning::Months(interval),
            (Int64, Some(interval @ Type::DayTime(..))) => Meaning::Micros(interval),
            (Utf8 | LargeUtf8 | Utf8View, _) => Meaning::Text,
            (Binary, _) if stored.converted_type() == ConvertedType::ENUM => Meaning::Text,
            (Binary | LargeBinary | BinaryView, _) => Meaning::Plain(BinaryView),
            (FixedSizeBinary(16), _) if is_uuid => Meaning::Uuid,
            (Interval(_), _) => Meaning::Interval,
            // INT96 holds Spark's instants, which overflow Arrow's default of nanoseconds in 2262.
            _ if stored.physical_type() == Physical::INT96 => {
                Meaning::Plain(Timestamp(TimeUnit::Microsecond, Some("UTC".into())))
            }
            (&Decimal128(precision @ ..=18, scale), _)
                if stored.physical_type() != Physical::BYTE_ARRAY && stored.type_length() <= 8 =>
            {
                Meaning::Plain(Decimal64(precision, scale))
            }
            _ => Meaning::Plain(ty.clone()),
        }
    }

    /// Whether two leaves of the same Arrow type mean the same.
    pub(in crate::files::parquet) fn is_like(&self, other: &Meaning) -> bool {
        matches!((self, other), (Meaning::Plain(_), Meaning::Plain(_))) || self == other
    }

    /// Whether the library must not see the annotation of a leaf that has this meaning.
    pub(super) fn hides(&self, leaf: &Node) -> bool {
        matches!(self, Meaning::Text | Meaning::Interval) || is_unknown(leaf)
    }

    /// The type that the library is asked for.
    pub(super) fn stored_type(&self) -> DataType {
        match self {
            Meaning::Uuid => DataType::FixedSizeBinary(16),
            Meaning::Interval => DataType::FixedSizeBinary(12),
            Meaning::Months(_) => DataType::Int32,
            _ => self.converted_type(),
        }
    }

    /// The type that conditions are given.
    pub(super) fn converted_type(&self) -> DataType {
        match self {
            Meaning::Plain(ty) => ty.clone(),
            Meaning::Text | Meaning::Uuid => DataType::Utf8,
            Meaning::Interval => DataType::Interval(IntervalUnit::MonthDayNano),
            Meaning::Months(_) => DataType::Interval(IntervalUnit::YearMonth),
            Meaning::Micros(_) => DataType::Duration(TimeUnit::Microsecond),
        }
    }
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Meaning::Uuid => f.write_str("a UUID"),
            Meaning::Months(ty) | Meaning::Micros(ty) => ty.fmt(f),
            _ => self.converted_type().fmt(f),
        }
    }
}
