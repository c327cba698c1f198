//! Which field a key stands for, and which fields no row has had.

use hashbrown::{HashMap, HashSet};

use crate::syntax::nearest;
use crate::value::folded_name;

/// Keys may be data, so only so many are remembered.
const MOST_KEYS: usize = 4096;
const LONGEST_KEY: usize = 256;

pub(super) struct Keys {
    /// The position of each field that is read, by its lower-case name.
    fields: HashMap<String, u32>,
    pub(super) seen: KeysSeen,
}

/// The spellings met so far, with their fields.
#[derive(Default)]
pub(in crate::files::text) struct KeysSeen {
    spellings: HashMap<Box<str>, Option<u32>>,
    fields: HashSet<u32>,
}

impl Keys {
    pub(super) fn new(fields: &[(usize, String)]) -> Keys {
        let fields = fields.iter().map(|(at, name)| (folded_name(name), *at as u32)).collect();
        Keys { fields, seen: KeysSeen::default() }
    }

    pub(super) fn field(&mut self, key: &str) -> Option<u32> {
        if let Some(&field) = self.seen.spellings.get(key) {
            return field;
        }
        let field = self.fields.get(&folded_name(key)).copied();
        self.seen.fields.extend(field);
        if self.seen.spellings.len() < MOST_KEYS && key.len() <= LONGEST_KEY {
            self.seen.spellings.insert(key.into(), field);
        }
        field
    }
}

impl KeysSeen {
    pub(in crate::files::text) fn merge(&mut self, other: KeysSeen) {
        self.spellings.extend(other.spellings);
        self.fields.extend(other.fields);
    }

    pub(in crate::files::text) fn warnings(&self, fields: &[(usize, String)]) -> Vec<String> {
        let mut keys: Vec<_> = self.spellings.keys().map(|key| &**key).collect();
        keys.sort_unstable();
        let unseen = fields.iter().filter(|(at, _)| !self.fields.contains(&(*at as u32)));
        let warning = |(_, name): &(_, String)| match nearest(name, keys.iter().copied()) {
            Some(key) => format!("no row has the field `{name}`; did you mean `{key}`?"),
            None => format!("no row has the field `{name}`, so it was always NULL"),
        };
        unseen.map(warning).collect()
    }
}
