//! Loading cases and tables, the engines that run them, and reporting.

use std::collections::HashMap;
use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use rowshunt::{Builder, Failure, Router, Schema};
use serde_json::Value as Json;

/// How a row is routed: whether it matches the only stream, or why it fails.
pub type Route = Result<bool, Failure>;

pub struct Table {
    pub schema: Schema,
    pub batch: RecordBatch,
}

impl Table {
    fn load(path: &Path) -> Table {
        let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let reader =
            ParquetRecordBatchReaderBuilder::try_new(file).unwrap().with_batch_size(1 << 20);
        let batch = reader.build().unwrap().next().unwrap().unwrap();
        Table { schema: Schema::from_arrow(&batch.schema()), batch }
    }

    /// Routes the rows by a router of one stream, on the row VM and on the batch VM.
    pub fn routes(&self, router: &Router) -> [(&'static str, Vec<Route>); 2] {
        let (mut vm, rows) = (router.vm(), 0..self.batch.num_rows());
        let batch = vm.route_batch(&self.batch).unwrap();
        let mut by_batch: Vec<_> = batch.stream(0).values().iter().map(Ok).collect();
        for (row, failure) in batch.failures() {
            by_batch[*row] = Err(failure.clone());
        }
        let by_row = rows.map(|row| {
            let outcome = vm.route_batch_row(&self.batch, row).unwrap();
            outcome.failures().first().cloned().map_or(Ok(outcome.mask().contains(0)), Err)
        });
        [("row", by_row.collect()), ("batch", by_batch)]
    }

    /// A builder with the optimizer off, and one with it on.
    pub fn builders(&self) -> [(&'static str, Builder); 2] {
        let builder = Router::builder(&self.schema);
        [("plain", builder.clone().optimize(false)), ("optimized", builder)]
    }
}

pub fn folder(corpus: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(corpus)
}

fn cases(corpus: &str) -> Vec<Json> {
    let mut files: Vec<_> = match std::env::var_os("CASES_FILE") {
        Some(file) => vec![file.into()],
        None => fs::read_dir(folder(corpus).join("cases"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect(),
    };
    files.sort();
    let wanted = std::env::var("CASES").unwrap_or_default();
    let lines: Vec<_> = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let cases = lines
        .iter()
        .flat_map(|text| text.lines())
        .map(|line| serde_json::from_str::<Json>(line).unwrap());
    cases.filter(|case| case["id"].as_str().unwrap_or_default().contains(&wanted)).collect()
}

/// Checks each case of a corpus against its table, and panics if any gives a mismatch.
///
/// A case's table is the name of a stored one, or the path of a file that has a `.parquet` twin.
pub fn run(corpus: &str, check: impl Fn(&Json, &Table) -> Result<(), String>) {
    run_as(corpus, corpus, check);
}

/// The same, with a `name` of its own for the list of mismatches.
pub fn run_as(name: &str, corpus: &str, check: impl Fn(&Json, &Table) -> Result<(), String>) {
    let (cases, mut tables, mut mismatches) = (cases(corpus), HashMap::new(), Vec::new());
    assert!(!cases.is_empty(), "no case was chosen");
    for case in &cases {
        let name = case["table"].as_str().unwrap();
        let path = || folder(corpus).join("tables").join(name).with_extension("parquet");
        let table = tables.entry(name).or_insert_with(|| Table::load(&path()));
        let result = catch_unwind(AssertUnwindSafe(|| check(case, table)));
        if let Err(mismatch) = result.unwrap_or_else(|_| Err("panicked".to_owned())) {
            let condition = case.get("expr").unwrap_or(&case["xml"]);
            mismatches.push(format!("{} {name} {condition} {mismatch}\n", case["id"]));
        }
    }
    let list = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-mismatches.txt"));
    fs::write(&list, mismatches.concat()).unwrap();
    let first = mismatches[..mismatches.len().min(10)].concat();
    let (failed, all) = (mismatches.len(), cases.len());
    assert!(
        failed == 0,
        "{failed} of {all} cases differ, as listed in {}:\n{first}",
        list.display()
    );
}
