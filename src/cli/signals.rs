//! Ending a run on Ctrl-C or SIGTERM, without leaving a file behind.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{process, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Status;
use crate::files::Job;

/// A run looks at its flag between pieces of input, so it gets this long to stop by itself.
const GRACE: Duration = Duration::from_millis(250);

/// The first signal ends the run and removes its unfinished files. A second ends it at once.
pub(super) fn stop_on_signals(job: &mut Job) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, Status::Refused as i32, Arc::clone(&job.stop))?;
        flag::register(signal, Arc::clone(&job.stop))?;
    }
    // With this caught, a file that passes `ulimit -f` is an error like a full disk.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;

    // Slow rows, or an output that nobody reads, can keep a run from looking for a long time.
    let (stop, unfinished) =
        (Arc::clone(&job.stop), job.unfinished.get_or_insert_default().clone());
    let watch = move || {
        while !stop.load(Relaxed) {
            thread::sleep(GRACE);
        }
        thread::sleep(GRACE);
        // It says nothing, as standard error may be what blocks.
        unfinished.abandon(|| process::exit(Status::Refused as i32));
    };
    // Where the system has no thread to give, the run still stops at its next piece.
    _ = thread::Builder::new().spawn(watch);
    Ok(())
}
