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
