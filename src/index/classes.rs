//! Where the classes of one row are collected.

use super::{Class, Classifier};
use crate::pattern::NeedleSet;
use crate::value::Value;

/// Names a key to whatever takes its class.
#[derive(Clone, Copy)]
pub(crate) struct KeySlot {
    pub(crate) key: u32,
    /// The entry of the key's class 0 in a [`Table`](super::table::Table).
    pub(super) entry: u32,
}

/// Takes the class of each key for one row.
pub(crate) trait Sink {
    fn put(&mut self, slot: KeySlot, class: Class);

    /// Takes all the classes of a value.
    fn put_value(&mut self, slot: KeySlot, classifier: &Classifier, value: Value<'_>) {
        debug_assert!(!classifier.has_further_classes());
        self.put(slot, classifier.class(value));
    }

    /// Takes note that a key has no class, as its subject failed.
    fn fail(&mut self, key: u32);

    /// Takes note that a key's class is unknown, as finding it would cost too much.
    fn doubt(&mut self, key: u32);
}

/// The classes of one row.
pub(crate) struct Classes {
    pub(crate) by_key: Box<[Class]>,
    /// The further classes of substring keys, each after its key.
    further: Vec<(u32, Class)>,
    pub(super) failed: Vec<u32>,
    pub(super) doubted: Vec<u32>,
}

impl Classes {
    pub(crate) fn new(keys: usize) -> Classes {
        let (failed, doubted) = (Vec::with_capacity(keys), Vec::with_capacity(keys));
        Classes { by_key: vec![0; keys].into(), further: Vec::new(), failed, doubted }
    }

    #[inline]
    pub(crate) fn start_row(&mut self) {
        self.further.clear();
        self.failed.clear();
        self.doubted.clear();
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, key: usize, classifier: &Classifier, value: Value<'_>) {
        if let (Classifier::Substring(needles), Value::Text(text)) = (classifier, value) {
            self.find_substrings(key as u32, needles, text);
        }
        self.by_key[key] = classifier.class(value);
    }

    #[inline(never)]
    fn find_substrings(&mut self, key: u32, needles: &NeedleSet, text: &str) {
        /// Repeats do no harm, but a long text could have millions.
        const REPEATS: usize = 64;
        needles.find(text, |needle| {
            if self.further.len() == self.further.capacity() && self.further.len() >= REPEATS {
                self.further.sort_unstable();
                self.further.dedup();
                self.further.reserve(self.further.len());
            }
            self.further.push((key, needle as Class + 1));
        });
    }

    #[inline]
    pub(crate) fn further(&self, key: u32) -> impl Iterator<Item = Class> {
        self.further.iter().filter(move |(of, _)| *of == key).map(|&(_, class)| class)
    }
}

impl Sink for Classes {
    #[inline(always)]
    fn put(&mut self, slot: KeySlot, class: Class) {
        self.by_key[slot.key as usize] = class;
    }

    #[inline(always)]
    fn put_value(&mut self, slot: KeySlot, classifier: &Classifier, value: Value<'_>) {
        self.set(slot.key as usize, classifier, value);
    }

    fn fail(&mut self, key: u32) {
        // Any class will do, as every stream that asks about the key is run.
        self.by_key[key as usize] = super::NULL_CLASS;
        self.failed.push(key);
    }

    fn doubt(&mut self, key: u32) {
        self.by_key[key as usize] = super::UNKNOWN_CLASS;
        self.doubted.push(key);
    }
}
