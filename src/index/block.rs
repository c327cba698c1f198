//! The look-up of a block of rows, which goes the other way round from that of one row: the rows
//! are sorted into a set for each class, and each clause intersects a few of those sets.

use fearless_simd::{Level, dispatch};

use super::class_rows::ClassRows;
use super::listing::Listing;
use super::{Class, Index, RowLookUp};
use crate::mask::StreamMask;
use crate::value::Scratch;
use crate::vector::{Rows, Vector};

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
pub(crate) enum KeyColumn<'a> {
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

    /// Looks up `rows` of a block of `len`, given a column for each key. Sure matches go straight to
    /// `matches`, if that is given.
    pub(crate) fn look_up<'a>(
        &mut self,
        index: &Index,
        keys: &[KeyColumn<'a>],
        (rows, len): (Rows, usize),
        scratch: &'a Scratch,
        mut matches: Option<&mut impl Matches>,
    ) {
        self.listed.clear();
        self.entries.clear();
        index.unindexed.iter().for_each(|&stream| *self.rows_mut(stream as usize, false) = rows);

        if let Some(listing) = index.listing.as_ref().filter(|listing| len >= listing.least_rows) {
            intersect((index, listing), keys, &rows, scratch, |stream, is_match, rows| {
                match &mut matches {
                    Some(matches) if is_match => matches.add_rows(stream, rows),
                    _ => *self.rows_mut(stream, is_match) |= *rows,
                }
            });
            return;
        }

        let streams = self.entry_of.len();
        let (mut one, mut matched) = (RowLookUp::new(index, streams), StreamMask::new(streams));
        rows.for_each(|row| {
            let classes = &mut one.classes;
            classes.start_row();
            for (at, (classifier, key)) in index.classifiers.iter().zip(keys).enumerate() {
                match key {
                    KeyColumn::Classes(column) => classes.by_key[at] = column[row],
                    KeyColumn::Values(column) => classes.set(at, classifier, column.get(row)),
                }
            }
            if one.run(index, &mut matched) {
                one.candidates.iter().for_each(|stream| self.rows_mut(stream, false).insert(row));
            }
            matched.iter().for_each(|stream| match &mut matches {
                Some(matches) => matches.add_row(stream, row),
                None => self.rows_mut(stream, true).insert(row),
            });
        });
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
        for (classifier, key) in index.classifiers.iter().zip(keys) {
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
