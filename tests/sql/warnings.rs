//! Warnings about rules that are probably not meant, and reports of several errors.

use rowshunt::{Builder, Router, Rules, Schema};

/// The warnings, which must be the same for typed and for untyped fields.
fn warnings(conditions: &[&str]) -> Vec<String> {
    let typed = Router::builder(&Schema::parse("s string, t string, n int").unwrap());
    let [typed, untyped] = [typed, Builder::default()].map(|builder| {
        let streams = conditions.iter().enumerate().map(|(at, it)| (format!("r{at}"), it));
        let router = builder.streams(streams).build().unwrap();
        router.warnings().iter().map(|it| it.message().to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(typed.first(), untyped.first(), "{conditions:?}");
    untyped
}

#[test]
fn a_dead_rule_draws_a_warning() {
    for (condition, expected) in [
        ("s = 'a' AND n > 1 AND s = 'b'", "is never true"),
        ("s IN ('a', 'b') AND s LIKE 'c%'", "is never true"),
        ("n = 1 OR (s = 'a' AND s <> 'a')", "a part that is never true"),
        ("s = 'a' OR (n = 1 AND n = 2)", "a part that is never true"),
        ("s <> 'a' OR s <> 'b'", "is never false"),
        ("n > 1 OR s = NULL", "comparison with NULL"),
        ("s NOT IN ('a', NULL)", "NOT IN is never true"),
        ("NOT (s IN ('a', NULL))", "NOT IN is never true"),
        ("lower(s) = 'JFK'", "never holds 'JFK'"),
        ("n = 1 OR upper(s) LIKE '%error%'", "never holds 'error'"),
        ("contains(lower(trim(s)), 'É')", "never holds 'É'"),
        (r"s RLIKE '\d+'", r"never sees `\d`"),
        (r"regexp_extract(s, '[a-z]\.com', 0) = t", r"never sees `\.`"),
    ] {
        let warnings = warnings(&[condition]);
        assert!(
            warnings.first().is_some_and(|it| it.contains(expected)),
            "{condition}: {warnings:?}"
        );
    }
    let twins = warnings(&["n > 1 AND n < 5", "s = 'a'", "N < 5 and n > 1"]);
    assert_eq!(twins, ["the condition of `r2` is the same as that of `r0`"]);
}

#[test]
fn an_ordinary_rule_draws_none() {
    let conditions = [
        "s = 'a' AND t = 'b'",
        "s = 'a' OR s = 'b'",
        "s IN ('a', 'b') AND s <> 'a'",
        "s <> 'a' AND s <> 'b'",
        "s <=> NULL",
        "s IN ('a', NULL)",
        "coalesce(s, NULL) = 'a'",
        "upper(s) = 'JFK-1' AND lower(t) LIKE '%straße%'",
        "s ILIKE '%Error%'",
        r"s RLIKE '\\d\t[\.]\-\\[' AND t RLIKE r'\d'",
    ];
    assert_eq!(warnings(&conditions), [""; 0]);
}

#[test]
fn every_error_is_reported_in_order() {
    let rules = Rules::parse("a: n >\nb: n > 1\nB: n > 2\nc: uper(s) = 'A'\n", "x.rules", None);
    let error = Builder::default().rules(&rules.unwrap()).build().unwrap_err();
    let messages: Vec<_> = error.errors().map(|it| it.message()).collect();
    assert!(
        matches!(messages[..], [a, b, c] if a.contains("text ends") && b.contains("used twice") && c.contains("`uper`")),
        "{messages:?}"
    );
    assert!(
        ["x.rules:1:", "x.rules:3:", "x.rules:4:"].iter().all(|it| error.to_string().contains(it))
    );
    let error = Rules::parse("n > 1\na: n > 1\nb:\n", "x.rules", None).unwrap_err();
    assert_eq!(error.errors().count(), 2);
}
