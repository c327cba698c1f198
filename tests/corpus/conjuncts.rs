//! Splits a condition's text at its top-level ANDs, without the parser that is under test.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|`[^`]*`|\w+|."#).unwrap());

/// The terms that WHERE tests one after another. BETWEEN is two of them.
pub fn conjuncts(condition: &str) -> Vec<String> {
    let words = outer_words(condition.trim());
    let has = |words: &[&str], word: &str| words.iter().position(|w| w.eq_ignore_ascii_case(word));
    let inside = words.last().and_then(|group| group.strip_prefix('(')?.strip_suffix(')'));
    match (&words[..], inside) {
        ([_], Some(inside)) => return conjuncts(inside),
        (["and", _], Some(inside)) => {
            let arguments = outer_words(inside);
            return arguments
                .split(|word| *word == ",")
                .flat_map(|a| conjuncts(&a.concat()))
                .collect();
        }
        _ => {}
    }
    if has(&words, "or").is_some() || has(&words, "and").is_none() {
        return vec![condition.to_owned()];
    }
    let (mut parts, mut terms) = (words.split(|word| word.eq_ignore_ascii_case("and")), Vec::new());
    while let Some(part) = parts.next() {
        let Some(between) = has(part, "between") else {
            terms.extend(conjuncts(&part.concat()));
            continue;
        };
        let [subject, low, high] =
            [&part[..between], &part[between + 1..], parts.next().unwrap()].map(<[_]>::concat);
        match has(part, "not") {
            Some(_) => terms.push(format!("{subject} BETWEEN {low} AND {high}")),
            None => {
                terms.extend([format!("{subject} >= ({low})"), format!("{subject} <= ({high})")])
            }
        }
    }
    terms
}

/// The tokens, with whatever is in brackets or in a CASE as one.
fn outer_words(text: &str) -> Vec<&str> {
    let (mut words, mut start, mut open) = (Vec::new(), 0, Vec::new());
    for token in TOKEN.find_iter(text) {
        match token.as_str().to_lowercase().as_str() {
            "(" => open.push(")"),
            "case" => open.push("end"),
            closing if open.last() == Some(&closing) => drop(open.pop()),
            _ => {}
        }
        if open.is_empty() {
            words.push(&text[start..token.end()]);
            start = token.end();
        }
    }
    words
}

#[test]
fn only_top_level_ands_split() {
    let terms =
        |text| conjuncts(text).iter().map(|term| term.trim()).collect::<Vec<_>>().join("; ");
    assert_eq!(terms("(a AND (b AND c)) and f(d AND e)"), "a; b; c; f(d AND e)");
    assert_eq!(terms("and(a, f(b, c))"), "a; f(b, c)");
    assert_eq!(terms("a AND b OR c"), "a AND b OR c");
    assert_eq!(
        terms("CASE WHEN a AND b THEN c END AND 'and'"),
        "CASE WHEN a AND b THEN c END; 'and'"
    );
    assert_eq!(terms("(a)BETWEEN(1)AND(2)"), "(a) >= ((1)); (a) <= ((2))");
}
