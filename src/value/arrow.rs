//! Arrow's types as ours.

use arrow_schema::{DataType, IntervalUnit, TimeUnit};

use super::decimal::MAX_PRECISION;
use super::{DayTimeUnit, Field, Schema, Type, YearMonthUnit};

impl Schema {
    /// The schema of Arrow batches. A column of a type that SQL has no counterpart for is refused
    /// only when a batch is routed by a condition that reads it.
    pub fn from_arrow(schema: &arrow_schema::Schema) -> Schema {
        Schema::new(schema.fields().iter().map(|column| {
            let ty = Type::from_arrow(column.data_type());
            let ty = ty.filter(|_| coded_extension(column).is_none()).unwrap_or(Type::Any);
            let field = Field::new(column.name(), ty);
            match decoded(column.data_type()) {
                DataType::Timestamp(TimeUnit::Second | TimeUnit::Millisecond, _) => {
                    field.in_milliseconds()
                }
                _ => field,
            }
        }))
    }
}

/// The name of an extension type in `column` whose storage is not its meaning.
///
/// An extension that is stored as text or is made of parts is read as it is stored. Numbers and
/// bytes are taken for codes, as the months since 1970 in a pandas `Period` are.
pub(crate) fn coded_extension(column: &arrow_schema::Field) -> Option<&str> {
    use DataType as Arrow;
    let name = column.extension_type_name();
    match decoded(column.data_type()) {
        _ if matches!(name, Some("arrow.parquet.variant" | "parquet.variant")) => name,
        Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => None,
        Arrow::Struct(members) => members.iter().find_map(|member| coded_extension(member)),
        Arrow::List(item)
        | Arrow::LargeList(item)
        | Arrow::ListView(item)
        | Arrow::LargeListView(item)
        | Arrow::FixedSizeList(item, _)
        | Arrow::Map(item, _) => coded_extension(item),
        // A geometry's well-known binary form is what its users take it for.
        _ => name.filter(|name| !name.ends_with(".wkb")),
    }
}

/// The type of an encoded column's values.
fn decoded(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::Dictionary(_, values) => decoded(values),
        DataType::RunEndEncoded(_, values) => decoded(values.data_type()),
        plain => plain,
    }
}

impl Type {
    pub(crate) fn from_arrow(data_type: &DataType) -> Option<Type> {
        use DataType as Arrow;
        Some(match decoded(data_type) {
            Arrow::Null => Type::Null,
            Arrow::Boolean => Type::Boolean,
            Arrow::Int8 => Type::TinyInt,
            Arrow::Int16 | Arrow::UInt8 => Type::SmallInt,
            Arrow::Int32 | Arrow::UInt16 => Type::Int,
            Arrow::Int64 | Arrow::UInt32 => Type::BigInt,
            Arrow::UInt64 => Type::Decimal(20, 0),
            Arrow::Float16 | Arrow::Float32 => Type::Float,
            Arrow::Float64 => Type::Double,
            Arrow::Decimal32(precision, scale)
            | Arrow::Decimal64(precision, scale)
            | Arrow::Decimal128(precision, scale)
            | Arrow::Decimal256(precision, scale) => {
                let scale = u8::try_from(*scale).ok()?;
                let precision = scale.max(*precision);
                (precision <= MAX_PRECISION).then_some(Type::Decimal(precision, scale))?
            }
            Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => Type::String,
            Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_) => {
                Type::Binary
            }
            Arrow::Date32 | Arrow::Date64 => Type::Date,
            Arrow::Timestamp(_, Some(_)) => Type::Timestamp,
            Arrow::Timestamp(_, None) => Type::TimestampNtz,
            Arrow::Duration(_) => Type::DayTime(DayTimeUnit::Day, DayTimeUnit::Second),
            Arrow::Interval(IntervalUnit::YearMonth) => {
                Type::YearMonth(YearMonthUnit::Year, YearMonthUnit::Month)
            }
            Arrow::Interval(_) => Type::Interval,
            Arrow::List(item)
            | Arrow::LargeList(item)
            | Arrow::ListView(item)
            | Arrow::LargeListView(item)
            | Arrow::FixedSizeList(item, _) => Type::array(Type::from_arrow(item.data_type())?),
            Arrow::Struct(members) => Type::Struct(
                members
                    .iter()
                    .map(|member| {
                        Some((member.name().clone(), Type::from_arrow(member.data_type())?))
                    })
                    .collect::<Option<_>>()?,
            ),
            Arrow::Map(entries, _) => match Type::from_arrow(entries.data_type())? {
                Type::Struct(pair) if pair.len() == 2 => {
                    Type::map(pair[0].1.clone(), pair[1].1.clone())
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}
