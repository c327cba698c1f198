//! What `${NAME}` stands for: one text, or a list of them.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use hashbrown::{DefaultHashBuilder, HashTable};

#[derive(Clone, Debug)]
pub(crate) enum Parameter {
    Text(String),
    List(Arc<List>),
}

impl Parameter {
    /// The text, or all the items end to end.
    #[cfg(feature = "files")]
    pub(crate) fn content(&self) -> &str {
        match self {
            Parameter::Text(text) => text,
            Parameter::List(list) => &list.content,
        }
    }
}

/// Texts in one buffer, so that a million of them take little more memory than their bytes.
pub(crate) struct List {
    name: String,
    content: String,
    /// Where each item starts in `content`, and where the last one ends.
    bounds: Vec<usize>,
    /// The position of each distinct item. It is built on first use, for all routers at once.
    table: OnceLock<HashTable<u32>>,
    hasher: DefaultHashBuilder,
}

impl List {
    pub(crate) fn new(name: &str, items: impl IntoIterator<Item = impl AsRef<str>>) -> List {
        let (mut content, mut bounds) = (String::new(), vec![0]);
        for item in items {
            content.push_str(item.as_ref());
            bounds.push(content.len());
        }
        let (table, hasher) = Default::default();
        List { name: name.to_owned(), content, bounds, table, hasher }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.bounds.array_windows().map(|&[start, end]| &self.content[start..end])
    }

    #[inline]
    fn bytes_of(&self, position: u32) -> &[u8] {
        let position = position as usize;
        &self.content.as_bytes()[self.bounds[position]..self.bounds[position + 1]]
    }

    #[inline]
    pub(crate) fn contains(&self, text: &[u8]) -> bool {
        let table = self.table.get_or_init(|| self.hashed());
        table.find(self.hasher.hash_one(text), |&at| self.bytes_of(at) == text).is_some()
    }

    /// Builds the table now, so that no row has to wait for it.
    pub(crate) fn prepare(&self) {
        self.table.get_or_init(|| self.hashed());
    }

    fn hashed(&self) -> HashTable<u32> {
        let hash = |&at: &u32| self.hasher.hash_one(self.bytes_of(at));
        let mut table = HashTable::with_capacity(self.len());
        for at in 0..self.len() as u32 {
            let is_same = |&known: &u32| self.bytes_of(known) == self.bytes_of(at);
            table.entry(hash(&at), is_same, hash).or_insert(at);
        }
        table
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the list `{}` of {} items", self.name, self.len())
    }
}
