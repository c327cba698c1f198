//! A whole run: the checks before it, its threads, and the commit at its end.

use std::sync::{Arc, Mutex, PoisonError};

use super::active::Pipeline;
use super::ledger::Ledger;
use super::merge::{Merged, merge};
use super::mode::{Arrangement, Mode};
use super::planner::contains;
use super::schedule::Schedule;
use super::survey::Survey;
use super::worker::Worker;
use crate::Builder;
use crate::files::destinations::{Destinations, field_expression};
use crate::files::route::{Notation, Task};
use crate::files::run::Run;
use crate::files::table::Additions;
use crate::files::turns::Queue;
use crate::files::write::{Depot, OutputLayout, Outputs};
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
    let (mode, by, tag) = (Mode::new(&run, &to)?, to.by.clone(), to.tag.clone());
    let task =
        printed.map_or(Task::Route { by: &by }, |(text, notation)| Task::Print(text, notation));
    let survey = Survey::new(&run, rules, task, mode.may_skip)?;
    let first = survey.inputs[survey.first];
    survey.plan().check_tag(tag.as_deref(), &first.name())?;
    check_keys(&survey, &by, tag.as_deref())?;

    let streams = survey.plan().router.streams().iter().cloned();
    let names: Vec<_> = streams.chain(["default".to_owned(), "failed".to_owned()]).collect();
    let additions = Additions { tag: tag.as_deref(), names: &names, compression: job.compression };
    let merges = printed.is_none() && (mode.shares_folder() || mode.has_chosen);
    let Merged { shape, path_ends, path_end_of_input, warning } =
        if merges { merge(&survey, additions, mode)? } else { Merged::default() };

    let (format, extension) =
        survey.with_first(|table| (table.format(), table.extension(&first.path)));
    let is_dataset = mode.arrangement != Some(Arrangement::Flat);
    let layout =
        OutputLayout { names: &names, is_dataset, format, extension, shape: Arc::clone(&shape) };
    let mut outputs = Outputs::open(&run, to, layout)?;

    let (order, folder) = (Queue::new(()), outputs.folder.as_ref());
    let depot = folder
        .filter(|_| mode.shares_folder())
        .map(|folder| Depot::shared(&run, folder, path_ends));
    let ledger = Mutex::new(Ledger::new(&names, outputs.log.take(), outputs.summary.is_some()));
    let pipeline = Pipeline {
        run: &run,
        survey: &survey,
        mode,
        merges,
        additions,
        open: &outputs.open,
        shape,
        folder,
        shared: depot.as_ref().map(|depot| (depot, &path_end_of_input[..])),
        order: &order,
        ledger: &ledger,
    };
    let schedule = Schedule::new(survey.inputs.len());
    run.on_threads(run.threads, || Worker::new(&pipeline).work(&schedule))?;
    depot.iter().try_for_each(Depot::finish)?;
    drop(schedule);
    drop(depot);

    let of_compiler =
        survey.plan().warnings().into_iter().map(|warning| warning.message().to_owned());
    let report = outputs.summary.as_mut().map(|file| (file, of_compiler.collect(), &*job.watcher));
    let (mut summary, log) =
        ledger.into_inner().unwrap_or_else(PoisonError::into_inner).close(warning, report)?;
    summary.skipped_files = (run.inputs.files.len() - survey.inputs.len()) as u64;
    outputs.log = log;
    // Ctrl-C also ends the program that feeds a pipe, which then looks complete.
    run.control.check()?;
    outputs.commit()?;
    Ok(summary)
}

/// A folder's key hides the field of its name from the readers of a dataset, so the two must agree.
fn check_keys(
    survey: &Survey<'_>,
    by: &[(String, String)],
    tag: Option<&str>,
) -> Result<(), Error> {
    let mut seen: Vec<String> = tag.into_iter().map(str::to_owned).collect();
    for (key, expression) in by {
        let is_field = survey.with_first(|table| table.has_field(key))
            || survey.plan().reads(key)
            || contains(&survey.planner.run.inputs.keys, key);
        let is_itself =
            *expression == field_expression(key) || is_same_name(expression.trim(), key);
        let problem = if key.is_empty() {
            "is empty"
        } else if contains(&seen, key) {
            "is used twice"
        } else if is_field && !is_itself {
            "is that of a field, which it would hide from readers"
        } else {
            seen.push(key.clone());
            continue;
        };
        let message = format!("the folders' name `{key}` {problem}");
        return Err(Error::with_help(message, "give the setting `by` another name"));
    }
    Ok(())
}
