//! Runs a task over Parquet on all threads. Each slice becomes a row group of each output that it
//! has rows for, encoded by the thread that routed it.

use std::error::Error as StdError;
use std::io;
use std::sync::Mutex;

use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;

use super::ParquetInput;
use super::column;
use super::file::Slice;
use super::statistics::extent;
use super::template::Template;
use super::writer::Writer;
use crate::Router;
use crate::files::route::{Engine, Sheet, Task};
use crate::files::run::Run;
use crate::files::turns::{Queue, Ticket, lock};
use crate::files::write::Sink;
use crate::files::{Error, Place, Summary};

struct Pipeline<'p, 'r, 'w> {
    run: &'r Run<'r>,
    task: &'p Task<'p>,
    fields: Vec<(usize, String)>,
    template: Template,
    /// Only where the rows of `default` are not written.
    pruner: Option<&'p Router>,
    input: Mutex<ParquetInput<'r>>,
    /// The totals, and where printed values go.
    totals: Queue<(Summary, Option<Sink<'w>>)>,
    outputs: Vec<Option<Queue<Writer<'w>>>>,
}

type Tickets<'q, 'w> = Vec<(usize, Ticket<'q, Writer<'w>>)>;

impl ParquetInput<'_> {
    pub(in crate::files) fn run(
        self,
        task: &Task,
        mut sinks: Vec<Option<Sink<'_>>>,
    ) -> Result<Summary, Error> {
        let run = self.run;
        let (tag, printed) = match task {
            Task::Copy { .. } => (None, None),
            Task::Tag { column, .. } => (Some(*column), None),
            Task::Print(..) => (None, sinks.pop().flatten()),
        };
        let pruner = match task {
            Task::Copy { router, .. }
                if sinks.get(router.streams().len()).is_none_or(Option::is_none) =>
            {
                Some(router)
            }
            _ => None,
        };
        let template = Template::new(&self.first, tag).map_err(unwritable)?;
        let start = |sink| template.start(sink).map(Queue::new).map_err(unwritable);
        let outputs = sinks.into_iter().map(|sink| sink.map(start).transpose());
        let pipeline = Pipeline {
            run,
            task,
            fields: task.fields(),
            outputs: outputs.collect::<Result<_, _>>()?,
            template,
            pruner,
            input: Mutex::new(self),
            totals: Queue::new((Summary::new(task.streams()), printed)),
        };
        run.in_parallel(|| pipeline.work())?;
        for writer in pipeline.outputs.into_iter().flatten().map(Queue::into_inner) {
            pipeline.template.finish(writer).map_err(unwritable)?;
        }
        Ok(pipeline.totals.into_inner().0)
    }
}

impl<'w> Pipeline<'_, '_, 'w> {
    fn work(&self) -> Result<(), Error> {
        let (mut engine, mut sheet) = (self.task.engine(), Sheet::new(self.task.streams().len()));
        loop {
            let mut input = lock(&self.input);
            let Some(slice) = input.next_slice()? else { return Ok(()) };
            let turn = self.totals.ticket();
            drop(input);

            sheet.clear();
            self.fill_sheet(&mut sheet, &mut engine, &slice)
                .map_err(|e| slice.file.unreadable(e))?;
            let tickets = turn.serve(|(summary, printed)| {
                let place_of = |row| Place::row(&slice.file.name, slice.before + row as u64 + 1);
                summary.add(&sheet, place_of);
                self.run.report_progress();
                for (row, reason) in sheet.failed_rows().filter(|_| self.task.reports_failed()) {
                    self.run.job.watcher.failed_row(&place_of(row), reason, None);
                }
                printed.iter_mut().try_for_each(|sink| sink.write_rows(&sheet.printed))?;
                Ok(sheet.take_tickets(&self.outputs, matches!(self.task, Task::Tag { .. })))
            })?;
            if !tickets.is_empty() {
                self.write(&slice, &sheet, tickets)?;
            }
        }
    }

    fn fill_sheet(
        &self,
        sheet: &mut Sheet,
        engine: &mut Engine,
        slice: &Slice,
    ) -> Result<(), Box<dyn StdError + Send + Sync>> {
        if self
            .pruner
            .is_some_and(|router| router.rules_out(|field| extent(&slice.file, slice.group, field)))
        {
            sheet.add_all_default(slice.rows.len());
            return Ok(());
        }
        for batch in slice.batches(&self.fields)? {
            match engine {
                Engine::Route(vm) => sheet.add_batch(sheet.rows as usize, &[], |on_failure| {
                    vm.route_batch_with(&batch?, on_failure)
                })?,
                Engine::Print(expression, notation) => {
                    for value in expression.text_batch(&batch?)? {
                        let value = value.as_ref().map(Option::as_deref);
                        sheet.add_value(sheet.rows as usize, value, *notation);
                    }
                }
            }
        }
        sheet.selection.close_block();
        if sheet.rows != slice.rows.len() as u64 {
            return Err("a column has another number of rows than its row group".into());
        }
        Ok(())
    }

    fn write(&self, slice: &Slice, sheet: &Sheet, tickets: Tickets<'_, 'w>) -> Result<(), Error> {
        let columns = (0..slice.group().num_columns()).map(|at| column::decode(slice, at));
        let columns: Result<Vec<_>, _> = columns.collect();
        let mut columns = columns.map_err(|error| slice.file.unreadable(error))?;
        let (template, mut rows) = (&self.template, Vec::new());
        for (output, ticket) in tickets {
            self.run.control.check()?;
            rows.clear();
            let tags = if let Task::Tag { .. } = self.task {
                rows.extend(0..sheet.rows as u32);
                let names: Vec<_> = self.task.output_names().map(ByteArray::from).collect();
                Some(template.encode_tags(&sheet.selection, &names).map_err(unwritable)?)
            } else {
                sheet.selection.rows(output).for_each(|row| rows.push(row as u32));
                None
            };
            let mut encoded = template.encode(&mut columns, &rows).map_err(unwritable)?;
            encoded.extend(tags);
            ticket.serve(|writer| writer.append(encoded, rows.len()).map_err(unwritable))?;
        }
        Ok(())
    }
}

/// A sink's own error, which names it, if that is the cause.
fn unwritable(error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => cause,
        other => other.into(),
    };
    match cause.downcast::<io::Error>() {
        Ok(error) => Error::Io(*error),
        Err(other) => Error::unusable(format!("cannot write Parquet: {other}")),
    }
}
