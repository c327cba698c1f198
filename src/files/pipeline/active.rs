//! An input while it is being read, and what the threads of a run share.

use std::sync::{Arc, Mutex, OnceLock};

use super::ledger::{Ledger, Report};
use super::merge::differs;
use super::mode::Mode;
use super::planner::Binding;
use super::survey::Survey;
use crate::files::Error;
use crate::files::route::{Spool, Totals};
use crate::files::run::Run;
use crate::files::table::{Additions, Request, Shape, Table};
use crate::files::turns::{Queue, Ticket, lock};
use crate::files::write::{Depot, Folder, OpenOutput, PathEnd, compressed_name};

pub(super) struct Pipeline<'p, 'r, 'w> {
    pub(super) run: &'p Run<'p>,
    pub(super) survey: &'p Survey<'r>,
    pub(super) mode: Mode,
    /// Whether any output takes the rows of several inputs.
    pub(super) merges: bool,
    pub(super) additions: Additions<'p>,
    /// The open outputs by their numbers, and the shape that they have.
    pub(super) open: &'p [Option<OpenOutput<'w>>],
    pub(super) shape: Arc<dyn Shape>,
    pub(super) folder: Option<&'p Folder>,
    /// The depot that all inputs share, with the end of each input's paths. Without it, each has its own.
    pub(super) shared: Option<(&'p Depot<'p>, &'p [u32])>,
    /// The turns of the inputs, where their order matters.
    pub(super) order: &'p Queue<()>,
    pub(super) ledger: &'p Mutex<Ledger>,
}

pub(super) struct ActiveInput<'p> {
    /// The position of its input.
    pub(super) position: usize,
    /// The first thread opens the input while the others wait. This is `None` if that has failed.
    opened: OnceLock<Option<Opened<'p>>>,
    /// Whether the last piece has been taken. A thread holds the lock while it reads.
    pub(super) has_ended: Mutex<bool>,
    pub(super) turns: Queue<Progress<'p>>,
}

pub(super) struct Opened<'p> {
    pub(super) table: Box<dyn Table + 'p>,
    pub(super) binding: Arc<Binding>,
    /// The input's own depot, if the folder mirrors the inputs.
    pub(super) depot: Option<Depot<'p>>,
}

/// What the pieces of an input add to, each in its turn.
pub(super) struct Progress<'p> {
    pub(super) totals: Totals,
    pub(super) log: Option<Spool>,
    /// The input's own turn, which lasts until its last piece has queued up at the outputs.
    pub(super) turn: Option<Ticket<'p, ()>>,
}

impl<'p> Pipeline<'p, '_, '_> {
    /// Inputs must be activated in their order.
    pub(super) fn activate(&self, position: usize) -> ActiveInput<'p> {
        let totals = Totals::new(self.additions.names.len());
        let turn = self.mode.is_ordered.then(|| self.order.ticket());
        let turns = Queue::new(Progress { totals, log: None, turn });
        ActiveInput { position, opened: OnceLock::new(), has_ended: Mutex::new(false), turns }
    }

    /// Only the thread that fails to open the input gets the cause.
    pub(super) fn opened<'l>(&self, active: &'l ActiveInput<'p>) -> Result<&'l Opened<'p>, Error> {
        let mut error = Error::Stopped;
        let opened = active
            .opened
            .get_or_init(|| self.open(active.position).map_err(|own| error = own).ok());
        opened.as_ref().ok_or(error)
    }

    fn open(&self, position: usize) -> Result<Opened<'p>, Error> {
        let ((table, binding), input) = (self.survey.take(position)?, self.survey.inputs[position]);
        binding.plan.check_tag(self.additions.tag, &input.name())?;
        let is_unchecked = self.merges && position != self.survey.first && !input.can_reopen();
        if is_unchecked && let Some(difference) = table.difference(&*self.shape) {
            return Err(differs(difference));
        }
        let depot = match (self.folder, self.shared) {
            (Some(folder), None) => {
                Some(Depot::of_input(self.run, folder, self.mirror(&*table, position)?))
            }
            _ => None,
        };
        Ok(Opened { table, binding, depot })
    }

    /// The file that an input has in each stream's folder. A pipe has no name of its own.
    fn mirror(&self, table: &dyn Table, position: usize) -> Result<PathEnd, Error> {
        let (input, format) = (self.survey.inputs[position], table.format());
        let (mut path, extension) =
            (compressed_name(&input.relative, None), table.extension(&input.path));
        if !input.can_reopen() {
            path = format!("input-{}.{extension}", position + 1).into();
        } else if extension != format.extension_for(&input.path) {
            path.set_extension(extension);
        }
        let (shape, compression) =
            (table.shape(self.additions)?.into(), self.run.compression_around(format));
        Ok(PathEnd { path: compressed_name(&path, compression), shape, compression })
    }

    pub(super) fn request<'q>(&'q self, binding: &'q Binding, position: usize) -> Request<'q> {
        Request {
            pruner: self.mode.may_prune.then_some(&binding.plan.router),
            additions: self.additions,
            copies: self.merges || self.folder.is_some(),
            is_followed: self.merges && position + 1 < self.survey.inputs.len(),
            ..binding.request()
        }
    }

    /// Completes the files of an input that all threads have left, and reports on it.
    pub(super) fn finish(&self, active: ActiveInput<'p>) -> Result<(), Error> {
        let Opened { table, binding, depot } =
            active.opened.into_inner().flatten().ok_or(Error::Stopped)?;
        let Progress { totals, log, .. } = active.turns.into_inner();
        depot.iter().try_for_each(Depot::finish)?;
        let report = Report {
            input: self.survey.inputs[active.position].name(),
            totals,
            log,
            findings: table.findings(&binding.request()),
            lacking: if table.is_empty() { Vec::new() } else { binding.lacking.clone() },
        };
        Ok(lock(self.ledger).add(active.position, report)?)
    }
}
