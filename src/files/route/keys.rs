//! The values that choose each row's folder.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::selection::Selection;
use crate::files::Error;

/// A thread forgets the keys that it has met once they take this much, which is some 50,000 keys.
const KEPT_BYTES: usize = 4 << 20;

/// In place of a key or a partition.
const NONE: u32 = u32::MAX;

/// One thread's keys. A key is a value of one expression, below a key of the expression before.
#[derive(Default)]
pub(crate) struct Keys {
    keys: Vec<Key>,
    /// The values of all keys, end to end.
    values: String,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// The key of each row of the piece.
    of_row: Vec<u32>,
    /// Room for [`Keys::for_each_group`]: the runs of rows of each key that is met.
    groups: Vec<(u32, Vec<Range<u32>>)>,
}

struct Key {
    parent: u32,
    /// NULL and empty text share a folder, and so a key.
    value: Range<usize>,
    /// The run's number for the folder of this key, once that has been asked for.
    partition: u32,
    /// The key's place among the groups, while they are being made.
    group: u32,
}

impl Keys {
    /// Starts a piece.
    pub(crate) fn clear(&mut self) {
        self.of_row.clear();
        if self.values.len() + 2 * size_of_val(&self.keys[..]) > KEPT_BYTES {
            self.keys.clear();
            self.values.clear();
            self.table.clear();
        }
    }

    pub(super) fn extend_to(&mut self, rows: usize) {
        self.of_row.resize(rows, NONE);
    }

    /// Adds the next expression's value to a row's key.
    #[inline]
    pub(super) fn add(&mut self, row: usize, value: Option<&str>) {
        let Keys { keys, values, table, hasher, of_row, .. } = self;
        let wanted = (of_row[row], value.unwrap_or_default().as_bytes());
        let parts = |&key: &u32| {
            let Key { parent, value, .. } = &keys[key as usize];
            (*parent, &values.as_bytes()[value.clone()])
        };
        let hash = hasher.hash_one(wanted);
        if let Some(&key) = table.find(hash, |key| parts(key) == wanted) {
            of_row[row] = key;
            return;
        }
        of_row[row] = keys.len() as u32;
        table.insert_unique(hash, of_row[row], |key| hasher.hash_one(parts(key)));
        let start = values.len();
        values.push_str(value.unwrap_or_default());
        keys.push(Key {
            parent: wanted.0,
            value: start..values.len(),
            partition: NONE,
            group: NONE,
        });
    }

    /// Asks `number` for the partition of each new key that one of `rows` has.
    pub(crate) fn resolve(
        &mut self,
        rows: impl Iterator<Item = usize>,
        mut number: impl FnMut(&[&str]) -> Result<u32, Error>,
    ) -> Result<(), Error> {
        for row in rows {
            let key = self.of_row[row] as usize;
            if self.keys[key].partition == NONE {
                let path = std::iter::successors(self.keys.get(key), |key| {
                    self.keys.get(key.parent as usize)
                });
                let mut values: Vec<_> = path.map(|key| &self.values[key.value.clone()]).collect();
                values.reverse();
                self.keys[key].partition = number(&values)?;
            }
        }
        Ok(())
    }

    /// Visits each partition that has rows of `output`, with those rows as runs.
    pub(crate) fn for_each_group(
        &mut self,
        selection: &Selection,
        output: usize,
        mut visit: impl FnMut(u32, &[Range<u32>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut used = 0;
        selection.rows(output).for_each(|row| {
            let (number, row) = (self.of_row[row], row as u32);
            let key = &mut self.keys[number as usize];
            if key.group == NONE {
                self.groups.resize_with(self.groups.len().max(used + 1), Default::default);
                self.groups[used].0 = number;
                self.groups[used].1.clear();
                key.group = used as u32;
                used += 1;
            }
            let runs = &mut self.groups[key.group as usize].1;
            match runs.last_mut() {
                Some(run) if run.end == row => run.end += 1,
                _ => runs.push(row..row + 1),
            }
        });
        let groups = &self.groups[..used];
        groups.iter().for_each(|(key, _)| self.keys[*key as usize].group = NONE);
        groups.iter().try_for_each(|(key, runs)| visit(self.keys[*key as usize].partition, runs))
    }
}
