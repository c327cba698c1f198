//! The folders for the values of `by`, numbered in the order of their first rows.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::Fault;
use crate::files::{Error, hive};

pub(super) struct Partitions {
    /// The key of each level.
    pub(super) keys: Vec<String>,
    limit: usize,
    /// Each partition's folders, between slashes.
    paths: Vec<Box<str>>,
    numbers: HashTable<u32>,
    /// For the hash of each folder's name in lower case, the hash of its first spelling.
    spellings: HashMap<u64, u64>,
    hasher: DefaultHashBuilder,
}

impl Partitions {
    pub(super) fn new(keys: Vec<String>, limit: usize) -> Partitions {
        let (paths, numbers, spellings, hasher) = Default::default();
        Partitions { keys, limit, paths, numbers, spellings, hasher }
    }

    pub(super) fn path(&self, number: u32) -> &str {
        &self.paths[number as usize]
    }

    /// `values` has one for each level, which is empty for NULL.
    pub(super) fn number(&mut self, values: &[&str]) -> Result<u32, Error> {
        let names: Vec<_> =
            values.iter().enumerate().map(|(level, value)| self.name(level, value)).collect();
        let (path, Partitions { paths, numbers, hasher, limit, .. }) =
            (names.join("/"), &mut *self);
        let hash = hasher.hash_one(&path);
        if let Some(&number) = numbers.find(hash, |&number| *paths[number as usize] == path) {
            return Ok(number);
        }
        if paths.len() >= *limit {
            let cause = Fault::limit("partitions", *limit).message().to_owned();
            return Err(Error::with_help(
                cause,
                "give the setting `by` an expression with fewer values",
            ));
        }
        let number = paths.len() as u32;
        paths.push(path.into());
        numbers.insert_unique(hash, number, |&number| hasher.hash_one(&paths[number as usize]));
        Ok(number)
    }

    /// Where letter case does not count, as on macOS and Windows, `k=a` and `k=A` would be one folder.
    /// So the later of the two has its letters escaped.
    fn name(&mut self, level: usize, value: &str) -> String {
        let name = hive::folder_name(&self.keys[level], value, false);
        let spelling = self.hasher.hash_one(&name);
        let first =
            self.spellings.entry(self.hasher.hash_one(name.to_lowercase())).or_insert(spelling);
        if *first == spelling { name } else { hive::folder_name(&self.keys[level], value, true) }
    }
}
