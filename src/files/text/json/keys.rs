//! Warnings about fields and nested members that no row has had.

use std::collections::BTreeSet;

use crate::json::{Projection, Scanner};
use crate::syntax::nearest;
use crate::value::folded_name;

/// What the scanners of all threads have met, for each slot of a projection.
#[derive(Default)]
pub(in crate::files::text) struct KeysSeen(Vec<Sighting>);

#[derive(Clone, Default)]
struct Sighting {
    is_met: bool,
    /// If the value was not met, the keys that stood where it was looked for.
    others: BTreeSet<String>,
}

impl KeysSeen {
    pub(super) fn of(scanner: &Scanner, projection: &Projection) -> KeysSeen {
        let sighting = |slot| match scanner.has_met(slot) {
            true => Sighting { is_met: true, others: BTreeSet::new() },
            false => Sighting { is_met: false, others: scanner.keys_beside(slot).collect() },
        };
        KeysSeen((0..projection.slots().len()).map(sighting).collect())
    }

    pub(in crate::files::text) fn merge(&mut self, other: KeysSeen) {
        self.0.resize(other.0.len(), Sighting::default());
        for (own, other) in self.0.iter_mut().zip(other.0) {
            own.is_met |= other.is_met;
            own.others.extend(other.others);
        }
    }

    /// Each path that was never met in any spelling, up to its first missing part, with a warning.
    pub(in crate::files::text) fn unseen(&self, projection: &Projection) -> Vec<(String, String)> {
        let slots = projection.slots();
        let prefix_of = |parent: Option<u32>, paths: &[String]| {
            parent.map_or(String::new(), |parent| format!("{}.", paths[parent as usize]))
        };
        let mut paths = Vec::new();
        slots.iter().for_each(|slot| paths.push(prefix_of(slot.parent, &paths) + &slot.name));
        let met = paths.iter().zip(&self.0).filter(|(_, sighting)| sighting.is_met);
        let met: BTreeSet<_> = met.map(|(path, _)| folded_name(path) + ".").collect();
        let (mut is_met, mut warned, mut warnings) = (Vec::new(), BTreeSet::new(), Vec::new());
        for ((slot, sighting), path) in slots.iter().zip(&self.0).zip(&paths) {
            let folded = folded_name(path) + ".";
            let leads_on =
                met.range(folded.clone()..).next().is_some_and(|it| it.starts_with(&folded));
            is_met.push(sighting.is_met || slot.is_optional && leads_on);
            // `a.b` means a nested member, or else a key with a dot in it. Only the member gets a
            // warning, so that one name does not get two.
            let is_second_choice = slot.is_optional && slot.name.contains('.');
            let is_looked_for = slot.parent.is_none_or(|parent| is_met[parent as usize]);
            if is_met[is_met.len() - 1]
                || is_second_choice
                || !is_looked_for
                || !warned.insert(folded)
            {
                continue;
            }
            let prefix = prefix_of(slot.parent, &paths);
            let warning = match nearest(&slot.name, sighting.others.iter().map(|key| &**key)) {
                Some(key) => {
                    format!("no row has the field `{path}`; did you mean `{prefix}{key}`?")
                }
                None => format!("no row has the field `{path}`, so it was always NULL"),
            };
            warnings.push((path.clone(), warning));
        }
        warnings
    }
}
