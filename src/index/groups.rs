//! The look-up for very many clauses. They are sorted by their most selective key and packed into
//! *groups* of 64, each with a table from class to clause bits for each of its keys. A row looks up
//! only the groups that its classes can satisfy.
//!
//! Every table has a bounded size, so memory grows in step with the clauses. Where a table would be
//! longer, neighbouring classes share an entry, and the few clauses that get through are checked.

use std::rc::Rc;
use std::sync::Arc;

use super::clauses::{Clause, Constraint};
use super::{Class, Classes, Classifier, NULL_CLASS};
use crate::value::set_bits;

const GROUP_CLAUSES: usize = 64;
/// The most entries of a table, which then takes 2 KiB.
const TABLE_ENTRIES: u32 = 256;
/// The most entries of a table whose clauses can be checked afterwards. Being small, more such
/// tables stay in cache.
const CHECKED_TABLE_ENTRIES: u32 = 64;
/// The checks of one clause; with three, a clause fits a cache line.
const CHECKS: usize = 3;
const NO_CHECK: (u32, Class, Class) = (0, 0, Class::MAX);
/// The most entries of the list that leads from a class to its groups.
const POSTING_ENTRIES: u32 = 1024;

/// Maps classes to a short run of entries. The classes beyond either end share its first or last,
/// and NULL has one more.
#[derive(Clone, Copy)]
struct Window {
    first: Class,
    shift: u32,
    last_entry: u32,
}

impl Window {
    /// A window of at most `entries` that tells apart as many as it can of the classes that
    /// `constraints` do.
    fn new<'c>(
        constraints: impl Iterator<Item = &'c Constraint>,
        classes: Class,
        entries: u32,
    ) -> Window {
        let bounds =
            constraints.flat_map(|each| &each.classes).flat_map(|&(low, high)| [low, high + 1]);
        let inner = bounds.filter(|&bound| 0 < bound && bound < classes);
        let (least, greatest) =
            inner.fold((classes, 0), |(least, greatest), at| (least.min(at), greatest.max(at)));
        let first = least.min(greatest.max(1)) - 1;
        let shift = (greatest - first + 1).div_ceil(entries).next_power_of_two().ilog2();
        Window { first, shift, last_entry: (greatest - first) >> shift }
    }

    fn len(self) -> usize {
        self.last_entry as usize + 2
    }

    #[inline(always)]
    fn entry(self, class: Class) -> usize {
        let entry = (class.saturating_sub(self.first) >> self.shift).min(self.last_entry);
        entry as usize + usize::from(class == NULL_CLASS)
    }

    /// The entries whose classes can satisfy `constraint`.
    fn entries(self, constraint: &Constraint) -> impl Iterator<Item = usize> {
        let ranges = constraint
            .classes
            .iter()
            .flat_map(move |&(low, high)| self.entry(low)..=self.entry(high));
        ranges.chain(constraint.null.then(|| self.entry(NULL_CLASS)))
    }
}

struct Group {
    clauses: Box<[Member]>,
    tables: Box<[ClassTable]>,
}

/// A clause in its group.
struct Member {
    stream: u32,
    /// Whether a row that passes the tables and the checks is a match.
    exact: bool,
    /// Ranges of classes that the tables are too coarse for: a key, its first class, and how many more.
    checks: [(u32, Class, Class); CHECKS],
}

impl Member {
    #[inline]
    fn passes_checks(&self, classes: &Classes) -> bool {
        let passes = |&(key, first, more): &(u32, Class, Class)| {
            classes.by_key[key as usize].wrapping_sub(first) <= more
        };
        self.checks.iter().fold(true, |all, check| all & passes(check))
    }

    fn add_check(&mut self, constraint: &Constraint) {
        let free = self.checks.iter_mut().find(|check| **check == NO_CHECK);
        match (free, constraint.as_range()) {
            (Some(check), Some((low, high))) => *check = (constraint.key, low, high - low),
            _ => self.exact = false,
        }
    }
}

/// For each class of a key, a bit for each clause of a group that allows it.
struct ClassTable {
    key: u32,
    has_further_classes: bool,
    window: Window,
    clauses: Box<[u64]>,
}

impl ClassTable {
    #[inline(always)]
    fn allowing(&self, class: Class) -> u64 {
        self.clauses[self.window.entry(class)]
    }
}

impl Group {
    fn new(clauses: &[Placed], classifiers: &[Arc<Classifier>]) -> Group {
        let member = |placed: &Placed| Member {
            stream: placed.stream,
            exact: placed.clause.exact,
            checks: [NO_CHECK; CHECKS],
        };
        let mut members: Box<[_]> = clauses.iter().map(member).collect();
        let mut on_keys: Vec<(u32, &Constraint)> = (0..)
            .zip(clauses)
            .flat_map(|(bit, placed)| {
                placed.clause.constraints.iter().map(move |each| (bit, &**each))
            })
            .collect();
        on_keys.sort_by_key(|(_, constraint)| constraint.key);

        let (all, mut tables) = (u64::MAX >> (GROUP_CLAUSES - clauses.len()), Vec::new());
        for on_key in on_keys.chunk_by(|a, b| a.1.key == b.1.key) {
            let (key, constraints) = (on_key[0].1.key, on_key.iter().map(|(_, each)| *each));
            let (classifier, constrained) =
                (&classifiers[key as usize], on_key.iter().map(|(bit, _)| 1 << bit).sum::<u64>());
            let has_further_classes = classifier.has_further_classes();
            let checkable =
                !has_further_classes && constraints.clone().all(|each| each.as_range().is_some());
            let entries = if checkable { CHECKED_TABLE_ENTRIES } else { TABLE_ENTRIES };
            let window = Window::new(constraints, classifier.count(), entries);
            let mut allowed = vec![all & !constrained; window.len()];
            for &(bit, constraint) in on_key {
                window.entries(constraint).for_each(|entry| allowed[entry] |= 1 << bit);
                match window.shift {
                    0 => {}
                    _ if has_further_classes => members[bit as usize].exact = false,
                    _ => members[bit as usize].add_check(constraint),
                }
            }
            tables.push(ClassTable { key, has_further_classes, window, clauses: allowed.into() });
        }
        Group { clauses: members, tables: tables.into() }
    }

    #[inline(always)]
    fn look_up(&self, classes: &Classes, visit: &mut impl FnMut(usize, bool)) {
        for at in set_bits(self.satisfied(classes)) {
            let clause = &self.clauses[at];
            if clause.checks[0] == NO_CHECK || clause.passes_checks(classes) {
                visit(clause.stream as usize, clause.exact);
            }
        }
    }

    /// A bit for each clause that the tables allow for a row of these classes.
    #[inline(always)]
    fn satisfied(&self, classes: &Classes) -> u64 {
        self.tables.iter().fold(u64::MAX, |satisfied, table| {
            let mut allowed = table.allowing(classes.by_key[table.key as usize]);
            if table.has_further_classes {
                classes.further(table.key).for_each(|class| allowed |= table.allowing(class));
            }
            satisfied & allowed
        })
    }
}

/// For each class of a key, a bit for each group that this key leads and that can allow the class.
struct Postings {
    key: u32,
    has_further_classes: bool,
    window: Window,
    first_group: usize,
    words_per_entry: usize,
    groups: Box<[u64]>,
}

impl Postings {
    fn new(led: &[Placed], first_group: usize, classifier: &Classifier) -> Postings {
        let window = Window::new(led.iter().map(Placed::lead), classifier.count(), POSTING_ENTRIES);
        let words_per_entry = led.len().div_ceil(GROUP_CLAUSES).div_ceil(64);
        let mut groups = vec![0; window.len() * words_per_entry];
        for (at, placed) in led.iter().enumerate() {
            let group = at / GROUP_CLAUSES;
            for entry in window.entries(placed.lead()) {
                groups[entry * words_per_entry + group / 64] |= 1 << (group % 64);
            }
        }
        Postings {
            key: led[0].lead().key,
            has_further_classes: classifier.has_further_classes(),
            window,
            first_group,
            words_per_entry,
            groups: groups.into(),
        }
    }

    #[inline]
    fn for_each_group(&self, classes: &Classes, mut visit: impl FnMut(usize)) {
        let class = classes.by_key[self.key as usize];
        for at in 0..self.words_per_entry {
            let word = |class| self.groups[self.window.entry(class) * self.words_per_entry + at];
            let mut groups = word(class);
            if self.has_further_classes {
                classes.further(self.key).for_each(|class| groups |= word(class));
            }
            set_bits(groups).for_each(|group| visit(self.first_group + at * 64 + group));
        }
    }
}

/// A clause whose first constraint, its lead, is the most selective.
struct Placed {
    stream: u32,
    clause: Clause,
}

impl Placed {
    fn lead(&self) -> &Constraint {
        &self.clause.constraints[0]
    }
}

/// Guesses how likely each class is from how often the rules name it, as they are written for the data.
struct Odds(Vec<Vec<f64>>);

impl Odds {
    fn new(clauses: &[(u32, Clause)], classifiers: &[Arc<Classifier>]) -> Odds {
        let mut below: Vec<_> =
            classifiers.iter().map(|key| vec![1.0; key.count() as usize + 1]).collect();
        for constraint in clauses.iter().flat_map(|(_, clause)| &clause.constraints) {
            let single = constraint.classes.iter().filter(|(low, high)| low == high);
            single
                .for_each(|&(class, _)| below[constraint.key as usize][class as usize + 1] += 1.0);
        }
        for weights in &mut below {
            (1..weights.len()).for_each(|class| weights[class] += weights[class - 1]);
        }
        Odds(below)
    }

    fn of(&self, constraint: &Constraint) -> f64 {
        let below = &self.0[constraint.key as usize];
        let weights = constraint
            .classes
            .iter()
            .map(|&(low, high)| below[high as usize + 1] - below[low as usize]);
        weights.sum::<f64>() / below[below.len() - 1]
    }
}

pub(super) struct Groups {
    groups: Vec<Group>,
    postings: Vec<Postings>,
}

impl Groups {
    /// Each clause comes after its stream, and has a constraint.
    pub(super) fn pack(clauses: Vec<(u32, Clause)>, classifiers: &[Arc<Classifier>]) -> Groups {
        let odds = Odds::new(&clauses, classifiers);
        let mut placed = Vec::with_capacity(clauses.len());
        for (stream, mut clause) in clauses {
            clause.constraints.sort_by_cached_key(|constraint| odds.of(constraint).to_bits());
            placed.extend(split_lead(&clause).map(|clause| Placed { stream, clause }));
        }
        // A group is looked at if any of its leads allows the row, so they should be alike.
        placed.sort_by_cached_key(|placed| {
            let (low, high) = placed.lead().classes.first().copied().unwrap_or_default();
            (placed.lead().key, (high - low + 1).ilog2() / 4, low)
        });

        let (mut groups, mut postings) = (Vec::new(), Vec::new());
        for led in placed.chunk_by(|a, b| a.lead().key == b.lead().key) {
            let classifier = &classifiers[led[0].lead().key as usize];
            postings.push(Postings::new(led, groups.len(), classifier));
            groups
                .extend(led.chunks(GROUP_CLAUSES).map(|clauses| Group::new(clauses, classifiers)));
        }
        Groups { groups, postings }
    }

    /// Gives the stream of each clause that a row satisfies, and whether that makes it a match.
    #[inline(always)]
    pub(super) fn look_up(&self, classes: &Classes, mut visit: impl FnMut(usize, bool)) {
        for postings in &self.postings {
            postings
                .for_each_group(classes, |group| self.groups[group].look_up(classes, &mut visit));
        }
    }
}

/// Splits a clause into one for each range of its lead, so that each can be grouped with similar ones.
fn split_lead(clause: &Clause) -> impl Iterator<Item = Clause> {
    const MOST_COPIED_RANGES: usize = 64;
    let (lead, others) = (&clause.constraints[0], &clause.constraints[1..]);
    let small = others.iter().map(|other| other.classes.len()).sum::<usize>() <= MOST_COPIED_RANGES;
    let parts: Vec<_> = match small && !lead.classes.is_empty() {
        true => lead.classes.chunks(1).collect(),
        false => vec![&lead.classes[..]],
    };
    parts.into_iter().enumerate().map(move |(at, classes)| {
        let part =
            Constraint { key: lead.key, classes: classes.to_vec(), null: lead.null && at == 0 };
        let constraints = [Rc::new(part)].into_iter().chain(others.iter().cloned()).collect();
        Clause { constraints, exact: clause.exact }
    })
}
