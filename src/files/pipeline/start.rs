//! A whole run: the checks before it, its threads, and the commit at its end.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::ledger::Ledger;
use super::merge::{Merged, Merger, Tolerance};
use super::planner::{contains, contains_field};
use super::schedule::Schedule;
use super::survey::Survey;
use super::worker::Pipeline;
use crate::Builder;
use crate::files::destinations::{Destinations, Target, field_expression};
use crate::files::inputs::Input;
use crate::files::route::{Notation, Task};
use crate::files::run::Run;
use crate::files::table::Additions;
use crate::files::turns::Queue;
use crate::files::write::{Depot, Layout, Leaf, Outputs};
use crate::files::{Error, Job, Summary};
use crate::value::is_same_name;

/// Routes the job's rows, or with `printed` prints an expression's value for each of them.
pub(crate) fn run(
    job: &Job,
    rules: &Builder,
    printed: Option<(&str, Notation)>,
    to: Destinations<'_>,
) -> Result<Summary, Error> {
    let run = Run::new(job, rules)?;
    let (by, tag) = (to.by.clone(), to.tag.clone());
    if to.folder.is_none() && (to.keeps_files || !by.is_empty()) {
        return Err(Error::unusable(
            "the setting `by` and the setting `keep_files` need an output folder",
        ));
    }
    let task =
        printed.map_or(Task::Route { by: &by }, |(text, notation)| Task::Print(text, notation));
    let is_chosen = |name: &str| {
        to.chosen.iter().any(|(own, _)| own.as_deref().is_none_or(|own| is_same_name(own, name)))
    };
    let may_prune = to.folder.is_none() && !is_chosen("default");
    let may_skip = may_prune
        && to.may_skip_files
        && job.skips_files
        && !is_chosen("failed")
        && job.summary_file.is_none();
    let is_live = |(stream, target): &(Option<String>, Target)| {
        stream.is_some() && !matches!(target, Target::Staged(_))
    };
    let stages_failed =
        to.chosen.iter().any(|chosen| !is_live(chosen) && chosen.0.as_deref() == Some("failed"));
    let reports_failed = to.chosen.iter().any(is_live) && !stages_failed;

    let survey = Survey::new(&run, rules, task, may_skip)?;
    check_new_names(&survey, &by, tag.as_deref())?;
    let streams = survey.plan().router.streams().iter().cloned();
    let names: Vec<_> = streams.chain(["default".to_owned(), "failed".to_owned()]).collect();
    let additions = Additions { tag: tag.as_deref(), names: &names, compression: job.compression };

    let reads_folder = !run.inputs.folders.is_empty();
    let mirrors = to.folder.is_some() && (to.keeps_files || reads_folder && by.is_empty());
    let shares_folder = to.folder.is_some() && !mirrors;
    let merges = printed.is_none() && (shares_folder || !to.chosen.is_empty());
    let kept_keys: Vec<_> = by.iter().map(|(key, _)| key.clone()).collect();
    let keeps_folders = shares_folder && reads_folder;
    let tolerance = Tolerance {
        shapes: keeps_folders && to.chosen.is_empty(),
        keeps_folders,
        kept_keys: &kept_keys,
    };
    let Merged { shape, mut parts, mut part_of_input, warning } = match merges {
        true => Merger::new(&survey, additions, tolerance)?.add_all()?.finish(),
        false => Merged {
            shape: Arc::new(()),
            parts: Vec::new(),
            part_of_input: Vec::new(),
            warning: None,
        },
    };
    let is_dataset = mirrors || !by.is_empty();
    if !is_dataset {
        parts.iter_mut().for_each(|Leaf { path, .. }| *path = PathBuf::new());
    }

    let first = &survey.inputs[survey.first].path;
    let (format, extension) = survey.with_first(|table| (table.format(), table.extension(first)));
    let is_ordered = shares_folder
        || !to.chosen.is_empty()
        || !by.is_empty()
        || !run.inputs.files.iter().all(Input::can_reopen);
    let mut outputs = Outputs::open(
        &run,
        to,
        Layout { names: &names, is_dataset, format, extension, shape: Arc::clone(&shape) },
    )?;

    let (order, folder) = (Queue::new(()), outputs.folder.as_ref());
    let pipeline = Pipeline {
        run: &run,
        survey: &survey,
        additions,
        open: &outputs.open,
        shape,
        folder,
        shared: folder
            .filter(|_| shares_folder)
            .map(|folder| (Depot::shared(&run, folder, parts), std::mem::take(&mut part_of_input))),
        merges,
        order: is_ordered.then_some(&order),
        may_prune,
        reports_failed,
        ledger: Mutex::new(Ledger::new(&names, outputs.log.take(), outputs.summary.is_some())),
    };
    let schedule = Schedule::new(survey.inputs.len());
    run.on_threads(run.threads, || pipeline.work(&schedule))?;
    drop(schedule);
    pipeline.shared.iter().try_for_each(|(depot, _)| depot.finish())?;

    let of_compiler =
        survey.plan().warnings().iter().map(|warning| warning.message().to_owned()).collect();
    let report = outputs.summary.as_mut().map(|file| (file, of_compiler, &*job.watcher));
    let ledger = pipeline.into_ledger();
    let (mut summary, log) = ledger.close(warning, report)?;
    summary.skipped_files = (run.inputs.files.len() - survey.inputs.len()) as u64;
    outputs.log = log;
    // Ctrl-C also ends the program that feeds a pipe, which then looks complete.
    run.control.check()?;
    outputs.commit()?;
    Ok(summary)
}

impl<'p> Pipeline<'p, '_, '_> {
    fn into_ledger(self) -> Ledger<'p> {
        self.ledger.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A folder's key hides a field of its name from the readers of a dataset, so it must have the same value.
fn check_new_names(
    survey: &Survey<'_>,
    by: &[(String, String)],
    tag: Option<&str>,
) -> Result<(), Error> {
    let fields = survey.plan().rules.schema.fields();
    if let Some(tag) = tag.filter(|tag| contains_field(fields, tag)) {
        let message = format!("the input has a field `{tag}` already");
        return Err(Error::with_help(message, "give the setting `tag` another name"));
    }
    let mut seen: Vec<String> = tag.into_iter().map(str::to_owned).collect();
    for (key, expression) in by {
        let is_field = survey.with_first(|table| table.has_field(key))
            || survey.plan().fields.iter().any(|(_, read)| is_same_name(read, key))
            || contains(&survey.planner.run.inputs.keys, key);
        let is_itself =
            *expression == field_expression(key) || is_same_name(expression.trim(), key);
        let problem = match () {
            () if key.is_empty() => "is empty",
            () if contains(&seen, key) => "is used twice",
            () if is_field && !is_itself => "is that of a field, which it would hide from readers",
            () => {
                seen.push(key.clone());
                continue;
            }
        };
        return Err(Error::with_help(
            format!("the folders' name `{key}` {problem}"),
            "give the setting `by` another name",
        ));
    }
    Ok(())
}
