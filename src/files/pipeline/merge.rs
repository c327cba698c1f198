//! Checks that inputs can share their outputs, before any row is written.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::planner::contains;
use super::survey::Survey;
use crate::files::inputs::{Input, Partition, parse_folder, value_in};
use crate::files::table::{Additions, Shape, Table};
use crate::files::turns::{Queue, lock};
use crate::files::write::{Leaf, leaf_name};
use crate::files::{Error, Format};

/// What the user can do about inputs that differ.
const WAY_OUT: &str =
    "the setting `out` with the setting `keep_files` gives each input its own outputs";

/// How much inputs may differ.
#[derive(Clone, Copy)]
pub(super) struct Tolerance<'t> {
    /// Whether inputs with another header or schema get files of their own.
    pub(super) shapes: bool,
    /// Whether the outputs are in the inputs' `key=value` folders, and so keep their values.
    pub(super) keeps_folders: bool,
    /// The keys whose values the outputs have in any case.
    pub(super) kept_keys: &'t [String],
}

/// The shapes that the inputs have, and which input has which.
pub(super) struct Merger<'m, 'r> {
    survey: &'m Survey<'r>,
    additions: Additions<'m>,
    tolerance: Tolerance<'m>,
    first_partition: Partition,
    /// Each shape, with the format and the extension of its first input.
    shapes: Vec<(Box<dyn Shape>, Format, &'m str)>,
    shape_of_input: Vec<usize>,
    warning: Option<String>,
}

pub(super) struct Merged {
    /// The shape of the first input.
    pub(super) shape: Arc<dyn Shape>,
    /// The files called `part` that a partition may have.
    pub(super) parts: Vec<Leaf>,
    pub(super) part_of_input: Vec<u32>,
    pub(super) warning: Option<String>,
}

impl<'m, 'r> Merger<'m, 'r> {
    pub(super) fn new(
        survey: &'m Survey<'r>,
        additions: Additions<'m>,
        tolerance: Tolerance<'m>,
    ) -> Result<Merger<'m, 'r>, Error> {
        let first = survey.inputs[survey.first];
        survey.with_first(|table| {
            Ok(Merger {
                survey,
                additions,
                tolerance,
                first_partition: survey.planner.partition(table, first),
                shapes: vec![(
                    table.shape(additions)?,
                    table.format(),
                    table.extension(&first.path),
                )],
                shape_of_input: vec![0; survey.inputs.len()],
                warning: None,
            })
        })
    }

    /// Opens the later inputs side by side, and adds them in order. A pipe is checked in its turn.
    pub(super) fn add_all(self) -> Result<Merger<'m, 'r>, Error> {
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
            if !self.tolerance.shapes {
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
        if self.tolerance.keeps_folders || self.warning.is_some() {
            return Ok(());
        }
        let (planner, first) = (&self.survey.planner, &self.first_partition);
        let own = planner.partition(table, input);
        let is_lost = |key: &&String| {
            !contains(self.tolerance.kept_keys, key)
                && !table.has_field(key)
                && value_in(first, key) != value_in(&own, key)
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

    pub(super) fn finish(self) -> Merged {
        let run = self.survey.planner.run;
        let shapes: Vec<(Arc<dyn Shape>, _, _)> = self
            .shapes
            .into_iter()
            .map(|(shape, format, extension)| (shape.into(), format, extension))
            .collect();
        let (mut parts, mut numbers) = (Vec::new(), HashMap::new());
        let part_of = |(input, &at): (&&Input, &usize)| {
            let is_kept =
                |name: &&OsStr| self.tolerance.keeps_folders && parse_folder(name).is_some();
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
                parts.push(Leaf {
                    path: leaf_name(&folders.join(name), compression),
                    shape: Arc::clone(shape),
                    compression,
                });
                parts.len() as u32 - 1
            })
        };
        let part_of_input =
            self.survey.inputs.iter().zip(&self.shape_of_input).map(part_of).collect();
        Merged { shape: Arc::clone(&shapes[0].0), parts, part_of_input, warning: self.warning }
    }
}

pub(super) fn differs(difference: String) -> Error {
    Error::with_help(difference, WAY_OUT)
}
