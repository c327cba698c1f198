//! Why one row goes where it does.

use super::pipeline::Sample;
use super::{Error, Place};
use crate::router::Part;
use crate::value::Constant;
use crate::{Fault, Schema};

/// Why one row goes where it does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Where the row is.
    pub place: Place,
    /// The row as it is written, unless it is Parquet.
    pub text: Option<String>,
    /// The names of its streams, or `default`, and `failed` if it fails.
    pub outputs: Vec<String>,
    /// Each stream's name and condition, or why the row has no fields to test.
    pub conditions: Result<Vec<(String, Part)>, Fault>,
}

pub(super) fn explain(sample: Sample, all_streams: bool) -> Result<Explanation, Error> {
    let Sample { plan, place, text, values } = sample;
    let values = match values {
        Ok(values) => values,
        Err(fault) => {
            return Ok(Explanation {
                place,
                text,
                outputs: vec!["failed".to_owned()],
                conditions: Err(fault),
            });
        }
    };
    let fields = Schema::new(plan.router.fields().map(|field| (*field).clone()));
    let rules = plan.rules.clone().schema(&fields).optimize(false);
    let (row, mut vm) =
        (values.iter().map(Constant::value).collect::<Vec<_>>(), rules.build()?.vm());
    let (outcome, names) = (vm.route(&row[..]), plan.router.streams());

    let outputs = (outcome.matched().map(|stream| names[stream].clone()))
        .chain(outcome.is_default().then(|| "default".to_owned()))
        .chain((!outcome.failures().is_empty()).then(|| "failed".to_owned()));
    let mut shown: Vec<_> = match all_streams {
        true => (0..names.len()).collect(),
        false => outcome
            .matched()
            .chain(outcome.failures().iter().map(|failure| failure.stream()))
            .collect(),
    };
    shown.sort_unstable();
    let explained = shown
        .into_iter()
        .filter_map(|stream| Some((names[stream].clone(), rules.explain(stream, &row)?)));
    Ok(Explanation { place, text, outputs: outputs.collect(), conditions: Ok(explained.collect()) })
}
