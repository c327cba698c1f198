//! An index of the streams, so that a row pays only for those that it could match.
//!
//! Expressions that many streams test are *keys*. A key's constants cut its values into *classes*,
//! within which every test has one answer. Each stream is covered by *clauses*: lists of the classes
//! that some keys must be in. Clauses are sorted by their most selective key and packed into *groups*
//! of 64, each with a table from class to clause bits for each of its keys. A row looks up the groups
//! that its classes can satisfy, and ANDs their tables. A clause that says all there is to its stream
//! is a match; any other makes the stream a candidate, whose bytecode decides.
//!
//! A block of rows is looked up the other way round. Its rows are sorted into a set for each class,
//! and each clause intersects a few of those sets.
//!
//! The index only ever rules out a stream that could neither match nor fail. If a key itself fails
//! for a row, the index is not used for that row.

mod atom;
mod classes;
mod clauses;
mod direct;
mod groups;
mod keys;
#[cfg(feature = "arrow")]
mod listing;

use std::fmt;

pub(crate) use self::classes::{Classes, Classifier};
pub(crate) use self::direct::{Verdict, Verdicts};
use self::groups::{Group, Postings};
#[cfg(feature = "arrow")]
pub(crate) use self::{
    classes::{Class, NULL_CLASS},
    clauses::Constraint,
    listing::Listing,
};
use super::Conjuncts;
use crate::ir::Expr;
use crate::value::set_bits;

/// With fewer clauses, running every stream is as fast.
const FEWEST_CLAUSES: usize = 4;

pub(crate) struct Index {
    pub(crate) keys: Vec<Classifier>,
    /// For each key, if the streams are few and simple enough to need no groups.
    pub(crate) direct: Option<Vec<Verdicts>>,
    groups: Vec<Group>,
    /// Empty if there is only one group.
    postings: Vec<Postings>,
    /// How many clauses there are, and how many of them say all there is to their stream.
    counts: (usize, usize),
    /// The streams that are candidates for every row.
    pub(crate) unindexed: Vec<u32>,
    /// Whether it also beats testing whole blocks of rows in vector instructions.
    #[cfg(feature = "arrow")]
    pub(crate) suits_blocks: bool,
    #[cfg(feature = "arrow")]
    listing: Option<Listing>,
}

impl Index {
    /// The index, and the expression of each of its keys.
    pub(super) fn build(conditions: &[Conjuncts]) -> Option<(Index, Vec<Expr>)> {
        let keys = keys::Keys::choose(conditions)?;
        let (mut clauses, mut unindexed) = (Vec::new(), Vec::new());
        for (stream, conjuncts) in (0..).zip(conditions) {
            match clauses::cover(&keys, conjuncts) {
                Some(own) => clauses.extend(own.into_iter().map(|clause| (stream, clause))),
                None => unindexed.push(stream),
            }
        }
        if clauses.len() < FEWEST_CLAUSES {
            return None;
        }
        let counts = (clauses.len(), clauses.iter().filter(|(_, clause)| clause.exact).count());
        #[cfg(feature = "arrow")]
        let listing =
            keys.suit_blocks().then(|| Listing::new(&clauses, &keys.classifiers)).flatten();
        let direct = Verdicts::of_keys(&clauses, &keys.classifiers, conditions.len());
        let (groups, postings) = match direct {
            Some(_) => Default::default(),
            None => groups::pack(clauses, &keys.classifiers),
        };
        let index = Index {
            #[cfg(feature = "arrow")]
            suits_blocks: keys.suit_blocks(),
            #[cfg(feature = "arrow")]
            listing,
            keys: keys.classifiers,
            direct,
            counts,
            groups,
            postings,
            unindexed,
        };
        Some((index, keys.subjects))
    }

    /// The list of clauses, if going through it is the quickest way to look up so many rows.
    #[cfg(feature = "arrow")]
    pub(crate) fn listing_for(&self, rows: usize) -> Option<&Listing> {
        self.listing.as_ref().filter(|listing| rows >= listing.least_rows)
    }

    /// Calls `visit` with the stream of each clause that a row of these classes satisfies, and with
    /// whether that is a match rather than a candidate.
    #[inline(always)]
    pub(crate) fn look_up(&self, classes: &Classes, mut visit: impl FnMut(usize, bool)) {
        if let [only] = &self.groups[..] {
            return only.look_up(classes, &mut visit);
        }
        for (key, verdicts) in (0..).zip(self.direct.iter().flatten()) {
            for class in classes.further(key).chain([classes.by_key[key as usize]]) {
                let Verdict { matches, candidates } = verdicts.of_class(class);
                set_bits(matches | candidates).for_each(|at| visit(at, (matches >> at) & 1 != 0));
            }
        }
        for postings in &self.postings {
            postings
                .for_each_group(classes, |group| self.groups[group].look_up(classes, &mut visit));
        }
    }

    /// Says what was indexed.
    pub(crate) fn describe(
        &self,
        keys: impl Iterator<Item = String>,
        streams: &[String],
        out: &mut impl fmt::Write,
    ) -> fmt::Result {
        const NAMED: usize = 20;
        let (clauses, exact) = self.counts;
        let indexed = streams.len() - self.unindexed.len();
        writeln!(out, "index: {indexed} of {} streams, as {clauses} clauses", streams.len())?;
        writeln!(
            out,
            "  {exact} clauses say all there is to their stream; for the others its code runs"
        )?;
        #[cfg(feature = "arrow")]
        if let Some(Listing { least_rows, .. }) = &self.listing {
            writeln!(out, "  in a batch, {least_rows} or more rows are looked up together")?;
        }
        for (name, key) in keys.zip(&self.keys) {
            writeln!(out, "  {name}: {key}")?;
        }
        if !self.unindexed.is_empty() {
            let names: Vec<_> =
                self.unindexed.iter().take(NAMED).map(|&at| &*streams[at as usize]).collect();
            let more = if self.unindexed.len() > NAMED { ", ..." } else { "" };
            writeln!(out, "  run for every row: {}{more}", names.join(", "))?;
        }
        Ok(())
    }
}
