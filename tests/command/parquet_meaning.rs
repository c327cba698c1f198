//! What a Parquet file's metadata says of its values: in conditions, in outputs, and where inputs
//! are merged.
//!
//! pandas 3.1 wrote the ordered categories `low < mid < high` and `high < mid < low`, with an index
//! named `order` that counts from 100 in fives. DuckDB 2.0 wrote the UUIDs and intervals.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::*;
use arrow_schema::{DataType, Field, Schema};
use arrow_select::concat::concat_batches;
use parquet::file::metadata::KeyValue;
use serde_json::json;

use crate::parquet_files::{encoded, groups_of, open, read};
use crate::scratch::Scratch;

const PANDAS: &[u8] = include_bytes!("written_elsewhere/pandas.parquet");
const PANDAS_REVERSED: &[u8] = include_bytes!("written_elsewhere/pandas_reversed.parquet");
const DUCKDB: &[u8] = include_bytes!("written_elsewhere/duckdb.parquet");

fn with_pair(batch: &RecordBatch, key: &str, value: impl ToString) -> Vec<u8> {
    let pair = KeyValue::new(key.to_owned(), value.to_string());
    encoded(batch, groups_of(10).set_key_value_metadata(Some(vec![pair])))
}

fn as_spark(batch: &RecordBatch, fields: serde_json::Value) -> Vec<u8> {
    let schema = json!({"type": "struct", "fields": fields});
    with_pair(batch, "org.apache.spark.sql.parquet.row.metadata", schema)
}

fn one_column(field: Field, values: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_new(Schema::new(vec![field]).into(), vec![Arc::new(values)]).unwrap()
}

fn numbers(name: &str) -> RecordBatch {
    one_column(Field::new(name, DataType::Int64, false), Int64Array::from(vec![1, 2]))
}

#[test]
fn categories_keep_their_order_and_a_named_index_its_values() {
    let scratch = Scratch::with("in.parquet", PANDAS);
    let route = ["route", "in.parquet", "in.parquet", "--stream", "s=level <> 'mid'", "--out", "."];
    scratch.run(&route).ends_with(0);
    let reader = open(&scratch, "s.parquet");
    let pandas: serde_json::Value =
        serde_json::from_str(reader.schema().metadata().get("pandas").unwrap()).unwrap();
    assert_eq!(pandas["index_columns"], json!(["order"]));
    let first = reader.with_row_groups(vec![0]).build().unwrap().next().unwrap().unwrap();
    let categories = first["level"].as_any_dictionary().values().as_string::<i64>();
    assert_eq!(categories, &LargeStringArray::from(vec!["low", "mid", "high"]));
    let index = read(&scratch, "s.parquet")["order"].as_primitive::<Int64Type>().clone();
    assert_eq!(index.values(), &[100, 110, 100, 110]);
}

#[test]
fn a_uuid_is_its_text_and_an_interval_has_its_months() {
    let scratch = Scratch::with("in.parquet", DUCKDB);
    let id = "f47ac10b-58cc-4372-a567-0e02b2c3d479";
    scratch.run(&["eval", "ids[0]", "in.parquet"]).prints(&format!("{id}\nNULL\n"));
    let count = ["route", "in.parquet", "--stream", &format!("s=id = '{id}'"), "--count"];
    scratch.run(&count).prints("s\t1\ndefault\t1\nfailed\t0\n");
    scratch
        .run(&["eval", "TIMESTAMP '2024-01-01' + span", "in.parquet"])
        .prints("2025-03-04 00:00:04\n2024-01-02 00:00:00\n");
}

#[test]
fn sparks_intervals_are_intervals() {
    let columns: [(_, ArrayRef); 3] = [
        ("months", Arc::new(Int32Array::from(vec![14, -1]))),
        ("time", Arc::new(Int64Array::from(vec![90_000_000, 0]))),
        ("days", Arc::new(Int64Array::from(vec![172_800_000_000, 0]))),
    ];
    let fields = json!([
        {"name": "months", "type": "interval year to month"},
        {"name": "time", "type": "interval day to second"},
        {"name": "days", "type": "interval day"},
    ]);
    let scratch = Scratch::with(
        "in.parquet",
        as_spark(&RecordBatch::try_from_iter(columns).unwrap(), fields),
    );
    scratch.run(&["eval", "days", "in.parquet"]).prints("INTERVAL '2' DAY\nINTERVAL '0' DAY\n");
    for condition in
        ["months > INTERVAL 1 YEAR", "time = INTERVAL 90 SECONDS", "days > INTERVAL 1 DAY"]
    {
        let count = ["route", "in.parquet", "--stream", &format!("s={condition}"), "--count"];
        scratch.run(&count).prints("s\t1\ndefault\t1\nfailed\t0\n");
    }
}

#[test]
fn a_collated_column_is_copied_but_not_tested() {
    let names =
        one_column(Field::new("name", DataType::Utf8, true), StringArray::from(vec!["Ann"]));
    let metadata = json!({"__COLLATIONS": {"name": "spark.UTF8_LCASE"}});
    let fields = json!([{"name": "name", "type": "string", "metadata": metadata}]);
    let scratch = Scratch::with("in.parquet", as_spark(&names, fields));
    let route = |stream| scratch.run(&["route", "in.parquet", "--stream", stream, "--out", "out"]);
    route("s=name = 'ann'").refused_with("has the collation UTF8_LCASE");
    route("s=true").ends_with(0);
}

#[test]
fn inputs_that_differ_in_nullability_and_field_ids_merge() {
    let table = |is_nullable: [bool; 3], id: &str| {
        let values =
            |at: usize| Arc::new(Int32Array::from(vec![Some(1), (!is_nullable[at]).then_some(2)]));
        let member = Field::new("member", DataType::Int32, is_nullable[0]);
        let nulls = is_nullable[1].then(|| vec![false, true].into());
        let outer = StructArray::new(vec![member].into(), vec![values(0)], nulls);
        let id = HashMap::from([("PARQUET:field_id".to_owned(), id.to_owned())]);
        let fields = vec![
            Field::new("outer", outer.data_type().clone(), is_nullable[1]),
            Field::new("flat", DataType::Int32, is_nullable[2]).with_metadata(id),
        ];
        RecordBatch::try_new(Schema::new(fields).into(), vec![Arc::new(outer), values(2)]).unwrap()
    };
    let tables =
        [table([false; 3], "1"), table([true, false, true], "2"), table([false, true, false], "1")];
    let scratch = Scratch::new();
    for (name, table) in ["a.parquet", "b.parquet", "c.parquet"].into_iter().zip(&tables) {
        scratch.write(name, encoded(table, groups_of(10)));
    }
    scratch
        .run(&["route", "a.parquet", "b.parquet", "c.parquet", "--stream", "s=true", "--out", "."])
        .ends_with(0);
    scratch
        .run(&["eval", "array(outer IS NULL, outer.member IS NULL, flat IS NULL)", "s.parquet"])
        .prints(
            "[false, false, false]\n[false, false, false]\n[false, false, false]\n\
             [false, true, true]\n[true, true, false]\n[false, false, false]\n",
        );
    let merged = read(&scratch, "s.parquet");
    let flat: Vec<_> = tables.iter().map(|table| table.project(&[1]).unwrap()).collect();
    assert_eq!(&merged["flat"], concat_batches(&flat[1].schema(), &flat).unwrap().column(0));
    assert!(merged.schema().field(1).metadata().is_empty());
}

#[test]
fn inputs_that_mean_different_things_are_refused_with_the_first_difference() {
    let plain = |batch: &RecordBatch| encoded(batch, groups_of(10));
    let period = |frequency: &str| {
        let pairs =
            [("ARROW:extension:name", "pandas.period"), ("ARROW:extension:metadata", frequency)];
        let metadata = HashMap::from(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())));
        let field = Field::new("n", DataType::Int64, false).with_metadata(metadata);
        plain(&one_column(field, Int64Array::from(vec![19_000])))
    };
    let ints = one_column(Field::new("n", DataType::Int32, false), Int32Array::from(vec![1]));
    let interval = as_spark(&numbers("n"), json!([{"name": "n", "type": "interval day"}]));
    let unit = |unit| with_pair(&numbers("n"), "unit", unit);
    for (a, b, difference) in [
        (plain(&numbers("n")), plain(&numbers("m")), "column 1 is `n` in the first and `m`"),
        (plain(&numbers("n")), plain(&ints), "column `n` is Int64 in the first and Int32"),
        (plain(&numbers("n")), interval, "interval day in the second"),
        (period("M"), period("D"), "of column `n` is `M` in the first and `D`"),
        (unit("kg"), unit("lb"), "`unit` is `kg` in the first and `lb`"),
        (PANDAS.to_vec(), PANDAS_REVERSED.to_vec(), "ordered categories of column `level`"),
    ] {
        let scratch = Scratch::with("a.parquet", a);
        scratch.write("b.parquet", b);
        scratch
            .run(&["route", "a.parquet", "b.parquet", "--stream", "s=true", "--out", "out"])
            .refused_with(difference);
    }
}

#[test]
fn a_logical_type_from_the_future_is_kept() {
    let dates = one_column(Field::new("d", DataType::Date32, false), Date32Array::from(vec![7]));
    let options =
        parquet::arrow::arrow_writer::ArrowWriterOptions::new().with_skip_arrow_metadata(true);
    let mut writer =
        parquet::arrow::ArrowWriter::try_new_with_options(Vec::new(), dates.schema(), options)
            .unwrap();
    writer.write(&dates).unwrap();
    let mut file = writer.into_inner().unwrap();
    // The name, the converted type DATE and the logical type DATE, which becomes number 9.
    let annotations = [1, b'd', 0x25, 12, 0x4C, 0x6C];
    let at = memchr::memmem::find(&file, &annotations).unwrap();
    // Field 7, the scale, takes the place of the converted type.
    let future = [1, b'd', 0x35, 0, 0x3C, 0x9C];
    file[at..][..future.len()].copy_from_slice(&future);
    let scratch = Scratch::with("in.parquet", file);
    scratch.run(&["route", "in.parquet", "--stream", "s=d = 7", "--out", "."]).ends_with(0);
    assert!(memchr::memmem::find(&scratch.bytes("s.parquet"), &future).is_some());
    scratch.run(&["eval", "d", "s.parquet"]).prints("7\n");
}

#[test]
fn an_encrypted_file_is_refused_by_name() {
    let file = [&b"PARE\x28\0\0\0"[..], &[0xA7; 60], b"\x10\0\0\0PARE"].concat();
    Scratch::with("in", file)
        .run(&["route", "in", "--stream", "s=true", "--count"])
        .refused_with("is encrypted Parquet");
}

#[test]
fn text_that_is_not_utf_8_fails_its_row_and_is_copied() {
    let words = ["first", "middle", "zero"].repeat(20);
    let table = one_column(Field::new("word", DataType::Utf8, true), StringArray::from(words));
    for has_dictionary in [false, true] {
        let mut file = encoded(&table, groups_of(60).set_dictionary_enabled(has_dictionary));
        while let Some(at) = memchr::memmem::find(&file, b"middle") {
            file[at + 1] = 0xFF;
        }
        let scratch = Scratch::with("in.parquet", file);
        let route = ["route", "in.parquet", "--stream", "s=reverse(word) <> ''", "--out", "."];
        scratch.run(&route).ends_with(1).says("20 rows failed").says("UTF-8");
        assert_eq!(read(&scratch, "s.parquet").num_rows(), 40);
        assert!(memchr::memmem::find(&scratch.bytes("failed.parquet"), b"m\xFFddle").is_some());
    }
}

#[test]
fn a_page_that_fails_its_checksum_stops_the_run() {
    let mut file = include_bytes!("written_elsewhere/pyarrow_checksums.parquet").to_vec();
    let at = memchr::memmem::find(&file, b"middle").unwrap();
    let eval = |file: &[u8]| Scratch::with("in.parquet", file).run(&["eval", "word", "in.parquet"]);
    eval(&file).prints("first\nmiddle\nzero\n");
    file[at] = b'r';
    eval(&file).refused_with("checksum");
}
