//! A service that swaps in recompiled rules while its workers keep routing.
//!
//! Compiling happens off the workers' threads. Each worker gets the new router as a message, and
//! changes over between two rows, so no row sees a mix of old and new rules and none waits.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use rowshunt::{CompileError, Router, Schema};

fn compile(limit: &str) -> Result<Router, CompileError> {
    Router::builder(&Schema::parse("total int")?)
        .stream("large", format!("total > {limit}"))
        .build()
}

/// Routes made-up rows until the sender goes away.
fn work(worker: usize, first: &Router, updates: &Receiver<Router>) {
    let (mut vm, mut rows, mut large) = (first.vm(), 0u64, 0u64);
    for total in (0..1000).cycle() {
        rows += 1;
        large += u64::from(vm.route(&[total.into()]).mask().contains(0));
        let update = updates.try_recv();
        if !matches!(update, Err(TryRecvError::Empty)) {
            println!("worker {worker}: {large} of {rows} rows were large");
            let Ok(router) = update else { return };
            (vm, rows, large) = (router.vm(), 0, 0);
        }
    }
}

fn main() -> Result<(), CompileError> {
    let first = &compile("100")?;
    thread::scope(|scope| {
        let workers = [0, 1].map(|worker| {
            let (sender, updates) = mpsc::channel();
            scope.spawn(move || work(worker, first, &updates));
            sender
        });
        for limit in ["500", "not valid (", "900"] {
            match compile(limit) {
                Ok(router) => workers.iter().for_each(|worker| _ = worker.send(router.clone())),
                Err(error) => eprintln!("{error}\nThe rules in force stay."),
            }
            thread::sleep(Duration::from_millis(50));
        }
    });
    Ok(())
}
