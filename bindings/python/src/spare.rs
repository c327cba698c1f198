//! Scratch space for a router that any thread may call.

use std::sync::Mutex;

/// Keeps one warm `T`. A call that finds it in use, on another thread or further up its own stack,
/// makes its own rather than wait, so nothing can deadlock with the GIL.
pub(crate) struct Spare<T>(Mutex<T>);

impl<T> Spare<T> {
    pub(crate) fn new(spare: T) -> Spare<T> {
        Spare(Mutex::new(spare))
    }

    #[inline]
    pub(crate) fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let (mut kept, mut own);
        work(match self.0.try_lock() {
            Ok(spare) => {
                kept = spare;
                &mut kept
            }
            Err(_) => {
                own = make();
                &mut own
            }
        })
    }
}
