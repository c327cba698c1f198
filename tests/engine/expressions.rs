//! An expression's values, kept or as an Arrow array.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch};
use rowshunt::{Expression, OwnedValue, Router, Schema, Value};

fn expression(batch: &RecordBatch, text: &str) -> Expression {
    Router::builder(&Schema::from_arrow(&batch.schema())).build_expression(text).unwrap()
}

fn batch_of(column: ArrayRef) -> RecordBatch {
    RecordBatch::try_from_iter([("x", column)]).unwrap()
}

/// More rows than one block has.
fn numbers() -> RecordBatch {
    batch_of(Arc::new(Int32Array::from_iter((0..2100).map(|at| (at % 7 > 0).then_some(at % 100)))))
}

#[test]
fn an_array_reads_back_as_the_same_type_and_values() {
    let batch = numbers();
    for text in [
        "NULL",
        "x > 5",
        "named_struct('a', tinyint(x), 'b', smallint(x), 'c', x, 'd', bigint(x), 'e', float(x / 3))",
        "if(x > 9, array(x * 1.25, NULL), NULL)",
        "if(x > 9, map(string(x), binary('é'), 'none', NULL), NULL)",
        "if(x > 9, struct(date_from_unix_date(x), timestamp_seconds(x)), NULL)",
        "cast(timestamp_seconds(x) AS timestamp_ntz)",
        "struct(make_ym_interval(1, x), make_dt_interval(x), make_interval(0, 1, 0, x, 2))",
        "transform(array(1, 2), it -> it / (x - 1))",
        "100 / (x - 1)",
    ] {
        let mut original = expression(&batch, text);
        let (values, failures) = original.value_batch(&batch).unwrap();
        values.to_data().validate_full().unwrap();
        let values = batch_of(values);
        let mut copy = expression(&values, "x");
        assert_eq!(copy.ty(), original.ty(), "{text}");

        let mut texts = copy.text_batch(&values).unwrap();
        assert_eq!(failures.is_empty(), !text.contains("(x - 1)"));
        for (row, failure) in failures {
            assert_eq!(std::mem::replace(&mut texts[row], Err(failure)), Ok(None));
        }
        for (row, found) in texts.into_iter().enumerate() {
            assert_eq!(found, original.text_batch_row(&batch, row).unwrap(), "{text}");
        }
        assert!(original.value_batch(&batch.slice(0, 0)).unwrap().0.is_empty());
    }
}

#[test]
fn an_untyped_expression_must_be_cast() {
    let builder = Router::builder(&Schema::untyped());
    let refusal = builder.build_expression("x + 1").unwrap().value_batch(&numbers()).unwrap_err();
    assert!(refusal.to_string().contains("cast it"));
    let mut cast = builder.build_expression("cast(x + 1 AS int)").unwrap();
    let (values, _) = cast.value_batch(&numbers().slice(0, 2)).unwrap();
    assert_eq!(&*values, &Int32Array::from(vec![None, Some(2)]));
}

#[test]
fn an_owned_value_outlives_its_row_and_its_expression() {
    let builder = Router::builder(&Schema::parse("s string").unwrap());
    let mut parts = builder.build_expression("split(s, ',')").unwrap();
    let keep = |text: &str| parts.owned_value(&[Value::Text(&String::from(text))]).unwrap();
    let kept: [OwnedValue; 2] = ["a,b", "c"].map(keep);
    drop(parts);
    assert_eq!(kept[0].value(), Value::Array(&["a".into(), "b".into()]));
    assert_eq!(
        std::thread::spawn(move || kept[1].clone()).join().unwrap().value(),
        Value::Array(&["c".into()])
    );
}
