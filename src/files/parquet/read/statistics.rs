//! What a row group's statistics say of a field, as far as they can be trusted.

use arrow_array::{ArrayRef, RecordBatch};
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::basic::{ColumnOrder, SortOrder, Type as Physical};
use parquet::file::statistics::Statistics;

use super::convert::convert;
use super::fields::StoredField;
use super::file::ParquetFile;
use super::group::Reading;
use crate::router::{Bounds, Extent};
use crate::value::Constant;
use crate::vm::batch::Columns;
use crate::{FieldRef, Limits, Row, Scratch, Value};

/// Whether every row of a row group is sure to go to `default`.
pub(super) fn rules_out(file: &ParquetFile, group: usize, reading: &Reading) -> bool {
    let extent =
        |field: FieldRef<'_>| match reading.constants.iter().find(|(at, _)| *at == field.index()) {
            None => bounds(file, group, field).map_or(Extent::Unknown, Extent::Within),
            Some((_, constant)) => constant.clone(),
        };
    reading.pruner.as_ref().is_some_and(|router| router.rules_out(extent))
}

fn bounds(file: &ParquetFile, group: usize, field: FieldRef<'_>) -> Option<Bounds> {
    let stored = file.fields.get(field.index()).filter(|it| !it.arrow.data_type().is_nested())?;
    let (group, leaf) = (&file.groups()[group], stored.leaves.start);
    let statistics = group.column(leaf).statistics()?;
    let ends = || {
        let arrow = stored.with_types(|_, meaning| meaning.stored_type());
        let schema = file.footer.metadata.file_metadata().schema_descr();
        let converter = StatisticsConverter::from_column_index(leaf, &arrow, schema).ok()?;
        let ends = [converter.row_group_mins([group]), converter.row_group_maxes([group])];
        let [least, greatest] =
            ends.map(|end| only_value(convert(file, stored, end.ok()?).ok()?, field));
        Some([least?, greatest?])
    };
    let nulls = statistics.null_count_opt();
    Some(Bounds {
        may_be_null: nulls != Some(0),
        may_be_present: nulls != Some(group.num_rows() as u64),
        may_be_nan: field.ty().is_floating() && statistics.nan_count_opt() != Some(0),
        ends: are_ends_trusted(file, stored, statistics).then(ends).flatten(),
    })
}

/// Whether the writer ordered the field's values as conditions do.
fn are_ends_trusted(file: &ParquetFile, field: &StoredField, statistics: &Statistics) -> bool {
    let descriptor = &file.leaves[field.leaves.start].descriptor;
    let (physical, sort_order) = (descriptor.physical_type(), descriptor.sort_order());
    match file.footer.metadata.file_metadata().column_order(field.leaves.start) {
        ColumnOrder::UNKNOWN => false,
        _ if sort_order == SortOrder::UNDEFINED || physical == Physical::INT96 => false,
        _ if file.calendar.affects(&field.meanings[0].stored_type(), physical) => false,
        order if order != ColumnOrder::UNDEFINED && !statistics.is_min_max_deprecated() => true,
        // Early writers compared everything as signed numbers, and bytes too.
        _ => {
            let is_bytes =
                matches!(physical, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY);
            !is_bytes && sort_order != SortOrder::UNSIGNED
        }
    }
}

/// The value of an array of one, unless that is NULL or NaN.
fn only_value(array: ArrayRef, field: FieldRef<'_>) -> Option<Constant> {
    let batch = RecordBatch::try_from_iter([(field.name(), array)]).ok()?;
    let columns = Columns::new(&batch, [field].into_iter()).ok()?;
    match columns.row(0).value(field, &Scratch::new(Limits::default(), None)) {
        Value::Null => None,
        Value::Float(number) if number.is_nan() => None,
        value => Some(Constant::new(value)),
    }
}
