//! Which rows a change of rules moves.

use hashbrown::HashMap;

use super::rule_sets::{fitted, output_names, outputs, read_for};
use crate::files::pipeline::{Visited, Visitor};
use crate::files::route::Plan;
use crate::files::{Error, Job, Place};
use crate::{Builder, Vm, folded_name};

/// A row is an example if it is among the first so many that some stream gains, or loses.
const EXAMPLES_OF_A_CHANGE: u64 = 3;

/// With more examples, the counts would scroll off the screen.
const MOST_EXAMPLES: usize = 20;

/// What [`Job::diff`] finds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Differences {
    /// The rows of all inputs.
    pub rows: u64,
    /// The rows that the new rules send elsewhere.
    pub moved: u64,
    /// The outputs that change: the new rules' streams, the removed ones, `default` and `failed`.
    pub changes: Vec<Change>,
    /// A few of the moved rows.
    pub examples: Vec<Move>,
}

/// How one output changes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// A stream's name, `default` or `failed`.
    pub stream: String,
    /// The rows that only the new rules send there.
    pub gained: u64,
    /// The rows that only the old rules send there.
    pub lost: u64,
}

/// One row that moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// Where the row is.
    pub place: Place,
    /// The row's outputs under the old rules.
    pub from: Vec<String>,
    /// The row's outputs under the new rules.
    pub to: Vec<String>,
}

impl Job {
    /// Routes each row by both rule sets, and counts what each stream gains and loses. The input is
    /// read once, with the settings of `new`. Streams are paired by name.
    ///
    /// ```
    /// use rowshunt::{Builder, files::Job};
    ///
    /// let [old, new] = ["n > 1", "n > 2"].map(|big| Builder::default().stream("big", big));
    /// let differences = Job::from_reader("in.csv", &b"n\n1\n2\n3\n"[..]).diff(&old, &new)?;
    /// assert_eq!((differences.moved, differences.changes[0].lost), (1, 1));
    /// # Ok::<(), rowshunt::files::Error>(())
    /// ```
    pub fn diff(&self, old: &Builder, new: &Builder) -> Result<Differences, Error> {
        let mut comparer = Comparer::new(old, new);
        read_for(self, &[new, old], &mut comparer)?;
        comparer.found.changes.retain(|change| change.gained + change.lost > 0);
        Ok(comparer.found)
    }
}

/// One of the two rule sets.
struct RuleSide<'b> {
    rules: &'b Builder,
    vm: Option<Vm>,
    /// The position among the changes of each of its outputs.
    changes: Vec<usize>,
    /// The changes of the last row's outputs, in order.
    taken: Vec<usize>,
}

struct Comparer<'b> {
    old: RuleSide<'b>,
    new: RuleSide<'b>,
    found: Differences,
    examples_left: usize,
}

impl<'b> Comparer<'b> {
    fn new(old: &'b Builder, new: &'b Builder) -> Comparer<'b> {
        let (mut changes, mut positions) = (Vec::new(), HashMap::new());
        let mut position = |name: &String| {
            *positions.entry(folded_name(name)).or_insert_with(|| {
                changes.push(Change { stream: name.clone(), gained: 0, lost: 0 });
                changes.len() - 1
            })
        };
        new.streams.iter().chain(&old.streams).for_each(|(name, _)| _ = position(name));
        let [old, new] = [old, new].map(|rules| {
            let changes = output_names(rules).iter().map(&mut position).collect();
            RuleSide { rules, vm: None, changes, taken: Vec::new() }
        });
        let found = Differences { changes, ..Differences::default() };
        Comparer { old, new, found, examples_left: MOST_EXAMPLES }
    }
}

impl Visitor for Comparer<'_> {
    /// The row's old and new outputs.
    type Finding = [Vec<String>; 2];

    fn enter(&mut self, plan: &Plan) -> Result<(), Error> {
        for side in [&mut self.old, &mut self.new] {
            side.vm = Some(fitted(side.rules, plan).build()?.vm());
        }
        Ok(())
    }

    fn visit(&mut self, row: Visited<'_, '_>) -> Option<Self::Finding> {
        let Comparer { old, new, found, examples_left } = self;
        found.rows += 1;
        // A malformed row fails under any rules.
        let (columns, row) = row.ok()?;
        for RuleSide { rules, vm, changes, taken } in [&mut *old, &mut *new] {
            let outcome = vm.as_mut()?.route(&columns.row(row));
            taken.clear();
            taken.extend(outputs(outcome, rules.streams.len()).map(|output| changes[output]));
            taken.sort_unstable();
        }
        if old.taken == new.taken {
            return None;
        }
        found.moved += 1;
        let mut least = u64::MAX;
        for (own, other, is_gain) in [(&*new, &*old, true), (&*old, &*new, false)] {
            for &at in own.taken.iter().filter(|at| other.taken.binary_search(at).is_err()) {
                let change = &mut found.changes[at];
                let count = if is_gain { &mut change.gained } else { &mut change.lost };
                *count += 1;
                least = least.min(*count);
            }
        }
        *examples_left = examples_left.checked_sub(1).filter(|_| least <= EXAMPLES_OF_A_CHANGE)?;
        let name = |&at: &usize| found.changes[at].stream.clone();
        Some([&old.taken, &new.taken].map(|taken| taken.iter().map(name).collect()))
    }

    fn report(&mut self, [from, to]: Self::Finding, place: Place, _: Option<String>) {
        self.found.examples.push(Move { place, from, to });
    }
}
