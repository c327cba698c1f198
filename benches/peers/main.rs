//! One row at a time, beside wirefilter, CEL and plain Rust.
//!
//! Each engine gets the same typed rows, and its time includes handing their values over. Before it
//! is timed, it must give each row the same streams as the others do.

#[path = "../common/mod.rs"]
mod common;
mod engines;
mod line_items;
mod orders;

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};

/// One set of streams on one set of rows.
struct Workload<'w, R> {
    group: BenchmarkGroup<'w, WallTime>,
    rows: &'w [R],
    expected: Option<Vec<u64>>,
}

impl<'w, R> Workload<'w, R> {
    fn new(criterion: &'w mut Criterion, name: &str, rows: &'w [R]) -> Workload<'w, R> {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(rows.len() as u64));
        Workload { group, rows, expected: None }
    }

    /// `route` gives a row's matches, as a bit for each stream.
    fn time(&mut self, engine: &str, mut route: impl FnMut(&'w R) -> u64) -> &mut Self {
        let rows = self.rows;
        let masks: Vec<_> = rows.iter().map(&mut route).collect();
        assert!(masks.iter().any(|&mask| mask != masks[0]), "the streams tell no rows apart");
        assert!(*self.expected.get_or_insert_with(|| masks.clone()) == masks, "{engine} disagrees");
        self.group.bench_function(engine, |timer| {
            timer.iter(|| black_box(rows).iter().fold(0, |all, row| all ^ route(row)));
        });
        self
    }
}

/// A bit for each answer.
#[inline]
fn mask(answers: impl IntoIterator<Item = bool>) -> u64 {
    answers
        .into_iter()
        .enumerate()
        .fold(0, |mask, (stream, holds)| mask | u64::from(holds) << stream)
}

criterion_group! {
    name = peers;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20);
    targets = orders::workloads, line_items::workloads
}
criterion_main!(peers);
