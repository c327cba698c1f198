//! Other projects' pipelines, exports and golden data sets, which are not stored here.
//!
//! Run this with `cargo test --test real_pipelines`. It reads `hop/pipelines/` and `streamsets/`
//! in the folder that `CONFORMANCE` names, by default `../shared/conformance`.

use std::fs;
use std::path::{Path, PathBuf};

use rowshunt::files::Job;
use rowshunt::{Builder, Dialect, Rules};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

fn shared(path: &str) -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/conformance");
    let path = std::env::var_os("CONFORMANCE").map_or_else(default, PathBuf::from).join(path);
    assert!(path.exists(), "{} is absent; set CONFORMANCE", path.display());
    path
}

fn hop(path: &str) -> PathBuf {
    shared(&format!("hop/pipelines/hop/{path}"))
}

fn rules(pipeline: &str, step: Option<&str>) -> Rules {
    Rules::read(hop(pipeline), step).unwrap()
}

#[test]
fn every_filter_loads_with_its_targets_and_its_condition() {
    let filters = fs::read_to_string(shared("hop/pipelines/filters.jsonl")).unwrap();
    let filters: Vec<Json> =
        filters.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(filters.len(), 71);
    let mut refusals = Vec::new();
    for filter in &filters {
        let file = shared(&format!("hop/pipelines/{}", filter["file"].as_str().unwrap()));
        let rules = Rules::read(file, filter["transform"].as_str()).unwrap();
        refusals.extend(
            Builder::default().rules(&rules).build().err().map(|error| error.message().to_owned()),
        );

        // An earlier pipeline sets this variable.
        let builder = Builder::default().parameter("Profile.Use", "dev").rules(&rules);
        let targets = [filter["true"].as_str().or(Some("true")), filter["false"].as_str()];
        assert_eq!(
            builder.build().unwrap().streams(),
            Vec::from_iter(targets.into_iter().flatten())
        );
        let sql = |xml| builder.convert(xml, Dialect::Sql).unwrap().text().to_owned();
        assert_eq!(sql(rules.streams().next().unwrap().1), sql(filter["xml"].as_str().unwrap()));
    }
    assert_eq!(refusals, ["the parameter `Profile.Use` is not defined"]);
}

/// Splits a file, and gives the folder of its streams.
fn split(rules: &Rules, input: &Path) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let summary = Job::new([input]).split(&Builder::default().rules(rules), &folder).unwrap();
    assert_eq!(summary.failed, 0);
    folder
}

/// The one output whose name starts with `stream`.
fn output(folder: &TempDir, stream: &str) -> PathBuf {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let mut named = files.filter(|file| file.file_name().to_string_lossy().starts_with(stream));
    named.next().unwrap().path()
}

/// The header and the rows, without Hop's padding.
fn table(path: &Path, delimiter: u8) -> (Vec<String>, Vec<Vec<String>>) {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .from_path(path)
        .unwrap();
    let header = reader.headers().unwrap().iter().map(String::from).collect();
    (header, reader.deserialize().map(Result::unwrap).collect())
}

/// Compares the golden data set's columns, in any order of rows.
fn assert_golden(output: &Path, golden: &str) {
    let ((header, rows), (columns, mut expected)) =
        (table(output, b';'), table(&hop(golden), b','));
    // A data set of one column may have its own name for it.
    let position =
        |name: &String| header.iter().position(|known| known == name || header.len() == 1);
    let columns: Vec<_> = columns.iter().map(|name| position(name).unwrap()).collect();
    let mut found: Vec<Vec<_>> =
        rows.iter().map(|row| columns.iter().map(|&at| row[at].clone()).collect()).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{golden}");
}

#[test]
fn customers_go_where_hop_sends_them() {
    for (folder, pipeline, step, input, stream, golden) in [
        ("transforms", "0057-filter-rows-basic", None, "100", "true", "golden-filter-rows-basic"),
        (
            "transforms",
            "0057-filter-rows-targets",
            Some("FL and housenr>100"),
            "100",
            "True",
            "golden-filter-rows-basic",
        ),
        ("spark-native", "0003-filter-rows", None, "1k", "true", "0003-filter-rows-golden"),
        ("spark-native", "0005-filter-targets", None, "1k", "True", "0005-filter-true-golden"),
        ("spark-native", "0005-filter-targets", None, "1k", "False", "0005-filter-false-golden"),
    ] {
        let rules = rules(&format!("{folder}/{pipeline}.hpl"), step);
        let streams = split(&rules, &hop(&format!("{folder}/files/customers-{input}.txt")));
        assert_golden(&output(&streams, stream), &format!("{folder}/datasets/{golden}.csv"));
    }
}

/// The first column of a pipeline's Data Grid.
fn grid(pipeline: &str) -> Vec<String> {
    let text = fs::read_to_string(hop(pipeline)).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let lines = document.descendants().filter(|node| node.has_tag_name("line"));
    lines.map(|line| line.first_element_child().unwrap().text().unwrap().to_owned()).collect()
}

#[test]
fn an_injected_condition_gives_the_golden_rows() {
    let rules =
        Rules::parse(&grid("mdi/0022-filter-rows-parent.hpl")[0], "injected", None).unwrap();
    let streams = split(&rules, &hop("mdi/files/customers-100.txt"));
    assert_golden(&output(&streams, "true"), "mdi/datasets/golden-filter-rows.csv");
}

#[test]
fn data_grids_give_the_golden_rows_through_each_filter() {
    let chain = [("Filter > 0", "TRUE 1"), ("Filter <= 50", "TRUE 2"), ("Filter >= 10", "FALSE 3")];
    for (pipeline, field, steps, golden) in [
        ("0057-filter-rows-basic-old", "value", &[("Filter rows", "true")][..], "filter-rows-old"),
        ("0036-rows-filter-disabled-hop", "FIELD_INTEGER", &chain[..], "rows-filters-disabled-hop"),
    ] {
        let (pipeline, folder) =
            (format!("transforms/{pipeline}.hpl"), tempfile::tempdir().unwrap());
        let rows = folder.path().join("rows.csv");
        fs::write(&rows, format!("{field}\n{}\n", grid(&pipeline).join("\n"))).unwrap();
        for (step, stream) in steps {
            fs::copy(output(&split(&rules(&pipeline, Some(step)), &rows), stream), &rows).unwrap();
        }
        assert_golden(&rows, &format!("transforms/datasets/golden-{golden}.csv"));
    }
}

#[test]
fn transformer_exports_route_in_legacy_mode() {
    let differs = |to: Json| json!({"orig_City": "Rome", "dest_City": to});
    let takes = |days: Json| json!({"product_lead_time": days});
    for (file, stream, rows) in [
        ("filter", "Calculate distance", [json!("Oslo"), json!("Rome"), Json::Null].map(differs)),
        ("selector", "Get Avg Lead Time", [json!(21), json!(20), json!("long")].map(takes)),
    ] {
        let rules =
            Rules::read(shared(&format!("streamsets/transformer-{file}.json")), None).unwrap();
        let router = Builder::default().rules(&rules).build().unwrap();
        assert_eq!(router.streams(), [stream]);
        assert_eq!(rows.map(|row| router.vm().route(&row).is_default()), [false, true, true]);
    }
    let refusal = Rules::read(shared("streamsets/data-collector-selector.json"), None).unwrap_err();
    assert!(refusal.message().contains("Data Collector"));
}
