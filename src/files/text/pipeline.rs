//! Runs a task over text on all threads, and writes the results in input order.
//!
//! A thread routes its piece on the guess that it starts with a record. Its turn shows whether that
//! was so, and if not (the cut fell inside a quoted cell) it routes the piece again.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};

use super::TextInput;
use super::head::{Head, Layout};
use super::json::KeysSeen;
use super::oddities::Oddities;
use super::position::Position;
use super::reader::PieceReader;
use super::tag::Tagger;
use super::worker::Worker;
use crate::files::read::encode;
use crate::files::route::{Sheet, Task};
use crate::files::run::Run;
use crate::files::turns::{Queue, lock};
use crate::files::write::Sink;
use crate::files::{Error, Place, Summary};

struct Pipeline<'p, 'r, 'w> {
    run: &'r Run<'r>,
    task: &'p Task<'p>,
    head: Head,
    fields: Vec<(usize, String)>,
    tagger: Option<Tagger>,
    encoding: &'static Encoding,
    input: Mutex<TextInput<'r>>,
    totals: Queue<Totals>,
    /// Whether the last turn ended inside a record, so that the next guess would be wrong.
    is_inside_record: AtomicBool,
    /// Each has a queue of its own, so that threads can write to different ones at once.
    outputs: Vec<Option<Queue<Sink<'w>>>>,
    keys_seen: Mutex<KeysSeen>,
}

/// What the pieces add to, each in its turn.
struct Totals {
    position: Position,
    summary: Summary,
    oddities: Oddities,
}

impl TextInput<'_> {
    pub(in crate::files) fn run(
        self,
        task: &Task,
        mut sinks: Vec<Option<Sink<'_>>>,
    ) -> Result<Summary, Error> {
        let run = self.run;
        let (mut head, mut tagger, mut encoding) = (Vec::new(), None, self.head.encoding);
        match task {
            Task::Copy { .. } => head.extend(&self.head.text),
            Task::Tag { column, .. } => {
                let tagger = tagger.insert(Tagger::new(&self.head, column, task.output_names())?);
                tagger.write_head(&self.head.text, run.job.has_header, &mut head);
            }
            Task::Print(..) => encoding = UTF_8,
        }
        let head = encode(&head, encoding);
        sinks.iter_mut().flatten().try_for_each(|sink| sink.write_rows(&head))?;

        let pipeline = Pipeline {
            run,
            task,
            head: self.head.clone(),
            fields: task.fields(),
            tagger,
            encoding,
            totals: Queue::new(Totals {
                position: Position::new(self.head.end()),
                summary: Summary::new(task.streams()),
                oddities: Oddities::default(),
            }),
            is_inside_record: AtomicBool::new(false),
            input: Mutex::new(self),
            outputs: sinks.into_iter().map(|sink| sink.map(Queue::new)).collect(),
            keys_seen: Mutex::default(),
        };
        run.in_parallel(|| pipeline.work())?;

        pipeline.outputs.into_iter().flatten().try_for_each(|queue| queue.into_inner().flush())?;
        let Totals { mut summary, oddities, .. } = pipeline.totals.into_inner();
        summary.warnings = std::mem::take(&mut lock(&pipeline.input).warnings);
        if matches!(pipeline.head.layout, Layout::Json) && summary.rows > 0 {
            summary.warnings.extend(lock(&pipeline.keys_seen).warnings(&task.projection()));
        }
        summary.warnings.extend(oddities.warnings());
        Ok(summary)
    }
}

impl Pipeline<'_, '_, '_> {
    fn work(&self) -> Result<(), Error> {
        let mut reader =
            PieceReader::new(&self.head, &self.fields, self.task.projection(), self.run);
        if let Task::Tag { column, .. } = self.task {
            reader.reserve_key(column);
        }
        let mut worker = Worker::new(self.task, self.tagger.as_ref());
        let (mut bytes, mut gathered) = (Vec::new(), Vec::new());
        loop {
            let mut input = lock(&self.input);
            let Some(chunk) = input.next_chunk(&mut bytes)? else { break };
            let turn = self.totals.ticket();
            drop(input);

            let may_guess = !self.is_inside_record.load(Relaxed);
            if may_guess {
                worker.fill_sheet(&mut reader, &bytes, chunk.is_last);
            }
            let tickets = turn.serve(|Totals { position, summary, oddities }| {
                if position.enter(&chunk, &mut bytes) || !may_guess {
                    worker.fill_sheet(&mut reader, &bytes, chunk.is_last);
                }
                let start = position.place.clone();
                position.leave(&chunk, &bytes, &reader, self.run.limits.record_bytes)?;
                self.is_inside_record.store(position.is_inside_record(), Relaxed);
                summary.add(&worker.sheet, reader.places(&bytes, &start));
                oddities
                    .add(&reader.oddities, chunk.is_last, |row| reader.places(&bytes, &start)(row));
                self.report(&worker.sheet, &reader, &bytes, &start);
                Ok(worker.sheet.take_tickets(&self.outputs, !worker.sheet.printed.is_empty()))
            })?;

            for (output, ticket) in tickets {
                let rows = if worker.sheet.printed.is_empty() {
                    gathered.clear();
                    let runs = worker.sheet.selection.runs(output);
                    runs.for_each(|run| gathered.extend_from_slice(&bytes[reader.span(run)]));
                    &gathered
                } else {
                    &worker.sheet.printed
                };
                let rows = encode(rows, self.encoding);
                ticket.serve(|sink| Ok(sink.write_rows(&rows)?))?;
            }
        }
        if let Some(keys) = reader.keys_seen() {
            lock(&self.keys_seen).merge(keys);
        }
        Ok(())
    }

    fn report(&self, sheet: &Sheet, reader: &PieceReader, bytes: &[u8], start: &Place) {
        self.run.report_progress();
        if self.task.reports_failed() {
            let mut place_of = reader.places(bytes, start);
            for (row, reason) in sheet.failed_rows() {
                let text = reader.show(bytes, row);
                self.run.job.watcher.failed_row(&place_of(row), reason, Some(&text));
            }
        }
    }
}
