//! What Hop and StreamSets pipelines both need: choosing one filter, and naming streams after its
//! targets.

use hashbrown::HashSet;

use crate::syntax::{Diagnostic, Source};
use crate::value::{folded_name, is_same_name};

/// The filter that `step` names, or the only one. Each filter comes with the names that it answers
/// to.
pub(super) fn choose<T>(
    mut filters: Vec<(Vec<&str>, T)>,
    step: Option<&str>,
    file: &Source,
    kind: &str,
) -> Result<T, Diagnostic> {
    let called = |is_step: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let answers = |&at: &usize| filters[at].0.iter().any(|name| is_step(name));
        (0..filters.len()).filter(answers).collect()
    };
    let mut chosen = called(&|name| step.is_none_or(|step| step == name));
    if let (Some(step), []) = (step, &*chosen) {
        chosen = called(&|name| is_same_name(name.trim(), step.trim()));
    }
    let origin = &file.origin;
    let problem = match (&*chosen, step) {
        ([only], _) => return Ok(filters.swap_remove(*only).1),
        _ if filters.is_empty() => return Err(Diagnostic::new(format!("{origin} has no {kind}"))),
        ([], Some(step)) => format!("{origin} has no filter `{step}`; it has"),
        (_, Some(step)) => format!("{origin} has several filters called `{step}`; it has"),
        (_, None) => format!("{origin} has {} filters:", filters.len()),
    };
    let names: Vec<_> =
        filters.iter().map(|(names, _)| format!("`{}`", names.join("` or `"))).collect();
    Err(Diagnostic::new(format!("{problem} {}", names.join(", ")))
        .help("choose one with the setting `step`"))
}

/// Makes stream names of the names of targets, which may repeat or be reserved.
pub(super) struct Names {
    taken: HashSet<String>,
}

impl Names {
    pub(super) fn new() -> Names {
        Names { taken: ["default", "failed"].map(str::to_owned).into() }
    }

    /// Takes the name `wanted`, or if that is taken already, `wanted (detail)`.
    pub(super) fn claim(&mut self, wanted: &str, detail: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(folded_name(&name)) {
            name = format!("{name} ({detail})");
        }
        name
    }
}
