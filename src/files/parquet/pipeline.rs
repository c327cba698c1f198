//! Runs a task over Parquet on all threads. Each slice becomes a row group of each output that it
//! has rows for, encoded by the thread that routed it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::{Columns, MAGIC, ParquetFile, Reading, Slice, Slices, Template};
use crate::files::input::{Sample, values_of};
use crate::files::read::{Source, can_reopen};
use crate::files::route::{Engine, Sheet, Task};
use crate::files::run::Run;
use crate::files::turns::{Queue, Ticket, lock};
use crate::files::write::Sink;
use crate::files::{Error, Place, Summary};
use crate::{Field, Router, Schema};

pub(in crate::files) struct ParquetInput<'r> {
    run: &'r Run<'r>,
    first: Arc<ParquetFile>,
}

/// The slices of all inputs, one after the other.
struct Walk<'r> {
    run: &'r Run<'r>,
    reading: Reading,
    current: Slices,
    later: &'r [PathBuf],
}

struct Writer<'w> {
    sink: Sink<'w>,
    position: u64,
    groups: Vec<(u64, Box<[u8]>)>,
}

struct Pipeline<'p, 'r, 'w> {
    run: &'r Run<'r>,
    task: &'p Task<'p>,
    template: Template,
    input: Mutex<Walk<'r>>,
    /// The totals, and where printed values go.
    totals: Queue<(Summary, Option<Sink<'w>>)>,
    outputs: Vec<Option<Queue<Writer<'w>>>>,
}

type Tickets<'q, 'w> = Vec<(usize, Ticket<'q, Writer<'w>>)>;

impl<'r> ParquetInput<'r> {
    pub(in crate::files) fn open(run: &'r Run<'r>, source: Source) -> Result<Self, Error> {
        Ok(ParquetInput { run, first: Arc::new(ParquetFile::open(source)?) })
    }

    pub(in crate::files) fn schema(&self, declared: &[Field]) -> Result<Schema, Error> {
        self.first.schema(declared)
    }

    fn start(&self, reading: Reading, tag: Option<&str>) -> Result<(Walk<'r>, Template), Error> {
        let (run, later) = (self.run, &self.run.job.inputs[1..]);
        let current = Slices::new(Arc::clone(&self.first), reading.clone())?;
        let mut template = Template::new(&self.first, tag, None)?;
        for path in later.iter().filter(|path| can_reopen(path)) {
            let file = run.without_progress(|| ParquetFile::open(Source::open(path, run)?))?;
            template.admit(&file).map_err(|difference| differ(run, path, difference))?;
        }
        Ok((Walk { run, reading, current, later }, template))
    }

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
                Some(router.clone())
            }
            _ => None,
        };
        let reading = Reading {
            fields: task.fields().into_iter().map(|(at, _)| at).collect(),
            copies: sinks.iter().any(Option::is_some),
            pruner,
            further_extents: Vec::new(),
            tag_names: tag.map_or(0, |_| task.output_names().count()),
            threads: run.threads,
        };
        let (walk, template) = crate::files::run::without_panic(|| self.start(reading, tag))?;
        let pipeline = Pipeline {
            run,
            task,
            outputs: sinks
                .into_iter()
                .map(|sink| sink.map(Writer::start).transpose())
                .collect::<Result<_, _>>()?,
            template,
            input: Mutex::new(walk),
            totals: Queue::new((Summary::new(task.streams()), printed)),
        };
        run.in_parallel(|| pipeline.work())?;
        for mut writer in pipeline.outputs.into_iter().flatten().map(Queue::into_inner) {
            writer.sink.write_all(&pipeline.template.footer(&writer.groups))?;
            writer.sink.flush()?;
        }
        Ok(pipeline.totals.into_inner().0)
    }

    /// The row, or else how many there are.
    pub(in crate::files) fn sample(
        self,
        router: &Router,
        wanted: u64,
    ) -> Result<Result<Sample, u64>, Error> {
        let fields = router.fields().map(|field| field.index()).collect();
        let (mut walk, template) = self.start(Reading { fields, ..Reading::default() }, None)?;
        let mut seen = walk.current.skip_groups(wanted - 1);
        while let Some(mut slice) = walk.next_slice(&template)? {
            let within = wanted - 1 - seen;
            seen += slice.rows as u64;
            if seen < wanted {
                continue;
            }
            let (mut row, mut values) = (Some(within as usize), Vec::new());
            slice.for_each_batch(|batch| {
                if let Some(row) = row.filter(|&row| row < batch.num_rows()) {
                    let columns = crate::vm::batch::Columns::new(&batch, router.fields())?;
                    values = values_of(&columns.row(row), router);
                }
                row = row.and_then(|row| row.checked_sub(batch.num_rows()));
                Ok(())
            })?;
            let place = Place::row(&slice.file.name, slice.before + within + 1);
            return Ok(Ok(Sample { place, text: None, values: Ok(values) }));
        }
        Ok(Err(seen))
    }
}

fn differ(run: &Run<'_>, path: &Path, difference: String) -> Error {
    let (first, second) = (run.job.inputs[0].display(), path.display());
    Error::with_help(
        format!("{first} and {second} differ: {difference}"),
        "route them in separate runs",
    )
}

impl Walk<'_> {
    fn next_slice(&mut self, template: &Template) -> Result<Option<Slice>, Error> {
        self.run.control.check()?;
        // Should an input fail, no other thread may go on to the next.
        let mut later = std::mem::take(&mut self.later);
        loop {
            if let Some(slice) = self.current.next().transpose()? {
                self.run.control.bytes_read.fetch_add(slice.stored_bytes, Relaxed);
                self.later = later;
                return Ok(Some(slice));
            }
            let Some(path) = later.split_off_first() else { return Ok(None) };
            let file = ParquetFile::open(Source::open(path, self.run)?)?;
            template.check(&file).map_err(|difference| differ(self.run, path, difference))?;
            self.current = Slices::new(Arc::new(file), self.reading.clone())?;
        }
    }
}

impl<'w> Writer<'w> {
    fn start(mut sink: Sink<'w>) -> Result<Queue<Writer<'w>>, Error> {
        // An output that cannot take Parquet says so here, before any work is done.
        sink.write_rows(MAGIC)?;
        Ok(Queue::new(Writer { sink, position: MAGIC.len() as u64, groups: Vec::new() }))
    }
}

impl<'w> Pipeline<'_, '_, 'w> {
    fn work(&self) -> Result<(), Error> {
        let (mut engine, mut sheet) = (self.task.engine(), Sheet::new(self.task.streams().len()));
        let mut bytes = Vec::new();
        loop {
            let mut input = lock(&self.input);
            let Some(mut slice) = input.next_slice(&self.template)? else { return Ok(()) };
            let turn = self.totals.ticket();
            drop(input);

            sheet.clear();
            fill_sheet(&mut sheet, &mut engine, &mut slice)?;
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
                self.write(Columns::of(&mut slice)?, &sheet, tickets, &mut bytes)?;
            }
        }
    }

    fn write(
        &self,
        mut columns: Columns,
        sheet: &Sheet,
        tickets: Tickets<'_, 'w>,
        bytes: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let mut rows = Vec::new();
        for (output, ticket) in tickets {
            self.run.control.check()?;
            rows.clear();
            if let Task::Tag { .. } = self.task {
                rows.extend(0..sheet.rows as u32);
                let names: Vec<_> = self.task.output_names().collect();
                let mut tags = vec![Vec::new(); rows.len()];
                for output in 0..names.len() {
                    sheet.selection.rows(output).for_each(|row| tags[row].push(output as u32));
                }
                columns.add_tags(&names, |row| &tags[row]);
            } else {
                sheet.selection.rows(output).for_each(|row| rows.push(row as u32));
            }
            bytes.clear();
            let entry = self.template.encode(&mut columns, &rows, bytes)?;
            ticket.serve(|writer| {
                writer.groups.push((writer.position, entry));
                writer.position += bytes.len() as u64;
                Ok(writer.sink.write_all(bytes)?)
            })?;
        }
        Ok(())
    }
}

fn fill_sheet(sheet: &mut Sheet, engine: &mut Engine, slice: &mut Slice) -> Result<(), Error> {
    if slice.is_ruled_out() {
        sheet.add_all_default(slice.rows);
        return Ok(());
    }
    slice.for_each_batch(|batch| match engine {
        Engine::Route(vm) => sheet.add_batch(sheet.rows as usize, &[], |on_failure| {
            vm.route_batch_with(&batch, on_failure)
        }),
        Engine::Print(expression, notation) => {
            for value in expression.text_batch(&batch)? {
                let value = value.as_ref().map(Option::as_deref);
                sheet.add_value(sheet.rows as usize, value, *notation);
            }
            Ok(())
        }
    })?;
    sheet.selection.close_block();
    Ok(())
}
