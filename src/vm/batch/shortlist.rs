//! The index, for a block of rows.

use fearless_simd::{Level, dispatch};

use super::class_rows::ClassRows;
use super::interpreter::{BlockVm, OverBudget};
use super::operand::Operand;
use super::select::Ordered;
use crate::bytecode::KeySource;
use crate::ir::Domain;
use crate::optimize::index::{Class, Classes, Classifier, Index, Listing, NULL_CLASS};
use crate::value::Scratch;
use crate::vector::{Rows, Vector};
use crate::vm::StreamMask;

/// For each stream, the rows of a block that match it for sure and those that may.
pub(crate) struct Shortlist {
    /// The streams that have an entry.
    listed: StreamMask,
    entry_of: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) matches: Rows,
    pub(crate) candidates: Rows,
}

/// Where sure matches go.
pub(crate) trait Matches {
    fn add_rows(&mut self, stream: usize, rows: &Rows);
    fn add_row(&mut self, stream: usize, row: usize);
}

/// A key's class for each row; or its values, if it can have several classes.
enum KeyColumn<'a> {
    Classes(&'a [Class]),
    Values(&'a Vector<'a>),
}

impl Shortlist {
    pub(crate) fn new(streams: usize) -> Shortlist {
        Shortlist {
            listed: StreamMask::new(streams),
            entry_of: vec![0; streams],
            entries: Vec::new(),
        }
    }

    /// Each stream that has an entry, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.listed.iter().map(|stream| (stream, &self.entries[self.entry_of[stream] as usize]))
    }

    /// A stream's sure matches, or its candidates.
    fn rows_mut(&mut self, stream: usize, is_match: bool) -> &mut Rows {
        if !self.listed.contains(stream) {
            self.listed.insert(stream);
            self.entry_of[stream] = self.entries.len() as u32;
            self.entries.push(Entry { matches: Rows::NONE, candidates: Rows::NONE });
        }
        let entry = &mut self.entries[self.entry_of[stream] as usize];
        if is_match { &mut entry.matches } else { &mut entry.candidates }
    }

    /// Looks up a block, and gives the rows that it could: those for which no key failed.
    /// Sure matches go straight to `matches`, if that is given.
    pub(crate) fn look_up<'a>(
        &mut self,
        (index, sources): (&Index, &[KeySource]),
        machine: &mut BlockVm<'a>,
        mut matches: Option<&mut impl Matches>,
    ) -> Result<Rows, OverBudget> {
        self.listed.clear();
        self.entries.clear();
        let (mut rows, mut keys) = (Rows::first(machine.len), Vec::with_capacity(sources.len()));
        for (classifier, &source) in index.keys.iter().zip(sources) {
            keys.push(key_column(machine, classifier, source, &mut rows)?);
        }
        index.unindexed.iter().for_each(|&stream| *self.rows_mut(stream as usize, false) = rows);

        if let Some(listing) = index.listing_for(machine.len) {
            intersect((index, listing), &keys, &rows, machine.scratch, |stream, is_match, rows| {
                match &mut matches {
                    Some(matches) if is_match => matches.add_rows(stream, rows),
                    _ => *self.rows_mut(stream, is_match) |= *rows,
                }
            });
            return Ok(rows);
        }

        let mut classes = Classes::new(keys.len());
        rows.for_each(|row| {
            classes.start_row();
            for (at, (classifier, key)) in index.keys.iter().zip(&keys).enumerate() {
                match key {
                    KeyColumn::Classes(column) => classes.by_key[at] = column[row],
                    KeyColumn::Values(column) => classes.set(at, classifier, column.get(row)),
                }
            }
            index.look_up(&classes, |stream, is_match| match &mut matches {
                Some(matches) if is_match => matches.add_row(stream, row),
                _ => self.rows_mut(stream, is_match).insert(row),
            });
        });
        Ok(rows)
    }
}

/// Gives each clause's stream, whether the clause is exact, and the `rows` that satisfy it, if any do.
fn intersect<'a>(
    (index, listing): (&Index, &Listing),
    keys: &[KeyColumn<'a>],
    rows: &Rows,
    scratch: &'a Scratch,
    mut visit: impl FnMut(usize, bool, &Rows),
) {
    dispatch!(Level::new(), _ => {
        let mut sorted = Vec::with_capacity(keys.len());
        for (classifier, key) in index.keys.iter().zip(keys) {
            sorted.push(match key {
                KeyColumn::Classes(classes) => ClassRows::of_classes(classifier, classes, scratch),
                KeyColumn::Values(texts) => ClassRows::of_texts(classifier, texts, rows, scratch),
            });
        }
        for clause in &listing.clauses {
            let mut left = *rows;
            for constraint in &clause.constraints {
                left = left & sorted[constraint.key as usize].satisfying(constraint);
            }
            if !left.is_empty() {
                visit(clause.stream, clause.exact, &left);
            }
        }
    });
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
