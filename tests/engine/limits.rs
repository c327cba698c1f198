//! Large conditions work, and those past a limit are refused or fail their row by the limit's name.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use rowshunt::{Builder, Limits, Router, Schema};

fn builder() -> Builder {
    Router::builder(&Schema::parse("n int, s string").unwrap())
}

/// Whether the row matches, or why the condition is refused or fails. Both VMs must agree, on the
/// smallest stack that a host is likely to have.
fn run(builder: Builder, condition: &str, n: i32, s: &str) -> Result<bool, String> {
    let columns: [(_, ArrayRef); 2] =
        [("n", Arc::new(Int32Array::from(vec![n]))), ("s", Arc::new(StringArray::from(vec![s])))];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let work = || {
        let router = builder.stream("a", condition).build().map_err(|error| error.to_string())?;
        let mut vm = router.vm();
        let by_batch = vm.route_batch(&batch).unwrap();
        let outcome = vm.route(&[n.into(), s.into()]);
        assert_eq!(by_batch.stream(0).value(0), outcome.mask().contains(0));
        assert_eq!(by_batch.failures().len(), outcome.failures().len());
        outcome
            .failures()
            .first()
            .map_or(Ok(outcome.mask().contains(0)), |failure| Err(failure.to_string()))
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    })
}

#[track_caller]
fn assert_stopped(result: Result<bool, String>, limit: &str) {
    let message = result.unwrap_err();
    assert!(
        message.contains(limit) && message.len() < 2000,
        "{}",
        &message[..message.floor_char_boundary(500)]
    );
}

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn wide_conditions_work() {
    let terms: Vec<_> = (0..100_000).map(|at| format!("n = {}", 3 * at)).collect();
    assert_eq!(run(builder(), &terms.join(" OR "), 299_997, ""), Ok(true));
    let values: Vec<_> = (0..100_000).map(|at| format!("'v{at}'")).collect();
    assert_eq!(run(builder(), &format!("s IN ({})", values.join(",")), 0, "v100000"), Ok(false));
}

#[test]
fn deep_conditions_work_below_the_limit() {
    for condition in [
        nested("(", "n = 1", ")", 200),
        nested("NOT ", "n = 1", "", 200),
        format!("{} = 1", nested("abs(", "n", ")", 200)),
        format!("{} = 1", nested("nullif(", "n", ", 0)", 200)),
        nested("(", "n = 1", " BETWEEN true AND true)", 100),
        nested("exists(array(1), x -> ", "nullif(nullif(x, 0), 2) = n", ")", 60),
    ] {
        assert_eq!(run(builder(), &condition, 1, ""), Ok(true), "{}", &condition[..30]);
    }
}

#[test]
fn deeper_conditions_are_refused() {
    for (open, close) in [("abs(", ")"), ("NOT ", ""), ("", " + 1"), ("(", ")")] {
        assert_stopped(run(builder(), &nested(open, "n", close, 200_000), 1, ""), "nesting");
    }
}

#[test]
fn patterns_take_linear_time() {
    let long = "a".repeat(1 << 20);
    assert_eq!(run(builder(), "s RLIKE '^(a+)+b$'", 0, &long), Ok(false));
    assert_eq!(run(builder(), &format!("s LIKE '{}b%'", "%a".repeat(60)), 0, &long), Ok(false));
    assert_stopped(
        run(builder(), r"s RLIKE r'^(a|aa)+(a*)\2[^a]'", 0, &long[..100]),
        "regex_steps",
    );
}

#[test]
fn values_that_blow_up_fail_their_row() {
    for value in [
        "repeat(s, 2000000000)",
        "repeat('constant', 2000000000)",
        "lpad(s, 2000000000, 'x')",
        "sequence(1, 2000000000)",
        "array_repeat(array_repeat(s, 2000000000), 9)",
        "aggregate(sequence(1, 60), s, (all, x) -> all || all)",
    ] {
        assert_stopped(run(builder(), &format!("{value} IS NULL"), 1, "ab"), "value_bytes");
    }
}

#[test]
fn a_host_can_change_the_limits() {
    let with = |change: fn(&mut Limits)| {
        let mut limits = Limits::default();
        change(&mut limits);
        builder().limits(limits)
    };
    let lambdas = "exists(sequence(1, 40), a -> exists(sequence(1, 40), b -> a * b = n))";
    assert_eq!(run(builder(), lambdas, 1600, ""), Ok(true));
    assert_stopped(
        run(with(|limits| limits.lambda_calls = 1000), lambdas, 1600, ""),
        "lambda_calls",
    );
    assert_stopped(
        run(with(|limits| limits.condition_bytes = 10), lambdas, 0, ""),
        "condition_bytes",
    );
    assert_stopped(run(with(|limits| limits.streams = 0), "true", 0, ""), "streams");
}

fn with_work(work: usize) -> Builder {
    let mut limits = Limits::default();
    limits.work = work;
    builder().limits(limits)
}

fn any_of(count: usize, term: impl Fn(usize) -> String) -> String {
    (0..count).map(term).collect::<Vec<_>>().join(" OR ")
}

/// Letters in which no short stretch repeats often.
fn coin_flips(count: usize) -> String {
    let states = std::iter::successors(Some(1_u64), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    states.take(count).map(|state| if state >> 63 == 0 { 'a' } else { 'b' }).collect()
}

#[test]
fn products_of_sizes_run_out_of_work() {
    let in_lambda = |body: &str| format!("exists(sequence(1, 2000), x -> {body})");
    let text = coin_flips(100_000) + "c";
    for condition in [
        in_lambda("instr(s, string(x)) > 0"),
        in_lambda("instr(repeat('a', 10000), string(x)) > 0"),
        in_lambda("if(x > 0, s, '') LIKE '%d%'"),
        in_lambda(
            "levenshtein(substr('the quick brown fox', x % 2), 'jumps over the lazy dog') = 0",
        ),
        in_lambda("'a' RLIKE concat('[b-y]{20}', x)"),
        in_lambda(&any_of(100, |at| format!("x * {at} < 0"))),
        in_lambda("size(transform(array(x), y -> s)) = 0"),
        format!("exists(array(array(array(s))), a -> {})", in_lambda("hash(a, x) IS NULL")),
        any_of(40, |at| format!("instr(s, '{at}') > 1")),
        any_of(40, |at| {
            format!("s LIKE '%c%{}%'", format!("{at:b}").replace('0', "a").replace('1', "b"))
        }),
        any_of(40, |at| format!("instr(repeat('a', 100000), '{at}') > 1")),
        format!("s LIKE '%{}d%'", "a_".repeat(100)),
        "left(s, 200) RLIKE '(a?b?){2000}[de]'".to_owned(),
        format!("exists(array(map(s, 1)), m -> {})", in_lambda("m[string(x)] = 1")),
        "regexp_count(s, '[ab]*[de]|a') = 0".to_owned(),
    ] {
        let result = run(with_work(300_000), &condition, 1, &text);
        assert!(result.is_err(), "{condition:.80}");
        assert_stopped(result, "the limit work");
    }
}

#[test]
fn cheap_work_on_large_values_is_not_charged_by_their_size() {
    let words: Vec<_> = (0..200).map(|at| format!("c{at}d|e{at}f")).collect();
    for condition in [
        "exists(array(sequence(1, 9000)), a -> forall(a, x -> a[x - 1] = x AND size(a) > 0))",
        "forall(sequence(1, 9000), x -> octet_length(if(x > 0, s, '')) > x)",
        &format!("s NOT RLIKE '{}'", words.join("|")),
    ] {
        let result = run(with_work(3_000_000), condition, 1, &coin_flips(100_000));
        assert_eq!(result, Ok(true), "{condition:.80}");
    }
}

#[test]
fn a_regex_that_no_small_automaton_matches_pays_for_its_worst_case() {
    let result = run(with_work(3_000_000), "s RLIKE '[ab]*a[ab]{60}[de]'", 1, &coin_flips(100_000));
    assert_stopped(result, "the limit work");
}

#[test]
fn each_row_of_a_batch_has_its_own_budget() {
    let router = with_work(300_000)
        .stream("slow", "exists(sequence(1, n), x -> instr(s, string(x)) > 0)")
        .stream("quick", "n > 0");
    let (text, counts) = ("a".repeat(100_000), [20, 20, 500, 20]);
    let columns: [(_, ArrayRef); 2] = [
        ("n", Arc::new(Int32Array::from(counts.to_vec()))),
        ("s", Arc::new(StringArray::from(vec![text.as_str(); 4]))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let outcome = router.build().unwrap().vm().route_batch(&batch).unwrap();
    assert_eq!(outcome.failed(), vec![false, false, true, false].into());
    assert_eq!(outcome.stream(1).true_count(), 4);
}

#[test]
fn regex_steps_add_up_over_a_row() {
    let mut limits = Limits::default();
    limits.regex_steps = 20_000;
    let calls = |count| any_of(count, |at| format!(r"s RLIKE r'^(a|aa)+(a*)\2[^a{at}]'"));
    assert_eq!(run(builder().limits(limits), &calls(1), 0, "aaaaaaaaaa"), Ok(false));
    assert_stopped(run(builder().limits(limits), &calls(50), 0, "aaaaaaaaaa"), "regex_steps");
}

#[test]
fn a_short_text_cannot_compile_to_a_huge_program() {
    let mut limits = Limits::default();
    limits.compiled_bytes = 100_000;
    for term in
        ["s = repeat('#', 4000)", "s RLIKE '[a-z]{500}#+'", "regexp_count(s, '[a-z]{500}#') = 1"]
    {
        let terms = |count| any_of(count, |at| term.replace('#', &at.to_string()));
        assert_eq!(run(builder().limits(limits), &terms(1), 0, "a"), Ok(false));
        assert_stopped(run(builder().limits(limits), &terms(50), 0, "a"), "compiled_bytes");
    }
}
