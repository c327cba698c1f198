//! One thread's work: it reads a piece of an input, routes it, and writes its rows.
//!
//! The thread does all of that for its piece, so the piece stays in one core's cache. Threads meet
//! only to take turns, which keeps the rows in input order: a piece has a turn in its lane, and in that
//! turn it queues up at each of its outputs.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::ledger::{Ledger, Report};
use super::merge::differs;
use super::planner::Binding;
use super::schedule::Schedule;
use super::survey::Survey;
use crate::files::Error;
use crate::files::route::{Engine, Keys, Plan, Sheet, Spool, Task, Totals};
use crate::files::run::{Run, without_panic};
use crate::files::table::{Additions, Cursor, FooterEntry, Request, Shape, Table};
use crate::files::turns::{Queue, Ticket, lock};
use crate::files::write::{
    Delivery, Depot, FileKey, Folder, Leaf, OpenOutput, Part, Sink, leaf_name,
};

/// So many finished inputs may wait for an earlier one, before all threads help with that one.
const MOST_WAITING: usize = 64;

/// A file of up to this share of a piece is likely to be one piece even if it is compressed.
const SMALL_SHARE: u64 = 4;

/// What all threads share.
pub(super) struct Pipeline<'p, 'r, 'w> {
    pub(super) run: &'p Run<'p>,
    pub(super) survey: &'p Survey<'r>,
    pub(super) additions: Additions<'p>,
    /// The open outputs by their numbers, and the shape that they have.
    pub(super) open: &'p [Option<OpenOutput<'w>>],
    pub(super) shape: Arc<dyn Shape>,
    pub(super) folder: Option<&'p Folder>,
    /// The depot that all inputs share, with each input's leaf. Without it, each has its own.
    pub(super) shared: Option<(Depot<'p>, Vec<u32>)>,
    /// Whether any output takes the rows of several inputs.
    pub(super) merges: bool,
    /// The turns of the inputs, if their order matters.
    pub(super) order: Option<&'p Queue<()>>,
    /// Whether the rows that go to `default` need only be counted.
    pub(super) may_prune: bool,
    pub(super) reports_failed: bool,
    pub(super) ledger: Mutex<Ledger<'p>>,
}

/// An input that is being read.
pub(super) struct Lane<'p> {
    position: usize,
    /// The first thread opens it, and the others wait. It is `None` if that has failed.
    opened: OnceLock<Option<Opened<'p>>>,
    /// Whether the last piece has been taken. A thread holds the lock while it reads.
    has_ended: Mutex<bool>,
    turns: Queue<Progress<'p>>,
}

struct Opened<'p> {
    table: Box<dyn Table + 'p>,
    binding: Arc<Binding>,
    depot: Option<Depot<'p>>,
}

/// What the pieces of a lane add to, each in its turn.
struct Progress<'p> {
    totals: Totals,
    log: Option<Spool>,
    /// The input's own turn, which lasts until its last piece has queued up at the outputs.
    turn: Option<Ticket<'p, ()>>,
}

/// What a thread keeps from piece to piece.
struct Worker<'p> {
    engine: Option<(Arc<Plan>, Engine<'p>)>,
    sheet: Sheet<'p>,
    keys: Keys,
    runs: Vec<Range<u32>>,
    encoded: Vec<u8>,
}

/// A piece's places in the queues of its outputs.
struct Tickets<'t, 'w> {
    open: Vec<(usize, &'t OpenOutput<'w>, Ticket<'t, Sink<'w>>)>,
    depot: Option<(Delivery<'t>, &'t Leaf, u32)>,
}

impl<'p, 'r, 'w> Pipeline<'p, 'r, 'w> {
    pub(super) fn work(&self, schedule: &Schedule<Lane<'p>>) -> Result<(), Error> {
        let streams = self.survey.plan().router.streams();
        let sheet = Sheet::new(streams, self.folder.is_some(), &*self.run.job.watcher);
        let (keys, runs, encoded) = Default::default();
        let mut worker = Worker { engine: None, sheet, keys, runs, encoded };
        loop {
            let is_crowded = lock(&self.ledger).waiting() >= MOST_WAITING;
            let needs_help =
                |lane: &Lane| is_crowded || self.order.is_some() && !self.is_small(lane);
            let Some(lane) = schedule.join(needs_help, |position| self.lane(position)) else {
                return Ok(());
            };
            let name = || self.survey.inputs[lane.position].name();
            let result = without_panic(name, || self.read(&lane, &mut worker));
            let left = schedule.leave(lane);
            result?;
            left.map_or(Ok(()), |lane| self.finish(lane))?;
        }
    }

    fn is_small(&self, lane: &Lane) -> bool {
        let size = self.survey.inputs[lane.position].size;
        size.is_some_and(|size| size <= self.run.chunk_bytes as u64 / SMALL_SHARE)
    }

    fn lane(&self, position: usize) -> Lane<'p> {
        let totals = Totals::new(self.additions.names.len());
        let turns = Queue::new(Progress { totals, log: None, turn: self.order.map(Queue::ticket) });
        Lane { position, opened: OnceLock::new(), has_ended: Mutex::new(false), turns }
    }

    fn open(&self, position: usize) -> Result<Opened<'p>, Error> {
        let ((table, binding), input) = (self.survey.take(position)?, self.survey.inputs[position]);
        if let Some(tag) = self.additions.tag
            && super::planner::contains_field(binding.plan.rules.schema.fields(), tag)
        {
            let message = format!("{} has a field `{tag}` already", input.name());
            return Err(Error::with_help(message, "give the setting `tag` another name"));
        }
        let is_unchecked = self.merges && position != self.survey.first && !input.can_reopen();
        if is_unchecked && let Some(difference) = table.difference(&*self.shape) {
            return Err(differs(difference));
        }
        let mut depot = None;
        if let (Some(folder), None) = (self.folder, &self.shared) {
            let (format, mut path) = (table.format(), leaf_name(&input.relative, None));
            let extension = table.extension(&input.path);
            if !input.can_reopen() {
                path.set_file_name(format!("input-{}.{extension}", position + 1));
            } else if extension != format.extension_for(&input.path) {
                path.set_extension(extension);
            }
            let (shape, compression) =
                (table.shape(self.additions)?.into(), self.run.compression_around(format));
            let leaf = Leaf { path: leaf_name(&path, compression), shape, compression };
            depot = Some(Depot::of_input(self.run, folder, leaf));
        }
        Ok(Opened { table, binding, depot })
    }

    fn request<'q>(&'q self, binding: &'q Binding, position: usize) -> Request<'q> {
        Request {
            fields: &binding.fields,
            projection: &binding.plan.projection,
            schema: &binding.plan.rules.schema,
            constants: &binding.constants,
            pruner: self.may_prune.then_some(&binding.plan.router),
            additions: self.additions,
            copies: self.merges || self.folder.is_some(),
            is_followed: self.merges && position + 1 < self.survey.inputs.len(),
        }
    }

    /// Works on a lane until it has no more pieces.
    fn read(&self, lane: &Lane<'p>, worker: &mut Worker<'p>) -> Result<(), Error> {
        let mut error = Error::Stopped;
        let opened =
            lane.opened.get_or_init(|| self.open(lane.position).map_err(|own| error = own).ok());
        let opened = opened.as_ref().ok_or(error)?;
        let request = self.request(&opened.binding, lane.position);
        let mut cursor = opened.table.cursor(&request);
        loop {
            let mut has_ended = lock(&lane.has_ended);
            // Should reading fail, no other thread may go on behind the gap.
            if std::mem::replace(&mut *has_ended, true) {
                return Ok(());
            }
            self.run.control.check()?;
            let is_last = cursor.advance()?;
            *has_ended = is_last;
            let turn = lane.turns.ticket();
            drop(has_ended);

            worker.route(&mut *cursor, &opened.binding, self.survey.planner.task)?;
            let tickets = turn.serve(|progress| {
                progress.turn.iter().try_for_each(|turn| turn.visit(|()| Ok(())))?;
                if cursor.enter() {
                    worker.route(&mut *cursor, &opened.binding, self.survey.planner.task)?;
                }
                cursor.leave()?;
                self.account(&mut *cursor, worker, progress)?;
                let tickets = self.queue_up(&worker.sheet, opened, lane.position);
                progress
                    .turn
                    .take_if(|_| is_last)
                    .map(|turn| turn.serve(|()| Ok(())))
                    .transpose()?;
                Ok(tickets)
            })?;
            self.write(&mut *cursor, worker, tickets)?;
        }
    }

    /// Does what depends on the pieces before: counting, placing failures, and numbering partitions.
    fn account(
        &self,
        cursor: &mut dyn Cursor,
        worker: &mut Worker,
        progress: &mut Progress,
    ) -> Result<(), Error> {
        let Worker { sheet, keys, .. } = worker;
        progress.totals.add(sheet, |row| cursor.place(row));
        if let Some(notes) = &mut sheet.notes {
            notes.drain(|row| cursor.place(row), &mut progress.log)?;
        }
        self.run.report_progress();
        for (row, reason) in sheet.failed_rows().filter(|_| self.reports_failed) {
            self.run.job.watcher.failed_row(
                &cursor.place(row),
                reason,
                cursor.text(row).as_deref(),
            );
        }
        if let Some(folder) = self.folder.filter(|_| self.has_keys()) {
            let outputs = sheet
                .selection
                .outputs()
                .filter(|&output| output != sheet.failed_output() && folder.has(output));
            keys.resolve(sheet.selection.union(outputs).rows(0), |values| {
                folder.partition(values)
            })?;
        }
        Ok(())
    }

    fn has_keys(&self) -> bool {
        matches!(self.survey.planner.task, Task::Route { by: [_, ..] })
    }

    fn queue_up<'t>(
        &'t self,
        sheet: &Sheet,
        opened: &'t Opened<'p>,
        position: usize,
    ) -> Tickets<'t, 'w> {
        let all_rows = (sheet.rows > 0).then_some(self.open.len() - 1);
        let ticket = |output: usize| {
            self.open[output].as_ref().map(|open| (output, open, open.sink.ticket()))
        };
        let depot = match &self.shared {
            Some((depot, leaves)) => Some((depot, leaves[position])),
            None => opened.depot.as_ref().map(|depot| (depot, 0)),
        };
        let is_needed = self
            .folder
            .is_some_and(|folder| sheet.selection.outputs().any(|output| folder.has(output)));
        Tickets {
            open: sheet.selection.outputs().chain(all_rows).filter_map(ticket).collect(),
            depot: depot
                .filter(|_| is_needed)
                .map(|(depot, leaf)| (depot.delivery(), &depot.leaves[leaf as usize], leaf)),
        }
    }

    fn write(
        &self,
        cursor: &mut dyn Cursor,
        worker: &mut Worker,
        tickets: Tickets<'_, 'w>,
    ) -> Result<(), Error> {
        let Worker { sheet, keys, runs, encoded, .. } = worker;
        let selection = &sheet.selection;
        if self.additions.tag.is_some() && (!tickets.open.is_empty() || tickets.depot.is_some()) {
            cursor.tag(selection)?;
        }
        for (output, open, ticket) in tickets.open {
            self.run.control.check()?;
            let part = if let Task::Print(..) = self.survey.planner.task {
                Part::new(&sheet.printed, FooterEntry::default(), open.compression)?
            } else {
                runs.clear();
                match output + 1 == self.open.len() {
                    true => runs.extend(selection.union(selection.outputs()).runs(0)),
                    false => selection.runs(output).for_each(|run| runs.push(run)),
                }
                encoded.clear();
                let entry = cursor.encode(runs, &*self.shape, encoded)?;
                Part::new(encoded, entry, open.compression)?
            };
            ticket.serve(|sink| Ok(sink.append(part)?))?;
        }
        let (Some((mut delivery, shaped, leaf)), Some(folder)) = (tickets.depot, self.folder)
        else {
            return Ok(());
        };
        for output in selection.outputs().filter(|&output| folder.has(output)) {
            self.run.control.check()?;
            let mut deliver = |partition, runs: &[Range<u32>]| {
                encoded.clear();
                let entry = cursor.encode(runs, &*shaped.shape, encoded)?;
                delivery.add(
                    FileKey { output: output as u32, partition, leaf },
                    Part::new(encoded, entry, shaped.compression)?,
                )
            };
            if self.has_keys() && output != sheet.failed_output() {
                keys.for_each_group(selection, output, |partition, runs| {
                    deliver(Some(partition), runs)
                })?;
            } else {
                runs.clear();
                runs.extend(selection.runs(output));
                deliver(None, runs)?;
            }
        }
        delivery.close()
    }

    fn finish(&self, lane: Lane<'p>) -> Result<(), Error> {
        let Opened { table, binding, depot } =
            lane.opened.into_inner().flatten().ok_or(Error::Stopped)?;
        let Progress { totals, log, .. } = lane.turns.into_inner();
        depot.iter().try_for_each(Depot::finish)?;
        let report = Report {
            input: self.survey.inputs[lane.position].name(),
            totals,
            log,
            findings: table.findings(&self.request(&binding, lane.position)),
            lacking: if table.is_empty() { Vec::new() } else { binding.lacking.clone() },
        };
        Ok(lock(&self.ledger).add(lane.position, report)?)
    }
}

impl<'p> Worker<'p> {
    /// Fills the sheet for the cursor's piece.
    fn route(
        &mut self,
        cursor: &mut dyn Cursor,
        binding: &Binding,
        task: Task<'p>,
    ) -> Result<(), Error> {
        let Worker { engine, sheet, keys, .. } = self;
        sheet.clear();
        keys.clear();
        if let Some(rows) = cursor.ruled_out() {
            sheet.add_all_default(rows);
            return Ok(());
        }
        engine.take_if(|(plan, _)| !Arc::ptr_eq(plan, &binding.plan));
        let (_, engine) = engine
            .get_or_insert_with(|| (Arc::clone(&binding.plan), Engine::new(&binding.plan, task)));
        cursor.scan(&mut |block| {
            block.with_constants(&binding.constants, |block| engine.add_block(block, sheet, keys))
        })?;
        sheet.selection.close_block();
        Ok(())
    }
}
