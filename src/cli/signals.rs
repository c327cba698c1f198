//! Ending a run on a signal: its unfinished files go, and the process then dies of that signal, so
//! that a shell which runs it in a loop stops too.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, process, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::status::Status;
use crate::files::Job;

/// A run looks at its flag between pieces of input, so it gets this long to stop by itself.
const GRACE: Duration = Duration::from_millis(250);

/// The number of the signal that has come, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A second signal changes nothing, since `timeout` sends each of its signals twice.
pub(super) fn stop_on_signals(job: &mut Job) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize)?;
        flag::register(signal, Arc::clone(&job.stop))?;
    }
    // With this caught, a file that passes `ulimit -f` is an error like a full disk.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;

    // A slow or blocked run may not see the stop flag, so this thread ends it after `GRACE`.
    let (stop, unfinished) =
        (Arc::clone(&job.stop), job.unfinished.get_or_insert_default().clone());
    let watch = move || {
        while !stop.load(Relaxed) {
            thread::sleep(GRACE);
        }
        thread::sleep(GRACE);
        // This prints nothing, as standard error may be what blocks.
        unfinished.abandon(die_if_signalled);
    };
    // Where the system has no thread to give, the run still stops at its next piece.
    _ = thread::Builder::new().spawn(watch);
    Ok(())
}

pub(super) fn die_if_signalled() {
    if let signal @ 1.. = CAUGHT.load(Relaxed) {
        _ = low_level::emulate_default_handler(signal as i32);
        process::exit(Status::Refused as i32);
    }
}

/// SIGHUP, unless it is ignored, as under `nohup`: catching it would then end a run that should go on.
#[cfg(target_os = "linux")]
fn hangup() -> Option<i32> {
    use signal_hook::consts::SIGHUP;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(mask.trim(), 16).ok()?;
    (ignored >> (SIGHUP - 1) & 1 == 0).then_some(SIGHUP)
}

/// Other systems have no safe way to ask whether SIGHUP is ignored.
#[cfg(not(target_os = "linux"))]
fn hangup() -> Option<i32> {
    None
}
