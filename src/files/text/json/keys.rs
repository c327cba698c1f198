//! Warnings about fields and nested members that no row has had.

use std::collections::BTreeSet;

use crate::json::{Projection, Scanner};
use crate::syntax::nearest;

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

    /// Each path that was never met, up to its first missing part, with a warning about it.
    pub(in crate::files::text) fn unseen(&self, projection: &Projection) -> Vec<(String, String)> {
        let (mut paths, mut warnings) = (Vec::<String>::new(), Vec::new());
        for (slot, sighting) in projection.slots().iter().zip(&self.0) {
            let parent = slot.parent.map(|parent| parent as usize);
            let prefix = parent.map_or(String::new(), |parent| format!("{}.", paths[parent]));
            let path = format!("{prefix}{}", slot.name);
            if !sighting.is_met && parent.is_none_or(|parent| self.0[parent].is_met) {
                warnings.push((
                    path.clone(),
                    match nearest(&slot.name, sighting.others.iter().map(|key| &**key)) {
                        Some(key) => {
                            format!("no row has the field `{path}`; did you mean `{prefix}{key}`?")
                        }
                        None => format!("no row has the field `{path}`, so it was always NULL"),
                    },
                ));
            }
            paths.push(path);
        }
        warnings
    }
}
