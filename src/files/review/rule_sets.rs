//! Several rule sets on one reading of the input. The input is opened for the conditions of them all,
//! and then each set is compiled for the fields as they were found.

use crate::files::Error;
use crate::files::Job;
use crate::files::pipeline::{Survey, Visitor, walk};
use crate::files::route::{Plan, Task};
use crate::files::run::Run;
use crate::{Builder, Field, Outcome, Schema, Type};

/// Shows `visitor` every row, with the fields that any of `sets` reads. The first set's settings
/// say how the input is read.
pub(super) fn read_for(
    job: &Job,
    sets: &[&Builder],
    visitor: &mut impl Visitor,
) -> Result<(), Error> {
    let mut all = sets[0].clone().optimize(false);
    for other in &sets[1..] {
        all.streams.extend_from_slice(&other.streams);
        all.malformed_rules.extend_from_slice(&other.malformed_rules);
        all.settings.admit(&other.settings);
    }
    // Two sets may well use one name.
    (0..)
        .zip(&mut all.streams)
        .for_each(|(number, stream): (u64, _)| stream.0 = number.to_string());
    let run = Run::new(job, &all)?;
    walk(&Survey::new(&run, &all, Task::Route { by: &[] }, false)?, visitor)
}

/// `rules` for the fields of `plan`, each at the position that it has there.
pub(super) fn fitted(rules: &Builder, plan: &Plan) -> Builder {
    let mut fields = plan.rules.schema.fields().to_vec();
    let listed = fields.len();
    for gained in plan.router.fields().filter(|field| field.index() >= listed) {
        fields.resize(gained.index(), Field::new("", Type::Null));
        fields.push((*gained).clone());
    }
    let mut rules = rules.clone().schema(&Schema::new(fields));
    rules.now = plan.rules.now;
    rules.settings.fields_are_cells = plan.rules.settings.fields_are_cells;
    rules.settings.nulls.clone_from(&plan.rules.settings.nulls);
    rules
}

/// The names of a rule set's outputs: its streams, then `default` and `failed`.
pub(super) fn output_names(rules: &Builder) -> Vec<String> {
    let streams = rules.streams.iter().map(|(name, _)| name.clone());
    streams.chain(["default".to_owned(), "failed".to_owned()]).collect()
}

/// The positions among [`output_names`] that a row goes to, in order.
pub(super) fn outputs(outcome: Outcome<'_>, streams: usize) -> impl Iterator<Item = usize> {
    (outcome.matched())
        .chain(outcome.is_default().then_some(streams))
        .chain((!outcome.failures().is_empty()).then_some(streams + 1))
}
