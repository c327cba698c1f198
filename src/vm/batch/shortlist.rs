//! The index, for a block of rows.

use fearless_simd::{Level, dispatch};

use super::machine::{BlockMachine, OverBudget};
use super::operand::Operand;
use super::select::{Ordered, select};
use crate::bytecode::KeySource;
use crate::ir::{Domain, Rows, Vector};
use crate::optimize::index::{Class, Classes, Classifier, Index, NULL_CLASS, Verdict, Verdicts};
use crate::value::{Scratch, set_bits};
use crate::vm::StreamMask;

/// With more classes, a pass for each costs more than a look-up for each row.
const MOST_PASSES: usize = 200;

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
    Values(&'a Vector<'a>),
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

        if let Some(direct) = &index.direct {
            for ((classifier, key), verdicts) in index.keys.iter().zip(&keys).zip(direct) {
                for_each_verdict(
                    (classifier, verdicts),
                    key,
                    machine.scratch,
                    &rows,
                    |verdict, rows| {
                        for stream in set_bits(verdict.matches | verdict.candidates) {
                            match &mut matches {
                                Some(matches) if (verdict.matches >> stream) & 1 != 0 => {
                                    matches.add_rows(stream, rows)
                                }
                                _ => *self.candidates(stream) |= *rows,
                            }
                        }
                    },
                );
            }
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
                _ => self.candidates(stream).insert(row),
            });
        });
        Ok(rows)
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
        Operand::Plain(vector) => Ok(KeyColumn::Classes(classify(&vector, len))),
        Operand::Text(block) => Ok(KeyColumn::Classes(classify(&block.vector(), len))),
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

/// Gives verdicts of one key of a direct index, each with the `active` rows that have it.
fn for_each_verdict(
    (classifier, verdicts): (&Classifier, &Verdicts),
    key: &KeyColumn<'_>,
    scratch: &Scratch,
    active: &Rows,
    mut visit: impl FnMut(Verdict, &Rows),
) {
    let classes = match key {
        KeyColumn::Classes(classes) if verdicts.0.len() <= MOST_PASSES => classes,
        _ => {
            // For each stream, the rows that it matches, and those that it may.
            let by_stream = scratch.arena().alloc_slice_fill_copy(64, [Rows::NONE; 2]);
            active.for_each(|row| {
                let verdict = match key {
                    KeyColumn::Classes(classes) => verdicts.0[verdicts.position(classes[row])],
                    KeyColumn::Values(values) => verdicts.of_value(classifier, values.get(row)),
                };
                set_bits(verdict.matches).for_each(|stream| by_stream[stream][0].insert(row));
                set_bits(verdict.candidates).for_each(|stream| by_stream[stream][1].insert(row));
            });
            for (stream, [matches, candidates]) in by_stream.iter().enumerate() {
                visit(
                    Verdict { matches: u64::from(!matches.is_empty()) << stream, candidates: 0 },
                    matches,
                );
                visit(
                    Verdict { matches: 0, candidates: u64::from(!candidates.is_empty()) << stream },
                    candidates,
                );
            }
            return;
        }
    };
    let (last, positions) = (
        verdicts.position(NULL_CLASS) as Class,
        scratch.arena().alloc_slice_fill_copy(classes.len().next_multiple_of(64), 0),
    );
    dispatch!(Level::new(), _ => {
        for (position, &class) in positions.iter_mut().zip(*classes) {
            *position = class.min(last) as u8;
        }
    });
    for (wanted, &verdict) in
        (0u8..).zip(&verdicts.0).filter(|(_, verdict)| **verdict != Verdict::default())
    {
        visit(verdict, &select(positions, active, move |position| position == wanted));
    }
}
