//! Where the classes of one row are collected.

use super::{Class, Classifier, NULL_CLASS, UNKNOWN_CLASS};
use crate::pattern::NeedleSet;
use crate::value::Value;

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

    /// Takes note that computing a key failed.
    #[inline]
    pub(crate) fn note_failure(&mut self, key: u32) {
        // Any class will do, as every stream that asks about the key is run.
        self.by_key[key as usize] = NULL_CLASS;
        self.failed.push(key);
    }

    /// Takes note that a key was not computed.
    #[inline]
    pub(crate) fn note_doubt(&mut self, key: u32) {
        self.by_key[key as usize] = UNKNOWN_CLASS;
        self.doubted.push(key);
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
