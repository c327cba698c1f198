//! The classes of the index's keys, for a block of rows.

use super::interpreter::{BlockVm, OverBudget};
use super::operand::Operand;
use super::select::Ordered;
use crate::bytecode::KeySource;
use crate::index::{Class, Classifier, Index, KeyColumn, NULL_CLASS};
use crate::ir::Domain;
use crate::value::Scratch;
use crate::vector::Rows;

impl<'a> BlockVm<'a> {
    /// A column for each key, and the rows for which no key fails.
    pub(crate) fn key_columns(
        &mut self,
        index: &Index,
        sources: &[KeySource],
    ) -> Result<(Vec<KeyColumn<'a>>, Rows), OverBudget> {
        let (len, scratch) = (self.len, self.scratch);
        let (mut rows, mut columns) = (Rows::first(len), Vec::with_capacity(sources.len()));
        for (classifier, &source) in index.classifiers.iter().zip(sources) {
            let key;
            (rows, key) = match source {
                KeySource::Field(field) => {
                    (rows, self.fields.operand(field).wanting(&rows, scratch))
                }
                KeySource::Routine(start) => self.operand(start, rows)?,
            };
            columns.push(match classifier.has_further_classes() {
                true => KeyColumn::Values(scratch.arena().alloc(key.into_vector(scratch))),
                false => KeyColumn::Classes(classes(classifier, key, len, scratch)),
            });
        }
        Ok((columns, rows))
    }
}

/// The class of each of the `len` values of `key`.
fn classes<'a>(
    classifier: &Classifier,
    key: Operand<'a>,
    len: usize,
    scratch: &'a Scratch,
) -> &'a [Class] {
    let arena = scratch.arena();
    let classes = if let Some(dictionary) = key.as_dictionary() {
        let by_key =
            classes(classifier, Operand::Plain(dictionary.values), dictionary.count, scratch);
        let class = |&key: &i32| by_key.get(key as usize).copied().unwrap_or(NULL_CLASS);
        arena.alloc_slice_fill_iter(dictionary.keys.iter().map(class))
    } else if let Classifier::Equal(texts) = classifier
        && let Some(block) = key.as_text(len, scratch)
    {
        block.positions(texts)
    } else {
        let vector = key.into_vector(scratch);
        let bounds = match classifier {
            Classifier::Ordered(Domain::Typed, bounds) => bounds.narrow(),
            _ => None,
        };
        match (bounds, Ordered::of_vector(&vector)) {
            (Some(bounds), Some(Ordered::Narrow(values))) => bounds.classes(values, arena),
            (Some(bounds), Some(Ordered::Full(values))) => bounds.classes(values, arena),
            _ => return arena.alloc_slice_fill_with(len, |row| classifier.class(vector.get(row))),
        }
    };
    let all = Rows::first(len);
    (all - key.present(&all)).for_each(|row| classes[row] = NULL_CLASS);
    classes
}
