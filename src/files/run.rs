//! What the threads of one run share.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use super::inputs::Inputs;
use super::turns::lock;
use super::{Compression, Error, Format, Job};
use crate::coerce::Settings;
use crate::{Builder, Limits};

/// Reading and writing are done in turns, so more threads than this would only wait.
const MOST_THREADS: usize = 256;

/// What a piece of text may take of a core's cache, and what all pieces together may take.
const CHUNK_BYTES: usize = 512 << 10;
const ALL_CHUNKS_BYTES: usize = 6 << 20;
const LEAST_CHUNK_BYTES: usize = 64 << 10;

/// Positions in a piece are 32 bits wide, and a piece may hold a few long records.
const LONGEST_RECORD: usize = 1 << 29;

pub(crate) struct Run<'j> {
    pub(crate) job: &'j Job,
    pub(super) inputs: Inputs,
    pub(crate) limits: Limits,
    pub(crate) decimal_comma: bool,
    /// The spellings of NULL, from the job and from the settings.
    pub(crate) nulls: Vec<String>,
    /// Whether a condition has text beyond ASCII, and none of it is an accent on its own.
    pub(crate) has_whole_accents: bool,
    pub(crate) control: Arc<Control>,
    pub(crate) threads: usize,
    pub(crate) chunk_bytes: usize,
    /// The size of all inputs, unless one is a pipe.
    total_bytes: Option<u64>,
}

/// The part of a run that its readers hold on to.
pub(crate) struct Control {
    interrupted: Arc<AtomicBool>,
    failed: AtomicBool,
    pub(crate) bytes_read: AtomicU64,
}

impl Control {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_over = self.interrupted.load(Relaxed) || self.failed.load(Relaxed);
        if is_over { Err(Error::Stopped) } else { Ok(()) }
    }
}

impl<'j> Run<'j> {
    pub(crate) fn new(job: &'j Job, rules: &Builder) -> Result<Run<'j>, Error> {
        let Settings { mut limits, decimal_comma, .. } = rules.settings;
        limits.record_bytes = limits.record_bytes.min(LONGEST_RECORD);
        let threads = job.threads.or_else(|| thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZero::get).min(MOST_THREADS);
        let share = (ALL_CHUNKS_BYTES / threads).clamp(LEAST_CHUNK_BYTES, CHUNK_BYTES);
        let chunk_bytes = job.buffer_bytes.map_or(share, NonZero::get).min(LONGEST_RECORD);
        let inputs = match job.reader {
            Some(_) => Inputs::stream(&job.inputs[0]),
            None => Inputs::list(&job.inputs)?,
        };
        let control = Arc::new(Control {
            interrupted: Arc::clone(&job.stop),
            failed: AtomicBool::new(false),
            bytes_read: AtomicU64::new(0),
        });
        let conditions = rules.streams.iter().map(|(_, source)| &*source.text);
        let texts =
            conditions.chain(rules.settings.parameters.values().map(|value| value.content()));
        let texts: Vec<_> = texts.filter(|text| !text.is_ascii()).collect();
        let is_accent = |char| ('\u{300}'..='\u{36f}').contains(&char);
        let has_whole_accents =
            !texts.is_empty() && !texts.iter().any(|text| text.contains(is_accent));
        Ok(Run {
            job,
            limits,
            decimal_comma: decimal_comma || rules.settings.thousands == Some('.'),
            nulls: [&job.nulls[..], &rules.settings.nulls].concat(),
            has_whole_accents,
            control,
            threads,
            chunk_bytes,
            total_bytes: inputs.files.iter().map(|input| input.size).sum(),
            inputs,
        })
    }

    /// How whole outputs of this format are compressed.
    pub(crate) fn compression_around(&self, format: Format) -> Option<Compression> {
        self.job.compression.filter(|_| format != Format::Parquet)
    }

    pub(crate) fn report_progress(&self) {
        self.job.watcher.progress(self.control.bytes_read.load(Relaxed), self.total_bytes);
    }

    /// Does not count what `work` reads, as that will be read again.
    pub(crate) fn without_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.control.bytes_read.load(Relaxed);
        let result = work();
        self.control.bytes_read.store(before, Relaxed);
        result
    }

    /// Does `work` for each item, on all threads.
    pub(crate) fn for_each<T>(
        &self,
        items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let (count, items) = (items.len(), Mutex::new(items));
        self.on_threads(count, || std::iter::from_fn(|| lock(&items).next()).try_for_each(&work))
    }

    /// Runs `work` on every thread, or on `most` if that is fewer. The first error stops them all.
    pub(crate) fn on_threads(
        &self,
        most: usize,
        work: impl Fn() -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let guarded = || {
            let result = catch_unwind(AssertUnwindSafe(&work));
            let result =
                result.unwrap_or_else(|cause| Err(Error::of_panic("internal error", &*cause)));
            self.control.failed.fetch_or(result.is_err(), Relaxed);
            result.err()
        };
        let errors: Vec<_> = thread::scope(|scope| {
            // Where the system has no more threads to give, fewer do the same work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, guarded).ok();
            let helpers: Vec<_> = (1..self.threads.min(most)).map_while(spawn).collect();
            let own = guarded();
            helpers.into_iter().filter_map(|helper| helper.join().ok()?).chain(own).collect()
        });
        let cause = errors.into_iter().min_by_key(|error| matches!(error, Error::Stopped));
        cause.map_or(Ok(()), Err)
    }
}

/// The Parquet library panics at some kinds of damage. `name` gives the name of the input.
pub(crate) fn without_panic<T>(
    name: impl FnOnce() -> String,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| {
        Err(Error::of_panic(
            &format!("{} could not be decoded, and may be damaged", name()),
            &*cause,
        ))
    })
}
