//! Checks that inputs can share their outputs, before any row is written.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::mode::{Arrangement, Mode};
use super::survey::Survey;
use crate::files::inputs::{Input, Partition, parse_folder, value_in};
use crate::files::route::Task;
use crate::files::table::{Additions, Shape, Table};
use crate::files::turns::{Queue, lock};
use crate::files::write::{PathEnd, compressed_name};
use crate::files::{Error, Format};
use crate::value::is_same_name;

/// What the user can do about inputs that differ.
const WAY_OUT: &str =
    "the setting `out` with the setting `keep_files` gives each input its own outputs";

/// The shapes that the inputs have, and which input has which.
struct Merger<'m, 'r> {
    survey: &'m Survey<'r>,
    additions: Additions<'m>,
    mode: Mode,
    /// Whether the outputs lie in the inputs' `key=value` folders, and so keep their values.
    keeps_folders: bool,
    first_partition: Partition,
    /// Each shape, with the format and the extension of its first input.
    shapes: Vec<(Box<dyn Shape>, Format, &'m str)>,
    shape_of_input: Vec<usize>,
    warning: Option<String>,
}

pub(super) struct Merged {
    /// The shape of the first input.
    pub(super) shape: Arc<dyn Shape>,
    /// The ends of the paths in the output folder, and the number of each input's.
    pub(super) path_ends: Vec<PathEnd>,
    pub(super) path_end_of_input: Vec<u32>,
    pub(super) warning: Option<String>,
}

/// For a run in which no output takes the rows of several inputs.
impl Default for Merged {
    fn default() -> Merged {
        Merged {
            shape: Arc::new(()),
            path_ends: Vec::new(),
            path_end_of_input: Vec::new(),
            warning: None,
        }
    }
}

pub(super) fn merge(
    survey: &Survey<'_>,
    additions: Additions<'_>,
    mode: Mode,
) -> Result<Merged, Error> {
    let (first, inputs) = (survey.inputs[survey.first], &survey.planner.run.inputs);
    let merger = survey.with_first(|table| {
        table.shape(additions).map(|shape| Merger {
            survey,
            additions,
            mode,
            keeps_folders: mode.shares_folder() && !inputs.folders.is_empty(),
            first_partition: survey.planner.partition(table, first),
            shapes: vec![(shape, table.format(), table.extension(&first.path))],
            shape_of_input: vec![0; survey.inputs.len()],
            warning: None,
        })
    });
    Ok(merger?.add_all()?.finish())
}

impl<'m, 'r> Merger<'m, 'r> {
    /// Opens the later inputs side by side, and adds them in order. A pipe is checked in its turn.
    fn add_all(self) -> Result<Merger<'m, 'r>, Error> {
        let (survey, merger) = (self.survey, Queue::new(self));
        let later = survey.inputs.iter().enumerate().skip(survey.first + 1);
        let (run, later) =
            (survey.planner.run, Mutex::new(later.filter(|(_, input)| input.can_reopen())));
        let add_some = || loop {
            let mut rest = lock(&later);
            let Some((position, input)) = rest.next() else { return Ok(()) };
            let turn = merger.ticket();
            drop(rest);
            run.control.check()?;
            let table = survey.planner.open(input);
            turn.serve(|merger| merger.add(position, input, &*table?))?;
        };
        run.without_progress(|| run.on_threads(survey.inputs.len() - survey.first - 1, add_some))?;
        Ok(merger.into_inner())
    }

    fn add(&mut self, position: usize, input: &'m Input, table: &dyn Table) -> Result<(), Error> {
        if table.is_empty() {
            return Ok(());
        }
        self.check_partition(input, table)?;
        for (at, (shape, ..)) in self.shapes.iter_mut().enumerate() {
            let Some(difference) = table.merge_into(&mut **shape) else {
                self.shape_of_input[position] = at;
                return Ok(());
            };
            // The files of a folder may differ, and then get files of their own.
            if !self.keeps_folders || self.mode.has_chosen {
                return Err(differs(difference));
            }
        }
        self.shape_of_input[position] = self.shapes.len();
        self.shapes.push((
            table.shape(self.additions)?,
            table.format(),
            table.extension(&input.path),
        ));
        Ok(())
    }

    /// A list of files is refused if one output would mix rows that only their folders tell apart.
    /// One stream of a whole folder is what its user asked for, and gets a warning.
    fn check_partition(&mut self, input: &Input, table: &dyn Table) -> Result<(), Error> {
        if self.keeps_folders || self.warning.is_some() {
            return Ok(());
        }
        let (planner, first) = (&self.survey.planner, &self.first_partition);
        let own = planner.partition(table, input);
        let is_level = |key: &str| matches!(planner.task, Task::Route { by } if by.iter().any(|(own, _)| is_same_name(own, key)));
        let is_lost = |key: &&String| {
            !is_level(key) && !table.has_field(key) && value_in(first, key) != value_in(&own, key)
        };
        let Some(key) = planner.run.inputs.keys.iter().find(is_lost) else { return Ok(()) };
        if !planner.run.inputs.folders.is_empty() {
            self.warning = Some(format!(
                "the partition field `{key}` is in the folders' names and not in the rows that are \
                written; the setting `out` keeps the folders"
            ));
            return Ok(());
        }
        let (first, other) = (self.survey.inputs[self.survey.first].name(), input.name());
        let message = format!(
            "{first} and {other} have different values of the partition field `{key}`, which merging would lose"
        );
        Err(Error::with_help(message, WAY_OUT))
    }

    fn finish(self) -> Merged {
        let run = self.survey.planner.run;
        let shapes: Vec<(Arc<dyn Shape>, _, _)> = self
            .shapes
            .into_iter()
            .map(|(shape, format, extension)| (shape.into(), format, extension))
            .collect();
        let (mut path_ends, mut numbers) = (Vec::new(), HashMap::new());
        let is_flat = self.mode.arrangement == Some(Arrangement::Flat);
        let path_end_of = |(input, &at): (&&Input, &usize)| {
            let is_kept = |name: &&OsStr| self.keeps_folders && parse_folder(name).is_some();
            let folders: PathBuf =
                input.relative.parent().into_iter().flat_map(Path::iter).filter(is_kept).collect();
            *numbers.entry((folders, at)).or_insert_with_key(|(folders, _)| {
                let (shape, format, extension) = &shapes[at];
                let compression = run.compression_around(*format);
                let name = if at == 0 {
                    format!("part.{extension}")
                } else {
                    format!("part-{}.{extension}", at + 1)
                };
                path_ends.push(PathEnd {
                    path: if is_flat {
                        PathBuf::new()
                    } else {
                        compressed_name(&folders.join(name), compression)
                    },
                    shape: Arc::clone(shape),
                    compression,
                });
                path_ends.len() as u32 - 1
            })
        };
        let path_end_of_input =
            self.survey.inputs.iter().zip(&self.shape_of_input).map(path_end_of).collect();
        Merged {
            shape: Arc::clone(&shapes[0].0),
            path_ends,
            path_end_of_input,
            warning: self.warning,
        }
    }
}

pub(super) fn differs(difference: String) -> Error {
    Error::with_help(difference, WAY_OUT)
}
