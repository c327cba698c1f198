//! The index, for a block of rows.

use fearless_simd::{Level, dispatch};

use super::machine::{BlockMachine, OverBudget};
use super::operand::Operand;
use super::select::{Ordered, pack};
use crate::bytecode::KeySource;
use crate::ir::Domain;
use crate::ir::vector::{Rows, Vector};
use crate::optimize::index::{Class, Classes, Classifier, Group, Index, NULL_CLASS};
use crate::vm::StreamMask;

/// With this few groups, it is faster to run them all over whole columns than to pick some for each row.
const FEW_GROUPS: usize = 4;

/// For each stream, the rows of a block that match it for sure and those that may.
pub(crate) struct Shortlist {
    /// The streams that have an entry.
    listed: StreamMask,
    entry_of: Vec<u32>,
    candidates: Vec<Rows>,
}

/// Where sure matches go.
pub(crate) trait Matches {
    fn add_rows(&mut self, stream: usize, rows: &Rows);
    fn add_row(&mut self, stream: usize, row: usize);
}

/// A key's class for each row; or its values, if it can have several classes.
enum KeyColumn<'a> {
    Classes(&'a [Class]),
    Values(Vector<'a>),
}

impl Shortlist {
    pub(crate) fn new(streams: usize) -> Shortlist {
        Shortlist {
            listed: StreamMask::new(streams),
            entry_of: vec![0; streams],
            candidates: Vec::new(),
        }
    }

    /// Each stream that has candidates, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Rows)> {
        self.listed.iter().map(|stream| (stream, &self.candidates[self.entry_of[stream] as usize]))
    }

    fn candidates(&mut self, stream: usize) -> &mut Rows {
        if !self.listed.contains(stream) {
            self.listed.insert(stream);
            self.entry_of[stream] = self.candidates.len() as u32;
            self.candidates.push(Rows::NONE);
        }
        &mut self.candidates[self.entry_of[stream] as usize]
    }

    /// Looks up a block, and gives the rows that it could: those for which no key failed.
    /// Without `matches`, sure matches are listed as candidates.
    pub(crate) fn look_up<'a>(
        &mut self,
        (index, sources): (&Index, &[KeySource]),
        machine: &mut BlockMachine<'a>,
        mut matches: Option<&mut impl Matches>,
    ) -> Result<Rows, OverBudget> {
        self.listed.clear();
        self.candidates.clear();
        let (mut rows, mut keys) = (Rows::first(machine.len), Vec::with_capacity(sources.len()));
        for (classifier, &source) in index.keys.iter().zip(sources) {
            keys.push(key_column(machine, classifier, source, &mut rows)?);
        }
        index.unindexed.iter().for_each(|&stream| *self.candidates(stream as usize) = rows);

        let classes: Option<Vec<_>> = keys.iter().map(KeyColumn::classes).collect();
        if let Some(classes) = classes.filter(|_| index.groups.len() <= FEW_GROUPS) {
            for group in &index.groups {
                let by_clause = rows_by_clause(group, &classes, machine);
                for (at, (clause, found)) in group.clauses.iter().zip(by_clause).enumerate() {
                    let stream = clause.stream;
                    match &mut matches {
                        Some(matches) if (group.decided_by_tables >> at) & 1 != 0 => {
                            matches.add_rows(stream as usize, &(*found & rows));
                        }
                        _ => *self.candidates(stream as usize) |= *found & rows,
                    }
                }
            }
            return Ok(rows);
        }

        let mut classes = Classes::default();
        rows.for_each(|row| {
            classes.clear();
            for (classifier, key) in index.keys.iter().zip(&keys) {
                match key {
                    KeyColumn::Classes(column) => classes.by_key.push(column[row]),
                    KeyColumn::Values(column) => classes.push(classifier, column.get(row)),
                }
            }
            index.look_up(&classes, |stream, is_match| match &mut matches {
                Some(matches) if is_match => matches.add_row(stream, row),
                _ => self.candidates(stream).insert(row),
            });
        });
        Ok(rows)
    }
}

impl<'a> KeyColumn<'a> {
    fn classes(&self) -> Option<&'a [Class]> {
        match self {
            KeyColumn::Classes(classes) => Some(classes),
            KeyColumn::Values(_) => None,
        }
    }
}

/// Takes the rows for which the key fails out of `rows`.
fn key_column<'a>(
    machine: &mut BlockMachine<'a>,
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
        KeySource::Field(field) => {
            let in_place = match classifier {
                Classifier::Equal(texts) => {
                    machine.fields.text(field).map(|block| block.positions(texts))
                }
                _ => machine.fields.ordered(field).and_then(ordered),
            };
            match in_place {
                Some(classes) => {
                    return with_nulls(classes, machine.fields.present(field, &Rows::ALL));
                }
                None => machine.fields.operand(field, rows),
            }
        }
        KeySource::Routine(start) => {
            let operand;
            (*rows, operand) = machine.operand(start, *rows)?;
            operand
        }
    };
    let classify = |vector: &Vector<'a>, len| {
        scratch.arena().alloc_slice_fill_with(len, |row| classifier.class(vector.get(row)))
    };
    match operand {
        _ if classifier.has_further_classes() => {
            Ok(KeyColumn::Values(operand.into_vector(len, scratch)))
        }
        Operand::Plain(vector) => Ok(KeyColumn::Classes(classify(&vector, len))),
        Operand::Coded(coded) => {
            let by_key = classify(&coded.values, coded.count);
            let classes = coded
                .keys
                .iter()
                .map(|&key| by_key.get(key as usize).copied().unwrap_or(NULL_CLASS));
            with_nulls(scratch.arena().alloc_slice_fill_iter(classes), coded.keyed)
        }
    }
}

/// For each clause of a group, the rows that its tables allow.
fn rows_by_clause<'a>(
    group: &Group,
    classes: &[&[Class]],
    machine: &BlockMachine<'a>,
) -> &'a [Rows] {
    let arena = machine.scratch.arena();
    let by_row = arena.alloc_slice_fill_copy(machine.len.next_multiple_of(64), u64::MAX);
    let by_clause = arena.alloc_slice_fill_copy(group.clauses.len(), Rows::NONE);
    for table in &group.tables {
        let rows = by_row.iter_mut().zip(classes[table.key as usize]);
        rows.for_each(|(clauses, &class)| *clauses &= table.allowing(class));
    }
    // Turns 64 rows of bits for clauses into 64 clauses of bits for rows, eight clauses at a time.
    dispatch!(Level::new(), simd => {
        for (word, rows) in by_row.as_chunks::<64>().0.iter().enumerate() {
            for (byte, eight) in by_clause.chunks_mut(8).enumerate() {
                let mut bytes = [0u8; 64];
                for (own, clauses) in bytes.iter_mut().zip(rows) {
                    *own = (clauses >> (8 * byte)) as u8;
                }
                for (bit, clause) in eight.iter_mut().enumerate() {
                    let wanted = 1 << bit;
                    clause.0[word] = pack(simd, #[inline(always)] |row| bytes[row] & wanted != 0);
                }
            }
        }
    });
    by_clause
}
