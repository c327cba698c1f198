//! The batch VM's passes over whole blocks give the answers of the unoptimised row VM.

use std::sync::Arc;

use arrow_array::types::{Int32Type, UInt8Type, UInt32Type};
use arrow_array::*;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rowshunt::{Router, Schema};

fn random() -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32])
}

fn joined(random: &mut TestRng, parts: &[&str], counts: std::ops::Range<usize>) -> String {
    (0..random.random_range(counts)).map(|_| parts[random.random_range(0..parts.len())]).collect()
}

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    batch.slice(1, batch.num_rows() - 1)
}

/// Routes each of `batches`, which hold the same values in different layouts.
#[track_caller]
fn check(rules: &[String], batches: &[RecordBatch]) {
    let streams = rules.iter().enumerate().map(|(at, rule)| (format!("r{at}"), rule));
    let builder = Router::builder(&Schema::from_arrow(&batches[0].schema())).streams(streams);
    let mut plain = builder.clone().optimize(false).build().unwrap().vm();
    let (mut expected, mut failures) = (vec![Vec::new(); rules.len()], Vec::new());
    for row in 0..batches[0].num_rows() {
        let outcome = plain.route_batch_row(&batches[0], row).unwrap();
        outcome.matched().for_each(|stream| expected[stream].push(row));
        failures.extend(outcome.failures().iter().map(|it| (row, it.stream(), it.fault().clone())));
    }
    assert!(3 * expected.iter().filter(|rows| !rows.is_empty()).count() > rules.len());
    let mut optimized = builder.build().unwrap().vm();
    for (layout, batch) in batches.iter().enumerate() {
        for vm in [&mut plain, &mut optimized] {
            let routed = vm.route_batch(batch).unwrap();
            for (stream, rule) in rules.iter().enumerate() {
                let found: Vec<_> = routed.stream(stream).values().set_indices().collect();
                assert_eq!(found, expected[stream], "{rule} on layout {layout}");
            }
            let found =
                routed.failures().iter().map(|(row, it)| (*row, it.stream(), it.fault().clone()));
            assert_eq!(found.collect::<Vec<_>>(), failures);
        }
    }
}

fn text_layouts(texts: &[Option<String>]) -> [RecordBatch; 4] {
    let texts = || texts.iter().map(Option::as_deref);
    let arrays: [ArrayRef; 4] = [
        Arc::new(StringArray::from_iter(texts())),
        Arc::new(LargeStringArray::from_iter(texts())),
        Arc::new(StringViewArray::from_iter(texts())),
        Arc::new(DictionaryArray::<UInt32Type>::from_iter(texts())),
    ];
    arrays.map(|array| batch([("s", array)]))
}

#[test]
fn patterns_on_every_layout_of_text() {
    const LONG: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
    let letters = ["a", "a", "b", "b", "A", "7", "ab", " ", "é", "\n", "\u{2028}", "\u{212a}", "ß"];
    let regex_parts = [
        "a", "b", "ab", "é", "7", "[ab]", "[^a]", ".", ".*", "a*", "b+", "[a7]+", "[^b]*",
        "[a-zA-Z]", "a?", "[ab]{2}", "a{1,3}", "a{65}", "b{0,12}", "(a|b7)", "(a|)", "(ab)+",
        "(^a|b)", "(a$|7)", "(?i:ab)", r"\\b", r"\\w+", "(?m:^)", "(?m:$)",
    ];
    let like_parts = ["a", "b", "ab", "é", "7", "%", "%", "_", "aaaaaaaaa"];
    let random = &mut random();
    for (parts, counts) in
        [(&letters[..], 0..5), (&letters[..7], 13..16), (&[LONG, "b", "7", "é", "a", "a"], 0..9)]
    {
        let mut text = |row: usize| (row % 17 != 3).then(|| joined(random, parts, counts.clone()));
        let texts: Vec<_> = (0..200).map(&mut text).collect();
        let mut rules = Vec::new();
        for some in texts.iter().flatten().take(20) {
            let (start, end) =
                (joined(random, &["", "", "^"], 1..2), joined(random, &["", "", "$"], 1..2));
            rules.extend([
                format!("s RLIKE '{start}{}{end}'", joined(random, &regex_parts, 1..5)),
                format!("s RLIKE '{start}{}{end}'", joined(random, &regex_parts, 2..4)),
                format!("s LIKE '{}'", joined(random, &like_parts, 1..6)),
                format!("s ILIKE '%{}%'", joined(random, &["a", "b", "k", "_", "%"], 1..4)),
                format!("upper(s) LIKE '%{}'", joined(random, &["A", "B", "SS"], 1..3)),
                format!("endswith(s, '{}')", &some[some.floor_char_boundary(some.len() / 2)..]),
                format!("startswith(s, '{}')", &some[..some.floor_char_boundary(rules.len() % 17)]),
                format!("s IN ('{some}', 'a') OR length(s) = {}", some.len()),
            ]);
        }
        // A few at a time, or the index would take them over.
        let layouts = text_layouts(&texts);
        rules.chunks(32).for_each(|rules| check(rules, &layouts));
    }
}

#[test]
fn arithmetic_on_compact_numbers_and_on_those_that_outgrow_them() {
    let rules = [
        "a - b > 30",
        "a + b < 0",
        "abs(a - b) > 5",
        "a * b > 9",
        "a % 7 = -3",
        "a % 1 = 0",
        "a div b = 1",
        "a + 1L > 2147483647",
        "t + t > 100",
        "t * a > 50",
        "coalesce(a, b, 0) + 1 > 3",
        "if(a > b, a, 5000000000) - 1 > 7",
        "m - n > 1",
        "abs(m + n) > 2",
        "-m > n",
        "m * n > 3",
        "m * 2 < n",
        "m / n > 1",
        "round(m, 1) = n",
        "m + a > n",
        "w + w > m",
        "w * m > 5",
        "w > m",
        "coalesce(m, n) + 1 > 2",
        "NOT (a - b > 1 OR m > 1)",
        "(a + b > 1 AND m > 1) IS NULL",
    ]
    .map(str::to_owned);
    let random = &mut random();
    for rare in [0, i32::MAX, i32::MIN] {
        let mut numbers = || -> Vec<_> {
            let number = |_| match random.random_range(0..40) {
                0..4 => None,
                4 => Some(rare),
                _ => Some(random.random_range(-200..200)),
            };
            (0..300).map(number).collect()
        };
        let decimals = |numbers: Vec<Option<i32>>, precision, factor: i128| {
            let units = numbers.into_iter().map(|it| Some(i128::from(it?) * factor));
            Arc::new(
                Decimal128Array::from_iter(units).with_precision_and_scale(precision, 2).unwrap(),
            )
        };
        let batch = batch([
            ("a", Arc::new(Int32Array::from(numbers()))),
            ("b", Arc::new(Int32Array::from(numbers()))),
            ("t", Arc::new(Int8Array::from_iter(numbers().into_iter().map(|it| Some(it? as i8))))),
            ("m", decimals(numbers(), 15, 100)),
            ("n", decimals(numbers(), 15, 10)),
            ("w", decimals(numbers(), 30, 30_000_000_000_000_000)),
        ]);
        check(&rules, &[batch]);
    }
}

#[test]
fn quantifiers_on_blocks_of_items() {
    let rules = [
        "exists(l, x -> x > 90)",
        "forall(l, x -> x > 9)",
        "exists(l, x -> x > 90) IS NULL",
        "NOT forall(l, x -> x <> 5)",
        "exists(l, x -> NOT x IN (1, 2))",
        "exists(l, x -> x IS NULL)",
        "forall(l, x -> x % 2 = 0 OR x * x > 50)",
        "exists(l, x -> 100 div x > 9)",
        "exists(l, x -> x = size(l))",
        "array_contains(l, 7)",
        "size(l) > 20",
        "exists(l, x -> string(x) LIKE '%7')",
    ]
    .map(str::to_owned);
    let random = &mut random();
    let mut list = |row: usize| {
        let items =
            (0..row % 23).map(|_| Some(random.random_range(0..100)).filter(|&item| item != 50));
        (row % 11 != 4).then_some(items.collect::<Vec<_>>())
    };
    let lists: Vec<_> = (0..300).map(&mut list).collect();
    let arrays: [ArrayRef; 3] = [
        Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists.clone())),
        Arc::new(LargeListArray::from_iter_primitive::<Int32Type, _, _>(lists.clone())),
        Arc::new(ListViewArray::from_iter_primitive::<Int32Type, _, _>(lists)),
    ];
    check(&rules, &arrays.map(|array| batch([("l", array)])));
}

#[test]
fn dictionaries_of_every_size() {
    let rules = [
        "s = 'v3'",
        "s <> 'v3'",
        "s LIKE '%1%'",
        "s IN ('v1', 'v20')",
        "length(s) = 2",
        "s LIKE 'v%'",
    ]
    .map(str::to_owned);
    for count in [5, 50, 200] {
        let texts: Vec<_> =
            (0..600).map(|row| (row % 13 != 0).then(|| format!("v{}", row % count))).collect();
        let dictionary =
            DictionaryArray::<UInt8Type>::from_iter(texts.iter().map(Option::as_deref));
        check(&rules, &[batch([("s", Arc::new(dictionary))])]);
    }
}

#[test]
fn text_that_is_not_utf8_fails_its_row_if_it_is_decoded() {
    // The last two are one character between them.
    let mut cells = vec![&b"ab"[..]; 200];
    cells.extend([&b"ab\xff and more than a view holds"[..], b"\xc3", b"\xa9"]);
    let keys = Int32Array::from_iter_values((0..203).map(|row| (row - 199).max(0)));
    let arrays: [ArrayRef; 3] = [
        Arc::new(BinaryArray::from(cells.clone())),
        Arc::new(BinaryViewArray::from(cells.clone())),
        Arc::new(DictionaryArray::new(keys, Arc::new(BinaryArray::from(cells[199..].to_vec())))),
    ];
    let builder = Router::builder(&Schema::parse("s string").unwrap());
    for array in arrays {
        let batch = RecordBatch::try_from_iter([("s", array)]).unwrap();
        for (rule, matches, failures) in
            [("reverse(s) = 'ba'", 200, 3), ("s LIKE 'ab%'", 201, 0), ("s LIKE '_'", 2, 0)]
        {
            let mut vm = builder.clone().stream("a", rule).build().unwrap().vm();
            for part in [batch.clone(), batch.slice(0, 200)] {
                let routed = vm.route_batch(&part).unwrap();
                for row in 0..part.num_rows() {
                    let alone = vm.route_batch_row(&part, row).unwrap();
                    assert_eq!(routed.stream(0).value(row), alone.matched().count() == 1);
                    assert_eq!(routed.failed().value(row), !alone.failures().is_empty());
                }
            }
            let routed = vm.route_batch(&batch).unwrap();
            assert_eq!(
                (routed.stream(0).true_count(), routed.failures().len()),
                (matches, failures),
                "{rule}"
            );
            assert!(
                routed.failures().iter().all(|(_, it)| it.fault().code() == "INVALID_UTF8_STRING")
            );
        }
        let split = batch.slice(201, 2);
        let mut vm = builder.clone().stream("a", "length(s) = 1").build().unwrap().vm();
        assert_eq!(vm.route_batch(&split).unwrap().failures().len(), 2);
    }
}
