//! What a row group's statistics say of a field, as far as they can be trusted.

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::basic::{ColumnOrder, SortOrder, Type as Physical};

use super::file::ParquetFile;
use crate::router::{Bounds, Extent};
use crate::value::Constant;
use crate::vm::batch::Columns;
use crate::{FieldRef, Limits, Row, Scratch, Value};

pub(super) fn extent(file: &ParquetFile, group: usize, field: FieldRef<'_>) -> Extent {
    bounds(file, group, field).map_or(Extent::Unknown, Extent::Within)
}

fn bounds(file: &ParquetFile, group: usize, field: FieldRef<'_>) -> Option<Bounds> {
    let (metadata, group) = (&file.metadata, file.metadata.metadata().row_group(group));
    let (stored, arrow) = (metadata.parquet_schema(), metadata.schema().field(field.index()));
    let leaf =
        (0..stored.num_columns()).find(|&at| stored.get_column_root_idx(at) == field.index())?;
    let chunk = Some(group.column(leaf)).filter(|_| !arrow.data_type().is_nested())?;
    let statistics = chunk.statistics()?;

    // Early writers compared everything as signed numbers, and bytes too.
    let order = metadata.metadata().file_metadata().column_order(leaf);
    let is_number =
        !matches!(chunk.column_type(), Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY);
    let is_trusted = match order {
        ColumnOrder::UNKNOWN => false,
        _ if file.calendar.affects(arrow.data_type(), chunk.column_type()) => false,
        _ if order != ColumnOrder::UNDEFINED && !statistics.is_min_max_deprecated() => true,
        _ => is_number && chunk.column_descr().sort_order() != SortOrder::UNSIGNED,
    };
    let bounds = || {
        let converter = StatisticsConverter::from_column_index(leaf, arrow, stored).ok()?;
        let ends = [converter.row_group_mins([group]), converter.row_group_maxes([group])];
        let [least, greatest] = ends.map(|end| {
            let batch = RecordBatch::try_from_iter([(field.name(), end.ok()?)]).ok()?;
            let columns = Columns::new(&batch, [field].into_iter()).ok()?;
            match columns.row(0).value(field, &Scratch::new(Limits::default(), None)) {
                Value::Null => None,
                Value::Float(number) if number.is_nan() => None,
                value => Some(Constant::new(value)),
            }
        });
        Some([least?, greatest?])
    };
    let nulls = statistics.null_count_opt();
    Some(Bounds {
        may_be_null: nulls != Some(0),
        may_be_present: nulls != Some(group.num_rows() as u64),
        ends: is_trusted.then(bounds).flatten(),
        may_be_nan: field.ty().is_floating() && statistics.nan_count_opt() != Some(0),
    })
}
