//! The rule index, by which a row skips the bytecode of nearly every stream.
//!
//! Expressions that streams test against constants are *keys*. A key's constants cut its values
//! into *classes*, within which every test has one answer. Each stream is covered by *clauses*:
//! lists of the classes that some keys must be in. A clause that says all there is to its stream
//! makes a row a match; any other makes the stream a *candidate*, whose bytecode decides.
//!
//! | Step | Files |
//! |---|---|
//! | Choose the keys | `atom`, `cheap`, `keys` |
//! | Sort a value into classes | `classifier`, `bounds`, `test_set`, `answer_cache` |
//! | Cover the streams | `clauses` |
//! | Look up a row | `row`, by a `table` or by `groups`; `word_table` |
//! | Look up a block of rows | `block`, by a `listing` and `class_rows` |
//!
//! The index rules out only streams that could neither match nor fail. If a key fails for a row,
//! every stream that asks about the key is a candidate.

mod answer_cache;
mod atom;
#[cfg(feature = "arrow")]
mod block;
mod bounds;
mod cheap;
#[cfg(feature = "arrow")]
mod class_rows;
mod classes;
mod classifier;
mod clauses;
mod groups;
mod keys;
#[cfg(feature = "arrow")]
mod listing;
mod row;
mod table;
mod test_set;
mod word_table;

use std::fmt;
use std::sync::Arc;

pub(crate) use self::answer_cache::AnswerCache;
#[cfg(feature = "arrow")]
pub(crate) use self::block::{Entry, KeyColumn, Matches, Shortlist};
pub(crate) use self::bounds::{Bounds, Ordinals};
pub(crate) use self::cheap::UntypedRead;
pub(crate) use self::classes::Classes;
pub(crate) use self::classifier::Classifier;
use self::clauses::Cover;
use self::groups::Groups;
use self::keys::{Choice, Keys};
pub(crate) use self::keys::{Sorter, Subject};
#[cfg(feature = "arrow")]
use self::listing::Listing;
pub(crate) use self::row::RowLookUp;
use self::table::ClauseTable;
pub(crate) use self::test_set::{Answers, TestSet};
pub(crate) use self::word_table::{WordLookUp, WordTable};
use crate::ir::Expr;

pub(crate) type Class = u32;
pub(crate) const NULL_CLASS: Class = Class::MAX;
/// The class of a key that was not computed, which every clause allows.
const UNKNOWN_CLASS: Class = Class::MAX - 1;

/// With more streams, keys of their own would cost each row more than they save it.
const MOST_STREAMS_WITH_OWN_KEYS: usize = 1024;

/// With more streams, a text is better mapped once than tested in each letter case.
const MOST_TUNED_STREAMS: usize = 64;

pub(crate) struct Index {
    /// The classifiers of the first keys. The keys after them belong to sets of tests.
    pub(crate) classifiers: Vec<Arc<Classifier>>,
    /// The look-up for a row, if all clauses fit in one word.
    pub(crate) word_table: Option<WordTable>,
    clauses: ClauseLookUp,
    /// For each key and the spare one, the streams that ask about it, as words of a mask with their positions.
    askers: Vec<Vec<(u32, u64)>>,
    /// The streams that no key can rule out.
    unindexed: Vec<u32>,
    /// How many clauses there are, and how many of them say all there is to their stream.
    counts: (usize, usize),
    #[cfg(feature = "arrow")]
    listing: Option<Listing>,
}

enum ClauseLookUp {
    Table(ClauseTable),
    Groups(Groups),
}

/// An index, and the expressions that its keys are computed from.
pub(crate) type Keyed = (Arc<Index>, Vec<Subject>);

impl Index {
    /// An index without keys, in which every stream is a candidate.
    pub(crate) fn without_keys(streams: usize) -> Keyed {
        let covers: Vec<_> = std::iter::repeat_with(Cover::open).take(streams).collect();
        Index::new(Keys::default(), &covers, false)
    }

    /// The index for single rows, and the one for blocks if that beats testing them with SIMD.
    /// `simplified` and `tuned` are the same conditions, before and after the optimizer's tuning.
    pub(crate) fn build(simplified: &[Vec<Expr>], tuned: &[Vec<Expr>]) -> (Keyed, Option<Keyed>) {
        let covers = |conditions: &[Vec<Expr>], keys: &Keys| -> Vec<_> {
            conditions.iter().map(|conjuncts| Cover::of(conjuncts, keys)).collect()
        };
        let with_own_keys = || {
            let conditions = if tuned.len() <= MOST_TUNED_STREAMS { tuned } else { simplified };
            let keys = Keys::choose(conditions, Choice::AllCheap);
            let covers = covers(conditions, &keys);
            ClauseTable::fits(&covers, &keys).then(|| Index::new(keys, &covers, false))
        };
        let for_rows = (tuned.len() <= MOST_STREAMS_WITH_OWN_KEYS).then(with_own_keys).flatten();
        let keys = Keys::choose(simplified, Choice::Shared);
        let suits_blocks = cfg!(feature = "arrow") && keys.suit_blocks();
        match for_rows {
            Some(for_rows) if !suits_blocks => (for_rows, None),
            _ => {
                let covers = covers(simplified, &keys);
                let shared = Index::new(keys, &covers, suits_blocks);
                (for_rows.unwrap_or_else(|| shared.clone()), suits_blocks.then_some(shared))
            }
        }
    }

    fn new(keys: Keys, covers: &[Cover], is_for_blocks: bool) -> Keyed {
        let mut askers = vec![Vec::<(u32, u64)>::new(); keys.class_counts.len() + 1];
        for (stream, cover) in (0..).zip(covers) {
            for &key in &cover.keys {
                match &mut askers[key as usize][..] {
                    [.., (word, streams)] if *word == stream / 64 => *streams |= 1 << (stream % 64),
                    _ => askers[key as usize].push((stream / 64, 1 << (stream % 64))),
                }
            }
        }
        let (open, closed): (Vec<_>, Vec<_>) = (0..).zip(covers).partition(|(_, it)| it.is_open());
        let clauses = closed.iter().flat_map(|(stream, cover)| {
            cover.clauses.iter().map(|clause| (*stream, clause.clone()))
        });
        let (clauses, classifiers): (Vec<_>, _) = (clauses.collect(), keys.classifiers());
        let table = ClauseTable::fits(covers, &keys).then(|| ClauseTable::new(covers, &keys));
        let first_words = askers.iter().map(|words| words.first().map_or(0, |word| word.1));
        #[cfg(not(feature = "arrow"))]
        debug_assert!(!is_for_blocks);
        let index = Index {
            word_table: table.as_ref().and_then(|table| table.to_word_table(first_words)),
            unindexed: open.iter().map(|(stream, _)| *stream).collect(),
            counts: (clauses.len(), clauses.iter().filter(|(_, clause)| clause.exact).count()),
            #[cfg(feature = "arrow")]
            listing: is_for_blocks.then(|| Listing::new(&clauses, &classifiers)).flatten(),
            clauses: match table {
                Some(table) => ClauseLookUp::Table(table),
                None => ClauseLookUp::Groups(Groups::pack(clauses, &classifiers)),
            },
            askers,
            classifiers,
        };
        (Arc::new(index), keys.subjects)
    }

    /// The number after the last key's. No stream asks about this spare key, so a probe that only
    /// loads an operand can sort it for that, with no branch.
    pub(crate) fn spare_key(&self) -> u32 {
        self.askers.len() as u32 - 1
    }

    /// The form in which a probe reports a class of a key: the clauses that allow the class if there
    /// is a [`WordTable`], and otherwise the class itself.
    pub(crate) fn token(&self, key: u32, class: Class) -> u64 {
        match &self.clauses {
            ClauseLookUp::Table(table) if self.word_table.is_some() => table.allowing(key, class),
            _ => class.into(),
        }
    }

    /// Says what was indexed, for `rows`: one row, or blocks.
    pub(crate) fn describe(
        &self,
        rows: &str,
        streams: &[String],
        out: &mut impl fmt::Write,
    ) -> fmt::Result {
        const NAMED: usize = 20;
        let ((clauses, exact), all) = (self.counts, streams.len());
        let indexed = all - self.unindexed.len();
        writeln!(out, "index for {rows}: {indexed} of {all} streams, as {clauses} clauses")?;
        writeln!(out, "  {exact} clauses decide their stream; for the others its code runs")?;
        #[cfg(feature = "arrow")]
        if let Some(Listing { least_rows, .. }) = &self.listing {
            writeln!(out, "  in a batch, {least_rows} or more rows are looked up together")?;
        }
        if !self.unindexed.is_empty() {
            let names: Vec<_> =
                self.unindexed.iter().take(NAMED).map(|&at| &*streams[at as usize]).collect();
            let more = if self.unindexed.len() > NAMED { ", ..." } else { "" };
            writeln!(out, "  never ruled out: {}{more}", names.join(", "))?;
        }
        Ok(())
    }
}
