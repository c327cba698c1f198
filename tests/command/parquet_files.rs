//! Parquet in and out.

use std::fs::File;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BooleanArray, Decimal128Array, Float32Array, Float64Array, Int32Array, Int64Array,
    ListArray, RecordBatch, StringArray, StructArray, UInt32Array,
};
use arrow_select::concat::concat_batches;
use arrow_select::filter::filter_record_batch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder as ReaderBuilder;
use parquet::basic::{ColumnOrder, Compression};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use rowshunt::files::Job;
use rowshunt::{Builder, Router, Schema};

use crate::scratch::Scratch;

/// Columns that rise with `n`, repeat, or are scattered, with NULLs among them.
fn table(rows: i32) -> RecordBatch {
    let some = |period: i32| (0..rows).map(move |n| Some(n).filter(|n| n % period != 1));
    let scattered = |n: i32| n * 7919 % 1009 - 500;
    let fraction = |n: i32| if n == 250 { f64::NAN } else { f64::from(n) / 4.0 };
    let decimals = some(3).map(|n| n.map(|n| i128::from(scattered(n)) * 10i128.pow(20)));
    let lists =
        some(4).map(|n| n.map(|n| (0..n % 3).map(move |item| Some(item).filter(|_| n % 5 > 0))));
    let columns: [(&str, ArrayRef); 11] = [
        ("n", Arc::new(Int32Array::from_iter_values(0..rows))),
        ("long", Arc::new(Int64Array::from_iter(some(7).map(|n| n.map(|n| scattered(n).into()))))),
        (
            "unsigned",
            Arc::new(UInt32Array::from_iter(some(9).map(|n| n.map(|n| scattered(n) as u32)))),
        ),
        ("x", Arc::new(Float64Array::from_iter(some(11).map(|n| n.map(fraction))))),
        (
            "small",
            Arc::new(Float32Array::from_iter(some(2).map(|n| n.map(|n| scattered(n) as f32)))),
        ),
        (
            "code",
            Arc::new(StringArray::from_iter(
                some(5).map(|n| n.map(|n| ["", "é", "b"][n as usize % 3])),
            )),
        ),
        (
            "text",
            Arc::new(StringArray::from_iter(
                some(6).map(|n| n.map(|n| format!("a long prefix {n:04}"))),
            )),
        ),
        ("wide", Arc::new(Decimal128Array::from_iter(decimals))),
        ("early", Arc::new(BooleanArray::from_iter(some(8).map(|n| n.map(|n| n < 150))))),
        ("late", Arc::new(Int32Array::from_iter((0..rows).map(|n| (n >= 300).then_some(1))))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn groups_of(rows: usize) -> WriterPropertiesBuilder {
    WriterProperties::builder().set_max_row_group_row_count(Some(rows))
}

pub fn encoded(batch: &RecordBatch, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn open(scratch: &Scratch, name: &str) -> ReaderBuilder<File> {
    ReaderBuilder::try_new(File::open(scratch.path(name)).unwrap()).unwrap()
}

pub fn read(scratch: &Scratch, name: &str) -> RecordBatch {
    let reader = open(scratch, name);
    let schema = Arc::clone(reader.schema());
    concat_batches(&schema, &reader.build().unwrap().map(Result::unwrap).collect::<Vec<_>>())
        .unwrap()
}

/// A file in which one row group's pages are destroyed.
pub fn without_pages(mut file: Vec<u8>, group: usize) -> Vec<u8> {
    let reader = ReaderBuilder::try_new(bytes::Bytes::from(file.clone())).unwrap();
    for chunk in reader.metadata().row_group(group).columns() {
        let (start, length) = chunk.byte_range();
        file[start as usize..][..length as usize].fill(0xFF);
    }
    file
}

fn where_true(batch: &RecordBatch, condition: &str) -> RecordBatch {
    let router =
        Router::builder(&Schema::from_arrow(&batch.schema())).stream("s", condition).build();
    filter_record_batch(batch, &router.unwrap().vm().route_batch(batch).unwrap().stream(0)).unwrap()
}

#[test]
fn outputs_hold_the_rows_in_every_encoding() {
    let whole = table(1000);
    let conditions = ["n % 3 = 0", "n = 1", "long > 400", "n < 0", "true"];
    let small_pages = || groups_of(400).set_data_page_row_count_limit(64).set_write_batch_size(32);
    for properties in [
        small_pages(),
        small_pages()
            .set_dictionary_page_size_limit(256)
            .set_compression(Compression::GZIP(Default::default())),
        small_pages().set_dictionary_enabled(false),
        small_pages()
            .set_writer_version(WriterVersion::PARQUET_2_0)
            .set_compression(Compression::SNAPPY),
        small_pages().set_writer_version(WriterVersion::PARQUET_2_0).set_dictionary_enabled(false),
    ] {
        let owner = KeyValue::new("owner".into(), "sales".to_owned());
        let properties = properties.set_key_value_metadata(Some(vec![owner.clone()]));
        let scratch = Scratch::with("in.parquet", encoded(&whole, properties));
        let rules = Builder::default().streams((0..).map(|at| format!("s{at}")).zip(conditions));
        Job::new([scratch.path("in.parquet")]).split(&rules, scratch.path("out")).unwrap();
        for (at, condition) in conditions.into_iter().enumerate() {
            let name = format!("out/s{at}.parquet");
            assert_eq!(
                read(&scratch, &name).columns(),
                where_true(&whole, condition).columns(),
                "{condition}"
            );
            let (input, output) = (open(&scratch, "in.parquet"), open(&scratch, &name));
            assert_eq!(output.parquet_schema(), input.parquet_schema());
            assert!(
                output.metadata().file_metadata().key_value_metadata().unwrap().contains(&owner)
            );
            // Older readers refuse a file that has any other kind of order.
            let orders = output.metadata().file_metadata().column_orders().unwrap();
            assert!(orders.iter().all(|order| matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_))));
            let mut chunks =
                output.metadata().row_groups().iter().flat_map(|group| group.columns());
            assert!(chunks.all(|chunk| chunk.compression() != Compression::UNCOMPRESSED));
        }
    }
}

#[test]
fn statistics_are_those_of_the_librarys_writer() {
    let (whole, condition) = (table(1000), "n % 4 = 0 AND n > 0");
    let scratch = Scratch::with("in.parquet", encoded(&whole, groups_of(1000)));
    scratch.write("expected.parquet", encoded(&where_true(&whole, condition), groups_of(1000)));
    scratch
        .run(&["route", "in.parquet", "--stream", &format!("s={condition}"), "--out", "."])
        .ends_with(0);
    let [found, expected] = ["s.parquet", "expected.parquet"].map(|name| {
        let footer = Arc::clone(open(&scratch, name).metadata());
        let each = footer.row_group(0).columns().iter().map(|chunk| chunk.statistics().unwrap());
        each.map(|s| {
            (s.min_bytes_opt().map(Vec::from), s.max_bytes_opt().map(Vec::from), s.null_count_opt())
        })
        .collect::<Vec<_>>()
    });
    assert_eq!(found, expected);
}

#[test]
fn a_large_row_group_is_cut_into_slices() {
    let numbers = (0..300_000).map(|n| Some(n).filter(|n| n % 1000 > 0));
    let flags = BooleanArray::from_iter((0..300_000).map(|n| Some(n % 3 == 0)));
    let columns: [(_, ArrayRef); 2] =
        [("n", Arc::new(Int32Array::from_iter(numbers))), ("flag", Arc::new(flags))];
    let whole = RecordBatch::try_from_iter(columns).unwrap();
    let scratch = Scratch::with("in.parquet", encoded(&whole, groups_of(1 << 20)));
    let condition = "n BETWEEN 140000 AND 160000";
    scratch
        .run(&["route", "in.parquet", "--stream", &format!("s={condition}"), "--out", "."])
        .ends_with(0);
    assert_eq!(open(&scratch, "s.parquet").metadata().num_row_groups(), 2);
    assert_eq!(read(&scratch, "s.parquet").columns(), where_true(&whole, condition).columns());
    let why = scratch.run(&["why", "in.parquet", "--stream", "s=n > 0", "--row", "200002"]).out;
    assert!(why.contains("row 200002") && why.contains("200001"), "{why}");
}

/// The lists take a few bytes as they are stored, and more than a slice when they are decoded.
#[test]
fn slices_are_sized_by_their_decoded_values() {
    let (rows, items) = (1500, 1500);
    let item = Arc::new(arrow_schema::Field::new("item", arrow_schema::DataType::Int32, false));
    let offsets = arrow_buffer::OffsetBuffer::from_lengths(vec![items; rows]);
    let lists =
        ListArray::new(item, offsets, Arc::new(Int32Array::from(vec![7; rows * items])), None);
    let whole = RecordBatch::try_from_iter([("list", Arc::new(lists) as ArrayRef)]).unwrap();
    let scratch = Scratch::with("in.parquet", encoded(&whole, groups_of(rows)));
    assert!(scratch.bytes("in.parquet").len() < 100_000);
    scratch.run(&["route", "in.parquet", "--stream", "s=true", "--out", "."]).ends_with(0);
    assert_eq!(open(&scratch, "s.parquet").metadata().num_row_groups(), 2);
    assert_eq!(read(&scratch, "s.parquet").columns(), whole.columns());
}

#[test]
fn a_dictionary_holds_no_value_of_another_stream() {
    let names =
        (0..3000).map(|n| if n % 2 == 0 { format!("even {}", n % 50) } else { "secret".into() });
    let names: ArrayRef = Arc::new(StringArray::from_iter_values(names));
    let whole = RecordBatch::try_from_iter([("name", names)]).unwrap();
    let scratch = Scratch::with("in.parquet", encoded(&whole, groups_of(3000)));
    scratch
        .run(&["route", "in.parquet", "--stream", "s=name LIKE 'even%'", "--out", "."])
        .ends_with(0);
    let has_secret = |name| memchr::memmem::find(&scratch.bytes(name), b"secret").is_some();
    assert!(has_secret("default.parquet") && !has_secret("s.parquet"));
}

/// The second of the four row groups is destroyed, so a run succeeds only if it skips that.
#[test]
fn filter_skips_only_row_groups_that_cannot_match() {
    let whole = table(400);
    let scratch = Scratch::with("whole.parquet", encoded(&whole, groups_of(100)));
    scratch.write("damaged.parquet", without_pages(scratch.bytes("whole.parquet"), 1));
    let filter = |name, condition| {
        let out = File::create(scratch.path("out.parquet")).unwrap();
        Job::new([scratch.path(name)]).filter(
            &Builder::default().stream("s", condition),
            out,
            None,
            None,
        )
    };
    for (condition, is_skipped) in [
        ("n < 100 OR n >= 200", true),
        ("n <= 100", false),
        ("NOT n BETWEEN 100 AND 199", true),
        ("n IN (5, 399)", true),
        ("x > 80", true),
        ("x = double('NaN')", true),
        ("late IS NOT NULL", true),
        ("late IS NULL", false),
        ("late <> 2", true),
        ("text >= 'a long prefix 03'", true),
        ("text LIKE 'a long prefix 02%'", true),
        ("text LIKE 'a long prefix 01%'", false),
        ("text RLIKE '^a long prefix 02'", true),
        ("text RLIKE '(?i)^a long prefix 02'", false),
        ("text = 'a long prefix 0300' AND early", true),
        ("unsigned > 4000000000", false),
        ("n > 250 AND 1 / (n - 150) > 0", true),
        ("1 / (n - 150) > 0 AND n > 250", false),
    ] {
        assert_eq!(filter("damaged.parquet", condition).is_ok(), is_skipped, "{condition}");
        assert_eq!(filter("whole.parquet", condition).unwrap().rows, 400);
        assert_eq!(
            read(&scratch, "out.parquet").columns(),
            where_true(&whole, condition).columns(),
            "{condition}"
        );
    }
}

#[test]
fn tag_adds_a_list() {
    let whole = table(3);
    let scratch = Scratch::with("in.parquet", encoded(&whole, groups_of(2)));
    let rules = Builder::default().stream("a", "n > 0").stream("b", "1 / (n - 1) > 0");
    let out = File::create(scratch.path("out.parquet")).unwrap();
    Job::new([scratch.path("in.parquet")]).tag(&rules, "to", out).unwrap();
    let mut expected = ListBuilder::new(StringBuilder::new());
    for names in [&["default"][..], &["a", "failed"], &["a", "b"]] {
        expected.append_value(names.iter().map(Some));
    }
    let tagged = read(&scratch, "out.parquet");
    assert_eq!(&tagged.columns()[..whole.num_columns()], whole.columns());
    assert!(tagged["to"].as_list::<i32>().iter().eq(expected.finish().iter()));
}

#[cfg(unix)]
#[test]
fn inputs_may_be_several_or_piped_but_must_be_whole() {
    let bytes = encoded(&table(10), groups_of(4));
    let scratch = Scratch::with("a.parquet", &bytes);
    scratch.write("cut.parquet", &bytes[..bytes.len() - 9]);
    scratch.write("other.parquet", encoded(&table(10).project(&[0]).unwrap(), groups_of(4)));
    let route = |rest: &str| {
        scratch.shell(&format!("cat a.parquet | rowshunt route --stream 's=n < 3' {rest}"))
    };
    route("a.parquet - --count").prints("s\t6\ndefault\t14\nfailed\t0\n");
    route("a.parquet cut.parquet --out out").refused_with("cut.parquet is truncated");
    route("a.parquet other.parquet --out out")
        .refused_with("column 2 is `long` in the first and missing in the second");
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_level_past_the_schemas_is_damage() {
    let member = arrow_schema::Field::new("m", arrow_schema::DataType::Int32, true);
    let values: ArrayRef = Arc::new(Int32Array::from(vec![7; 16]));
    let nested: ArrayRef = Arc::new(StructArray::from(vec![(Arc::new(member), values)]));
    let batch = RecordBatch::try_from_iter_with_nullable([("s", nested, true)]).unwrap();
    let mut bytes = encoded(&batch, groups_of(16));
    // The levels' length, and a run of sixteen twos.
    let levels = memchr::memmem::find(&bytes, &[2, 0, 0, 0, 32, 2]).unwrap();
    bytes[levels + 5] = 3;
    Scratch::with("in.parquet", bytes)
        .run(&["route", "in.parquet", "--stream", "all=true", "--out", "out"])
        .refused_with("deeper than its column's type");
}
