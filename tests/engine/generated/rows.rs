//! A batch with a column of each layout that the batch VM treats in its own way.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};

use super::{Choices, INTS, TEXTS};

pub const DOUBLES: &[f64] =
    &[0.0, -0.0, 1.0, 1.5, -2.5, 7.0, 1e300, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
pub const CELLS: &[&str] =
    &["0", "1", "7", "1.50", "-2.5", "1e2", "0.0000000000000000001", "3", "2", "NA"];

impl Choices<'_> {
    fn column<T>(&mut self, rows: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<Option<T>> {
        (0..rows).map(|_| (self.below(8) > 0).then(|| make(self))).collect()
    }

    /// A slice, so that no bitmap starts at a byte's edge.
    pub fn batch(&mut self, rows: usize) -> RecordBatch {
        let all = rows + 3;
        let mut texts = || self.column(all, |this| this.pick(TEXTS));
        let (plain, view, tag) = (texts(), texts(), texts());
        let keys = Int32Array::from(self.column(all, |this| this.below(INTS.len()) as i32));
        let cents =
            Decimal128Array::from(self.column(all, |this| i128::from(this.int() % 1000) * 50));
        // These have too many values for a block, but fewer than a long batch has rows.
        let (some, index) = (all / 3, |this: &mut Self| this.below(all / 3) as i32);
        let many = Arc::new(Int32Array::from(self.column(some, Self::int)));
        let labels = Arc::new(StringArray::from(self.column(some, |this| this.pick(TEXTS))));
        let times = TimestampMicrosecondArray::from(self.column(all, Self::micros));
        // An untyped field takes a column of any type.
        let loose: ArrayRef = match self.below(4) {
            0 => Arc::new(Int32Array::from(self.column(all, Self::int))),
            1 => Arc::new(Float64Array::from(self.column(all, |this| this.pick(DOUBLES)))),
            2 => Arc::new(Date32Array::from(self.column(all, Self::int))),
            _ => Arc::new(StringArray::from(self.column(all, |this| this.pick(TEXTS)))),
        };
        let columns: [(&str, ArrayRef); 15] = [
            ("t", Arc::new(times.with_timezone("UTC"))),
            ("loose", loose),
            (
                "many",
                Arc::new(DictionaryArray::new(Int32Array::from(self.column(all, index)), many)),
            ),
            (
                "label",
                Arc::new(DictionaryArray::new(Int32Array::from(self.column(all, index)), labels)),
            ),
            ("i", Arc::new(Int32Array::from(self.column(all, Self::int)))),
            ("l", Arc::new(Int64Array::from(self.column(all, |this| this.int().into())))),
            ("x", Arc::new(Float64Array::from(self.column(all, |this| this.pick(DOUBLES))))),
            ("m", Arc::new(cents.with_precision_and_scale(10, 2).unwrap())),
            ("d", Arc::new(Date32Array::from(self.column(all, Self::int)))),
            ("b", Arc::new(BooleanArray::from(self.column(all, |this| this.below(2) == 0)))),
            ("s", Arc::new(StringArray::from(plain))),
            ("view", Arc::new(StringViewArray::from(view))),
            ("tag", Arc::new(DictionaryArray::<Int32Type>::from_iter(tag))),
            (
                "coded",
                Arc::new(DictionaryArray::new(keys, Arc::new(Int32Array::from(INTS.to_vec())))),
            ),
            ("cell", Arc::new(StringArray::from(self.column(all, |this| this.pick(CELLS))))),
        ];
        let flat = RecordBatch::try_from_iter(columns.clone()).unwrap();
        RecordBatch::try_from_iter(columns.into_iter().chain(self.nested(&flat)))
            .unwrap()
            .slice(3, rows)
    }

    /// Structs, lists and a map of the columns of `flat`, with values under their NULLs.
    fn nested(&mut self, flat: &RecordBatch) -> [(&'static str, ArrayRef); 4] {
        let rows = flat.num_rows();
        let mut nulls = || Some(self.column(rows, |_| ()).iter().map(Option::is_some).collect());
        let [of_inner, of_outer, of_items, of_words, of_pairs] = [(); 5].map(|()| nulls());
        let field = |name, of: &ArrayRef| Arc::new(Field::new(name, of.data_type().clone(), true));
        let structure = |members: &[(&'static str, &ArrayRef)], nulls| -> ArrayRef {
            let fields = members.iter().map(|(name, of)| field(*name, of)).collect();
            Arc::new(StructArray::new(
                fields,
                members.iter().map(|it| it.1.clone()).collect(),
                nulls,
            ))
        };
        let inner = structure(&[("x", &flat["x"]), ("tag", &flat["tag"])], of_inner);
        let outer = structure(&[("n", &flat["i"]), ("t", &flat["s"]), ("inner", &inner)], of_outer);

        let offsets = OffsetBuffer::from_lengths((0..rows).map(|row| [0, 2, 0, 1][row % 4]));
        let list = |of: &ArrayRef, nulls| {
            Arc::new(ListArray::new(field("item", of), offsets.clone(), of.clone(), nulls))
        };
        let keys: ArrayRef =
            Arc::new(StringArray::from_iter_values((0..rows).map(|at| ["a", "b"][at % 2])));
        let key = Arc::new(Field::new("key", DataType::Utf8, false));
        let entries =
            StructArray::from(vec![(key, keys), (field("value", &flat["l"]), flat["l"].clone())]);
        let entry = Arc::new(Field::new("entries", entries.data_type().clone(), false));
        let pairs = MapArray::new(entry, offsets.clone(), entries, of_pairs, false);
        [
            ("o", outer),
            ("items", list(&flat["i"], of_items)),
            ("words", list(&flat["view"], of_words)),
            ("pairs", Arc::new(pairs)),
        ]
    }
}
