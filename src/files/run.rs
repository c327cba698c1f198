//! What the threads of one run share.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

use super::read::open_regular;
use super::{Error, Job};
use crate::coerce::Settings;
use crate::{Builder, Limits};

/// More would only take turns.
const MOST_THREADS: usize = 256;

/// What a piece of text may take of a core's cache, and what all pieces together may take.
const CHUNK_BYTES: usize = 512 << 10;
const ALL_CHUNKS_BYTES: usize = 6 << 20;
const LEAST_CHUNK_BYTES: usize = 64 << 10;

/// Positions in a piece are 32 bits wide, and a piece may hold a few long records.
const LONGEST_RECORD: usize = 1 << 29;

pub(crate) struct Run<'j> {
    pub(crate) job: &'j Job,
    pub(crate) limits: Limits,
    pub(crate) decimal_comma: bool,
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
    pub(crate) fn new(job: &'j Job, rules: &Builder) -> Run<'j> {
        let Settings { mut limits, decimal_comma, .. } = rules.settings;
        limits.record_bytes = limits.record_bytes.min(LONGEST_RECORD);
        let threads = job.threads.or_else(|| thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZero::get).min(MOST_THREADS);
        let share = (ALL_CHUNKS_BYTES / threads).clamp(LEAST_CHUNK_BYTES, CHUNK_BYTES);
        let chunk_bytes = job.buffer_bytes.map_or(share, NonZero::get).min(LONGEST_RECORD);
        let sizes = job.inputs.iter().map(|path| Some(open_regular(path)?.metadata().ok()?.len()));
        let control = Arc::new(Control {
            interrupted: Arc::clone(&job.stop),
            failed: AtomicBool::new(false),
            bytes_read: AtomicU64::new(0),
        });
        let conditions = rules.streams.iter().map(|(_, source)| &*source.text);
        let texts = conditions.chain(rules.settings.parameters.values().map(String::as_str));
        let texts: Vec<_> = texts.filter(|text| !text.is_ascii()).collect();
        let is_accent = |char| ('\u{300}'..='\u{36f}').contains(&char);
        let has_whole_accents =
            !texts.is_empty() && !texts.iter().any(|text| text.contains(is_accent));
        Run {
            job,
            limits,
            decimal_comma,
            has_whole_accents,
            control,
            threads,
            chunk_bytes,
            total_bytes: sizes.sum(),
        }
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

    /// Runs `work` on every thread. The first error stops them all.
    pub(crate) fn in_parallel(
        &self,
        work: impl Fn() -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let guarded = || {
            let result = without_panic(&work);
            self.control.failed.fetch_or(result.is_err(), Relaxed);
            result.err()
        };
        let errors: Vec<_> = thread::scope(|scope| {
            // Where the system has no more threads to give, fewer do the same work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, guarded).ok();
            let helpers: Vec<_> = (1..self.threads).map_while(spawn).collect();
            let own = guarded();
            helpers.into_iter().filter_map(|helper| helper.join().ok()?).chain(own).collect()
        });
        let cause = errors.into_iter().min_by_key(|error| matches!(error, Error::Stopped));
        cause.map_or(Ok(()), Err)
    }
}

/// The Parquet library panics at some kinds of damage.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::unusable("the input could not be decoded; is it damaged?")))
}
