//! One thread's work: it reads a piece of an input, routes it, and writes its rows.
//!
//! The thread does all of that for its piece, so the piece stays in one core's cache. Threads meet
//! only to take turns, which keeps the rows in input order: a piece has a turn in its input, and in that
//! turn it queues up at each of its outputs.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::active::{ActiveInput, Opened, Pipeline, Progress};
use super::planner::Binding;
use super::schedule::Schedule;
use crate::files::Error;
use crate::files::route::{Engine, Keys, Plan, Sheet, Task};
use crate::files::run::without_panic;
use crate::files::table::{FooterEntry, PieceCursor};
use crate::files::turns::{Ticket, lock};
use crate::files::write::{Delivery, FileKey, OpenOutput, Part, Sink};

/// So many finished inputs may wait for an earlier one, before all threads help with that one.
const MOST_WAITING: usize = 64;

/// A file of up to this share of a piece is likely to be one piece even if it is compressed.
const SMALL_SHARE: u64 = 4;

/// What a thread keeps from piece to piece.
pub(super) struct Worker<'t, 'p, 'r, 'w> {
    pipeline: &'t Pipeline<'p, 'r, 'w>,
    engine: Option<(Arc<Plan>, Engine<'p>)>,
    sheet: Sheet<'p>,
    keys: Keys,
    runs: Vec<Range<u32>>,
    encoded: Vec<u8>,
}

/// A piece's places in the queues of its outputs.
struct Tickets<'t, 'w> {
    open: Vec<(usize, &'t OpenOutput<'w>, Ticket<'t, Sink<'w>>)>,
    /// The piece's delivery to a depot, and the number of its input's path end there.
    depot: Option<(Delivery<'t>, u32)>,
}

impl<'t, 'p, 'r, 'w> Worker<'t, 'p, 'r, 'w> {
    pub(super) fn new(pipeline: &'t Pipeline<'p, 'r, 'w>) -> Self {
        let streams = pipeline.survey.plan().router.streams();
        let sheet = Sheet::new(streams, pipeline.folder.is_some(), &*pipeline.run.job.watcher);
        let (keys, runs, encoded) = Default::default();
        Worker { pipeline, engine: None, sheet, keys, runs, encoded }
    }

    pub(super) fn work(&mut self, schedule: &Schedule<ActiveInput<'p>>) -> Result<(), Error> {
        let pipeline = self.pipeline;
        let input = |active: &ActiveInput| pipeline.survey.inputs[active.position];
        let is_small = |size| size <= pipeline.run.chunk_bytes as u64 / SMALL_SHARE;
        loop {
            let is_crowded = lock(pipeline.ledger).waiting() >= MOST_WAITING;
            let needs_help = |active: &ActiveInput| {
                is_crowded || pipeline.mode.is_ordered && !input(active).size.is_some_and(is_small)
            };
            let Some(active) = schedule.join(needs_help, |position| pipeline.activate(position))
            else {
                return Ok(());
            };
            let result = without_panic(|| input(&active).name(), || self.drain(&active));
            let left = schedule.leave(active);
            result?;
            left.map_or(Ok(()), |active| pipeline.finish(active))?;
        }
    }

    /// Takes pieces from an input until it has no more.
    fn drain(&mut self, active: &ActiveInput<'p>) -> Result<(), Error> {
        let (pipeline, opened) = (self.pipeline, self.pipeline.opened(active)?);
        let request = pipeline.request(&opened.binding, active.position);
        let cursor = &mut *opened.table.cursor(&request);
        loop {
            let mut has_ended = lock(&active.has_ended);
            // Should reading fail, no other thread may go on behind the gap.
            if mem::replace(&mut *has_ended, true) {
                return Ok(());
            }
            pipeline.run.control.check()?;
            let is_last = cursor.advance()?;
            *has_ended = is_last;
            let turn = active.turns.ticket();
            drop(has_ended);

            self.route(cursor, &opened.binding)?;
            let tickets = turn.serve(|progress| {
                // The inputs before this one must have queued up all their rows.
                progress.turn.iter().try_for_each(|turn| turn.visit(|()| Ok(())))?;
                if cursor.enter() {
                    self.route(cursor, &opened.binding)?;
                }
                cursor.leave()?;
                self.account(cursor, progress)?;
                let tickets = self.queue_up(opened, active.position);
                match progress.turn.take_if(|_| is_last) {
                    Some(turn) => turn.serve(|()| Ok(tickets)),
                    None => Ok(tickets),
                }
            })?;
            self.write(cursor, tickets)?;
        }
    }

    /// Fills the sheet for the cursor's piece.
    fn route(&mut self, cursor: &mut dyn PieceCursor, binding: &Binding) -> Result<(), Error> {
        let Worker { pipeline, engine, sheet, keys, .. } = self;
        sheet.clear();
        keys.clear();
        if let Some(rows) = cursor.ruled_out() {
            sheet.add_all_default(rows);
            return Ok(());
        }
        let Binding { plan, constants, .. } = binding;
        engine.take_if(|(own, _)| !Arc::ptr_eq(own, plan));
        let (_, engine) = engine.get_or_insert_with(|| {
            (Arc::clone(plan), Engine::new(plan, pipeline.survey.planner.task))
        });
        cursor.scan(&mut |block| {
            block.with_constants(constants, |block| engine.add_block(block, sheet, keys))
        })?;
        sheet.selection.close_block();
        Ok(())
    }

    /// Does what depends on the pieces before: counting, placing failures, and numbering partitions.
    fn account(
        &mut self,
        cursor: &mut dyn PieceCursor,
        progress: &mut Progress,
    ) -> Result<(), Error> {
        let Worker { pipeline: Pipeline { run, mode, folder, .. }, sheet, keys, .. } = self;
        progress.totals.add(sheet, |row| cursor.place(row));
        if let Some(notes) = &mut sheet.notes {
            notes.drain(|row| cursor.place(row), &mut progress.log)?;
        }
        run.report_progress();
        for (row, reason) in sheet.failed_rows().filter(|_| mode.reports_failed) {
            let (place, text) = (cursor.place(row), cursor.text(row));
            run.job.watcher.failed_row(&place, reason, text.as_deref());
        }
        if let Some(folder) = folder.filter(|_| mode.has_keys) {
            let is_partitioned =
                |&output: &usize| output != sheet.failed_output() && folder.has(output);
            let rows = sheet.selection.union(sheet.selection.outputs().filter(is_partitioned));
            keys.resolve(rows.rows(0), |values| folder.partition(values))?;
        }
        Ok(())
    }

    fn queue_up<'q>(&self, opened: &'q Opened<'p>, position: usize) -> Tickets<'q, 'w> {
        let (Pipeline { open, folder, shared, .. }, selection) =
            (self.pipeline, &self.sheet.selection);
        let all_rows = (self.sheet.rows > 0).then_some(open.len() - 1);
        let ticket =
            |output: usize| open[output].as_ref().map(|open| (output, open, open.sink.ticket()));
        let depot = match shared {
            Some((depot, path_ends)) => Some((*depot, path_ends[position])),
            None => opened.depot.as_ref().map(|depot| (depot, 0)),
        };
        let is_needed =
            folder.is_some_and(|folder| selection.outputs().any(|output| folder.has(output)));
        Tickets {
            open: selection.outputs().chain(all_rows).filter_map(ticket).collect(),
            depot: depot
                .filter(|_| is_needed)
                .map(|(depot, path_end)| (depot.delivery(), path_end)),
        }
    }

    fn write(
        &mut self,
        cursor: &mut dyn PieceCursor,
        tickets: Tickets<'_, 'w>,
    ) -> Result<(), Error> {
        let Worker { pipeline, sheet, runs, encoded, .. } = self;
        let selection = &sheet.selection;
        if pipeline.additions.tag.is_some() && (!tickets.open.is_empty() || tickets.depot.is_some())
        {
            cursor.tag(selection)?;
        }
        for (output, open, ticket) in tickets.open {
            pipeline.run.control.check()?;
            let part = if let Task::Print(..) = pipeline.survey.planner.task {
                Part::new(&sheet.printed, FooterEntry::default(), open.compression)?
            } else {
                match output + 1 == pipeline.open.len() {
                    true => selection.union(selection.outputs()).list_runs(0, runs),
                    false => selection.list_runs(output, runs),
                }
                encoded.clear();
                let entry = cursor.encode(runs, &*pipeline.shape, encoded)?;
                Part::new(encoded, entry, open.compression)?
            };
            ticket.serve(|sink| Ok(sink.append(part)?))?;
        }
        tickets
            .depot
            .map_or(Ok(()), |(delivery, path_end)| self.deliver(cursor, delivery, path_end))
    }

    fn deliver(
        &mut self,
        cursor: &mut dyn PieceCursor,
        mut delivery: Delivery,
        path_end: u32,
    ) -> Result<(), Error> {
        let Worker { pipeline, sheet, keys, runs, encoded, .. } = self;
        let depot = delivery.depot;
        let own = &depot.path_ends[path_end as usize];
        for output in sheet.selection.outputs().filter(|&output| depot.folder.has(output)) {
            let mut add = |partition, runs: &[Range<u32>]| {
                pipeline.run.control.check()?;
                encoded.clear();
                let entry = cursor.encode(runs, &*own.shape, encoded)?;
                let file = FileKey { output: output as u32, partition, path_end };
                delivery.add(file, Part::new(encoded, entry, own.compression)?)
            };
            if pipeline.mode.has_keys && output != sheet.failed_output() {
                keys.for_each_group(&sheet.selection, output, |partition, runs| {
                    add(Some(partition), runs)
                })?;
            } else {
                sheet.selection.list_runs(output, runs);
                add(None, runs)?;
            }
        }
        delivery.close()
    }
}
