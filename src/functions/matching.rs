//! LIKE, and the tests for a fixed part of a text.

use std::sync::Arc;

use super::prepared::Prepared;
use super::text::case::lowered;
use super::text::strict_text;
use super::{Call, Function};
use crate::coerce::{Bound, Coercer, bad_item};
use crate::ir::{Expr, Kernel, Test};
use crate::pattern::{Like, LikeSet};
use crate::syntax::Diagnostic;
use crate::value::{List, Pace, Type};

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        signature: "like(text, pattern[, escape])",
        aliases: &[],
        about: "Whether the whole text matches a pattern, in which `%` is any text and `_` any character.",
        example: ("'Spark' LIKE '_p%'", "true"),
        bind: |call| like(call, call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?),
    },
    Function {
        signature: "ilike(text, pattern[, escape])",
        aliases: &[],
        about: "LIKE, with both sides in lower case.",
        example: ("'Spark' ILIKE 'sP%'", "true"),
        bind: |call| {
            let (text, pattern) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
            like(call, lowered(text), lowered(pattern))
        },
    },
    Function {
        signature: "startswith(text, prefix)",
        aliases: &[],
        about: "Whether the text or binary starts with the prefix.",
        example: ("startswith('Spark', 'Sp')", "true"),
        bind: |call| has_part(call, Like::starting_with, <[u8]>::starts_with),
    },
    Function {
        signature: "endswith(text, suffix)",
        aliases: &[],
        about: "Whether the text or binary ends with the suffix.",
        example: ("endswith('Spark', 'rk')", "true"),
        bind: |call| has_part(call, Like::ending_with, <[u8]>::ends_with),
    },
    Function {
        signature: "contains(text, part)",
        aliases: &[],
        about: "Whether the text or binary contains the part.",
        example: ("contains('Spark', 'par')", "true"),
        bind: |call| {
            has_part(call, Like::containing, |text, part| {
                memchr::memmem::find(text, part).is_some()
            })
        },
    },
];

fn like(call: &Call<'_>, text: Expr, pattern: Expr) -> Bound {
    /// The units of work for parsing each byte of a pattern.
    const PATTERN_BYTE: usize = 4;
    let escape = escape_character(call)?;
    let like = match Prepared::new(call, &pattern, move |pattern| Like::parse(pattern, escape))? {
        Prepared::Constant(Ok(like)) => return Ok(text.test(Test::Like(like))),
        like => like,
    };
    let kernel = Kernel::fallible::<(&str, &str), bool>("like", move |scratch, (text, pattern)| {
        scratch.spend(PATTERN_BYTE * pattern.len())?;
        if pattern.contains([escape, '_']) {
            return like.with(pattern, |like| {
                scratch.spend(like.work_on(text)).map(|()| like.matches(text))
            });
        }
        Ok(match_percents(text, pattern).is_some())
    });
    Ok(kernel.pace(Pace::Quick).call([text, pattern], Type::Boolean))
}

/// Whether `text` matches any pattern of a list, in about the time that one takes.
pub(crate) fn like_any(
    coercer: &Coercer,
    text: Expr,
    list: &Arc<List>,
    ignores_case: bool,
) -> Bound {
    let patterns =
        coercer.once_for_list(list, if ignores_case { "ilike" } else { "like" }, || {
            let lower = ignores_case.then(|| List::new("", list.iter().map(str::to_lowercase)));
            LikeSet::new(lower.as_ref().unwrap_or(list).iter()).map(Arc::new).map_err(|invalid| {
                match invalid {
                    Some((at, fault)) => {
                        bad_item(list, at, &format!("is not valid: {}", fault.message()))
                    }
                    None => {
                        Diagnostic::new(format!("the list `{}` has too many patterns", list.name()))
                    }
                }
            })
        })?;
    let kernel = Kernel::fallible::<&str, bool>("like_any", move |scratch, text| {
        patterns.matches(text, scratch)
    });
    let text = if ignores_case {
        coercer.once_for("lower", &text, || lowered(text.clone()))
    } else {
        text
    };
    Ok(kernel.failing_only_on_limits().call([text], Type::Boolean))
}

/// LIKE for a pattern whose only wildcard is `%`. Nothing is compiled, because a pattern such as
/// `'%' || name || '%'` is new in every row.
fn match_percents(text: &str, pattern: &str) -> Option<()> {
    let Some((first, rest)) = pattern.split_once('%') else {
        return (text == pattern).then_some(());
    };
    let (middle, last) = rest.rsplit_once('%').unwrap_or(("", rest));
    let mut text = text.strip_prefix(first)?.strip_suffix(last)?.as_bytes();
    for part in middle.split('%') {
        text = &text[memchr::memmem::find(text, part.as_bytes())? + part.len()..];
    }
    Some(())
}

fn escape_character(call: &Call<'_>) -> Result<char, Diagnostic> {
    if call.len() < 3 {
        return Ok('\\');
    }
    let escape = strict_text(call, 2)?;
    let character = escape.text().and_then(|text| text.parse::<char>().ok());
    let character = character.filter(|character| character.len_utf16() == 1);
    character.ok_or_else(|| call.bad_argument(2, "one constant character"))
}

fn has_part(
    call: &Call<'_>,
    as_pattern: fn(&str) -> Like,
    test: impl Fn(&[u8], &[u8]) -> bool + Send + Sync + 'static,
) -> Bound {
    if call.args()?.iter().all(|argument| *argument.ty() == Type::Binary) {
        let kernel = Kernel::new::<(&[u8], &[u8]), bool>(call.name, move |_, (a, b)| test(a, b));
        return Ok(kernel.call(call.args()?, Type::Boolean));
    }
    let (text, part) = (call.arg_as(0, &Type::String)?, call.arg_as(1, &Type::String)?);
    if let Some(part) = part.text() {
        return Ok(text.test(Test::Like(as_pattern(part))));
    }
    let kernel = Kernel::new::<(&str, &str), bool>(call.name, move |_, (text, part)| {
        test(text.as_bytes(), part.as_bytes())
    });
    Ok(kernel.pace(Pace::Quick).call([text, part], Type::Boolean))
}
