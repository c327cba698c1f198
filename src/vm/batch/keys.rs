//! The classes of the index's keys, for a block of rows.

use super::interpreter::{BlockVm, OverBudget};
use super::operand::Operand;
use super::select::Ordered;
use crate::bytecode::KeySource;
use crate::index::{Class, Classifier, Index, KeyColumn, NULL_CLASS};
use crate::ir::Domain;
use crate::vector::{Rows, Vector};

impl<'a> BlockVm<'a> {
    /// A column for each key, and the rows for which no key fails.
    pub(crate) fn key_columns(
        &mut self,
        index: &Index,
        sources: &[KeySource],
    ) -> Result<(Vec<KeyColumn<'a>>, Rows), OverBudget> {
        let (mut rows, mut columns) = (Rows::first(self.len), Vec::with_capacity(sources.len()));
        for (classifier, &source) in index.classifiers.iter().zip(sources) {
            columns.push(key_column(self, classifier, source, &mut rows)?);
        }
        Ok((columns, rows))
    }
}

/// Takes the rows for which the key fails out of `rows`.
fn key_column<'a>(
    machine: &mut BlockVm<'a>,
    classifier: &Classifier,
    source: KeySource,
    rows: &mut Rows,
) -> Result<KeyColumn<'a>, OverBudget> {
    let (len, scratch) = (machine.len, machine.scratch);
    let with_nulls = |classes: &'a mut [Class], present: Rows| {
        (Rows::first(len) - present).for_each(|row| classes[row] = NULL_CLASS);
        Ok(KeyColumn::Classes(classes))
    };
    let ordered = |values: Ordered<'_>| match classifier {
        Classifier::Ordered(Domain::Typed, bounds) => Some(
            scratch.arena().alloc_slice_fill_with(len, |row| bounds.class(values.ordinal(row))),
        ),
        _ => None,
    };
    let operand = match source {
        KeySource::Field(field) => match machine.fields.ordered(field).and_then(ordered) {
            Some(classes) => {
                return with_nulls(classes, machine.fields.present(field, &Rows::ALL));
            }
            None => machine.fields.operand(field, rows),
        },
        KeySource::Routine(start) => {
            let operand;
            (*rows, operand) = machine.operand(start, *rows)?;
            operand
        }
    };
    let classify = |vector: &Vector<'a>, len| {
        scratch.arena().alloc_slice_fill_with(len, |row| classifier.class(vector.get(row)))
    };
    if let Classifier::Equal(texts) = classifier
        && let Some(block) = operand.as_text(len, scratch)
    {
        return with_nulls(block.positions(texts), block.present);
    }
    match operand {
        _ if classifier.has_further_classes() => {
            Ok(KeyColumn::Values(scratch.arena().alloc(operand.into_vector(len, scratch))))
        }
        Operand::Plain(_) | Operand::Text(_) | Operand::Lazy(..) => {
            Ok(KeyColumn::Classes(classify(&operand.into_vector(len, scratch), len)))
        }
        Operand::Dictionary(coded) => {
            let by_key = classify(&coded.values, coded.count);
            let classes = coded
                .keys
                .iter()
                .map(|&key| by_key.get(key as usize).copied().unwrap_or(NULL_CLASS));
            with_nulls(scratch.arena().alloc_slice_fill_iter(classes), coded.keyed)
        }
    }
}
