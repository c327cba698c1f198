//! Every Arrow layout reads as the same values.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::i256;
use arrow_schema::{DataType, Field};
use rowshunt::{Builder, Router, Schema, Timestamp};

fn batch(column: impl Array + 'static) -> RecordBatch {
    let unread = Time32SecondArray::from(vec![0; column.len()]);
    RecordBatch::try_from_iter([("unread", Arc::new(unread) as ArrayRef), ("c", Arc::new(column))])
        .unwrap()
}

/// `column` is a value, NULL, and another value, which prints as `last` and alone meets `condition`,
/// whether the field is typed or not.
#[track_caller]
fn check(column: impl Array + 'static, condition: &str, last: &str) {
    let whole = batch(column);
    let builder = Router::builder(&Schema::from_arrow(&whole.schema()));
    for builder in [builder.clone(), Builder::default()] {
        let mut vm =
            builder.stream("last", condition).stream("null", "c IS NULL").build().unwrap().vm();
        for start in 0..=3 {
            let outcome = vm.route_batch(&whole.slice(start, 3 - start)).unwrap();
            assert_eq!(outcome.failures(), []);
            assert_eq!(outcome.stream(0), [false, false, true][start..].to_vec().into());
            assert_eq!(outcome.stream(1), [false, true, false][start..].to_vec().into());
        }
    }
    let mut value = builder.build_expression("c").unwrap();
    assert_eq!(value.text_batch(&whole).unwrap()[1..], [Ok(None), Ok(Some(last.to_owned()))]);
    assert_eq!(value.text_batch_row(&whole, 2).unwrap(), Ok(Some(last.to_owned())));
}

fn three<T: ArrowPrimitiveType>(first: T::Native, last: T::Native) -> PrimitiveArray<T> {
    [Some(first), None, Some(last)].into_iter().collect()
}

#[test]
fn numbers() {
    check(three::<Int8Type>(-1, 7), "c > 1", "7");
    check(three::<Int16Type>(-1, 7), "c + 1 > 2", "7");
    check(three::<UInt8Type>(1, 200), "c > 127", "200");
    check(three::<UInt16Type>(1, 65_535), "c > 1", "65535");
    check(three::<UInt32Type>(1, u32::MAX), "c > 1", "4294967295");
    check(three::<UInt64Type>(1, u64::MAX), "c > 1", "18446744073709551615");
    check(three::<Float32Type>(1.0, 1.1), "c > 1", "1.1");
    let half = <Float16Type as ArrowPrimitiveType>::Native::from_f32;
    check(three::<Float16Type>(half(1.0), half(1.5)), "c > 1", "1.5");
    check(
        three::<Decimal32Type>(100, 150).with_precision_and_scale(5, 2).unwrap(),
        "c > 1",
        "1.50",
    );
    check(
        three::<Decimal64Type>(100, 150).with_precision_and_scale(15, 2).unwrap(),
        "c * 2 > 2",
        "1.50",
    );
    let wide = three::<Decimal256Type>(i256::from(100), i256::from(150));
    check(wide.with_precision_and_scale(38, 2).unwrap(), "c > 1", "1.50");
    check(BooleanArray::from(vec![Some(false), None, Some(true)]), "c", "true");
}

#[test]
fn times() {
    let (condition, last) = ("c > '1970-01-01 00:00:00'", "1970-01-01 00:00:02");
    check(three::<TimestampSecondType>(0, 2), condition, last);
    check(three::<TimestampMillisecondType>(0, 2000).with_timezone("+05:00"), condition, last);
    check(
        three::<TimestampNanosecondType>(999, 2_000_000_000).with_timezone("UTC"),
        condition,
        last,
    );
    check(three::<Date64Type>(-1, 86_400_000), "c >= DATE '1970-01-01'", "1970-01-02");
    let last = "INTERVAL '0 00:00:02' DAY TO SECOND";
    check(three::<DurationMillisecondType>(0, 2000), "c > INTERVAL 1 SECOND", last);
}

#[test]
fn texts_and_encodings() {
    let texts = vec![Some("a"), None, Some("more than twelve bytes")];
    let (condition, last) = ("c LIKE '%twelve%'", "more than twelve bytes");
    check(LargeStringArray::from(texts.clone()), condition, last);
    check(StringViewArray::from(texts.clone()), condition, last);
    check(DictionaryArray::<UInt8Type>::from_iter(texts.clone()), condition, last);
    check(RunArray::<Int16Type>::from_iter(texts.clone()), condition, last);
    check(
        DictionaryArray::new(Int64Array::from(vec![0, 1, 2]), Arc::new(StringArray::from(texts))),
        condition,
        last,
    );
    let bytes = vec![Some(&b"ab"[..]), None, Some(b"cd")];
    check(BinaryViewArray::from(bytes.clone()), "c = X'6364'", "cd");
    check(
        FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes.into_iter(), 2).unwrap(),
        "c = X'6364'",
        "cd",
    );
}

#[test]
fn nested_values() {
    let lists = || [Some([Some(1), Some(2)]), None, Some([Some(3), None])];
    check(LargeListArray::from_iter_primitive::<Int32Type, _, _>(lists()), "c[0] = 3", "[3, null]");
    check(ListViewArray::from_iter_primitive::<Int32Type, _, _>(lists()), "c[0] = 3", "[3, null]");
    check(
        FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(lists(), 2),
        "c[0] = 3",
        "[3, null]",
    );

    let (member, values) =
        (Field::new("n", DataType::Int32, true), Int32Array::from(vec![1, 2, 2]));
    let nulls = Some(vec![true, false, true].into());
    check(StructArray::new(vec![member].into(), vec![Arc::new(values)], nulls), "c.n = 2", "{2}");

    let mut maps = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    for value in [Some(1), None, Some(2)] {
        if let Some(value) = value {
            maps.keys().append_value("k");
            maps.values().append_value(value);
        }
        maps.append(value.is_some()).unwrap();
    }
    check(maps.finish(), "c['k'] = 2", "{k -> 2}");
}

#[test]
fn a_column_that_is_missing_or_unreadable_is_named() {
    let batch = batch(Int32Array::from(vec![1]));
    for (condition, cause) in
        [("unread > 1", "`unread` of type Time32"), ("other > 1", "no column `other`")]
    {
        let router = Router::builder(&Schema::untyped()).stream("a", condition).build().unwrap();
        let error = router.vm().route_batch(&batch).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_column_of_another_type_than_its_field_is_converted() {
    let batch = batch(StringArray::from(vec!["1", "x", "30"]));
    let router =
        Router::builder(&Schema::parse("C double").unwrap()).stream("a", "c > 2").build().unwrap();
    let outcome = router.vm().route_batch(&batch).unwrap();
    let parts = outcome.split(&batch).unwrap();
    assert_eq!(parts, [batch.slice(2, 1), batch.slice(0, 1), batch.slice(1, 1)]);
}

#[test]
fn a_converted_column_keeps_its_meaning() {
    let noon = || TimestampSecondArray::from(vec![43_200]);
    let members = [("a", Arc::new(noon()) as ArrayRef), ("b", Arc::new(Int8Array::from(vec![2])))];
    let list = ListArray::from_iter_primitive::<TimestampSecondType, _, _>([Some([Some(43_200)])]);
    let coded = DictionaryArray::new(Int8Array::from(vec![0; 8]), Arc::new(noon()));
    for (batch, ty, text) in [
        (batch(noon()), "timestamp", "1970-01-01 12:00:00"),
        (batch(noon()), "string", "1970-01-01 12:00:00"),
        (batch(coded), "timestamp", "1970-01-01 12:00:00"),
        (batch(list), "array<timestamp>", "[1970-01-01 12:00:00]"),
        (batch(DurationSecondArray::from(vec![5])), "interval second", "INTERVAL '05' SECOND"),
        (
            batch(StructArray::try_from(members.to_vec()).unwrap()),
            "struct<b:int, a:timestamp>",
            "{2, 1970-01-01 12:00:00}",
        ),
    ] {
        for field in [rowshunt::Field::new, rowshunt::Field::declared] {
            let builder = Router::builder(&Schema::new([field("c", ty.parse().unwrap())]));
            let mut value = builder.zone("Asia/Tokyo").build_expression("c").unwrap();
            assert_eq!(value.text_batch(&batch).unwrap()[0], Ok(Some(text.to_owned())), "{ty}");
        }
    }
}

/// Arrow leaves a null's slot undefined, and kernels that cannot fail run over every slot.
#[test]
fn what_lies_under_a_null_is_harmless() {
    fn masked<T: ArrowPrimitiveType>(wild: [T::Native; 2]) -> PrimitiveArray<T> {
        let values = [T::Native::ONE, wild[0], T::Native::ZERO, wild[1]].repeat(64);
        PrimitiveArray::new(values.into(), Some([true, false].repeat(128).into()))
    }
    let (narrow, wide) = ([i32::MIN, i32::MAX], [i64::MIN, i64::MAX]);
    let decimals = masked::<Decimal128Type>([i128::MIN, i128::MAX]).with_precision_and_scale(9, 2);
    let texts = Arc::new(StringArray::from(vec!["a", "b"]));
    let calls = rowshunt::functions().flat_map(|(_, function)| {
        ["c", "c, c", "c, 1"].map(|arguments| format!("`{}`({arguments})", function.name()))
    });
    let casts = ["int", "double", "decimal(20,4)", "string", "date", "timestamp", "timestamp_ntz"];
    let expressions: Vec<_> = calls.chain(casts.map(|ty| format!("c::{ty}"))).collect();
    for batch in [
        batch(masked::<Int32Type>(narrow)),
        batch(masked::<Int64Type>(wide)),
        batch(masked::<Date32Type>(narrow)),
        batch(masked::<TimestampMicrosecondType>(wide).with_timezone("UTC")),
        batch(masked::<DurationMicrosecondType>(wide)),
        batch(decimals.unwrap()),
        batch(DictionaryArray::new(masked::<Int32Type>(narrow), texts)),
    ] {
        let builder = Router::builder(&Schema::from_arrow(&batch.schema()))
            .zone("Europe/Berlin")
            .now(Timestamp(0));
        let compiled = expressions
            .iter()
            .filter_map(|text| Some((text, builder.build_expression(text).ok()?)));
        let mut count = 0;
        for (text, mut expression) in compiled {
            let by_row =
                [0, 1, 2, 3].map(|row| expression.text_batch_row(&batch, row).unwrap().ok());
            let by_block = expression.text_batch(&batch).unwrap().into_iter().map(Result::ok);
            assert_eq!(
                by_block.take(4).collect::<Vec<_>>(),
                by_row,
                "{text} on {:?}",
                batch["c"].data_type()
            );
            count += 1;
        }
        assert!(count > 100);
    }
}

#[test]
fn array_contains_looks_at_all_of_each_list() {
    let list = |row: usize| {
        let items = (0..row % 150).map(move |at| (at != 100).then_some(i32::from(at == row % 170)));
        (!row.is_multiple_of(11)).then_some(items)
    };
    let batch =
        batch(ListArray::from_iter_primitive::<Int32Type, _, _>((0..600).map(list))).slice(5, 595);
    let builder = Router::builder(&Schema::from_arrow(&batch.schema()));
    let mut contains = builder.build_expression("array_contains(c, 1)").unwrap();
    for (row, found) in (5..).zip(contains.text_batch(&batch).unwrap()) {
        let expected = list(row).and_then(|items| {
            let items: Vec<_> = items.collect();
            (items.contains(&Some(1)) || !items.contains(&None))
                .then(|| items.contains(&Some(1)).to_string())
        });
        assert_eq!(found, Ok(expected), "row {row}");
    }
}
