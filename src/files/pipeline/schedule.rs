//! Which input a thread works on. An input that is being read is a lane.
//!
//! Threads work on different inputs where they can, so that files are opened and decompressed side by
//! side. Where the inputs share outputs, a lane has to wait for the one before it. Threads then work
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
    /// The lanes that have pieces left, oldest first.
    open: Vec<Arc<L>>,
}

impl<L> Schedule<L> {
    pub(super) fn new(count: usize) -> Schedule<L> {
        Schedule { board: Mutex::new(Board { next: 0, open: Vec::new() }), count }
    }

    /// The oldest lane that `needs_help`, or else a new one, or else the oldest that is still open.
    /// Lanes are made in the order of their inputs.
    pub(super) fn join(
        &self,
        needs_help: impl Fn(&L) -> bool,
        new: impl FnOnce(usize) -> L,
    ) -> Option<Arc<L>> {
        let Board { next, open } = &mut *lock(&self.board);
        if let Some(lane) = open.iter().find(|lane| *next == self.count || needs_help(lane)) {
            return Some(Arc::clone(lane));
        }
        let lane = (*next < self.count).then(|| Arc::new(new(*next)))?;
        *next += 1;
        open.push(Arc::clone(&lane));
        Some(lane)
    }

    /// Leaves a lane that has no more pieces. The last thread to leave gets the lane, to finish it.
    pub(super) fn leave(&self, lane: Arc<L>) -> Option<L> {
        lock(&self.board).open.retain(|other| !Arc::ptr_eq(other, &lane));
        Arc::into_inner(lane)
    }
}
