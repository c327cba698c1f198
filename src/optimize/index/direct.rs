//! The index of a few streams whose clauses each ask about one key: a class gives its streams at once.

use std::ops::BitOrAssign;

use super::classes::{Class, Classifier};
use super::clauses::Clause;
use crate::value::Value;

/// A bit for each stream that is a match, and for each that its bytecode must decide.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    pub(crate) matches: u64,
    pub(crate) candidates: u64,
}

impl BitOrAssign for Verdict {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Verdict) {
        self.matches |= other.matches;
        self.candidates |= other.candidates;
    }
}

/// One key's verdict for each class, and then for NULL.
pub(crate) struct Verdicts(Box<[Verdict]>);

impl Verdicts {
    /// The verdicts of each key, if the clauses allow that.
    pub(super) fn of_keys(
        clauses: &[(u32, Clause)],
        keys: &[Classifier],
        streams: usize,
    ) -> Option<Vec<Verdicts>> {
        /// Past this, filling the tables would take longer than packing groups.
        const MOST_CLAUSES: usize = 1024;
        let single = clauses.iter().all(|(_, clause)| clause.constraints.len() == 1);
        if streams > 64 || !single || clauses.len() > MOST_CLAUSES {
            return None;
        }
        let empty =
            |key: &Classifier| Verdicts(vec![Verdict::default(); key.count() as usize + 1].into());
        let mut by_key: Vec<_> = keys.iter().map(empty).collect();
        for (stream, Clause { constraints, exact }) in clauses {
            let verdict = Verdict {
                matches: u64::from(*exact) << stream,
                candidates: u64::from(!exact) << stream,
            };
            let (constraint, Verdicts(verdicts)) =
                (&constraints[0], &mut by_key[constraints[0].key as usize]);
            let classes =
                constraint.classes.iter().flat_map(|&(low, high)| low as usize..=high as usize);
            let null = constraint.null.then_some(verdicts.len() - 1);
            classes.chain(null).for_each(|class| verdicts[class] |= verdict);
        }
        Some(by_key)
    }

    #[inline(always)]
    pub(super) fn of_class(&self, class: Class) -> Verdict {
        self.0[(class as usize).min(self.0.len() - 1)]
    }

    #[inline(always)]
    pub(crate) fn of_value(&self, classifier: &Classifier, value: Value<'_>) -> Verdict {
        let mut verdict = self.of_class(classifier.class(value));
        if let (Classifier::Substring(needles), Value::Text(text)) = (classifier, value) {
            needles.find(text, |needle| verdict |= self.0[needle + 1]);
        }
        verdict
    }
}
