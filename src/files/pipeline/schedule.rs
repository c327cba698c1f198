//! Which input a thread works on.
//!
//! Threads work on different inputs where they can, so that files are opened and decompressed side by
//! side. Where the inputs share outputs, an input has to wait for the one before it. Threads then work
//! on one large input together, and go ahead only from a small one.

use std::sync::{Arc, Mutex};

use crate::files::turns::lock;

pub(super) struct Schedule<L> {
    board: Mutex<Board<L>>,
    count: usize,
}

struct Board<L> {
    /// The position of the next input to open.
    next: usize,
    /// The inputs that have pieces left, oldest first.
    open: Vec<Arc<L>>,
}

impl<L> Schedule<L> {
    pub(super) fn new(count: usize) -> Schedule<L> {
        Schedule { board: Mutex::new(Board { next: 0, open: Vec::new() }), count }
    }

    /// The oldest input that `needs_help`, or else a new one, or else the oldest that is still open.
    /// Inputs are activated in their order.
    pub(super) fn join(
        &self,
        needs_help: impl Fn(&L) -> bool,
        new: impl FnOnce(usize) -> L,
    ) -> Option<Arc<L>> {
        let Board { next, open } = &mut *lock(&self.board);
        if let Some(active) = open.iter().find(|active| *next == self.count || needs_help(active)) {
            return Some(Arc::clone(active));
        }
        let active = (*next < self.count).then(|| Arc::new(new(*next)))?;
        *next += 1;
        open.push(Arc::clone(&active));
        Some(active)
    }

    /// Leaves an input that has no more pieces. The last thread to leave gets the input, to finish it.
    pub(super) fn leave(&self, active: Arc<L>) -> Option<L> {
        lock(&self.board).open.retain(|other| !Arc::ptr_eq(other, &active));
        Arc::into_inner(active)
    }
}
