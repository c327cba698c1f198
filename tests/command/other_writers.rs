//! Parquet as other programs write it.
//!
//! Spark 4.3.0 wrote the same rows three times: as it does by default; with both rebase modes set to
//! LEGACY; and so again in the zone of Los Angeles, with TIMESTAMP_MICROS and `writeLegacyFormat`.
//! Each row holds one time as a date, as a timestamp, and inside a struct, an array and a map.
//! pyarrow 27 wrote the list column, in version 2 pages of 64 bytes, of which one is empty.

use std::sync::Arc;

use arrow_array::{ArrayRef, DurationMillisecondArray, DurationSecondArray, RecordBatch};

use crate::parquet_files::{encoded, groups_of, open, read};
use crate::scratch::{ROWSHUNT, Scratch};

const SPARK: &[u8] = include_bytes!("written_elsewhere/spark.parquet");
const LEGACY: &[u8] = include_bytes!("written_elsewhere/spark_legacy.parquet");
const LOS_ANGELES: &[u8] = include_bytes!("written_elsewhere/spark_legacy_los_angeles.parquet");

const TIMES: &str = "0001-01-01 00:00:00
1000-03-01 12:00:00
1582-10-04 23:00:00
1582-10-15 00:00:00
1850-01-01 00:00:00
1900-01-02 00:00:00
9999-12-31 00:00:00
NULL
";

#[test]
fn sparks_dates_and_times_read_as_it_wrote_them() {
    for (file, zone) in [(SPARK, "UTC"), (LEGACY, "UTC"), (LOS_ANGELES, "America/Los_Angeles")] {
        let scratch = Scratch::with("in.parquet", file);
        scratch.run(&["route", "in.parquet", "--stream", "s=n >= 0", "--out", "."]).ends_with(0);
        assert_eq!(
            open(&scratch, "s.parquet").parquet_schema(),
            open(&scratch, "in.parquet").parquet_schema()
        );
        for name in ["in.parquet", "s.parquet"] {
            let all = "if(t = st.t AND t = l[0] AND t = m.k AND t = ntz \
                AND d = date(t) AND d = st.d, t, NULL)";
            scratch.run(&["eval", all, name, "--zone", zone]).prints(TIMES);
        }
    }
}

#[test]
fn a_legacy_date_is_not_judged_by_its_stored_bounds() {
    let scratch = Scratch::with("in.parquet", LEGACY);
    scratch.run(&["route", "in.parquet", "--stream", "s=n = 0", "--out", "."]).ends_with(0);
    let count = ["route", "s.parquet", "--stream", "s=d = DATE '0001-01-01'", "--count"];
    scratch.run(&count).prints("s\t1\ndefault\t0\nfailed\t0\n");
}

#[test]
fn inputs_whose_numbers_mean_different_things_are_not_joined() {
    let durations = |column: ArrayRef| {
        encoded(&RecordBatch::try_from_iter([("n", column)]).unwrap(), groups_of(1))
    };
    let seconds = durations(Arc::new(DurationSecondArray::from(vec![1])));
    let millis = durations(Arc::new(DurationMillisecondArray::from(vec![1])));
    for (a, b, what) in
        [(SPARK, LEGACY, "different calendars"), (&seconds, &millis, "`n` is Duration(s)")]
    {
        let scratch = Scratch::with("a.parquet", a);
        scratch.write("b.parquet", b);
        scratch
            .run(&["route", "a.parquet", "b.parquet", "--stream", "s=n IS NULL", "--out", "out"])
            .refused_with(what);
    }
}

#[test]
fn tags_join_sparks_copy_of_the_schema() {
    let scratch = Scratch::with("in.parquet", SPARK);
    let tag = ["route", "in.parquet", "--stream", "s=n = 0", "--tag", "to"];
    let output = scratch.command(ROWSHUNT, &tag).output().unwrap();
    scratch.write("out.parquet", output.stdout);
    let [before, after] = ["in.parquet", "out.parquet"].map(|name| {
        let schema = Arc::clone(open(&scratch, name).schema());
        let copy = schema.metadata().get("org.apache.spark.sql.parquet.row.metadata").unwrap();
        serde_json::from_str::<serde_json::Value>(copy).unwrap()["fields"]
            .as_array()
            .unwrap()
            .clone()
    });
    assert_eq!(after[..before.len()], before);
    assert_eq!(after[before.len()]["name"], "to");
}

#[test]
fn an_empty_page_is_not_the_end_of_a_column() {
    let file = include_bytes!("written_elsewhere/pyarrow_empty_page.parquet");
    let scratch = Scratch::with("in.parquet", file);
    scratch.run(&["route", "in.parquet", "--stream", "s=true", "--out", "."]).ends_with(0);
    assert_eq!(read(&scratch, "s.parquet").num_rows(), 600);
    assert_eq!(read(&scratch, "s.parquet"), read(&scratch, "in.parquet"));
}
