//! A pandas index that has a name and counts in steps. Only the metadata holds its values, which
//! follow from each row's position, so outputs need a column for them.

use std::sync::Arc;

use parquet::basic::{Repetition, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{ColumnDescriptor, Type as Node, TypePtr};
use serde_json::Value as Json;

use super::footer::Footer;
use crate::files::parquet::column::{Categories, Leaf, LeafColumn, Values};

pub(in crate::files::parquet) const PANDAS_KEY: &str = "pandas";

pub(in crate::files::parquet) struct RangeIndex {
    pub(in crate::files::parquet) name: Json,
    start: i64,
    step: i64,
}

impl RangeIndex {
    pub(super) fn of(footer: &Footer) -> Option<RangeIndex> {
        let pandas: Json = serde_json::from_str(footer.value(PANDAS_KEY)?).ok()?;
        let [index] = pandas["index_columns"].as_array()?.as_slice() else { return None };
        let [start, stop, step] = ["start", "stop", "step"].map(|key| index[key].as_i64());
        let (start, stop, step) = (start?, stop?, step.filter(|&step| step != 0)?);
        // pandas ignores a range of another length, which is left over from another file.
        let span = (i128::from(stop) - i128::from(start)) * i128::from(step.signum());
        let len = (span.max(0) as u128).div_ceil(step.unsigned_abs().into());
        let fits = len == footer.metadata.file_metadata().num_rows() as u128;
        let name = index["name"].clone();
        (fits && !name.is_null()).then_some(RangeIndex { name, start, step })
    }

    /// The schema of an index's column.
    pub(in crate::files::parquet) fn node(name: &str) -> Result<TypePtr> {
        let node = Node::primitive_type_builder(name, Physical::INT64);
        node.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
    }

    /// The index's values for `rows` rows, after the file's first `before`.
    pub(super) fn column(&self, before: u64, rows: usize) -> Result<LeafColumn> {
        let descriptor =
            Arc::new(ColumnDescriptor::new(Self::node("index")?, 0, 0, "index".into()));
        let dictionary = Arc::new(Values::new(&descriptor));
        let leaf =
            Leaf { descriptor, path: vec![Repetition::REQUIRED], categories: Categories::None };
        let mut column = LeafColumn::new(Arc::new(leaf), dictionary);
        for row in before..before + rows as u64 {
            let value = self.start.wrapping_add(self.step.wrapping_mul(row as i64));
            column.plain.push(&value.to_le_bytes());
        }
        column.slots.extend(0..rows as u32);
        Ok(column)
    }
}
