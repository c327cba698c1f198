//! Runs a task over text on all threads, and writes the results in input order.
//!
//! A thread routes its piece on the guess that it starts with a record. Its turn shows whether that
//! was so, and if not (the cut fell inside a quoted cell) it routes the piece again.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use encoding_rs::{Encoding, UTF_8};

use super::TextInput;
use super::head::Layout;
use super::json::KeysSeen;
use super::lines::split_line_end;
use super::oddities::{Found, Oddities};
use super::reader::{Position, Reader, Syntax};
use super::tag::Tagger;
use super::worker::Worker;
use crate::files::read::encode;
use crate::files::route::{Sheet, Task};
use crate::files::run::Run;
use crate::files::turns::{Queue, lock};
use crate::files::write::Sink;
use crate::files::{Error, Place, Summary};

const SPACED_CELLS: &str = "the space behind each delimiter is part of a cell's text; \
    compare trim(field), and give --null ' ' for blank cells";

struct Pipeline<'p, 'r, 'w> {
    run: &'r Run<'r>,
    task: &'p Task<'p>,
    layout: Layout,
    fields: Vec<(usize, String)>,
    tagger: Option<Tagger<'p>>,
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
        let (run, layout) = (self.run, self.head.layout.clone());
        let (mut head, mut tagger, mut encoding) = (Vec::new(), None, self.head.encoding);
        match task {
            Task::Copy { .. } => head.extend(&self.head.text),
            Task::Tag { router, column } => {
                let tagger = tagger.insert(Tagger::new(&layout, column, router.streams()));
                tagger.write_head(&self.head.text, run.job.has_header, &mut head);
            }
            Task::Print(..) => encoding = UTF_8,
        }
        let head = encode(&head, encoding);
        sinks.iter_mut().flatten().try_for_each(|sink| sink.write_rows(&head))?;

        let pipeline = Pipeline {
            run,
            task,
            layout,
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
        summary.warnings = match pipeline.layout {
            Layout::Json if summary.rows > 0 => {
                lock(&pipeline.keys_seen).warnings(&task.projection())
            }
            Layout::Csv(header) if header.is_spaced => vec![SPACED_CELLS.to_owned()],
            _ => Vec::new(),
        };
        summary.warnings.extend(oddities.warnings());
        Ok(summary)
    }
}

impl Pipeline<'_, '_, '_> {
    fn work(&self) -> Result<(), Error> {
        let mut reader = Reader::new(&self.layout, &self.fields, self.task.projection(), self.run);
        let mut worker = Worker::new(self.task, self.tagger.as_ref());
        let (mut bytes, mut gathered) = (Vec::new(), Vec::new());
        loop {
            let mut input = lock(&self.input);
            let Some(chunk) = input.next_chunk(&mut bytes)? else { break };
            let turn = self.totals.ticket();
            drop(input);

            let route = |reader: &mut Reader, worker: &mut Worker, bytes: &[u8]| {
                worker.fill_sheet(reader, bytes, chunk.is_last);
                Found::in_piece(bytes, reader, &self.layout, self.run.has_whole_accents)
            };
            let may_guess = !self.is_inside_record.load(Relaxed);
            let guessed = may_guess.then(|| route(&mut reader, &mut worker, &bytes));
            let tickets = turn.serve(|Totals { position, summary, oddities }| {
                let is_continued = position.enter(&chunk, &mut bytes);
                let found = guessed.filter(|_| !is_continued);
                let found = found.unwrap_or_else(|| route(&mut reader, &mut worker, &bytes));
                let start = position.place.clone();
                position.leave(&chunk, &bytes, &reader, self.run.limits.record_bytes)?;
                self.is_inside_record.store(position.is_inside_record(), Relaxed);
                summary.add(&worker.sheet, reader.places(&bytes, &start));
                oddities.add(&found, chunk.is_last, |row| reader.places(&bytes, &start)(row));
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
        if let Syntax::Json(reader) = reader.syntax {
            lock(&self.keys_seen).merge(reader.keys_seen());
        }
        Ok(())
    }

    fn report(&self, sheet: &Sheet, reader: &Reader, bytes: &[u8], start: &Place) {
        self.run.report_progress();
        if self.task.reports_failed() {
            let mut place_of = reader.places(bytes, start);
            for (row, reason) in sheet.failed_rows() {
                let (text, _) = split_line_end(&bytes[reader.span(row..row + 1)]);
                let text = String::from_utf8_lossy(text);
                self.run.job.watcher.failed_row(&place_of(row), reason, Some(&text));
            }
        }
    }
}
