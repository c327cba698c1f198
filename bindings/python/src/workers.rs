//! Sharing one call's work among threads.
//!
//! The threads last only for the call. A pool would not survive the forks of `multiprocessing` and
//! of Spark's workers.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::thread;
use std::time::Instant;

/// Starting and joining a thread takes some 50 µs, so each must have several times that to do.
const LEAST_PICOS_FOR_A_THREAD: u64 = 250_000_000;

/// The guess for a first call, which is about what ten conditions take.
const FIRST_PICOS_FOR_A_ROW: u64 = 10_000;

/// One kind of work, with the time that a row of it last took.
pub(crate) struct Work {
    picos_for_a_row: AtomicU64,
}

impl Default for Work {
    fn default() -> Work {
        Work { picos_for_a_row: FIRST_PICOS_FOR_A_ROW.into() }
    }
}

impl Work {
    /// How many of at `most` threads are worth starting for so many `rows`.
    pub(crate) fn threads_for(&self, rows: usize, most: usize) -> usize {
        let picos = self.picos_for_a_row.load(Relaxed).saturating_mul(rows as u64);
        (picos / LEAST_PICOS_FOR_A_THREAD).clamp(1, most as u64) as usize
    }

    /// Does `jobs`, which come to so many `rows`, and gives their results in order. The calling
    /// thread works with `own`, and each other thread with a `fresh` state.
    pub(crate) fn run<Job: Sync, State, T: Send>(
        &self,
        (jobs, rows): (&[Job], usize),
        threads: usize,
        (own, fresh): (&mut State, impl Fn() -> State + Sync),
        work: impl Fn(&mut State, &Job) -> T + Sync,
    ) -> Vec<T> {
        let (next, nanos) = (AtomicUsize::new(0), AtomicU64::new(0));
        let take_jobs = |state: &mut State| {
            let start = Instant::now();
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let done = numbers.map_while(|at| Some((at, work(state, jobs.get(at)?))));
            let done: Vec<_> = done.collect();
            nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            done
        };
        let mut done = thread::scope(|scope| {
            // If the system refuses a thread, the others take its share.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || take_jobs(&mut fresh()));
            let helpers: Vec<_> = (1..threads.min(jobs.len())).flat_map(spawn).collect();
            let mut done = take_jobs(own);
            for helper in helpers {
                done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            done
        });
        if let Some(picos) = (nanos.into_inner() * 1000).checked_div(rows as u64) {
            self.picos_for_a_row.store(picos, Relaxed);
        }
        done.sort_unstable_by_key(|&(at, _)| at);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
