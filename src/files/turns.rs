//! Lets threads use a resource in the order in which they asked for it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Error;

pub(crate) struct Queue<T> {
    issued: AtomicU64,
    desk: Mutex<Desk<T>>,
    advanced: Condvar,
}

struct Desk<T> {
    serving: u64,
    /// The threads that are waiting. Waking nobody would still cost a system call.
    waiting: usize,
    /// An earlier turn failed or was given up, so a later one would leave a gap in the rows.
    is_broken: bool,
    resource: T,
}

/// A place in a queue. Dropping it unserved fails all later ones, so no thread waits for ever.
pub(crate) struct Ticket<'q, T> {
    queue: &'q Queue<T>,
    number: u64,
    succeeded: bool,
}

impl<T> Queue<T> {
    pub(crate) fn new(resource: T) -> Queue<T> {
        let desk = Mutex::new(Desk { serving: 0, waiting: 0, is_broken: false, resource });
        Queue { issued: AtomicU64::new(0), desk, advanced: Condvar::new() }
    }

    pub(crate) fn ticket(&self) -> Ticket<'_, T> {
        let number = self.issued.fetch_add(1, Ordering::Relaxed);
        Ticket { queue: self, number, succeeded: false }
    }

    pub(crate) fn into_inner(self) -> T {
        self.desk.into_inner().unwrap_or_else(PoisonError::into_inner).resource
    }
}

impl<'q, T> Ticket<'q, T> {
    /// Waits until all earlier tickets are done, uses the resource, and ends the turn.
    pub(crate) fn serve<R>(
        mut self,
        work: impl FnOnce(&mut T) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let result = self.visit(work);
        self.succeeded = result.is_ok();
        result
    }

    /// As [`Ticket::serve`], but the turn goes on.
    pub(crate) fn visit<R>(
        &self,
        work: impl FnOnce(&mut T) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut desk = self.wait();
        if desk.is_broken { Err(Error::Stopped) } else { work(&mut desk.resource) }
    }

    fn wait(&self) -> MutexGuard<'q, Desk<T>> {
        let mut desk = lock(&self.queue.desk);
        while desk.serving != self.number {
            desk.waiting += 1;
            desk = self.queue.advanced.wait(desk).unwrap_or_else(PoisonError::into_inner);
            desk.waiting -= 1;
        }
        desk
    }
}

impl<T> Drop for Ticket<'_, T> {
    fn drop(&mut self) {
        let mut desk = self.wait();
        desk.serving += 1;
        desk.is_broken |= !self.succeeded;
        if desk.waiting > 0 {
            drop(desk);
            self.queue.advanced.notify_all();
        }
    }
}

/// A thread that panics stops the run with its own error, so poison adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
