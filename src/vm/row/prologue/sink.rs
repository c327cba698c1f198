//! Where the prologue puts the classes that it finds.

use crate::bytecode::Key;
use crate::index::{Class, Classes, Classifier, NULL_CLASS, WordLookUp};
use crate::value::Value;

/// Takes the class of each key for one row.
pub(crate) trait Sink {
    /// Takes a class, in the form that [`Index::token`](crate::index::Index::token) gave for it.
    fn put(&mut self, key: u32, token: u64);

    /// Takes all the classes of a value.
    fn put_value(&mut self, key: &Key<Box<[u64]>>, classifier: &Classifier, value: Value<'_>);

    /// Takes note that a key has no class, as computing it failed.
    fn fail(&mut self, key: u32);

    /// Takes note that a key's class is unknown, as finding it would cost too much.
    fn doubt(&mut self, key: u32);

    /// The clauses that no key has ruled out so far, if the sink knows.
    fn live_clauses(&self) -> Option<u64>;

    /// Lends the sink to code that is out of line.
    fn lend<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T;
}

impl Sink for WordLookUp<'_> {
    #[inline(always)]
    fn put(&mut self, _: u32, clauses: u64) {
        self.satisfied &= clauses;
    }

    #[inline(always)]
    fn put_value(&mut self, key: &Key<Box<[u64]>>, classifier: &Classifier, value: Value<'_>) {
        debug_assert!(!classifier.has_further_classes());
        self.satisfied &= match classifier.class(value) {
            NULL_CLASS => key.on_null,
            class => key.by_class[class as usize],
        };
    }

    #[inline(always)]
    fn fail(&mut self, key: u32) {
        self.note_failure(key);
    }

    #[inline(always)]
    fn doubt(&mut self, key: u32) {
        self.note_doubt(key);
    }

    #[inline(always)]
    fn live_clauses(&self) -> Option<u64> {
        Some(self.satisfied)
    }

    /// Lending a copy lets the original stay in the processor's registers.
    #[inline(always)]
    fn lend<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = work(&mut copy);
        *self = copy;
        result
    }
}

impl Sink for Classes {
    #[inline(always)]
    fn put(&mut self, key: u32, class: u64) {
        self.by_key[key as usize] = class as Class;
    }

    #[inline(always)]
    fn put_value(&mut self, key: &Key<Box<[u64]>>, classifier: &Classifier, value: Value<'_>) {
        self.set(key.number as usize, classifier, value);
    }

    fn fail(&mut self, key: u32) {
        self.note_failure(key);
    }

    fn doubt(&mut self, key: u32) {
        self.note_doubt(key);
    }

    #[inline(always)]
    fn live_clauses(&self) -> Option<u64> {
        None
    }

    #[inline(always)]
    fn lend<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        work(self)
    }
}
